"""Weigh each sentence's guess against its paragraph and its page.

What the other sentences are in serves as the prior. That settles a doubtful sentence, such as one
that Serbian and Bosnian would write alike, while a clear one keeps its language wherever it stands.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from corpusmith.language.codes import macrolanguage_of
from corpusmith.language.guess import Guess, best
from corpusmith.values.page import UNKNOWN

_PARAGRAPH_WEIGHT = 0.5
# The prior of a language that nothing around the sentence is in. Context may count heavily
# against a language but only lightly for it, because a stray harms a corpus more than a miss.
_FLOOR_AGAINST = 0.012
_FLOOR_FOR = 0.15
# Whether a line is in any known language is mostly for the line itself to say.
_FLOOR_UNKNOWN = 0.35
_BEYOND_DOUBT = 0.9995
_ROUNDS = 3
_TELLING_WORDS = 4
_DOUBT_PER_MISSING_WORD = 0.35


class _Line(NamedTuple):
    guess: Guess
    paragraph: int
    trust: float


class _Surroundings:
    """How much of the page and of each paragraph is in each language."""

    def __init__(self, lines: Sequence[_Line]) -> None:
        self._page = defaultdict[str, float](float)
        self._nearby = defaultdict[tuple[int, str], float](float)
        for guess, paragraph, trust in lines:
            for language, probability in guess.items():
                self._page[language] += probability * trust
                self._nearby[paragraph, language] += probability * trust
        self._total = sum(self._page.values()) + 1

    def support(self, line: _Line, language: str) -> float:
        """From the other lines. The less this one can say, the more the page's majority decides."""
        of_the_line = line.guess.get(language, 0) * line.trust
        on_page = max(self._page[language] - of_the_line, 0) / self._total
        beside = min(max(self._nearby[line.paragraph, language] - of_the_line, 0), 1)
        return float(on_page ** (2 - line.trust) + _PARAGRAPH_WEIGHT * beside)


def in_context(
    sentences: Sequence[str],
    guesses: Sequence[Guess],
    paragraphs: Sequence[int],
    is_wanted: Callable[[str], bool] = bool,
) -> Sequence[Guess]:
    """Return each sentence's guess, weighed. `paragraphs` numbers its paragraph.

    A sentence that cannot be in a wanted language is left as it was guessed.
    """
    certainties = [max(guess.values(), default=0) for guess in guesses]
    doubtful = [
        row
        for row, probability in enumerate(certainties)
        if probability < _BEYOND_DOUBT and any(map(is_wanted, guesses[row]))
    ]
    if not doubtful:
        return guesses
    lines = [
        _Line(guess, paragraph, 1.0 if probability == 1 else trust_in(sentence))
        for sentence, guess, paragraph, probability in zip(
            sentences, guesses, paragraphs, certainties, strict=True
        )
    ]
    # Where most lines are doubtful, they must settle each other, which takes more rounds.
    for _ in range(_ROUNDS if len(doubtful) > len(lines) / 2 else 1):
        _weigh_anew(lines, doubtful, guesses)
    return [line.guess for line in lines]


def _weigh_anew(lines: "list[_Line]", doubtful: Sequence[int], guesses: Sequence[Guess]) -> None:
    around = _Surroundings(lines)
    for row in doubtful:
        line = lines[row]
        support = {language: around.support(line, language) for language in guesses[row]}
        lines[row] = line._replace(guess=_weighed(guesses[row], support, line.trust))


def _weighed(guess: Guess, support: dict[str, float], trust: float) -> Guess:
    known = {language: p for language, p in guess.items() if language != UNKNOWN and p > 0}
    if not known:
        return guess
    unknown = guess.get(UNKNOWN, 0)
    unlisted = max(1 - sum(guess.values()), 0)
    # A line of names and codes gets no help, or it would pass for whatever stands around it.
    floors = _floors(support)
    light = {code: p * (floors[code] + support[code] * trust) for code, p in known.items()}
    heavy = {code: p * (_FLOOR_AGAINST * trust + support[code]) for code, p in known.items()}
    light_total = sum(light.values()) + unlisted * _FLOOR_FOR
    heavy_total = sum(heavy.values()) + unlisted * _FLOOR_AGAINST * trust
    is_known = (1 - unknown) * (_FLOOR_UNKNOWN + support[best(light)[0]] * trust)
    is_known /= is_known + unknown * (_FLOOR_UNKNOWN + support.get(UNKNOWN, 0) * trust)
    shares = {code: min(light[code] / light_total, heavy[code] / heavy_total) for code in known}
    return {code: share * is_known for code, share in shares.items()} | {UNKNOWN: 1 - is_known}


def _floors(support: dict[str, float]) -> dict[str, float]:
    """Members of one macrolanguage are hard to tell apart, and seldom share a page."""
    best_of_family = {
        macrolanguage_of(code): support[code] for code in sorted(support, key=support.__getitem__)
    }
    return {
        code: _FLOOR_AGAINST if best_of_family[macrolanguage_of(code)] > 3 * share else _FLOOR_FOR
        for code, share in support.items()
    }


def trust_in(sentence: str) -> float:
    """How far a sentence can speak for itself. Names and numbers say little about a language."""
    missing = _TELLING_WORDS
    for word in sentence.split()[1:]:
        missing -= word[0].islower() and len(word) > 1
        if not missing:
            return 1.0
    caseless = sentence.isupper() or sentence.upper() == sentence.lower()
    return 1.0 if caseless else _DOUBT_PER_MISSING_WORD**missing
