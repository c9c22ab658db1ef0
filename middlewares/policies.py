"""Read a site's opt-out files before its first page."""

from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler

from corpusmith.crawl.policies import PolicyFiles
from corpusmith.crawl.scrapy_internals import DownloadSlots
from corpusmith.crawl.services import service
from corpusmith.http.refusals import Postponed


class PolicyFilesMiddleware:
    """Holds each request until its site's files have been read."""

    def __init__(self, files: PolicyFiles, slots: DownloadSlots) -> None:
        self.files = files
        self.slots = slots

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(service(crawler, PolicyFiles), service(crawler, DownloadSlots))

    async def process_request(self, request: Request) -> None:
        ticket = request.meta.get("ticket")
        if ticket and await self.files.bring_up_to_date(ticket.row.url):
            host = ticket.row.host
            if self.slots.delay(host) and not self.slots.skip_a_hopeless_wait(host):
                raise Postponed  # It waits for the host's delay in the frontier, like any other.
