from dataclasses import asdict

from django.http import HttpRequest, JsonResponse
from django.urls import path

from jotnow.accounts.bearer import Unauthorized, authenticate
from notes.queries import measure_usage


def show_account(request: HttpRequest) -> JsonResponse:
    try:
        return JsonResponse(asdict(measure_usage(authenticate(request))))
    except Unauthorized as error:
        return JsonResponse({"error": {"code": "unauthorized", "message": str(error)}}, status=401)


urlpatterns = [path("account", show_account)]
