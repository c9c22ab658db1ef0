"""The rows of each export, streamed from the store."""

import heapq
import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, TypeVar

from corpusmith.corpus.duplicates import NearDuplicates
from corpusmith.corpus.packing import Content
from corpusmith.dates import Span, iso, moment_of
from corpusmith.hashing import digest
from corpusmith.iris import absolute_iri
from corpusmith.page import UNKNOWN
from corpusmith.stores.base import Range, Store, chunks
from corpusmith.stores.rows import ContentRow, OutputRow, PageRow, SentenceRow

T = TypeVar("T")
ExportRow = dict[str, Any]


@dataclass(frozen=True)
class Selection:
    languages: Sequence[str] = ()
    hosts: Sequence[str] = ()
    span: Span = field(default_factory=Span)
    min_probability: float = 0
    new_since: datetime | None = None
    status: str | None = None
    extractor: str | None = None
    boilerplate: bool = True
    near_duplicates: bool = True
    sample: int | None = None
    seed: int = 0

    def takes_page(self, host: str, date: float | None) -> bool:
        if self.hosts and host not in self.hosts:
            return False
        if self.span.since or self.span.before:
            return date is not None and moment_of(date) in self.span
        return True

    def takes_sentence(self, language: str, probability: float) -> bool:
        return (
            not self.languages or language in self.languages
        ) and probability >= self.min_probability

    def draw(self, items: Iterable[T], identity: Callable[[T], str]) -> Iterable[T]:
        """The same seed draws the same sample, whatever order the store has its rows in."""
        if self.sample is None:
            return items
        chosen = heapq.nsmallest(
            self.sample, enumerate(items), lambda pair: digest(f"{self.seed} {identity(pair[1])}")
        )
        return [item for _, item in sorted(chosen, key=lambda pair: pair[0])]


def _pages_by_id(store: Store, ids: Iterable[int]) -> dict[int, PageRow]:
    return {row.id: row for row in store.find(PageRow, {"id": list(set(ids))})}


def _copies(store: Store, selection: Selection) -> set[int]:
    """The pages to leave out as near-duplicates."""
    if selection.near_duplicates:
        return set()
    with NearDuplicates() as index:
        rows = (row for chunk in chunks(store, ContentRow, {}, 100) for row in chunk)
        return {
            row.id
            for row in rows
            if index.original_of(str(row.id), Content.unpack(row.compressed).text)
        }


def sentence_rows(store: Store, selection: Selection) -> Iterator[ExportRow]:
    copies = _copies(store, selection)
    where = {"added": Range(above=selection.new_since.timestamp())} if selection.new_since else {}
    for rows in chunks(store, SentenceRow, where, 5000):
        found = store.select(
            PageRow, ["id", "url", "host"], {"id": list({row.page for row in rows})}
        )
        pages = {number: (url, host) for number, url, host in found}
        dates = {date: iso(date) for date in {row.crawl_date for row in rows}}
        for row in rows:
            # A page can go while the export runs, and its sentences with it.
            if (
                row.page not in pages
                or row.page in copies
                or (row.boilerplate and not selection.boilerplate)
            ):
                continue
            url, host = pages[row.page]
            if selection.takes_sentence(row.language, row.probability) and selection.takes_page(
                host, row.crawl_date
            ):
                yield {
                    "id": row.key.hex(),
                    "text": row.text,
                    "language": row.language,
                    "probability": row.probability,
                    "url": url,
                    "crawl_date": dates[row.crawl_date],
                    "occurrences": row.occurrences,
                    "boilerplate": row.boilerplate,
                }


def selected_pages(store: Store, selection: Selection) -> Iterator[list[PageRow]]:
    for rows in chunks(
        store, PageRow, {"status": selection.status} if selection.status else {}, 100
    ):
        yield [
            row
            for row in rows
            if selection.takes_page(row.host, row.crawl_date)
            and selection.extractor in (None, *row.extractor.split(","))
        ]


