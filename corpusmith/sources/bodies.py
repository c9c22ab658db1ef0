"""Decode the HTTP body of an archive record, and notice when it is not all there."""

import re
import zlib
from collections.abc import Callable, Mapping
from io import BytesIO
from typing import Any

import brotli
import zstandard
from warcio.bufferedreaders import ChunkedDataException, ChunkedDataReader

from corpusmith.sources.capture import Capture, payload_digest
from corpusmith.sources.members import GZIP_SIGNATURE, Damaged

_PARTIAL = "the archive holds only part of it"
_MARKUP = re.compile(rb"(?:\xef\xbb\xbf)?\s*<[!?a-zA-Z][\x20-\x7e\s]{3}")


def too_large(largest: int) -> str:
    return f"it is larger than DOWNLOAD_MAXSIZE ({largest} bytes)"


def read_body(capture: Capture, record: Any, largest: int) -> None:
    headers = {name.lower(): value.strip().lower() for name, value in capture.headers}
    if any(map(record.rec_headers.get_header, ("WARC-Truncated", "WARC-Segment-Number"))):
        capture.fault = _PARTIAL
        return
    limit = largest + 1 if largest else 1 << 30
    body = record.raw_stream.read(limit)
    capture.digest = capture.digest or payload_digest(body)
    try:
        if len(body) < limit:
            body = _decoded(_whole(body, headers), headers.get("content-encoding", ""), limit)
    except (Damaged, zlib.error, brotli.error, zstandard.ZstdError):
        capture.fault = _PARTIAL
        return
    capture.headers = [pair for pair in capture.headers if pair[0].lower() != "content-encoding"]
    capture.body, capture.fault = (body, "") if len(body) < limit else (b"", too_large(largest))


def _whole(body: bytes, headers: Mapping[str, str]) -> bytes:
    if "chunked" in headers.get("transfer-encoding", ""):
        return _unchunked(body)
    declared = headers.get("content-length", "")
    is_short = declared.isdecimal() and len(body) + 2 < int(declared)
    if is_short and b"</html>" not in body[-500:].lower():
        raise Damaged
    return body


def _unchunked(body: bytes) -> bytes:
    """Many archives keep the header and store the body unchunked."""
    try:
        return bytes(ChunkedDataReader(BytesIO(body), raise_exceptions=True).read())
    except ChunkedDataException:
        if not re.match(rb"[0-9a-fA-F]+[ ;].{0,60}\r\n|[0-9a-fA-F]+\r\n", body):
            return body
        if b"\r\n0\r\n" not in body[-1000:]:
            raise Damaged from None
        return bytes(ChunkedDataReader(BytesIO(body)).read())


def _decoded(body: bytes, encodings: str, limit: int) -> bytes:
    """warcio and Scrapy both return half a page without complaint, so this is done here.

    A body may be stored decoded under its old header.
    """
    for encoding in reversed(encodings.replace(" ", "").split(",")):
        decode = _DECODERS.get(encoding.removeprefix("x-"))
        if decode and body and len(body) < limit and not _MARKUP.match(body):
            body = decode(body, limit)
    return body


def _inflate(body: bytes, limit: int, window: int) -> tuple[bytes, bytes]:
    inflater = zlib.decompressobj(window)
    data = inflater.decompress(body, limit)
    if len(data) < limit and not inflater.eof:
        raise Damaged
    return data, inflater.unused_data


def _gzip(body: bytes, limit: int) -> bytes:
    if not body.startswith(GZIP_SIGNATURE):
        return body
    data = bytearray()
    while body.startswith(GZIP_SIGNATURE) and len(data) < limit:
        member, body = _inflate(body, limit - len(data), 16 + zlib.MAX_WBITS)
        data += member
    return bytes(data)


def _deflate(body: bytes, limit: int) -> bytes:
    has_header = body[0] & 0x0F == 8 and int.from_bytes(body[:2]) % 31 == 0
    return _inflate(body, limit, zlib.MAX_WBITS if has_header else -zlib.MAX_WBITS)[0]


def _brotli(body: bytes, limit: int) -> bytes:
    decoder = brotli.Decompressor()
    data = bytes(decoder.process(body, output_buffer_limit=limit))
    if len(data) < limit and not decoder.is_finished():
        raise Damaged
    return data


def _zstd(body: bytes, limit: int) -> bytes:
    decoder = zstandard.ZstdDecompressor()
    data = decoder.stream_reader(body, read_across_frames=True).read(limit)
    if len(data) < limit:  # Only the reader limits the size, and only this notices a cut.
        decoder.decompress(body, max_output_size=limit)
    return data


_DECODERS: Mapping[str, Callable[[bytes, int], bytes]] = {
    "gzip": _gzip,
    "deflate": _deflate,
    "br": _brotli,
    "zstd": _zstd,
}
