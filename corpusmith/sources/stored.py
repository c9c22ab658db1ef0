"""The pages of a store, as a rebuild takes them."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from corpusmith.corpus.read.pages import versions_shown
from corpusmith.corpus.runs.first_look import mined_files
from corpusmith.encoding.compression import decompress
from corpusmith.errors import CorpusError
from corpusmith.extraction.gathering import documents_of_item
from corpusmith.frontier.tickets import Purpose
from corpusmith.identity.evidence import Rank
from corpusmith.sources.capture import Capture, ReplayTask, StoredItem
from corpusmith.sources.inputs import Source
from corpusmith.sources.places import FilePlace
from corpusmith.sources.reading import Lookup, Reader
from corpusmith.sources.streams import is_remote, local_file
from corpusmith.stores.base import Range, Store, Where, chunks, first
from corpusmith.stores.rows import BodyRow, OutputRow, PageRow, Row, TextRow
from corpusmith.stores.thread import StoreThread
from corpusmith.stores.versions import Version, unpack_text
from corpusmith.values.dates import moment_of
from corpusmith.values.documents import Document
from corpusmith.values.page import Page, Record, Status, Triple, Via

NOT_AT_HAND = "bodies not at hand"
_BODIES_A_READ = 16
_MOST_MISSING = 0.01
_WORTH_ANOTHER_TRY = (Status.FAILED, Status.INVALID, Status.UNKNOWN_SCHEMA)


def stored_pages(store: StoreThread, where: Where) -> Iterator[list[PageRow]]:
    onward = {**where, "id": Range(above=0)}
    while rows := store.wait(lambda opened: opened.find(PageRow, onward, "id", 2000)):
        yield rows
        onward["id"] = Range(above=rows[-1].id)


def rebuild_tasks(
    store: StoreThread, status: str | None, largest: int, counts: Counter[str]
) -> Iterator[ReplayTask | StoredItem]:
    """Yield every page whose body is at hand, and count the others."""
    lookup = Lookup(Reader(None, largest))

    def tasks_for(
        row: PageRow, body: BodyRow | None, has_text: bool
    ) -> Iterator[ReplayTask | StoredItem]:
        if row.via == Via.ITEM:
            if has_text:
                yield StoredItem(row, store.wait(_page_of_item, row))
        elif capture := capture_of(row, body, lookup):
            yield ReplayTask(Purpose.REBUILD, row, capture)
        elif has_text and row.redacted:
            yield StoredItem(row, store.wait(_page_without_body, row))
        elif why := _why_left_out(row, has_text):
            counts[why] += 1

    for rows in stored_pages(
        store, {"crawl_date": Range()} | ({"status": status} if status else {})
    ):
        ids = [row.id for row in rows]
        with_content = store.wait(_ids_in, TextRow, ids)
        rows.sort(key=lambda row: FilePlace.load(row.place) if row.place else FilePlace(""))
        for row, body in _with_bodies(store, rows):
            yield from tasks_for(row, body, row.id in with_content)


def _with_bodies(
    store: StoreThread, rows: list[PageRow]
) -> Iterator[tuple[PageRow, BodyRow | None]]:
    with_body = store.wait(_ids_in, BodyRow, [row.id for row in rows])
    for start in range(0, len(rows), _BODIES_A_READ):
        some = rows[start : start + _BODIES_A_READ]
        ids = [row.id for row in some if row.id in with_body]
        bodies = store.wait(_bodies_of, ids) if ids else {}
        yield from ((row, bodies.get(row.id)) for row in some)


def _bodies_of(store: Store, ids: list[int]) -> dict[int, BodyRow]:
    return {body.id: body for body in store.find(BodyRow, {"id": ids})}


def _why_left_out(row: PageRow, has_content: bool) -> str | None:
    """For a page whose body is not at hand. None if it never had one worth reading."""
    if has_content:
        return NOT_AT_HAND
    if row.passed_over:
        return "passed over and not at hand, so replay their files again"
    if row.extractor and row.status in _WORTH_ANOTHER_TRY:
        return f"{row.status} pages without a body"
    return None


def _out_of_reach(places: Sequence[str | None]) -> int:
    files = Counter(place and FilePlace.load(place).file for place in places)
    return sum(count for file, count in files.items() if not (file and _is_at_hand(file)))


def refuse_without_bodies(store: Store) -> None:
    """For a change that a rebuild is to apply, which needs nearly all pages at hand."""
    total = missing = 0
    for rows in chunks(store, PageRow, {"status": Status.EXTRACTED, "redacted": False}):
        with_text = _ids_in(store, TextRow, [row.id for row in rows])
        without_body = with_text - _ids_in(store, BodyRow, list(with_text))
        places = [row.place for row in rows if row.id in without_body and row.via != Via.ITEM]
        missing += _out_of_reach(places)
        total += len(with_text)
    if missing > _MOST_MISSING * total:
        raise CorpusError(
            f"{missing:,} of the {total:,} pages cannot be read again, so nothing was changed. The "
            "store keeps no bodies for them (CORPUS_KEEP_BODIES), or their archives are not on "
            "disk. Crawl them again with their bodies, or put the archives back."
        )


def _is_at_hand(file: str) -> bool:
    return not is_remote(file) and local_file(file).is_file()


def mined_sources(store: Store, counts: Counter[str]) -> list[Source]:
    """The files on disk in which captures were passed over. The others are counted."""
    sources = list(dict.fromkeys(Source.load(row.source) for row in mined_files(store)))
    at_hand = [source for source in sources if _is_at_hand(source.file)]
    counts["mined files that are not at hand, so replay them again"] = len(sources) - len(at_hand)
    return at_hand


def _page_of_item(store: Store, row: PageRow) -> Page:
    """An item of a project's own spider has no body, but its text and its record are stored."""
    page = _with_text_and_records(store, row)
    if page.records:
        page.documents = documents_of_item(page.records[0].data, page.text, page.url)
    return page


