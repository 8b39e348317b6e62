"""Turns text into terms, the same way for jots and for queries.

Postgres's own parser loses identifiers, text in angle brackets and CJK words, so its tsvectors are fed from
here. `src/billing/retryLimit.py` gives the words src, billing, retrylimit and py; retrylimit has the parts
retry and limit; and the path and its last name are also kept whole.
"""

import threading
import unicodedata
from functools import lru_cache
from typing import NamedTuple

import regex
import Stemmer

MAX_TERM_LENGTH = 64
# Marks a word as it was spelled, where its stem differs.
SPELLED = "="
TAGGED = "#"

# Scripts that put no space between words are indexed by characters and pairs of characters.
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_LETTER = rf"[[\p{{L}}\p{{N}}\p{{M}}]--{_UNSPACED}]"
_WORD = rf"{_LETTER}++(?:(?:\+\+|#)(?!{_LETTER}))?"
_COMPOUND = regex.compile(rf"(?V1)({_UNSPACED}+)|(?:^--?|[_$@%])?{_WORD}(?:[-_./:@']{{1,3}}{_WORD})*")
_WORDS = regex.compile(rf"(?V1){_WORD}")
_HUMPS = regex.compile(r"\p{Lu}{2,}s(?!\p{Ll})|\p{Lu}+(?!\p{Ll})|\p{Lu}?[\p{Ll}\p{M}]+|\p{N}+")
_OPERATOR = regex.compile(rf"(?!{TAGGED})[!-~]{{2,4}}")
_ACCENTS = regex.compile("[\u0300-\u036f\u200b\u00ad\ufe0f]")
_stemmers = threading.local()


class Word(NamedTuple):
    """A text holds a word when it has its term, or else all of its parts."""

    spelling: str
    term: str
    parts: tuple[str, ...] = ()


class Chunk(NamedTuple):
    """What lies between two spaces."""

    words: tuple[Word, ...]
    # Identifiers, paths and operators as a whole, and pairs of unspaced characters.
    wholes: tuple[str, ...]
    # For the index, made once: the words' terms in order, and every term that the chunk counts as.
    sequence: tuple[str, ...]
    terms: tuple[str, ...]


def analyze(text: str) -> list[Chunk]:
    return [(_analyze_common_chunk if len(chunk) < 40 else _analyze_chunk)(chunk) for chunk in text.split()]


def is_unspaced(term: str) -> bool:
    return not term.isascii() and bool(regex.match(_UNSPACED, term))


def stem(spelling: str) -> str:
    if len(spelling) < 4 or not (spelling.isascii() and spelling.isalpha()):
        return spelling
    if not hasattr(_stemmers, "english"):
        _stemmers.english = Stemmer.Stemmer("english", 0)
    return str(_stemmers.english.stemWord(spelling))


def _fold(text: str) -> str:
    return text.casefold()[:MAX_TERM_LENGTH]


def _analyze_chunk(chunk: str) -> Chunk:
    bare = chunk.strip(".,:;()`")
    words, wholes = ([_read_word(bare)], []) if bare.isascii() and bare.isalnum() else _split_chunk(chunk)
    terms = list(wholes)
    for spelling, term, parts in words:
        terms += (term, *parts) if spelling == term else (term, SPELLED + spelling, *parts)
    return Chunk(tuple(words), tuple(wholes), tuple([word.term for word in words]), tuple(terms))


def _split_chunk(chunk: str) -> tuple[list[Word], list[str]]:
    if not chunk.isascii():
        bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", chunk))
        chunk = unicodedata.normalize("NFC", bare).replace("’", "'")
    words: list[Word] = []
    wholes: list[str] = []
    chunk = chunk.strip("`\"'“”‘(),")
    for match in _COMPOUND.finditer(chunk):
        if run := match[1]:
            words += (Word(character, character) for character in run)
            wholes += map(str.__add__, run, run[1:])
            continue
        compound = match[0].removesuffix("'s")
        found = _WORDS.findall(compound)
        words += map(_read_word, found)
        if found != [compound]:
            names = compound.split("/")
            names += [name for segment in names for name in segment.split(".") if "_" in name or "-" in name]
            wholes += dict.fromkeys(_fold(name) for name in [compound, *names] if name and not name.isalnum())
    if not words and _OPERATOR.fullmatch(chunk):
        wholes.append(chunk)
    return words, wholes


@lru_cache(8192)
def _read_word(text: str) -> Word:
    spelling = _fold(text)
    humps = [] if text.isalpha() and text[1:].islower() else _HUMPS.findall(text)
    # A hash or a random id falls into many humps that mean nothing.
    has_parts = 1 < len(humps) <= 6 and len(text) > 2 and sum(map(str.isdigit, humps)) < 2
    return Word(spelling, stem(spelling), tuple(stem(_fold(hump)) for hump in humps) if has_parts else ())


_analyze_common_chunk = lru_cache(16_384)(_analyze_chunk)
