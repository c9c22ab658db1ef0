"""Learn new languages and varieties from their example sentences alone.

Counter-examples are strings of words drawn from the bundled word frequencies.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from corpusmith.language.bundled.tokens import Flags
from corpusmith.language.bundled.world import Matrix, WorldEvidence, softmax, world_model
from corpusmith.language.custom.added import AddedLanguages, calibrated
from corpusmith.language.custom.assessment import Assessment, assess
from corpusmith.language.custom.background import Background
from corpusmith.language.custom.varieties import VarietyGroup, groups_of
from corpusmith.language.detector import DefaultDetector
from corpusmith.language.guess import Guess
from corpusmith.language.ngrams import BUCKETS, feature_totals, ngram_bags, words_of
from corpusmith.language.wanted import Wanted

_FOLDS = 4
_RIVALS = 8
_MOST_EXAMPLES = 5000
_DRAWN_PER_LANGUAGE = 60
_DRAWN_PER_RIVAL = 300
_WORLD_PRIOR_WEIGHT = 20_000
_SHARED_WEIGHT = 0.3
_SHARPNESSES = np.geomspace(0.02, 20, 40)


class _Lesson:
    """The examples and counter-examples, from any part of which a model can be fitted."""

    def __init__(
        self, examples: Mapping[str, Sequence[str]], groups: Sequence[VarietyGroup]
    ) -> None:
        self.members = [member for group in groups for member in group.members]
        self.groups = groups
        rows = [(member, text) for member in self.members for text in examples[member]]
        sentences = [text for _, text in rows]
        background = Background(without=[*self.members, *(group.host for group in groups)])
        self.rivals = background.closest(sentences)[:_RIVALS]
        rows += _drawn_from(background, self.rivals, sentences)
        codes, texts = zip(*rows, strict=True)
        self.labels = np.array(codes)
        self.texts = list(texts)
        self.in_groups = [np.isin(self.labels, group.members) for group in groups]
        self.evidence = WorldEvidence.gather(self.texts)
        self.ngrams = ngram_bags(self.texts)
        self._rival_totals = [background.totals(code) for code in self.rivals]

    def fit(self, chosen: Flags) -> AddedLanguages:
        """The model is not calibrated."""
        in_groups = [chosen & rows for rows in self.in_groups]
        totals = [feature_totals(self.ngrams, rows, BUCKETS) for rows in in_groups]
        counts = [self._words(rows) for rows in in_groups]
        words = sorted(set().union(*counts))
        frequencies = np.array([[count[word] for count in counts] for word in words], np.float32)
        return AddedLanguages(
            members=np.array(self.members),
            groups=np.repeat(
                range(len(self.groups)), [len(group.members) for group in self.groups]
            ),
            hosts=np.array([group.host for group in self.groups]),
            world_table=np.stack([_world_column(self.evidence, rows) for rows in in_groups], 1),
            ngram_table=_ngram_table(totals + self._rival_totals),
            calibration=np.zeros((len(self.groups), 2, 2), np.float32),
            member_table=self._member_table(chosen),
            words=np.array(words),
            word_frequencies=frequencies / frequencies.sum(axis=0),
        )

    def _words(self, rows: Flags) -> Counter[str]:
        texts = (self.texts[row] for row in np.flatnonzero(rows).tolist())
        return Counter(word[:40] for text in texts for word in words_of(text))

    def _member_table(self, chosen: Flags) -> Matrix:
        if len(self.members) == len(self.groups):
            return np.zeros((0, len(self.members)), np.float32)
        tables = [
            [
                feature_totals(self.ngrams, chosen & (self.labels == member), BUCKETS)
                for member in group.members
            ]
            for group in self.groups
        ]
        return np.hstack([_variety_table(totals) for totals in tables])


def train(examples: Mapping[str, Sequence[str]]) -> tuple[AddedLanguages, list[Assessment]]:
    examples = {code: _spread(examples[code]) for code in sorted(examples)}
    lesson = _Lesson(examples, groups_of(examples))
    bundled = DefaultDetector().detect(lesson.texts)
    model, held_out = _cross_validated(lesson, bundled)
    return model, assess(lesson.groups, lesson.labels.tolist(), held_out)


def _cross_validated(lesson: _Lesson, bundled: list[Guess]) -> tuple[AddedLanguages, list[Guess]]:
    """Return the calibrated model, and its guess for each text as if it had not seen that one."""
    size = len(lesson.texts)
    folds = _contiguous_folds(lesson.labels)
    margins = np.zeros((size, len(lesson.groups), 2), np.float32)
    outweighs = np.zeros((size, len(lesson.groups)), np.bool_)
    scores = np.zeros((size, len(lesson.members)), np.float32)
    for fold in range(_FOLDS):
        part = lesson.fit(folds != fold)
        rows = np.flatnonzero(folds == fold)
        margins[rows] = part.margins(lesson.ngrams, lesson.evidence)[rows]
        scores[rows] = part.member_scores(lesson.ngrams)[rows]
        for batch in np.array_split(rows, len(rows) // 256 + 1):
            texts = [lesson.texts[row] for row in batch]
            guesses = [bundled[row] for row in batch]
            outweighs[batch] = part.outweighs(texts, guesses)
    model = lesson.fit(np.ones(size, np.bool_))
    sharpness = _sharpness(lesson, scores)[model.groups]
    model = replace(
        model,
        calibration=_calibration(lesson, margins),
        member_table=model.member_table * sharpness,
    )
    claims = calibrated(margins, model.calibration) * outweighs
    return model, model.shared_out(claims, scores * sharpness, bundled, Wanted([]))


def _calibration(lesson: _Lesson, margins: Matrix) -> Matrix:
    known = np.isin(lesson.labels, [*world_model().languages, *lesson.members])
    close = np.isin(lesson.labels, [*lesson.rivals, *lesson.members])
    lines = [
        [
            _fit_logistic(margins[rows, n, number], is_member[rows])
            for number, rows in enumerate((known, close))
        ]
        for n, is_member in enumerate(lesson.in_groups)
    ]
    return np.array(lines, np.float32)


def _sharpness(lesson: _Lesson, scores: Matrix) -> Matrix:
    """For each group, the factor that best turns its members' scores into probabilities."""
    factors = []
    for group, rows in zip(lesson.groups, lesson.in_groups, strict=True):
        of_members = scores[rows][:, np.isin(lesson.members, group.members)]
        is_right = lesson.labels[rows][:, None] == np.array(group.members)
        weights = (is_right / is_right.sum(axis=0)).sum(axis=1)
        fits = [
            weights @ np.log(softmax(of_members * sharpness)[is_right] + 1e-4)
            for sharpness in _SHARPNESSES
        ]
        factors.append(_SHARPNESSES[np.argmax(fits)])
    return np.array(factors, np.float32)


