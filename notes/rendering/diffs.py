"""What changed between two texts: by lines, and within a changed line by words."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape
from itertools import groupby, islice, zip_longest

from django.utils.safestring import SafeString, mark_safe
from rapidfuzz.distance import Indel, Postfix, Prefix

CONTEXT = 3
MAX_ROWS = 4_000
# Comparing takes the product of the two lengths in bits. Past this, the middle counts as replaced.
MAX_PRODUCT = 100_000_000
MAX_WORDED_LINE = 2_000
MAX_WORDED_CHANGE = 50_000

_WORDS = re.compile(r"\w+|\s+|.")

# Whether a stretch is the same in both, then its place in the old and in the new.
Stretch = tuple[bool, slice, slice]


@dataclass
class Diff:
    html: SafeString
    added: int
    removed: int
    is_cut: bool


def render_diff(old: str, new: str) -> Diff:
    before, after = (text.replace("\r\n", "\n").split("\n") if text else [] for text in (old, new))
    stretches = _compare(before, after)
    changes = [(before[a], after[b]) for same, a, b in stretches if not same]
    worded = sum(len(line) for old, new in changes for line in old + new) < MAX_WORDED_CHANGE
    rows = _list_rows(before, after, stretches, worded=worded) if changes else iter(())
    html = "".join(islice(rows, MAX_ROWS))
    added, removed = sum(len(lines) for _, lines in changes), sum(len(lines) for lines, _ in changes)
    return Diff(mark_safe(html), added, removed, is_cut=next(rows, None) is not None)


def _compare(old: Sequence[str], new: Sequence[str]) -> list[Stretch]:
    numbers: dict[str, int] = {}
    a, b = ([numbers.setdefault(item, len(numbers)) for item in items] for items in (old, new))
    head = Prefix.similarity(a, b)
    tail = Postfix.similarity(a[head:], b[head:])
    a_end, b_end = len(a) - tail, len(b) - tail
    if (a_end - head) * (b_end - head) > MAX_PRODUCT:
        return [
            (True, slice(0, head), slice(0, head)),
            (False, slice(head, a_end), slice(head, b_end)),
            (True, slice(a_end, len(a)), slice(b_end, len(b))),
        ]
    grouped = groupby(Indel.opcodes(a, b).as_list(), lambda step: step[0] == "equal")
    runs = [(same, list(steps)) for same, steps in grouped]
    return [(same, slice(run[0][1], run[-1][2]), slice(run[0][3], run[-1][4])) for same, run in runs]


def _list_rows(
    before: list[str], after: list[str], stretches: list[Stretch], *, worded: bool
) -> Iterator[str]:
    for place, (same, a, b) in enumerate(stretches):
        if same:
            yield from _list_context(before[a], is_first=place == 0, is_last=place == len(stretches) - 1)
        else:
            pairs = [
                _mark_words(*pair, worded) for pair in islice(zip_longest(before[a], after[b]), MAX_ROWS + 1)
            ]
            yield from (f"<del>{line}</del>" for line, _ in pairs if line is not None)
            yield from (f"<ins>{line}</ins>" for _, line in pairs if line is not None)


def _list_context(lines: list[str], *, is_first: bool, is_last: bool) -> Iterator[str]:
    top, bottom = 0 if is_first else CONTEXT, 0 if is_last else CONTEXT
    if (hidden := len(lines) - top - bottom) < 2:
        top, hidden = len(lines), 0
    yield from (f"<span>{escape(line)}</span>" for line in lines[:top])
    if hidden:
        yield f'<span class="gap">{hidden} unchanged lines</span>'
    yield from (f"<span>{escape(line)}</span>" for line in lines[top + hidden :])


def _mark_words(old: str | None, new: str | None, worded: bool) -> tuple[str | None, str | None]:
    """Lines that share little are simply different; marking their words would be noise."""
    if (
        worded
        and old
        and new
        and len(old + new) < MAX_WORDED_LINE
        and Indel.normalized_similarity(old, new) > 0.6
    ):
        before, after = _WORDS.findall(old), _WORDS.findall(new)
        stretches = _compare(before, after)
        return (
            "".join(_mark(before[a], same) for same, a, _ in stretches),
            "".join(_mark(after[b], same) for same, _, b in stretches),
        )
    return old and escape(old), new and escape(new)


def _mark(words: list[str], same: bool) -> str:
    text = escape("".join(words))
    return text if same or not text else f"<mark>{text}</mark>"
