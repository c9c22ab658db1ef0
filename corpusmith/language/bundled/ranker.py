"""Weigh a sentence's few likeliest languages, any or all of which may turn out to be wrong.

The lexicon and py3langid each put candidates forward. A small network judges each candidate by
how well its words and spelling fit, both in themselves and against its rivals.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from corpusmith.language.bundled.array_cache import bundled_file
from corpusmith.language.bundled.lexicon import COMMON_LEVEL, Lexicon, Uses, spelling_buckets
from corpusmith.language.bundled.tokens import Indices, Tokens, spans
from corpusmith.language.bundled.world import Leanings, Matrix

CANDIDATES = 6
_FROM_PY3LANGID = 2
_NAME_WEIGHT = 0.35
_CODE_WEIGHT = 0.1
_FAR_BEHIND = 60


@dataclass(frozen=True)
class Candidates:
    columns: Indices
    """By sentence and candidate."""
    features: Matrix
    """By sentence, candidate and feature."""


def word_weights(tokens: Tokens) -> Matrix:
    weights = np.where(tokens.is_name, _NAME_WEIGHT, 1.0)
    return np.where(tokens.is_code, _CODE_WEIGHT, weights).astype(np.float32)


def candidates(lexicon: Lexicon, tokens: Tokens, uses: Uses, leanings: Leanings) -> Candidates:
    """Every sentence must have a word."""
    weights = word_weights(tokens)
    columns, levels = _choose(lexicon, tokens, weights, uses, leanings)
    lexical, of_sentence = _lexical_features(lexicon, tokens, weights, uses, columns, levels)
    theirs = _py3langid_features(lexicon, leanings, columns)
    own = np.concatenate([lexical, theirs, lexicon.habits[columns]], axis=2)
    # A candidate also sees the two that the lexicon and py3langid like best.
    rows = np.arange(tokens.size)
    favourites = [own[rows, each[..., 0].argmax(axis=1)][:, _SHOWN] for each in (lexical, theirs)]
    shared = np.hstack([of_sentence, leanings.density, *favourites])
    repeated = np.broadcast_to(shared[:, None], (*columns.shape, shared.shape[1]))
    return Candidates(columns, np.concatenate([own, repeated], axis=2, dtype=np.float32))


_SHOWN = [0, 1, 2, 3, 9, 15, 16, 17, 18, 23]


def _choose(
    lexicon: Lexicon, tokens: Tokens, weights: Matrix, uses: Uses, leanings: Leanings
) -> tuple[Indices, Matrix]:
    """Return the candidates' columns, and each word's level by candidate and word."""
    width, rows = len(lexicon.tags), np.arange(tokens.size)[:, None]
    cells = (tokens.rows * width).take(uses.words) + uses.columns
    scores = np.bincount(cells, weights.take(uses.words) * uses.levels, tokens.size * width)
    table = scores.reshape(-1, width)[:, : lexicon.language_count].astype(np.float32)
    favourites = np.argsort(-leanings.log_odds, axis=1)[:, :_FROM_PY3LANGID]
    table[rows, lexicon.py3langid_columns[favourites]] = np.inf
    columns = np.empty((tokens.size, CANDIDATES), np.intp)
    for place in range(CANDIDATES):  # So few passes are faster than a partition.
        columns[:, place] = table.argmax(axis=1)
        table[rows[:, 0], columns[:, place]] = -1
    places = np.zeros((tokens.size, width), np.uint8)
    places[rows, columns] = np.arange(1, CANDIDATES + 1)
    chosen = np.flatnonzero(place_of_use := places.take(cells))
    levels = np.zeros((CANDIDATES, len(weights)), np.float32)
    levels[place_of_use[chosen] - 1, uses.words[chosen]] = uses.levels[chosen]
    return columns, levels


def _lexical_features(
    lexicon: Lexicon, tokens: Tokens, weights: Matrix, uses: Uses, columns: Indices, levels: Matrix
) -> tuple[Matrix, Matrix]:
    """Return the features of each candidate, and those of the sentence alone."""
    lengths = tokens.lengths.astype(np.float32)
    trigram_levels, odd_trigrams, odd_letters = _spelling(lexicon, tokens, columns)
    is_known, is_plain = levels > 0, weights == 1
    is_long = is_plain & (lengths >= 5)
    unknown = ~is_known * weights
    anywhere = np.zeros(len(weights), np.float32)
    anywhere[uses.words[::-1]] = uses.levels[::-1]  # A word's highest level comes first.
    firsts = np.searchsorted(tokens.rows, np.arange(tokens.size))

    def totals(*values: NDArray[np.generic]) -> Matrix:
        sums: Matrix = np.add.reduceat(np.array(values, np.float32), firsts, axis=-1)
        return sums

    words, letters, plain, long, names, codes, nowhere = totals(
        weights,
        weights * lengths,
        is_plain,
        is_long,
        tokens.is_name,
        tokens.is_code,
        (anywhere == 0) * weights,
    )
    level, known, known_long, known_names, common, foreign, spelt, strange, new, odd, alien = (
        totals(
            levels * weights,
            is_known & is_plain,
            is_known & is_long,
            is_known & tokens.is_name,
            (levels >= COMMON_LEVEL) * weights,
            np.maximum(anywhere - levels - 6, 0) * is_plain,
            trigram_levels * weights,
            trigram_levels * unknown,
            lengths * unknown,
            odd_trigrams * weights,
            odd_letters * weights,
        )
    )
    has_list = lexicon.habits[columns.T, 0] > 0
    of_candidate = [
        _lead(level) / np.sqrt(words) / 4,
        level / words / 5,
        (known + 0.5) / (plain + 1),
        (known_long + 0.3) / (long + 1),
        (known_names + 0.3) / (names + 1),
        common / words * 2,
        np.log1p(common),
        np.log1p(known_long),
        foreign / (plain + 1),
        _lead(spelt) / np.sqrt(letters) / 3,
        spelt / letters / 4,
        (strange + 12) / (new + 3) / 4,
        np.sqrt(odd / letters) * 2,
        np.sqrt(alien / letters) * 3,
        _lead(level + spelt / 2) / 20,
    ]
    of_sentence = [
        np.log1p(plain) - 2,
        np.log1p(names) - 1,
        np.log1p(codes),
        np.log(letters) - 4,
        np.log(letters / words) - 1.5,
        nowhere / words * 2,
    ]
    features = np.arcsinh(np.where(has_list, of_candidate, -1))
    return features.transpose(2, 1, 0), np.array(of_sentence).T


def _spelling(lexicon: Lexicon, tokens: Tokens, columns: Indices) -> list[NDArray[np.int32]]:
    """By candidate and word: its trigrams' levels, and its unseen trigrams and letters."""
    trigrams, letters = spelling_buckets(tokens, spans(tokens.starts, tokens.lengths))
    row_starts = columns.T * lexicon.spelling.shape[1]
    offsets = np.repeat(row_starts, tokens.per_sentence(tokens.lengths).astype(np.intp), axis=1)
    levels = lexicon.spelling.take(offsets + trigrams)
    firsts = np.cumsum(tokens.lengths) - tokens.lengths
    found = (levels, levels == 0, lexicon.spelling.take(offsets + letters) == 0)
    return [np.add.reduceat(each, firsts, axis=1, dtype=np.int32) for each in found]


