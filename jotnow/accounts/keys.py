"""API keys. A key has 256 random bits, so a plain SHA-256 is enough to store it."""

import hashlib

from django.utils import timezone
from django.utils.crypto import get_random_string

from jotnow.accounts.callers import Caller
from jotnow.accounts.models import ApiKey, User
from jotnow.sql import fetch_rows

PREFIX = "jn_live_"

_FIND_CALLER = """
    SELECT k.id, coalesce(k.last_used_at < now() - interval '5 minutes', true),
           u.id, k.name, k.read_only, u.time_zone, u.expires_at, u.quota_jots, u.quota_bytes
    FROM accounts_apikey k JOIN accounts_user u ON u.id = k.user_id
    WHERE k.digest = %s AND u.is_active AND coalesce(u.expires_at > now(), true)
"""


def create_key(user: User, *, name: str, read_only: bool = False) -> tuple[ApiKey, str]:
    """The stored key and its secret, which cannot be had again."""
    secret = PREFIX + get_random_string(43)
    key = user.api_keys.create(name=name, digest=_hash(secret), hint=secret[-4:], read_only=read_only)
    return key, secret


def find_key_caller(secret: str) -> Caller | None:
    """Never cached, so that revoking a key works at once."""
    if not (rows := fetch_rows(_FIND_CALLER, [_hash(secret)])):
        return None
    key_id, last_use_is_stale, *fields = rows[0]
    if last_use_is_stale:
        ApiKey.objects.filter(pk=key_id).update(last_used_at=timezone.now())
    return Caller(*fields)


def _hash(secret: str) -> bytes:
    return hashlib.sha256(secret.encode(errors="replace")).digest()
