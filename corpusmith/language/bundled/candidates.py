"""Put a few languages forward for each sentence, and measure how well each word fits them.

The lexicon and py3langid both name candidates. Each candidate is compared with its rival, which
is the other candidate that fits the sentence best.
"""

from dataclasses import dataclass

import numpy as np

from corpusmith.language.bundled.lexicon import Lexicon, Uses, spelling_buckets
from corpusmith.language.bundled.tokens import Indices, Tokens, spans
from corpusmith.language.bundled.world import Leanings, Matrix

CANDIDATES = 6
_FROM_PY3LANGID = 2
_NAME_WEIGHT = 0.35
_CODE_WEIGHT = 0.1
_FAR_BEHIND = 60
# These share most of their words, and py3langid has learnt their differences from far more text.
_LEFT_TO_PY3LANGID = ("bos", "hrv", "srp")
_TRUST = 0.7
_MOST_BEHIND = 1.5
# In log odds, against Cantonese where the words fit Mandarin better.
_FOR_A_LEVEL = 0.3
_MOST_AGAINST = 5
_SPELLING_WEIGHT = 0.25
"""What a level of a run of letters counts in the choice of a rival, beside a level of a word."""


@dataclass(frozen=True)
class Candidates:
    """The divisors in the features only bring them all to about the same size."""

    columns: Indices
    """By sentence and candidate."""
    priors: Matrix
    rivals: Indices
    """By sentence and candidate: the rival's place among the candidates."""
    of_sentences: Matrix
    """Features by sentence, candidate and feature."""
    of_words: Matrix
    """Features by word, candidate and feature."""
    rows: Indices
    """The sentence of each word."""


def word_weights(tokens: Tokens) -> Matrix:
    weights = np.where(tokens.is_name, _NAME_WEIGHT, 1.0)
    return np.where(tokens.is_code, _CODE_WEIGHT, weights).astype(np.float32)


def candidates(lexicon: Lexicon, tokens: Tokens, ids: Indices, leanings: Leanings) -> Candidates:
    """`ids` are the words' numbers in the lexicon. Every sentence must have a word."""
    weights = word_weights(tokens)
    uses = lexicon.uses(ids)
    columns, levels = _choose(lexicon, tokens, weights, uses, leanings)
    trigrams, fourgrams, *unseen = _spelling(lexicon, tokens, columns)
    fits = (levels + (trigrams + fourgrams) * _SPELLING_WEIGHT) * weights[:, None]
    totals = np.add.reduceat(fits, tokens.rows.searchsorted(np.arange(tokens.size)))
    rivals = _best_others(totals)

    # For each word and candidate, the place of the same word under the candidate's rival.
    beside = rivals[tokens.rows] + np.arange(0, levels.size, CANDIDATES)[:, None]
    lengths = tokens.lengths.astype(np.float32)[:, None]
    in_english = np.zeros(len(ids), np.float32)
    is_english = uses.columns == lexicon.columns["eng"]
    in_english[uses.words[is_english]] = uses.levels[is_english]
    of_words = [
        levels > 0,
        levels / 8,
        (levels > 0).take(beside),
        levels.take(beside) / 8,
        levels.max(axis=1, keepdims=True) / 8,
        lexicon.keenest(ids)[1][:, None] / np.float32(8),
        in_english[:, None] / 8,
        *(counts / lengths / 4 for counts in (trigrams, fourgrams)),
        *((counts - counts.take(beside)) / 12 for counts in (trigrams, fourgrams)),
        *(counts / lengths * 2 for counts in unseen),
        *((counts - counts.take(beside)) / 2 for counts in unseen[:2]),
        np.log(lengths) - 1.5,
        tokens.is_name[:, None],
        tokens.is_code[:, None],
    ]
    stacked = np.empty((len(of_words), *levels.shape), np.float32)
    for row, feature in zip(stacked, of_words, strict=True):
        row[:] = feature
    of_sentences = _sentence_features(lexicon, tokens, leanings, columns, rivals, totals)
    priors = _priors(lexicon, leanings, columns) - _against_cantonese(lexicon, columns, totals)
    by_word = stacked.transpose(1, 2, 0)
    return Candidates(columns, priors, rivals, of_sentences, by_word, tokens.rows)


def _priors(lexicon: Lexicon, leanings: Leanings, columns: Indices) -> Matrix:
    close = [lexicon.columns[code] for code in _LEFT_TO_PY3LANGID]
    odds = leanings.log_odds[:, lexicon.py3langid_places[close]]
    behind = np.minimum(odds.max(axis=1, keepdims=True) - odds, _MOST_BEHIND)
    against = ((columns[:, :, None] == close) * behind[:, None]).sum(axis=2)
    priors: Matrix = lexicon.priors[columns] - _TRUST * against
    return priors


