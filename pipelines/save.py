"""Hand pages to the store, and account for those that never get here."""

from collections import Counter
from typing import Any, Self

from scrapy import Spider, signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from twisted.python.failure import Failure

from corpusmith.crawl.items import StandIns
from corpusmith.crawl.run import Run
from corpusmith.errors import describe
from corpusmith.hashing import digest
from corpusmith.page import Page, Purpose, Status, Via
from corpusmith.sources.capture import capture_row
from corpusmith.urls import resolve


class SavePipeline:
    def __init__(self, run: Run, stand_ins: StandIns) -> None:
        self.run, self.stand_ins = run, stand_ins

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        pipeline = cls(Run.of(crawler), StandIns.of(crawler))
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
        if page := self.stand_ins.take(item):
            source = getattr(response, "url", None)
            page.url = (page.url and resolve(page.url, source)) or source or f"spider:{spider.name}"
            page.extractor = spider.name
            row = capture_row(page.url, page.crawl_date, digest(page.text).hex(), Via.ITEM)
            row.key = digest(f"item {page.url} {page.text}")  # The same item again is no new page.
            page.ticket = self.run.issue(Purpose.CAPTURE, row)
            self._save(page)
            await self.run.writer.room()

    def item_dropped(self, item: Any, exception: BaseException) -> None:
        if isinstance(item, Page) and item.ticket and item.ticket.number in self.run.under_way:
            item.fail(f"dropped by a pipeline: {exception}")
            item.status = Status.SKIPPED
            self._save(item)

    def item_error(self, item: Any, failure: Failure) -> None:
        if isinstance(item, Page) and item.ticket and item.ticket.number in self.run.under_way:
            item.fail(f"a pipeline failed: {describe(failure.value or Exception())}")
            self._save(item)

    def _save(self, page: Page) -> None:
        for rule, count in Counter(sentence.rule for sentence in page.rejected).items():
            self.run.crawler.stats.inc_value(f"corpus/sentences/dropped/{rule}", count)
        self.run.save(page)
