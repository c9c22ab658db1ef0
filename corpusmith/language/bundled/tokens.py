"""The words of a batch of sentences, as numbers that the lexicon can look up."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

Codes = NDArray[np.uint32]
Indices = NDArray[np.intp]
Flags = NDArray[np.bool_]

KEY_BITS = 30
# An alphabet has one entry for each code point: its lower-case letter, or 0, and these flags.
LETTER = (1 << 18) - 1
CAPITAL = 1 << 18
CODE = 1 << 19
"""A digit or a sign that makes the letters beside it part of an identifier."""
ALONE = 1 << 20
"""A letter of a script without spaces. With its marks, it counts as a word."""
SILENT = 1 << 21
"""A mark that writers may leave out, such as an Arabic vowel."""


def code_points(text: str) -> Codes:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def _scrambled(values: Codes) -> Codes:
    values ^= values >> 15
    values *= np.uint32(0x85EBCA6B)
    values ^= values >> 13
    return values


class Words(NamedTuple):
    """The runs of letters in a text, so an apostrophe or a hyphen parts two of them."""

    keys: Codes
    starts: Indices
    stops: Indices
    ends: Indices
    """Where the sentences end. Like the words' places, these count in `codes`."""
    codes: Codes
    entries: Codes
    """The alphabet's entry for each of the `codes`."""
    letters: Codes
    trigrams: Codes

    @classmethod
    def of(cls, codes: Codes, ends: Indices, alphabet: Codes) -> Self:
        """`codes` begin and end with a space."""
        entries = alphabet.take(codes, mode="clip")
        if entries.max() >= ALONE:
            codes, entries, ends = _spaced(codes, entries, ends)
        letters = entries & np.uint32(LETTER)
        is_letter = letters > 0
        edges = (is_letter[1:] != is_letter[:-1]).nonzero()[0]
        edges += 1
        starts = edges[::2]
        stops = edges[1::2]
        trigrams = letters * np.uint32(0x9E3779B1)
        trigrams[1:] += letters[:-1] * np.uint32(0xC2B2AE35)
        trigrams[:-1] += letters[1:] * np.uint32(0x27D4EB2F)
        trigrams = _scrambled(trigrams)
        trigrams *= is_letter
        # A word's key is the sum of its trigrams. Running sums are slow, so they go by pairs.
        # A pair may reach one place past a word, where there is a 0.
        pairs = trigrams[1:-1:2] + trigrams[2::2]
        sums = pairs.cumsum(dtype=np.uint32).take(stops - 2 >> 1)
        keys = sums.copy()
        keys[1:] -= sums[:-1]
        keys >>= 32 - KEY_BITS
        return cls(keys, starts, stops, ends, codes, entries, letters, trigrams)

    def describe(self, chosen: Indices) -> tuple[Indices, Flags, Flags]:
        """For these words: the number of the sentence, and which are names and which are codes."""
        starts = self.starts[chosen]
        stops = self.stops[chosen]
        entries = self.entries
        rows = self.ends.searchsorted(starts)
        first_letters = entries.take(starts)
        before = starts - 1
        follows_a_word = self.ends.searchsorted(self.starts[chosen - 1]) == rows
        is_name = (first_letters & CAPITAL > 0) & follows_a_word & (chosen > 0)
        is_code = (entries.take(before) | entries.take(stops)) & CODE > 0
        # Within "z.B." or "news.de", a stop joins a code.
        for sign, beyond in ((before, before - 1), (stops, stops + 1)):
            is_a_stop = self.codes.take(sign) == ord(".")
            is_code |= is_a_stop & (self.letters.take(beyond, mode="clip") > 0)
        return rows, is_name, is_code & (first_letters < ALONE)


@dataclass(frozen=True)
class Tokens:
    """The words of several sentences."""

    size: int
    """The number of sentences."""
    keys: Codes
    """A hash of each word in lower case."""
    rows: Indices
    """The sentence of each word."""
    starts: Indices
    lengths: Indices
    is_name: Flags
    """The word has a capital, and is not the first of its sentence."""
    is_code: Flags
    letters: Codes
    """The whole text in lower case, with 0 between the words."""
    trigrams: Codes
    """A hash of each letter with the two beside it."""

    @classmethod
    def of(cls, sentences: Sequence[str], alphabet: Codes) -> Self:
        texts = [
            (sentence.lower() if sentence.isupper() else sentence).replace("ß", "ss")
            for sentence in sentences
        ]
        ends = np.cumsum([len(text) + 1 for text in texts], dtype=np.intp)
        codes = code_points(f" {' '.join(texts)} ")
        words = Words.of(codes, ends, alphabet)
        rows, is_name, is_code = words.describe(np.arange(len(words.keys)))
        return cls(
            len(ends), words.keys, rows, words.starts, words.stops - words.starts,
            is_name, is_code, words.letters, words.trigrams,
        )  # fmt: skip

    def only(self, is_chosen: Flags) -> tuple["Tokens", Flags]:
        """The tokens of some of the sentences, and which words those are."""
        words = is_chosen[self.rows]
        rows = (np.cumsum(is_chosen) - 1)[self.rows[words]]
        return replace(
            self,
            size=int(is_chosen.sum()),
            keys=self.keys[words],
            rows=rows,
            starts=self.starts[words],
            lengths=self.lengths[words],
            is_name=self.is_name[words],
            is_code=self.is_code[words],
        ), words

    def per_sentence(self, values: NDArray[Any]) -> NDArray[np.float64]:
        """Sum a value of each word."""
        return np.asarray(np.bincount(self.rows, values, self.size), np.float64)


def _spaced(codes: Codes, entries: Codes, ends: Indices) -> tuple[Codes, Codes, Indices]:
    """Drop the silent marks, and put a space before each letter that stands alone."""
    silent = np.flatnonzero(entries & SILENT > 0)
    if len(silent):
        codes = np.delete(codes, silent)
        entries = np.delete(entries, silent)
        ends = ends - silent.searchsorted(ends)
    alone = np.flatnonzero(entries & ALONE > 0)
    codes = np.insert(codes, alone, 0)
    entries = np.insert(entries, alone, 0)
    return codes, entries, ends + alone.searchsorted(ends)


def spans(starts: Indices, lengths: Indices) -> Indices:
    """The indices from each start on, for as long as its length, one span after another."""
    before = np.cumsum(lengths) - lengths
    indices: Indices = np.repeat(starts - before, lengths) + np.arange(lengths.sum())
    return indices
