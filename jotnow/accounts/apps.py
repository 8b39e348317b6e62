from django.apps import AppConfig


class AccountsConfig(AppConfig):
    name = "jotnow.accounts"

    def ready(self) -> None:
        import jotnow.checks  # noqa: F401
