"""Learn new languages from their example sentences alone.

Counter-examples are strings of words drawn from the bundled word frequencies.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from corpusmith.language.added import AddedLanguages, calibrated
from corpusmith.language.detector import DefaultDetector
from corpusmith.language.dialects import Evidence
from corpusmith.language.frequencies import word_frequencies
from corpusmith.language.guess import best
from corpusmith.language.ngrams import BUCKETS, feature_totals, ngram_bags
from corpusmith.language.world import Matrix, world_model

_FOLDS = 4
_RIVALS = 8
_MOST_EXAMPLES = 5000
_DRAWN_PER_LANGUAGE = 60
_DRAWN_PER_RIVAL = 300
_WORLD_PRIOR_WEIGHT = 20_000
_SHARED_WEIGHT = 0.3


@dataclass(frozen=True)
class Assessment:
    """Cross-validated figures for one added language."""

    language: str
    examples: int
    precision: float
    recall: float
    taken_for: Counter[str]
    """What its missed sentences were taken for."""
    taken_from: Counter[str]
    """The languages of the counter-examples that were taken for it."""


class Background:
    """Word frequencies by language, split into a part to learn from and a part to test with."""

    def __init__(self, without: Sequence[str]) -> None:
        tables = word_frequencies()
        self._random = np.random.default_rng(0)
        self._learning, self._testing = {}, {}
        for code in sorted(tables.keys() - set(without)):
            tokens = self._random.permutation(list(tables[code].elements()))
            self._testing[code], self._learning[code] = np.split(tokens, [len(tokens) // 4])
        self.languages = list(self._learning)

    def totals(self, language: str) -> Matrix:
        tokens = self._learning[language]
        lines = [" ".join(tokens[at : at + 15]) for at in range(0, len(tokens), 15)]
        return feature_totals(ngram_bags(lines), np.ones(len(lines), np.bool_), BUCKETS)

    def vocabulary(self, languages: Sequence[str]) -> set[str]:
        return {word for language in languages for word in self._learning[language].tolist()}

    def draw(self, language: str, count: int, loans: Sequence[str] = ()) -> list[str]:
        """Make up sentences. Half of them borrow a few words from `loans`."""
        random, sentences = self._random, []
        for number, length in enumerate(random.integers(4, 16, count)):
            words = random.choice(self._testing[language], length).tolist()
            if loans and number % 2:
                for place in random.permutation(length)[: length // 6]:
                    words[place] = loans[int(random.integers(len(loans)))]
            sentences.append(" ".join(words).capitalize() + ".")
        return sentences


def train(examples: Mapping[str, Sequence[str]]) -> tuple[AddedLanguages, list[Assessment]]:
    languages = sorted(examples)
    background = Background(without=languages)
    rows = [(code, text) for code in languages for text in _spread(examples[code])]
    rivals = _closest(background, [text for _, text in rows])
    loans = _loanwords([text for _, text in rows], background.vocabulary(rivals))
    for code in background.languages:
        how = (_DRAWN_PER_RIVAL, loans) if code in rivals else (_DRAWN_PER_LANGUAGE, [])
        rows += [(code, text) for text in background.draw(code, *how)]
    labels, texts = np.array([code for code, _ in rows]), [text for _, text in rows]
    evidence, ngrams = Evidence.gather(texts), ngram_bags(texts)
    rival_totals = [background.totals(code) for code in rivals]

    def fit(chosen: NDArray[np.bool_]) -> AddedLanguages:
        members = [chosen & (labels == code) for code in languages]
        totals = [feature_totals(ngrams, rows, BUCKETS) for rows in members]
        return AddedLanguages(
            np.array(languages),
            np.stack([_world_column(evidence, rows) for rows in members], axis=1),
            _ngram_table(np.stack(totals + rival_totals, axis=1)),
            np.zeros((len(languages), 2, 2), np.float32),
        )

    folds = _contiguous_folds(labels)
    margins = np.zeros((len(texts), len(languages), 2), np.float32)
    for fold in range(_FOLDS):
        margins[folds == fold] = fit(folds != fold).margins(ngrams, evidence)[folds == fold]
    known = np.isin(labels, [*world_model().languages, *languages])
    close = np.isin(labels, [*rivals, *languages])
    calibration = np.array(
        [
            [
                _fit_logistic(margins[rows, n, m], labels[rows] == code)
                for m, rows in enumerate((known, close))
            ]
            for n, code in enumerate(languages)
        ],
        np.float32,
    )
    taken = calibrated(margins, calibration) >= 0.5
    assessments = [_assess(code, taken[:, n], labels, texts) for n, code in enumerate(languages)]
    return replace(fit(np.ones(len(texts), np.bool_)), calibration=calibration), assessments


def _loanwords(sentences: Sequence[str], known: set[str]) -> list[str]:
    """The names and shared words that a rival's sentences on the same topics would have too."""
    tokens = (token for sentence in sentences for token in sentence.split()[1:] if len(token) > 4)
    return [token for token in tokens if token[0].isupper() or token in known]


