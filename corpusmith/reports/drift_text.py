"""What `drift` prints about one extractor."""

import json
from collections.abc import Iterator, Sequence

from corpusmith.reports.drift import Break, Drift, PeriodCounts
from corpusmith.reports.terminal import table

_MOST_FIELDS = 8
_FOR_EVER = "9999"
_REPAIR = "To learn the new layout, run: corpusmith repair {name} -o extractors/{name}_new.py"
_ADVICE = "Route each layout to its own extractor by date, and run `corpusmith rebuild`:"


def drift_lines(drift: Drift) -> Iterator[str]:
    yield from _table(drift)
    for host in dict.fromkeys(broken.host for broken in drift.broken):
        breaks = [broken for broken in drift.broken if broken.host == host]
        for broken in breaks:
            yield f"{host}: {_sentence(broken)}" if host else _sentence(broken)
        yield from _advice(drift, breaks)
    if fields := sorted(set(filter(None, (broken.field for broken in drift.broken)))):
        yield f"If the site itself has changed so, waive the field: --waive {','.join(fields)}"
    yield ""


def _advice(drift: Drift, breaks: Sequence[Break]) -> Iterator[str]:
    is_still_broken = any(broken.since and not broken.to for broken in breaks)
    if is_still_broken and any(period.records for period in drift.periods):
        yield _REPAIR.format(name=drift.extractor)
    if routes := _routes(drift.extractor, breaks):
        yield _ADVICE
        yield f'  "extractors": {json.dumps(routes)}'


def _table(drift: Drift) -> Iterator[str]:
    """Of many fields, it shows those whose fill rate varies most."""

    def spread(name: str) -> float:
        rates = [
            period.filled.get(name, 0) / period.records
            for period in drift.periods
            if period.records
        ]
        return max(rates) - min(rates)

    names = sorted({name for period in drift.periods for name in period.filled})
    fields = sorted(sorted(names, key=spread, reverse=True)[:_MOST_FIELDS])
    header = [
        drift.extractor,
        "pages",
        "recognised",
        "valid",
        "yielding",
        "records a page",
        *fields,
    ]
    return table(header, (_row(period, fields) for period in drift.periods))


def _row(period: PeriodCounts, fields: Sequence[str]) -> list[str]:
    def share(count: int, total: int) -> str:
        return f"{count / total:.0%}" if total else "-"

    return [
        period.name,
        f"{period.pages:,}",
        share(period.recognised, period.pages),
        share(period.valid, period.pages),
        share(period.yielding, period.measured),
        f"{period.records / period.measured:.1f}" if period.measured else "-",
        *(share(period.filled.get(name, 0), period.records) for name in fields),
    ]


def _sentence(broken: Break) -> str:
    if not broken.since:
        return f"Broken {f'before {broken.to}' if broken.to else 'throughout'}: {broken.fault}."
    if broken.to:
        return f"Broken from {broken.since} until {broken.to}: {broken.fault}."
    return (
        f"The layout broke on {broken.since}: {broken.fault}. It last worked on {broken.last_good}."
    )


def _routes(name: str, breaks: Sequence[Break]) -> list[dict[str, str]]:
    """A route's extractors: this one where it works, and another for each broken stretch."""
    spans = _broken_spans(breaks)
    if spans in ([], [["", _FOR_EVER]]):
        return []
    routes = []
    start = ""
    for number, (since, to) in enumerate(spans, 2):
        if since:
            routes.append(_period(name, start, since))
        suffix = "new" if to == _FOR_EVER else str(number)
        routes.append(_period(f"{name}_{suffix if since else 'old'}", since, to))
        start = to
    return routes if start == _FOR_EVER else [*routes, _period(name, start, _FOR_EVER)]


def _broken_spans(breaks: Sequence[Break]) -> list[list[str]]:
    """Those that overlap are joined."""
    spans: list[list[str]] = []
    for broken in breaks:
        since = broken.since or ""
        to = broken.to or _FOR_EVER
        if spans and since <= spans[-1][1]:
            spans[-1][1] = max(spans[-1][1], to)
        else:
            spans.append([since, to])
    return spans


def _period(name: str, since: str, to: str) -> dict[str, str]:
    period = {"name": name, "since": since, "to": to}
    return {key: value for key, value in period.items() if value not in ("", _FOR_EVER)}
