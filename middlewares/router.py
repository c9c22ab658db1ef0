"""Choose each response's extractors."""

from datetime import UTC, datetime
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from corpusmith.crawl.services import service
from corpusmith.extraction.router import Router


class ExtractorRouterMiddleware:
    """Sets the `routing` and `crawl_date` meta keys. Extraction itself waits for the callback,
    because here it would hold one of the downloader's places."""

    def __init__(self, router: Router) -> None:
        self.router = router

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(service(crawler, Router))

    def process_response(self, request: Request, response: Response) -> Response:
        if ticket := request.meta.get("ticket"):
            date = request.meta.setdefault("crawl_date", datetime.now(UTC))
            request.meta["routing"] = self.router.route(ticket.row.url, date, ticket.row.wanted)
        return response
