from typing import Any

from django.core.management import CommandParser

from jotnow.accounts.management.base import AccountCommand


class Command(AccountCommand):
    help = "Stop an account's keys, apps and logins from working, at once. Nothing is deleted."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--lift", action="store_true", help="end the suspension")

    def handle(self, *, email: str, lift: bool, **options: Any) -> None:
        user = self.get_user(email)
        user.is_active = lift
        user.save(update_fields=["is_active"])
        self.stdout.write(f"{email} is {'active' if lift else 'suspended'}.")
