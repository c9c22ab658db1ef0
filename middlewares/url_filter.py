"""Fix and drop the links of a page."""

from functools import partial
from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.spidermiddlewares.base import BaseSpiderMiddleware

from corpusmith.crawl.checkpoints import Checkpoints
from corpusmith.crawl.ledger import Ledger
from corpusmith.crawl.services import service
from corpusmith.errors import describe
from corpusmith.frontier.links import LinkGate
from corpusmith.frontier.plan import Plan
from corpusmith.values.page import Page


class UrlFilterMiddleware(BaseSpiderMiddleware):
    """Passes each page's links through the URL filter and the scope."""

    def __init__(self, crawler: Crawler, gate: LinkGate, plan: Plan, ledger: Ledger) -> None:
        super().__init__(crawler)
        self.gate = gate
        self.plan = plan
        self.ledger = ledger

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        gate = LinkGate.from_settings(crawler.settings)
        middleware = cls(crawler, gate, service(crawler, Plan), service(crawler, Ledger))
        filter_links = partial(middleware.get_processed_item, response=None)
        service(crawler, Checkpoints).filter_links = filter_links
        return middleware

    def get_processed_item(self, item: Any, response: Response | None) -> Any:
        if isinstance(item, Page) and item.links and (ticket := self.ledger.open.get(item.ticket)):
            before = len(item.links)
            try:
                item.links = self.gate.admit(item.links, self.plan, ticket.row)
            except Exception as error:
                item.links = {}
                item.fail(f"URL filter: {describe(error)}")
            self.crawler.stats.inc_value("corpus/links/dropped", before - len(item.links))
        return item
