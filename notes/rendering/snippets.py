"""A line of a jot for a list, with the words that a search matched marked."""

import re
from collections.abc import Iterator, Set
from html import escape

from django.utils.safestring import SafeString, mark_safe

from notes.search.analyzer import analyze

SNIPPET_LENGTH = 220
LEAD_IN = 40

# A word, or one character of a script without spaces.
_WORD = re.compile(
    r"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\ud7af]|(?:[^\W_\u3040-\ud7af]|[\u0300-\u036f])+[+#]*"
)
_MARKUP = re.compile(
    r"^ {0,8}(?:(?:```|~~~).*|[-|: ]{3,}$|#{1,6} |> (?:\[![A-Z]+\])?|[-*+] (?:\[[ x]\] )?|\|)|`|\*\*(?=\w)|(?<=\S)\*\*|\|$",
    re.MULTILINE,
)


def flatten(markdown: str) -> str:
    """One line, without the marks that only make sense when laid out."""
    return " ".join(_MARKUP.sub("", markdown).split())


def mark_terms(text: str, terms: Set[str]) -> SafeString:
    pieces, done = [], 0
    for start, stop in _find_terms(text, terms):
        pieces += [escape(text[done:start]), "<mark>", escape(text[start:stop]), "</mark>"]
        done = stop
    return mark_safe("".join([*pieces, escape(text[done:])]).replace("</mark><mark>", ""))


def make_snippet(passage: str, terms: Set[str], *, is_start: bool = True) -> SafeString:
    """From a little before the first match."""
    text = flatten(passage)
    first = next(_find_terms(text, terms), (0, 0))[0]
    start = text.find(" ", first - LEAD_IN, first) + 1 or first - LEAD_IN if first > 2 * LEAD_IN else 0
    stop = start + SNIPPET_LENGTH
    before, after = "…" if start or not is_start else "", "…" if stop < len(text) else ""
    return mark_terms(before + text[start:stop] + after, terms)


def _find_terms(text: str, terms: Set[str]) -> Iterator[tuple[int, int]]:
    for match in _WORD.finditer(text) if terms else ():
        words = (word for chunk in analyze(match[0]) for word in chunk.words)
        if any(word.term in terms or not terms.isdisjoint(word.parts) for word in words):
            yield match.span()
