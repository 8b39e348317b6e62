import sys
from getpass import getpass
from typing import Any

from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.core.management import CommandError

from jotnow.accounts.management.base import AccountCommand


class Command(AccountCommand):
    help = "Set an account's password, from a hidden prompt or the first line of standard input."

    def handle(self, *, email: str, **options: Any) -> None:
        user = self.get_user(email)
        password = getpass("New password: ") if sys.stdin.isatty() else sys.stdin.readline().rstrip("\r\n")
        try:
            validate_password(password, user)
        except ValidationError as error:
            raise CommandError(" ".join(error.messages)) from error
        user.set_password(password)
        user.save(update_fields=["password"])
        self.stdout.write(f"The password of {email} is set.")
