"""A response in the form that travels to a worker."""

import re
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from datetime import datetime
from operator import attrgetter
from typing import Any

from scrapy import Request
from scrapy.http import HtmlResponse, Response, TextResponse, XmlResponse

from corpusmith.encoding.compression import compress
from corpusmith.extraction.router import Routing
from corpusmith.extraction.row_facts import RowFacts
from corpusmith.http.headers import (
    HTML_TYPES,
    PDF,
    PLAIN_TEXT,
    UNDECLARED,
    encoding_of,
    headers_of,
    may_be_text,
    media_type,
)
from corpusmith.values.layouts import SiteKnowledge
from corpusmith.values.page import Body, OptOut

RENDERED = "X-Corpusmith-Rendered"
"""A header that names the renderer whose output the body is."""
IN_AN_OUTAGE = " in an outage"
"""It follows that name if something that the page asked for is unavailable for now."""

_BINARY = re.compile(rb"[\0-\x08\x0b\x0e-\x1a\x1c-\x1f]")
_OPENS = re.compile(rb"<(?:html|body)\b", re.I)
_CLOSES = re.compile(rb"</(?:html|body)>", re.I)
_BLOCK_TAG = re.compile(
    rb"</?(?:p|div|li|t[dhr]|br|h[1-6]|blockquote|article|section|body)\b", re.I
)
_LINK_TAG = re.compile(rb"<a\s[^<>]*>", re.I)
_FINISHED = re.compile(rb"[a-z]{4}[.!?]\s*(?:</\w+>\s*)*$")


@dataclass(slots=True)
class Fetched:
    """A body, and all else that its extraction depends on."""

    url: str
    headers: list[tuple[str, str]]
    body: bytes
    crawl_date: datetime
    routing: Routing
    status: int = 200
    charset: str | None = None
    identity: str = ""
    """Unique to this page, also among the captures of one URL."""
    wants_links: bool = True
    may_be_listing: bool = False
    keep_body: bool = False
    archive: dict[str, Any] = field(default_factory=dict)
    filters: dict[str, Any] = field(default_factory=dict)
    site_opt_outs: Sequence[OptOut] = ()
    link_data: Sequence[str] = ()
    """What the links to it carry."""
    length_unknown: bool = False
    """Only the end of the connection ended the body, so it may have been cut off."""
    site: SiteKnowledge = SiteKnowledge()  # noqa: RUF009
    facts: RowFacts | None = None
    """What its file states about it, if it is a row or a mail."""

    def __reduce__(self) -> tuple[Any, ...]:
        # This crosses to another process several times as fast as the default form.
        return Fetched, _values_of(self)

    def stored_body(self) -> Body | None:
        if not self.keep_body:
            return None
        return Body(self.status, self.headers, compress(self.body), self.charset)

    @property
    def is_pdf(self) -> bool:
        media = media_type(self.headers)
        return media == PDF or (media not in HTML_TYPES and self.body.startswith(b"%PDF-"))

    @property
    def is_plain_text(self) -> bool:
        return media_type(self.headers) == PLAIN_TEXT and not self.is_pdf

    def response(self) -> TextResponse | None:
        """The response that extractors get, or None for a media type that is not for them."""
        media = media_type(self.headers)
        cls: type[Response] = Response
        if media in HTML_TYPES:
            cls = HtmlResponse
        elif media in UNDECLARED:
            cls = _sniffed(self.body[:5000].replace(b"\0", b"", 8))
        elif may_be_text(media):
            cls = XmlResponse if media.endswith("xml") else TextResponse
        if not issubclass(cls, HtmlResponse if self.routing.by_fallback else TextResponse):
            return None
        meta = {"crawl_date": self.crawl_date, "filters": self.filters, "archive": self.archive}
        return cls(
            self.url,
            status=self.status,
            headers=headers_of(self.headers),
            body=self.body,
            encoding=self.encoding() if cls is HtmlResponse else self.charset,
            request=Request(self.url, meta=meta),
        )

    def encoding(self) -> str:
        return encoding_of(self.body, self.headers, self.url, self.charset)

    def decoded(self) -> str:
        return self.body.decode(self.encoding(), "replace").removeprefix("\ufeff")

    def without_loose_end(self) -> "Fetched | None":
        """If the HTML may have been cut off, a copy that ends with its last finished block."""
        if not (self.length_unknown and _OPENS.search(self.body) and not _CLOSES.search(self.body)):
            return None
        tags = deque(_BLOCK_TAG.finditer(self.body), maxlen=1)
        end = tags[0].start() if tags else 0
        is_finished = _FINISHED.search(self.body[end:][-200:])
        # Its last words may be cut off, but a link whose tag is closed is whole.
        links = b"".join(tag + b"</a>" for tag in _LINK_TAG.findall(self.body, end))
        return self if is_finished else replace(self, body=self.body[:end] + links)


_values_of = attrgetter(*(field.name for field in fields(Fetched)))


def _sniffed(start: bytes) -> type[Response]:
    if _BINARY.search(start):
        return Response
    if re.search(rb"<html|<!doctype html", start, re.I):
        return HtmlResponse
    return XmlResponse if b"<?xml" in start else TextResponse
