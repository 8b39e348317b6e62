"""Fetches the metadata document of a client whose id is a URL."""

import socket
import ssl
import threading
import time
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException
from typing import Any
from urllib.parse import ParseResult

from oauth2_provider import cimd
from oauth2_provider.settings import oauth2_settings

from jotnow import __version__
from jotnow.accounts.oauth.metadata import BadMetadata, clean_metadata


class DocumentFetcher(cimd.SafeMetadataFetcher):
    """The toolkit's checks of URL, addresses and reply, under a deadline that holds.

    The toolkit's own timeout starts again with each byte, so a slow host could keep a thread for hours.
    """

    def fetch(self, client_id: str) -> tuple[dict[str, Any], int]:
        url = cimd._validate_client_id_url(client_id)
        deadline = time.monotonic() + oauth2_settings.CIMD_FETCH_TIMEOUT_SECONDS
        try:
            with _connect(url, deadline) as tls:
                document, max_age = self._download(url, tls, deadline)
            cleaned = document | clean_metadata(document)
        except (OSError, HTTPException, UnicodeError, RecursionError, BadMetadata) as error:
            raise cimd.CIMDError(str(error)) from error
        # ChatGPT prefers private_key_jwt, and lists `none` as its other way.
        methods = document.get("token_endpoint_auth_methods_supported")
        if isinstance(methods, list) and "none" in methods:
            cleaned["token_endpoint_auth_method"] = "none"
        return cleaned, max_age

    def _download(self, url: ParseResult, tls: ssl.SSLSocket, deadline: float) -> tuple[dict[str, Any], int]:
        timer = threading.Timer(deadline - time.monotonic(), _hang_up, [tls])
        timer.start()
        try:
            connection = HTTPConnection(url.netloc)
            connection.sock = tls
            headers = {
                "Host": url.netloc,
                "Accept": "application/json",
                "User-Agent": f"jotnow/{__version__}",
            }
            connection.request("GET", url._replace(scheme="", netloc="").geturl(), headers=headers)
            with closing(connection.getresponse()) as response:
                document, max_age = self._read_document(response)
            return document, max_age
        finally:
            timer.cancel()


def _connect(url: ParseResult, deadline: float) -> ssl.SSLSocket:
    """Connects to an address that was checked, never to the name, which could resolve differently now."""
    port, context = url.port or 443, ssl.create_default_context()
    addresses = cimd._resolve_and_validate(url.hostname, port)
    failure: OSError = TimeoutError("timed out")
    for tried, address in enumerate(addresses):
        if (seconds_left := deadline - time.monotonic()) <= 0:
            break
        try:
            # Half the time is kept for the others: IPv6 often fails in silence.
            is_last = tried == len(addresses) - 1
            plain = socket.create_connection((address, port), seconds_left / (1 if is_last else 2))
        except OSError as error:
            failure = error
        else:
            plain.settimeout(max(deadline - time.monotonic(), 0.01))
            return context.wrap_socket(plain, server_hostname=url.hostname)
    raise failure


def _hang_up(tls: ssl.SSLSocket) -> None:
    # Not SSLSocket.shutdown, which would let the reading thread go on without TLS.
    with suppress(OSError):
        socket.socket.shutdown(tls, socket.SHUT_RDWR)
