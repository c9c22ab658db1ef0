"""What a replay has to process. These generators run on a thread of their own."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TypeVar

from cachetools import LRUCache

from corpusmith.dates import Span, iso, moment_of
from corpusmith.errors import CorpusError
from corpusmith.frontier.blacklist import Blacklist
from corpusmith.frontier.tickets import Purpose
from corpusmith.page import Status
from corpusmith.sources.capture import Capture, Task
from corpusmith.sources.cdx import COMMON_CRAWL_DATA, CdxIndex, Listed, fetch
from corpusmith.sources.inputs import InputFile, record_file, saved_page
from corpusmith.sources.stored import capture_of_body, stored_pages
from corpusmith.sources.streams import is_remote, read_blocks
from corpusmith.sources.warc import Damage, Lookup, Place, read_archive, reference
from corpusmith.stores.base import Range, Store, first
from corpusmith.stores.rows import ArchiveRow, BodyRow, Hold, PageRow, PayloadRow
from corpusmith.stores.thread import StoreThread
from corpusmith.urls import site_of, url_hash
from corpusmith.web import Client, Outage

T = TypeVar("T")

_BATCH = 20
_MOST_ATTEMPTS = 3
_OUTAGES_IN_A_ROW = 3
"""Fewer may be the fault of single captures, and not of the archive."""


Step = Task | ArchiveRow | CorpusError
"""An `ArchiveRow` is to be stored once all tasks before it are committed."""


def _batches(items: Iterable[T], size: int = _BATCH) -> Iterator[list[T]]:
    iterator = iter(items)
    while batch := list(islice(iterator, size)):
        yield batch


class Replay:
    def __init__(
        self,
        store: StoreThread,
        client: Client,
        span: Span,
        largest: int,
        data_url: str | None,
    ) -> None:
        self._store, self._client, self._span = store, client, span
        self._largest, self._data_url = largest, data_url
        self.counts = Counter[str]()
        self.reading = ""
        self._bodies = LRUCache[tuple[str, str], Capture](30_000_000, lambda c: len(c.body) + 1000)

    def of_sources(
        self, sources: Sequence[InputFile], url: str, date: datetime | None
    ) -> Iterator[Step]:
        for source in sources:
            self.reading = source.location
            try:
                if source.is_saved_page:
                    yield from self._tasks([saved_page(source, url, date, self._largest)])
                elif source.is_record_file:
                    yield from self._of_listed(
                        record_file(source.location, self._data_url or COMMON_CRAWL_DATA)
                    )
                else:
                    yield from self._of_archive(source.location)
            except CorpusError as error:
                yield error

    def of_index(self, index: str, pattern: str) -> Iterator[Step]:
        self.reading = index
        yield from self._of_listed(
            CdxIndex(self._client, index, self._data_url).search(pattern, self._span)
        )

    def _of_archive(self, file: str) -> Iterator[Step]:
        # A file that has changed, other dates or another size limit start it from the beginning.
        status = None if is_remote(file) else Path(file).stat()
        version = status and (status.st_size, status.st_mtime_ns)
        name = f"{file} {version} {self._span.since} {self._span.before} {self._largest}"
        if (start := self._store.wait(_start_of, name, file)) is None:
            self.counts["archives done before"] += 1
            return
        whole = True
        items = read_archive(
            start, lambda offset: read_blocks(file, offset, self._client), self._largest
        )
        for batch in _batches(items):
            captures = [item for item in batch if isinstance(item, Capture)]
            self._store.wait(_note_payloads, captures)
            yield from self._tasks(captures)
            for damage in (item for item in batch if isinstance(item, Damage)):
                # No progress is noted past it, so that the next replay reports it too.
                whole = False
                yield CorpusError(str(damage))
            if whole:
                yield ArchiveRow(name, captures[-1].place)
        if whole:
            yield ArchiveRow(name, None)

    def _of_listed(self, entries: Iterable[Listed | CorpusError]) -> Iterator[Step]:
        outages = 0
        for batch in _batches(entries):
            yield from (entry for entry in batch if isinstance(entry, CorpusError))
            listed = {id(entry.capture): entry for entry in batch if isinstance(entry, Listed)}
            undated = [
                entry.capture for entry in listed.values() if not entry.capture.date.timestamp()
            ]
            for capture in undated + self._wanted(
                [e.capture for e in listed.values() if e.capture not in undated]
            ):
                try:
                    # Each body costs a request, so it is kept for a rebuild.
                    yield from self._tasks([self._fetched(listed[id(capture)])], keep_body=True)
                    outages = 0
                except Outage as error:
                    if (outages := outages + 1) >= _OUTAGES_IN_A_ROW:
                        raise
                    yield error
                except CorpusError as error:
                    yield error

    def _fetched(self, listed: Listed) -> Capture:
        """An archive lists a page that did not change once for each visit, with one digest."""
        capture = listed.capture
        name = site_of(capture.url), capture.digest
        is_replayed = listed.bytes_range is None and len(capture.digest) > 1
        known = is_replayed and (self._bodies.get(name) or self._store.wait(_stored_like, capture))
        if known:
            return replace(capture, status=known.status, headers=known.headers, body=known.body)
        capture = fetch(self._client, listed, self._largest)
        if is_replayed and not capture.fault and len(capture.body) < self._bodies.maxsize / 2:
            self._bodies[name] = capture
        return capture

    def _wanted(self, captures: Sequence[Capture]) -> list[Capture]:
        """A site's policy files count whatever their date."""
        timely = [c for c in captures if c.date in self._span or c.policy_file]
        wanted: list[Capture] = self._store.wait(_unknown, timely)
        self.counts["outside the dates"] += len(captures) - len(timely)
        self.counts["known or blacklisted"] += len(timely) - len(wanted)
        return wanted

    def _tasks(self, captures: Sequence[Capture], keep_body: bool = False) -> Iterator[Task]:
        return (Task(Purpose.CAPTURE, c.row(), c, keep_body) for c in self._wanted(captures))

    def of_revisits(self) -> Iterator[Step]:
        """Revisit records whose original has been read by now, in this replay or an earlier one."""
        lookup = Lookup(partial(read_blocks, client=self._client), self._largest)
        for rows in stored_pages(self._store, {"status": Status.HELD, "hold": Hold.ORIGINAL}):
            places = self._store.wait(_originals, rows)
            for row in sorted(rows, key=lambda row: places.get(row.id, Place(""))):
                if row.id in places and (original := lookup.capture_at(places[row.id])):
                    row = replace(row, hold=None, place=original.place, digest=original.digest)
                    yield Task(
                        Purpose.CAPTURE, row, replace(original, date=moment_of(row.crawl_date or 0))
                    )
                else:
                    self.counts["revisits without their original"] += 1


