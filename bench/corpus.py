"""The notes and the labelled queries."""

import json
from typing import NamedTuple


class Note(NamedTuple):
    path: str
    title: str
    body: str
    tags: list[str]

    @property
    def arguments(self):
        return {"title": self.title, "body": self.body, "tags": self.tags}


def read_notes(folder):
    """Files that lie outside any subfolder, such as a README, are left out when there are others."""
    files = sorted(folder.rglob("*.md"))
    notes = []
    for file in [file for file in files if file.parent != folder] or files:
        path = file.relative_to(folder)
        first_line, _, body = file.read_text("utf-8-sig").strip().partition("\n")
        title = first_line.strip("# ")[:200] or file.stem
        notes.append(Note(path.as_posix(), title, body.strip(), list(path.parts[:-1][:1])))
    if not notes:
        raise SystemExit(f"There is no .md file under {folder}.")
    return notes


def read_queries(files):
    return [json.loads(line) for file in files for line in file.read_text().splitlines() if line.strip()]
