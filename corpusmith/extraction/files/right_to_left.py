"""Turn a line that was read off the page from the left into the order in which it is written."""

import re
import unicodedata
from collections.abc import Sequence

import regex

TATWEEL = "ـ"
_FROM_THE_RIGHT = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]")
_FROM_THE_LEFT = regex.compile(r"\p{Bidi_Class=L}")
# One letter for each of Unicode's directional classes that matter. `n` is any other.
_CLASSES = {"L": "L", "R": "R", "AL": "A", "EN": "9", "AN": "9", "CS": ".", "ES": "-", "ET": "%"}
# Beside Arabic letters, a sign or a hyphen is no part of a number. Beside Hebrew ones it is.
_NUMBER = {True: r"9+(?:\.9+)*", False: r"%*9+(?:[.-]9+)*%*"}
_OTHER_WAY = {
    is_arabic: re.compile(rf"(?:9+(?:[.-]9+)*-?)?L(?:[^RA]*[L9])?(?:(?<=9)%)?|{number}")
    for is_arabic, number in _NUMBER.items()
}
_QUOTED = re.compile("[RA](?:[^L]*[RA])?")
# Justification stretches the joins between Arabic letters.
_STRETCH = regex.compile(rf"(?<=\p{{Arabic}}\p{{M}}*){TATWEEL}+(?=\p{{Arabic}}|\p{{M}})")
_OPENERS = "([{«"
_CLOSERS = ")]}»"
_OPENS = regex.compile(r"(?<![^\s\"])[)\]}»](?=[\w\"])")
_CLOSES = regex.compile(r"(?<=\S)[(\[{«](?![\w\"])")


def runs_from_the_right(text: str, at_all: bool = False) -> bool:
    """Whether most of its letters do, or with `at_all` any."""
    count = len(_FROM_THE_RIGHT.findall(text))
    return count > (0 if at_all else len(_FROM_THE_LEFT.findall(text)))


def in_reading_order(clusters: Sequence[str], is_from_the_right: bool) -> str:
    """Undo Unicode's bidirectional algorithm. Each cluster is a letter with its marks."""
    clusters = list(filter(None, clusters))
    classes = "".join(
        _CLASSES.get(unicodedata.bidirectional(cluster[0]), "n") for cluster in clusters
    )
    letters = re.sub("[^LRA]", "", classes) or "L"
    if is_from_the_right or "L" not in (letters[0], letters[-1]):
        return _from_the_right(clusters, classes)
    pieces = []
    done = 0
    for start, end in (run.span() for run in _QUOTED.finditer(classes)):
        pieces += [*clusters[done:start], _from_the_right(clusters[start:end], classes[start:end])]
        done = end
    return "".join([*pieces, *clusters[done:]])


def _from_the_right(clusters: list[str], classes: str) -> str:
    for run in _OTHER_WAY["A" in classes].finditer(classes):
        clusters[run.start() : run.end()] = reversed(clusters[run.start() : run.end()])
    text = _STRETCH.sub("", "".join(reversed(clusters)))
    # Some writers name a mirrored bracket by its shape, and others by its meaning.
    text = _OPENS.sub(lambda bracket: _OPENERS[_CLOSERS.index(bracket[0])], text)
    return _CLOSES.sub(lambda bracket: _CLOSERS[_OPENERS.index(bracket[0])], text)
