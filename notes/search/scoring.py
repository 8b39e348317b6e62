"""How well each jot and each passage answers a query: BM25F, and closeness in meaning."""

from dataclasses import dataclass

import numkong
import numpy as np

from notes.search.embeddings import SCALE, Vector
from notes.search.index import Floats, Index

K1 = 1.2
B = 0.6
HEAD_WEIGHT = 3.0


@dataclass
class Scores:
    jots: Floats
    passages: Floats


def score_words(index: Index, weights: dict[str, float]) -> Scores:
    """As a share of the highest score that the query could reach, so that one floor suits every query."""
    which, passages, counts = index.find_postings(list(weights))
    slots = index.slots[passages]
    if not len(slots):
        return Scores(np.zeros(len(index.jots)), np.zeros(len(index.passages)))
    passage_lengths, body_lengths = index.relative_lengths
    is_head = passages == index.heads[slots]
    # Postings of one term in one jot are neighbours.
    firsts = np.flatnonzero(np.diff(which * len(index.jots) + slots, prepend=-1))
    pair_terms, pair_slots = which[firsts], slots[firsts]
    holders = np.bincount(pair_terms, index.alive[pair_slots], len(weights))
    worth = np.log(1 + (index.size - holders + 0.5) / (holders + 0.5)) * np.fromiter(weights.values(), float)
    worth /= worth.sum()

    in_jot = np.add.reduceat(
        counts * np.where(is_head, HEAD_WEIGHT, 1 / (1 - B + B * body_lengths[slots])), firsts
    )
    in_passage = counts / (1 - B + B * passage_lengths[passages])
    return Scores(
        np.bincount(pair_slots, worth[pair_terms] * in_jot / (in_jot + K1), len(index.jots)),
        np.bincount(passages, worth[which] * in_passage / (in_passage + K1), len(index.passages)),
    )


def measure_closeness(index: Index, vector: Vector) -> Floats:
    """The cosine to every passage of the account: exact, where an approximate index would filter too late."""
    return np.asarray(numkong.cdist(vector[None], index.vectors, metric="dot")).ravel() / SCALE**2
