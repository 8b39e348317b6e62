"""One account's keyword index and vectors as arrays, read from its passages in Postgres."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray

from notes.search.spelling import Vocabulary

Ints = NDArray[np.intp]
Floats = NDArray[Any]
Mask = NDArray[np.bool_]

# A posting is one number: 37 bits of the term's hash, 23 of the passage and 4 of the count. So one sorted
# array is the whole inverted index, and an account full of distinct ids costs no more than any other.
_COUNT_BITS, _PASSAGE_BITS = 4, 23
_LOW_BITS = (1 << _COUNT_BITS + _PASSAGE_BITS) - 1
_END = (1 << _PASSAGE_BITS) - 1
_JOT = np.dtype([("number", "i4"), ("changed_tick", "i8"), ("time", "f8"), ("passages", "i4")])
_PASSAGE = np.dtype([("section", "i4"), ("start", "i4"), ("stop", "i4"), ("length", "i4"), ("embedded", "?")])


@dataclass(frozen=True)
class Batch:
    """Jots in the order that they changed. One without passages was deleted."""

    jots: NDArray[Any]
    passages: NDArray[Any]
    vectors: NDArray[np.int8]
    postings: NDArray[np.int64]


def _hash_terms(terms: Sequence[str]) -> NDArray[np.int64]:
    # Python's own hash is quick, and salted for each process, so nobody can craft a collision.
    return np.fromiter(map(hash, terms), np.int64, len(terms)) & ~_LOW_BITS


def read_batch(rows: list[tuple[Any, ...]], first_passage: int, vocabulary: set[str]) -> Batch:
    """From rows of (number, changed tick, time, section, start, stop, lexemes, counts, vector)."""
    jots = [(*jot, sum(row[3] is not None for row in own)) for jot, own in groupby(rows, lambda row: row[:3])]
    rows = [row for row in rows if row[3] is not None]
    if first_passage + len(rows) > _END:
        raise OverflowError("an account has more passages than its index can number")
    terms = " ".join(row[6] for row in rows).split()
    vocabulary.update(terms)
    counts = np.frombuffer(b"".join(row[7] for row in rows), np.uint8)
    places = np.repeat(np.arange(len(rows)), [len(row[7]) for row in rows])
    passages = np.array([(*row[3:6], 0, row[8] is not None) for row in rows], _PASSAGE)
    passages["length"] = np.bincount(places, counts, len(rows))
    width = max((len(row[8] or b"") for row in rows), default=0)
    vectors = np.frombuffer(b"".join(row[8] or bytes(width) for row in rows), np.int8).reshape(
        len(rows), width
    )
    postings = _hash_terms(terms) | (places + first_passage) << _COUNT_BITS | counts
    return Batch(np.array(jots, _JOT), passages, vectors, postings[counts > 0])


class Index:
    """Never changed once built, so threads share it freely.

    A jot has a slot, and its passages lie together, the title's first. A changed jot gets a new slot and
    leaves a dead one behind.
    """

    def __init__(self, batches: list[Batch], vocabulary: Vocabulary, tick: int) -> None:
        self.vocabulary, self.tick = vocabulary, tick
        jots = np.concatenate([batch.jots for batch in batches])
        self.passages = np.concatenate([batch.passages for batch in batches])
        width = max(batch.vectors.shape[1] for batch in batches)
        self.vectors = np.concatenate(
            [b.vectors if b.vectors.size else np.zeros((len(b.passages), width), np.int8) for b in batches]
        )
        self.postings = np.concatenate([batch.postings for batch in batches])
        # After a change nearly all of it is in order, which the stable sort exploits.
        self.postings.sort(kind="stable" if 2 * len(batches[0].postings) > len(self.postings) > 0 else None)

        is_latest = np.zeros(len(jots), bool)
        is_latest[len(jots) - 1 - np.unique(jots["number"][::-1], return_index=True)[1]] = True
        self.jots = jots[jots["passages"] > 0]
        self.alive: Mask = is_latest[jots["passages"] > 0]
        self.size = int(self.alive.sum())
        self.stops: Ints = np.cumsum(self.jots["passages"], dtype=np.intp)
        self.heads: Ints = self.stops - self.jots["passages"]
        self.slots: Ints = np.repeat(np.arange(len(self.jots)), self.jots["passages"])

    def as_batch(self) -> Batch:
        """With a deletion after the dead slots of every jot that is gone."""
        gone = np.setdiff1d(self.jots["number"][~self.alive], self.jots["number"][self.alive])
        deletions = np.zeros(len(gone), _JOT)
        deletions["number"] = gone
        return Batch(np.concatenate([self.jots, deletions]), self.passages, self.vectors, self.postings)

    @cached_property
    def nbytes(self) -> int:
        per_row = 100 * len(self.jots) + 50 * len(self.passages)
        return 4096 + per_row + self.vectors.nbytes + self.postings.nbytes + self.vocabulary.nbytes

    def find_postings(
        self, terms: Sequence[str], first: int = 0, stop: int = _END
    ) -> tuple[Ints, Ints, Ints]:
        """Where the terms occur, by term and then passage: which term, which passage, how often."""
        starts, stops = self._find_ranges(terms, first, stop)
        found = np.concatenate(
            [
                self.postings[:0],
                *(self.postings[a:b] for a, b in zip(starts.tolist(), stops.tolist(), strict=True)),
            ]
        )
        which = np.repeat(np.arange(len(terms)), stops - starts)
        return which, (found & _LOW_BITS) >> _COUNT_BITS, found & (1 << _COUNT_BITS) - 1

    def find_in_use(self, terms: Sequence[str]) -> dict[str, int]:
        """Those of the terms that live jots hold, each with its number of passages."""
        if self.size == len(self.jots):
            starts, stops = self._find_ranges(terms)
            uses = stops - starts
        else:
            which, passages, _ = self.find_postings(terms)
            uses = np.bincount(which[self.alive[self.slots[passages]]], minlength=len(terms))
        return {term: count for term, count in zip(terms, uses.tolist(), strict=True) if count}

    def find_holders(self, *terms: str) -> Mask:
        """For each slot, whether it is a live jot that holds one of the terms."""
        holders = np.zeros(len(self.jots), bool)
        holders[self.slots[self.find_postings(terms)[1]]] = True
        return holders & self.alive

    def find_missing(self, terms: Sequence[str], slot: int) -> list[str]:
        """Those of the terms that one jot does not hold."""
        starts, stops = self._find_ranges(terms, self.heads[slot], self.stops[slot])
        return list(compress(terms, starts == stops))

    def _find_ranges(self, terms: Sequence[str], first: int = 0, stop: int = _END) -> tuple[Ints, Ints]:
        """Each term's postings in a range of passages."""
        hashes, find = _hash_terms(terms), self.postings.searchsorted
        return find(hashes | first << _COUNT_BITS), find(hashes | stop << _COUNT_BITS)

    @cached_property
    def embedded(self) -> Mask:
        """For each slot, whether all of its passages have their vectors."""
        return np.logical_and.reduceat(self.passages["embedded"], self.heads)

    @cached_property
    def log_passages(self) -> Floats:
        return np.log(self.jots["passages"].astype(np.float32))

    @cached_property
    def relative_lengths(self) -> Floats:
        """Of each jot's body, against the account's mean."""
        lengths = np.add.reduceat(self.passages["length"], self.heads) - self.passages["length"][self.heads]
        relative: Floats = lengths * (self.size / max(lengths[self.alive].sum(), 1))
        return relative
