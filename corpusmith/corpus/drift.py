"""How each extractor fares over crawl date, and when a layout broke."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from corpusmith.dates import DAY, moment_of
from corpusmith.page import Status
from corpusmith.stores.base import Store
from corpusmith.stores.rows import AttemptRow

_MOST_PERIODS = 36
_FEWEST_BROKEN = 2


@dataclass(frozen=True)
class Period:
    name: str
    pages: int
    recognised: int
    valid: int


@dataclass(frozen=True)
class Drift:
    extractor: str
    periods: list[Period]
    since: str | None = None
    """The first date on which it works, if it fails before."""
    to: str | None = None
    """The first date from which it fails, if it worked before."""
    last_good: str | None = None


def drift_of(store: Store) -> list[Drift]:
    days = defaultdict[str, defaultdict[int, Counter[str]]](lambda: defaultdict(Counter))
    for name, day, status, count in store.totals(
        AttemptRow, ["extractor", "day", "status"], [], {}
    ):
        days[name][day][status] += count
    return [_drift(name, sorted(days[name].items())) for name in sorted(days)]


def _period(name: str, counts: Counter[str]) -> Period:
    pages = counts.total()
    return Period(name, pages, pages - counts[Status.UNKNOWN_SCHEMA], counts[Status.EXTRACTED])


def _drift(extractor: str, counts: Sequence[tuple[int, Counter[str]]]) -> Drift:
    dated = [(f"{moment_of(day * DAY):%Y-%m-%d}", statuses) for day, statuses in counts]
    width = next((w for w in (10, 7) if len({date[:w] for date, _ in dated}) <= _MOST_PERIODS), 4)
    groups = groupby(dated, lambda pair: pair[0][:width])
    periods = [_period(name, sum((c for _, c in group), Counter[str]())) for name, group in groups]
    days = [_period(date, statuses) for date, statuses in dated]
    start, end = _working_span(days)
    if start == end:
        return Drift(extractor, periods)
    since = days[start].name if _is_broken(days[:start]) else None
    to = days[end].name if _is_broken(days[end:]) else None
    return Drift(extractor, periods, since, to, days[end - 1].name)


def _working_span(days: Sequence[Period]) -> tuple[int, int]:
    """The run of days in which valid pages most outweigh the others.

    An extractor that is also sent index pages never reaches 100%, so the bar is half its best rate.
    """
    best, span, total, start = 0.0, (0, 0), 0.0, 0
    bar = min(_peak_rate(days) / 2, 0.5)
    for end, day in enumerate(days, 1):
        total += day.valid - bar * day.pages
        if total <= 0:
            total, start = 0, end
        elif total > best:
            best, span = total, (start, end)
    return span


def _peak_rate(days: Sequence[Period]) -> float:
    size = max(len(days) // 4, 1)
    windows = (days[at : at + size] for at in range(len(days) - size + 1))
    return max(sum(d.valid for d in window) / sum(d.pages for d in window) for window in windows)


def _is_broken(days: Sequence[Period]) -> bool:
    return sum(day.pages - day.valid for day in days) >= _FEWEST_BROKEN
