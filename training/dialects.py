"""Train the dialect model."""

import random
from typing import NamedTuple

import numpy as np
from lexicon import Column
from numpy.typing import NDArray
from ranker_examples import Loans, Speaker, names_and_codes
from scipy.sparse import csr_matrix, diags
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.metrics import precision_recall_fscore_support

from corpusmith.language.bundled.array_cache import Arrays
from corpusmith.language.bundled.dialects import FAMILY, joint_features
from corpusmith.language.bundled.lexicon import Lexicon
from corpusmith.language.bundled.ranker import Ranker, rank
from corpusmith.language.bundled.tokens import Tokens
from corpusmith.language.bundled.world import Evidence, Matrix
from corpusmith.language.ngrams import BUCKETS, ngram_bags, words_of

SMOOTHING = 0.3
PENALTY = 1e-6
CROPS = 3
# How often each language is expected among the sentences that the model is asked about.
PRIORS = {"gsw": 2, "bar": 1, "nds": 0.7, "deu": 4, "ltz": 0.7, "nld": 1}
# The sentences are mostly news and Wikipedia. Strings of words from the lists add the rest.
STRINGS = {"gsw": 6000, "bar": 3000, "nds": 200, "deu": 6000, "ltz": 1200, "nld": 1200}
EVERY_FOLD = -1
chance = random.Random(0)


class Example(NamedTuple):
    language: str
    text: str
    fold: int
    is_whole: bool = False


def examples_of(
    sentences: list[Example], columns: dict[str, Column], loans: Loans
) -> list[Example]:
    """Add short pieces with loanwords. The web is full of them, and the sentences have none."""
    sentences = [each for each in sentences if each.language in FAMILY]
    pieces = []
    for language, sentence, fold, _ in sentences * CROPS:
        words, length = sentence.split(), chance.randint(4, 10)
        words = words[chance.randint(0, max(len(words) - length, 0)) :][:length]
        pieces.append(Example(language, " ".join(loans.mixed_into(words)), fold))
    for language, count in STRINGS.items():
        speaker = Speaker(columns[language])
        for _ in range(count):
            words = [speaker.usual() for _ in range(chance.randint(4, 12))]
            pieces.append(Example(language, " ".join(loans.mixed_into(words)), EVERY_FOLD))
    # With no more than a word or two to go by, a line is likelier German than dialect.
    german = Speaker(columns["deu"])
    for number in range(1500):
        line = names_and_codes(loans.names, *(german.usual() for _ in range(chance.randint(0, 2))))
        pieces.append(Example("deu", line, number % 3))
    return [each for each in sentences + pieces if words_of(each.text)]


def fit_table(counts: csr_matrix, labels: NDArray[np.intp]) -> Matrix:
    """One naive Bayes column and one logistic regression column for each language."""
    totals = np.stack([counts[labels == n].sum(axis=0).A1 for n in range(len(FAMILY))], axis=1)
    totals /= 2.5  # The pieces repeat the sentences' text one and a half times.
    seen = totals.sum(axis=1) > 0
    bayes = np.log((totals + SMOOTHING) / (totals.sum(axis=0) + SMOOTHING * seen.sum()))
    bayes = (bayes - bayes.mean(axis=1, keepdims=True)) * seen[:, None]
    regression = SGDClassifier(
        "log_loss", alpha=PENALTY, fit_intercept=False, class_weight="balanced", max_iter=10,
        tol=None, average=True, random_state=0,
    ).fit(diags(1 / np.sqrt(np.maximum(counts.sum(axis=1).A1, 1))) @ counts, labels)  # fmt: skip
    return np.hstack([bayes, regression.coef_.T]).astype(np.float32)


def fit_joint(features: Matrix, labels: NDArray[np.intp]) -> LogisticRegression:
    sizes = np.bincount(labels)
    weights = {n: 1000 * PRIORS[name] / sizes[n] for n, name in enumerate(FAMILY)}
    joint = LogisticRegression(C=0.1, class_weight=weights, solver="newton-cholesky")
    return joint.fit(features.astype(np.float64), labels)


def _ranked(lexicon: Lexicon, ranker: Ranker, texts: list[str]) -> Matrix:
    family = [lexicon.tags.index(code) for code in FAMILY]
    parts = []
    for batch in (texts[at : at + 256] for at in range(0, len(texts), 256)):
        tokens = Tokens.of(batch, lexicon.alphabet)
        leanings = Evidence.gather(batch).leanings
        parts.append(rank(lexicon, ranker, tokens, lexicon.find(tokens.keys), leanings).of(family))
    return np.concatenate(parts)


def train(examples: list[Example], lexicons: list[Lexicon], ranker: Ranker) -> Arrays:
    """Each of `lexicons` lacks the words of one fold."""
    languages, texts, folds, is_whole = map(np.array, zip(*examples, strict=True))
    labels = np.array([FAMILY.index(language) for language in languages])
    bags = ngram_bags(texts.tolist())
    counts = csr_matrix((bags.weights, bags.features, bags.bounds), (len(texts), BUCKETS))
    features = np.zeros((len(texts), 3 * len(FAMILY)), np.float32)
    for fold, lexicon in enumerate(lexicons):
        held_out = texts[folds == fold].tolist()
        table = fit_table(counts[folds != fold], labels[folds != fold])
        ranked = _ranked(lexicon, ranker, held_out)
        features[folds == fold] = joint_features(ngram_bags(held_out), table, ranked)
    real = folds != EVERY_FOLD
    report(features[real], labels[real], folds[real], is_whole[real])
    joint, table = fit_joint(features[real], labels[real]), fit_table(counts, labels)
    buckets, scale = np.flatnonzero(table.any(axis=1)), np.abs(table).max(axis=0) / 63
    return {
        "buckets": buckets.astype(np.int32),
        "table": np.asfortranarray(np.round(table[buckets] / scale), np.int8),
        "scale": scale,
        "weights": joint.coef_.T.astype(np.float32),
        "bias": joint.intercept_.astype(np.float32),
    }


def report(
    features: Matrix, labels: NDArray[np.intp], folds: NDArray[np.intp], is_whole: NDArray[np.bool_]
) -> None:
    taken = np.zeros(len(labels), bool)
    for fold in set(folds.tolist()):
        joint = fit_joint(features[folds != fold], labels[folds != fold])
        taken[folds == fold] = joint.predict_proba(features[folds == fold])[:, 0] >= 0.5
    for kind, rows in {"sentences": is_whole, "pieces": ~is_whole}.items():
        p, r, f1, _ = precision_recall_fscore_support(
            labels[rows] == 0, taken[rows], average="binary"
        )
        german = taken[rows & (labels == FAMILY.index("deu"))].mean()
        print(f"gsw, {kind}: P {p:.3f}  R {r:.3f}  F1 {f1:.3f}  German taken for it {german:.4f}")
