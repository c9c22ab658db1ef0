"""Weigh a sentence's candidate languages, any or all of which may turn out to be wrong.

A small network learns what each word says for a candidate. It adds that up over the sentence, and
judges each candidate beside its rival. It knows no language by name, so it serves them all alike.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from corpusmith.language.bundled.array_cache import bundled_file
from corpusmith.language.bundled.candidates import Candidates
from corpusmith.language.bundled.tokens import Indices
from corpusmith.language.bundled.world import Matrix


@dataclass(frozen=True)
class Ranking:
    """Each sentence's candidates, as columns of the lexicon, and their probabilities.

    What is left of 1 is the probability that no candidate is right.
    """

    columns: Indices
    probabilities: Matrix


@dataclass(frozen=True)
class Ranker:
    """The weights of each layer. Their last row is the layer's bias."""

    word: Matrix
    setting: Matrix
    """How the sentence's features change what a word says."""
    first: Matrix
    second: Matrix
    verdict: Matrix

    def rank(self, candidates: Candidates) -> Ranking:
        says = _layer(self.word, candidates.of_words)
        says += _layer(self.setting, candidates.of_sentences).take(candidates.rows, axis=0)
        words = np.bincount(candidates.rows)
        sums = np.add.reduceat(np.maximum(says, 0, out=says), np.cumsum(words) - words)
        counts = words.astype(np.float32)[:, None, None]
        of_rivals = sums[np.arange(len(sums))[:, None], candidates.rivals]
        leads = (sums - of_rivals) / np.sqrt(counts)
        values: Matrix = np.concatenate([sums / counts, leads, candidates.of_sentences], axis=2)
        for weights in (self.first, self.second):
            values = np.maximum(_layer(weights, values), 0)
        odds = np.exp(np.minimum(_layer(self.verdict, values)[..., 0] + candidates.priors, 30))
        return Ranking(candidates.columns, odds / (odds.sum(axis=1, keepdims=True) + 1))


def _layer(weights: Matrix, inputs: Matrix) -> Matrix:
    outputs = inputs.reshape(-1, inputs.shape[2]) @ weights[:-1]
    outputs += weights[-1]
    return outputs.reshape(*inputs.shape[:2], -1)


@cache
def ranker() -> Ranker:
    return Ranker(**bundled_file("ranker"))
