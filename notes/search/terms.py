"""What a query's text asks of one account's index."""

from dataclasses import dataclass, field
from itertools import pairwise

from notes.search.analyzer import SPELLED, TAGGED, Word, analyze, is_unspaced, stem
from notes.search.index import Index

MAX_CORRECTIONS = 4

# They must occur for an exact match, but do not rank unless the query has nothing else.
STOP_WORDS = frozenset(
    """a about after again all also am an and any are as at be been before being but by can could did do
    does doing for from get got had has have how i if in into is it its just me my no not of on one or our
    s should so some something t than that the their them then there these they this those to up us was
    way we were what when where whether which while who why will with without would you
    your""".split()  # noqa: SIM905
)

PART_WEIGHT = 0.5
SPELLING_WEIGHT = 0.2


@dataclass
class Terms:
    # A jot that holds all of these is an exact match.
    required: list[Word] = field(default_factory=list)
    weights: dict[str, float] = field(default_factory=dict)
    # The terms of its words, corrected and without stop words.
    topics: list[str] = field(default_factory=list)
    # The tags that its words may name.
    tags: list[str] = field(default_factory=list)
    # Unknown spelling -> what it was taken for.
    corrections: dict[str, str] = field(default_factory=dict)

    def weigh(self, term: str, weight: float) -> None:
        self.weights[term] = max(weight, self.weights.get(term, 0))


def choose_terms(text: str, index: Index) -> Terms:
    chunks = list(analyze(text))
    words = list(dict.fromkeys(word for chunk in chunks for word in chunk.words))
    wholes = list(dict.fromkeys(whole for chunk in chunks for whole in chunk.wholes))
    # Pairs of unspaced characters are that script's words; `&&` alone is one too.
    required = [Word(whole, whole) for whole in wholes if is_unspaced(whole) or not words]
    terms = Terms([*words, *required])
    ranked = [word for word in words if word.spelling not in STOP_WORDS] or words
    in_use = index.find_in_use([word.term for word in ranked])
    for word in ranked:
        unknown = word.term not in in_use and not word.parts and len(terms.corrections) < MAX_CORRECTIONS
        if unknown and (meant := _correct(word.spelling, index)):
            terms.corrections[word.spelling] = meant
            terms.weigh(stem(meant), 1)
            continue
        terms.weigh(word.term, PART_WEIGHT if is_unspaced(word.term) else 1)
        if word.spelling != word.term:
            terms.weigh(SPELLED + word.spelling, SPELLING_WEIGHT)
        for part in word.parts:
            terms.weigh(part, PART_WEIGHT)
    for whole in wholes:
        terms.weigh(whole, 1)
    names = [terms.corrections.get(word.spelling, word.spelling) for word in ranked]
    terms.topics = list(map(stem, names))
    terms.tags = [TAGGED + name for name in (*names, *map("-".join, pairwise(names)))]
    return terms


def _correct(spelling: str, index: Index) -> str | None:
    """The cheapest suggestion, then the most used, then the one that is more than a stem."""
    suggestions = index.vocabulary.suggest(spelling)
    uses = index.find_in_use([stem(word) for word, _ in suggestions])
    ranked = [(cost, -uses[stem(word)], -len(word), word) for word, cost in suggestions if stem(word) in uses]
    return min(ranked)[-1] if ranked else None
