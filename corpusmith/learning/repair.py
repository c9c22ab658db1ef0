"""Learn a site's new layout from what an extractor gave for the same URLs before it broke."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from scrapy.http import TextResponse

from corpusmith import pick
from corpusmith.corpus.outputs import versions_in
from corpusmith.corpus.reports.drift import Break, drift_of
from corpusmith.dates import parse_date
from corpusmith.errors import CorpusError, suggest
from corpusmith.extraction.loader import Extractor
from corpusmith.learning.choosing import Choice
from corpusmith.learning.examples import as_value
from corpusmith.learning.layouts import Layout, learn_layout
from corpusmith.learning.learn import Learnt, described, in_shape, shapes_of
from corpusmith.learning.pages import StoredPages
from corpusmith.learning.rules import Value, literal
from corpusmith.stores.base import Range, Store, Where, chunks
from corpusmith.stores.rows import AttemptRow, OutputRow, PageRow, PastOutputRow
from corpusmith.urls.parsing import url_hash, url_key

Records = list[dict[str, Any]]

_OTHER_OUTPUT = re.compile(r"\b(Text|Document|Link|NextPage|Statement|follow)(?:_all)?\(")
_MOST_PAGES, _MOST_ROWS_A_PAGE = 8, 6
_FEWEST_AGREEING = 2
_LEAST_AGREEMENT = 0.4
"""Prices change, but a selector that gives fewer of the old values may have met them by chance."""


def repair(pages: StoredPages, name: str, old: Extractor | None) -> Learnt:
    breaks = _lasting_breaks(pages.store, name)
    day = min(each.since or "" for each in breaks)
    hosts = sorted({each.host for each in breaks if each.host})
    hosts = hosts if all(each.host for each in breaks) else []
    since = parse_date(day).timestamp()
    pairs = _before_and_after(pages.store, name, since, hosts)
    shown = ((row, pages.response(row, may_fetch=True), records) for row, records in pairs)
    found = list(islice(((row, page, own) for row, page, own in shown if page), _MOST_PAGES))
    if not found:
        raise _unsure(f"the store has no page from both before and after {day} with a record", [])
    records = [record for _, _, own in found for record in own]
    given = _not_from_the_page([(row.url, record) for row, _, own in found for record in own])
    old_source = Path(old.file).read_text("utf-8", "replace") if old else ""
    for field in given:
        values = [record.get(field) for record in records]
        if (
            len(values) > 2
            and values == values[:1] * len(values)
            and _states(old_source, field, values[0])
        ):
            given[field] = literal(values[0])
        elif any(isinstance(value, bool | dict) for value in values):
            raise _unsure(f"no text, list or number is the value of {field}", [])
    marks: dict[str, str] = {}
    rows = [
        [_values(r, given, page, marks) for r in own[:_MOST_ROWS_A_PAGE]] for _, page, own in found
    ]
    shapes = shapes_of([row for own in rows for row in own])
    lesson = [
        (page, [in_shape(row, shapes, page) for row in own if row])
        for (_, page, _), own in zip(found, rows, strict=True)
    ]
    stored = [row for row, _, _ in found]
    if not shapes:
        raise _unsure("its records had no value that differs from page to page", stored)
    others = pages.like(stored, [p for p, _ in lesson], lambda row: (row.crawl_date or 0) >= since)
    layout = learn_layout(lesson, shapes, others, are_posts=False)
    if not layout.items and any(len(own) > 1 for _, own in lesson):
        raise _unsure("its records are no longer found on their listings", stored)
    for field, choice in layout.fields.items():
        if doubt := _doubt(choice, sum(field in row for own in rows for row in own), layout):
            raise _unsure(f"{doubt} {field}", stored)
    module = Path(old.file).stem if old and old.schema else ""
    learnt = described(
        layout, lesson, stored, "", given, module if module.isidentifier() else "", marks
    )
    left_out = list(dict.fromkeys(_OTHER_OUTPUT.findall(old_source)))
    return replace(learnt, since=day, hosts=hosts, left_out=left_out)


def _states(source: str, field: str, value: object) -> bool:
    """Whether a module writes the value itself, and does not read it from the page."""
    written = f"[\"']{re.escape(value)}[\"']" if isinstance(value, str) else re.escape(repr(value))
    return bool(re.search(rf"{re.escape(field)}\W{{0,3}}[:=]\s*{written}\s*[,)}}\n]", source))


def _lasting_breaks(store: Store, name: str) -> list[Break]:
    drifts = {each.extractor: each for each in drift_of(store)}
    if name not in drifts:
        raise CorpusError(f"No page was given to {name!r}.{suggest(name, drifts)}")
    if not (breaks := [each for each in drifts[name].broken if each.since and not each.to]):
        raise CorpusError(
            f"`corpusmith drift` sees no lasting break in {name}, so there is nothing to repair. "
            "To teach another layout, give an example to `corpusmith learn`."
        )
    return breaks


def _before_and_after(
    store: Store, name: str, since: float, hosts: Sequence[str]
) -> Iterator[tuple[PageRow, Records]]:
    """Pages from after the break, each with the last records of its URL from before it."""
    where = {"extractor": name, "date": Range(above=since - 1e-3)} | (
        {"host": list(hosts)} if hosts else {}
    )
    seen = set()
    for attempts in chunks(store, AttemptRow, where, 200):
        for row in store.find(PageRow, {"id": list({each.page for each in attempts})}):
            if row.url in seen:
                continue
            seen.add(row.url)
            same: list[Where] = [{"key": url_key(row.url)}, {"capture_of": url_hash(row.url)}]
            own = {"page": [n for (n,) in store.select(PageRow, ["id"], same)], "extractor": name}
            outputs = [*store.find(OutputRow, own), *store.find(PastOutputRow, own)]
            earlier = [v for output in outputs for v in versions_in(output) if v.first_seen < since]
            if earlier:
                last = min(max(version.last_seen for version in earlier), since)
                last = max((v.last_seen for v in earlier if v.last_seen < since), default=last)
                yield row, [version.data for version in earlier if version.last_seen >= last]


def _not_from_the_page(records: Sequence[tuple[str, dict[str, Any]]]) -> dict[str, str | None]:
    """All the fields in their order, with the Python for those that are the URL."""
    names = dict.fromkeys(name for _, record in records for name in record)
    is_url = {name: all(record.get(name) == url for url, record in records) for name in names}
    return {name: "response.url" if is_url[name] else None for name in names}


def _values(
    record: dict[str, Any], given: dict[str, str | None], page: TextResponse, marks: dict[str, str]
) -> dict[str, Value]:
    """A number is spelt as the page has it, and its field's decimal mark is noted in `marks`."""
    values = {name: as_value(value) for name, value in record.items() if not given[name]}
    for name in (name for name in values if isinstance(record[name], int | float)):
        written = re.findall(pick.NUMBER, pick.text_of(page.selector))
        spellings = ((mark, text) for mark in marks.get(name, ".,") for text in written)
        mark, text = next(
            (s for s in spellings if pick.number(s[1], s[0]) == record[name]), ("", "")
        )
        values[name] = text or values[name]
        if name not in marks or (mark and not text.isdigit()):
            marks[name] = mark if mark and not text.isdigit() else ".,"
    return {name: value for name, value in values.items() if value}


def _doubt(choice: Choice | None, examples: int, layout: Layout) -> str:
    examples = min(examples, layout.rows)
    if not choice:
        return "the new pages show none of the old values of"
    if (
        choice.agreement < _LEAST_AGREEMENT
        or choice.agreement * examples < min(_FEWEST_AGREEING, examples) - 0.01
    ):
        return "the new pages show too few of the old values of"
    if choice.is_struck:
        return "the new pages show only struck-through values of"
    return "two places on the new pages fit equally well for" if choice.is_contested else ""


def _unsure(why: str, rows: Sequence[PageRow]) -> CorpusError:
    page = rows[0].url if rows else "a page in the new layout"
    return CorpusError(
        f"Cannot be sure of the new layout: {why}. Nothing was written. Write one example record "
        f"for {page}, with its values as they are now, and give that to `corpusmith learn`."
    )
