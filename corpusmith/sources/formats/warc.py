"""Read WARC, WET and ARC files as captures. Only whole records come out."""

import re
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from datetime import datetime
from io import BufferedReader, BytesIO, RawIOBase
from typing import Any, BinaryIO

from warcio.digestverifyingreader import DigestVerifyingReader
from warcio.exceptions import ArchiveLoadFailed
from warcio.recordloader import ArcWarcRecordLoader
from warcio.statusandheaders import StatusAndHeadersParserException

from corpusmith.errors import CorpusError
from corpusmith.http.headers import CONVERTED, PLAIN_TEXT, UTF8_TEXT, may_be_text, media_type
from corpusmith.sources.capture import Capture, payload_digest, plain_digest
from corpusmith.sources.formats.bodies import read_body
from corpusmith.sources.formats.members import (
    GZIP,
    ZSTD_SIGNATURE,
    CompressedMember,
    Damaged,
    Feed,
    Packing,
    packing_of,
)
from corpusmith.sources.places import Damage, FilePlace, Unusable
from corpusmith.sources.streams import Blocks
from corpusmith.urls.parsing import resolve
from corpusmith.values.dates import parse_date

_MALFORMED = (ArchiveLoadFailed, StatusAndHeadersParserException, AttributeError, ValueError)
_SEARCHED = 1 << 20
_UNBROKEN = 1 << 17
_BUFFER = 1 << 16
_LONGEST_LINE = 1 << 20
_SHA1 = re.compile(r"sha1:([A-Z2-7]{32}|[0-9a-f]{40})")


class _Loader(ArcWarcRecordLoader):  # type: ignore[misc]
    """Checks block digests in the usual spellings only, since warcio fails on other digests."""

    def wrap_digest_verifying_stream(
        self, stream: Any, rec_type: str, rec_headers: Any, digest_checker: Any, length: int
    ) -> tuple[Any, bool]:
        digest = rec_headers.get_header("WARC-Block-Digest") or ""
        if not _SHA1.fullmatch(digest):
            return stream, False
        return DigestVerifyingReader(stream, length, digest_checker, rec_type, None, digest), True


_LOADER = _Loader(verify_http=False, arc2warc=True)


class _Raw(RawIOBase):
    """Lets Python's own buffer read the lines, at a fraction of the cost of warcio's."""

    def __init__(self, stream: Feed | CompressedMember) -> None:
        self._stream = stream

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._stream.tell()

    def readinto(self, buffer: Any) -> int:
        data = self._stream.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)


class _ShortLines(BufferedReader):
    """Only headers are read by the line, and none of those is long."""

    def readline(self, size: int | None = -1) -> bytes:
        is_bounded = size is not None and 0 <= size < _LONGEST_LINE
        line = super().readline(size if is_bounded else _LONGEST_LINE)
        if len(line) == _LONGEST_LINE:
            raise Damaged("a header has no end")
        return line


def _buffered(stream: Feed | CompressedMember) -> BinaryIO:
    return _ShortLines(_Raw(stream), _BUFFER)


def read_archive(
    start: FilePlace, blocks_from: Callable[[int], Blocks], largest: int
) -> Iterator[Capture | Damage]:
    """After damage, reading goes on at the next thing that looks like the start of a record."""
    place: FilePlace | None = start
    packing = None
    is_first = True
    in_damage = False
    while place:
        with closing(blocks_from(place.offset)) as blocks:
            feed = Feed(blocks, place.offset)
            if is_first:
                packing = _packing(feed, start, blocks_from)
                is_first = False
            elif not feed.skip_to(packing.signature if packing else b"WARC/1."):
                return
            items = (
                _members(feed, packing, place, largest)
                if packing
                else _records(_buffered(feed), place.file, None, largest)
            )
            place = None
            for item in items:
                if isinstance(item, Damage):
                    if not in_damage:
                        yield item
                    in_damage = True
                    place = FilePlace(start.file, item.place.offset + 1)
                    break
                in_damage = False
                yield item


def start_of_a_member(blocks: Blocks, offset: int) -> int | None:
    """A place soon after `offset` at which a file that is gzipped by record can be cut.

    A record may hold another archive, whose members then stand unchanged in the file. But they
    cannot go on for long, since deflate breaks stored data into blocks of 64 kB.
    """
    ahead = Feed(blocks, offset).peek(_SEARCHED + 2 * _UNBROKEN)
    for match in re.finditer(re.escape(GZIP.signature), ahead[:_SEARCHED]):
        feed = Feed(iter([ahead[match.start() :]]), 0)
        with suppress(Damaged, Unusable):
            while (member := CompressedMember(feed, GZIP)).read(5) == b"WARC/":
                member.skip_to(1 << 40)
                if feed.tell() > _UNBROKEN:
                    return offset + match.start()
    return None


def _packing(feed: Feed, start: FilePlace, blocks_from: Callable[[int], Blocks]) -> Packing | None:
    head = feed.peek(5)
    if start.offset and head.startswith(ZSTD_SIGNATURE):  # Its dictionary is at the file's start.
        with closing(blocks_from(0)) as blocks:
            return packing_of(Feed(blocks, 0))
    is_unclear = head not in (b"WARC/", b"filed") and not start.offset
    return packing_of(feed) or (GZIP if is_unclear and start.file.lower().endswith(".gz") else None)


