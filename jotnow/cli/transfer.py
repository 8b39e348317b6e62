"""`jotnow import` and `jotnow export`."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import IO

import click

from jotnow.cli.client import Client, Json, connect
from jotnow.cli.command import DataCommand
from jotnow.cli.failures import Failure
from jotnow.cli.files import replacing
from jotnow.cli.progress import Show, showing_progress
from notes.transfer.selection import MAX_BYTES, MAX_FILES, is_clutter, is_markdown

CHUNK_BYTES = 64 * 1024
PATIENCE_SECONDS = 900

_TOO_LARGE = f"That is over the limit of {MAX_BYTES >> 20} MB or {MAX_FILES} files. Import it in parts."


@click.command("import", cls=DataCommand)
@click.argument("path", default=".", type=click.Path(exists=True, path_type=Path))
def import_(path: Path) -> Json:
    """Import Markdown: a folder (this one by default), a file, a zip or a .tar.gz. Twice adds nothing."""
    import tempfile

    client = connect()
    with showing_progress() as show:
        if not (path.is_dir() or is_markdown(path.name)):
            with path.open("rb") as archive:
                return _upload(client, archive, show)
        with tempfile.TemporaryFile() as archive:
            skipped, errors = _pack(path, archive, show)
            report = _upload(client, archive, show)
    for name, more in (
        ("total", len(errors)),
        ("failed", len(errors)),
        ("skipped", skipped),
        ("errors", errors),
    ):
        report[name] += more
    return report


def _pack(path: Path, archive: IO[bytes], show: Show) -> tuple[int, list[Json]]:
    """Returns how many files are not Markdown, and what could not be read."""
    import tarfile

    errors: list[Json] = []
    root, files = (path, list(_walk(path, errors))) if path.is_dir() else (path.parent, [path])
    notes, size = [file for file in files if is_markdown(file.name)], 0
    if len(notes) > MAX_FILES:
        raise Failure("too_large", _TOO_LARGE)
    with tarfile.open(fileobj=archive, mode="w:gz", compresslevel=1, format=tarfile.GNU_FORMAT) as tar:
        for done, file in enumerate(notes):
            show("Packing", done, len(notes))
            # The ./ tells the server that no folder in it is a mere wrapper.
            name = file.relative_to(root).as_posix()
            try:
                # A link in a cloned repository could name any file of this machine.
                if not file.is_file() or (file.is_symlink() and file != path):
                    raise OSError(0, "It is a link or a special file")
                source = file.open("rb")
            except OSError as error:
                errors.append({"path": name, "message": f"{error.strerror}, so it was not read."})
                continue
            with source:
                info, status = tarfile.TarInfo(f"./{name}"), os.fstat(source.fileno())
                info.size, info.mtime = status.st_size, int(status.st_mtime)
                if (size := size + info.size) > MAX_BYTES:
                    raise Failure("too_large", _TOO_LARGE)
                tar.addfile(info, source)
    return len(files) - len(notes), errors


def _walk(root: Path, errors: list[Json]) -> Iterator[Path]:
    def note_error(error: OSError) -> None:
        errors.append({"path": error.filename, "message": f"{error.strerror}, so it was not read."})

    for folder, folders, names in os.walk(root, onerror=note_error):
        folders[:] = sorted(name for name in folders if not is_clutter(name))
        for link in filter(Path.is_symlink, (Path(folder, name) for name in folders)):
            message = "It is a link to a folder, so it was not read. Import that folder by itself."
            errors.append({"path": link.relative_to(root).as_posix(), "message": message})
        yield from (Path(folder, name) for name in sorted(names) if not is_clutter(name))


def _upload(client: Client, archive: IO[bytes], show: Show) -> Json:
    if (size := archive.seek(0, os.SEEK_END)) > MAX_BYTES:
        raise Failure("too_large", _TOO_LARGE)
    # A server that refuses a key hangs up on a long upload without saying why.
    if client.call("GET", "account")["read_only"]:
        raise Failure("read_only", "This key is read-only.")

    def read_chunks() -> Iterator[bytes]:
        archive.seek(0)
        while chunk := archive.read(CHUNK_BYTES):
            show("Uploading", archive.tell(), size)
            yield chunk

    headers = {
        "Content-Type": "application/octet-stream",
        "Content-Length": str(size),
        "Accept": "application/x-ndjson",
    }
    with client.open("POST", "/api/v1/import", read_chunks(), headers, PATIENCE_SECONDS) as response:
        for event in map(client.parse, client.check(response)):
            if "error" in event:
                raise Failure(event["error"]["code"], event["error"]["message"])
            if "progress" not in event:
                return event
            show("Importing", event["progress"]["done"], event["progress"]["total"])
    raise Failure("unavailable", "The import broke off. Run it again: nothing is added twice.")


@click.command(cls=DataCommand)
@click.argument("out", metavar="OUT.zip", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--force", is_flag=True, help="Replace the file if it exists.")
def export(out: Path, force: bool) -> Json:
    """Download every jot, the trash included, as a zip of Markdown files."""
    import zipfile

    if str(out) == "-":
        raise Failure("invalid", "An export cannot go to standard output. Name a file, such as notes.zip.")
    if out.exists() and not (force and out.is_file()):
        raise Failure("conflict", f"{out} exists. Choose another name, or replace a file with --force.")
    if not out.parent.is_dir():
        raise Failure("invalid", f"There is no folder {out.parent}.")
    client, done = connect(), 0
    with showing_progress() as show, replacing(out) as file:
        with client.open("GET", "/api/v1/export", None, {}) as response:
            total = int(client.check(response).headers.get("X-Jotnow-Jots", 0))
            while chunk := response.read(CHUNK_BYTES):
                file.write(chunk)
                show("Exporting", done := done + chunk.count(b"PK\3\4"), total)
        try:
            jots = len(zipfile.ZipFile(file).infolist())
        except zipfile.BadZipFile:
            raise Failure("unavailable", "The download broke off. Run it again.") from None
    return {"path": str(out), "jots": jots, "bytes": out.stat().st_size}