def _py3langid_features(lexicon: Lexicon, leanings: Leanings, columns: Indices) -> Matrix:
    places = np.full(len(lexicon.tags), -1)
    places[lexicon.py3langid_columns] = np.arange(len(lexicon.py3langid_columns))
    rows, place = np.arange(len(columns))[:, None], places[columns]
    is_known = (place >= 0) & (leanings.log_odds[rows, place] > -np.inf)
    leads = np.where(is_known, _lead(leanings.log_odds.T).T[rows, place], -_FAR_BEHIND)
    fits = np.where(is_known, leanings.fits[rows, place], 0)
    return np.stack([np.arcsinh(leads / 2) / 2, fits, is_known], axis=2, dtype=np.float32)


def _lead(scores: Matrix) -> Matrix:
    """How far each row is ahead of the best other row."""
    second, first = np.partition(scores, -2, axis=0)[-2:]
    leads: Matrix = scores - np.where(scores == first, second, first)
    return leads


@dataclass(frozen=True)
class Ranker:
    layers: list[tuple[Matrix, Matrix]]

    def probabilities(self, features: Matrix) -> Matrix:
        """What is left of 1 is the probability that no candidate is right."""
        values = features.reshape(-1, features.shape[2])
        for weights, bias in self.layers[:-1]:
            values = np.maximum(values @ weights + bias, 0)
        weights, bias = self.layers[-1]
        logits = (values @ weights + bias).reshape(features.shape[:2])
        odds = np.exp(np.minimum(logits, 30))
        probabilities: Matrix = odds / (odds.sum(axis=1, keepdims=True) + 1)
        return probabilities


@dataclass(frozen=True)
class Ranking:
    """Each sentence's candidates, as columns of the lexicon, and their probabilities."""

    columns: Indices
    probabilities: Matrix

    def of(self, columns: Sequence[int]) -> Matrix:
        """The probabilities of these columns, by sentence."""
        is_that = self.columns[:, :, None] == columns
        found: Matrix = (self.probabilities[:, :, None] * is_that).sum(axis=1)
        return found


def rank(
    lexicon: Lexicon, network: Ranker, tokens: Tokens, ids: Indices, leanings: Leanings
) -> Ranking:
    """`ids` are the words' numbers in the lexicon. Every sentence must have a word."""
    found = candidates(lexicon, tokens, lexicon.uses(ids), leanings)
    return Ranking(found.columns, network.probabilities(found.features))


@cache
def ranker() -> Ranker:
    arrays = list(bundled_file("ranker").values())
    return Ranker(list(zip(arrays[::2], arrays[1::2], strict=True)))
