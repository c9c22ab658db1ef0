"""What a replay has to process. These generators run on a thread of their own."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import islice

from cachetools import LRUCache

from corpusmith.corpus.first_look import Look, needs_another_look, was_passed_over
from corpusmith.dates import Span, iso, moment_of
from corpusmith.errors import CorpusError
from corpusmith.frontier.blacklist import Blacklist
from corpusmith.frontier.tickets import Purpose
from corpusmith.http.client import Client, Outage
from corpusmith.page import Status
from corpusmith.sources.capture import Capture, Step, Task
from corpusmith.sources.cdx import COMMON_CRAWL_DATA, CdxIndex, Listed, fetch
from corpusmith.sources.formats.files import Origin
from corpusmith.sources.formats.kinds import Kind
from corpusmith.sources.formats.warc import reference
from corpusmith.sources.inputs import (
    InputFile,
    is_record_file,
    record_file,
    with_listed_files,
)
from corpusmith.sources.places import Damage, Place
from corpusmith.sources.reading import Lookup, Reader
from corpusmith.sources.stored import capture_of_body, stored_pages
from corpusmith.sources.streams import is_remote, local_file
from corpusmith.stores.base import Range, Store, first
from corpusmith.stores.rows import ArchiveRow, BodyRow, Hold, PageRow, PayloadRow
from corpusmith.stores.thread import StoreThread
from corpusmith.urls.parsing import redact, site_of, url_hash

_BATCH = 64
_BATCH_BYTES = 3_000_000
_LISTED_BATCH = 20
_DATASETS = (Kind.JSON_LINES, Kind.PARQUET)
_MOST_ATTEMPTS = 3
_MOST_DAMAGE_NAMED = 20
_OUTAGES_IN_A_ROW = 3
"""Fewer may be the fault of single captures or files, and not of the archive."""


@dataclass(frozen=True)
class Options:
    span: Span
    largest: int
    data_url: str | None = None
    url: str = ""
    date: datetime | None = None
    columns: str = ""
    look: Look | None = None
    """What the captures are looked through for, if they get a first look."""


def _batches(items: Iterable[Capture | Damage]) -> Iterator[list[Capture | Damage]]:
    """What was read before an error still comes out."""
    batch: list[Capture | Damage] = []
    size = 0
    try:
        for item in items:
            batch.append(item)
            size += len(item.body) if isinstance(item, Capture) else 0
            if len(batch) >= _BATCH or size >= _BATCH_BYTES:
                yield batch
                batch, size = [], 0
    except CorpusError:
        yield batch
        raise
    yield batch


class Replay:
    def __init__(self, store: StoreThread, client: Client, options: Options) -> None:
        self._store, self._client, self._options = store, client, options
        self._span, self._largest, self._data_url = options.span, options.largest, options.data_url
        self.counts = Counter[str]()
        self.reading = ""
        self._reader = Reader(client, options.largest, self.counts)
        self._bodies = LRUCache[tuple[str, str], Capture](30_000_000, lambda c: len(c.body) + 1000)

    def of_sources(self, sources: Sequence[InputFile]) -> Iterator[Step]:
        outages = 0
        for source in with_listed_files(sources, self._client, self._data_url):
            self.reading = redact(source.location)
            try:
                yield from self._of_source(source)
                outages = 0
            except CorpusError as error:
                outages = outages + 1 if isinstance(error, Outage) else 0
                if outages >= _OUTAGES_IN_A_ROW:
                    raise
                yield error

    def _of_source(self, source: InputFile) -> Iterator[Step]:
        location, reader = source.location, self._reader
        origin = Origin(location, source.name, self._options.url, self._options.date)
        kind = reader.kind_of(location)
        is_local_lines = kind is Kind.JSON_LINES and not is_remote(location)
        if is_local_lines and is_record_file(reader.start_of(location)):
            yield from self._of_listed(record_file(location, self._data_url or COMMON_CRAWL_DATA))
        elif kind is Kind.WACZ:
            for archive in reader.archives_in(location):
                yield from self._of_file(Kind.ARCHIVE, Origin(archive))
        elif kind in (Kind.HTML, Kind.PDF):
            captures = reader.captures(kind, Place(location), origin)
            yield from self._tasks([each for each in captures if isinstance(each, Capture)])
        else:
            yield from self._of_file(kind, origin)

    def of_index(self, index: str, pattern: str) -> Iterator[Step]:
        self.reading = index
        yield from self._of_listed(
            CdxIndex(self._client, index, self._data_url).search(pattern, self._span)
        )

    def _of_file(self, kind: Kind, origin: Origin) -> Iterator[Step]:
        # A file that has changed, or other options, start it from the beginning.
        file, options = origin.location, self._options
        status = None if is_remote(file) else local_file(file).stat()
        version = status and (status.st_size, status.st_mtime_ns)
        name = f"{file} {version} {self._span.since} {self._span.before} {self._largest}"
        if kind is not Kind.ARCHIVE:
            name += f" {options.columns} {options.url} {options.date}"
        first_place = Place(file, columns=options.columns if kind in _DATASETS else "")
        start = self._store.wait(_start_of, name, first_place)
        if start and options.look:  # What was read in full needs no look.
            name += f" {options.look.signature}"
            start = self._store.wait(_start_of, name, start)
        if start is None:
            self.counts["archives done before"] += 1
            return
        damaged = 0
        for batch in _batches(self._reader.captures(kind, start, origin)):
            captures = [item for item in batch if isinstance(item, Capture)]
            # Under a first look, only those that pass it are noted, which saves most of the space.
            unseen = [c for c in captures if not options.look or c.date not in self._span]
            self._store.wait(note_payloads, unseen)
            yield from self._tasks(captures)
            for damage in (item for item in batch if isinstance(item, Damage)):
                if (damaged := damaged + 1) <= _MOST_DAMAGE_NAMED:
                    yield CorpusError(str(damage))
                else:
                    self.counts["further damaged places"] += 1
            # No progress is noted past damage, so that the next replay reports it too.
            if captures and not damaged:
                yield ArchiveRow(name, captures[-1].place)
        if not damaged:
            yield ArchiveRow(name, None)

    def _of_listed(self, entries: Iterable[Listed | CorpusError]) -> Iterator[Step]:
        outages = 0
        unread = iter(entries)
        while batch := list(islice(unread, _LISTED_BATCH)):
            yield from (entry for entry in batch if isinstance(entry, CorpusError))
            listed = {id(entry.capture): entry for entry in batch if isinstance(entry, Listed)}
            undated = [
                entry.capture for entry in listed.values() if not entry.capture.date.timestamp()
            ]
            dated = [entry.capture for entry in listed.values() if entry.capture not in undated]
            for capture in undated + [task.capture for task in self._tasks(dated)]:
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

    def _tasks(self, captures: Sequence[Capture], keep_body: bool = False) -> list[Task]:
        """For those that are new. A site's policy files count whatever their date."""
        timely = [c for c in captures if c.date in self._span or c.policy_file]
        tasks = [Task(Purpose.CAPTURE, capture.row(), capture, keep_body) for capture in timely]
        wanted: list[Task] = self._store.wait(_unknown, tasks, self._options.look)
        self.counts["outside the dates"] += len(captures) - len(timely)
        self.counts["known or blacklisted"] += len(timely) - len(wanted)
        return wanted

    def of_revisits(self) -> Iterator[Step]:
        """Revisit records whose original has been read by now, in this replay or an earlier one."""
        lookup = Lookup(self._reader)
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


