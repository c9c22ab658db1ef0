"""What a replay has to process. These generators run on a thread of their own."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from cachetools import LRUCache

from corpusmith.corpus.runs.first_look import Look
from corpusmith.errors import CorpusError
from corpusmith.frontier.blacklist import Blacklist
from corpusmith.frontier.tickets import Purpose
from corpusmith.http.client import Client, Outage
from corpusmith.sources.capture import Capture, ReplayTask, Step
from corpusmith.sources.cdx import COMMON_CRAWL_DATA, CdxIndex, Listed, fetch
from corpusmith.sources.formats.files import Origin
from corpusmith.sources.formats.kinds import FileKind
from corpusmith.sources.formats.warc import reference
from corpusmith.sources.inputs import Source, is_record_file, record_file
from corpusmith.sources.mining import Miners, Part, Slice, parts_of
from corpusmith.sources.passed_over import PassedOver
from corpusmith.sources.places import Damage, FilePlace
from corpusmith.sources.reading import Lookup, Reader
from corpusmith.sources.rereading import erase_earlier_readings, reopen_other_readings
from corpusmith.sources.stored import capture_of_body, stored_pages
from corpusmith.sources.streams import is_remote, local_file
from corpusmith.stores.base import Range, Store, first
from corpusmith.stores.rows import ArchiveRow, BodyRow, Hold, PageRow, PayloadRow
from corpusmith.stores.thread import StoreThread
from corpusmith.urls.parsing import redact, site_of, url_hash
from corpusmith.values.dates import Span, iso, moment_of
from corpusmith.values.page import Status

_BATCH = 64
_BATCH_BYTES = 3_000_000
_LISTED_BATCH = 20
_DATASETS = (FileKind.JSON_LINES, FileKind.CSV, FileKind.PARQUET)
_WITHOUT_ORIGINAL = (
    "revisits without their original",
    "revisits without their original, or with one that was passed over",
)
_MOST_ATTEMPTS = 3
_MOST_DAMAGE_NAMED = 20
_OUTAGES_IN_A_ROW = 3
"""Fewer may be the fault of single captures or files, and not of the archive."""


@dataclass(frozen=True)
class Options:
    """The settings of a replay that hold for all its files."""

    largest: int
    data_url: str | None = None
    look: Look | None = None
    """What the captures are looked through for, if they get a first look."""
    miners: Miners | None = None


def _slices(items: Iterable[Capture | Damage]) -> Iterator[Slice]:
    """For a replay without a first look. What was read before an error still comes out."""
    piece = Slice()
    size = 0
    try:
        for item in items:
            if isinstance(item, Capture) and (len(piece.items) >= _BATCH or size >= _BATCH_BYTES):
                yield replace(piece, onward=FilePlace.load(item.place or ""))
                piece = Slice()
                size = 0
            piece.items.append(item)
            size += len(item.body) if isinstance(item, Capture) else 0
    except CorpusError as error:
        piece.error = error
    yield piece


@dataclass
class _Reading:
    """One file, from where the last replay left it."""

    part: Part
    progress: ArchiveRow
    damaged: int = 0
    has_failed: bool = False
    is_a_rereading: bool = False


Work = _Reading | Iterator[Step] | CorpusError


class Replay:
    """Turns files and indexes into tasks, and notes how far each file has got."""

    def __init__(self, store: StoreThread, client: Client | None, options: Options) -> None:
        """Without a client, nothing remote can be read."""
        self._store = store
        self._client = client
        self._options = options
        self._largest = options.largest
        self._data_url = options.data_url
        self.counts = Counter[str]()
        self.reading = ""
        self.passed_over = 0
        self._reader = Reader(client, options.largest, self.counts)
        self._lookup = Lookup(self._reader)
        self._passed = PassedOver(store)
        self._origins: dict[str, Origin] = {}
        self._bodies = LRUCache[tuple[str, str], Capture](
            30_000_000, lambda capture: len(capture.body) + 1000
        )

    def of_sources(self, sources: Iterable[Source]) -> Iterator[Step]:
        planned = self._planned(sources)
        miners = self._options.miners
        outages = 0
        for work, slices in miners.mined(planned) if miners else self._read_here(planned):
            try:
                if isinstance(work, CorpusError):
                    raise work
                yield from self._of_part(work, slices) if isinstance(work, _Reading) else work
                outages = 0
            except CorpusError as error:
                outages = outages + 1 if isinstance(error, Outage) else 0
                if outages >= _OUTAGES_IN_A_ROW:
                    raise
                yield error
        for place in self._passed.needed_in_the_end():
            yield from self._after_all([place])

    def finish(self) -> None:
        """Call this once all is committed, unless another run has something to carry on with."""
        self._passed.settle()

    def _planned(self, sources: Iterable[Source]) -> Iterator[tuple[Work, Part | None]]:
        """The miners work ahead, so an error must wait for its turn."""
        try:
            for source in sources:
                try:
                    yield from self._plan(source)
                except CorpusError as error:
                    yield error, None
        except CorpusError as error:
            yield error, None

    def _plan(self, source: Source) -> Iterator[tuple[Work, Part | None]]:
        location = source.file
        reader = self._reader
        kind = reader.kind_of(location)
        is_local_lines = kind is FileKind.JSON_LINES and not is_remote(location)
        if is_local_lines and is_record_file(reader.start_of(location)):
            listed = record_file(location, self._data_url or COMMON_CRAWL_DATA)
            yield self._of_listed(listed, source.span), None
        elif kind is FileKind.WACZ:
            for archive in reader.archives_in(location):
                yield from self._plan_file(FileKind.ARCHIVE, Source(archive, span=source.span))
        elif kind in (FileKind.HTML, FileKind.PDF):
            yield self._of_whole_file(kind, source), None
        else:
            yield from self._plan_file(kind, source)

    def _name_of_the_file(self, source: Source) -> str:
        """A file that has changed, or other limits, start it from the beginning."""
        status = None if is_remote(source.file) else local_file(source.file).stat()
        version = status and (status.st_size, status.st_mtime_ns)
        return f"{source.file} {version} {source.span.since} {source.span.before} {self._largest}"

    def _plan_file(self, kind: FileKind, source: Source) -> Iterator[tuple[Work, Part]]:
        file = source.file
        look = self._options.look
        span = source.span
        name = file_name = self._name_of_the_file(source)
        if kind is not FileKind.ARCHIVE:
            name += f" {source.columns} {source.url} {source.date}"
        if look:
            self._passed.take_up()
            if kind is not FileKind.ARCHIVE:
                self._origins[file] = source.origin
        beginning = FilePlace(file, columns=source.columns if kind in _DATASETS else "")
        start, progress = self._store.wait(_start_of, name, beginning)
        if start and look:  # What was read in full needs no look.
            start, progress = self._store.wait(_start_of, f"{name} {look.signature}", start)
            progress.sought = ", ".join(look.languages)
            progress.source = source.dump()
        if start is None:
            self.counts["archives done before"] += 1
            return
        reading = _Reading(Part(kind, source.origin, span, start), progress)
        if kind in _DATASETS:
            reading.is_a_rereading = self._store.wait(reopen_other_readings, file_name, name)
        for part in parts_of(reading.part) if look else [reading.part]:
            yield reading, part

    def _read_here(
        self, planned: Iterable[tuple[Work, Part | None]]
    ) -> Iterator[tuple[Work, Iterable[Slice]]]:
        for work, part in planned:
            captures = self._reader.captures(part.kind, part.start, part.origin) if part else ()
            yield work, _slices(captures)

    def _of_whole_file(self, kind: FileKind, source: Source) -> Iterator[Step]:
        self.reading = redact(source.file)
        captures = self._reader.captures(kind, FilePlace(source.file), source.origin)
        yield from self._tasks(
            [capture for capture in captures if isinstance(capture, Capture)], source.span
        )

    def _damage_in(self, piece: Slice, reading: _Reading) -> Iterator[CorpusError]:
        for damage in (item for item in piece.items if isinstance(item, Damage)):
            reading.damaged += 1
            if reading.damaged <= _MOST_DAMAGE_NAMED:
                yield CorpusError(str(damage))
            else:
                self.counts["further damaged places"] += 1

    def _of_part(self, reading: _Reading, slices: Iterable[Slice]) -> Iterator[Step]:
        part = reading.part
        progress = reading.progress
        error = None
        self.reading = redact(part.start.file)
        for piece in slices:
            if reading.has_failed:
                continue
            captures = [item for item in piece.items if isinstance(item, Capture)]
            self._store.wait(note_payloads, captures)
            if reading.is_a_rereading:
                self._store.wait(erase_earlier_readings, captures, part.origin)
            yield from self._tasks(captures, part.span)
            if self._options.look:
                yield from self._of_passed_over(reading, piece, captures)
            yield from self._damage_in(piece, reading)
            error = piece.error
            reading.has_failed = bool(piece.error)
            # No progress is noted past damage, so that the next replay reports it too.
            if not (reading.damaged or error):
                progress.place = piece.onward.dump() if piece.onward else None
            yield replace(progress)
        if error:
            raise error

    def _of_passed_over(
        self, reading: _Reading, piece: Slice, taken: list[Capture]
    ) -> Iterator[Step]:
        self.counts.update(piece.counts)
        self.passed_over += len(piece.passed)
        progress = reading.progress
        if reading.damaged:
            # The next replay would count them again. But a rebuild must know of the file.
            progress.passed_over = max(progress.passed_over, 1)
        else:
            progress.passed_over += len(piece.passed)
        self._passed.note_taken(taken)
        yield from self._after_all(self._passed.needed_now(reading.part.start, piece.passed))

    def _after_all(self, places: Iterable[FilePlace]) -> Iterator[Step]:
        for place in places:
            if capture := self._lookup.capture_at(place, self._origins.get(place.file)):
                # An earlier run may have counted it.
                self.passed_over = max(self.passed_over - 1, 0)
                yield from self._tasks([capture], Span())

    def of_index(self, index: str, pattern: str, span: Span) -> Iterator[Step]:
        assert self._client
        self.reading = index
        listed = CdxIndex(self._client, index, self._data_url).search(pattern, span)
        yield from self._of_listed(listed, span)

    def _worth_fetching(self, batch: Sequence[Listed | CorpusError], span: Span) -> list[Listed]:
        """Those whose dates are not known yet, and those that the store lacks."""
        listed = {id(entry.capture): entry for entry in batch if isinstance(entry, Listed)}
        undated = [entry for entry in listed.values() if not entry.capture.date.timestamp()]
        dated = [entry.capture for entry in listed.values() if entry.capture.date.timestamp()]
        return undated + [listed[id(task.capture)] for task in self._tasks(dated, span)]

    def _of_listed(self, entries: Iterable[Listed | CorpusError], span: Span) -> Iterator[Step]:
        outages = 0
        unread = iter(entries)
        while batch := list(islice(unread, _LISTED_BATCH)):
            yield from (entry for entry in batch if isinstance(entry, CorpusError))
            for listed in self._worth_fetching(batch, span):
                try:
                    # Each body costs a request, so it is kept for a rebuild.
                    yield from self._tasks([self._fetched(listed)], span, keep_body=True)
                    outages = 0
                except Outage as error:
                    outages = outages + 1
                    if outages >= _OUTAGES_IN_A_ROW:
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
        assert self._client
        capture = fetch(self._client, listed, self._largest)
        if is_replayed and not capture.fault and len(capture.body) < self._bodies.maxsize / 2:
            self._bodies[name] = capture
        return capture

    def _tasks(
        self, captures: Sequence[Capture], span: Span, keep_body: bool = False
    ) -> list[ReplayTask]:
        """For those that are new. A site's policy files count whatever their date."""
        timely = [capture for capture in captures if capture.date in span or capture.policy_file]
        tasks = [
            ReplayTask(Purpose.CAPTURE, capture.row(), capture, keep_body) for capture in timely
        ]
        wanted: list[ReplayTask] = self._store.wait(_unknown, tasks)
        self.counts["outside the dates"] += len(captures) - len(timely)
        self.counts["known or blacklisted"] += len(timely) - len(wanted)
        return wanted

    def of_revisits(self) -> Iterator[Step]:
        """Revisit records whose original has been read by now, in this replay or an earlier one."""
        for rows in stored_pages(self._store, {"status": Status.HELD, "hold": Hold.ORIGINAL}):
            places = self._store.wait(_originals, rows)
            for row in sorted(rows, key=lambda row: places.get(row.id, FilePlace(""))):
                if row.id in places and (original := self._lookup.capture_at(places[row.id])):
                    row = replace(row, hold=None, place=original.place, digest=original.digest)
                    yield ReplayTask(
                        Purpose.CAPTURE, row, replace(original, date=moment_of(row.crawl_date or 0))
                    )
                else:
                    self.counts[_WITHOUT_ORIGINAL[bool(self._options.look)]] += 1


