"""Removes the codes and tokens that have expired."""

from oauth2_provider.models import clear_expired


def remove_expired_tokens() -> None:
    clear_expired()
