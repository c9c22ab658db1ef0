"""Find the few sentences of a text whose words hint at a wanted language."""

from collections.abc import Sequence
from functools import lru_cache, reduce
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from corpusmith.language.bundled.lexicon import Levels, lexicon
from corpusmith.language.bundled.tokens import KEY_BITS, Codes, Indices, Words, code_points

Vocabulary = tuple[Codes, Levels]

_SLOTS = 1 << 23
_CHARACTERS_AT_ONCE = 40_000
"""Fewer cost more calls, and more do not fit into the processor's cache."""
# A big language that has so much of a wanted one's text is its twin, and no contrast to it.
_TWIN = 0.75
# What a word counts. One of a wanted language counts by its lead over the page's language.
_MOST = 8
_UNLISTED = 2
_OF_ANOTHER_LANGUAGE = 0
_OF_THE_PAGE = -1
_ENOUGH = 5
_FEWEST_WORDS = 3
_SHORT_TEXT = 30
"""Fewer words cannot show a text's language. In dialect, "e" and "em" would pass for Portuguese."""
_SECOND_LANGUAGE = 0.15
"""With this share of the words, another big language counts as the page's too."""
_NO_WORD: Vocabulary = (np.array([1 << KEY_BITS], np.uint32), np.zeros(1, np.uint8))


