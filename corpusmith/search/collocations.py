"""The words that keep company with the hits of a query."""

from typing import TypedDict

import numpy as np

from corpusmith.errors import CorpusError
from corpusmith.search.blocks import Block, Flags, Numbers
from corpusmith.search.concordance import Search
from corpusmith.search.frequencies import best

WINDOW, WIDEST = 3, 10
"""In words on each side, within the sentence."""
_FEWEST_TOGETHER = 2


class Collocation(TypedDict):
    word: str
    score: float
    together: int
    frequency: int


def collocations(
    search: Search, window: int = WINDOW, limit: int | None = None
) -> list[Collocation]:
    """The score is logDice (Rychlý 2008), which is 14 for two words that are never apart."""
    if not 1 <= window <= WIDEST:
        raise CorpusError(f"The window must be from 1 to {WIDEST} words.")
    corpus, hits = search.corpus, 0
    counts, together = np.zeros((2, len(corpus.is_word)), np.int64)
    for block in corpus.blocks():
        np.add.at(counts, block.tokens, 1)
        if len(places := search.places_in(block)):
            hits += len(places)
            np.add.at(together, _beside(block, places, search.size, window, corpus.is_word), 1)
    # One word may stand beside two hits.
    together = np.minimum(together, counts) * corpus.is_word
    together *= together >= _FEWEST_TOGETHER
    scores = 14 + np.log2(2 * np.maximum(together, 1) / np.maximum(hits + counts, 1))
    return [
        Collocation(
            word=word,
            score=round(float(scores[n]), 2),
            together=int(together[n]),
            frequency=int(counts[n]),
        )
        for n, word in zip(*best(corpus, scores, together, limit), strict=True)
    ]


def _beside(block: Block, places: Numbers, size: int, window: int, is_word: Flags) -> Numbers:
    """The forms around the hits, each once for a hit. Signs take up no room in the window."""
    kept = np.flatnonzero(is_word.take(block.tokens) | (block.tokens == 0))
    words, steps = np.append(block.tokens[kept], 0), np.arange(window)
    before = words[np.maximum(kept.searchsorted(places)[:, None] - 1 - steps, -1)]
    after = words.take(kept.searchsorted(places + size)[:, None] + steps, mode="clip")
    sides = [side * (side > 0).cumprod(axis=1) for side in (before, after)]
    forms = np.sort(np.hstack(sides), axis=1)
    found: Numbers = forms[np.diff(forms, prepend=0) > 0]
    return found
