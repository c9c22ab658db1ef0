"""Find the few sentences of a text whose words hint at a wanted language."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from corpusmith.language.bundled.lexicon import Levels, lexicon
from corpusmith.language.bundled.tokens import KEY_BITS, Codes, Indices, Tokens, code_points

Vocabulary = tuple[Codes, Levels]

_OWNER_BITS, _PLACE_BITS = 23, 20
# A big language that has so much of a wanted one's text is its twin, and no contrast to it.
_TWIN = 0.75
# What a word counts. One of a wanted language counts by its lead over the page's language.
_MOST = 8
_UNLISTED = 2
_OF_ANOTHER_LANGUAGE = 0
_OF_THE_PAGE = -1
_ENOUGH = 5
_FEWEST_WORDS = 3
_NO_WORD: Vocabulary = (np.array([1 << KEY_BITS], np.uint32), np.zeros(1, np.uint8))


class Telltales:
    """Most pages are in one of a few big languages, and other words stand out against that."""

    def __init__(self, vocabularies: Sequence[Vocabulary]) -> None:
        """A language without a word list shows by the words that no big language has."""
        self._lexicon = known = lexicon()
        self._twins = {twin for vocabulary in vocabularies for twin in _twins(*vocabulary)}
        keys, levels = map(np.concatenate, zip(_NO_WORD, *vocabularies, strict=True))
        order = np.argsort(levels, kind="stable")  # Where words share a slot, the commonest stays.
        self._keys, self._levels = keys[order], levels[order].astype(np.int8)
        self._places = np.zeros(1 << _PLACE_BITS, np.int32)
        self._places[_slots(self._keys, _PLACE_BITS)] = np.arange(len(order))
        self._owners = np.zeros(1 << _OWNER_BITS, np.uint8)
        """For each word, 1 + the place among the big languages of the one that uses it most."""
        keys, owners = known.owners_among(known.big_columns)
        self._owners[_slots(keys, _OWNER_BITS)] = owners + 1
        self._gains_against = lru_cache(maxsize=None)(self._gains)

    def suspects(self, text: str) -> list[str]:
        """The roughly cut sentences in which a run of words counts enough, the best first."""
        ends = _sentence_ends(text)
        tokens = Tokens.of_pieces(text, ends, self._lexicon.alphabet)
        gains = self._gains_of(tokens)
        sums = np.cumsum(gains)
        # Each sentence starts so far below the one before that no run reaches across.
        sums -= tokens.rows << 24
        runs = sums - np.minimum.accumulate(sums - gains)
        telling = np.flatnonzero(runs >= _ENOUGH)
        if not len(telling):
            return []
        rows = tokens.rows[telling[np.argsort(-runs[telling])]]
        words = tokens.rows.searchsorted(rows, "right") - tokens.rows.searchsorted(rows)
        rows = rows[words >= _FEWEST_WORDS]
        spans = zip(np.append(0, ends)[rows].tolist(), ends[rows].tolist(), strict=True)
        return list(dict.fromkeys(text[start:end].strip() for start, end in dict.fromkeys(spans)))

    def _gains_of(self, tokens: Tokens) -> NDArray[np.int64]:
        owners = self._owners.take(_slots(tokens.keys, _OWNER_BITS))
        main = int(np.bincount(owners, minlength=2)[1:].argmax())
        by_place, by_owner = self._gains_against(main)
        places = self._places.take(_slots(tokens.keys, _PLACE_BITS))
        is_listed = self._keys.take(places) == tokens.keys
        gains = np.where(is_listed, by_place.take(places), by_owner.take(owners))
        # A name or a code says little, so it counts half.
        return (gains >> (tokens.is_name | tokens.is_code)).astype(np.int64)

    def _gains(self, main: int) -> tuple[NDArray[np.int8], NDArray[np.int8]]:
        """What the wanted words count on a page in a big language, and what the others do.

        English counts as a language of every page.
        """
        known, big = self._lexicon, self._lexicon.big_columns
        contrast = list({big[main], known.columns["eng"]} - self._twins)
        leads = self._levels - known.highest(known.find(self._keys), contrast).astype(np.int8)
        others = [_OF_THE_PAGE if column in contrast else _OF_ANOTHER_LANGUAGE for column in big]
        by_place = np.clip(leads - 1, _OF_THE_PAGE, _MOST)
        return by_place, np.array([_UNLISTED, *others], np.int8)


def _sentence_ends(text: str) -> Indices:
    """At a line feed, and at a space after a stop."""
    codes = code_points(f"{text}\n")
    is_end = codes == ord("\n")
    is_stop = (codes == ord(".")) | (codes == ord("!")) | (codes == ord("?"))
    is_end[1:] |= is_stop[:-1] & (codes[1:] == ord(" "))
    return np.flatnonzero(is_end)


def _slots(keys: Codes, bits: int) -> Codes:
    return keys & np.uint32((1 << bits) - 1)


def _twins(keys: Codes, levels: Levels) -> list[int]:
    """A big language is its own twin."""
    known, common = lexicon(), np.argsort(levels, kind="stable")[-1000:]
    uses, shares = known.uses(known.find(keys[common])), 2.0 ** levels[common]
    is_shared = uses.levels + 2 >= levels[common][uses.words]
    covered = np.bincount(uses.columns, shares[uses.words] * is_shared, len(known.tags))
    return np.flatnonzero(covered > _TWIN * shares.sum()).tolist()
