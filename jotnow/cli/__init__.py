"""The `jotnow` command."""

import click

from jotnow.cli.server import SERVER_COMMANDS


@click.group(commands=SERVER_COMMANDS)
def main() -> None:
    """A notebook for people who work with coding agents."""
