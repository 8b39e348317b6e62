"""The commands that run on the server's machine. Django is imported only once one of them runs."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

import click


@contextmanager
def running_django() -> Iterator[None]:
    """Sets Django up, with the private Postgres running if there is no other."""
    os.environ["DJANGO_SETTINGS_MODULE"] = "jotnow.settings"
    import django
    from django.core.exceptions import ImproperlyConfigured
    from django.core.management import CommandError
    from django.db import OperationalError, connection

    from jotnow.environment import get_private_cluster
    from jotnow.postgres import PostgresError

    try:
        cluster = get_private_cluster()
        with cluster.running() if cluster else nullcontext():
            django.setup()
            try:
                yield
            finally:
                connection.close()
                connection.close_pool()  # type: ignore[attr-defined]
    except OperationalError as error:
        raise click.ClickException(f"The database did not answer; check DATABASE_URL. {error}") from error
    except (PostgresError, ImproperlyConfigured, CommandError) as error:
        raise click.ClickException(str(error)) from error


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="Address to listen on.")
@click.option("--port", default=8000, show_default=True, type=click.IntRange(1, 65535))
@click.option("--workers", type=click.IntRange(1), help="Web processes.  [default: one for two cores]")
def serve(host: str, port: int, workers: int | None) -> None:
    """Start the database if need be, migrate, and serve."""
    with running_django():
        from jotnow.supervisor import run_server

        run_server(host, port, workers or max(1, (os.cpu_count() or 1) // 2))


@click.command(context_settings={"ignore_unknown_options": True}, add_help_option=False)
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def manage(arguments: tuple[str, ...]) -> None:
    """Run an operator's command, such as create_account."""
    with running_django():
        from django.core.management import execute_from_command_line

        from jotnow.schema import migrate_once

        if arguments and arguments[0] not in ("help", "--help", "check") and "migrat" not in arguments[0]:
            migrate_once()
        sys.argv = ["jotnow manage", *arguments]
        execute_from_command_line(sys.argv)


SERVER_COMMANDS = [serve, manage]
