from django.db import models


class Secret(models.Model):
    """One row: the key that signs logins, unless JOTNOW_SECRET_KEY gives it."""

    value = models.TextField()
