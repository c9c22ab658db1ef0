"""The language detector's interface."""

from collections.abc import Collection, Mapping, Sequence
from operator import itemgetter
from typing import Protocol

from corpusmith.page import UNKNOWN

Guess = Mapping[str, float]
"""The probabilities of a sentence's likeliest languages, by ISO 639-3 code."""

LANGUAGES_A_GUESS = 4


class LanguageDetector(Protocol):
    @property
    def languages(self) -> Collection[str]:
        """The ISO 639-3 codes that this detector knows."""

    def detect(self, sentences: Sequence[str]) -> list[Guess]:
        """Return one guess for each sentence."""


def best(guess: Guess) -> tuple[str, float]:
    return max(guess.items(), key=itemgetter(1), default=(UNKNOWN, 0.0))
