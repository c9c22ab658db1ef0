"""The rows of each export, streamed from the store."""

import json
import sqlite3
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import chain
from typing import Any

import pyoxigraph as ox

from corpusmith.corpus.edit.outputs import RecordVersion, versions_in
from corpusmith.corpus.read.duplicates import NearDuplicates
from corpusmith.corpus.read.finding import FoundSentence, find_labelled
from corpusmith.corpus.read.pages import Content, contents_of
from corpusmith.exports import columns
from corpusmith.exports.columns import ExportRow, columns_of
from corpusmith.exports.document_rows import document_rows, sentence_rows
from corpusmith.exports.selection import Provenance, Selection, index_range
from corpusmith.exports.shapes import Shape
from corpusmith.stores.base import Range, Store, chunks, chunks_by
from corpusmith.stores.rows import LabelRow, OutputRow, PageRow, PastOutputRow
from corpusmith.text.identity import sentence_key
from corpusmith.urls.iris import absolute_iri
from corpusmith.values.dates import Span, iso, moment_of


def selected_pages(store: Store, selection: Selection) -> Iterator[list[PageRow]]:
    batches: Iterable[list[PageRow]]
    if selection.hosts:
        hosts = dict.fromkeys(selection.hosts)
        batches = (rows for host in hosts for rows in chunks(store, PageRow, {"host": host}, 100))
    elif selection.span != Span():
        batches = chunks_by(store, PageRow, "crawl_date", index_range(selection.span), 100)
    else:
        batches = chunks(
            store, PageRow, {"status": selection["status"]} if selection["status"] else {}, 100
        )
    for rows in batches:
        yield [row for row in rows if selection.takes_page(row)]


def _originals(store: Store, takes: Callable[[list[PageRow]], list[PageRow]]) -> dict[int, str]:
    """Map each near-duplicate among the pages that `takes` picks to its earliest copy's URL."""
    with NearDuplicates() as index:
        return {
            row.id: original
            for rows in chunks_by(store, PageRow, "crawl_date", Range(), 100)
            for row, content in _with_contents(store, takes(rows))
            if (original := index.original_of(row.url, content.text))
        }


def _with_contents(store: Store, rows: Sequence[PageRow]) -> Iterator[tuple[PageRow, Content]]:
    contents = contents_of(store, (row.id for row in rows))
    return ((row, contents.get(row.id) or Content()) for row in rows)


def page_rows(store: Store, selection: Selection) -> Iterator[ExportRow]:
    def with_sentences(rows: Sequence[PageRow]) -> Iterator[tuple[PageRow, Content, list[str]]]:
        for row, content in _with_contents(store, rows):
            kept = [
                sentence.text
                for sentence in content.sentences
                if selection.takes_sentence(sentence)
            ]
            if kept or not selection.asks_about("sentence"):
                yield row, content, kept

    def takes(rows: list[PageRow]) -> list[PageRow]:
        return [row for row, _, _ in with_sentences(list(filter(selection.takes_page, rows)))]

    originals = _originals(store, takes)
    for rows in selected_pages(store, selection):
        ids = [row.parent for row in rows if row.parent]
        parents = dict(store.select(PageRow, ["id", "url"], {"id": ids}))
        for row, content, kept in with_sentences(rows):
            if selection["near_duplicates"] or row.id not in originals:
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
                    "duplicate_of": originals.get(row.id),
                }


def rejected_rows(store: Store, selection: Selection) -> Iterator[ExportRow]:
    rows = _all_rejected(store, selection)
    return rows if selection["repeats"] else _first_of_each(rows)


def _first_of_each(rows: Iterable[ExportRow]) -> Iterator[ExportRow]:
    """A temporary database notes their ids, which may not fit in memory."""
    with closing(sqlite3.connect("", check_same_thread=False)) as scratch:
        scratch.execute("CREATE TABLE seen (id PRIMARY KEY) WITHOUT ROWID")
        for row in rows:
            if scratch.execute("INSERT OR IGNORE INTO seen VALUES (?)", [row["id"]]).rowcount:
                yield row


def _all_rejected(store: Store, selection: Selection) -> Iterator[ExportRow]:
    for rows in selected_pages(store, selection):
        for row, content in _with_contents(store, rows):
            for sentence in content.rejected:
                if selection.takes_sentence(sentence):
                    detected = sentence.is_identified
                    yield {
                        "text": sentence.text,
                        "rule": sentence.rule,
                        "language": sentence.language if detected else None,
                        "probability": sentence.probability if detected else None,
                        "url": row.url,
                        "crawl_date": iso(row.crawl_date or 0),
                        "id": sentence_key(sentence.text).hex(),
                    }


def label_rows(store: Store, selection: Selection) -> Iterator[ExportRow]:
    for labels in chunks(store, LabelRow, {}):
        sentences = find_labelled(store, labels)
        ids = [sentence.page for sentence in sentences.values()]
        pages = {
            row.id: Provenance(row.url, row.crawl_date) for row in store.find(PageRow, {"id": ids})
        }
        for row in labels:
            labelled = sentences.get(row.key)
            source = pages[labelled.page] if labelled else Provenance("", None)
            if selection.takes_source(source) and selection.wanted.takes(row.label):
                yield _label_row(row, labelled, source.url)


def _label_row(row: LabelRow, labelled: FoundSentence | None, url: str) -> ExportRow:
    return {
        "id": row.key.hex(),
        "label": row.label,
        "text": labelled.sentence.text if labelled else None,
        "url": url or None,
        "detected": row.language,
        "probability": row.probability,
        "queue": row.queue or None,
        "date": iso(row.date),
    }