class Telltales:
    """Most pages are in one of a few big languages, and other words stand out against that."""

    def __init__(self, vocabularies: Sequence[Vocabulary]) -> None:
        """A language without a word list shows by the words that no big language has."""
        self._lexicon = known = lexicon()
        self._english = list(known.big_columns).index(known.columns["eng"])
        self._twins = {twin for vocabulary in vocabularies for twin in _twins(*vocabulary)}
        keys, levels = map(np.concatenate, zip(_NO_WORD, *vocabularies, strict=True))
        order = np.argsort(levels, kind="stable")  # Where words share a slot, the commonest stays.
        keys = keys[order]
        self._levels = levels[order].astype(np.int8)
        first = 1 + len(known.big_columns)
        self._kinds = np.zeros(_SLOTS, np.min_scalar_type(first + len(keys)))
        """The kind of each word. Each wanted word is a kind of its own, after the others.

        Any other has 1 + the place among the big languages of the one that uses it most, or 0.
        """
        of_big_languages, owners = known.owners_among(known.big_columns)
        self._kinds[of_big_languages % _SLOTS] = owners + 1
        self._owners = np.append(np.arange(first), self._kinds[keys % _SLOTS])
        self._kinds[keys % _SLOTS] = np.arange(first, first + len(keys))
        self._keys = np.append(np.zeros(first, np.uint32), keys)
        self._uses = known.uses(known.find(keys))
        self._levels_in = lru_cache(maxsize=None)(self._levels_of_wanted_words)
        self._gains_against = lru_cache(maxsize=200)(self._gains)

    def suspects(self, texts: Sequence[str]) -> list[list[str]]:
        """For each text, the roughly cut sentences in which a run of words counts enough.

        The best come first.
        """
        groups = [list[str]()]
        size = 0
        for text in texts:
            if size > _CHARACTERS_AT_ONCE:
                groups.append([])
                size = 0
            groups[-1].append(text)
            size += len(text)
        return [picked for group in groups if group for picked in self._suspects(group)]

    def _suspects(self, texts: Sequence[str]) -> list[list[str]]:
        lengthened = [text.replace("ß", "ß\0") for text in texts]  # As long as "ss".
        codes = code_points("\n".join(["", *(text.replace("ß", "ss") for text in texts), ""]))
        ends = _sentence_ends(codes)
        text_starts = np.cumsum([1, *(len(text) + 1 for text in lengthened)])
        words = Words.of(codes, ends, self._lexicon.alphabet)
        firsts = words.starts.searchsorted(words.ends[ends.searchsorted(text_starts - 1)])
        rows = self._telling_sentences(words, firsts.tolist())
        bounds = words.starts.searchsorted(words.ends[[rows - 1, rows]])
        rows = rows[bounds[1] - bounds[0] >= _FEWEST_WORDS]
        numbers = text_starts.searchsorted(ends[rows], "right") - 1
        spans = (ends[[rows - 1, rows]] - text_starts[numbers]).tolist()
        picked = [dict[str, None]() for _ in texts]
        for number, before, end in zip(numbers.tolist(), *spans, strict=True):
            picked[number][lengthened[number][before + 1 : end].replace("\0", "").strip()] = None
        return list(map(list, picked))

    def _telling_sentences(self, words: Words, firsts: Sequence[int]) -> Indices:
        """Their numbers, the best first. `firsts` has each text's first word, and then the end."""
        kinds = self._kinds.take(words.keys & np.uint32(_SLOTS - 1)).astype(np.intp)
        all_gains = np.concatenate(
            [self._gains_of(kinds[start:end]) for start, end in pairwise(firsts)]
        )
        # Only the few words that count for a wanted language get a close look.
        chosen = (all_gains > 0).nonzero()[0]
        gains = all_gains.take(chosen)
        wanted = self._keys.take(kinds.take(chosen))
        gains *= (wanted == 0) | (wanted == words.keys.take(chosen))  # Or it only shares the slot.
        rows, is_name, is_code = words.describe(chosen)
        gains >>= (is_name | is_code).view(np.int8)  # A name or a code says little.
        # Each sentence starts so far below the one before that no run reaches across.
        sums = gains.cumsum() - (all_gains < 0).nonzero()[0].searchsorted(chosen) - (rows << 24)
        runs = sums - np.minimum.accumulate(sums - gains)
        telling = (runs >= _ENOUGH).nonzero()[0]
        in_order = rows[telling[np.argsort(-runs[telling], kind="stable")]]
        return np.array(list(dict.fromkeys(in_order.tolist())), np.intp)

    def _gains_of(self, kinds: Indices) -> NDArray[np.int8]:
        """What each word of one text counts."""
        if len(kinds) < _SHORT_TEXT:
            return self._gains_against(self._english, self._english).take(kinds)
        counts = np.bincount(self._owners.take(kinds), minlength=3)[1:]
        second, main = counts.argsort()[-2:].tolist()
        is_mixed = counts[second] > _SECOND_LANGUAGE * len(kinds)
        return self._gains_against(main, second if is_mixed else main).take(kinds)

    def _gains(self, main: int, second: int) -> NDArray[np.int8]:
        """What each kind of word counts on a page in these big languages.

        English counts as a language of every page.
        """
        known = self._lexicon
        big = self._lexicon.big_columns
        contrast = list({big[main], big[second], known.columns["eng"]} - self._twins)
        leads = self._levels - reduce(
            np.maximum, map(self._levels_in, contrast), np.zeros(1, np.uint8)
        )
        others = [_OF_THE_PAGE if column in contrast else _OF_ANOTHER_LANGUAGE for column in big]
        of_wanted = np.clip(leads - 1, _OF_THE_PAGE, _MOST)
        return np.append([_UNLISTED, *others], of_wanted).astype(np.int8)

    def _levels_of_wanted_words(self, column: int) -> Levels:
        uses = self._uses
        levels = np.zeros(len(self._levels), np.uint8)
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


def _twins(keys: Codes, levels: Levels) -> list[int]:
    """A big language is its own twin."""
    known = lexicon()
    common = np.argsort(levels, kind="stable")[-1000:]
    uses = known.uses(known.find(keys[common]))
    shares = 2.0 ** levels[common]
    is_shared = uses.levels + 2 >= levels[common][uses.words]
    covered = np.bincount(uses.columns, shares[uses.words] * is_shared, len(known.tags))
    return np.flatnonzero(covered > _TWIN * shares.sum()).tolist()
