"""The members of a compressed file, one after another: gzip's members and Zstandard's frames.

warcio's own decompression refuses a file that is gzipped as a whole, and passes over a cut-off
or corrupt member in silence. Each member is therefore unpacked here and handed to it as plain.
"""

import bz2
import lzma
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Protocol

import deflate
from zlib_ng import zlib_ng

from corpusmith.encoding.compression import zstd
from corpusmith.http.content_codings import GZIP_SIGNATURE
from corpusmith.sources.places import Unusable

ZSTD_SIGNATURE = b"\x28\xb5\x2f\xfd"
_DICTIONARY_FRAME = b"\x5d\x2a\x4d\x18"
_LARGEST_DICTIONARY = 64 << 20
_LONGEST_WINDOW = {zstd.DecompressionParameter.window_log_max.value: 31}  # As Reddit's dumps have.
_NEXT_MEMBER = re.compile(re.escape(GZIP_SIGNATURE))  # Twice as fast as `bytes.find`.
_BLOCK = 1 << 16
_SMALL_MEMBER = 1 << 20
_BOMB_RATIO = 500
_CORRUPT: tuple[Any, ...] = (zlib_ng.error, zstd.ZstdError, lzma.LZMAError, OSError)


class Damaged(Exception):
    """A file's data is corrupt here. The message says how."""


def refuse_a_bomb(packed: int, unpacked: int, allowance: int = 32 << 20) -> None:
    """Up to `allowance` bytes, any ratio is harmless."""
    if unpacked > max(allowance, _BOMB_RATIO * packed):
        raise Unusable(f"it unpacks to over {_BOMB_RATIO} times its size, as no real text does")


class Feed:
    """A stream that knows its offset and can take bytes back."""

    def __init__(self, blocks: Iterator[bytes], offset: int) -> None:
        self._blocks = blocks
        self._offset = offset
        self._buffer = b""

    def peek(self, size: int) -> bytes:
        while len(self._buffer) < size and (block := next(self._blocks, b"")):
            self._buffer += block
        return self._buffer[:size]

    def read(self, size: int) -> bytes:
        self.peek(16)
        data = self._buffer[:size]
        self._buffer = self._buffer[size:]
        self._offset += len(data)
        return data

    def unread(self, data: bytes) -> None:
        self._buffer = data + self._buffer
        self._offset -= len(data)

    def tell(self) -> int:
        return self._offset

    def skip_to(self, signature: bytes) -> bool:
        """Move on to the next place where `signature` stands, if there is one."""
        while (start := self.peek(_BLOCK).find(signature)) < 0:
            if len(self._buffer) < _BLOCK:
                return False
            self.read(_BLOCK - len(signature))
        self.read(start)
        return True

    def whole_member(self) -> bytes | None:
        """Unpack a small gzip member in one call, which takes libdeflate half of zlib-ng's time.

        Its end is guessed from where the next one seems to begin. None means a wrong guess.
        """
        searched = 1
        while not (match := _NEXT_MEMBER.search(self._buffer, searched)):
            searched = max(len(self._buffer) - 2, 1)
            if searched > _SMALL_MEMBER or not (block := next(self._blocks, b"")):
                return None
            self._buffer += block
        end = match.start()
        packed = memoryview(self._buffer)[:end]
        checksum, size = (int.from_bytes(part, "little") for part in (packed[-8:-4], packed[-4:]))
        if not 0 < size <= 8 * _SMALL_MEMBER:
            return None
        try:
            data = deflate.gzip_decompress(packed, size)
        except (deflate.DeflateError, ValueError):
            return None
        if zlib_ng.crc32(data) != checksum:  # Something else stands before the next member.
            return None
        self._buffer = self._buffer[end:]
        self._offset = self._offset + end
        return bytes(data)

    def skip_frames_without_data(self) -> bool:
        """Zstandard has such frames for dictionaries and indexes. Return whether more follows."""
        while (head := self.peek(8))[1:4] == _DICTIONARY_FRAME[1:] and head[0] >> 4 == 5:
            left = 8 + int.from_bytes(head[4:], "little")
            while left and (data := self.read(left)):
                left -= len(data)
        return bool(head)


class Decompressor(Protocol):
    """What the decompressors of Python's own modules have in common."""

    @property
    def eof(self) -> bool: ...
    @property
    def needs_input(self) -> bool: ...
    @property
    def unused_data(self) -> bytes: ...
    def decompress(self, data: bytes, max_length: int) -> bytes: ...


