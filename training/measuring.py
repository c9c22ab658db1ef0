"""Measure the bundled detector on everyday text, for `corpusmith languages`.

A language that the test files lack is measured on a source that was left out of a fold's lexicon.
"""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np
from folds import Fold
from ranker import candidates_of
from sentences import MEDIAWIKI, Line

from corpusmith.language.bundled.measured import Measure
from corpusmith.language.bundled.ranker import Ranker
from corpusmith.language.bundled.tokens import Tokens
from corpusmith.language.codes import macrolanguage_of
from corpusmith.language.detector import DefaultDetector
from corpusmith.language.guess import best
from corpusmith.values.page import UNKNOWN

FEWEST_LINES = 30
MOST_LINES = 100
LEAST_PROBABILITY = 0.5
# The Cantonese of FLORES is nearly all Mandarin in traditional characters.
MISLABELLED = {("yue", "encyclopedia")}
Answer = tuple[Line, str]


def measured(tests: list[Line], folds: list[Fold], network: Ranker) -> dict[str, Measure]:
    """The detector must be the one that was just saved."""
    detector = DefaultDetector()
    tests = [line for line in tests if line[:2] not in MISLABELLED]
    guesses = map(best, detector.detect([line.text for line in tests]))
    labels = [label if p >= LEAST_PROBABILITY else UNKNOWN for label, p in guesses]
    left_out = chain.from_iterable(_answers(fold, network) for fold in folds)
    found = _measures(left_out) | _measures(zip(tests, labels, strict=True))
    return {code: found[code] for code in sorted(found.keys() & detector.languages)}


def _answers(fold: Fold, network: Ranker) -> Iterator[Answer]:
    lexicon = fold.lexicon
    by_source = defaultdict(list)
    for line in fold.held_out:
        if line.source != MEDIAWIKI and line.language in lexicon.columns:
            by_source[line[:2]].append(line)
    for own in by_source.values():
        lines = random.Random(0).sample(own, min(len(own), MOST_LINES))
        with_words = np.unique(Tokens.of([line.text for line in lines], lexicon.alphabet).rows)
        lines = [lines[row] for row in with_words]
        ranking = network.rank(candidates_of(lexicon, [line.text for line in lines]))
        for line, columns, shares in zip(lines, *vars(ranking).values(), strict=True):
            is_sure = shares.max() >= LEAST_PROBABILITY
            yield line, lexicon.tags[columns[shares.argmax()]] if is_sure else UNKNOWN


def _measures(answers: Iterable[Answer]) -> dict[str, Measure]:
    lines = Counter[str]()
    given = Counter[str]()
    right = Counter[str]()
    kinds = defaultdict(set)
    for (language, source, _), answer in answers:
        # As with `--language`, a macrolanguage takes its members.
        truths, answered = ({code, macrolanguage_of(code)} for code in (language, answer))
        lines.update(truths)
        given.update(answered)
        right.update(truths & answered)
        for code in truths:
            kinds[code].add(source)
    return {
        code: Measure(
            round(2 * right[code] / (count + given[code]), 2),
            round(right[code] / count, 2),
            round(right[code] / max(given[code], 1), 2),
            count,
            sorted(kinds[code]),
        )
        for code, count in lines.items()
        if count >= FEWEST_LINES
    }
