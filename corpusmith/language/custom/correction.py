"""Learn from a few hundred labels where the detector errs about a language.

For each taught language, a logistic regression starts from the detector's own odds and adds weights
for character n-grams. Without evidence it changes nothing.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from corpusmith.language.bundled.world import Matrix
from corpusmith.language.guess import Guess
from corpusmith.language.ngrams import BUCKETS, ngram_bags
from corpusmith.language.wanted import is_within
from corpusmith.values.page import UNKNOWN

Vector = NDArray[np.float64]

_LEAST = 1e-3
"""The detector leaves out a language that it finds less likely than about this."""
# The variances of the priors: for an n-gram, for the slope of the odds, and for the intercept.
_NGRAM_PRIOR = 30.0
_SLOPE_PRIOR = 0.1
_INTERCEPT_PRIOR = 1.0
_SLOPE = BUCKETS
_INTERCEPT = BUCKETS + 1


class LabelledGuess(NamedTuple):
    """A labelled sentence, with the detector's guess for it."""

    text: str
    guess: Guess
    is_language: bool
    weight: float = 1.0


@dataclass(frozen=True)
class Correction:
    """Weights that change the detector's odds for the taught languages."""

    taught: NDArray[np.str_]
    weights: Matrix
    """For each taught language: the n-grams' weights, then the slope and the intercept."""
    date: NDArray[np.float64]
    """That of the newest label that it has seen."""

    @classmethod
    def fit(cls, examples: dict[str, list[LabelledGuess]], date: float) -> Self:
        rows = [_fit(language, labelled_guesses) for language, labelled_guesses in examples.items()]
        return cls(np.array(list(examples)), np.array(rows, np.float32), np.array(date))

    def apply(self, sentences: Sequence[str], guesses: Sequence[Guess]) -> list[Guess]:
        corrected = list(guesses)
        for language, weights in zip(self.taught.tolist(), self.weights, strict=True):
            design = _Design(sentences, guesses, language)
            shares = _sigmoid(design.odds + design.times(weights)).tolist()
            corrected = [
                _with_share(guess, language, share)
                for guess, share in zip(corrected, shares, strict=True)
            ]
        return corrected


def share_of(guess: Guess, language: str) -> float:
    return min(sum(p for label, p in guess.items() if is_within(label, language)), 1)


def _with_share(guess: Guess, language: str, share: float) -> Guess:
    """Its members, and the other languages, each keep their proportions."""
    scaled: dict[str, float] = {}
    for is_own, total, default in ((True, share, language), (False, 1 - share, UNKNOWN)):
        part = {
            label: p for label, p in guess.items() if p and is_within(label, language) == is_own
        }
        part = part or {default: 1.0}
        if total > _LEAST / 2:
            scaled |= {label: total * p / sum(part.values()) for label, p in part.items()}
    return scaled


class _Design:
    """A sparse matrix with a row for each sentence: its n-grams at unit length, its odds, and 1."""

    def __init__(self, sentences: Sequence[str], guesses: Sequence[Guess], language: str) -> None:
        bags = ngram_bags(sentences)
        self.size = len(sentences)
        shares = np.array([share_of(guess, language) for guess in guesses], np.float64)
        self.odds: Vector = np.log((shares + _LEAST) / (1 - shares + _LEAST))
        rows = bags.rows()
        every = np.arange(self.size)
        lengths = np.sqrt(np.bincount(rows, bags.weights**2, self.size))
        self.rows = np.concatenate([rows, every, every])
        self.columns = np.concatenate([bags.features, every * 0 + _SLOPE, every * 0 + _INTERCEPT])
        self.values = np.concatenate([bags.weights / lengths[rows], self.odds, np.ones(self.size)])

    def times(self, weights: Vector | Matrix) -> Vector:
        return np.asarray(
            np.bincount(self.rows, self.values * weights[self.columns], self.size), float
        )

    def transposed_times(self, vector: Vector) -> Vector:
        return np.asarray(np.bincount(self.columns, self.values * vector[self.rows]), float)


def _fit(language: str, examples: Sequence[LabelledGuess]) -> Vector:
    """Newton's method, on the columns that the examples use."""
    texts, guesses, truths, weights = zip(*examples, strict=True)
    design = _Design(texts, guesses, language)
    used, design.columns = np.unique(design.columns, return_inverse=True)
    priors = np.array([*[_NGRAM_PRIOR] * (len(used) - 2), _SLOPE_PRIOR, _INTERCEPT_PRIOR])
    truth = np.array(truths, float)
    weight = np.array(weights)
    fitted = np.zeros(len(used))

    def loss(candidate: Vector) -> float:
        odds = design.odds + design.times(candidate)
        return float(
            weight @ (np.logaddexp(0, odds) - truth * odds) + candidate**2 @ (0.5 / priors)
        )

    def newton_step() -> Vector:
        got = _sigmoid(design.odds + design.times(fitted))
        curvature = weight * got * (1 - got)
        return _solve(
            lambda v: design.transposed_times(curvature * design.times(v)) + v / priors,
            design.transposed_times(weight * (truth - got)) - fitted / priors,
            priors,
        )

    for _ in range(10):
        step = newton_step()
        fitted = min((fitted + step * size for size in (1, 0.5, 0.2, 0.05, 0)), key=loss)
    full = np.zeros(_INTERCEPT + 1)
    full[used] = fitted
    return full


def _solve(multiply: Callable[[Vector], Vector], right: Vector, scales: Vector) -> Vector:
    """Conjugate gradients, with `scales` as the preconditioner."""
    solution = np.zeros_like(right)
    rest = right
    direction = rest * scales
    size = rest**2 @ scales
    for _ in range(15):
        if size < 1e-9:
            break
        image = multiply(direction)
        length = size / (direction @ image)
        solution = solution + length * direction
        rest = rest - length * image
        size, before = rest**2 @ scales, size
        direction = rest * scales + size / before * direction
    return solution


def _sigmoid(odds: Vector) -> Vector:
    return 0.5 + 0.5 * np.tanh(odds / 2)
