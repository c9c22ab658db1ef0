"""Gzip members, one after another.

warcio's own decompression refuses a file that is gzipped as a whole, and passes over a cut-off
or corrupt member in silence. Each member is therefore unpacked here and handed to it as plain.
"""

import zlib
from collections.abc import Iterator


class Damaged(Exception):
    pass


class Feed:
    """A stream that knows its offset and can take bytes back."""

    def __init__(self, blocks: Iterator[bytes], offset: int) -> None:
        self._blocks, self._offset, self._buffer = blocks, offset, b""

    def peek(self, size: int) -> bytes:
        while len(self._buffer) < size and (block := next(self._blocks, b"")):
            self._buffer += block
        return self._buffer[:size]

    def read(self, size: int) -> bytes:
        self.peek(16)
        data, self._buffer = self._buffer[:size], self._buffer[size:]
        self._offset += len(data)
        return data

    def unread(self, data: bytes) -> None:
        self._buffer = data + self._buffer
        self._offset -= len(data)

    def tell(self) -> int:
        return self._offset

    def skip_to(self, signature: bytes) -> bool:
        """Move on to the next place where `signature` stands, if there is one."""
        while (found := self.peek(1 << 16).find(signature)) < 0:
            if len(self._buffer) < 1 << 16:
                return False
            self.read((1 << 16) - len(signature))
        self.read(found)
        return True


class Member:
    def __init__(self, feed: Feed) -> None:
        self._feed, self._offset = feed, 0
        self._inflater = zlib.decompressobj(16 + zlib.MAX_WBITS)

    def read(self, size: int) -> bytes:
        inflater, data = self._inflater, b""
        while not data and not inflater.eof:
            packed = inflater.unconsumed_tail or self._feed.read(16384)
            try:
                data = inflater.decompress(packed, size)
            except zlib.error:
                raise Damaged("its compressed data is corrupt") from None
            if inflater.eof:
                self._feed.unread(inflater.unused_data)
            elif not (packed or data):
                raise Damaged("it is cut off")
        self._offset += len(data)
        return data

    def skip_to(self, offset: int) -> None:
        while self._offset < offset and self.read(min(offset - self._offset, 1 << 20)):
            pass

    def tell(self) -> int:
        return self._offset
