"""Each language's words for months, weekdays and times ago. They come from dateparser."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

_MONTHS = "january february march april may june july august september october november december"
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
DAYS_IN = {"second": 1 / 86_400, "minute": 1 / 1440, "hour": 1 / 24, "day": 1, "week": 7}
DAYS_IN |= {"month": 30.44, "year": 365.25}
# Pages often declare no language or their template's. A month's name is tried in these too.
_COMMON = "en de fr es it pt nl sv da nb pl cs ru uk tr fi hu ro el id"
_OTHER_CODES = {"no": "nb", "iw": "he", "als": "gsw", "tl": "fil", "in": "id"}
_VARIANTS = {
    "sr": ("Cyrl", "Latn"),
    "zh": ("Hans", "Hant"),
    "uz": ("Latn", "Cyrl"),
    "bs": ("Latn", "Cyrl"),
    "ar": ("EG", "SY", "DZ", "MA"),
}
"""Pages in these languages seldom say which script, or which region's months, they use."""
# Scripts without spaces have no edges of words.
_LETTER = r"[^\W\d\u0e00-\u0eff\u3000-\u9fff]"
_START = f"(?<!{_LETTER})"
_END = f"(?!{_LETTER})"
# Persian and Arabic write some letters in two ways, and dateparser has one of each.
_SPELLINGS = str.maketrans("یىکأإآة", "ييكاااه")


def plain(text: str) -> str:
    """In the form in which words are compared. Its length stays."""
    return text.lower() if text.isascii() else text.lower().translate(_SPELLINGS)


def locales_of(tag: str) -> Iterator[Mapping[str, Any]]:
    """dateparser's data for a language tag, the closest first."""
    from dateparser.languages.loader import default_loader

    language, *rest = re.split("[-_]", tag.strip().lower())
    scripts = [*(part.title() for part in rest if len(part) == 4), *_VARIANTS.get(language, ())]
    for code in dict.fromkeys([_OTHER_CODES.get(language, language), language]):
        names = [f"{code}-{part}" for part in (*(region.upper() for region in rest[-1:]), *scripts)]
        for name in dict.fromkeys([*names, code]):
            with suppress(ValueError, LookupError, ImportError):
                yield default_loader.get_locale(name).info


@lru_cache(maxsize=200)
def months_of(tag: str) -> dict[str, int]:
    return {
        plain(name).replace(".", ""): number
        for info in reversed(list(locales_of(tag)))
        for number, month in enumerate(_MONTHS.split(), 1)
        for name in info.get(month, ())
    }


@cache
def common_months() -> dict[str, int]:
    """Without the names that mean different months in two of the languages."""
    meanings: dict[str, set[int]] = {}
    for language in _COMMON.split():
        for name, number in months_of(language).items():
            meanings.setdefault(name, set()).add(number)
    return {name: min(numbers) for name, numbers in meanings.items() if len(numbers) == 1}


@dataclass(frozen=True)
class RelativeWords:
    """A language's words for "yesterday", "on Monday" and "3 days ago"."""

    pattern: re.Pattern[str]
    units: dict[str, str]
    days: dict[str, int]
    """The days before today, or for a weekday its number minus 7."""


@lru_cache(maxsize=200)
def relative_words(tag: str) -> RelativeWords:
    units: dict[str, str] = {}
    days: dict[str, int] = {}
    ago: set[str] = set()
    phrases: list[tuple[str, str]] = []
    for info in (*locales_of("en"), *locales_of(tag or "de")):
        units |= {plain(word): unit for unit in DAYS_IN for word in info.get(unit, ())}
        ago.update(map(plain, info.get("ago", ())))
        days |= _named_days(info)
        phrases += _phrases_with_a_number(info)
    amount = rf"(?:\d{{1,3}} ?|(?:an?|one|eine?[mr]?|une?|una|uma?) )(?:{_either(units)})\.?(?!\w)"
    forms = [f"(?:{_either(ago)}) {amount}", rf"{amount} (?:{_either(ago)})(?!\w)"]
    words = [rf"(?P<{unit}_{n}>{form})" for n, (form, unit) in enumerate(dict.fromkeys(phrases))]
    words.append(rf"(?P<day>{_either(days)})")
    forms.append(rf"(?:{'|'.join(words)}){_END}")  # Each `_END` takes milliseconds to compile.
    return RelativeWords(re.compile(rf"{_START}(?:{'|'.join(forms)})"), units, days)


@lru_cache(maxsize=200)
def weekdays_of(tag: str) -> dict[str, int]:
    """Monday is 0."""
    return {
        plain(word): number
        for info in (*locales_of("en"), *locales_of(tag or "de"))
        for number, day in enumerate(_WEEKDAYS.split())
        for word in info.get(day, ())
    }


def _named_days(info: Mapping[str, Any]) -> dict[str, int]:
    days: dict[str, int] = {}
    for count in range(3):
        words = info.get("relative-type", {}).get(f"{count} day ago", ())
        days |= dict.fromkeys(map(plain, words), count)
    for number, weekday in enumerate(_WEEKDAYS.split()):
        days |= {plain(word): number - 7 for word in info.get(weekday, ()) if len(word) > 3}
    return days


def _phrases_with_a_number(info: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """The pattern of each, and its unit."""
    for meaning, forms in info.get("relative-type-regex", {}).items():
        if meaning.endswith("ago") and info["name"] != "en":
            for form in forms:
                yield re.sub(r"\(\\d[^)]*\) ?", r"\\d+ ?", plain(form)), meaning.split()[1]


def _either(words: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(words, key=len, reverse=True)))
