"""Dates as users write them, and as Corpusmith prints them: ISO 8601 in UTC."""

import re
from calendar import isleap, monthrange
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime
from functools import partial
from itertools import groupby, product

from corpusmith.errors import CorpusError

DAY = 86_400.0
_LAST_SECOND = 253_402_300_799
_DAYS = (
    "%Y", "%Y-%m", "%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y",
    "%d %B %Y", "%d %b %Y", "%d-%b-%Y", "%B %d, %Y", "%b %d, %Y",
)  # fmt: skip
_TIMES = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")
_marks_in = partial(re.compile(r"[^-/.,:]").sub, "")
_SPELLINGS = {
    marks: list(spellings)
    for marks, spellings in groupby(
        sorted(map("".join, product(_DAYS, _TIMES)), key=_marks_in), _marks_in
    )
}
"""By their punctuation, since trying them all would cost more than the rest of a dataset's row."""


def parse_date(value: str | date) -> datetime:
    """Read a date or a moment. One without a zone is in UTC."""
    if isinstance(value, str):
        value = _parse(value.strip())
    moment = value if isinstance(value, datetime) else datetime(*value.timetuple()[:3], tzinfo=UTC)
    try:
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except OverflowError:
        raise CorpusError(f"{moment} lies outside the years 1 to 9999.") from None


def _parse(text: str) -> datetime:
    with suppress(ValueError):
        if re.fullmatch(r"\d{14}", text):
            return datetime.strptime(text, "%Y%m%d%H%M%S").replace(tzinfo=UTC)
        return datetime.fromisoformat(text.upper())
    readings = set()
    for spelling in _SPELLINGS.get(_marks_in(text), ()):
        with suppress(ValueError):
            readings.add(datetime.strptime(text, spelling).replace(tzinfo=UTC))
    if len(readings) != 1:  # 01/02/2010 has two.
        raise CorpusError(f"{text!r} is not a clear date. Write it as year-month-day: 2010-01-31.")
    return readings.pop()


def moment_of(timestamp: float) -> datetime:
    # The last instants of the year 9999 round up to a year that `datetime` does not have.
    return datetime.fromtimestamp(min(timestamp, _LAST_SECOND), UTC)


def iso(moment: float | datetime) -> str:
    moment = moment if isinstance(moment, datetime) else moment_of(moment)
    return moment.isoformat(timespec="seconds").replace("+00:00", "Z")


@dataclass(frozen=True)
class Span:
    """The time from `since` up to `before`. Either end may be open."""

    since: datetime | None = None
    before: datetime | None = None

    def __post_init__(self) -> None:
        if self.since and self.before and self.since >= self.before:
            raise CorpusError(f"No date is both since {self.since:%F} and before {self.before:%F}.")

    def __contains__(self, date: datetime) -> bool:
        return not ((self.since and date < self.since) or (self.before and date >= self.before))


def period_of(published: str) -> tuple[float, float]:
    """The first and the last second of an ISO 8601 year, month, day or moment."""
    first = parse_date(published + {4: "-01-01", 7: "-01"}.get(len(published), ""))
    if "T" in published:
        return first.timestamp(), first.timestamp()
    days = {4: 365 + isleap(first.year), 7: monthrange(first.year, first.month)[1]}
    return first.timestamp(), first.timestamp() + days.get(len(published), 1) * DAY - 1
