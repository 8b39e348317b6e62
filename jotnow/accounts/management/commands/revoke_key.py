from typing import Any

from django.core.management import CommandError, CommandParser

from jotnow.accounts.management.base import AccountCommand


class Command(AccountCommand):
    help = "Revoke an API key at once."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("number", type=int, help="the key's number, from list_keys")

    def handle(self, *, email: str, number: int, **options: Any) -> None:
        deleted, _ = self.get_user(email).api_keys.filter(pk=number).delete()
        if not deleted:
            raise CommandError(f"{email} has no key {number}; list_keys shows the numbers.")
        self.stdout.write(f"Key {number} is revoked.")
