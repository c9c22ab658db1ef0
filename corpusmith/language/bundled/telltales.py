"""Find the few sentences of a text whose words hint at a wanted language."""

from collections.abc import Sequence
from functools import lru_cache, reduce

import numpy as np
from numpy.typing import NDArray

from corpusmith.language.bundled.lexicon import Levels, lexicon
from corpusmith.language.bundled.tokens import KEY_BITS, Codes, Indices, Words, code_points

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
_SECOND_LANGUAGE = 0.15
"""With this share of the words, another big language counts as the page's too."""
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
        self._uses = known.uses(known.find(self._keys))
        self._levels_in = lru_cache(maxsize=None)(self._levels_of_wanted_words)
        self._gains_against = lru_cache(maxsize=200)(self._gains)

    def suspects(self, text: str) -> list[str]:
        """The roughly cut sentences in which a run of words counts enough, the best first."""
        codes = code_points(f" {text}\n".replace("ß", "ss"))
        ends = _sentence_ends(codes)
        words = Words.of(codes, ends, self._lexicon.alphabet)
        gains = self._gains_of(words)
        # Each sentence starts so far below the one before that no run reaches across.
        steps = np.zeros(len(gains) + 1, np.int64)
        steps[words.firsts] = -1 << 24
        sums = np.add(steps[:-1], gains).cumsum()
        runs = sums - np.minimum.accumulate(sums - gains)
        if not len(telling := (runs >= _ENOUGH).nonzero()[0]):
            return []
        rows = words.firsts.searchsorted(telling[np.argsort(-runs[telling])], "right")
        if "ß" in text:
            text = text.replace("ß", "ß\0")  # As long as "ss".
        found = []
        for row in dict.fromkeys(rows.tolist()):
            start, first = (ends[row - 1], words.firsts[row - 1]) if row else (0, 0)
            if words.firsts[row] - first >= _FEWEST_WORDS:
                found.append(text[start : ends[row]].replace("\0", "").strip())
        return list(dict.fromkeys(found))

    def _gains_of(self, words: Words) -> NDArray[np.int8]:
        keys = words.keys
        owners = self._owners.take(_slots(keys, _OWNER_BITS)).astype(np.intp)
        counts = np.bincount(owners, minlength=3)[1:]
        second, main = counts.argsort()[-2:].tolist()
        is_mixed = counts[second] > _SECOND_LANGUAGE * len(keys)
        by_place, by_owner = self._gains_against(main, second if is_mixed else main)
        places = self._places.take(_slots(keys, _PLACE_BITS)).astype(np.intp)
        is_listed = self._keys.take(places) == words.keys
        gains = np.where(is_listed, by_place.take(places), by_owner.take(owners))
        # A name or a code says little, so it counts half.
        gains >>= (words.is_name | words.is_code).view(np.int8)
        return gains

    def _gains(self, main: int, second: int) -> tuple[NDArray[np.int8], NDArray[np.int8]]:
        """What the wanted words count on a page in these big languages, and what the others do.

        English counts as a language of every page.
        """
        known, big = self._lexicon, self._lexicon.big_columns
        contrast = list({big[main], big[second], known.columns["eng"]} - self._twins)
        leads = self._levels - reduce(
            np.maximum, map(self._levels_in, contrast), np.zeros(1, np.uint8)
        )
        others = [_OF_THE_PAGE if column in contrast else _OF_ANOTHER_LANGUAGE for column in big]
        by_place = np.clip(leads - 1, _OF_THE_PAGE, _MOST).astype(np.int8)
        return by_place, np.array([_UNLISTED, *others], np.int8)

    def _levels_of_wanted_words(self, column: int) -> Levels:
        uses, levels = self._uses, np.zeros(len(self._keys), np.uint8)
        chosen = np.flatnonzero(uses.columns == column)
        levels[uses.words[chosen]] = uses.levels[chosen]
        return levels


def _sentence_ends(codes: Codes) -> Indices:
    """At a line feed, and at a space after a stop."""
    signs = np.minimum(codes, 255).astype(np.uint8)
    is_end = signs == ord("\n")
    is_stop = (signs == ord(".")) | (signs == ord("!")) | (signs == ord("?"))
    is_end[1:] |= is_stop[:-1] & (signs[1:] == ord(" "))
    return np.flatnonzero(is_end)


def _slots(keys: Codes, bits: int) -> Indices:
    slots: Indices = (keys & np.uint32((1 << bits) - 1)).astype(np.intp)
    return slots


def _twins(keys: Codes, levels: Levels) -> list[int]:
    """A big language is its own twin."""
    known, common = lexicon(), np.argsort(levels, kind="stable")[-1000:]
    uses, shares = known.uses(known.find(keys[common])), 2.0 ** levels[common]
    is_shared = uses.levels + 2 >= levels[common][uses.words]
    covered = np.bincount(uses.columns, shares[uses.words] * is_shared, len(known.tags))
    return np.flatnonzero(covered > _TWIN * shares.sum()).tolist()
