"""Puts an account's jots in order for a query. Search and recall both start here."""

import re
from dataclasses import dataclass

import numpy as np

from jotnow.accounts.callers import Caller
from notes.search.cache import get_index
from notes.search.embeddings import get_model
from notes.search.index import Floats, Index, Ints, Mask
from notes.search.matching import apply_filters, match_phrases, match_words
from notes.search.query import Query, parse_query
from notes.search.scoring import measure_closeness, score_words
from notes.search.terms import Terms, choose_terms

QUERY_TOKENS = 64
MAX_NEAR = 20


@dataclass
class Ranking:
    query: Query
    terms: Terms
    index: Index
    # The slots of the exact matches and of the near ones worth showing, best first.
    order: Ints
    exact: Mask
    scores: Floats
    passage_scores: Floats


def rank_jots(caller: Caller, text: str, *, only: list[int] | None = None) -> Ranking:
    query, index = parse_query(text, caller.zone), get_index(caller.owner_id)
    terms = choose_terms(query.text, index)
    allowed = apply_filters(index, query)
    if only is not None:
        allowed &= np.isin(index.jots["number"], only)
    if query.phrases and (quoting := match_phrases(caller.owner_id, index, query.phrases, allowed)).any():
        allowed = quoting
    exact = match_words(index, terms.required, allowed)
    if (query.phrases and allowed is not quoting) or (query.text and not terms.required):
        exact = np.zeros_like(exact)

    words = score_words(index, terms.weights)
    scores, passage_scores, floor = words.jots + 0.05 * exact, words.passages, 0.25
    if (model := get_model()) and index.vectors.size and terms.required:
        closeness = measure_closeness(index, model.embed(_respell(query.text, terms), QUERY_TOKENS))
        scores = scores + np.maximum.reduceat(closeness, index.heads)
        passage_scores, floor = passage_scores + closeness, 0.7

    near = np.flatnonzero(allowed & ~exact & (scores >= max(floor, 0.75 * scores[allowed].max(initial=0))))
    shown = np.concatenate([np.flatnonzero(exact), _sort_slots(index, near, scores)[:MAX_NEAR]])
    return Ranking(query, terms, index, _sort_slots(index, shown, scores), exact, scores, passage_scores)


def _sort_slots(index: Index, slots: Ints, scores: Floats) -> Ints:
    """Equal scores go by time, newest first."""
    return slots[np.lexsort((index.jots["number"][slots], index.jots["time"][slots], scores[slots]))[::-1]]


def _respell(text: str, terms: Terms) -> str:
    return re.sub(r"\w+", lambda word: terms.corrections.get(word[0].lower(), word[0]), text)