def _start_of(store: Store, name: str, beginning: FilePlace) -> tuple[FilePlace | None, ArchiveRow]:
    """Where to read on: at the first capture whose extraction failed, or else where it stopped."""
    progress = first(store, ArchiveRow, {"name": name})
    if progress is None or progress.place == "":
        return beginning, ArchiveRow(name, "")
    prefix = json.dumps([beginning.file])[:-1]
    failed = {
        "status": Status.FAILED,
        "place": Range(above=f"{prefix},", at_most=f"{prefix}-"),
        "failures": Range(at_most=_MOST_ATTEMPTS - 1),
    }
    places = [
        place for place, tried in store.select(PageRow, ["place", "extractor"], failed) if tried
    ]
    return min(map(FilePlace.load, filter(None, [progress.place, *places])), default=None), progress


def _stored_like(store: Store, capture: Capture) -> Capture | None:
    """An earlier capture of the same URL with the same payload."""
    page = first(store, PageRow, {"capture_of": url_hash(capture.url), "digest": capture.digest})
    body = first(store, BodyRow, {"id": page.id}) if page else None
    return capture_of_body(page, body) if page and body else None


def _originals(store: Store, revisits: Sequence[PageRow]) -> dict[int, FilePlace]:
    names = [(row.id, name) for row in revisits for name in reversed((row.digest or "").split())]
    wanted = {"reference": list({name for _, name in names})}
    places = {row.reference: FilePlace.load(row.place) for row in store.find(PayloadRow, wanted)}
    return {page: places[name] for page, name in names if name in places}


def _unknown(store: Store, tasks: Sequence[ReplayTask]) -> list[ReplayTask]:
    """Known captures only have their place brought up to date, in case their archive has moved."""
    by_key = {task.row.key: task for task in tasks}
    for row in store.find(PageRow, {"key": list(by_key)}):
        if row.status != Status.FAILED and not row.passed_over:
            capture = by_key.pop(row.key).capture
            if _has_moved(capture, row):
                store.update(PageRow, {"id": row.id}, {"place": capture.place})
                note_payloads(store, [capture])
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


def _has_moved(capture: Capture, row: PageRow) -> bool:
    """Whether it is at hand in another local file than the one that the store knows."""
    if not capture.body or capture.place in (None, row.place):
        return False
    return not is_remote(FilePlace.load(str(capture.place)).file)
