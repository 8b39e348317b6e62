"""Imports an upload in a process of its own, at low priority, so that nobody's search waits for the GIL."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Generator
from dataclasses import asdict
from tempfile import TemporaryFile
from typing import IO, Any

from jotnow.accounts.callers import Caller
from jotnow.outages import DiskFull, Outage
from notes.errors import Invalid, JotError, QuotaExceeded, ReadOnly, TooLarge
from notes.transfer.turns import take_account_turn, take_server_turn

_REFUSALS = {error.code: error for error in (Invalid, TooLarge)}


class Interrupted(Outage):
    problem = "The import stopped early; what it stored is kept, and importing again adds the rest"


def start_import(caller: Caller, upload: IO[bytes]) -> Generator[dict[str, Any], None, None]:
    """Yields `{"progress": …}` once the archive is accepted and after each batch, and last the report."""
    if caller.read_only:
        raise ReadOnly("This key is read-only.")
    if caller.is_demo:
        raise QuotaExceeded("A demo cannot import. Sign up first.")
    with take_account_turn(caller, "import") as own_turn, TemporaryFile() as archive:
        shutil.copyfileobj(upload, archive)
        archive.flush()
        command = [sys.executable, "-P", "-m", "notes.transfer.child", json.dumps(asdict(caller))]
        with (
            take_server_turn() as turn,
            subprocess.Popen(
                command,
                stdin=archive,
                stdout=subprocess.PIPE,
                pass_fds=[own_turn.fileno(), turn.fileno()],
                env={**os.environ, "DJANGO_SETTINGS_MODULE": "jotnow.settings"},
            ) as child,
        ):
            try:
                for line in child.stdout or ():
                    event = json.loads(line)
                    if "error" in event:
                        raise _rebuild_error(**event["error"])
                    yield event
                    if "progress" not in event:
                        return
                raise Interrupted
            finally:
                child.kill()


def run_import(caller: Caller, upload: IO[bytes]) -> dict[str, Any]:
    """The report."""
    *_, report = start_import(caller, upload)
    return report


def _rebuild_error(code: str, message: str) -> JotError | Outage:
    if code in _REFUSALS:
        return _REFUSALS[code](message)
    return DiskFull() if code == DiskFull.code else Interrupted()
