"""Removes what has expired. `jotnow serve` calls this every minute."""

from django.contrib.sessions.models import Session
from django.utils import timezone

from jotnow.accounts.counters import remove_expired_counters
from jotnow.accounts.models import User


def remove_expired() -> None:
    remove_expired_counters()
    Session.objects.filter(expire_date__lt=timezone.now()).delete()
    User.objects.filter(expires_at__lt=timezone.now()).delete()
