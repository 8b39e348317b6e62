"""Domain errors as pages."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from jotnow.accounts.limits import RateLimited
from notes.errors import JotError

_STATUSES = {"not_found": 404, "conflict": 409, "too_large": 413, "quota_exceeded": 403, "read_only": 403}
_HEADINGS = {404: "Not found", 429: "A little too fast", 503: "Not available right now"}


def mark_refused(response: HttpResponse, error: JotError | RateLimited) -> HttpResponse:
    response.status_code = _choose_status(error)
    if isinstance(error, RateLimited):
        response["Retry-After"] = error.seconds
    return response


def show_error(request: HttpRequest, error: JotError | RateLimited) -> HttpResponse:
    return mark_refused(show_problem(request, _choose_status(error), str(error)), error)


def show_problem(request: HttpRequest, status: int, message: str) -> HttpResponse:
    context = {"heading": _HEADINGS.get(status, "That did not work"), "message": message}
    return render(request, "dashboard/problem.html", context, status=status)


def _choose_status(error: JotError | RateLimited) -> int:
    return 429 if isinstance(error, RateLimited) else _STATUSES.get(error.code, 400)
