"""Suggests what a word that the account never wrote was meant to be."""

from bisect import bisect_left
from collections.abc import Iterable

from rapidfuzz import process
from rapidfuzz.distance import OSA

from notes.search.analyzer import SPELLED

MAX_WORDS = 100_000
MAX_COMPLETIONS = 200


class Vocabulary:
    """An account's words, by first letter. It only grows: check that a word is still in use."""

    def __init__(self) -> None:
        self.shelves: dict[str, list[str]] = {}
        self.size = 0

    @property
    def nbytes(self) -> int:
        return 65 * self.size

    def add(self, terms: Iterable[str]) -> None:
        arrivals: dict[str, set[str]] = {}
        for term in terms if self.size < MAX_WORDS else ():
            word = term.removeprefix(SPELLED)
            if 3 <= len(word) <= 30 and word.isalpha():
                arrivals.setdefault(word[0], set()).add(word)
        for letter, words in arrivals.items():
            shelf = self.shelves.get(letter, [])
            if new := [word for word in words if not _holds(shelf, word)]:
                # A new list, since other threads may be reading the old one.
                self.shelves[letter] = sorted([*shelf, *new])
                self.size += len(new)

    def suggest(self, word: str) -> list[tuple[str, int]]:
        """Words that begin with this one, and words a slip or two away, each with its cost."""
        if len(word) < 3 or not word.isalpha():
            return []
        shelf = self.shelves.get(word[0], [])
        completions = shelf[bisect_left(shelf, word) : bisect_left(shelf, word + "\U0010ffff")]
        suggestions = [(known, 2) for known in completions[:MAX_COMPLETIONS]]
        if len(word) > 3:
            # The second letter's shelf holds what a slip on the first one meant.
            shelf = shelf + self.shelves.get(word[1], [])
            near = process.extract(
                word, shelf, scorer=OSA.distance, score_cutoff=1 + (len(word) > 7), limit=None
            )
            suggestions += [(known, 2 * int(slips) - 1) for known, slips, _ in near]
        return suggestions


def _holds(shelf: list[str], word: str) -> bool:
    place = bisect_left(shelf, word)
    return shelf[place : place + 1] == [word]
