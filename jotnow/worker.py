"""The start of a web worker's process."""

import importlib
import multiprocessing
import os
import signal
import sys
import threading
import time
from multiprocessing.connection import wait
from typing import Any

from jotnow.memory import TRIM_SECONDS, return_free_memory

ORPHAN_GRACE_SECONDS = 5
# How long a thread waits for the GIL before it demands it. A request takes the GIL back dozens of times,
# so Python's 5 ms would make it a hundred times slower next to one that computes.
SWITCH_SECONDS = 0.0001


def load_application() -> Any:
    threading.Thread(target=_watch_parent, daemon=True).start()
    application = importlib.import_module("jotnow.wsgi").application
    sys.setswitchinterval(SWITCH_SECONDS)
    return application


def _watch_parent() -> None:
    """After kill -9 of the parent, an orphan would keep the port from the next server."""
    if parent := multiprocessing.parent_process():
        while not wait([parent.sentinel], TRIM_SECONDS):
            return_free_memory()
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(ORPHAN_GRACE_SECONDS)
        os._exit(1)
