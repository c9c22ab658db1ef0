"""The bundled lexicon: how often a thousand languages use each word and each run of letters.

A frequency is kept as a level. Each level doubles it, and 0 means that it was not seen.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from corpusmith.language.bundled.array_cache import Arrays, bundled_arrays
from corpusmith.language.bundled.tokens import Codes, Indices, Tokens, spans

Levels = NDArray[np.uint8]

RAREST_WORD = 1e-6
"""The frequency of level 0."""
_MANY_TOKENS = 3_000_000
_TRIGRAM_BUCKETS = 1 << 14
_FOURGRAM_BITS = 16
_LETTER_BUCKETS = 1021
SPELLING_BUCKETS = _TRIGRAM_BUCKETS + (1 << _FOURGRAM_BITS) + _LETTER_BUCKETS


class Entry(NamedTuple):
    """What one column of the lexicon rests on."""

    tag: str
    """A language code, with a variant where the column is for one variety."""
    scripts: list[str]
    words: int
    tokens: int
    """The running words that were counted."""
    sources: list[str]


@dataclass(frozen=True)
class Uses:
    """Each use of a word of the text by a language."""

    words: Indices
    columns: NDArray[np.uint16]
    levels: Levels


def _unpacked(packed: Arrays) -> Arrays:
    """The file holds differences and single bytes, which compress best."""
    gaps = packed["gaps"].T.copy().view("<u4").ravel()
    is_first = gaps > 0
    return {
        "keys": np.cumsum(gaps[is_first], dtype=np.uint32) - 1,
        # One more word, which no language uses, stands for all the unknown ones.
        "starts": np.append(np.flatnonzero(is_first), [len(gaps)] * 2).astype(np.int32),
        "columns": np.append(packed["columns"].T.copy().view("<u2").ravel(), np.zeros(1, "<u2")),
        "levels": np.append(packed["levels"], np.zeros(1, np.uint8)),
        "alphabet": np.cumsum(packed["alphabet"], dtype=np.uint32),
    } | {name: packed[name] for name in ("spelling", "habits", "priors", "entries", "py3langid")}


class Lexicon:
    """The frequencies of words and of runs of letters, as arrays."""

    def __init__(self, arrays: Arrays) -> None:
        self._keys: Codes = arrays["keys"]
        # The uses of each word, with the most frequent first.
        self._starts = arrays["starts"]
        self._columns = arrays["columns"]
        self._levels: Levels = arrays["levels"]
        self.alphabet: Codes = arrays["alphabet"]
        self.spelling: Levels = arrays["spelling"]
        """For each column, the level of each bucket of trigrams, fourgrams and letters."""
        self.habits: NDArray[np.float32] = arrays["habits"]
        """For each column, the figures that text like its own gets."""
        self.priors: NDArray[np.float32] = arrays["priors"]
        """For each column, the log of its odds against most others, before any word is read."""
        self.entries = [Entry(*entry) for entry in json.loads(arrays["entries"].tobytes())]
        self.tags = [entry.tag for entry in self.entries]
        self.columns = {tag: column for column, tag in enumerate(self.tags)}
        self.language_count = sum("-" not in tag for tag in self.tags)
        """The columns after these are for varieties."""
        languages = enumerate(self.entries[: self.language_count])
        self.big_columns = [column for column, entry in languages if entry.tokens >= _MANY_TOKENS]
        """Only so much text shows that a missing word is really not the language's."""
        self.py3langid_columns: Indices = arrays["py3langid"]
        """The column of each of py3langid's languages."""
        self.py3langid_places = np.full(len(self.tags), -1)
        self.py3langid_places[self.py3langid_columns] = range(len(self.py3langid_columns))

    @classmethod
    def unpack(cls, packed: Arrays) -> "Lexicon":
        return cls(_unpacked(packed))

    def find(self, keys: Codes) -> Indices:
        """Number the words. All unknown ones get the same number."""
        order = keys.argsort()  # A search in order is twice as fast.
        ids = np.empty(len(keys), np.intp)
        ids[order] = self._keys.searchsorted(keys[order])
        ids[self._keys.take(ids, mode="clip") != keys] = len(self._keys)
        return ids

    def uses(self, ids: Indices) -> Uses:
        starts = self._starts[ids]
        counts = self._starts[ids + 1] - starts
        places = spans(starts, counts)
        words = np.repeat(np.arange(len(ids)), counts)
        return Uses(words, self._columns.take(places), self._levels.take(places))

    def keenest(self, ids: Indices) -> tuple[NDArray[np.uint16], Levels]:
        """For each word, the column that uses it most, and its level there."""
        starts = self._starts[ids]
        return self._columns[starts], self._levels[starts]

    def levels(self, ids: Indices, columns: Indices) -> Levels:
        """Each word's level in the column that is given for it."""
        uses = self.uses(ids)
        levels = np.zeros(len(ids), np.uint8)
        chosen = uses.columns == columns[uses.words]
        levels[uses.words[chosen]] = uses.levels[chosen]
        return levels

    def highest(self, ids: Indices, columns: Sequence[int] | Indices) -> Levels:
        """Each word's highest level in any of these columns."""
        uses = self.uses(ids)
        levels = np.zeros(len(ids), np.uint8)
        chosen = np.flatnonzero(np.isin(uses.columns, columns, kind="table"))[::-1]
        levels[uses.words[chosen]] = uses.levels[chosen]
        return levels

    def table(self, ids: Indices) -> Levels:
        """The levels by word and column."""
        uses = self.uses(ids)
        levels = np.zeros((len(ids), len(self.tags)), np.uint8)
        levels[uses.words, uses.columns] = uses.levels
        return levels

    def words_of(self, column: int) -> tuple[Indices, Levels]:
        places = np.flatnonzero(self._columns[:-1] == column)
        ids = self._starts.searchsorted(places.astype(np.int32), "right") - 1
        return ids, self._levels[places]

    def vocabulary(self, column: int) -> tuple[Codes, Levels]:
        ids, levels = self.words_of(column)
        return self._keys[ids], levels

    def owners_among(self, columns: Sequence[int]) -> tuple[Codes, NDArray[np.uint8]]:
        """The words of up to 255 columns, each with the place of the one that uses it most."""
        place_of = np.full(len(self.tags), 255, np.uint8)
        place_of[columns] = np.arange(len(columns))
        places = place_of[self._columns[:-1]]
        uses = np.flatnonzero(places < 255).astype(np.int32)
        ids = self._starts.searchsorted(uses, "right") - 1
        is_first = np.diff(ids, prepend=-1) > 0
        return self._keys[ids[is_first]], places[uses[is_first]]

    def neighbours(self, ids: Indices, levels: Levels, *but: int) -> Indices:
        """The languages, with those first that would best explain a text of these words."""
        common = np.argsort(levels, kind="stable")[-1000:]
        uses = self.uses(ids[common])
        shares = 2.0 ** levels[common][uses.words]
        scores = np.bincount(uses.columns, shares * uses.levels, len(self.tags))
        order = np.argsort(-scores[: self.language_count], kind="stable")
        return order[~np.isin(order, but)]


def spelling_buckets(tokens: Tokens, places: Indices) -> tuple[Codes, Codes, Codes]:
    """Where `Lexicon.spelling` has the trigrams, fourgrams and letters at these places of the text.

    No run of letters reaches into another word.
    """
    trigrams = tokens.trigrams.take(places)
    fourgrams = (trigrams ^ tokens.trigrams.take(places + 1) >> 1) * np.uint32(0x9E3779B1)
    return (
        trigrams & np.uint32(_TRIGRAM_BUCKETS - 1),
        (fourgrams >> 32 - _FOURGRAM_BITS) + _TRIGRAM_BUCKETS,
        SPELLING_BUCKETS - 1 - tokens.letters.take(places) % np.uint32(_LETTER_BUCKETS),
    )


def level_of(frequencies: NDArray[np.float64], rarest: float = RAREST_WORD) -> Levels:
    """What was seen at all has level 1 at least."""
    levels = np.log2(np.maximum(frequencies / rarest, 2)).round() * (frequencies > 0)
    return np.asarray(levels, np.uint8)


@cache
def lexicon() -> Lexicon:
    return Lexicon(bundled_arrays("lexicon", _unpacked))
