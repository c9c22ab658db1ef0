"""Decompress responses. Scrapy's own middleware passes half a body on as if it were whole."""

from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import HtmlResponse, Response

from corpusmith.crawl.policies import READ_AT_MOST
from corpusmith.http.content_codings import decoded, size_limit, too_large
from corpusmith.http.headers import HTML_TYPES, kept_headers, media_type
from corpusmith.http.refusals import Unreadable


class DecompressionMiddleware:
    """Takes the place of Scrapy's `HttpCompressionMiddleware`."""

    def __init__(self, largest: int) -> None:
        self.largest = largest

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not crawler.settings.getbool("COMPRESSION_ENABLED"):
            raise NotConfigured
        return cls(crawler.settings.getint("DOWNLOAD_MAXSIZE"))

    def process_request(self, request: Request) -> None:
        request.headers.setdefault("Accept-Encoding", "gzip, deflate, br, zstd")

    def process_response(self, request: Request, response: Response) -> Response:
        """It may raise `CutOff`."""
        encodings = b",".join(response.headers.getlist("Content-Encoding")).decode("latin-1")
        if not encodings or response.status >= 300:
            return response
        largest = request.meta.get("download_maxsize", self.largest)
        limit = request.meta.get(READ_AT_MOST) or size_limit(largest)
        body = decoded(response.body, encodings, limit)
        if len(body) >= limit and READ_AT_MOST not in request.meta:
            raise Unreadable(too_large(largest))
        del response.headers["Content-Encoding"]
        is_html = media_type(kept_headers(response.headers)) in HTML_TYPES
        # The compressed data has its own end, so it no longer matters how the connection ended.
        flags = [flag for flag in response.flags if flag != "partial" or body is response.body]
        return response.replace(cls=HtmlResponse if is_html else Response, body=body, flags=flags)
