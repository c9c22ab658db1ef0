"""What `drift` prints about one extractor."""

import json
from collections.abc import Iterator, Sequence

from corpusmith.cli.terminal import table
from corpusmith.corpus.reports.drift import Break, Drift, Period

_MOST_FIELDS = 8
_FOR_EVER = "9999"
_REPAIR = "To learn the new layout, run: corpusmith repair {name} -o extractors/{name}_new.py"
_ADVICE = "Route each layout to its own extractor by date, and run `corpusmith rebuild`:"


def drift_lines(drift: Drift) -> Iterator[str]:
    yield from _table(drift)
    for host in dict.fromkeys(each.host for each in drift.broken):
        breaks = [each for each in drift.broken if each.host == host]
        yield from (f"{host}: {_sentence(each)}" if host else _sentence(each) for each in breaks)
        if any(each.since and not each.to for each in breaks) and any(
            p.records for p in drift.periods
        ):
            yield _REPAIR.format(name=drift.extractor)
        if routes := _routes(drift.extractor, breaks):
            yield _ADVICE
            yield f'  "extractors": {json.dumps(routes)}'
    if fields := sorted({each.field for each in drift.broken if each.field}):
        yield f"If the site itself has changed so, waive the field: --waive {','.join(fields)}"
    yield ""


def _table(drift: Drift) -> Iterator[str]:
    """Of many fields, it shows those whose fill rate varies most."""

    def spread(name: str) -> float:
        rates = [p.filled.get(name, 0) / p.records for p in drift.periods if p.records]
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


def _row(period: Period, fields: Sequence[str]) -> list[str]:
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


def _sentence(each: Break) -> str:
    if not each.since:
        return f"Broken {f'before {each.to}' if each.to else 'throughout'}: {each.fault}."
    if each.to:
        return f"Broken from {each.since} until {each.to}: {each.fault}."
    return f"The layout broke on {each.since}: {each.fault}. It last worked on {each.last_good}."


def _routes(name: str, breaks: Sequence[Break]) -> list[dict[str, str]]:
    """A route's extractors: this one where it works, and another for each broken stretch."""
    spans: list[list[str]] = []
    for each in breaks:
        since, to = each.since or "", each.to or _FOR_EVER
        if spans and since <= spans[-1][1]:
            spans[-1][1] = max(spans[-1][1], to)
        else:
            spans.append([since, to])
    if spans in ([], [["", _FOR_EVER]]):
        return []
    routes, start = [], ""
    for number, (since, to) in enumerate(spans, 2):
        suffix = "old" if not since else "new" if to == _FOR_EVER else str(number)
        routes += [(name, start, since)] if since else []
        routes.append((f"{name}_{suffix}", since, start := to))
    routes += [(name, start, _FOR_EVER)] if start != _FOR_EVER else []
    return [
        {"name": each}
        | ({"since": since} if since else {})
        | ({"to": to} if to != _FOR_EVER else {})
        for each, since, to in routes
    ]
