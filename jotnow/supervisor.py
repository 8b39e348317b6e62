"""The parent process of `jotnow serve`: it runs the web workers and the work that no request waits for."""

import io
import logging
import socket
import sys
import threading
from collections.abc import Callable

from django.conf import settings
from django.core.management import CommandError, call_command
from django.db import close_old_connections
from granian import Granian
from granian.constants import Interfaces

from jotnow.accounts.cleanup import remove_expired
from jotnow.environment import get_private_cluster
from jotnow.schema import migrate_once
from notes.search.worker import EmbeddingWorker

logger = logging.getLogger(__name__)

WELCOME = """\
jotnow is serving at {url}
Next: sign up there, or get a key and the line to paste into your agent with
    {command} manage create_account you@example.org
"""


def run_server(host: str, port: int, workers: int) -> None:
    _require_free_port(host, port)
    call_command("check", tags=["settings"], verbosity=0, stdout=io.StringIO())
    migrate_once()
    close_old_connections()

    chores: list[tuple[Callable[[], object], float]] = [(remove_expired, 60)]
    if cluster := get_private_cluster():
        chores.append((cluster.start, 1))
    if settings.SEMANTIC:
        chores.append((EmbeddingWorker().take_turn, 0.25))
    stopping = threading.Event()
    threads = [threading.Thread(target=_repeat, args=(*chore, stopping), daemon=True) for chore in chores]
    for thread in threads:
        thread.start()

    url = settings.PUBLIC_URL or f"http://127.0.0.1:{port}"
    print(WELCOME.format(url=url, command=sys.argv[0]), flush=True)
    try:
        Granian(
            "jotnow.wsgi:application",
            address=socket.getaddrinfo(host, port)[0][4][0],  # type: ignore[arg-type]
            port=port,
            interface=Interfaces.WSGI,
            workers=workers,
            blocking_threads=settings.THREADS,
            websockets=False,
            respawn_failed_workers=True,
            workers_kill_timeout=20,
            log_enabled=False,
        ).serve()
    finally:
        stopping.set()
        for thread in threads:
            thread.join(3)


def _require_free_port(host: str, port: int) -> None:
    """granian shares its port, so a second server would silently take half of the first one's requests."""
    try:
        socket.create_server((host, port), family=socket.getaddrinfo(host, port)[0][0]).close()
    except OSError as error:
        raise CommandError(f"Cannot listen on {host}:{port}: {error.strerror}. Try --port.") from error


def _repeat(chore: Callable[[], object], pause: float, stopping: threading.Event) -> None:
    """Runs a chore until the server stops, with no pause while it reports that it found work."""
    while not stopping.is_set():
        try:
            wait = 0 if chore() else pause
        except Exception:
            logger.exception("%s failed and will be tried again", chore.__qualname__)
            wait = max(pause, 2)
        close_old_connections()
        stopping.wait(wait)
