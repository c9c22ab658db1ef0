"""The bundled model that tells Swiss German, Bavarian and Low Saxon from their neighbours."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from corpusmith.language.bundled.array_cache import Arrays, bundled_arrays
from corpusmith.language.bundled.world import Bags, Matrix, softmax
from corpusmith.language.ngrams import BUCKETS, ngram_bags

DIALECTS = ("gsw", "bar", "nds")
FAMILY = (*DIALECTS, "deu", "ltz", "nld")
_LEAST_SHARE = 1e-4


@dataclass(frozen=True)
class DialectModel:
    """Naive Bayes and logistic regression over n-grams, joined with the ranker's opinion."""

    table: Matrix
    weights: Matrix
    bias: Matrix

    def classify(self, sentences: Sequence[str], ranked: Matrix) -> Matrix:
        """Share out anew the probability that the ranker gives to the members of `FAMILY`."""
        features = joint_features(ngram_bags(sentences), self.table, ranked)
        shares = softmax(features @ self.weights + self.bias)
        shares *= ranked.sum(axis=1, keepdims=True)
        return shares


def joint_features(bags: Bags, table: Matrix, ranked: Matrix) -> Matrix:
    shares = ranked / (ranked.sum(axis=1, keepdims=True) + 1e-30)
    opinion = np.log(shares + _LEAST_SHARE)
    return np.hstack([(bags @ table) / np.sqrt(bags.totals())[:, None], opinion])


def _unpacked(packed: Arrays) -> Arrays:
    table = np.zeros((BUCKETS, len(packed["scale"])), np.float32)
    table[packed["buckets"]] = packed["table"] * packed["scale"]
    return {"table": table, "weights": packed["weights"], "bias": packed["bias"]}


@cache
def dialect_model() -> DialectModel:
    return DialectModel(**bundled_arrays("dialects", _unpacked))
