"""Train the bundled dialect model, and the word frequencies that `corpusmith train` learns against.

    python training/dialects.py TRAIN.tsv

TRAIN.tsv has `code<TAB>sentence` lines, each language's sources one after another. NOTICE
credits the data. The script prints cross-validated figures for Swiss German.
"""

import argparse
import json
import random
import re
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix, diags
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.metrics import precision_recall_fscore_support

from corpusmith.language.dialects import CLASSES, Evidence
from corpusmith.language.ngrams import BUCKETS, ngram_bags, words_of
from corpusmith.language.world import Matrix

FOLDER = Path(__file__).parents[1] / "corpusmith/language"
FOLDS = 3
SMOOTHING = 0.3
PENALTY = 1e-6
CROPS = 3
WORDS_KEPT = 8000
# How often each class is expected among the sentences that the model is asked about.
PRIORS = {"gsw": 2, "bar": 1, "nds": 0.7, "deu": 4, "ltz": 0.7, "nld": 1, "eng": 0.5, "other": 1}


def augment(rows: list[tuple[str, str]]) -> list[tuple[str, str, int]]:
    """Return (class, text, fold), adding short pieces with loanwords, and strings of names.

    The web is full of headlines and names, and the training sentences have neither. Folds are
    contiguous, so that the sentences held out come mostly from another source.
    """
    chance = random.Random(0)
    sizes, seen = Counter(code for code, _ in rows), Counter[str]()
    sentences, names, foreign = [], defaultdict(list), defaultdict(list)
    for code, sentence in rows:
        fold = seen[code] * FOLDS // sizes[code]
        seen[code] += 1
        sentences.append((code if code in CLASSES else "other", sentence, fold))
        if code in ("deu", "eng", "fra", "ita", "nld", "ces", "swe"):
            names[fold] += re.findall(r"(?<= )[A-ZÄÖÜ]\w+", sentence)
        if code in ("eng", "fra", "ita"):
            foreign[fold] += re.findall(r"\w{5,}", sentence)
    pieces = []
    for label, sentence, fold in sentences * CROPS:
        tokens, length = sentence.split(), chance.randint(4, 10)
        tokens = tokens[chance.randint(0, max(len(tokens) - length, 0)) :][:length]
        for _ in range(chance.choice((0, 0, 1, 2, 3))):
            loan = chance.choice(chance.choice((names, foreign))[fold])
            tokens.insert(chance.randint(0, len(tokens)), loan)
        pieces.append((label, " ".join(tokens), fold))
    for fold, pool in names.items():
        pieces += [
            ("deu", " ".join(chance.sample(pool, chance.randint(3, 7))), fold) for _ in range(400)
        ]
    return sentences + pieces


def fit_table(counts: csr_matrix, labels: NDArray[np.intp]) -> Matrix:
    """One naive Bayes column and one logistic regression column for each class."""
    totals = np.stack([counts[labels == n].sum(axis=0).A1 for n in range(len(CLASSES))], axis=1)
    totals /= 2.5  # The pieces repeat the sentences' text one and a half times.
    seen = totals.sum(axis=1) > 0
    bayes = np.log((totals + SMOOTHING) / (totals.sum(axis=0) + SMOOTHING * seen.sum()))
    bayes = (bayes - bayes.mean(axis=1, keepdims=True)) * seen[:, None]
    regression = SGDClassifier(
        "log_loss", alpha=PENALTY, fit_intercept=False, class_weight="balanced", max_iter=10,
        tol=None, average=True, random_state=0,
    ).fit(scaled(counts), labels)  # fmt: skip
    return np.hstack([bayes, regression.coef_.T]).astype(np.float32)


def scaled(counts: csr_matrix) -> csr_matrix:
    return diags(1 / np.sqrt(np.maximum(counts.sum(axis=1).A1, 1))) @ counts


def fit_joint(features: Matrix, labels: NDArray[np.intp]) -> LogisticRegression:
    sizes = np.bincount(labels)
    weights = {n: 1000 * PRIORS[name] / sizes[n] for n, name in enumerate(CLASSES)}
    joint = LogisticRegression(C=0.1, class_weight=weights, solver="newton-cholesky")
    return joint.fit(features.astype(np.float64), labels)


def train(rows: list[tuple[str, str]]) -> None:
    examples = augment(rows)
    evidence = Evidence.gather([text for _, text, _ in examples])
    candidates = evidence.candidates()
    world = evidence.features()[candidates]
    classes, texts, fold_list = zip(*(examples[row] for row in candidates), strict=True)
    labels, folds = np.array([CLASSES.index(name) for name in classes]), np.array(fold_list)
    bags = ngram_bags(texts)
    counts = csr_matrix((bags.weights, bags.features, bags.bounds), (len(texts), BUCKETS))
    held_out = np.zeros((len(texts), 2 * len(CLASSES)), np.float32)
    for fold in range(FOLDS):
        table = fit_table(counts[folds != fold], labels[folds != fold])
        held_out[folds == fold] = scaled(counts[folds == fold]) @ table
    features = np.hstack([held_out, world])
    whole = np.isin(texts, [sentence for _, sentence in rows])
    report(features, labels, folds, {"sentences": whole, "pieces": ~whole})
    joint, table = fit_joint(features, labels), fit_table(counts, labels)
    buckets, scale = np.flatnonzero(table.any(axis=1)), np.abs(table).max(axis=0) / 127
    np.savez_compressed(
        FOLDER / "dialects.npz",
        buckets=buckets.astype(np.int32),
        table=np.round(table[buckets] / scale).astype(np.int8),
        scale=scale,
        weights=joint.coef_.T.astype(np.float32),
        bias=joint.intercept_.astype(np.float32),
    )


def report(
    features: Matrix,
    labels: NDArray[np.intp],
    folds: NDArray[np.intp],
    kinds: dict[str, NDArray[np.bool_]],
) -> None:
    taken = np.zeros(len(labels), bool)
    for fold in range(FOLDS):
        joint = fit_joint(features[folds != fold], labels[folds != fold])
        taken[folds == fold] = joint.predict_proba(features[folds == fold])[:, 0] >= 0.5
    for kind, rows in kinds.items():
        p, r, f1, _ = precision_recall_fscore_support(
            labels[rows] == 0, taken[rows], average="binary"
        )
        german = taken[rows & (labels == CLASSES.index("deu"))].mean()
        print(f"gsw, {kind}: P {p:.3f}  R {r:.3f}  F1 {f1:.3f}  German taken for it {german:.4f}")


def count_words(rows: list[tuple[str, str]]) -> None:
    counts = defaultdict(Counter[str])
    for code, sentence in rows:
        # In scripts without spaces a "word" is a clause, which is cut into short runs.
        for word in words_of(sentence):
            counts[code].update(re.findall(".{1,3}", word) if max(word) >= "\u0e00" else [word])
    tables = {code: dict(sorted(words.most_common(WORDS_KEPT))) for code, words in counts.items()}
    data = json.dumps(tables, ensure_ascii=False, sort_keys=True).encode()
    np.savez_compressed(FOLDER / "background.npz", words=np.frombuffer(data, np.uint8))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("examples", type=Path)
    lines = parser.parse_args().examples.read_text(encoding="utf-8").strip().split("\n")
    rows = [(code, sentence) for code, sentence in (line.split("\t") for line in lines)]
    train(rows)
    count_words(rows)


if __name__ == "__main__":
    main()
