"""The base of the item pipelines whose work is done in the worker processes."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Self

from scrapy.settings import BaseSettings

from corpusmith.values.page import Draft

if TYPE_CHECKING:
    from scrapy.crawler import Crawler

    from corpusmith.crawl.workers.processing import Processing


class TextPipeline:
    """Override `process_text`, and `setup` if it needs settings or a model.

    The crawl and each worker have an instance of their own, built without arguments.
    """

    corpus_pages = True
    """It is for Corpusmith's pages, whatever its order."""
    _processing: "Processing"

    def setup(self, settings: BaseSettings) -> None:
        """Runs once in each worker."""

    def prepare(self, drafts: Sequence[Draft]) -> None:
        """Runs in a worker before `process_text`, for work that is quicker on several pages."""

    def process_text(self, draft: Draft) -> None:
        """Runs in a worker for each page that has text, and changes the draft in place."""
        raise NotImplementedError

    @classmethod
    def from_crawler(cls, crawler: "Crawler") -> Self:
        # Workers import this module too, and would spend a fifth of their start on these.
        from corpusmith.crawl.services import service
        from corpusmith.crawl.workers.processing import Processing

        pipeline = cls()
        pipeline._processing = service(crawler, Processing)
        pipeline._processing.add_stage(pipeline, cls.process_item is TextPipeline.process_item)
        return pipeline

    async def process_item(self, item: Any) -> Any:
        await self._processing.run_stage(self, item)
        return item