def _members(
    feed: Feed, packing: Packing, start: FilePlace, largest: int
) -> Iterator[Capture | Damage]:
    within = start.within
    while feed.skip_frames_without_data():
        offset = feed.tell()
        if feed.peek(1) in b"\0\r\n":
            # Padding may end a file. With more data after it, it has overwritten something.
            while block := feed.read(1 << 16):
                if block.strip(b"\0\r\n"):
                    yield Damage(FilePlace(start.file, offset), "it has a gap")
                    return
            return
        reader: BinaryIO
        if packing is GZIP and (data := feed.whole_member()):
            # Its checksum has been checked.
            reader = BytesIO(data)
            reader.seek(within)
            yield from _records(reader, start.file, offset, largest)
        else:
            member = CompressedMember(feed, packing)
            try:
                member.skip_to(within)
            except Damaged as error:
                yield Damage(start, str(error))
            yield from _records(_buffered(member), start.file, offset, largest, is_checked=True)
        within = 0


def _records(
    reader: BinaryIO, file: str, member: int | None, largest: int, is_checked: bool = False
) -> Iterator[Capture | Damage]:
    def place_at(offset: int) -> FilePlace:
        return FilePlace(file, offset) if member is None else FilePlace(file, member, offset)

    place = place_at(reader.tell())
    try:
        line = reader.readline()
        while line:
            record = _LOADER.parse_record_stream(reader, line, check_digests=is_checked)
            capture = _capture(record, place, largest)
            line = _read_past(record, reader, is_in_a_member=member is not None)
            # The checksum of a member that holds many records comes too late for this one.
            if (place.within or line) and record.digest_checker.problems:
                raise Damaged("a record does not match its digest")
            if capture:
                yield capture
            place = place_at(reader.tell() - len(line))
    except Damaged as error:
        yield Damage(place, str(error))
    except EOFError:
        yield Damage(place, "it is cut off")
    except _MALFORMED:
        yield Damage(place, "there is no valid WARC or ARC record")


def _read_past(record: Any, reader: BinaryIO, is_in_a_member: bool) -> bytes:
    """Return the first line of the next record, if there is one."""
    # warcio takes a length that is blank for 0.
    if record.length is None or record.rec_headers.get_header("Content-Length") == "":
        raise Damaged("it is cut off")
    while record.raw_stream.limit:
        if not record.raw_stream.read(_BUFFER):
            raise Damaged("it is cut off")
    is_longer = reader.readline().strip()
    while (line := reader.readline()).isspace():
        pass
    # In a member of its own, a record that is a byte off in length is still whole.
    if is_longer and (line or not is_in_a_member):
        raise Damaged("a record is not as long as it says")
    return line


def _capture(record: Any, place: FilePlace, largest: int) -> Capture | None:
    header = record.rec_headers.get_header
    if not (_may_hold_a_page(record) and (url := resolve(header("WARC-Target-URI", "")))):
        return None
    digest = plain_digest(header("WARC-Payload-Digest"))
    capture = Capture(url, _date(header("WARC-Date", "")), digest, place.dump())
    capture.may_be_original = record.rec_type != "conversion"
    capture.record_id = header("WARC-Record-ID", "")
    _take_the_headers(capture, record)
    if record.rec_type == "revisit":
        capture.refers_to = _names_of_the_original(record, url, digest)
    elif capture.status in (200, 203) and (
        capture.policy_file or may_be_text(media_type(capture.headers))
    ):
        read_body(capture, record, largest)
    capture.digest = capture.digest or str(record.length)
    return capture


def _may_hold_a_page(record: Any) -> bool:
    if record.rec_type == "conversion":
        return (record.content_type or "").lower().startswith(PLAIN_TEXT)
    return record.rec_type in ("response", "resource", "revisit")


def _take_the_headers(capture: Capture, record: Any) -> None:
    if http := record.http_headers:
        code = http.get_statuscode()
        capture.status = int(code) if code.isdecimal() else 0
        capture.headers = list(http.headers)
    elif record.rec_type == "conversion":
        capture.headers = [("Content-Type", UTF8_TEXT), (CONVERTED, "WET")]
    elif record.rec_type == "resource":
        capture.headers = [("Content-Type", record.content_type or "")]


def _names_of_the_original(revisit: Any, url: str, digest: str) -> str:
    header = revisit.rec_headers.get_header
    then = header("WARC-Refers-To-Date")
    by_name = then and reference(resolve(header("WARC-Refers-To-Target-URI", "")) or url, then)
    is_unchanged = "server-not-modified" in header("WARC-Profile", "")
    names = None if is_unchanged else digest, by_name, header("WARC-Refers-To")
    return " ".join(filter(None, names)) or digest or "unknown"


def _date(text: str) -> datetime:
    try:
        return parse_date(text)
    except CorpusError:
        raise Damaged(f"a record has the date {text!r}") from None


def reference(url: str, date: str) -> str:
    """How a revisit record without a digest names its original."""
    return payload_digest(f"{url} {int(_date(date).timestamp())}".encode())