def _against_cantonese(lexicon: Lexicon, columns: Indices, totals: Matrix) -> Matrix:
    """py3langid takes traditional characters for a sign of it, so the words have to decide."""
    of_mandarin = (totals * (columns == lexicon.columns["zho"])).sum(axis=1, keepdims=True)
    is_cantonese = columns == lexicon.columns["yue"]
    against: Matrix = (
        np.clip((of_mandarin - totals) * _FOR_A_LEVEL, 0, _MOST_AGAINST) * is_cantonese
    )
    return against


def _choose(
    lexicon: Lexicon, tokens: Tokens, weights: Matrix, uses: Uses, leanings: Leanings
) -> tuple[Indices, Matrix]:
    """Return the candidates' columns, and the levels by word and candidate."""
    width = len(lexicon.tags)
    rows = np.arange(tokens.size)[:, None]
    cells = (tokens.rows * width).take(uses.words) + uses.columns
    scores = np.bincount(cells, weights.take(uses.words) * uses.levels, tokens.size * width)
    table = scores.reshape(-1, width)[:, : lexicon.language_count].astype(np.float32)
    favourites = _highest(leanings.log_odds.copy(), _FROM_PY3LANGID)
    table[rows, lexicon.py3langid_columns[favourites]] = np.inf
    columns = _highest(table, CANDIDATES)
    places = np.zeros((tokens.size, width), np.uint8)
    places[rows, columns] = np.arange(1, CANDIDATES + 1)
    place_of_use = places.take(cells)
    chosen = np.flatnonzero(place_of_use)
    levels = np.zeros((len(weights), CANDIDATES), np.float32)
    levels[uses.words[chosen], place_of_use[chosen] - 1] = uses.levels[chosen]
    return columns, levels


def _highest(table: Matrix, count: int) -> Indices:
    """The columns of each row's highest values, which it strikes out of the table.

    So few passes are faster than a sort or a partition.
    """
    columns = np.empty((len(table), count), np.intp)
    for place in range(count):
        columns[:, place] = table.argmax(axis=1)
        table[np.arange(len(table)), columns[:, place]] = -np.inf
    return columns


def _spelling(lexicon: Lexicon, tokens: Tokens, columns: Indices) -> list[Matrix]:
    """By word and candidate: the sums of the levels of its trigrams and of its fourgrams, and how
    many of its trigrams, fourgrams and letters the candidate has never seen."""
    buckets = spelling_buckets(tokens, spans(tokens.starts, tokens.lengths))
    row_starts = columns.T * lexicon.spelling.shape[1]
    offsets = np.repeat(row_starts, tokens.per_sentence(tokens.lengths).astype(np.intp), axis=1)
    trigrams, fourgrams, letters = (lexicon.spelling.take(offsets + bucket) for bucket in buckets)
    firsts = np.cumsum(tokens.lengths) - tokens.lengths
    measures = (trigrams, fourgrams, trigrams == 0, fourgrams == 0, letters == 0)
    sums = (np.add.reduceat(measure, firsts, axis=1, dtype=np.int32) for measure in measures)
    return [measure.T.astype(np.float32, order="C") for measure in sums]


def _best_others(scores: Matrix) -> Indices:
    """For each column of each row, the best other column."""
    second, first = np.argsort(scores, axis=1)[:, -2:].T[:, :, None]
    others: Indices = np.where(np.arange(scores.shape[1]) == first, second, first)
    return others


def _sentence_features(
    lexicon: Lexicon,
    tokens: Tokens,
    leanings: Leanings,
    columns: Indices,
    rivals: Indices,
    totals: Matrix,
) -> Matrix:
    """The candidate's own, then its rival's, then those of the sentence alone."""
    rows = np.arange(tokens.size)[:, None]
    place = lexicon.py3langid_places[columns]
    is_known = place >= 0
    odds = leanings.log_odds
    leads = np.where(is_known, odds[rows, place] - odds.max(axis=1, keepdims=True), -_FAR_BEHIND)
    ahead = np.diff(np.partition(odds, -2, axis=1)[:, -2:]) * (leads == 0)
    words = np.bincount(tokens.rows)[:, None]
    opinions = [
        np.arcsinh((totals - totals[rows, rivals]) / np.sqrt(words) / 4),
        np.arcsinh((leads + ahead) / 2) / 2,
        np.where(is_known, leanings.fits[rows, place], 0),
        is_known,
    ]
    of_candidates = np.concatenate([np.stack(opinions, axis=2), lexicon.habits[columns]], axis=2)
    best_fit = leanings.fits[rows, odds.argmax(axis=1, keepdims=True)]
    alone = np.hstack([np.log(words) - 2, leanings.density, best_fit])
    repeated = np.broadcast_to(alone[:, None], (*columns.shape, alone.shape[1]))
    return np.concatenate(
        [of_candidates, of_candidates[rows, rivals], repeated], axis=2, dtype=np.float32
    )