def _variety_table(totals: Sequence[Matrix]) -> Matrix:
    """Naive Bayes. All samples are smoothed alike, so that the largest is not favoured."""
    counts = np.stack(totals, axis=1)
    is_seen = counts.any(axis=1, keepdims=True)
    sizes = counts.sum(axis=0)
    logs = np.log(counts / sizes + 0.3 / sizes.min())
    return np.asarray((logs - logs.mean(axis=1, keepdims=True)) * is_seen, np.float32)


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


def _world_column(evidence: WorldEvidence, rows: NDArray[np.bool_]) -> Matrix:
    """Shift the languages that py3langid takes the examples for towards the examples."""
    near, votes = np.unique(evidence.scores[rows].argmax(axis=1), return_counts=True)
    prior = world_model().likelihoods(near) @ (votes / votes.sum())
    counts = feature_totals(evidence.bags, rows, len(prior)) + _WORLD_PRIOR_WEIGHT * prior
    column: Matrix = np.log(counts / counts.sum()).astype(np.float32)
    return column


def _ngram_table(columns: Sequence[Matrix]) -> Matrix:
    """Smooth towards the mean of all columns, which is fair to samples of unequal size."""
    totals = np.stack(columns, axis=1)
    shares = totals / totals.sum(axis=0)
    mean = shares.mean(axis=1, keepdims=True) + 1e-12
    table = np.log((1 - _SHARED_WEIGHT) * shares / mean + _SHARED_WEIGHT)
    return np.asarray(table, np.float32)


def _fit_logistic(margins: Matrix, positive: NDArray[np.bool_]) -> NDArray[np.float64]:
    """Fit a slope and an intercept by Newton's method.

    Only the hardest counter-examples take part, as many as there are examples, and they weigh
    more: a corpus suffers more from a stray than from a miss.
    """
    ours = margins[positive]
    theirs = np.sort(margins[~positive])[-max(int(positive.sum()), 300) :]
    inputs = np.stack([np.concatenate([ours, theirs]), np.ones(len(ours) + len(theirs))], axis=1)
    wanted = np.repeat([1.0, 0.0], [len(ours), len(theirs)])
    weights = np.repeat([200 / len(ours), 400 / len(theirs)], [len(ours), len(theirs)])
    ridge = np.diag([1.0, 0.1])
    line = np.zeros(2)
    for _ in range(30):
        got = 0.5 + 0.5 * np.tanh(inputs @ line / 2)
        curvature = inputs.T * (weights * got * (1 - got)) @ inputs + ridge
        line -= np.linalg.solve(curvature, inputs.T @ (weights * (got - wanted)) + ridge @ line)
    return line


def _drawn_from(
    background: Background, rivals: Sequence[str], examples: Sequence[str]
) -> Iterator[tuple[str, str]]:
    """Made-up sentences of the bundled languages. The rivals get loanwords from the examples."""
    loans = _loanwords(examples, background.vocabulary(rivals))
    for code in background.languages:
        how = (_DRAWN_PER_RIVAL, loans) if code in rivals else (_DRAWN_PER_LANGUAGE, [])
        yield from ((code, text) for text in background.draw(code, *how))