def _with_text_and_records(store: Store, row: PageRow) -> Page:
    [(packed,)] = store.select(TextRow, ["compressed"], {"id": row.id})
    page = Page(row.url, moment_of(row.crawl_date or 0), text=unpack_text(packed))
    page.extractor = row.extractor
    page.results = {row.extractor: Status.EXTRACTED}
    for output in store.find(OutputRow, {"page": row.id}):
        page.records += [Record(output.extractor, data) for data in json.loads(output.records)]
    return page


def _page_without_body(store: Store, row: PageRow) -> Page:
    """`forget` had to give up its body, so the documents that are left stand in for that."""
    page = _with_text_and_records(store, row)
    page.crawl_date = moment_of(store.select(TextRow, ["date"], {"id": row.id})[0][0])
    page.documents = [
        _document_of(version)
        for version in versions_shown(store, [row.id])
        if not version.row.is_unfiled
    ]
    page.title = row.title
    page.route = row.route
    page.tdm_allowed = row.tdm_allowed
    page.results = dict.fromkeys(row.extractor.split(","), Status.EXTRACTED)
    for output in store.find(OutputRow, {"page": row.id}):
        terms = (
            line.removesuffix(" .").split(" ", 2) for line in output.statements.split("\n") if line
        )
        page.statements += [Triple(output.extractor, *term) for term in terms]
    return page


def _document_of(version: Version) -> Document:
    row = version.row
    facts = row.kind, row.title, row.author, row.published, row.licence, row.link, row.number
    text = version.as_extracted or version.text
    is_copy = row.rank == Rank.COPY
    document = Document(text, *facts, version.quoted, is_copy=is_copy, signature=version.signature)
    document.headings, document.code = (_lines_under(rule, version) for rule in ("heading", "code"))
    return document


def _lines_under(rule: str, version: Version) -> list[str]:
    """The paragraphs whose sentences were all dropped under this rule."""
    return [
        "".join(part if isinstance(part, str) else part.text for part in parts)
        for parts in version.paragraphs()
        if {part.rule for part in parts if not isinstance(part, str)} == {rule}
    ]


def _ids_in(store: Store, table: type[Row], ids: list[int]) -> set[int]:
    return {number for (number,) in store.select(table, ["id"], {"id": ids})}


class StoredCaptures:
    """Reads the bodies of stored pages, one at a time."""

    def __init__(self, store: StoreThread, largest: int) -> None:
        self._store = store
        self._lookup = Lookup(Reader(None, largest))

    def of(self, row: PageRow) -> Capture | None:
        return capture_of(row, self._store.wait(first, BodyRow, {"id": row.id}), self._lookup)


def capture_of(row: PageRow, body: BodyRow | None, lookup: Lookup) -> Capture | None:
    """From its body in the store, or else from its archive."""
    return capture_of_body(row, body) if body else _of_archive(row, lookup)


def capture_of_body(page: PageRow, body: BodyRow) -> Capture:
    headers = [(name, value) for name, value in json.loads(body.headers)]
    date = moment_of(body.date)
    data = decompress(body.compressed)
    return Capture(page.url, date, "", page.place, body.status, headers, data)


def _of_archive(row: PageRow, lookup: Lookup) -> Capture | None:
    if not row.place:
        return None
    place = FilePlace.load(row.place)
    date = moment_of(row.crawl_date or 0)
    capture = lookup.capture_at(place)
    if capture is None or not capture.body:
        return None
    # One that was taken for incomplete may have been stored without the digest of its payload.
    was_unread = row.status == Status.FAILED and (capture.url, capture.date) == (row.url, date)
    return replace(capture, date=date) if capture.digest == row.digest or was_unread else None
