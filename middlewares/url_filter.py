"""Fix and drop the links of a page."""

from typing import Any

from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.spidermiddlewares.base import BaseSpiderMiddleware

from corpusmith.crawl.run import Run
from corpusmith.errors import describe
from corpusmith.frontier.links import LinkGate
from corpusmith.page import Page


class UrlFilterMiddleware(BaseSpiderMiddleware):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self.gate = LinkGate.from_settings(crawler.settings)
        self.plan = Run.of(crawler).plan

    def get_processed_item(self, item: Any, response: Response | None) -> Any:
        if isinstance(item, Page) and item.links and item.ticket:
            found = len(item.links)
            try:
                item.links = self.gate.admit(item.links, self.plan, item.ticket.row)
            except Exception as error:
                item.links = {}
                item.fail(f"URL filter: {describe(error)}")
            self.crawler.stats.inc_value("corpus/links/dropped", found - len(item.links))
        return item