def _spread(sentences: Sequence[str]) -> Sequence[str]:
    return sentences[:: -(-len(sentences) // _MOST_EXAMPLES)]


def _contiguous_folds(labels: NDArray[np.str_]) -> NDArray[np.intp]:
    """Neighbouring examples tend to share a topic, so they are held out together."""
    folds = np.zeros(len(labels), np.intp)
    for code in set(labels.tolist()):
        rows = np.flatnonzero(labels == code)
        folds[rows] = np.arange(len(rows)) * _FOLDS // len(rows)
    return folds


def _closest(background: Background, sentences: Sequence[str]) -> list[str]:
    """The background languages whose n-gram frequencies overlap most with the examples'."""
    ours = feature_totals(ngram_bags(sentences), np.ones(len(sentences), np.bool_), BUCKETS)

    def overlap(language: str) -> float:
        theirs = background.totals(language)
        return float(np.sqrt(ours * theirs / theirs.sum()).sum())

    return sorted(background.languages, key=overlap, reverse=True)[:_RIVALS]


def _world_column(evidence: Evidence, rows: NDArray[np.bool_]) -> Matrix:
    """Shift the languages that py3langid takes the examples for towards the examples."""
    table = world_model().log_likelihoods
    votes = np.bincount(evidence.scores[rows].argmax(axis=1), minlength=table.shape[1])
    near = np.flatnonzero(votes)
    prior = np.exp(table[:, near]) @ (votes[near] / votes.sum())
    counts = feature_totals(evidence.bags, rows, len(table)) + _WORLD_PRIOR_WEIGHT * prior
    column: Matrix = np.log(counts / counts.sum()).astype(np.float32)
    return column


def _ngram_table(totals: Matrix) -> Matrix:
    """Smooth towards the mean of all columns, which is fair to samples of unequal size."""
    shares = totals / totals.sum(axis=0)
    mean = shares.mean(axis=1, keepdims=True) + 1e-12
    table = np.log((1 - _SHARED_WEIGHT) * shares / mean + _SHARED_WEIGHT)
    return np.asarray(table, np.float32)


def _fit_logistic(margins: Matrix, positive: NDArray[np.bool_]) -> NDArray[np.float64]:
    """Fit a slope and an intercept by Newton's method.

    Only the hardest counter-examples take part, as many as there are examples, and they weigh
    more: a corpus suffers more from a stray than from a miss.
    """
    ours, theirs = margins[positive], np.sort(margins[~positive])[-max(int(positive.sum()), 300) :]
    inputs = np.stack([np.concatenate([ours, theirs]), np.ones(len(ours) + len(theirs))], axis=1)
    wanted = np.repeat([1.0, 0.0], [len(ours), len(theirs)])
    weights = np.repeat([200 / len(ours), 400 / len(theirs)], [len(ours), len(theirs)])
    ridge, line = np.diag([1.0, 0.1]), np.zeros(2)
    for _ in range(30):
        got = 0.5 + 0.5 * np.tanh(inputs @ line / 2)
        curvature = inputs.T * (weights * got * (1 - got)) @ inputs + ridge
        line -= np.linalg.solve(curvature, inputs.T @ (weights * (got - wanted)) + ridge @ line)
    return line


def _assess(
    language: str, taken: NDArray[np.bool_], labels: NDArray[np.str_], texts: Sequence[str]
) -> Assessment:
    own = labels == language
    missed = DefaultDetector().detect([texts[row] for row in np.flatnonzero(own & ~taken).tolist()])
    right = int((taken & own).sum())
    return Assessment(
        language,
        examples=int(own.sum()),
        precision=right / max(int(taken.sum()), 1),
        recall=right / int(own.sum()),
        taken_for=Counter(code for code, _ in map(best, missed) if code != language),
        taken_from=Counter(labels[taken & ~own].tolist()),
    )
