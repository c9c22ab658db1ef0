"""How a page's records and statements are laid out in rows."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from secrets import randbits
from typing import Any, NamedTuple

from corpusmith.stores.rows import OutputRow
from corpusmith.values.lines import storable
from corpusmith.values.page import Page


def output_rows(page: Page) -> Iterator[OutputRow]:
    """One row for each extractor that gave something. The caller sets the page's id."""
    for name in dict.fromkeys(
        [
            *(record.extractor for record in page.records),
            *(statement.extractor for statement in page.statements),
        ]
    ):
        records = [record.data for record in page.records if record.extractor == name]
        lines = dict.fromkeys(
            f"{subject} {predicate} {value} .\n"
            for extractor, subject, predicate, value in page.statements
            if extractor == name
        )
        data = json.dumps(records, ensure_ascii=False, allow_nan=False)
        date = page.crawl_date.timestamp()
        yield OutputRow(0, name, date, len(records), len(lines), storable(data), "".join(lines))


class RecordVersion(NamedTuple):
    """One version of a record."""

    data: dict[str, Any]
    first_seen: float
    last_seen: float


def versions_in(row: OutputRow) -> list[RecordVersion]:
    records = json.loads(row.records)
    firsts = json.loads(row.first_seen) if row.first_seen else [row.date] * len(records)
    last = row.date if row.last_seen is None else row.last_seen
    return [RecordVersion(data, first, last) for data, first in zip(records, firsts, strict=True)]


def count_outputs(
    tallies: Counter[str], old: Sequence[OutputRow], new: Sequence[OutputRow]
) -> None:
    """Change the totals for the `old` rows giving way to the `new`. Past outputs do not count."""
    old, new = ([row for row in rows if type(row) is OutputRow] for rows in (old, new))
    for sign, rows in ((-1, old), (1, new)):
        for row in rows:
            tallies[f"records/{row.extractor}"] += sign * row.record_count
            tallies["statements"] += sign * row.statement_count
    before, after = (
        {(row.page, row.statements) for row in rows if row.statements} for rows in (old, new)
    )
    # A random step, so that a store that was put back from a backup never repeats an earlier total.
    tallies["graph changes"] += randbits(24) + 1 if before != after else 0
