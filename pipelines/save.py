"""Hand pages to the store, and account for those that never get here."""

from collections import Counter
from typing import Any, Self

from scrapy import Spider, signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.statscollectors import StatsCollector
from twisted.python.failure import Failure

from corpusmith.crawl.item_opt_outs import ItemOptOuts
from corpusmith.crawl.items import ItemPages
from corpusmith.crawl.ledger import Ledger
from corpusmith.crawl.services import service
from corpusmith.crawl.stats import count
from corpusmith.errors import describe
from corpusmith.frontier.tickets import Purpose
from corpusmith.values.page import Page, Status


class SavePipeline:
    """The last pipeline. It queues each page for the next commit."""

    def __init__(
        self, ledger: Ledger, items: ItemPages, opt_outs: ItemOptOuts, stats: StatsCollector
    ) -> None:
        self.ledger = ledger
        self.items = items
        self.opt_outs = opt_outs
        self.stats = stats

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        ledger = service(crawler, Ledger)
        items = service(crawler, ItemPages)
        pipeline = cls(ledger, items, service(crawler, ItemOptOuts), crawler.stats)
        crawler.signals.connect(pipeline.item_scraped, signals.item_scraped)
        crawler.signals.connect(pipeline.item_dropped, signals.item_dropped)
        crawler.signals.connect(pipeline.item_error, signals.item_error)
        return pipeline

    def process_item(self, item: Any) -> Any:
        if isinstance(item, Page):
            self._save(item)
        return item

    async def item_scraped(
        self, item: Any, response: Response | Failure | None, spider: Spider
    ) -> None:
        """Save another spider's item. Only this signal tells which response it came from."""
        source = response if isinstance(response, Response) else None
        finished = self.items.finish(item, spider.name, source)
        if finished is None:
            return
        page, row = finished
        if isinstance(response, Response):
            await self.opt_outs.apply(page, response)
        page.ticket = self.ledger.issue(Purpose.CAPTURE, row).number
        self._save(page)
        await self.ledger.room()

    def item_dropped(self, item: Any, exception: BaseException) -> None:
        self._settle(item, Status.SKIPPED, f"dropped by a pipeline: {exception}")

    def item_error(self, item: Any, failure: Failure) -> None:
        reason = f"a pipeline failed: {describe(failure.value or Exception())}"
        self._settle(item, Status.FAILED, reason)

    def _settle(self, item: Any, status: Status, reason: str) -> None:
        self.items.forget(item)
        if isinstance(item, Page) and item.ticket in self.ledger.open:
            item.fail(reason)
            item.status = status
            self._save(item)

    def _save(self, page: Page) -> None:
        count(
            self.stats, "sentences/dropped/", Counter(sentence.rule for sentence in page.rejected)
        )
        self.ledger.save(page)
