"""The replies of get_jot, each inside its budget of tokens.

The server's own words come first. After the guard line there is only saved text under headers.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeVar

from jotnow.accounts.callers import Caller
from mcp_endpoint.listings import format_details
from mcp_endpoint.outlines import Outline, list_neighbours
from notes import queries
from notes.errors import Invalid, JotError, NotFound
from notes.excerpts import GUARD, MIN_BUDGET, Excerpt, check_budget
from notes.models import Jot
from notes.refs import Ref, parse_ref
from notes.search.recall import Scope, recall
from notes.sections import Section, find_section, split_sections
from notes.text import quote_briefly
from notes.tokens import count_tokens, fits

DEFAULT_BUDGET = 4000
MAX_IDS = 20
# A header and a few words.
LEAST_SHARE = 35

T = TypeVar("T")


@dataclass
class Part:
    """One id's share of the reply."""

    id: str
    whole: str
    shrink: Callable[[int], str]


class Reader:
    """Opens the ids of one call, each jot once, and collects what went wrong."""

    def __init__(self, caller: Caller, budget: int) -> None:
        self.caller, self.budget = caller, budget
        self.problems: list[str] = []
        self.jots: dict[int, Jot] = {}
        self.sections: dict[int, list[Section]] = {}

    def try_each(self, ids: list[str], read: Callable[[Ref, str], T]) -> list[T]:
        """One bad id does not sink the others."""
        if len(ids) > MAX_IDS:
            raise Invalid(f"Give at most {MAX_IDS} ids at once.")
        results: dict[Ref, T] = {}
        for id in ids:
            try:
                if (ref := parse_ref(id)) not in results:
                    results[ref] = read(ref, id)
            except JotError as error:
                self.problems.append(str(error))
        if not results:
            raise NotFound(("None of these ids can be read. " if len(ids) > 1 else "") + self.problems[0])
        return list(results.values())

    def open(self, ref: Ref) -> Scope:
        if ref.number not in self.jots:
            self.jots[ref.number] = queries.get_jot(self.caller, ref.number)
        jot, section = self.jots[ref.number], None
        if ref.section is not None and not (section := find_section(self.split(jot), ref.section)):
            self.problems.append(f"No single section {quote_briefly(str(ref.section))} in {jot.ref}.")
        return jot, section

    def split(self, jot: Jot) -> list[Section]:
        if jot.number not in self.sections:
            self.sections[jot.number] = split_sections(jot.body)
        return self.sections[jot.number]

    def read_part(self, ref: Ref, id: str, *, counted: bool) -> Part:
        jot, section = self.open(ref)
        if ref.outline or (ref.section is not None and not section):
            outline = Outline(jot, self.split(jot), list_neighbours(self.caller, jot) if ref.outline else [])
            return Part(id, outline.fit(self.budget), outline.fit)

        start, stop = (section.start, section.stop) if section else (0, len(jot.body))
        ref.check_offset(jot.revision, start, stop)
        excerpt = Excerpt(jot, section, ref.offset or start, stop, format_details(jot), counted)

        def shrink(room: int) -> str:
            if section or ref.offset or room < 200 or len(self.split(jot)) < 2:
                return excerpt.clip(room).cite()
            contents = Outline(jot, self.split(jot), []).fit(room // 3) + "\n"
            return contents + replace(excerpt, counted=True).clip(room - count_tokens(contents)).cite()

        return Part(id, excerpt.cite(), shrink)


def read_jots(caller: Caller, ids: list[str], budget: int) -> str:
    reader = Reader(caller, check_budget(budget))
    parts = reader.try_each(ids, lambda ref, id: reader.read_part(ref, id, counted=len(ids) > 1))
    problems, budget = reader.problems, reader.budget
    if fits(whole := "\n".join([*problems, GUARD, *(part.whole for part in parts)]), budget):
        return whole
    # Tokens can merge or split where texts meet, so the reply is measured as a whole.
    allowance = budget
    while (excess := count_tokens(reply := _share_budget(parts, problems, allowance)) - budget) > 0:
        if (allowance := allowance - excess) <= 0:
            raise Invalid("max_tokens is too small for these ids. Raise it.")
    return reply


def answer(caller: Caller, ask: str, ids: list[str], budget: int) -> str:
    reader = Reader(caller, check_budget(budget))
    scopes = reader.try_each(ids, lambda ref, _: reader.open(ref)) if ids else []
    room = reader.budget - sum(count_tokens(problem) + 1 for problem in reader.problems)
    if room < MIN_BUDGET:
        raise Invalid(reader.problems[0])
    found = recall(caller, ask, scopes=scopes, budget=room)
    texts = [GUARD, *(excerpt.cite() for excerpt in found.excerpts)]
    if not found.excerpts:
        texts = [
            f"No passage answers that. {'Read its #outline.' if ids else 'Try find_jots with other words.'}"
        ]
    return "\n".join([*reader.problems, *found.notices, *texts])


def _share_budget(parts: list[Part], problems: list[str], budget: int) -> str:
    """Small texts stay whole, and the large ones share what is left."""

    def introduce(shown: int) -> str:
        left_out = ", ".join(quote_briefly(part.id) for part in parts[shown:])
        return "\n".join([*problems, *([f"No room for {left_out}."] if left_out else []), GUARD])

    shown = len(parts)
    while shown > 1 and count_tokens(introduce(shown)) + shown * LEAST_SHARE > budget:
        shown -= 1
    room, texts = budget - count_tokens(introduce(shown)), {}
    for done, part in enumerate(sorted(parts[:shown], key=lambda part: len(part.whole.encode()))):
        share = room // (shown - done) - 1
        texts[part.id] = part.whole if fits(part.whole, share) else part.shrink(share)
        room -= count_tokens(texts[part.id]) + 1
    return "\n".join([introduce(shown), *(texts[part.id] for part in parts[:shown])])
