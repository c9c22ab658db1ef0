"""Dates as pages write them. A wrong one is worse than none."""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from email.utils import parsedate_to_datetime
from typing import NamedTuple

from corpusmith.extraction.documents.calendars import find_in_another_calendar
from corpusmith.extraction.documents.date_words import (
    DAYS_IN,
    RelativeWords,
    common_months,
    locales_of,
    months_of,
    plain,
    relative_words,
    weekdays_of,
)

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
_HALVES = {
    "ق.ظ": "a",
    "ب.ظ": "p",
    "上午": "a",
    "下午": "p",
    "午前": "a",
    "午後": "p",
    "오전": "a",
    "오후": "p",
}
"""The marks for a.m. and p.m. in other scripts."""

_NAME = (
    r"(?P<{}>th(?:áng|g)\ \d\d?|[\u0e01-\u0e4e.]{{3,12}}"
    r"|(?:تشرين|كانون)\ \w{{3,6}}|[\u0900-\u0dff]{{2,12}}|[^\W\d_]{{3,12}})\.?"
)
_YEAR = r"(?:19[6-9]|20\d)\d"
_DATE = re.compile(
    rf"""(?<![\d.:/-])(?:
        (?P<y1>{_YEAR})\ ?[-/.年년]\ ?(?P<m1>\d\d?)\ ?[-/.月월]\ ?(?P<d1>\d\d?)(?!\d)[日일]?
      | (?P<a>\d\d?)(?P<mark>[-/.])\ ?(?P<b>\d\d?)(?P=mark)\ ?(?P<y2>{_YEAR}|\d\d)
            (?!\d|[./-]\d{{1,3}}(?!\d|:))
      | (?P<d3>\d\d?)(?:st|nd|rd|th|er|º|\.)?[\ -]?(?:(?:de|of)\ )?{_NAME.format("m3")}
            (?:[,،]?[\ -](?:de\ |năm\ )?(?P<y3>{_YEAR}|['’]?\d\d(?=[,\ ]+\d\d?:|$))(?![\d:]))?
      | (?P<y5>{_YEAR})(?:\.|\(e\)ko|e?ko)?\ {_NAME.format("m5")}\ (?P<d5>\d\d?)(?![\d:])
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
_ZONE = r"(?: ?\(?(?P<zone>[A-Z]{3,4}\b(?![+-])|(?<= )[+-][01]\d:?[0-5]\d\b)\)?)?"
_TIME_AFTER = re.compile(rf"[^\d]{{0,12}}?{_CLOCK}" + _ZONE)
_TIME_BEFORE = re.compile(rf"(?<![\d:]){_CLOCK}[^\d]{{0,8}}$")
_ZONE_AFTER = re.compile(r"\.? ?\((?P<zone>[A-Z]{3,4})\)")
_YEAR_AFTER = re.compile(rf"[ ,]*(?:[A-Z]{{3,5}} |[+-]\d{{4}} )?({_YEAR})(?![\d:])")
_ANY_YEAR = re.compile(r"(?<![\d#:])(?:1[349]|2[05])\d\d(?![\d:])")
_OTHER_DIGIT = re.compile(r"(?![0-9])\d")
_OTHER_YEAR = re.compile(r"(?<!\d)(?:1[34]|25)\d\d(?!\d)|昭和|平成|令和|民[國国]")
_LARGER_UNIT = re.compile(r"(?<!\d)(\d{1,2}) ([^\W\d]+),? (?:[^\W\d]{1,3} )?$")
_LAST_WORD = re.compile(r"\b([^\W\d]+)\.?,? $")
_ROUGHLY = re.compile(r"\b(?:about|almost|around|over|(?:more|less) than) $")
_A_DAY = timedelta(days=1)
_SHORTEST_STEM = 5
_BESIDE = 14
"""A year within so many characters of a day is probably its own."""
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
    for pattern, read in _MACHINE_FORMS:
        if pattern.fullmatch(text):
            with suppress(ValueError, OverflowError):
                return read(text)
            break
    return None


def _from_iso(text: str) -> str | None:
    """Programs print the year 1 or the start of 1970 when they have no date."""
    day, clock, zone = _ISO.findall(text)[0]
    if not clock:
        return date.fromisoformat(day).isoformat() if day > "1" else None
    moment = datetime.fromisoformat(f"{day}T{clock}{zone.replace('UTC', 'Z')}")
    is_placeholder = moment.year == 1 or day == "1970-01-01"
    return None if is_placeholder else _iso(moment, with_seconds=len(clock) > len("12:00"))


def _from_unix_time(seconds: str) -> str:
    return _iso(datetime.fromtimestamp(int(seconds), UTC))


_MACHINE_FORMS: Sequence[tuple[re.Pattern[str], Callable[[str], str | None]]] = [
    (re.compile(pattern, re.S), read)
    for pattern, read in (
        (rf"{_ISO.pattern}.*", _from_iso),
        (r"[19]\d{8,9}", _from_unix_time),
        (r"[19]\d{11,12}", lambda milliseconds: _from_unix_time(milliseconds[:-3])),
        (rf"{_YEAR}\d{{4}}", lambda text: date.fromisoformat(text).isoformat()),
        (rf"{_YEAR}(-(0\d|1[0-2]))?", str),
        (
            r"(?:\w{3}, )?\d\d? \w{3} \d{4} [\d:]{5,8} [+A-Z-]\S{2,}",
            lambda text: _iso(parsedate_to_datetime(text)),
        ),
        (
            r"\w{3} \w{3} \d\d [\d:]{8} [+-]\d{4} \d{4}",  # As Twitter has it.
            lambda text: _iso(datetime.strptime(text, "%a %b %d %H:%M:%S %z %Y")),
        ),
    )
]


def _iso(moment: datetime, with_seconds: bool = True) -> str:
    return moment.isoformat(timespec="seconds" if with_seconds else "minutes").replace(
        "+00:00", "Z"
    )


class DateReader:
    """Reads the dates of one page."""

    def __init__(
        self,
        language: str,
        now: datetime,
        texts: Callable[[], Iterable[str]] = tuple,
        day_first: bool | None = None,
    ) -> None:
        """`texts` gives those to search for a date that shows whether days come before months.

        `day_first` is what the layout or the site's other pages say about that.
        """
        self._language = language[:20]
        self._now = now
        self._texts = texts
        self._latest = min(now.date(), date.max - _A_DAY) + _A_DAY
        self._of_the_site = day_first
        self._day_first: dict[str, bool | None] = {}
        self.orders_seen: set[bool] = set()
        """Whether the day came first, in the dates that have only one reading."""
        self.needs_the_site = False
        """A date had two readings, and the page did not settle which is meant."""

    def find(self, text: str) -> Written | None:
        """The first date in a short text."""
        if not text.isascii():
            text = _OTHER_DIGIT.sub(lambda digit: str(int(digit[0])), text)
        if _OTHER_YEAR.search(text) and (other := find_in_another_calendar(text, self._language)):
            return self._checked(other[0], text, *other[1].span())
        dates = [
            written
            for written in (self._absolute(text, _DATE), self._absolute(text, _MONTH_FIRST))
            if written
        ]
        if dates:
            first = min(dates, key=lambda written: (written.is_relative, written.start))
            word = _LAST_WORD.search(text, max(first.start - 14, 0), first.start)
            is_a_weekday = word and plain(word[1]) in weekdays_of(self._language)
            return first._replace(start=word.start()) if word and is_a_weekday else first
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
            day_first = self._order_of(match)
            if day_first is None:
                return Written(None, *match.span())
            parts["d"], parts["m"] = match.group("a", "b") if day_first else match.group("b", "a")
        month = int(parts["m"]) if parts["m"].isdecimal() else self._month(parts["m"], "y" in parts)
        if "y" not in parts:
            return self._without_year(month, int(parts["d"]), match)
        day = date(self._year(parts["y"]), month, int(parts["d"]))
        return self._checked(day, match.string, *match.span())

    def _year(self, digits: str) -> int:
        year = int(digits.lstrip("'’"))
        if year < 100:
            year += 2000 if 2000 + year <= self._latest.year else 1900
        return year

    def _order_of(self, match: re.Match[str]) -> bool | None:
        """Whether the day comes first in a date of three numbers. None if that is not known."""
        day_first = self._order_by_the_weekday(match)
        if day_first is not None:
            return day_first
        return self._is_day_first(int(match["a"]), int(match["b"]), match["mark"])

    def _checked(self, day: date, text: str, start: int, end: int) -> Written:
        written = _with_time(day, text, start, end)
        return written if day.year >= 1970 and day <= self._latest else written._replace(value=None)

    def _without_year(self, month: int, number: int, match: re.Match[str]) -> Written:
        """It is of the last twelve months, unless a year stands near it that was not read."""
        text = match.string
        start, end = match.span()
        _, first, last, _ = _with_time(self._latest, text, start, end)
        if year := _YEAR_AFTER.match(text, last):  # As in "Mon Jan 6 10:15:00 CET 2020".
            written = self._checked(date(int(year[1]), month, number), text, start, end)
            return written._replace(end=year.end())
        if _ANY_YEAR.search(text, max(first - _BESIDE, 0), last + _BESIDE):
            return Written(None, first, last, is_relative=True)
        day = date(self._latest.year, month, number)
        day = day if day <= self._latest else day.replace(year=day.year - 1)
        return _with_time(day, text, start, end)._replace(is_relative=True)

    def _month(self, word: str, has_year: bool) -> int:
        word = plain(word).replace(".", "")
        number = months_of(self._language).get(word) or months_of("en").get(word)
        if not number and (has_year or not self._language):
            number = common_months().get(word)
        if not number and has_year:  # The name may have the ending of a case.
            stems = (word[:size] for size in range(len(word) - 1, _SHORTEST_STEM - 1, -1))
            number = next(filter(None, map(months_of(self._language).get, stems)), None)
        if not number:
            raise ValueError(word)
        return number

    def _order_by_the_weekday(self, match: re.Match[str]) -> bool | None:
        """ "Sun, 05/07/2015" has the day first, since 7 May was no Sunday."""
        first = int(match["a"])
        second = int(match["b"])
        year = int(match["y2"])
        word = _LAST_WORD.search(match.string, max(match.start() - _BESIDE, 0), match.start())
        if not (word and year > 100 and 0 < min(first, second) <= max(first, second) <= 12):
            return None
        weekday = weekdays_of(self._language).get(plain(word[1]))
        readings = {True: date(year, second, first), False: date(year, first, second)}
        fitting = [order for order, day in readings.items() if day.weekday() == weekday]
        return fitting[0] if len(fitting) == 1 else None

    def _is_day_first(self, first: int, second: int, mark: str) -> bool | None:
        if mark == "." or first == second:
            return True
        if max(first, second) > 12:
            self.orders_seen |= {first > 12} if min(first, second) <= 12 else set()
            return first > 12
        if mark not in self._day_first:
            self._day_first[mark] = self._order_of_the_page(mark)
        return self._day_first[mark]

    def _order_of_the_page(self, mark: str) -> bool | None:
        numeric = re.compile(rf"(?<![\d{mark}])(\d\d?){mark}(\d\d?){mark}\d\d")
        pairs = [
            (int(first), int(second))
            for text in self._texts()
            for first, second in numeric.findall(text)
        ]
        votes = {first > 12 for first, second in pairs if max(first, second) > 12}
        if len(votes) == 1:
            return votes.pop()
        self.needs_the_site = True
        info = next(locales_of(self._language), None)
        if self._of_the_site is not None or info is None or self._language.lower() == "en":
            return self._of_the_site
        return bool(info["date_order"] != "MDY")

    def _relative(self, text: str) -> Written | None:
        words = relative_words(self._language)
        lowered = plain(text)
        if len(lowered) != len(text) or not (match := words.pattern.search(lowered)):
            return None
        if match["day"]:
            return self._named_day(words.days[match["day"]], text, match)
        return self._time_ago(words, match)

    def _named_day(self, days_back: int, text: str, match: re.Match[str]) -> Written | None:
        """Such as "yesterday" or "Monday". Without a time of day, it is a word in a sentence."""
        if days_back < 0:
            days_back = (self._now.weekday() - days_back - 1) % 7 + 1
        written = _with_time(self._now.date() - timedelta(days=days_back), text, *match.span())
        is_date = "T" in str(written.value) or len(text) < len(match["day"]) + 3
        return written._replace(is_relative=True) if is_date else None

    def _time_ago(self, words: RelativeWords, match: re.Match[str]) -> Written | None:
        """Such as "3 days ago"."""
        unit = _unit_in(match, words)
        if unit is None:
            return None
        digits = re.search(r"\d+", match[0])
        count = int(digits[0][:3]) if digits else 1
        days = count * DAYS_IN[unit]
        start = match.start()
        larger = _LARGER_UNIT.search(match.string, max(start - 20, 0), start)
        if larger and larger[2] in words.units:
            # As in "15 years, 10 months ago", which is rounded down.
            days += int(larger[1]) * DAYS_IN[words.units[larger[2]]] + DAYS_IN[unit] / 2
            start = larger.start()
        if roughly := _ROUGHLY.search(match.string, max(start - 12, 0), start):
            start = roughly.start()
        then = self._now - timedelta(days=days)
        exactness = {"year": 4, "month": 7, "week": 7}.get(unit, 10)
        return Written(then.isoformat()[:exactness], start, match.end(), is_relative=True)


def _unit_in(match: re.Match[str], words: RelativeWords) -> str | None:
    if match.lastgroup:
        return match.lastgroup.partition("_")[0]
    units = map(words.units.get, reversed(re.findall(r"[^\W\d]+", match[0])))
    return next(filter(None, units), None)


def _with_time(day: date, text: str, start: int, end: int) -> Written:
    """The day at this place in the text, with any time that stands beside it."""
    zone = ""
    if clock := _TIME_AFTER.match(text, end):
        end = clock.end()
        zone = clock["zone"] or ""
    elif clock := _TIME_BEFORE.search(text, max(start - 24, 0), start):
        start = clock.start()
        if after := _ZONE_AFTER.match(text, end):
            end = after.end()
            zone = after["zone"]
    if not clock or int(clock["h"]) > 23:
        return Written(day.isoformat(), start, end)
    of_day = time(_hour(clock), int(clock["min"]), int(clock["s"] or 0), tzinfo=_offset(zone))
    return Written(_iso(datetime.combine(day, of_day), with_seconds=bool(clock["s"])), start, end)


def _hour(clock: re.Match[str]) -> int:
    hour = int(clock["h"])
    beside = clock.string[max(clock.start("h") - 8, 0) : clock.end() + 6]
    half = clock["half"] or next((_HALVES[mark] for mark in _HALVES if mark in beside), None)
    if half and hour <= 12:
        return hour % 12 + (12 if half in "Pp" else 0)
    return hour


def _offset(zone: str) -> tzinfo | None:
    if zone.startswith(("+", "-")):
        return datetime.strptime(zone, "%z").tzinfo
    return timezone(timedelta(hours=_ZONES[zone])) if zone in _ZONES else None
