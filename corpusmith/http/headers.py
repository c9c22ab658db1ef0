"""What HTTP headers say."""

import time
from collections.abc import Iterable
from email.utils import parsedate_to_datetime

from scrapy.http import Headers
from w3lib.encoding import html_encoding

from corpusmith.values.dates import DAY

HeaderList = list[tuple[str, str]]

HTML_TYPES = ("text/html", "application/xhtml+xml", "application/vnd.wap.xhtml+xml")
PDF = "application/pdf"
PLAIN_TEXT = "text/plain"
UTF8_TEXT = f"{PLAIN_TEXT}; charset=utf-8"
CONVERTED = "X-Corpusmith-Converted"
"""A header that marks all the text of an HTML page, as a WET file has it."""
UNDECLARED = ("", "application/octet-stream")
_LONGEST_RETRY_AFTER = 7 * DAY
# These describe the body as it travelled, or are private to the crawl.
_NOT_KEPT = ("Content-Encoding", "Content-Length", "Transfer-Encoding", "Set-Cookie")


def kept_headers(headers: Headers) -> HeaderList:
    return worth_keeping(
        (name.decode("latin-1"), value.decode("latin-1"))
        for name, values in headers.items()
        for value in values
    )


def worth_keeping(pairs: Iterable[tuple[str, str]]) -> HeaderList:
    """Their names are spelt as in Content-Type, whatever the server sent."""
    return [(name.title(), value) for name, value in pairs if name.title() not in _NOT_KEPT]


def headers_of(pairs: HeaderList) -> Headers:
    headers = Headers()
    for name, value in pairs:
        headers.appendlist(name.encode("latin-1", "replace"), value.encode("latin-1", "replace"))
    return headers


def media_type(headers: HeaderList) -> str:
    for name, value in headers:
        if name.lower() == "content-type":
            return value.partition(";")[0].partition(",")[0].strip().lower()
    return ""


def may_be_text(media: str) -> bool:
    return media in (*HTML_TYPES, *UNDECLARED, PDF, PLAIN_TEXT) or media.endswith(("xml", "json"))


def retry_after(header: bytes | str | None) -> float:
    """The seconds that a Retry-After header asks for, as a number or as a date."""
    text = (header.decode("latin-1") if isinstance(header, bytes) else header or "").strip()
    try:
        is_number = text.replace(".", "", 1).isdecimal()
        seconds = (
            float(text) if is_number else parsedate_to_datetime(text).timestamp() - time.time()
        )
    except (ValueError, OverflowError):
        return 0
    return min(max(seconds, 0), _LONGEST_RETRY_AFTER)


def values_of(headers: HeaderList, name: str) -> list[str]:
    """The values of a header, whose `name` is given in lower case."""
    return [value for key, value in headers if key.lower() == name]


def encoding_of(body: bytes, headers: HeaderList, url: str, given: str | None) -> str:
    """The one that the user has `given`, or else the one that a browser would choose."""
    declared = next(iter(values_of(headers, "content-type")), None)
    return given or html_encoding(declared, body, url=url)
