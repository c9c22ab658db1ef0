"""Send pages to the workers: for extraction, and for the text pipelines."""

from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from corpusmith.crawl.items import ItemPages
from corpusmith.crawl.ledger import Ledger
from corpusmith.crawl.shutdown import Shutdown
from corpusmith.crawl.workers.batching import Batcher
from corpusmith.crawl.workers.pool import TaskFailed, Workers
from corpusmith.crawl.workers.toolbox import STAGE_FAILED, Mine, ProcessText, TakeFirstLook, Toolbox
from corpusmith.errors import CorpusError, Interrupted
from corpusmith.urls.parsing import redact
from corpusmith.values.page import Draft, Page

if TYPE_CHECKING:
    from corpusmith.crawl.first_look.miner import Orders
    from corpusmith.sources.capture import Capture
    from corpusmith.sources.mining import Part, Slice


class Processing:
    """Text pipelines that stand next to each other share one trip, which the first of them makes.
    Any other pipeline between them sees the page exactly as far as it has come."""

    def __init__(
        self, workers: Workers[Toolbox], shutdown: Shutdown, ledger: Ledger, items: ItemPages
    ) -> None:
        self._workers = workers
        self._shutdown = shutdown
        self._ledger = ledger
        self._items = items
        self.worker_count = workers.count
        self._can_share: dict[int, bool] = {}
        self._trips: dict[int, range] = {}
        self.batcher = Batcher(workers, shutdown)

    def add_stage(self, pipeline: object, can_share: bool) -> None:
        """One that does work of its own in the crawl's process cannot share a trip."""
        self._can_share[id(pipeline)] = can_share

    def plan_trips(self, pipelines: Sequence[object]) -> list[str]:
        """Take all item pipelines in order, and return the paths of the text pipelines."""
        paths: list[str] = []
        leader: int | None = None
        for pipeline in pipelines:
            can_share = self._can_share.get(id(pipeline))
            if can_share is not None:
                if leader is None or not can_share:
                    leader = id(pipeline)
                    self._trips[leader] = range(len(paths), len(paths))
                paths.append(_path_of(type(pipeline)))
                self._trips[leader] = range(self._trips[leader].start, len(paths))
            if not can_share:
                leader = None
        self.batcher.stages = next(iter(self._trips.values()), range(0))
        return paths

    async def first_look(
        self, orders: "Orders", captures: Sequence["Capture"]
    ) -> list[bool] | None:
        """None if no look can be taken."""
        with suppress(TaskFailed):
            return await self._workers.run(TakeFirstLook(orders, captures))
        return None

    async def mine(self, orders: "Orders", part: "Part", worker: int) -> "Slice":
        """If the look fails, the slice goes the full way, where a bad page costs only itself."""
        try:
            return await self._workers.run_on(worker, Mine(orders, part))
        except TaskFailed:
            try:
                return await self._workers.run_on(worker, Mine(orders, part, looks=False))
            except TaskFailed as error:
                raise CorpusError(f"Cannot read {redact(part.start.file)}: {error}.") from None

    async def run_stage(self, pipeline: object, item: Any) -> None:
        stages = self._trips.get(id(pipeline))
        if not (stages and (page := self._items.page_of(item)) and page.text):
            return
        try:
            draft = await self._processed(page, stages)
        except TaskFailed as error:
            page.fail(f"{STAGE_FAILED}: {error}")
        except Interrupted:
            self._ledger.abandon(page.ticket)
        else:
            page.take(draft)

    async def _processed(self, page: Page, stages: range) -> Draft:
        ahead, page.ahead, draft = page.ahead, None, page.draft()
        is_untouched = page.owned is None and not page.sentences and stages == self.batcher.stages
        if ahead and is_untouched and ahead[0] == draft.paragraphs:
            return ahead[1]
        page.forgotten = None  # The text may change.
        work = self._workers.run(ProcessText(stages, draft))
        # Nothing would bring the item of another spider back, so that one is waited for.
        return await (self._shutdown.unless_stopped(work) if page.ticket else work)


def _path_of(cls: type) -> str:
    if cls.__module__ == "__main__" or "." in cls.__qualname__:
        raise CorpusError(
            f"The pipeline {cls.__name__} runs in the workers, which must be able to import it. "
            "Put it at the top level of a module."
        )
    return f"{cls.__module__}.{cls.__qualname__}"
