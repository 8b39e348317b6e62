import os

from django.conf import settings

from jotnow.operations.models import Secret


def share_secret() -> None:
    """The first server's generated secret goes into the database, and every server signs with that one.

    So a login is valid on all of them and outlives a restore. Web workers inherit the environment.
    """
    if not os.environ.get("JOTNOW_SECRET_KEY", "").strip():
        secret, _ = Secret.objects.get_or_create(pk=1, defaults={"value": settings.SECRET_KEY})
        settings.SECRET_KEY = os.environ["JOTNOW_SECRET_KEY"] = secret.value
