"""Settle the sentences whose words leave no doubt, which spares most of them the full judgement."""

from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from corpusmith.language.bundled.array_cache import Arrays, cached_arrays, edition_of
from corpusmith.language.bundled.lexicon import Levels, Lexicon
from corpusmith.language.bundled.tokens import Indices, Tokens

OPEN = -1
_FEWEST_VOTES = 20
_RIVALS = 6
# What a word counts, in levels. One that is plainly another language's outweighs several.
_MOST_FOR = 3
_UNKNOWN = -2
_FOREIGN = -16
_FOREIGN_LEAD = 7
_ENOUGH = 5
# Where a close neighbour is wanted, a wrong shortcut would lose a sentence.
_ENOUGH_BESIDE_A_WANTED_RIVAL = 9
_FEWEST_WORDS = 3
_LEAST_LISTED = 0.7


class ClearCases:
    """Each sentence is settled by its own words, so its verdict is the same in any batch."""

    def __init__(self, lexicon: Lexicon, is_wanted: Callable[[str], bool]) -> None:
        self._lexicon = lexicon
        self._is_wanted = is_wanted
        self._place_of = np.full(len(lexicon.tags), len(lexicon.big_columns))
        """Of each column among those that are tried. All others share one more place."""
        self._place_of[lexicon.big_columns] = range(len(lexicon.big_columns))

    def columns(self, tokens: Tokens, ids: Indices) -> Indices:
        """For each sentence, its language's column of the lexicon, or `OPEN`."""
        owners, highest = self._lexicon.keenest(ids)
        is_plain = ~(tokens.is_name | tokens.is_code)
        favourites = self._favourites(tokens, owners, highest * is_plain)
        gains = np.where(highest >= _FOREIGN_LEAD, _FOREIGN, _UNKNOWN)
        is_listed = np.zeros(len(ids), bool)
        enough = np.zeros(tokens.size)
        for column in set(favourites.tolist()) - {OPEN}:
            vocabulary = _vocabulary(self._lexicon, column)
            is_own = favourites == column
            words = np.flatnonzero(is_own[tokens.rows])
            places = vocabulary.ids.searchsorted(ids[words])
            is_listed[words] = is_known = vocabulary.ids.take(places, mode="clip") == ids[words]
            gains[words[is_known]] = vocabulary.gains[places[is_known]]
            has_a_wanted_rival = any(map(self._is_wanted, vocabulary.rivals))
            enough[is_own] = _ENOUGH_BESIDE_A_WANTED_RIVAL if has_a_wanted_rival else _ENOUGH
        weights = np.where(is_plain, 1, 0.5)
        totals = tokens.per_sentence(np.where(is_plain, gains, np.maximum(gains, -2) / 2))
        listed = tokens.per_sentence(weights * is_listed)
        size = tokens.per_sentence(weights)
        is_typical = (listed >= _FEWEST_WORDS) & (listed >= _LEAST_LISTED * size)
        return np.where(is_typical & (totals >= enough), favourites, OPEN)

    def _favourites(self, tokens: Tokens, owners: NDArray[np.uint16], levels: Levels) -> Indices:
        """Each word votes for the column that uses it most, with its level there."""
        tried = self._lexicon.big_columns
        width = len(tried) + 1
        cells = tokens.rows * width + self._place_of[owners]
        votes = np.bincount(cells, levels, tokens.size * width).reshape(-1, width)[:, :-1]
        return np.where(votes.max(axis=1) >= _FEWEST_VOTES, np.take(tried, votes.argmax(1)), OPEN)


class _Vocabulary(NamedTuple):
    ids: Indices
    """The numbers of a language's words, in order."""
    gains: NDArray[np.int8]
    """What each of them counts for the language, against its `rivals`."""
    rivals: list[str]


@cache
def _vocabulary(lexicon: Lexicon, column: int) -> _Vocabulary:
    name = f"words-{edition_of('lexicon')}-{lexicon.tags[column]}-{_RIVALS}"
    words = cached_arrays(name, partial(_words_against_rivals, lexicon, column))
    leads = words["leads"]
    rivals = [lexicon.tags[rival] for rival in words["rivals"]]
    gains = np.where(leads <= -_FOREIGN_LEAD, _FOREIGN, np.minimum(leads, _MOST_FOR))
    return _Vocabulary(words["ids"], gains.astype(np.int8), rivals)


def _words_against_rivals(lexicon: Lexicon, column: int) -> Arrays:
    """A language's words, its closest rivals, and by how many levels it leads them in each word."""
    ids, levels = lexicon.words_of(column)
    rivals = lexicon.neighbours(ids, levels, column)[:_RIVALS]
    leads = levels.astype(np.int8) - lexicon.highest(ids, rivals)
    return {"ids": ids, "rivals": rivals, "leads": leads}