def _start_of(store: Store, name: str, file: str) -> Place | None:
    """Where to read on: at the first capture whose extraction failed, or else where it stopped."""
    if (progress := first(store, ArchiveRow, {"name": name})) is None:
        return Place(file)
    prefix = json.dumps([file])[:-1]
    failed = {
        "status": Status.FAILED,
        "place": Range(above=f"{prefix},", at_most=f"{prefix}-"),
        "failures": Range(at_most=_MOST_ATTEMPTS - 1),
    }
    places = [
        place for place, tried in store.select(PageRow, ["place", "extractor"], failed) if tried
    ]
    return min(map(Place.load, filter(None, [progress.place, *places])), default=None)


def _stored_like(store: Store, capture: Capture) -> Capture | None:
    """An earlier capture of the same URL with the same payload."""
    page = first(store, PageRow, {"capture_of": url_hash(capture.url), "digest": capture.digest})
    body = first(store, BodyRow, {"id": page.id}) if page else None
    return capture_of_body(page, body) if page and body else None


def _originals(store: Store, revisits: Sequence[PageRow]) -> dict[int, Place]:
    names = [(row.id, name) for row in revisits for name in reversed((row.digest or "").split())]
    wanted = {"reference": list({name for _, name in names})}
    places = {row.reference: Place.load(row.place) for row in store.find(PayloadRow, wanted)}
    return {page: places[name] for page, name in names if name in places}


def _unknown(store: Store, captures: Sequence[Capture]) -> list[Capture]:
    """Known captures only have their place brought up to date, in case their archive has moved."""
    by_key = {capture.row().key: capture for capture in captures}
    for row in store.find(PageRow, {"key": list(by_key)}):
        if row.status != Status.FAILED:
            capture = by_key.pop(row.key)
            if (
                capture.body
                and capture.place not in (None, row.place)
                and not is_remote(Place.load(capture.place).file)
            ):
                store.update(PageRow, {"id": row.id}, {"place": capture.place})
    forbidden = Blacklist(store).covered(capture.url for capture in by_key.values())
    return [capture for capture in by_key.values() if capture.url not in forbidden]


def _note_payloads(store: Store, captures: Sequence[Capture]) -> None:
    places = {
        name: capture.place
        for capture in captures
        if capture.body and capture.place
        for name in (capture.digest, reference(capture.url, iso(capture.date)), capture.record_id)
        if name
    }
    if places:
        store.transact(lambda: store.put([PayloadRow(*pair) for pair in places.items()]))
