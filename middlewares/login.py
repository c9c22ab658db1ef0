"""Send the password of a seed's URL to that host."""

from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler

from corpusmith.crawl.services import service
from corpusmith.urls.logins import Logins


class LoginMiddleware:
    """Adds the Authorization header."""

    def __init__(self, logins: Logins) -> None:
        self.logins = logins

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(service(crawler, Logins))

    def process_request(self, request: Request) -> None:
        if header := self.logins.authorization(request.url):
            request.headers["Authorization"] = header
