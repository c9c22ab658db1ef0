"""Have the workers extract the waiting pages, as many on one trip as take a moment."""

import asyncio
import time
from collections import deque
from typing import NamedTuple

from corpusmith.crawl.shutdown import Shutdown
from corpusmith.crawl.workers.pool import TaskFailed, Workers
from corpusmith.crawl.workers.toolbox import Extract, Toolbox
from corpusmith.errors import CorpusError, Interrupted
from corpusmith.extraction.fetched import Fetched
from corpusmith.values.page import Page, Status

MOST_PAGES = 256
_MOST_BYTES = 1_000_000
_SECONDS_A_TRIP = 0.2
"""Far below the time limit of one page, which holds for the whole trip."""


class _Order(NamedTuple):
    fetched: Fetched
    page: asyncio.Future[Page]


class Batcher:
    """No page waits for others: a worker that is free takes those that are there."""

    def __init__(self, workers: Workers[Toolbox], shutdown: Shutdown) -> None:
        self._workers = workers
        self._shutdown = shutdown
        self._orders = deque[_Order]()
        self._carriers: set[asyncio.Task[None] | None] = set()
        self.stages = range(0)
        """The text pipelines that run on the same trip."""
        self.batch_size = 1
        """It follows the time that the last trip took."""

    def extract(self, fetched: Fetched) -> asyncio.Future[Page]:
        """The future may raise `Interrupted`."""
        order = _Order(fetched, asyncio.get_running_loop().create_future())
        self._orders.append(order)
        if len(self._carriers) < self._workers.count:
            self._carriers.add(asyncio.create_task(self._shutdown.guarded(self._carry())))
        return order.page

    async def _carry(self) -> None:
        """Make trips to a worker for as long as pages wait."""
        try:
            while self._orders:
                await self._fulfil(self._next_batch())
        finally:
            self._carriers.discard(asyncio.current_task())

    def _next_batch(self) -> list[_Order]:
        batch = [self._orders.popleft()]
        size = len(batch[0].fetched.body)
        while self._orders and len(batch) < self.batch_size:
            size += len(self._orders[0].fetched.body)
            if size > _MOST_BYTES:
                break
            batch.append(self._orders.popleft())
        return batch

    async def _fulfil(self, batch: list[_Order]) -> None:
        try:
            pages = await self._shutdown.unless_stopped(
                self._pages_of([order.fetched for order in batch])
            )
        except (Interrupted, CorpusError) as error:
            if isinstance(error, CorpusError):
                self._shutdown.abort(str(error))
            for order in batch:
                if not order.page.done():
                    order.page.set_exception(Interrupted())
                    order.page.exception()  # Nobody may be left to ask, which asyncio would log.
            return
        for order, page in zip(batch, pages, strict=True):
            if not order.page.done():
                order.page.set_result(page)

    async def _pages_of(self, batch: list[Fetched]) -> list[Page]:
        """If a trip fails, each page goes alone, so that a bad one costs only itself."""
        began = time.monotonic()
        try:
            pages = await self._workers.run(Extract(batch, self.stages))
        except TaskFailed as error:
            self.batch_size = 1
            if len(batch) == 1:
                return [_failed(batch[0], error)]
            return [page for fetched in batch for page in await self._pages_of([fetched])]
        fitting = int(len(batch) * _SECONDS_A_TRIP / (time.monotonic() - began))
        self.batch_size = max(min(fitting, 2 * self.batch_size, MOST_PAGES), 1)
        return pages


def _failed(fetched: Fetched, error: TaskFailed) -> Page:
    names = ",".join(fetched.routing.extractors)
    reason = f"{names or 'parsing'}: {error}"
    page = Page(fetched.url, fetched.crawl_date, Status.FAILED, reason, names)
    page.results = dict.fromkeys(fetched.routing.extractors, Status.FAILED)
    page.body = fetched.stored_body()
    return page
