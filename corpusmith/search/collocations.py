"""The words that keep company with the hits of a query."""

from typing import TypedDict

import numpy as np

from corpusmith.errors import CorpusError
from corpusmith.search.concordance import WIDEST, WINDOW, Search
from corpusmith.search.frequencies import best

_FEWEST_TOGETHER = 2


class Collocation(TypedDict):
    """A row of `collocations`."""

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
    corpus = search.corpus
    hits = 0
    counts, together = np.zeros((2, len(corpus.is_word)), np.int64)
    for block in corpus.blocks():
        np.add.at(counts, block.tokens, 1)
        places, sizes = search.hits_in(block)
        hits += len(places)
        beside = np.sort(block.words_beside(places, places + sizes, window, corpus.is_word))
        np.add.at(together, beside[np.diff(beside, prepend=0) > 0], 1)  # Each once for a hit.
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
