"""Hashed character n-grams of the words in a batch of sentences."""

from collections.abc import Sequence

import numpy as np
import regex
from numpy.typing import NDArray

from corpusmith.language.bundled.world import Bags, Matrix

BUCKETS = 1 << 18
_LONGEST = 5
_WORD = regex.compile(r"[\p{L}\p{M}]+")
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def words_of(sentence: str) -> list[str]:
    words: list[str] = _WORD.findall(sentence.lower())
    return words


def ngram_bags(sentences: Sequence[str]) -> Bags:
    """Count the 1- to 5-grams of each word, with a space on both sides of it."""
    padded = [f" {' '.join(words_of(sentence))} " for sentence in sentences]
    codes = np.frombuffer("".join(padded).encode("utf-32-le"), np.uint32).astype(np.uint64)
    rows = np.repeat(np.arange(len(padded)), [len(text) for text in padded])
    letter = codes != ord(" ")
    hashes = codes * _MULTIPLIER
    within_word = np.ones(len(codes), np.bool_)
    by_length = [(rows[letter], hashes[letter])]
    for extra in range(1, _LONGEST):
        hashes = (hashes[:-1] ^ (hashes[:-1] >> np.uint64(29)) ^ codes[extra:]) * _MULTIPLIER
        if extra == 1:
            within_word = letter[:-1] | letter[1:]
        else:
            within_word = within_word[:-1] & letter[extra - 1 : -1]
        by_length.append((rows[:-extra][within_word], hashes[within_word]))
    all_rows, all_hashes = map(np.concatenate, zip(*by_length, strict=True))
    return Bags.count(all_rows, (all_hashes >> np.uint64(46)).astype(np.intp), len(padded))


def feature_totals(bags: Bags, chosen: NDArray[np.bool_], size: int) -> Matrix:
    """Sum each feature's weight over the chosen sentences."""
    within = chosen[bags.rows()]
    return np.bincount(bags.features[within], bags.weights[within], size).astype(np.float32)


def ngram_totals(sentences: Sequence[str]) -> Matrix:
    return feature_totals(ngram_bags(sentences), np.ones(len(sentences), np.bool_), BUCKETS)


def overlap(ours: Matrix, theirs: Matrix) -> float:
    """From 0 for texts that share no n-gram, to 1 for those that use them all equally often."""
    return float(np.sqrt(ours * theirs).sum() / np.sqrt(max(ours.sum() * theirs.sum(), 1)))
