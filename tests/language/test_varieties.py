"""`train` on varieties of a language that is known already."""

import itertools
import re

import pytest
from support import GERMAN, english

from corpusmith.language.custom.training import train
from corpusmith.language.detector import DefaultDetector
from corpusmith.language.guess import best

pytestmark = pytest.mark.slow

ENGLISH = list(itertools.islice(english(), 800))


def accented(sentences):
    """One sentence in three has no word that shows the accent."""
    return [
        s.replace("ing ", "in ").replace("with ", "wiv ").replace("old", "ole") for s in sentences
    ]


def labels(detector, sentences):
    return [label if p >= 0.5 else "und" for label, p in map(best, detector.detect(sentences))]


def test_varieties_are_told_apart_as_well_as_the_figures_say():
    model, figures = train({"eng-GB": accented(ENGLISH[:200]), "qab": ENGLISH[200:400]})
    detector = DefaultDetector(model)
    unseen = {"eng-GB": accented(ENGLISH[400:600]), "qab": ENGLISH[600:]}
    answers = {code: labels(detector, sentences) for code, sentences in unseen.items()}
    for each in figures:
        right = answers[each.language].count(each.language)
        taken = sum(found.count(each.language) for found in answers.values())
        assert each.is_usable
        assert each.recall == pytest.approx(right / 200, abs=0.08)
        assert each.precision == pytest.approx(right / taken, abs=0.08)
    assert set(labels(detector, GERMAN)) == {"deu"}


def test_a_model_that_cannot_tell_its_languages_apart_is_not_recommended(work):
    codes = itertools.cycle(["qaa", "qab"])
    work.write("examples.tsv", "".join(f"{next(codes)}\t{s}\n" for s in ENGLISH[:200]))
    printed = work.run("train", "examples.tsv", "-o", "mine.model").stdout
    assert "too poor to use" in printed
    assert "Crawl with" not in printed
    assert all(0.3 < float(figure) < 0.7 for figure in re.findall(r"recall (\S+)", printed))
