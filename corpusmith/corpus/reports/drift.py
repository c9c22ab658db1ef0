"""How each extractor fares over crawl date, and when it was broken."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from corpusmith.corpus.reports.breaks import Trials, broken_stretches
from corpusmith.dates import DAY, Span, moment_of
from corpusmith.page import Status
from corpusmith.stores.base import Store
from corpusmith.stores.rows import AttemptRow

_MOST_PERIODS = 36
_MANY_RECORDS = 4
"""With fewer to a page, their number says no more than whether there are any."""


@dataclass
class Period:
    name: str
    pages: int = 0
    recognised: int = 0
    valid: int = 0
    measured: int = 0
    """The valid pages whose output was noted. The figures below are of these."""
    yielding: int = 0
    records: int = 0
    filled: dict[str, int] = field(default_factory=dict)
    """For each field, the records that have a value in it."""

    def add(self, other: "Period") -> None:
        for name in ("pages", "recognised", "valid", "measured", "yielding", "records"):
            setattr(self, name, getattr(self, name) + getattr(other, name))
        for name, count in other.filled.items():
            self.filled[name] = self.filled.get(name, 0) + count


@dataclass(frozen=True)
class Break:
    fault: str
    since: str | None
    """Its first day, or None if it was broken from the start."""
    to: str | None
    """The first day on which it works again, if it does."""
    last_good: str | None


@dataclass(frozen=True)
class Drift:
    extractor: str
    periods: list[Period]
    broken: list[Break]
    since: str | None
    """The first date on which it works, if it fails before."""
    to: str | None
    """The first date from which it fails for good, if it worked before."""
    last_good: str | None


def drift_of(store: Store, span: Span | None = None) -> list[Drift]:
    days = defaultdict[str, dict[int, Period]](dict)
    by = ["extractor", "day", "status", "gave", "records", "filled"]
    for name, day, status, gave, records, filled, count in store.totals(AttemptRow, by, [], {}):
        if span is None or moment_of(day * DAY) in span:
            period = days[name].setdefault(day, Period(f"{moment_of(day * DAY):%Y-%m-%d}"))
            period.add(_period_of(count, status, gave, records or 0, json.loads(filled or "{}")))
    return [_drift(name, [p for _, p in sorted(days[name].items())]) for name in sorted(days)]


def _period_of(
    pages: int, status: str, gave: bool | None, records: int, filled: Mapping[str, int]
) -> Period:
    """Of pages that fared alike."""
    return Period(
        "",
        pages,
        recognised=0 if status == Status.UNKNOWN_SCHEMA else pages,
        valid=pages if status == Status.EXTRACTED else 0,
        measured=0 if gave is None else pages,
        yielding=pages if gave else 0,
        records=pages * records,
        filled={name: pages * count for name, count in filled.items()},
    )


def _drift(extractor: str, days: Sequence[Period]) -> Drift:
    width = next((w for w in (10, 7) if len({d.name[:w] for d in days}) <= _MOST_PERIODS), 4)
    periods = []
    for name, group in groupby(days, lambda day: day.name[:width]):
        periods.append(period := Period(name))
        for day in group:
            period.add(day)
    broken = sorted(_breaks(days), key=lambda each: each.since or "")
    since = max((each.to for each in broken if each.to and not each.since), default=None)
    lasting = next((each for each in broken if each.since and not each.to), None)
    last_good = lasting.last_good if lasting else days[-1].name
    return Drift(extractor, periods, broken, since, lasting.since if lasting else None, last_good)


def _breaks(days: Sequence[Period]) -> Iterator[Break]:
    if sum(day.pages for day in days) >= 2 and not any(
        d.yielding or d.valid > d.measured for d in days
    ):
        yield Break("it gives nothing", None, None, None)
        return
    for fault, trials in _rates(days).items():
        dates = list(trials)
        for stretch in broken_stretches(list(trials.values())):
            since, last_good = dates[stretch.start], dates[stretch.start - 1]
            to = dates[stretch.stop] if stretch.stop < len(dates) else None
            yield (
                Break(fault, since, to, last_good)
                if stretch.start
                else Break(fault, None, to, None)
            )


def _rates(days: Sequence[Period]) -> dict[str, dict[str, Trials]]:
    """Each is among the pages that passed the one before, so that one fault shows once."""
    yielding = [day for day in days if day.yielding]
    rates: dict[str, dict[str, Trials]] = {
        "pages fail or are not recognised": {d.name: (d.valid, d.pages) for d in days},
        "it gives nothing": {d.name: (d.yielding, d.measured) for d in days if d.measured},
    }
    per_page = sorted(day.records / day.yielding for day in yielding)
    usual = per_page[len(per_page) * 3 // 4] if per_page else 0
    enough = usual / 2 if usual >= _MANY_RECORDS else 1
    rates["it gives far fewer records"] = {
        day.name: (min(day.records / enough, day.yielding), day.yielding) for day in yielding
    }
    # The records of one page break together, so a page counts once.
    for name in Counter(name for day in days for name in day.filled):
        rates[f"the field {name} is empty"] = {
            day.name: (day.filled.get(name, 0) / day.records * day.yielding, day.yielding)
            for day in yielding
            if day.records
        }
    return rates
