"""Undo an HTTP body's Content-Encoding, and notice when the body is not all there.

warcio and Scrapy both return half a page without complaint.
"""

import re
from collections.abc import Callable, Mapping
from io import BytesIO
from typing import Any

import brotli
from zlib_ng import zlib_ng

from corpusmith.encoding.compression import zstd

GZIP_SIGNATURE = b"\x1f\x8b\x08"
_MARKUP = re.compile(rb"(?:\xef\xbb\xbf)?\s*<[!?a-zA-Z][\x20-\x7e\s]{3}")
_NO_LIMIT = 1 << 30
_CORRUPT: tuple[Any, ...] = (zlib_ng.error, brotli.error, zstd.ZstdError, EOFError)


class CutOff(Exception):
    """A body ends early or is corrupt."""


def ends_like_html(body: bytes) -> bool:
    return b"</html>" in body[-500:].lower()


def too_large(largest: int) -> str:
    return f"it is larger than DOWNLOAD_MAXSIZE ({largest} bytes)"


def size_limit(largest: int) -> int:
    """The least size that is too large. 0 stands for no limit, as in Scrapy's settings."""
    return largest + 1 if largest else _NO_LIMIT


def decoded(body: bytes, encodings: str, limit: int) -> bytes:
    """Return about `limit` bytes at most. A body may be plain despite its header."""
    try:
        for encoding in reversed(encodings.lower().replace(" ", "").split(",")):
            decode = _DECODERS.get(encoding.removeprefix("x-"))
            if decode and body and not _MARKUP.match(body):
                body = decode(body, limit)
                if len(body) >= limit:
                    break
    except _CORRUPT:
        raise CutOff from None
    return body


def _inflate(body: bytes, limit: int, window: int) -> tuple[bytes, bytes]:
    inflater = zlib_ng.decompressobj(window)
    data = inflater.decompress(body, limit)
    # Some servers leave out the checksum after a page that is whole.
    if len(data) < limit and not (inflater.eof or ends_like_html(data)):
        raise CutOff
    return data, inflater.unused_data


def _gzip(body: bytes, limit: int) -> bytes:
    if not body.startswith(GZIP_SIGNATURE):
        return body
    data = bytearray()
    while body.startswith(GZIP_SIGNATURE) and len(data) < limit:
        member, body = _inflate(body, limit - len(data), 16 + zlib_ng.MAX_WBITS)
        data += member
    return bytes(data)


def _deflate(body: bytes, limit: int) -> bytes:
    has_header = body[0] & 0x0F == 8 and int.from_bytes(body[:2]) % 31 == 0
    return _inflate(body, limit, zlib_ng.MAX_WBITS if has_header else -zlib_ng.MAX_WBITS)[0]


def _brotli(body: bytes, limit: int) -> bytes:
    decoder = brotli.Decompressor()
    data = bytes(decoder.process(body, output_buffer_limit=limit))
    if len(data) < limit and not decoder.is_finished():
        raise CutOff
    return data


def _zstd(body: bytes, limit: int) -> bytes:
    with zstd.ZstdFile(BytesIO(body)) as file:
        return file.read(limit)


_DECODERS: Mapping[str, Callable[[bytes, int], bytes]] = {
    "gzip": _gzip,
    "deflate": _deflate,
    "br": _brotli,
    "zstd": _zstd,
}
