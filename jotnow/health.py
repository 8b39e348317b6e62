from django.http import HttpRequest, HttpResponse
from django.urls import path


def report_health(request: HttpRequest) -> HttpResponse:
    return HttpResponse("ok\n", content_type="text/plain")


urlpatterns = [path("healthz", report_health)]
