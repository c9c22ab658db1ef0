"""Train the network that judges a sentence's candidate languages."""

import sys
from dataclasses import replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from ranker_examples import Example

from corpusmith.language.bundled.lexicon import Lexicon, Uses
from corpusmith.language.bundled.ranker import Ranker, candidates
from corpusmith.language.bundled.tokens import Tokens
from corpusmith.language.bundled.world import Evidence, Leanings, Matrix, world_model

SPARE = "qtz"
"""An empty column, which stands for a language whose word list is hidden."""
UNITS = (64, 32)
EPOCHS = 30
BATCH = 256


def features_of(lexicon: Lexicon, examples: list[Example]) -> tuple[Matrix, NDArray[np.bool_]]:
    """Return each candidate's features, and whether it is the right one."""
    texts = [example.text for example in examples]
    tokens = Tokens.of(texts, lexicon.alphabet)
    truths = np.array([lexicon.tags.index(example.language) for example in examples])
    is_listless = np.array([example.without_list for example in examples])
    uses = lexicon.uses(lexicon.find(tokens.keys))
    shown = uses.columns != np.where(is_listless, truths, -1)[tokens.rows][uses.words]
    uses = Uses(uses.words[shown], uses.columns[shown], uses.levels[shown])
    found = candidates(lexicon, tokens, uses, _leanings(examples))
    truths[is_listless] = lexicon.tags.index(SPARE)
    is_right = found.columns == truths[:, None]
    is_right[[each.without_list and each.without_py3langid for each in examples]] = False
    return found.features, is_right


def _leanings(examples: list[Example]) -> Leanings:
    """py3langid's leanings, with one more language for `SPARE`."""
    leanings, languages = (
        Evidence.gather([e.text for e in examples]).leanings,
        world_model().languages,
    )
    odds = np.pad(leanings.log_odds, ((0, 0), (0, 1)), constant_values=-1e6)
    fits = np.pad(leanings.fits, ((0, 0), (0, 1)))
    for row, example in enumerate(examples):
        if example.language in languages and (example.without_list or example.without_py3langid):
            place = languages.index(example.language)
            if not example.without_py3langid:
                odds[row, -1], fits[row, -1] = odds[row, place], fits[row, place]
            odds[row, place] = -np.inf
    return replace(leanings, log_odds=odds, fits=fits)


def prepared(lexicon: Lexicon, examples: list[Example]) -> tuple[Matrix, NDArray[np.bool_], Matrix]:
    lexicon.py3langid_columns = np.append(lexicon.py3langid_columns, lexicon.tags.index(SPARE))
    has_words = np.isin(
        np.arange(len(examples)), Tokens.of([e.text for e in examples], lexicon.alphabet).rows
    )
    examples = [example for example, keep in zip(examples, has_words, strict=True) if keep]
    print(f"Working out the features of {len(examples)} examples", file=sys.stderr)
    parts = [
        features_of(lexicon, examples[at : at + BATCH]) for at in range(0, len(examples), BATCH)
    ]
    features, is_right = map(np.concatenate, zip(*parts, strict=True))
    return features, is_right, np.array([example.weight for example in examples], np.float32)


def fit(features: Matrix, is_right: NDArray[np.bool_], weights: Matrix) -> Ranker:
    """Adam on the cross-entropy of a choice between the candidates and "none of these"."""
    random = np.random.default_rng(0)
    sizes = [features.shape[2], *UNITS, 1]
    values = []
    for inputs, outputs in pairwise(sizes):
        values.append(random.normal(0, inputs**-0.5, (inputs, outputs)).astype(np.float32))
        values.append(np.zeros(outputs, np.float32))
    ranker = Ranker(list(zip(values[::2], values[1::2], strict=True)))
    means, squares = ([np.zeros_like(value) for value in values] for _ in range(2))
    batches = [
        rows
        for _ in range(EPOCHS)
        for rows in np.array_split(random.permutation(len(weights)), len(weights) // BATCH)
    ]
    for step, rows in enumerate(batches):
        errors = (ranker.probabilities(features[rows]) - is_right[rows]) * weights[rows, None]
        rate = 0.004 * min(step / 100, 1 - step / len(batches))
        gradients = _gradients(ranker, features[rows], errors)
        for value, gradient, mean, square in zip(values, gradients, means, squares, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient**2 - square)
            value -= rate * (mean / (np.sqrt(square) + 1e-6) + 0.03 * value)
    return ranker


def _gradients(ranker: Ranker, features: Matrix, errors: Matrix) -> list[Matrix]:
    inputs = [features.reshape(-1, features.shape[2])]
    for weights, bias in ranker.layers[:-1]:
        inputs.append(np.maximum(inputs[-1] @ weights + bias, 0))
    gradients, errors = [], errors.reshape(-1, 1)
    for (weights, _), seen in zip(ranker.layers[::-1], inputs[::-1], strict=True):
        gradients[:0] = [seen.T @ errors, errors.sum(axis=0)]
        errors = (errors @ weights.T) * (seen > 0)
    return gradients
