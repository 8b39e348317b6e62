from typing import Any

from jotnow.accounts.management.base import KeyCommand


class Command(KeyCommand):
    help = "Create an API key for an account. The key is the last word printed."

    def handle(self, *, email: str, **options: Any) -> None:
        self.issue_key(self.get_user(email), options)
