"""Learn a site's new layout from what an extractor gave for the same URLs before it broke."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from scrapy.http import TextResponse

from corpusmith import pick
from corpusmith.corpus.edit.outputs import versions_in
from corpusmith.errors import CorpusError, suggest
from corpusmith.extraction.loader import Extractor
from corpusmith.learning.choosing import Choice
from corpusmith.learning.examples import as_value
from corpusmith.learning.layouts import Lesson, RecordLayout, learn_layout
from corpusmith.learning.learn import Learnt, dates_in, described, in_shape, shapes_of
from corpusmith.learning.pages import StoredPages
from corpusmith.learning.rules import Scope, Value, literal
from corpusmith.reports.drift import Break, drift_of
from corpusmith.stores.base import Range, Store, Where, chunks
from corpusmith.stores.rows import AttemptRow, OutputRow, PageRow, PastOutputRow
from corpusmith.urls.parsing import url_hash, url_key
from corpusmith.values.dates import parse_date

Records = list[dict[str, Any]]

_OTHER_OUTPUT = re.compile(r"\b(Text|Document|Link|NextPage|Statement|follow)(?:_all)?\(")
_MOST_PAGES = 8
_MOST_ROWS_A_PAGE = 6
_FEWEST_AGREEING = 2
_LEAST_AGREEMENT = 0.4
"""Prices change, but a selector that gives fewer of the old values may have met them by chance."""


class _Changed(NamedTuple):
    """A page in the new layout, with the records that its URL gave in the old one."""

    row: PageRow
    page: TextResponse
    records: Records


def repair(pages: StoredPages, name: str, old: Extractor | None) -> Learnt:
    """Learn the module for the layout on which the extractor `name` broke."""
    breaks = _lasting_breaks(pages.store, name)
    day = min(entry.since or "" for entry in breaks)
    named = {entry.host or "" for entry in breaks}
    hosts = sorted(named) if all(named) else []
    changed = _changed_pages(pages, name, day, hosts)
    old_source = Path(old.file).read_text("utf-8", "replace") if old else ""
    given = _given_fields(changed, old_source)
    marks: dict[str, str] = {}
    layout, lesson = _new_layout(pages, changed, day, given, marks)
    _check_that_it_is_sure(layout, lesson)
    module = Path(old.file).stem if old and old.schema else ""
    schema_from = module if module.isidentifier() else ""
    stored = [entry.row for entry in changed]
    learnt = described(layout, lesson, stored, "", given, schema_from, marks)
    left_out = list(dict.fromkeys(_OTHER_OUTPUT.findall(old_source)))
    return replace(learnt, since=day, hosts=hosts, left_out=left_out)


def _changed_pages(pages: StoredPages, name: str, day: str, hosts: list[str]) -> list[_Changed]:
    pairs = _before_and_after(pages.store, name, parse_date(day).timestamp(), hosts)
    shown = ((row, pages.response(row, may_fetch=True), records) for row, records in pairs)
    at_hand = (_Changed(row, page, records) for row, page, records in shown if page)
    changed = list(islice(at_hand, _MOST_PAGES))
    if not changed:
        raise _unsure(f"the store has no page from both before and after {day} with a record")
    return changed


def _given_fields(changed: Sequence[_Changed], old_source: str) -> dict[str, str | None]:
    """All the fields in their order, with the Python for those that are not from the page."""
    records = [(page.row.url, record) for page in changed for record in page.records]
    given: dict[str, str | None] = {name: None for _, record in records for name in record}
    urls = [url for url, _ in records]
    for field in given:
        given[field] = _python_for(
            field, [record.get(field) for _, record in records], urls, old_source
        )
    return given


def _python_for(field: str, values: list[Any], urls: list[str], old_source: str) -> str | None:
    if values == urls:
        return "response.url"
    is_constant = len(values) > 2 and values == values[:1] * len(values)
    if is_constant and _states(old_source, field, values[0]):
        return literal(values[0])
    if any(isinstance(value, bool | dict) for value in values):
        raise _unsure(f"no text, list or number is the value of {field}")
    return None


def _new_layout(
    pages: StoredPages,
    changed: Sequence[_Changed],
    day: str,
    given: dict[str, str | None],
    marks: dict[str, str],
) -> tuple[RecordLayout, Lesson]:
    """With the examples that it was learnt from. This notes decimal marks in `marks`."""
    as_written = [
        (page, [_values(record, given, page, marks) for record in records[:_MOST_ROWS_A_PAGE]])
        for _, page, records in changed
    ]
    shapes = shapes_of([row for _, rows in as_written for row in rows]) | dates_in(as_written)
    if not shapes:
        raise _unsure("its records had no value that differs from page to page", changed[0].row.url)
    lesson = [
        (page, [in_shape(row, shapes, page) for row in rows if row]) for page, rows in as_written
    ]
    stored, examples, _ = zip(*changed, strict=True)
    since = parse_date(day).timestamp()
    others = pages.like(stored, examples, lambda row: (row.crawl_date or 0) >= since)
    return learn_layout(lesson, shapes, others, are_posts=False), lesson


def _check_that_it_is_sure(layout: RecordLayout, lesson: Lesson) -> None:
    """If not, the error has an example for `learn`, in which only the doubtful fields are open."""
    page = lesson[0][0]
    rows = [row for _, examples in lesson for row in examples]
    if not layout.items and any(len(examples) > 1 for _, examples in lesson):
        raise _unsure("its records are no longer found on their listings", page.url)
    doubts = {
        field: doubt
        for field, choice in layout.fields.items()
        if (doubt := _doubt(choice, sum(field in row for row in rows), layout))
    }
    if doubts:
        raise _partly_sure(layout, page, doubts)


def _partly_sure(
    layout: RecordLayout, page: TextResponse, doubts: Mapping[str, str]
) -> CorpusError:
    why = "; ".join(f"{doubt} {field}" for field, doubt in doubts.items())
    items = page.css(layout.items) if layout.items else []
    scope = Scope(page, items[0]) if items else Scope.of_page(page)
    choices = {field: choice for field, choice in layout.fields.items() if field not in doubts}
    sure = {field: choice.value(scope) for field, choice in choices.items() if choice}
    if not sure:
        return _unsure(why, page.url)
    example = json.dumps({"url": page.url} | sure | dict.fromkeys(doubts, "?"), ensure_ascii=False)
    return CorpusError(
        f"Sure of {', '.join(sure)}, but not of the rest: {why}. Nothing was written. Save this "
        f"line in a file, with {' and '.join(doubts)} as the page shows it in place of the ?, and "
        f"give that to `corpusmith learn`:\n{example}"
    )


def _states(source: str, field: str, value: object) -> bool:
    """Whether a module writes the value itself, and does not read it from the page."""
    written = f"[\"']{re.escape(value)}[\"']" if isinstance(value, str) else re.escape(repr(value))
    return bool(re.search(rf"{re.escape(field)}\W{{0,3}}[:=]\s*{written}\s*[,)}}\n]", source))


def _lasting_breaks(store: Store, name: str) -> list[Break]:
    drifts = {drift.extractor: drift for drift in drift_of(store)}
    if name not in drifts:
        raise CorpusError(f"No page was given to {name!r}.{suggest(name, drifts)}")
    breaks = [broken for broken in drifts[name].broken if broken.since and not broken.to]
    if not breaks:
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
        for row in store.find(PageRow, {"id": list({attempt.page for attempt in attempts})}):
            if row.url not in seen and (records := _last_records(store, row.url, name, since)):
                yield row, records
            seen.add(row.url)


def _last_records(store: Store, url: str, extractor: str, before: float) -> Records:
    same: list[Where] = [{"key": url_key(url)}, {"capture_of": url_hash(url)}]
    where = {
        "page": [page for (page,) in store.select(PageRow, ["id"], same)],
        "extractor": extractor,
    }
    versions = chain(
        *map(versions_in, [*store.find(OutputRow, where), *store.find(PastOutputRow, where)])
    )
    earlier = [version for version in versions if version.first_seen < before]
    last = max(
        (version.last_seen for version in earlier if version.last_seen < before), default=before
    )
    return [version.data for version in earlier if version.last_seen >= last]


def _values(
    record: dict[str, Any], given: dict[str, str | None], page: TextResponse, marks: dict[str, str]
) -> dict[str, Value]:
    """A number is spelt as the page has it, and its field's decimal mark is noted in `marks`."""
    values = {name: as_value(value) for name, value in record.items() if not given[name]}
    for name in values:
        if isinstance(record[name], int | float):
            text, marks[name] = _spelling_of(record[name], page, marks.get(name, ".,"))
            values[name] = text or values[name]
    return {name: value for name, value in values.items() if value}


def _spelling_of(number: float, page: TextResponse, marks: str) -> tuple[str, str]:
    """How the page writes it, and which of the possible decimal marks that leaves."""
    written = re.findall(pick.NUMBER, pick.text_of(page.selector))
    for mark in marks:
        for text in written:
            if pick.number(text, mark) == number:
                return text, marks if text.isdigit() else mark
    return "", marks


def _doubt(choice: Choice | None, examples: int, layout: RecordLayout) -> str:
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


def _unsure(why: str, page: str = "a page in the new layout") -> CorpusError:
    return CorpusError(
        f"Cannot be sure of the new layout: {why}. Nothing was written. Write one example record "
        f"for {page}, with its values as they are now, and give that to `corpusmith learn`."
    )
