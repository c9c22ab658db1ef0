"""The bundled model that tells Swiss German, Bavarian and Low Saxon from German and the rest."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from io import BytesIO

import numpy as np
from numpy.typing import NDArray

from corpusmith.language.ngrams import BUCKETS, ngram_bags
from corpusmith.language.world import Bags, Matrix, softmax, world_model

DIALECTS = ("gsw", "bar", "nds")
NEIGHBOURS = ("deu", "ltz", "nld")
CLASSES = (*DIALECTS, *NEIGHBOURS, "eng", "other")
# What py3langid takes these dialects for, and the least share of that worth a closer look.
_MISTAKEN_FOR = ("deu", "ltz", "nld", "fry", "afr")
_GATE = 0.01


@dataclass(frozen=True)
class Evidence:
    """What py3langid makes of a batch of sentences."""

    probabilities: Matrix
    bags: Bags
    scores: Matrix

    @classmethod
    def gather(cls, sentences: Sequence[str]) -> "Evidence":
        world = world_model()
        bags = world.bags(sentences)
        scores = world.scores(bags)
        return cls(world.probabilities(sentences, scores), bags, scores)

    def share(self, languages: Sequence[str]) -> Matrix:
        return self.probabilities[:, [world_model().languages.index(code) for code in languages]]

    def candidates(self, wanted: Sequence[str] = ()) -> NDArray[np.intp]:
        """The rows of the sentences that could be in a dialect, and in a wanted language too."""
        shares = [self.share(codes).sum(axis=1) for codes in (_MISTAKEN_FOR, wanted) if codes]
        return np.flatnonzero(np.min(shares, axis=0) >= _GATE)

    def features(self) -> Matrix:
        """How far py3langid leans to each neighbour, and how well German and its best guess fit."""
        totals = self.bags.totals()[:, None]
        best = self.scores.max(axis=1, keepdims=True)
        columns = [world_model().column_languages.index(c) for c in (*NEIGHBOURS, "eng", "fry")]
        behind = (self.scores[:, columns] - best) / np.sqrt(totals)
        fit = np.hstack([self.scores[:, columns[:1]], best]) / totals + 9
        return np.hstack([np.arcsinh(behind), fit, fit * np.sqrt(totals) / 8, np.log(totals) - 4])


@dataclass(frozen=True)
class DialectModel:
    """Naive Bayes and logistic regression over n-grams, joined with py3langid's evidence."""

    table: Matrix
    weights: Matrix
    bias: Matrix

    def classify(self, sentences: Sequence[str], world_features: Matrix) -> Matrix:
        """Return a probability for each of `CLASSES`."""
        features = joint_features(ngram_bags(sentences), self.table, world_features)
        return softmax(features @ self.weights + self.bias)


def joint_features(bags: Bags, table: Matrix, world_features: Matrix) -> Matrix:
    return np.hstack([(bags @ table) / np.sqrt(bags.totals())[:, None], world_features])


@cache
def dialect_model() -> DialectModel:
    arrays = np.load(BytesIO((files(__package__) / "dialects.npz").read_bytes()))
    table = np.zeros((BUCKETS, len(arrays["scale"])), np.float32)
    table[arrays["buckets"]] = arrays["table"] * arrays["scale"]
    return DialectModel(table, arrays["weights"], arrays["bias"])
