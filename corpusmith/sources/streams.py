"""The bytes of an archive file, from any offset: on disk, over HTTP or in S3."""

import io
import zipfile
import zlib
from collections.abc import Callable, Generator, Iterator
from pathlib import Path
from typing import IO, Any

import httpx

from corpusmith.errors import CorpusError, describe
from corpusmith.http.client import Client, Outage, checked, require_success
from corpusmith.sources import s3
from corpusmith.sources.formats.kinds import FileKind, kind_by_name
from corpusmith.sources.formats.members import Feed, refuse_a_bomb
from corpusmith.urls.parsing import redact

Blocks = Generator[bytes, None, None]

IN_ZIP = "!/"
"""It parts the location of a WACZ file from the name of a file in it."""
_BLOCK = 64 * 1024
_END = 4 * _BLOCK


def is_remote(source: str) -> bool:
    return source.lower().startswith(("http://", "https://", "s3://"))


def local_file(source: str) -> Path:
    """The file on disk that is the source, or that holds it."""
    bundle, member = _bundle_and_member(source)
    return local_file(bundle) if member else Path(source)


def _bundle_and_member(source: str) -> tuple[str, str]:
    bundle, _, member = source.rpartition(IN_ZIP)
    return (bundle, member) if kind_by_name(bundle) is FileKind.WACZ else (source, "")


def read_blocks(source: str, offset: int, client: Client | None) -> Blocks:
    bundle, member = _bundle_and_member(source)
    if member:
        return _zip_blocks(bundle, member, offset, client)
    if not is_remote(source):
        return _file_blocks(source, offset)
    if client is None:
        raise CorpusError(f"{source} is not at hand without the network.")
    if source.lower().startswith("s3://"):
        return _resuming(source, offset, client, lambda start: s3.blocks_of(source, start))
    return _resuming(source, offset, client, lambda start: _http_blocks(source, start, client))


def _file_blocks(path: str, offset: int) -> Blocks:
    try:
        with Path(path).open("rb") as file:
            file.seek(offset)
            while block := file.read(_BLOCK):
                yield block
    except OSError as error:
        raise CorpusError(f"Cannot read {path}: {error.strerror}.") from None


def _zip_blocks(bundle: str, member: str, offset: int, client: Client | None) -> Blocks:
    try:
        with open_seekable(bundle, client) as file, zipfile.ZipFile(file) as archive:
            entry = archive.getinfo(member)
            refuse_a_bomb(entry.compress_size, entry.file_size)
            with archive.open(entry) as opened:
                # zipfile would read all up to the offset, though a stored file can be sought in.
                is_direct = offset > 0 and entry.compress_type == zipfile.ZIP_STORED
                stream = file if is_direct else opened
                stream.seek(file.tell() + offset if is_direct else offset)
                left = entry.file_size - offset
                while left > 0 and (block := stream.read(min(left, _BLOCK))):
                    left -= len(block)
                    yield block
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, RuntimeError) as error:
        raise CorpusError(f"Cannot read {member} in {redact(bundle)}: {describe(error)}") from None


def open_seekable(source: str, client: Client | None) -> IO[bytes]:
    """For the formats that have their table of contents at the end."""
    if is_remote(source) or _bundle_and_member(source)[1]:
        return io.BufferedReader(_StreamedFile(source, client), _BLOCK)
    try:
        return Path(source).open("rb")
    except OSError as error:
        raise CorpusError(f"Cannot read {source}: {error.strerror}.") from None


class _StreamedFile(io.RawIOBase):
    """One stream goes on for as long as the reads follow each other."""

    def __init__(self, source: str, client: Client | None) -> None:
        self._source = source
        self._client = client
        self._size, self._end = _size_and_end(source, client)
        self._position = 0
        self._feed: Feed | None = None

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = max((0, self._position, self._size)[whence] + offset, 0)
        return self._position

    def readinto(self, buffer: Any) -> int:
        within_the_end = self._position - (self._size - len(self._end))
        if within_the_end >= 0:
            data = self._end[within_the_end : within_the_end + len(buffer)]
        else:
            if self._feed is None or self._feed.tell() != self._position:
                blocks = read_blocks(self._source, self._position, self._client)
                self._feed = Feed(blocks, self._position)
            data = self._feed.read(len(buffer))
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)


def _size_and_end(source: str, client: Client | None) -> tuple[int, bytes]:
    """A file's table of contents is at its end, and is read again for each file in it."""
    if client and source in client.ends_of_files:
        return client.ends_of_files[source]
    bundle, member = _bundle_and_member(source)
    if member:
        size = _size_in_zip(bundle, member, client)
    elif client:
        size = _size_of(source, client)
    else:
        raise CorpusError(f"{source} is not at hand without the network.")
    known = size, b"".join(read_blocks(source, max(size - _END, 0), client))
    if client and is_remote(source):
        client.ends_of_files[source] = known
    return known


def _size_in_zip(bundle: str, member: str, client: Client | None) -> int:
    with open_seekable(bundle, client) as file, zipfile.ZipFile(file) as archive:
        return archive.getinfo(member).file_size


def _size_of(source: str, client: Client) -> int:
    if source.lower().startswith("s3://"):
        return client.persist(source, lambda: s3.size_of(source))

    def ask() -> int:
        headers = {"Accept-Encoding": "identity", "Range": "bytes=0-0"}
        with client.http.stream("GET", source, headers=headers, follow_redirects=True) as response:
            require_success(checked(response))
            size = response.headers.get("Content-Range", "").rpartition("/")[2]
        if not size.isdecimal():
            raise CorpusError(f"{redact(source)} does not answer range requests. Download it.")
        return int(size)

    return client.persist(source, ask)


def _resuming(
    source: str, offset: int, client: Client, blocks_from: Callable[[int], Iterator[bytes]]
) -> Blocks:
    """Take a broken download up where it stopped."""

    def connect() -> tuple[Iterator[bytes], bytes]:
        blocks = blocks_from(offset)
        return blocks, next(blocks, b"")

    while True:
        blocks, block = client.persist(source, connect)
        try:
            while block:
                offset += len(block)
                yield block
                block = next(blocks, b"")
        except (httpx.TransportError, Outage):
            continue
        return


def _http_blocks(url: str, offset: int, client: Client) -> Iterator[bytes]:
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={offset}-"} if offset else {})
    with client.http.stream("GET", url, headers=headers, follow_redirects=True) as response:
        if checked(response).status_code == 416:
            return
        if response.status_code == 403 and "/crawl-data/" in url:
            raise Outage("HTTP 403, which is how Common Crawl throttles")
        require_success(response)
        unwanted = offset if response.status_code == 200 else 0  # The server ignored the range.
        for block in response.iter_raw():
            if len(block) > unwanted:
                yield block[unwanted:]
            unwanted = max(unwanted - len(block), 0)
