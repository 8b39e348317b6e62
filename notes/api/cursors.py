"""Cursors of pages. To a client they are opaque."""

import re
from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any, TypeVar

from django.db.models import Q, QuerySet

from notes.errors import Invalid
from notes.models import Jot
from notes.text import quote_briefly

_EPOCH, _TICK = datetime(1, 1, 1, tzinfo=UTC), timedelta(microseconds=1)

T = TypeVar("T")


def read_place(cursor: str) -> int:
    """The number in a cursor such as `p20`; 0 for no cursor."""
    return _read_numbers(cursor, r"p([0-9]{1,9})")[0] if cursor else 0


def format_place(place: int) -> str:
    return f"p{place}"


def follow_cursor(jots: QuerySet[Jot], column: str, cursor: str) -> QuerySet[Jot]:
    """The jots after the cursor's, newest `column` first. Writes between pages shift nothing."""
    if not cursor:
        return jots
    ticks, number = _read_numbers(cursor, r"t([0-9]{1,18})\.([0-9]{1,9})")
    moment = _EPOCH + min(ticks * _TICK, datetime.max.replace(tzinfo=UTC) - _EPOCH)
    return jots.filter(Q(**{f"{column}__lt": moment}) | Q(number__lt=number), **{f"{column}__lte": moment})


def format_cursor(jot: Jot, column: str) -> str:
    return f"t{(getattr(jot, column) - _EPOCH) // _TICK}.{jot.number}"


def build_page(
    rows: Sequence[T], limit: int, present: Callable[[T], Any], point_at: Callable[[T], str]
) -> dict[str, Any]:
    """`rows` has one more than the limit if another page follows."""
    cursor = point_at(rows[limit - 1]) if len(rows) > limit else None
    return {"results": [present(row) for row in rows[:limit]], "cursor": cursor}


def _read_numbers(cursor: str, pattern: str) -> list[int]:
    if not (match := re.fullmatch(pattern, cursor)):
        raise Invalid(f"{quote_briefly(cursor)} is not a cursor of this list. Start again without one.")
    return [int(number) for number in match.groups()]
