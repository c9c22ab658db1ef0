"""py3langid's model of 140 languages, scoring a batch of sentences at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version

import numpy as np
from numpy.typing import NDArray
from py3langid.langid import MODEL_FILE, LanguageIdentifier

from corpusmith.language.bundled.array_cache import Arrays, cached_arrays
from corpusmith.language.codes import label_of

Matrix = NDArray[np.float32]

_LONGEST_FEATURE = 6
_FEATURE_BITS = 18
_STEPS = 1024
"""Log likelihoods are kept as whole numbers of these, in half the memory."""
# py3langid's own probabilities are too modest: this factor fits the training sentences best.
_SHARPNESS = 1.75


@dataclass(frozen=True)
class Bags:
    """Weighted features of several sentences. Sentence `n` has `bounds[n]` to `bounds[n + 1]`."""

    features: NDArray[np.intp]
    weights: Matrix
    bounds: NDArray[np.intp]

    @classmethod
    def count(cls, rows: NDArray[np.intp], features: NDArray[np.intp], size: int) -> "Bags":
        """Weigh each feature of each of `size` rows by log(1 + its count)."""
        # Sorting is the main cost, and 32-bit keys sort twice as fast.
        keys = (rows << _FEATURE_BITS | features).astype(np.int32 if size < 4096 else np.int64)
        unique, counts = np.unique(keys, return_counts=True)
        pairs = unique.astype(np.intp)
        bounds = np.searchsorted(pairs >> _FEATURE_BITS, np.arange(size + 1))
        feature_numbers = pairs & (1 << _FEATURE_BITS) - 1
        return cls(feature_numbers, np.log1p(counts, dtype=np.float32), bounds)

    def __matmul__(self, table: Matrix | NDArray[np.int16]) -> Matrix:
        bounds = self.bounds.tolist()
        products = np.empty((len(bounds) - 1, table.shape[1]), np.float32)
        for row, product in enumerate(products):
            span = slice(bounds[row], bounds[row + 1])
            np.dot(self.weights[span], table.take(self.features[span], axis=0), out=product)
        return products

    def rows(self) -> NDArray[np.intp]:
        return np.repeat(np.arange(len(self.bounds) - 1), np.diff(self.bounds))

    def totals(self) -> Matrix:
        totals = np.bincount(self.rows(), self.weights, len(self.bounds) - 1)
        return np.maximum(totals, 1).astype(np.float32)


@dataclass(frozen=True)
class Leanings:
    """What py3langid makes of some sentences, by sentence and language."""

    log_odds: Matrix
    fits: Matrix
    """How much likelier the sentence is than the language's usual text."""
    density: Matrix
    """How many of its features each sentence has for a byte."""


def _unpacked_model() -> Arrays:
    model = LanguageIdentifier.from_model_file(MODEL_FILE)
    table = model.nb_ptc.astype(np.float32)
    return {
        "moves": np.frombuffer(model.tk_nextmove, model.tk_nextmove.typecode),
        "row_starts": np.array(model.tk_row, np.uint32) << 8,
        "feature_at": np.array(model.tk_output, np.int32),
        "log_likelihoods": (table * _STEPS).round().astype(np.int16),
        "usual_scores": np.einsum("ij,ij->j", np.exp(table), table, dtype=np.float64).astype(
            np.float32
        ),
        "log_priors": model.nb_pc,
        "labels": np.array(model.nb_classes),
    }


class WorldModel:
    """Scores sentences by their runs of bytes."""

    def __init__(self) -> None:
        tables = cached_arrays(f"py3langid-{version('py3langid')}-3", _unpacked_model)
        self._moves = tables["moves"]
        self._row_starts = tables["row_starts"]
        after_one = self._row_starts[self._moves[self._row_starts[0] :][:256]]
        self._after_two = self._moves[np.add.outer(after_one, np.arange(256))].ravel()
        self._feature_at = tables["feature_at"]
        self._log_likelihoods: NDArray[np.int16] = tables["log_likelihoods"]
        self._log_priors = tables["log_priors"]
        self._usual_scores = tables["usual_scores"]
        self.column_languages = [label_of(label) for label in tables["labels"].tolist()]
        self.languages = list(dict.fromkeys(self.column_languages))
        # A language that is written in two scripts has two columns.
        self._places = [self.languages.index(code) for code in self.column_languages]
        self._firsts = [self.column_languages.index(code) for code in self.languages]

    def bags(self, sentences: Sequence[str]) -> Bags:
        """Run py3langid's automaton at every byte at once.

        Its state depends only on the last few bytes, so a few steps from the start reach it.
        """
        encoded = [
            (sentence.lower() if sentence.isupper() else sentence).encode(errors="replace")
            for sentence in sentences
        ]
        gap = b"\xff" * _LONGEST_FEATURE
        data = np.frombuffer(gap + gap.join(encoded) + gap, np.uint8)
        size = len(data) - _LONGEST_FEATURE
        states = self._after_two.take(
            data[1 : size + 1].astype(np.uint16) << 8 | data[2 : size + 2]
        )
        for step in range(3, _LONGEST_FEATURE + 1):
            states = self._moves.take(self._row_starts.take(states) + data[step : step + size])
        features = self._feature_at.take(states)
        rows = np.repeat(np.arange(len(encoded)), [len(text) + len(gap) for text in encoded])
        known = np.flatnonzero(features >= 0)
        return Bags.count(rows[known], features[known], len(encoded))

    def scores(self, bags: Bags) -> Matrix:
        scores = bags @ self._log_likelihoods
        scores /= _STEPS
        scores += self._log_priors
        return scores

    def likelihoods(self, columns: NDArray[np.intp]) -> NDArray[np.float64]:
        """By feature and column."""
        return np.exp(self._log_likelihoods[:, columns] / _STEPS)

    def leanings(self, sentences: Sequence[str], bags: Bags, scores: Matrix) -> Leanings:
        """As in py3langid, the temperature grows with the root of the sentence's length."""
        sizes = np.array(
            [[len(sentence.encode(errors="replace")) or 1] for sentence in sentences], np.float32
        )
        totals = bags.totals()[:, None]
        fits = (scores - self._log_priors) / totals - self._usual_scores
        log_odds = scores * _SHARPNESS / np.sqrt(sizes)
        return Leanings(self._by_language(log_odds), self._by_language(fits), totals / sizes)

    def _by_language(self, values: Matrix) -> Matrix:
        merged = values[:, self._firsts]
        for column, place in enumerate(self._places):
            if column != self._firsts[place]:
                merged[:, place] = np.maximum(merged[:, place], values[:, column])
        return merged


@cache
def world_model() -> WorldModel:
    return WorldModel()


@dataclass(frozen=True)
class WorldEvidence:
    """What py3langid makes of a batch of sentences."""

    leanings: Leanings
    bags: Bags
    scores: Matrix

    @classmethod
    def gather(cls, sentences: Sequence[str]) -> "WorldEvidence":
        world = world_model()
        bags = world.bags(sentences)
        scores = world.scores(bags)
        return cls(world.leanings(sentences, bags, scores), bags, scores)


def softmax(scores: Matrix) -> Matrix:
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    probabilities: Matrix = odds / odds.sum(axis=1, keepdims=True)
    return probabilities