class _Inflater:
    """zlib-ng, which is half as fast again as zlib, with the other libraries' interface."""

    def __init__(self) -> None:
        self._zlib = zlib_ng.decompressobj(16 + zlib_ng.MAX_WBITS)
        self.eof = False
        self.needs_input = True
        self.unused_data = b""

    def decompress(self, data: bytes, max_length: int) -> bytes:
        unpacked = self._zlib.decompress(data or self._zlib.unconsumed_tail, max_length)
        self.eof = self._zlib.eof
        self.unused_data = self._zlib.unused_data
        self.needs_input = not self._zlib.unconsumed_tail
        return unpacked


@dataclass(frozen=True)
class Packing:
    """A kind of compression, and the bytes with which its members begin."""

    signature: bytes
    """What each member begins with."""
    decompressor: Callable[[], Decompressor]


GZIP = Packing(GZIP_SIGNATURE, _Inflater)
_OTHERS = (Packing(b"\xfd7zXZ", lzma.LZMADecompressor), Packing(b"BZh", bz2.BZ2Decompressor))


def packing_of(feed: Feed) -> Packing | None:
    """`feed` stands at the start of a file. None means that it is not compressed."""
    head = feed.peek(8)
    if head.startswith(GZIP_SIGNATURE[:2]):
        return GZIP
    if head.startswith(ZSTD_SIGNATURE) or head[1:4] == _DICTIONARY_FRAME[1:]:
        dictionary = _dictionary(feed) if head.startswith(_DICTIONARY_FRAME) else None
        return Packing(ZSTD_SIGNATURE, lambda: zstd.ZstdDecompressor(dictionary, _LONGEST_WINDOW))
    return next((packing for packing in _OTHERS if head.startswith(packing.signature)), None)


def _dictionary(feed: Feed) -> zstd.ZstdDict:
    """A .warc.zst file may begin with the dictionary of its frames, itself compressed or not."""
    size = min(int.from_bytes(feed.peek(8)[4:], "little"), _LARGEST_DICTIONARY)
    content = feed.peek(8 + size)[8:]
    try:
        if content.startswith(ZSTD_SIGNATURE):
            content = zstd.ZstdDecompressor().decompress(content, _LARGEST_DICTIONARY)
        return zstd.ZstdDict(content, is_raw=True)
    except (zstd.ZstdError, ValueError):
        raise Unusable("its dictionary is corrupt") from None


class CompressedMember:
    """One compressed member, read as a stream."""

    def __init__(self, feed: Feed, packing: Packing) -> None:
        self._feed = feed
        self._start = feed.tell()
        self._offset = 0
        self._decompressor = packing.decompressor()

    def read(self, size: int) -> bytes:
        decompressor = self._decompressor
        data = b""
        while not (data or decompressor.eof):
            is_hungry = decompressor.needs_input
            packed = self._feed.read(_BLOCK) if is_hungry else b""
            try:
                data = decompressor.decompress(packed, size)
            except _CORRUPT:
                raise Damaged("its compressed data is corrupt") from None
            if decompressor.eof:
                self._feed.unread(decompressor.unused_data)
            elif is_hungry and not (packed or data):
                raise Damaged("it is cut off")
        self._offset += len(data)
        # An archive's oversized record is only passed over, which is fast.
        refuse_a_bomb(self._feed.tell() - self._start, self._offset, allowance=1 << 30)
        return data

    def skip_to(self, offset: int) -> None:
        while self._offset < offset and self.read(min(offset - self._offset, 1 << 20)):
            pass

    def tell(self) -> int:
        return self._offset


def unpacked(blocks: Iterator[bytes]) -> Iterator[bytes]:
    """The content of a whole file, compressed or not. It may raise `Damaged`."""
    feed = Feed(blocks, 0)
    packing = packing_of(feed)
    size = 0
    while feed.peek(1):
        if packing is None:
            yield feed.read(_BLOCK)
            continue
        feed.skip_frames_without_data()
        if not feed.peek(_BLOCK).strip(b"\0"):  # Padding may end a file.
            return
        member = CompressedMember(feed, packing)
        while data := member.read(4 * _BLOCK):
            size += len(data)
            refuse_a_bomb(feed.tell(), size)
            yield data
