"""Turns a request's Authorization header into a Caller."""

from django.http import HttpRequest

from jotnow.accounts.callers import Caller
from jotnow.accounts.keys import find_key_caller
from jotnow.accounts.limits import count_address


class Unauthorized(Exception):
    """The message says what is wrong with the credential."""


def authenticate(request: HttpRequest) -> Caller:
    """Raises Unauthorized, or RateLimited once the address has failed too often."""
    scheme, _, secret = request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
    if scheme.lower() != "bearer" or not (secret := secret.strip()):
        raise Unauthorized("Send an API key as `Authorization: Bearer jn_live_…`.")
    if caller := find_key_caller(secret):
        return caller
    count_address(request, "failed_auth")
    raise Unauthorized("This key is unknown, revoked or expired. Create a new one in the dashboard.")


def build_challenge(request: HttpRequest) -> str:
    """The WWW-Authenticate header of a 401."""
    return 'Bearer realm="jotnow"'
