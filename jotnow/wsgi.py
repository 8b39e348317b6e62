import os

import django
from django.core.handlers.exception import convert_exception_to_response
from django.core.handlers.wsgi import WSGIHandler
from django.http import HttpRequest, HttpResponseBase

from jotnow.edge import guard_edge

os.environ["DJANGO_SETTINGS_MODULE"] = "jotnow.settings"
django.setup(set_prefix=False)

from mcp_endpoint.transport import endpoint  # noqa: E402
from notes.search.embeddings import load_in_background  # noqa: E402

_serve_mcp = convert_exception_to_response(endpoint)


class Handler(WSGIHandler):
    """Sends /mcp straight to its view, which has no use for sessions, CSRF or static files."""

    def get_response(self, request: HttpRequest) -> HttpResponseBase:
        if request.path in ("/mcp", "/mcp/"):
            return _serve_mcp(request)  # type: ignore[return-value]
        return super().get_response(request)


application = guard_edge(Handler())
load_in_background()
