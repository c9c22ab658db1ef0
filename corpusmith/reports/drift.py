"""How each extractor fares over crawl date, and when it was broken."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from corpusmith.errors import CorpusError, suggest
from corpusmith.reports.breaks import Trials, broken_stretches, is_beyond_chance
from corpusmith.reports.stuck_values import varying_pages
from corpusmith.stores.base import Store
from corpusmith.stores.rows import AttemptRow
from corpusmith.values.dates import DAY, Span, moment_of
from corpusmith.values.page import Status

_MOST_PERIODS = 36
_FEWEST_PAGES = 6
"""Hosts with fewer are judged together."""
_OF_ANY_SITE = "text"
"""This extractor knows no layout, and its hosts are judged together."""
_MANY_RECORDS = 4
"""With fewer to a page, their number says no more than whether there are any."""


@dataclass
class PeriodCounts:
    """How one extractor fared on the pages of a day, a month or a year."""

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

    def add(self, other: "PeriodCounts") -> None:
        for name in ("pages", "recognised", "valid", "measured", "yielding", "records"):
            setattr(self, name, getattr(self, name) + getattr(other, name))
        for name, count in other.filled.items():
            self.filled[name] = self.filled.get(name, 0) + count


@dataclass(frozen=True)
class Break:
    """A stretch of days on which an extractor, or one of its fields, did not work."""

    fault: str
    since: str | None
    """Its first day, or None if it was broken from the start."""
    to: str | None
    """The first day on which it works again, if it does."""
    last_good: str | None
    host: str | None = None
    """None if it is not of one host among several."""
    field: str | None = None


@dataclass(frozen=True)
class Drift:
    """The history of one extractor."""

    extractor: str
    periods: list[PeriodCounts]
    broken: list[Break]
    since: str | None
    """The first date on which it works, if it fails before."""
    to: str | None
    """The first date from which it fails for good, if it worked before."""
    last_good: str | None


Days = dict[int, PeriodCounts]
Rates = dict[tuple[str, str | None], dict[str, Trials]]
"""By fault and field, and then by day."""


def drift_of(store: Store, span: Span | None = None, waived: Collection[str] = ()) -> list[Drift]:
    """`waived` names fields that are not judged: `field`, or `extractor.field`."""

    def takes_day(day: int) -> bool:
        return span is None or moment_of(day * DAY) in span

    hosts = _days_by_extractor(store, takes_day)
    stuck = defaultdict[tuple[str, str], Rates](dict)
    for (name, host, column), trials in varying_pages(store, takes_day).items():
        fault = f"the field {column} has one value on nearly every page"
        stuck[name, host][fault, column] = {_name_of(day): trials[day] for day in sorted(trials)}
    drifts = []
    for name, by_host in sorted(hosts.items()):
        days_of_all = _merged(by_host.values())
        breaks = [
            replace(broken, host=host if host and len(by_host) > 1 else None)
            for host, days in _judged_apart(by_host).items()
            for broken in _breaks(days, stuck[name, host], is_alone=days == days_of_all)
            if not {broken.field, f"{name}.{broken.field}"} & set(waived)
        ]
        drifts.append(_drift(name, days_of_all, breaks))
    _check_names(waived, drifts)
    return drifts


def _days_by_extractor(
    store: Store, takes_day: Callable[[int], bool]
) -> dict[str, dict[str, Days]]:
    """And then by host."""
    hosts = defaultdict[str, dict[str, Days]](lambda: defaultdict(dict))
    groups = store.totals(
        AttemptRow, ["extractor", "host", "day", "status", "gave", "records", "filled"], [], {}
    )
    for name, host, day, status, gave, records, filled, pages in groups:
        if takes_day(day):
            days = hosts[name]["" if name == _OF_ANY_SITE else host]
            period = days.setdefault(day, PeriodCounts(_name_of(day)))
            period.add(_period_of(pages, status, gave, records or 0, json.loads(filled or "{}")))
    return hosts


def _check_names(waived: Collection[str], drifts: Sequence[Drift]) -> None:
    fields = {
        (drift.extractor, name)
        for drift in drifts
        for period in drift.periods
        for name in period.filled
    }
    names = {name for _, name in fields} | set(map(".".join, fields))
    for name in sorted(set(waived) - names):
        raise CorpusError(f"No extractor has given a field {name!r}.{suggest(name, names)}")


def _name_of(day: int) -> str:
    return f"{moment_of(day * DAY):%Y-%m-%d}"


def _judged_apart(hosts: Mapping[str, Days]) -> dict[str, list[PeriodCounts]]:
    """One host may break while the others go on, and each may lack other fields."""
    large = {
        host
        for host, days in hosts.items()
        if sum(period.pages for period in days.values()) >= _FEWEST_PAGES
    }
    apart = {host: _merged([hosts[host]]) for host in sorted(large if len(hosts) > 1 else hosts)}
    rest = _merged(days for host, days in hosts.items() if host not in apart)
    return apart | ({"": rest} if rest else {})


def _merged(hosts: Iterable[Days]) -> list[PeriodCounts]:
    merged: Days = {}
    for days in hosts:
        for day, period in days.items():
            merged.setdefault(day, PeriodCounts(period.name)).add(period)
    return [merged[day] for day in sorted(merged)]


def _period_of(
    pages: int, status: str, gave: bool | None, records: int, filled: Mapping[str, int]
) -> PeriodCounts:
    """Of pages that fared alike."""
    return PeriodCounts(
        "",
        pages,
        recognised=0 if status == Status.UNKNOWN_SCHEMA else pages,
        valid=pages if status == Status.EXTRACTED else 0,
        measured=0 if gave is None else pages,
        yielding=pages if gave else 0,
        records=pages * records,
        filled={name: pages * count for name, count in filled.items()},
    )


def _drift(extractor: str, days: Sequence[PeriodCounts], breaks: Sequence[Break]) -> Drift:
    broken = sorted(breaks, key=lambda fault: (fault.since or "", fault.host or ""))
    since = max(filter(None, (fault.to for fault in broken if not fault.since)), default=None)
    lasting = next((fault for fault in broken if fault.since and not fault.to), None)
    to, last_good = (lasting.since, lasting.last_good) if lasting else (None, days[-1].name)
    return Drift(extractor, _periods_to_show(days), broken, since, to, last_good)


def _periods_to_show(days: Sequence[PeriodCounts]) -> list[PeriodCounts]:
    """Days, months or years: the shortest that are not too many."""
    for width in map(len, ("2000-01-31", "2000-01", "2000")):
        periods: dict[str, PeriodCounts] = {}
        for day in days:
            periods.setdefault(day.name[:width], PeriodCounts(day.name[:width])).add(day)
        if len(periods) <= _MOST_PERIODS:
            break
    return list(periods.values())


def _breaks(days: Sequence[PeriodCounts], stuck: Rates, is_alone: bool) -> Iterator[Break]:
    """That an extractor never fitted one of its hosts is no drift, unless it has no others."""
    if any(day.yielding or day.valid > day.measured for day in days):
        for (fault, name), by_day in (_rates(days) | stuck).items():
            yield from _breaks_of(fault, name, by_day)
    elif is_alone and sum(day.pages for day in days) >= 2:
        yield Break("it gives nothing", None, None, None)


def _breaks_of(fault: str, name: str | None, by_day: dict[str, Trials]) -> Iterator[Break]:
    """`name` is that of the field, if the fault is of one."""
    dates = list(by_day)
    trials = list(by_day.values())
    stretches = broken_stretches(trials)
    if name is None or is_beyond_chance(trials, stretches):
        for stretch in stretches:
            since = dates[stretch.start] if stretch.start else None
            to = dates[stretch.stop] if stretch.stop < len(dates) else None
            yield Break(fault, since, to, since and dates[stretch.start - 1], field=name)


def _rates(days: Sequence[PeriodCounts]) -> Rates:
    """Each is among the pages that passed the one before, so that one fault shows once."""
    yielding = [day for day in days if day.yielding]
    rates: Rates = {
        ("pages fail or are not recognised", None): {
            day.name: (day.valid, day.pages) for day in days
        },
        ("it gives nothing", None): {
            day.name: (day.yielding, day.measured) for day in days if day.measured
        },
        ("it gives far fewer records", None): _pages_with_enough_records(yielding),
    }
    for name in Counter(name for day in days for name in day.filled):
        rates[f"the field {name} is empty", name] = _pages_with_a_value(name, yielding)
    return rates


def _pages_with_enough_records(days: Sequence[PeriodCounts]) -> dict[str, Trials]:
    per_page = sorted(day.records / day.yielding for day in days)
    usual = per_page[len(per_page) * 3 // 4] if per_page else 0
    enough = usual / 2 if usual >= _MANY_RECORDS else 1
    return {day.name: (min(day.records / enough, day.yielding), day.yielding) for day in days}


def _pages_with_a_value(name: str, days: Sequence[PeriodCounts]) -> dict[str, Trials]:
    """The records of one page break together, so a page counts once."""
    return {
        day.name: (day.filled.get(name, 0) / day.records * day.yielding, day.yielding)
        for day in days
        if day.records
    }
