"""Settle the sentences whose words leave no doubt, which spares most of them the full judgement."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from corpusmith.language.bundled.lexicon import Lexicon
from corpusmith.language.bundled.tokens import Indices, Tokens

OPEN = -1
_LANGUAGES_TRIED = 2
_FEWEST_VOTES = 60
_RIVALS = 6
# What a word counts, in levels. One that is plainly another language's outweighs several.
_MOST_FOR = 3
_UNKNOWN = -2
_FOREIGN = -16
_FOREIGN_LEAD = 7
_ENOUGH = 4
# Where a close neighbour is wanted, a wrong shortcut would lose a sentence.
_ENOUGH_BESIDE_A_WANTED_RIVAL = 9
_FEWEST_WORDS = 3
_LEAST_LISTED = 0.7


class ClearCases:
    def __init__(self, lexicon: Lexicon, is_wanted: Callable[[str], bool]) -> None:
        self._lexicon, self._is_wanted = lexicon, is_wanted
        self._is_tried = np.isin(np.arange(len(lexicon.tags)), lexicon.big_columns)

    def columns(self, tokens: Tokens, ids: Indices) -> Indices:
        """For each sentence, its language's column of the lexicon, or `OPEN`."""
        owners, highest = self._lexicon.keenest(ids)
        is_plain = ~(tokens.is_name | tokens.is_code)
        votes = np.bincount(owners, highest * is_plain, len(self._is_tried)) * self._is_tried
        weights = np.where(is_plain, 1, 0.5)
        words = tokens.per_sentence(weights)
        unlisted = np.where(highest >= _FOREIGN_LEAD, _FOREIGN, _UNKNOWN)
        found = np.full(tokens.size, OPEN)
        for column in np.argsort(-votes)[:_LANGUAGES_TRIED].tolist():
            if votes[column] <= max(votes.max() / 8, _FEWEST_VOTES):
                break
            table, rivals = _gains(self._lexicon, column)
            enough = _ENOUGH_BESIDE_A_WANTED_RIVAL if any(map(self._is_wanted, rivals)) else _ENOUGH
            shifted = table[ids]
            gains = np.where(shifted, shifted + (_FOREIGN - 1), unlisted)
            totals = tokens.per_sentence(np.where(is_plain, gains, np.maximum(gains, -2) / 2))
            listed = tokens.per_sentence(weights * (shifted > 0))
            is_typical = (listed >= _FEWEST_WORDS) & (listed >= _LEAST_LISTED * words)
            found[is_typical & (totals >= enough)] = column
        return found


@lru_cache(maxsize=12)
def _gains(lexicon: Lexicon, column: int) -> tuple[NDArray[np.int8], list[str]]:
    """What each word counts, by its number, and the rivals that it counts against.

    The table is shifted so that 0 stands for an unlisted word.
    """
    ids, levels = lexicon.words_of(column)
    rivals = lexicon.neighbours(ids, levels, column)[:_RIVALS]
    leads = levels.astype(np.int8) - lexicon.highest(ids, rivals)
    gains = np.where(leads <= -_FOREIGN_LEAD, _FOREIGN, np.minimum(leads, _MOST_FOR))
    table = np.zeros(lexicon.word_count, np.int8)
    table[ids] = gains - (_FOREIGN - 1)
    return table, [lexicon.tags[rival] for rival in rivals]