def _with_contents(store: Store, rows: Sequence[PageRow]) -> Iterator[tuple[PageRow, Content]]:
    packed = dict(store.select(ContentRow, ["id", "compressed"], {"id": [row.id for row in rows]}))
    for row in rows:
        yield row, Content.unpack(packed[row.id]) if row.id in packed else Content("", [], [])


def page_rows(store: Store, selection: Selection) -> Iterator[ExportRow]:
    with NearDuplicates() as index:
        for rows in selected_pages(store, selection):
            parents = dict(
                store.select(
                    PageRow, ["id", "url"], {"id": [row.parent for row in rows if row.parent]}
                )
            )
            for row, content in _with_contents(store, rows):
                kept = [
                    s.text
                    for s in content.sentences
                    if selection.takes_sentence(s.language, s.probability)
                ]
                if not kept and (selection.languages or selection.min_probability):
                    continue
                original = index.original_of(row.url, content.text)
                if selection.near_duplicates or not original:
                    yield {
                        "url": row.url,
                        "crawl_date": iso(row.crawl_date) if row.crawl_date is not None else None,
                        "status": row.status,
                        "reason": row.reason,
                        "extractor": row.extractor or None,
                        "title": row.title,
                        "text": content.text,
                        "sentences": kept,
                        "parent": parents.get(row.parent),
                        "depth": row.depth,
                        "graph": graph_of(row),
                        "duplicate_of": original,
                    }


def rejected_rows(store: Store, selection: Selection) -> Iterator[ExportRow]:
    for rows in selected_pages(store, selection):
        for row, content in _with_contents(store, rows):
            for sentence in sorted(content.rejected, key=lambda sentence: sentence.position):
                if selection.takes_sentence(sentence.language, sentence.probability):
                    detected = sentence.language != UNKNOWN
                    yield {
                        "text": sentence.text,
                        "rule": sentence.rule,
                        "language": sentence.language if detected else None,
                        "probability": sentence.probability if detected else None,
                        "url": row.url,
                        "crawl_date": iso(row.crawl_date or 0),
                    }


def selected_outputs(store: Store, selection: Selection) -> Iterator[tuple[PageRow, OutputRow]]:
    copies = _copies(store, selection)
    for outputs in chunks(
        store, OutputRow, {"extractor": selection.extractor} if selection.extractor else {}, 100
    ):
        pages = _pages_by_id(store, (output.page for output in outputs))
        for output in outputs:
            page = pages.get(output.page)
            if page and page.id not in copies and selection.takes_page(page.host, output.date):
                yield page, output


def record_rows(store: Store, selection: Selection) -> Iterator[ExportRow]:
    for page, output in selected_outputs(store, selection):
        for data in json.loads(output.records):
            yield {
                "url": page.url,
                "crawl_date": iso(output.date),
                "extractor": output.extractor,
                "data": data,
            }


def graph_of(page: PageRow) -> str:
    """The name of the graph that holds a page's statements."""
    if page.capture_of is None:
        return absolute_iri(page.url)
    return f"urn:corpusmith:capture:{moment_of(page.crawl_date or 0):%Y%m%d%H%M%S}:{page.key.hex()}"


@dataclass(frozen=True)
class Table:
    rows: Callable[[Store, Selection], Iterator[ExportRow]]
    columns: Mapping[str, type]


def _columns(names: str, **others: type) -> dict[str, type]:
    return {name: others.get(name, str) for name in names.split()}


TABLES = {
    "sentences": Table(
        sentence_rows,
        _columns(
            "id text language probability url crawl_date occurrences boilerplate",
            probability=float,
            occurrences=int,
            boilerplate=bool,
        ),
    ),
    "pages": Table(
        page_rows,
        _columns(
            "url crawl_date status reason extractor title text sentences parent depth graph "
            "duplicate_of",
            sentences=list,
            depth=int,
        ),
    ),
    "records": Table(record_rows, _columns("url crawl_date extractor data", data=dict)),
    "rejected": Table(
        rejected_rows, _columns("text rule language probability url crawl_date", probability=float)
    ),
}
