"""Writing a file so that it is private, and whole or absent."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    import tempfile

    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=".jotnow-")
    try:
        with os.fdopen(descriptor, "w+b") as file:
            yield file
        os.replace(draft, path)
    finally:
        Path(draft).unlink(missing_ok=True)
