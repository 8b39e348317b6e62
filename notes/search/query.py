"""The query language: words, "a phrase", tag:x, -tag:x, after:DATE and before:DATE. All else is text."""

import re
from dataclasses import dataclass, field
from datetime import date, datetime, time, tzinfo

from notes.errors import Invalid
from notes.tags import normalize_tag
from notes.text import make_storable, quote_briefly

MAX_QUERY_LENGTH = 2000

_PIECE = re.compile(
    r"""(?<!\S)(?P<operator>-?tag|after|before):(?:"(?P<quoted>[^"]+)"|(?P<value>[^\s"]\S*))(?!\S)
      | (?<!\S)["“](?P<phrase>[^"“”]+)["”](?!\w)""",
    re.VERBOSE | re.IGNORECASE,
)
_DATE = re.compile(r"([0-9]{4})(?:[-/]([0-9]{1,2})(?:[-/]([0-9]{1,2}))?)?")
_LIKE_A_DATE = re.compile(r"(19|20)[0-9]{2}($|[-/])|[0-9]+[-/.][0-9]+[-/.]")


@dataclass
class Query:
    # Without the operators, but with the phrases' words.
    text: str = ""
    phrases: list[str] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    without_tags: list[str] = field(default_factory=list)
    # From the start of one day, and until the start of another.
    after: datetime | None = None
    before: datetime | None = None
    notices: list[str] = field(default_factory=list)


def parse_query(text: str, zone: tzinfo) -> Query:
    query = Query()
    if len(text) > MAX_QUERY_LENGTH:
        query.notices.append(f"Query clipped to {MAX_QUERY_LENGTH} characters.")

    def take(match: re.Match[str]) -> str:
        if phrase := match["phrase"]:
            query.phrases.append(phrase)
            return phrase if phrase.strip() else match[0]
        operator, value = match["operator"].lower(), match["quoted"] or match["value"]
        if operator.endswith("tag"):
            (query.tags if operator == "tag" else query.without_tags).append(normalize_tag(value))
        elif _LIKE_A_DATE.match(value):
            setattr(query, operator, _parse_day(value, zone))
        else:
            return match[0]  # before:content is CSS, and after:5000ms part of an error
        return ""

    query.text = " ".join(_PIECE.sub(take, make_storable(text[:MAX_QUERY_LENGTH], query.notices)).split())
    return query


def _parse_day(value: str, zone: tzinfo) -> datetime:
    try:
        if match := _DATE.fullmatch(value):
            return datetime.combine(date(*(int(part or 1) for part in match.groups())), time(), zone)
        moment = datetime.fromisoformat(value)
        return moment if moment.tzinfo else moment.replace(tzinfo=zone)
    except ValueError:
        raise Invalid(f"{quote_briefly(value)} is not a date. Write it like after:2026-03-01.") from None
