"""A response in the form that travels to a worker."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from scrapy import Request
from scrapy.http import Headers, HtmlResponse, Response, TextResponse, XmlResponse
from scrapy.responsetypes import responsetypes

from corpusmith.corpus.packing import compress
from corpusmith.extraction.router import Routing
from corpusmith.page import Body

RENDERED = "X-Corpusmith-Rendered"
"""A header that names the renderer whose output the body is."""
# These describe the body as it travelled, or are private to the crawl.
_NOT_KEPT = (b"Content-Encoding", b"Content-Length", b"Transfer-Encoding", b"Set-Cookie")
_HTML = ("text/html", "application/xhtml+xml", "application/vnd.wap.xhtml+xml")


def kept_headers(headers: Headers) -> list[tuple[str, str]]:
    return [
        (name.decode("latin-1"), value.decode("latin-1"))
        for name, values in headers.items()
        if name not in _NOT_KEPT
        for value in values
    ]


def headers_of(pairs: list[tuple[str, str]]) -> Headers:
    headers = Headers()
    for name, value in pairs:
        headers.appendlist(name.encode("latin-1", "replace"), value.encode("latin-1", "replace"))
    return headers


def media_type(headers: list[tuple[str, str]]) -> str:
    declared = next((value for name, value in headers if name.lower() == "content-type"), "")
    return declared.partition(";")[0].partition(",")[0].strip().lower()


def may_be_text(media: str) -> bool:
    return media in (*_HTML, "", "application/octet-stream") or media.endswith(("xml", "json"))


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
        if media in _HTML:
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
