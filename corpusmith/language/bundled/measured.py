"""How well the bundled detector finds each language in everyday text."""

import json
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from corpusmith.language.codes import Tag, macrolanguage_of, name_of, parse_tag
from corpusmith.language.wanted import Wanted
from corpusmith.values.page import UNKNOWN

WORKS = 0.8
"""The F1 from which a language counts as working."""
_ADVICE = (
    "Check a sample with `corpusmith serve`, and improve it there under Teach, or from 200 "
    "sentences with `corpusmith train`."
)


class Measure(NamedTuple):
    """One language's scores, and the text that they were measured on."""

    f1: float
    recall: float
    precision: float
    sentences: int
    kinds: list[str]
    """Of the text that it was measured on, which training did not use."""


@cache
def measures() -> dict[str, Measure]:
    figures = json.loads((files(__package__) / "measured.json").read_bytes())
    return {label: Measure(*values) for label, values in figures.items()}


def cautions(languages: Sequence[str]) -> Iterator[str]:
    """What to tell someone who is about to collect a language that the detector is weak in."""
    for tag in languages:
        language = Tag(parse_tag(tag).language).label
        name = f"{name_of(language)} ({tag})"
        takes = Wanted([language]).takes
        members = (measure for label, measure in measures().items() if takes(label))
        found = measures().get(language) or max(members, default=None)
        advice = _ADVICE
        wider = macrolanguage_of(language)
        if wider != language:
            advice += f" Or ask for all of {name_of(wider)} ({wider}), which finds more."
        if found is None and tag != UNKNOWN:
            yield f"{name} was never measured on everyday text, so much may be missed. {advice}"
        elif found and found.f1 < WORKS:
            yield (
                f"The detector is weak in {name}: in a test it found {found.recall:.0%} of the "
                f"sentences, and {found.precision:.0%} of its finds were right. {advice}"
            )
