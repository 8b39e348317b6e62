"""Streamable HTTP without streams or sessions: one POST, one JSON answer."""

import json
import re
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.views.decorators.csrf import csrf_exempt

from jotnow.accounts.bearer import Unauthorized, authenticate, build_challenge
from jotnow.accounts.callers import Caller
from jotnow.accounts.limits import RateLimited
from mcp_endpoint import protocol
from mcp_endpoint.methods import answer_request
from mcp_endpoint.protocol import INVALID_REQUEST, ProtocolError
from mcp_endpoint.repo import find_repo

MAX_BATCH = 20

_LOOPBACK_ORIGIN = re.compile(r"https?://(localhost|127\.0\.0\.1|\[::1\])(:[0-9]+)?")


@csrf_exempt
def endpoint(request: HttpRequest) -> HttpResponse:
    if not _allows_origin(request):
        return _refuse(403, "This Origin may not call jotnow.")
    if request.method != "POST":
        return _refuse(405, "Send MCP requests by POST.", {"Allow": "POST"})
    try:
        return _answer_body(request, authenticate(request))
    except Unauthorized as error:
        return _refuse(401, str(error), {"WWW-Authenticate": build_challenge(request)})
    except RateLimited as error:
        return _refuse(429, str(error), {"Retry-After": str(error.seconds)})
    except ProtocolError as error:
        return _respond(error.status, error.as_message())


def _allows_origin(request: HttpRequest) -> bool:
    """A page in a browser always sends its Origin, so this stops DNS rebinding."""
    origin = request.META.get("HTTP_ORIGIN")
    if origin is None:
        return True
    return origin == settings.PUBLIC_URL if settings.PUBLIC_URL else bool(_LOOPBACK_ORIGIN.fullmatch(origin))


def _answer_body(request: HttpRequest, caller: Caller) -> HttpResponse:
    try:
        body = json.loads(request.body)
    except (ValueError, RecursionError):
        raise ProtocolError(protocol.PARSE_ERROR, "The body is not JSON, or is nested too deeply.") from None
    if not isinstance(body, list):
        return _respond(*_answer_message(request, caller, body))
    if protocol.get_header_version(request.META) != protocol.BATCH_VERSION or not 0 < len(body) <= MAX_BATCH:
        raise ProtocolError(
            INVALID_REQUEST, f"Only {protocol.BATCH_VERSION} has batches, of 1 to {MAX_BATCH}."
        )
    answers = [answer for message in body if (answer := _answer_message(request, caller, message)[1])]
    return _respond(200 if answers else 202, answers)


def _answer_message(request: HttpRequest, caller: Caller, message: Any) -> tuple[int, dict[str, Any] | None]:
    id = protocol.get_id(message)
    try:
        if not (call := protocol.parse_request(message, request.META)):
            return 202, None
        return 200, protocol.wrap_result(
            id, call, answer_request(caller, call, find_repo(request, call.params))
        )
    except ProtocolError as error:
        return error.status, error.as_message(id)


def _refuse(status: int, message: str, headers: dict[str, str] | None = None) -> HttpResponse:
    return _respond(status, ProtocolError(INVALID_REQUEST, message).as_message(), headers)


def _respond(status: int, payload: Any, headers: dict[str, str] | None = None) -> HttpResponse:
    content = json.dumps(payload, separators=(",", ":")).encode() if payload else b""
    headers = {"Content-Length": str(len(content)), **(headers or {})}
    return HttpResponse(content, content_type="application/json", status=status, headers=headers)
