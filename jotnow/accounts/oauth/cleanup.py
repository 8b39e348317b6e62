"""Removes the codes and tokens that have expired, and the clients that nobody uses."""

from datetime import timedelta

from django.db.models import Exists, OuterRef
from django.utils import timezone
from oauth2_provider.models import Application, Grant, RefreshToken, clear_expired

UNUSED_CLIENT_LIFETIME = timedelta(days=7)
_BATCH = 1000


def remove_expired_tokens() -> None:
    clear_expired()
    # A revoked token is kept as long as it could have lived. So is its client, which may well come back.
    unused = Application.objects.filter(
        ~Exists(RefreshToken.objects.filter(application=OuterRef("pk"))),
        ~Exists(Grant.objects.filter(application=OuterRef("pk"))),
        updated__lt=timezone.now() - UNUSED_CLIENT_LIFETIME,
    )
    while batch := list(unused.values_list("pk", flat=True)[:_BATCH]):
        unused.filter(pk__in=batch).delete()
