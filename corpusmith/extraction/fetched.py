"""A response in the form that travels to a worker."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from scrapy import Request
from scrapy.http import HtmlResponse, Response, TextResponse, XmlResponse
from scrapy.responsetypes import responsetypes

from corpusmith.compression import compress
from corpusmith.extraction.router import Routing
from corpusmith.headers import HTML_TYPES, headers_of, may_be_text, media_type
from corpusmith.page import Body

RENDERED = "X-Corpusmith-Rendered"
"""A header that names the renderer whose output the body is."""


@dataclass(frozen=True, slots=True)
class Fetched:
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

    def stored_body(self) -> Body | None:
        return Body(self.status, self.headers, compress(self.body)) if self.keep_body else None

    def response(self) -> TextResponse | None:
        """The response that extractors get, or None for a media type that is not for them."""
        media = media_type(self.headers)
        cls: type[Response] = Response
        if media in HTML_TYPES:
            cls = HtmlResponse
        elif media in ("", "application/octet-stream"):
            cls = responsetypes.from_body(self.body.replace(b"\0", b"", 8))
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
            encoding=self.charset,
            request=Request(self.url, meta=meta),
        )
