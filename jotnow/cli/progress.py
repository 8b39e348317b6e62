"""A progress bar on standard error, for a terminal only."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

# What is being done, how much of it, and of how much if that is known.
Show = Callable[[str, int, int | None], None]


@contextmanager
def showing_progress(*, wanted: bool = True) -> Iterator[Show]:
    if not (wanted and sys.stderr.isatty()):
        yield lambda *_: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("", total=None)
        yield lambda name, done, total: bar.update(task, description=name, completed=done, total=total)
