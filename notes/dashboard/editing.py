from django.http import HttpRequest, HttpResponse

from notes.dashboard.problems import show_problem


def refuse_stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    return show_problem(request, 403, "This form is out of date. Go back, reload the page and try again.")
