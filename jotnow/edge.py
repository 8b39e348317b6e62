"""What happens to a request before Django sees it: who sent it, to which address, and how large it is."""

import ipaddress
import json
from collections.abc import Iterable
from contextlib import suppress
from tempfile import SpooledTemporaryFile
from urllib.parse import urlsplit
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from django.conf import settings


def guard_edge(application: WSGIApplication) -> WSGIApplication:
    public = urlsplit(settings.PUBLIC_URL)

    def guarded(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if public.netloc:
            # Whatever a proxy passes on, links, cookies and origin checks follow the declared address.
            environ["HTTP_HOST"], environ["wsgi.url_scheme"] = public.netloc, public.scheme
        if settings.PROXIES:
            _take_forwarded_address(environ)
        is_import = environ["PATH_INFO"].rstrip("/").endswith("/import")
        limit = settings.IMPORT_MAX_BYTES if is_import else settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        if _measure_body(environ, limit) > limit:
            message = f"The request is over the limit of {limit // settings.MB} MB."
            start_response("413 Content Too Large", [("Content-Type", "application/json")])
            return [json.dumps({"error": {"code": "too_large", "message": message}}).encode()]
        return application(environ, start_response)

    return guarded


def _take_forwarded_address(environ: WSGIEnvironment) -> None:
    """Each proxy appends its peer, so only the last entries were not written by the visitor."""
    with suppress(IndexError, ValueError):
        address = environ.get("HTTP_X_FORWARDED_FOR", "").split(",")[-settings.PROXIES]
        environ["REMOTE_ADDR"] = str(ipaddress.ip_address(address.strip()))


def _measure_body(environ: WSGIEnvironment, limit: int) -> int:
    """The body's length. Django takes a chunked body for empty, so one is read here, up to the limit."""
    if not environ.get("CONTENT_LENGTH") and environ["REQUEST_METHOD"] in ("POST", "PUT", "PATCH"):
        body = SpooledTemporaryFile(settings.DATA_UPLOAD_MAX_MEMORY_SIZE)  # noqa: SIM115
        while body.tell() <= limit and (chunk := environ["wsgi.input"].read(65536)):
            body.write(chunk)
        environ["CONTENT_LENGTH"], environ["wsgi.input"] = str(body.tell()), body
        body.seek(0)
    return int(environ.get("CONTENT_LENGTH") or 0)
