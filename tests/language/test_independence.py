"""Rows of different pages share a call of the detector, so none may sway another."""

from support import GERMAN, SWISS

from corpusmith.language.detector import DefaultDetector


def test_a_sentence_gets_the_same_guess_alone_and_among_others(fresh):
    sentences, detector = [*fresh(30), *SWISS, *GERMAN], DefaultDetector()
    assert detector.detect(sentences) == [detector.detect([each])[0] for each in sentences]
