"""Keeps the indexes of recently searched accounts in memory, and each one as new as the database."""

import threading
from collections import OrderedDict

from django.conf import settings

from jotnow.sql import fetch_rows
from notes.search.index import Index, read_batch
from notes.search.spelling import Vocabulary

JOTS_PER_READ = 400

_READ_NOTEBOOK = "SELECT clock, model FROM notes_notebook WHERE owner_id = %s"
_READ_CHANGES = """
    SELECT j.number, j.changed_tick, date_part('epoch', j.updated_at), p.section, p.start, p.stop,
           array_to_string(tsvector_to_array(p.words), ' '), p.counts,
           CASE WHEN %(vectors)s THEN p.vector END, j.indexed_tick, p.position
    FROM (
        SELECT number, changed_tick, indexed_tick, updated_at FROM notes_jot
        WHERE owner_id = %(owner)s AND (indexed_tick, number) > (%(tick)s, %(number)s)
        ORDER BY indexed_tick, number LIMIT %(limit)s
    ) j LEFT JOIN LATERAL (
        SELECT * FROM notes_passage WHERE owner_id = %(owner)s AND number = j.number OFFSET 0
    ) p ON true
"""


class IndexCache:
    """Drops the least recently searched, but never the last: one account's quota bounds that one."""

    def __init__(self) -> None:
        self.held: OrderedDict[tuple[int, bool], Index] = OrderedDict()
        self.nbytes = 0
        self.lock = threading.Lock()

    def keep(self, key: tuple[int, bool], index: Index) -> None:
        with self.lock:
            replaced = self.held.pop(key, None)
            self.held[key] = index
            self.nbytes += index.nbytes - (replaced.nbytes if replaced else 0)
            while self.nbytes > settings.INDEX_CACHE_BYTES and len(self.held) > 1:
                self.nbytes -= self.held.popitem(last=False)[1].nbytes


_indexes = IndexCache()
# Several searches of one account wait for one reading of it.
_account_locks = [threading.Lock() for _ in range(1021)]


def get_index(owner_id: int) -> Index:
    """Every search asks the account's clock first, so it sees all that was committed before it."""
    with _account_locks[owner_id % len(_account_locks)]:
        clock, model = next(iter(fetch_rows(_READ_NOTEBOOK, [owner_id])), (0, ""))
        key = owner_id, settings.SEMANTIC and model == settings.EMBEDDING_MODEL
        index = _indexes.held.get(key)
        # Start afresh when a restored database turned the clock back, or when many slots are dead.
        if index and (index.tick > clock or index.size < 0.7 * len(index.jots) - 50):
            index = None
        if not index or index.tick < clock:
            index = _read_changes(*key, index)
        _indexes.keep(key, index)
        return index


def _read_changes(owner_id: int, vectors: bool, known: Index | None) -> Index:
    batches = [known.as_batch() if known else read_batch([], 0, set())]
    vocabulary = known.vocabulary if known else Vocabulary()
    tick, number = known.tick if known else 0, 2**31 - 1
    while True:
        after = {"tick": tick, "number": number, "limit": JOTS_PER_READ}
        rows = fetch_rows(_READ_CHANGES, {"owner": owner_id, "vectors": vectors, **after})
        rows.sort(key=lambda row: (row[9], row[0], row[10]))
        terms: set[str] = set()
        batches.append(read_batch(rows, sum(len(batch.passages) for batch in batches), terms))
        vocabulary.add(terms)
        if rows:
            tick, number = rows[-1][9], rows[-1][0]
        if len(batches[-1].jots) < JOTS_PER_READ:
            return Index(batches, vocabulary, tick)
