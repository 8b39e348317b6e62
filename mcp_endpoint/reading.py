"""The replies of get_jot, each inside its budget of tokens.

The server's own words come first. After the guard line there is only saved text under headers.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeVar

from jotnow.accounts.callers import Caller
from mcp_endpoint.listings import format_details
from notes import queries
from notes.errors import Invalid, JotError, NotFound
from notes.excerpts import GUARD, MIN_BUDGET, Excerpt, check_budget
from notes.models import Jot
from notes.refs import parse_ref
from notes.search.find import find_related
from notes.search.recall import recall
from notes.sections import Section, find_section, split_sections
from notes.text import quote_briefly, shorten
from notes.tokens import count_tokens, find_most, fits

DEFAULT_BUDGET = 4000
MAX_IDS = 20
MAX_NEIGHBOURS = 10
# A header and a few words.
LEAST_SHARE = 35

T = TypeVar("T")


@dataclass
class Part:
    """One id's share of the reply."""

    id: str
    whole: str
    shrink: Callable[[int], str]


def read_jots(caller: Caller, ids: list[str], budget: int) -> str:
    budget = check_budget(budget)
    problems: list[str] = []
    parts = _try_each(ids, lambda id: _read_part(caller, id, problems, counted=len(ids) > 1), problems)
    if fits(whole := "\n".join([*problems, GUARD, *(part.whole for part in parts)]), budget):
        return whole
    # Tokens can merge or split where texts meet, so the reply is measured as a whole.
    allowance = budget
    while (excess := count_tokens(reply := _share_budget(parts, problems, allowance)) - budget) > 0:
        if (allowance := allowance - excess) <= 0:
            raise Invalid("max_tokens is too small for these ids. Raise it.")
    return reply


def answer(caller: Caller, ask: str, ids: list[str], budget: int) -> str:
    problems: list[str] = []
    numbers = (
        _try_each(ids, lambda id: queries.get_jot(caller, parse_ref(id).number).number, problems)
        if ids
        else None
    )
    if problems and (budget := budget - count_tokens("\n".join(problems)) - 1) < MIN_BUDGET:
        raise Invalid(problems[0])
    found = recall(caller, ask, numbers=numbers, budget=budget)
    advice = "Read its #outline." if ids else "Try find_jots with other words."
    texts = (
        [GUARD, *(e.cite() for e in found.excerpts)]
        if found.excerpts
        else [f"No passage answers that. {advice}"]
    )
    return "\n".join([*problems, *found.notices, *texts])


def _try_each(ids: list[str], read: Callable[[str], T], problems: list[str]) -> list[T]:
    """One bad id does not sink the others."""
    if len(ids) > MAX_IDS:
        raise Invalid(f"Give at most {MAX_IDS} ids at once.")
    results = []
    for id in ids:
        try:
            results.append(read(id))
        except JotError as error:
            problems.append(str(error))
    if not results:
        raise NotFound(problems[0] if len(problems) == 1 else f"None of these ids can be read. {problems[0]}")
    return results


def _share_budget(parts: list[Part], problems: list[str], budget: int) -> str:
    """Small texts stay whole, and the large ones share what is left."""

    def introduce(shown: int) -> str:
        left_out = ",".join(shorten(part.id, 20) for part in parts[shown:])
        return "\n".join([*problems, *([f"No room for {left_out}."] if left_out else []), GUARD])

    shown = len(parts)
    while shown > 1 and count_tokens(introduce(shown)) + shown * LEAST_SHARE > budget:
        shown -= 1
    room, texts = budget - count_tokens(introduce(shown)), {}
    for done, part in enumerate(sorted(parts[:shown], key=lambda part: count_tokens(part.whole))):
        share = room // (shown - done) - 1
        texts[part.id] = part.whole if fits(part.whole, share) else part.shrink(share)
        room -= count_tokens(texts[part.id]) + 1
    return "\n".join([introduce(shown), *(texts[part.id] for part in parts[:shown])])


def _read_part(caller: Caller, id: str, problems: list[str], *, counted: bool) -> Part:
    ref = parse_ref(id)
    jot, section = queries.get_jot(caller, ref.number), None
    if ref.section is not None and not (section := find_section(split_sections(jot.body), ref.section)):
        problems.append(f"No single section {quote_briefly(str(ref.section))} in {jot.ref}; pick a number.")
    if ref.outline or (ref.section is not None and not section):
        lines = [*_list_sections(jot), *(_list_neighbours(caller, jot) if ref.outline else [])]
        return Part(id, _format_outline(jot, lines, len(lines)), lambda room: _fit_outline(jot, lines, room))

    start, stop = (section.start, section.stop) if section else (0, len(jot.body))
    if ref.offset and not start <= ref.offset <= stop:
        raise Invalid(f"{jot.ref} has changed since that offset was given. Read it from the start.")
    excerpt = Excerpt(jot, section, ref.offset or start, stop, details=format_details(jot), counted=counted)

    def shrink(room: int) -> str:
        lines = [] if section or ref.offset or room < 200 else _list_sections(jot)
        outline = _fit_outline(jot, lines, room // 3) + "\n" if len(lines) > 1 else ""
        return (
            outline
            + replace(excerpt, counted=counted or bool(outline)).clip(room - count_tokens(outline)).cite()
        )

    return Part(id, excerpt.cite(), shrink)


def _list_sections(jot: Jot) -> list[str]:
    def describe(section: Section) -> str:
        indent, size = " " * (len(section.path) - 1), count_tokens(jot.body[section.start : section.stop])
        return f"{indent}#{section.number} {shorten(section.heading, 80) or '(start)'} {size}t"

    return list(map(describe, split_sections(jot.body)))


def _list_neighbours(caller: Caller, jot: Jot) -> list[str]:
    groups = {
        "links to": queries.list_links(caller, jot),
        "linked from": list(queries.list_backlinks(caller, jot)[:200]),
    }
    linked = {other.number for others in groups.values() for other in others}
    groups["related"] = [other for other in find_related(caller, jot) if other.number not in linked]
    lines = []
    for name, others in groups.items():
        lines += [f"{name} {other.ref} {other.title}" for other in others[:MAX_NEIGHBOURS]]
        if len(others) > MAX_NEIGHBOURS:
            lines.append(f"{name} more; the dashboard lists them")
    return lines


def _format_outline(jot: Jot, lines: list[str], shown: int, *, terse: bool = False) -> str:
    cut = f" of {len(lines)}; raise max_tokens for all" if shown < len(lines) else ""
    title = "" if terse else f" {jot.title}"
    return "\n".join([f"{jot.ref}#outline{title} {jot.tokens}t ({shown} lines{cut})", *lines[:shown]])


def _fit_outline(jot: Jot, lines: list[str], room: int) -> str:
    terse = not fits(_format_outline(jot, lines, 0), room)
    shown = find_most(min(len(lines), room), lambda n: _format_outline(jot, lines, n, terse=terse), room)
    return _format_outline(jot, lines, shown, terse=terse)
