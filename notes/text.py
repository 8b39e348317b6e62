"""The rules for a jot's title and body."""

import hashlib
import re

from notes.errors import Invalid, TooLarge

MAX_BODY_BYTES = 256 * 1024
MAX_TITLE_LENGTH = 200
REPLACED_NOTICE = "NUL or invalid characters were replaced with �."

# Postgres text holds neither.
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_ITEM_OR_ROW = re.compile(r" *[-*+] | *[0-9]+[.)] "), re.compile(r" *\|")


def make_storable(text: str, notices: list[str]) -> str:
    text, replaced = _UNSTORABLE.subn("�", text)
    if replaced and REPLACED_NOTICE not in notices:
        notices.append(REPLACED_NOTICE)
    return text


def check_body(body: str) -> str:
    if (size := len(body.encode())) > MAX_BODY_BYTES:
        raise TooLarge(f"The body would be {size} bytes; the limit is {MAX_BODY_BYTES} (256 KB). Split it.")
    return body


def choose_title(title: str, body: str) -> str:
    """The given title on one line, or else the body's first line of text."""
    if title := " ".join(title.split()):
        if len(title) > MAX_TITLE_LENGTH:
            raise TooLarge(f"The title has {len(title)} characters; the limit is {MAX_TITLE_LENGTH}.")
        return title
    lines = [line for line in map(str.strip, body.splitlines()) if line]
    if not lines:
        raise Invalid("Nothing to save: give a body.")
    worded = (line for line in lines if not line.startswith(("```", "~~~")) and any(map(str.isalnum, line)))
    first = re.sub(r"^#{1,6}\s", "", next(worded, lines[0]))
    return shorten(" ".join(first.split()), 100)


def append_text(body: str, addition: str) -> str:
    """Joins with a blank line, so that neither side changes the other's meaning; a list or table goes on."""
    if not body:
        return addition
    last_line = body.rstrip("\r\n").rpartition("\n")[2]
    goes_on = any(kind.match(addition) and kind.match(last_line) for kind in _ITEM_OR_ROW)
    line_ends = body[len(body.rstrip("\r\n")) :].count("\n")
    return body + "\n" * ((1 if goes_on else 2) - line_ends) + addition


def replace_once(body: str, old: str, new: str) -> str:
    start = body.find(old)
    if start < 0:
        raise Invalid("old is not in the jot. Read the jot and copy the text exactly.")
    if body.find(old, start + 1) >= 0:
        raise Invalid("old occurs more than once. Add the text around it.")
    return body.replace(old, new)


def shorten(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1].rstrip() + "…"


def quote_briefly(text: str) -> str:
    """A caller's text, fit for a one-line message."""
    return repr(shorten(text, 40))


def digest_texts(*texts: str) -> int:
    """A 64-bit fingerprint that fits a bigint."""
    return int.from_bytes(hashlib.blake2b("\0".join(texts).encode(), digest_size=8).digest(), signed=True)
