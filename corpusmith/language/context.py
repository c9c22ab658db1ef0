"""Weigh each sentence's guess against its paragraph and its page.

What the other sentences are in serves as the prior. That settles a doubtful sentence, such as a
headline full of names, while a clear one keeps its language wherever it stands.
"""

from collections import defaultdict
from collections.abc import Sequence

from corpusmith.language.guess import Guess, best
from corpusmith.page import UNKNOWN

_PARAGRAPH_WEIGHT = 0.5
# The prior of a language that nothing around the sentence is in. Context may count heavily
# against a language but only lightly for it, because a stray harms a corpus more than a miss.
_FLOOR_AGAINST = 0.012
_FLOOR_FOR = 0.25
_BEYOND_DOUBT = 0.9999
_TELLING_WORDS = 4
_DOUBT_PER_MISSING_WORD = 0.35


def in_context(
    sentences: Sequence[str], guesses: Sequence[Guess], paragraphs: Sequence[int]
) -> list[tuple[str, float]]:
    """Return each sentence's language and probability. `paragraphs` numbers its paragraph."""
    rows = list(zip(guesses, paragraphs, map(_trust, sentences), strict=True))
    page: defaultdict[str, float] = defaultdict(float)
    nearby: defaultdict[tuple[int, str], float] = defaultdict(float)
    for guess, paragraph, trust in rows:
        for language, probability in guess.items():
            page[language] += probability * trust
            nearby[paragraph, language] += probability * trust
    total = sum(page.values()) + 1
    answers = []
    for guess, paragraph, trust in rows:
        if len(guess) == 1 and (only := best(guess))[1] > _BEYOND_DOUBT:
            answers.append(only)
            continue
        unlisted = max(1 - sum(guess.values()), 0)
        favour, doubt = _FLOOR_FOR * trust, _FLOOR_AGAINST * trust
        light_total, heavy_total = unlisted * favour, unlisted * doubt
        winner, light, heavy = UNKNOWN, 0.0, 0.0
        for language, p in guess.items():
            # The less a sentence can speak for itself, the more the page's majority decides.
            on_page, beside = page[language] - p * trust, nearby[paragraph, language] - p * trust
            support = (on_page / total) ** (2 - trust) if on_page > 0 else 0
            support += _PARAGRAPH_WEIGHT * (beside if beside < 1 else 1) if beside > 0 else 0
            lightly, heavily = p * (favour + support), p * (doubt + support)
            light_total += lightly
            heavy_total += heavily
            if lightly > light:
                winner, light, heavy = language, lightly, heavily
        answers.append((winner, light and min(light / light_total, heavy / heavy_total)))
    return answers


def _trust(sentence: str) -> float:
    """How far a sentence can speak for itself. Names and numbers say little about a language."""
    missing = _TELLING_WORDS
    for word in sentence.split()[1:]:
        missing -= word[0].islower() and len(word) > 1
        if not missing:
            return 1.0
    caseless = sentence.isupper() or sentence.upper() == sentence.lower()
    return 1.0 if caseless else _DOUBT_PER_MISSING_WORD**missing