def selected_outputs(
    store: Store, selection: Selection, kind: str, table: type[OutputRow] = OutputRow
) -> Iterator[tuple[PageRow, OutputRow]]:
    """The outputs that have a `kind`: "record" or "statement"."""
    where: dict[str, Any] = {f"{kind}_count": Range(above=0)}
    if selection["extractor"]:
        where["extractor"] = selection["extractor"]

    def outputs_of(pages: Sequence[PageRow]) -> Iterator[tuple[PageRow, OutputRow]]:
        by_id = {page.id: page for page in pages}
        for output in store.find(table, {"page": list(by_id), **where}, " ".join(table.KEY)):
            page = by_id[output.page]
            if kind == "record":
                is_taken = any(_was_seen(version, selection) for version in versions_in(output))
            else:
                is_taken = selection.takes_source(Provenance(page.url, output.date))
            if is_taken:
                yield page, output

    copies: Collection[int] = ()
    if not selection["near_duplicates"]:
        copies = _originals(
            store, lambda rows: list({page.id: page for page, _ in outputs_of(rows)}.values())
        )
    batches = _with_outputs(store, table)
    # A statement can be older than its page's last visit, but never newer.
    since = selection.span.since if kind == "statement" else None
    if selection.hosts or since:
        batches = selected_pages(store, Selection(host=selection["host"], since=since))
    for pages in batches:
        yield from outputs_of([page for page in pages if page.id not in copies])


def _with_outputs(store: Store, table: type[OutputRow]) -> Iterator[list[PageRow]]:
    where = {"page": Range()}
    while ids := [number for (number,) in store.select(table, ["page"], where, "page", 100)]:
        yield store.find(PageRow, {"id": list(set(ids))})
        where = {"page": Range(above=ids[-1])}


def _was_seen(version: RecordVersion, selection: Selection) -> bool:
    """Whether its time overlaps the selection's dates."""
    since = selection.span.since
    before = selection.span.before
    is_over = since and moment_of(version.last_seen) < since
    return not (is_over or (before and moment_of(version.first_seen) >= before))


def record_rows(store: Store, selection: Selection) -> Iterator[ExportRow]:
    def dated(table: type[OutputRow]) -> Iterator[tuple[float, ExportRow]]:
        for page, output in selected_outputs(store, selection, "record", table):
            for version in versions_in(output):
                if _was_seen(version, selection):
                    yield (
                        version.first_seen,
                        {
                            "url": page.url,
                            "crawl_date": iso(version.first_seen),
                            "last_seen": iso(version.last_seen),
                            "extractor": output.extractor,
                            "data": version.data,
                        },
                    )

    if selection["history"]:
        return _oldest_first(chain(dated(PastOutputRow), dated(OutputRow)))
    return (row for _, row in dated(OutputRow))


def _oldest_first(rows: Iterable[tuple[float, ExportRow]]) -> Iterator[ExportRow]:
    """A temporary database sorts them, since they may not fit in memory."""
    with closing(sqlite3.connect("", check_same_thread=False)) as scratch:
        scratch.execute("CREATE TABLE rows (date, row)")
        scratch.executemany(
            "INSERT INTO rows VALUES (?, ?)", ((rank, json.dumps(row)) for rank, row in rows)
        )
        for (row,) in scratch.execute("SELECT row FROM rows ORDER BY date, rowid"):
            yield json.loads(row)


def statement_rows(store: Store, selection: Selection) -> Iterator[ExportRow]:
    def name(node: Any) -> str:
        return str(node if isinstance(node, ox.BlankNode) else node.value)

    for page, output in selected_outputs(store, selection, "statement"):
        for statement in ox.parse(output.statements, ox.RdfFormat.N_TRIPLES):
            literal = statement.object if isinstance(statement.object, ox.Literal) else None
            yield {
                "subject": name(statement.subject),
                "predicate": name(statement.predicate),
                "object": name(statement.object),
                "datatype": None if literal is None else literal.datatype.value,
                "language": None if literal is None else literal.language,
                "graph": graph_of(page),
                "url": page.url,
                "crawl_date": iso(output.date),
                "extractor": output.extractor,
            }


def graph_of(page: PageRow) -> str:
    """The name of the graph that holds a page's statements."""
    if page.capture_of is None:
        return absolute_iri(page.url)
    return f"urn:corpusmith:capture:{moment_of(page.crawl_date or 0):%Y%m%d%H%M%S}:{page.key.hex()}"


@dataclass(frozen=True)
class ExportTable:
    """The rows and the columns of one kind of export."""

    rows: Callable[[Store, Selection], Iterator[ExportRow]]
    columns: Mapping[str, Shape]


TABLES = {
    "sentences": ExportTable(sentence_rows, columns_of(columns.SentenceColumns)),
    "documents": ExportTable(document_rows, columns_of(columns.DocumentColumns)),
    "pages": ExportTable(page_rows, columns_of(columns.PageColumns)),
    "records": ExportTable(record_rows, columns_of(columns.RecordColumns)),
    "statements": ExportTable(statement_rows, columns_of(columns.StatementColumns)),
    "rejected": ExportTable(rejected_rows, columns_of(columns.RejectedColumns)),
    "labels": ExportTable(label_rows, columns_of(columns.LabelColumns)),
}
