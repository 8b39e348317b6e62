"""How well each jot and each passage answers a query: BM25F, and closeness in meaning."""

import numkong
import numpy as np

from notes.search.embeddings import SCALE, Vector
from notes.search.index import Floats, Index

K1 = 1.2
B = 0.9
PASSAGE_B = 0.6
HEAD_WEIGHT = 2.0


def score_jots(index: Index, weights: dict[str, float]) -> tuple[Floats, Floats]:
    """For each jot, and for its title and tags alone.

    A score is a share of the highest that the query could reach, so that one floor suits every query.
    """
    which, passages, counts = index.find_postings(list(weights))
    slots, size = index.slots[passages], len(index.jots)
    if not len(slots):
        return np.zeros(size), np.zeros(size)
    # Postings of one term in one jot are neighbours, the title's first.
    pairs = which * size + slots
    firsts = np.flatnonzero(np.concatenate([[True], pairs[1:] != pairs[:-1]]))
    which, slots = which[firsts], slots[firsts]
    in_head = counts[firsts] * (passages[firsts] == index.heads[slots])
    in_body = np.add.reduceat(counts, firsts) - in_head
    worth = _weigh_terms(weights, np.bincount(which, index.alive[slots], len(weights)), index.size)[which]
    whole = _saturate(HEAD_WEIGHT * in_head + in_body / (1 - B + B * index.relative_lengths[slots]))
    return np.bincount(slots, worth * whole, size), np.bincount(
        slots, worth * _saturate(HEAD_WEIGHT * in_head), size
    )


def score_passages(index: Index, weights: dict[str, float], slot: int) -> Floats:
    """For each passage of one jot's body. Rarity is judged inside the jot, so its topic picks no passage."""
    first, stop = int(index.heads[slot]) + 1, int(index.stops[slot])
    which, passages, counts = index.find_postings(list(weights), first, stop)
    if not len(which):
        return np.zeros(stop - first)
    worth = _weigh_terms(weights, np.bincount(which, minlength=len(weights)), stop - first)
    lengths = index.passages["length"][first:stop]
    relative = lengths[passages - first] * (len(lengths) / lengths.sum())
    saturated = _saturate(counts / (1 - PASSAGE_B + PASSAGE_B * relative))
    return np.bincount(passages - first, worth[which] * saturated, stop - first)


def _weigh_terms(weights: dict[str, float], holders: Floats, total: int) -> Floats:
    worth: Floats = np.log((total + 1) / (holders + 0.5)) * list(weights.values())
    worth /= worth.sum()
    return worth


def _saturate(frequency: Floats) -> Floats:
    return frequency / (frequency + K1)


def measure_closeness(index: Index, vector: Vector) -> Floats:
    """The cosine to every passage of the account: exact, where an approximate index would filter too late."""
    products = np.empty((1, len(index.vectors)), np.float32)
    numkong.cdist(vector[None], index.vectors, metric="dot", out=products)
    products /= SCALE**2
    return products.ravel()
