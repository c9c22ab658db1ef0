"""What the four text pipelines have in common."""

from itertools import takewhile
from typing import Any, ClassVar, Self

from scrapy.crawler import Crawler

from corpusmith.crawl.items import StandIns
from corpusmith.crawl.run import Interrupted, Run
from corpusmith.crawl.workers import JobFailed
from corpusmith.page import Draft, Page
from corpusmith.text.stages import draft_of


class TextPipeline:
    """Runs one text stage in a worker.

    Text pipelines that stand next to each other share one trip, which the first of them makes.
    Any other pipeline between them sees the page exactly as far as it has come.
    """

    stage: ClassVar[str]

    def __init__(self, crawler: Crawler) -> None:
        self.crawler, self.run, self.stand_ins = crawler, Run.of(crawler), StandIns.of(crawler)
        self.stages: tuple[str, ...] = ()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def open_spider(self) -> None:
        chain = list(self.crawler.engine.scraper.itemproc.middlewares)
        place = chain.index(self)
        if not _is_plain(self):
            self.stages = (self.stage,)
        elif place == 0 or not _is_plain(chain[place - 1]):
            self.stages = tuple(pipeline.stage for pipeline in takewhile(_is_plain, chain[place:]))
        if not any(isinstance(pipeline, TextPipeline) for pipeline in chain[:place]):
            self.run.first_stages = self.stages

    async def process_item(self, item: Any) -> Any:
        if self.stages and (page := self.stand_ins.page_of(item)) and page.text:
            try:
                page.paragraphs, page.sentences, page.rejected = await self._process(page)
            except JobFailed as error:
                page.fail(f"text stages: {error}")
            except Interrupted:
                if page.ticket:
                    self.run.abandon(page.ticket)
        return item

    async def _process(self, page: Page) -> Draft:
        ahead, page.ahead = page.ahead, None
        if page.paragraphs or page.sentences:
            draft = Draft(page.paragraphs, page.sentences, page.rejected)
        elif ahead and ahead[0] == page.text:
            return ahead[1]
        else:
            draft = draft_of(page.text)
        job = self.run.workers.run("process", self.stages, draft)
        # Nothing would bring the item of another spider back, so that one is waited for.
        result: Draft = await (self.run.unless_stopped(job) if page.ticket else job)
        return result


def _is_plain(pipeline: object) -> bool:
    return (
        isinstance(pipeline, TextPipeline)
        and type(pipeline).process_item is TextPipeline.process_item
    )
