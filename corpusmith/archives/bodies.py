"""Decode the HTTP body of an archive record, and notice when it is not all there."""

import re
from io import BytesIO
from typing import Any

from warcio.bufferedreaders import BufferedReader, ChunkedDataException, ChunkedDataReader

from corpusmith.archives.capture import Capture, payload_digest
from corpusmith.archives.members import Damaged


def read_body(capture: Capture, record: Any, largest: int) -> None:
    headers = {name.lower(): value.strip().lower() for name, value in capture.headers}
    if record.rec_headers.get_header("WARC-Truncated") or record.rec_headers.get_header(
        "WARC-Segment-Number"
    ):
        capture.fault = "the archive holds only part of it"
        return
    limit = largest + 1 if largest else None
    body = record.raw_stream.read(limit)
    capture.digest = capture.digest or payload_digest(body)
    declared = headers.get("content-length", "")
    try:
        if limit and len(body) >= limit:
            raise OverflowError
        if "chunked" in headers.get("transfer-encoding", ""):
            body = _unchunked(body)
        elif (
            declared.isdecimal()
            and len(body) + 2 < int(declared)
            and b"</html>" not in body[-500:].lower()
        ):
            raise Damaged
        if (encoding := headers.get("content-encoding", "").removeprefix("x-")) in (
            "gzip",
            "deflate",
        ):
            body = _inflated(body, encoding, limit)
            # Brotli and Zstandard are left to Scrapy's decompression, which limits their size.
            capture.headers = [
                pair for pair in capture.headers if pair[0].lower() != "content-encoding"
            ]
    except Damaged:
        capture.fault = "the archive holds only part of it"
    except OverflowError:
        capture.fault = f"it is larger than DOWNLOAD_MAXSIZE ({largest} bytes)"
    else:
        capture.body = body


def _unchunked(body: bytes) -> bytes:
    """Many archives keep the header and store the body unchunked."""
    reader = ChunkedDataReader(BytesIO(body), raise_exceptions=True)
    try:
        return bytes(reader.read())
    except ChunkedDataException:
        if not reader.num_read and not re.match(rb"[0-9a-fA-F]+\r\n", body):
            return body
        if not re.search(rb"\r\n0\r\n", body[-1000:]):
            raise Damaged from None
        return bytes(ChunkedDataReader(BytesIO(body)).read())


def _inflated(body: bytes, encoding: str, limit: int | None) -> bytes:
    """warcio passes a body through if it turns out not to be compressed."""
    reader = BufferedReader(BytesIO(body), decomp_type=encoding)
    data = bytes(reader.read(limit))
    if limit and len(data) >= limit:
        raise OverflowError
    if reader.decompressor and body and not reader.decompressor.eof:
        raise Damaged
    return data
