"""Read the captures of any kind of file, from its start or from a place in it."""

import zipfile
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain

from cachetools import LRUCache

from corpusmith.errors import CorpusError
from corpusmith.extraction.documents.mailboxes import is_a_mailbox
from corpusmith.http.client import Client
from corpusmith.http.headers import PDF
from corpusmith.sources.capture import Capture
from corpusmith.sources.formats.datasets import Dataset
from corpusmith.sources.formats.files import Origin, text_file, whole_file
from corpusmith.sources.formats.kinds import KINDS_THAT_WORK, FileKind, kind_by_name, kind_by_start
from corpusmith.sources.formats.lines import as_utf8
from corpusmith.sources.formats.mail import mail_file
from corpusmith.sources.formats.members import Damaged, unpacked
from corpusmith.sources.formats.warc import read_archive
from corpusmith.sources.places import Damage, FilePlace, Unusable
from corpusmith.sources.streams import IN_ZIP, Blocks, is_remote, open_seekable, read_blocks
from corpusmith.urls.parsing import redact

_SKIPPED_BYTES_KEPT = 60_000_000
_WORTH_READING_ON = 200_000
_DEEPEST_WACZ = 2


@dataclass(frozen=True)
class Reader:
    """Opens local and remote files, and gives each to the reader of its kind."""

    client: Client | None
    largest: int
    counts: Counter[str] = field(default_factory=Counter)

    def kind_of(self, location: str) -> FileKind:
        """A file on disk may have a misleading name. A remote one is not fetched just to see."""
        named = kind_by_name(location)
        if named and (is_remote(location) or named in (FileKind.TEXT, FileKind.CSV)):
            return named
        if kind := kind_by_start(self.start_of(location)) or named:
            return kind
        raise CorpusError(
            f"{redact(location)} is of an unsupported kind. These work: {KINDS_THAT_WORK}."
        )

    def start_of(self, location: str) -> bytes:
        """Its first bytes, unpacked."""
        start = b""
        with closing(self._blocks(location)) as blocks, suppress(Damaged, Unusable):
            for block in unpacked(blocks):
                start = start + block
                if len(start) >= 1000:
                    break
        return start

    def _names_in(self, wacz: str) -> list[str]:
        try:
            with open_seekable(wacz, self.client) as file, zipfile.ZipFile(file) as bundle:
                # In a file that is cut off, zipfile may find the table of contents of an inner one.
                if min((entry.header_offset for entry in bundle.infolist()), default=0):
                    raise zipfile.BadZipFile
                return sorted(name for name in bundle.namelist() if "/._" not in f"/{name}")
        except (zipfile.BadZipFile, OSError, ValueError, NotImplementedError):
            raise CorpusError(f"{redact(wacz)} is damaged: it is no whole ZIP file.") from None

    def archives_in(self, wacz: str) -> list[str]:
        """A combined download is a WACZ of WACZ files."""
        archives = []
        for inner in (f"{wacz}{IN_ZIP}{name}" for name in self._names_in(wacz)):
            if kind_by_name(inner) is FileKind.ARCHIVE:
                archives.append(inner)
            elif kind_by_name(inner) is FileKind.WACZ and wacz.count(IN_ZIP) < _DEEPEST_WACZ:
                archives += self.archives_in(inner)
        if not archives and IN_ZIP not in wacz:  # One crawl of many may have got nothing.
            raise CorpusError(f"{redact(wacz)} holds no WARC file.")
        return archives

    def captures(
        self, kind: FileKind, start: FilePlace, origin: Origin
    ) -> Iterator[Capture | Damage]:
        items = self.without_digests(kind, start, origin)
        return (item.digested() if isinstance(item, Capture) else item for item in items)

    def without_digests(
        self, kind: FileKind, start: FilePlace, origin: Origin
    ) -> Iterator[Capture | Damage]:
        try:
            yield from self._captures(kind, start, origin)
        except Unusable as error:
            raise CorpusError(f"{redact(start.file)} is refused: {error}.") from None

    def _captures(
        self, kind: FileKind, start: FilePlace, origin: Origin
    ) -> Iterator[Capture | Damage]:
        file = start.file
        dataset = Dataset(origin, start, self.largest, self.counts)
        if kind is FileKind.ARCHIVE:
            yield from read_archive(start, lambda offset: self._blocks(file, offset), self.largest)
        elif kind is FileKind.PARQUET:
            with open_seekable(file, self.client) as opened:
                yield from dataset.of_parquet(opened)
        else:
            with closing(self._blocks(file)) as blocks:
                if kind is FileKind.JSON_LINES:
                    yield from dataset.of_json_lines(blocks)
                elif kind is FileKind.CSV:
                    yield from dataset.of_csv(blocks, lambda: self._blocks(file))
                elif kind in (FileKind.TEXT, FileKind.MAILBOX):
                    yield from self._text_or_mails(kind, start, origin, unpacked(blocks))
                else:
                    media = PDF if kind is FileKind.PDF else "text/html"
                    yield whole_file(origin, blocks, media, self.largest)

    def _text_or_mails(
        self, kind: FileKind, start: FilePlace, origin: Origin, blocks: Iterator[bytes]
    ) -> Iterator[Capture | Damage]:
        """Mail archives call their mailboxes .txt."""
        try:
            blocks = as_utf8(blocks)
            head = next(filter(None, blocks), b"")
        except Damaged as error:
            return iter([Damage(start, str(error))])
        blocks = chain([head], blocks)
        # A store of format 3 has places that are parts of a mailbox, and not its mails.
        is_in_a_part = start.within and not start.offset
        if is_a_mailbox(head) and not is_in_a_part:
            return mail_file(origin, blocks, start, self.largest, self.counts)
        if kind is FileKind.MAILBOX and head.strip() and not is_in_a_part:
            raise Unusable('it is no mailbox, since it does not begin with a "From " line')
        return text_file(origin, blocks, start)

    def _blocks(self, location: str, offset: int = 0) -> Blocks:
        return read_blocks(location, offset, self.client)


class Lookup:
    """Reads captures by place. Places in about the file's order cost one pass over it."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._kind_of = lru_cache(1000)(reader.kind_of)
        self._last: FilePlace | None = None
        self._items: Iterator[Capture | Damage] = iter(())
        self._passed = LRUCache[FilePlace, Capture](_SKIPPED_BYTES_KEPT, _weight)

    def capture_at(self, place: FilePlace, origin: Origin | None = None) -> Capture | None:
        if place not in self._passed:
            with suppress(CorpusError, OSError):
                self._read_to(place, origin or Origin(place.file))
        return self._passed.get(place)

    def _read_to(self, place: FilePlace, origin: Origin) -> None:
        last = self._last
        self._last = None
        if not (last and _is_just_ahead(place, last)):
            kind = self._kind_of(place.file)
            self._items = self._reader.captures(kind, place, origin)
        for item in self._items:
            reached = item.place if isinstance(item, Damage) else FilePlace.load(item.place or "")
            if isinstance(item, Capture):
                self._last = reached
                self._passed[reached] = item
            if reached.position >= place.position:
                return


def _weight(capture: Capture) -> int:
    return min(len(capture.body) + 2000, _SKIPPED_BYTES_KEPT)


def _is_just_ahead(place: FilePlace, last: FilePlace) -> bool:
    is_ahead = last.file == place.file and last.position < place.position
    return is_ahead and place.offset - last.offset < _WORTH_READING_ON