def _start_of(store: Store, name: str, beginning: Place) -> Place | None:
    """Where to read on: at the first capture whose extraction failed, or else where it stopped."""
    if (progress := first(store, ArchiveRow, {"name": name})) is None:
        return beginning
    prefix = json.dumps([beginning.file])[:-1]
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
    found = {page: places[name] for page, name in names if name in places}
    # A capture that was passed over has no entry there, but those of one URL are easy to find.
    of_urls = store.find(
        PageRow, {"capture_of": [r.capture_of for r in revisits if r.id not in found]}
    )
    for row in filter(was_passed_over, of_urls):
        for name in (row.digest or "", reference(row.url, iso(row.crawl_date or 0))):
            places.setdefault(name, Place.load(row.place or ""))
    return {page: places[name] for page, name in names if name in places} | found


def _unknown(store: Store, tasks: Sequence[Task], look: Look | None) -> list[Task]:
    """Known captures only have their place brought up to date, in case their archive has moved."""
    by_key = {task.row.key: task for task in tasks}
    for row in store.find(PageRow, {"key": list(by_key)}):
        if row.status != Status.FAILED and not needs_another_look(row, look):
            capture = by_key.pop(row.key).capture
            if (
                capture.body
                and capture.place not in (None, row.place)
                and not is_remote(Place.load(capture.place).file)
            ):
                store.update(PageRow, {"id": row.id}, {"place": capture.place})
                note_payloads(store, [] if was_passed_over(row) else [capture])
    forbidden = Blacklist(store).covered(task.row.url for task in by_key.values())
    return [task for task in by_key.values() if task.row.url not in forbidden]


def note_payloads(store: Store, captures: Sequence[Capture]) -> None:
    places = {
        name: capture.place
        for capture in captures
        if capture.may_be_original and capture.body and capture.place
        for name in (capture.digest, reference(capture.url, iso(capture.date)), capture.record_id)
        if name
    }
    if places:
        store.transact(lambda: store.put([PayloadRow(*pair) for pair in places.items()]))
