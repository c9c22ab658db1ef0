"""Decode the HTTP body of an archive record, and notice when it is not all there."""

import re
from collections.abc import Mapping
from io import BytesIO
from typing import Any

from warcio.bufferedreaders import ChunkedDataException, ChunkedDataReader

from corpusmith.http.content_codings import (
    CutOff,
    decoded,
    ends_like_html,
    size_limit,
    too_large,
)
from corpusmith.sources.capture import Capture

_ENDINGS = frozenset(["content-length", "content-encoding", "transfer-encoding"])
_CUT_IN_ARC = "x-commoncrawl-contenttruncated"
_COMMON_CRAWL_CUT = 1024 * 1024
_PARTIAL = "the archive holds only part of it"


def read_body(capture: Capture, record: Any, largest: int) -> None:
    headers = {name.lower(): value.strip().lower() for name, value in capture.headers}
    flag = record.rec_headers.get_header("WARC-Truncated")
    if _is_marked_as_partial(record, headers):
        capture.fault = _PARTIAL
        return
    limit = size_limit(largest)
    body = record.raw_stream.read(limit)
    capture.payload = None if capture.digest else body
    try:
        if len(body) < limit:
            body = decoded(_whole(body, headers), headers.get("content-encoding", ""), limit)
    except CutOff:
        capture.fault = _PARTIAL
        return
    if flag and not _is_whole_after_all(capture, body):
        capture.fault = _PARTIAL
        return
    capture.length_unknown = _ENDINGS.isdisjoint(headers)
    capture.headers = [pair for pair in capture.headers if pair[0].lower() != "content-encoding"]
    capture.body, capture.fault = (body, "") if len(body) < limit else (b"", too_large(largest))


def _is_whole_after_all(capture: Capture, body: bytes) -> bool:
    """From 2013 to 2018, Common Crawl called every response without a declared length truncated."""
    is_of_that_time = 2013 <= capture.date.year <= 2018 and len(body) < _COMMON_CRAWL_CUT
    return is_of_that_time and b"</html>" in body[-5000:].lower()


def _is_marked_as_partial(record: Any, headers: Mapping[str, str]) -> bool:
    """A body that was cut for its length may be whole all the same."""
    header = record.rec_headers.get_header
    is_cut = _CUT_IN_ARC in headers or header("WARC-Truncated") not in (None, "length")
    return is_cut or bool(header("WARC-Segment-Number"))


def _whole(body: bytes, headers: Mapping[str, str]) -> bytes:
    if "chunked" in headers.get("transfer-encoding", ""):
        return _unchunked(body)
    declared = headers.get("content-length", "")
    is_short = declared.isdecimal() and len(body) + 2 < int(declared)
    if is_short and not ends_like_html(body):
        raise CutOff
    return body


def _unchunked(body: bytes) -> bytes:
    """Many archives keep the header and store the body unchunked."""
    try:
        return bytes(ChunkedDataReader(BytesIO(body), raise_exceptions=True).read())
    except ChunkedDataException:
        if not re.match(rb"[0-9a-fA-F]+[ ;].{0,60}\r\n|[0-9a-fA-F]+\r\n", body):
            return body
        if b"\r\n0\r\n" not in body[-1000:]:
            raise CutOff from None
        return bytes(ChunkedDataReader(BytesIO(body)).read())
