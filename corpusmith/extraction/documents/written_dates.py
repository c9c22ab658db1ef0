"""Dates as pages write them. The words of each language come from dateparser."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta, timezone
from email.utils import parsedate_to_datetime
from functools import cache, lru_cache
from typing import Any, NamedTuple

_MONTHS = "january february march april may june july august september october november december"
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
_DAYS_IN = {"second": 1 / 86_400, "minute": 1 / 1440, "hour": 1 / 24, "day": 1, "week": 7}
_DAYS_IN |= {"month": 30.44, "year": 365.25}
# Pages often declare no language or their template's. A month's name is tried in these too.
_COMMON = "en de fr es it pt nl sv da nb pl cs ru uk tr fi hu ro el id"
_ZONES = {
    "UTC": 0,
    "GMT": 0,
    "CET": 1,
    "MEZ": 1,
    "CEST": 2,
    "MESZ": 2,
    "EET": 2,
    "EEST": 3,
    "MSK": 3,
}

_NAME = r"(?P<{}>[^\W\d_]{{3,12}}|[\u0900-\u0dff]{{2,12}})\.?"
_YEAR = r"(?:19[6-9]|20\d)\d"
_DATE = re.compile(
    rf"""(?<![\d.:/-])(?:
        (?P<y1>{_YEAR})\ ?[-/.年년]\ ?(?P<m1>\d\d?)\ ?[-/.月월]\ ?(?P<d1>\d\d?)(?!\d)[日일]?
      | (?P<a>\d\d?)(?P<mark>[-/.])\ ?(?P<b>\d\d?)(?P=mark)\ ?(?P<y2>{_YEAR}|\d\d)
            (?!\d|[./-]\d{{1,3}}(?!\d|:))
      | (?P<d3>\d\d?)(?:st|nd|rd|th|er|º|\.)?[\ -]?(?:(?:de|of)\ )?{_NAME.format("m3")}
            (?:,?[\ -](?:de\ )?(?P<y3>{_YEAR}|['’]?\d\d(?=[,\ ]+\d\d?:|$))(?![\d:]))?
      | (?P<y5>{_YEAR})\.?\ {_NAME.format("m5")}\ (?P<d5>\d\d?)(?![\d:])
    )""",
    re.X,
)
_MONTH_FIRST = re.compile(
    rf"{_NAME.format('m4')}[ -](?P<d4>\d\d?)(?:st|nd|rd|th)?(?![\d:])"
    rf"(?:,?[ -](?P<y4>{_YEAR}|['’]\d\d)(?![\d:]))?"
)
_CLOCK = (
    r"(?P<h>[0-2]?\d)(?::|h|\.(?=\d\d ?Uhr))(?P<min>[0-5]\d)(?::(?P<s>[0-5]\d))?"
    r"(?: ?(?P<half>[AaPp])\.?[Mm]\b\.?)?"
)
_TIME_AFTER = re.compile(rf"[^\d]{{0,12}}?{_CLOCK}(?: ?\(?(?P<zone>[A-Z]{{3,4}})\b(?![+-])\)?)?")
_TIME_BEFORE = re.compile(rf"(?<![\d:]){_CLOCK}[^\d]{{0,8}}$")
_ZONE_AFTER = re.compile(r"\.? ?\((?P<zone>[A-Z]{3,4})\)")
_ISO = re.compile(
    r"(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d)?)(?:[.,]\d+)? ?(Z|UTC|[+-]\d\d(?::?\d\d)?)?)?"
)


class Written(NamedTuple):
    """A date in a text."""

    value: str | None
    """ISO 8601, as exact as the text. None if it can be read in two ways."""
    start: int
    end: int
    is_relative: bool = False


def machine_date(text: object) -> str | None:
    """Read the date of an attribute or of JSON-LD: ISO 8601, a Unix time or an HTTP date."""
    text = str(text).strip()
    with suppress(ValueError, OverflowError):
        if match := _ISO.match(text):
            day, clock, zone = match.groups()
            if not clock:
                return date.fromisoformat(day).isoformat() if day > "1" else None
            moment = datetime.fromisoformat(f"{day}T{clock}{(zone or '').replace('UTC', 'Z')}")
            is_placeholder = moment.year == 1 or day == "1970-01-01"
            return None if is_placeholder else _iso(moment, with_seconds=len(clock) > 5)
        if re.fullmatch(r"[19]\d{8,9}(\d{3})?", text) and len(text) != 14:
            return _iso(datetime.fromtimestamp(int(text[:-3] if len(text) > 11 else text), UTC))
        if re.fullmatch(rf"{_YEAR}\d{{4}}", text):
            return date.fromisoformat(text).isoformat()
        if re.fullmatch(rf"{_YEAR}(-(0\d|1[0-2]))?", text):
            return text
        if re.fullmatch(r"\w{3}, \d\d? \w{3} \d{4} [\d:]{5,8} \S+", text):
            return _iso(parsedate_to_datetime(text))
    return None


def _iso(moment: datetime, with_seconds: bool = True) -> str:
    return moment.isoformat(timespec="seconds" if with_seconds else "minutes").replace(
        "+00:00", "Z"
    )


def _locale(tag: str) -> Mapping[str, Any] | None:
    from dateparser.languages.loader import default_loader

    language, *rest = re.split("[-_]", tag.strip())
    language = {"no": "nb", "iw": "he", "als": "gsw"}.get(language.lower(), language.lower())
    for name in (f"{language}-{rest[-1].upper()}" if rest else language, language):
        with suppress(ValueError, LookupError, ImportError):
            info: Mapping[str, Any] = default_loader.get_locale(name).info
            return info
    return None


@cache
def _months(tag: str) -> dict[str, int]:
    info = _locale(tag) or {}
    return {
        name.lower().rstrip("."): number
        for number, month in enumerate(_MONTHS.split(), 1)
        for name in info.get(month, ())
    }


@cache
def _common_months() -> dict[str, int]:
    """Without the names that mean different months in two of the languages."""
    meanings: dict[str, set[int]] = {}
    for language in _COMMON.split():
        for name, number in _months(language).items():
            meanings.setdefault(name, set()).add(number)
    return {name: min(numbers) for name, numbers in meanings.items() if len(numbers) == 1}


@dataclass(frozen=True)
class _RelativeWords:
    pattern: re.Pattern[str]
    units: dict[str, str]
    days: dict[str, int]
    """The days before today, or for a weekday its number minus 7."""


@lru_cache(maxsize=200)
def _relative_words(tag: str) -> _RelativeWords:
    units, days, ago, phrases = dict[str, str](), dict[str, int](), set[str](), []
    for info in filter(None, map(_locale, dict.fromkeys(["en", tag or "de"]))):
        units |= {word.lower(): unit for unit in _DAYS_IN for word in info.get(unit, ())}
        ago.update(info.get("ago", ()))
        for count in range(3):
            days |= dict.fromkeys(info["relative-type"].get(f"{count} day ago", ()), count)
        for number, weekday in enumerate(_WEEKDAYS.split()):
            days |= {word.lower(): number - 7 for word in info.get(weekday, ()) if len(word) > 3}
        for meaning, forms in info.get("relative-type-regex", {}).items():
            if meaning.endswith("ago") and not info.get("ago"):
                phrases += [
                    (re.sub(r"\(\\d[^)]*\)", r"\\d+", form), meaning.split()[1]) for form in forms
                ]
    amount = rf"(?:\d{{1,3}} ?|(?:an?|one|eine?[mr]?|une?|una|uma?) )(?:{_either(units)})\.?(?!\w)"
    forms = [f"(?:{_either(ago)}) {amount}", rf"{amount} (?:{_either(ago)})(?!\w)"]
    forms += [f"(?P<{unit}_{n}>{form})" for n, (form, unit) in enumerate(phrases)]
    forms.append(rf"(?P<day>{_either(days)})(?!\w)")
    return _RelativeWords(re.compile(rf"(?<![^\W\d])(?:{'|'.join(forms)})"), units, days)


def _either(words: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(words, key=len, reverse=True)))


class DateReader:
    """Reads the dates of one page."""

    def __init__(self, language: str, now: datetime, texts: Iterable[str] = ()) -> None:
        """`texts` are searched for a date that shows whether days come before months."""
        self._language, self._now, self._texts = language[:20], now, texts
        self._day_first: dict[str, bool | None] = {}

    def find(self, text: str) -> Written | None:
        """The first date in a short text."""
        found = [w for w in (self._absolute(text, _DATE), self._absolute(text, _MONTH_FIRST)) if w]
        if found:
            return min(found, key=lambda written: (written.is_relative, written.start))
        return self._relative(text)

    def _absolute(self, text: str, pattern: re.Pattern[str]) -> Written | None:
        at = 0
        while match := pattern.search(text, at):
            with suppress(ValueError):
                return self._read(match)
            at = match.start() + 1 if pattern is _DATE else match.end()
        return None

    def _read(self, match: re.Match[str]) -> Written:
        parts = {
            name[0]: value for name, value in match.groupdict().items() if value and name != "mark"
        }
        if "a" in parts:
            day_first = self._is_day_first(int(parts["a"]), int(parts["b"]), match["mark"])
            if day_first is None:
                return Written(None, *match.span())
            parts["d"], parts["m"] = (parts[key] for key in ("ab" if day_first else "ba"))
        month = int(parts["m"]) if parts["m"].isdecimal() else self._month(parts["m"], "y" in parts)
        latest = self._now.date() + timedelta(days=1)
        if "y" not in parts:
            day = date(latest.year, month, int(parts["d"]))
            day = day if day <= latest else day.replace(year=day.year - 1)
        else:
            year = int(parts["y"].lstrip("'’"))
            if year < 100:
                year += 2000 if 2000 + year <= latest.year else 1900
            day = date(year, month, int(parts["d"]))
        written = _with_time(day, match.string, *match.span())._replace(
            is_relative="y" not in parts
        )
        return written if day.year >= 1970 and day <= latest else written._replace(value=None)

    def _month(self, word: str, has_year: bool) -> int:
        word = word.lower()
        number = _months(self._language).get(word) or _months("en").get(word)
        if not number and (has_year or not self._language):
            number = _common_months().get(word)
        if not number:
            raise ValueError(word)
        return number

    def _is_day_first(self, first: int, second: int, mark: str) -> bool | None:
        if mark == "." or first > 12 or first == second:
            return True
        if second > 12:
            return False
        if mark not in self._day_first:
            self._day_first[mark] = self._order_of_the_page(mark)
        return self._day_first[mark]

    def _order_of_the_page(self, mark: str) -> bool | None:
        numeric = re.compile(rf"(?<![\d{mark}])(\d\d?){mark}(\d\d?){mark}\d\d")
        pairs = [(int(a), int(b)) for text in self._texts for a, b in numeric.findall(text)]
        votes = {a > 12 for a, b in pairs if max(a, b) > 12}
        if len(votes) == 1:
            return votes.pop()
        info = _locale(self._language)
        is_unclear = info is None or self._language.lower() == "en"
        return None if info is None or is_unclear else info["date_order"] != "MDY"

    def _relative(self, text: str) -> Written | None:
        words = _relative_words(self._language)
        if len(lowered := text.lower()) != len(text) or not (
            match := words.pattern.search(lowered)
        ):
            return None
        if match["day"]:
            back = words.days[match["day"]]
            back = back if back >= 0 else (self._now.weekday() - back - 1) % 7 + 1
            written = _with_time(self._now.date() - timedelta(days=back), text, *match.span())
            # Without a time of day, it is a word in a sentence.
            is_date = "T" in (written.value or "") or len(text) < len(match["day"]) + 3
            return written._replace(is_relative=True) if is_date else None
        named = (words.units.get(word) for word in reversed(re.findall(r"[^\W\d]+", match[0])))
        unit = (
            match.lastgroup.partition("_")[0]
            if match.lastgroup
            else next(filter(None, named), None)
        )
        if unit is None:
            return None
        count = int(digits[0][:3]) if (digits := re.search(r"\d+", match[0])) else 1
        then = self._now - timedelta(days=count * _DAYS_IN[unit])
        exactness = {"year": 4, "month": 7, "week": 7}.get(unit, 10)
        return Written(then.isoformat()[:exactness], *match.span(), is_relative=True)


def _with_time(day: date, text: str, start: int, end: int) -> Written:
    zone = None
    if clock := _TIME_AFTER.match(text, end):
        end, zone = clock.end(), clock["zone"]
    elif clock := _TIME_BEFORE.search(text, max(start - 24, 0), start):
        start = clock.start()
        if after := _ZONE_AFTER.match(text, end):
            end, zone = after.end(), after["zone"]
    if not clock or int(clock["h"]) > 23:
        return Written(day.isoformat(), start, end)
    hour = int(clock["h"])
    if clock["half"] and hour <= 12:
        hour = hour % 12 + (12 if clock["half"] in "Pp" else 0)
    offset = timezone(timedelta(hours=_ZONES[zone])) if zone in _ZONES else None
    moment = datetime(
        day.year, day.month, day.day, hour, int(clock["min"]), int(clock["s"] or 0), tzinfo=offset
    )
    return Written(_iso(moment, with_seconds=bool(clock["s"])), start, end)
