"""The language detector's interface."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from operator import itemgetter
from typing import Protocol

from corpusmith.values.page import UNKNOWN

Guess = Mapping[str, float]
"""The probabilities of a sentence's likeliest languages, by ISO 639-3 code."""

LANGUAGES_A_GUESS = 4


class LanguageDetector(Protocol):
    """What `CORPUS_LANGUAGE_DETECTOR` names."""

    @property
    def languages(self) -> Collection[str]:
        """The ISO 639-3 codes that this detector knows."""

    def detect(self, sentences: Sequence[str]) -> list[Guess]:
        """Return one guess for each sentence."""


def pooled(guess: Guess, pools: Mapping[str, str]) -> tuple[str, float]:
    """The likeliest of the `pools` that labels belong to.

    A sentence may surely be Quechua, and yet of no certain variety.
    """
    totals = defaultdict[str, float](float)
    for label in guess.keys() & pools.keys():
        totals[pools[label]] += guess[label]
    pool, probability = best(totals)
    return pool, min(probability, 1)


def best(guess: Guess) -> tuple[str, float]:
    return max(guess.items(), key=itemgetter(1), default=(UNKNOWN, 0.0))
