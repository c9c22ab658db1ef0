"""How a crawl ends: by itself, by an error, or by Ctrl-C."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, TypeVar

from scrapy.statscollectors import StatsCollector

from corpusmith.errors import CorpusError, Interrupted, describe

logger = logging.getLogger(__name__)
T = TypeVar("T")

ERROR_STAT = "corpus/error"
_MOST_ERRORS = 100


class Shutdown:
    """Collects a crawl's errors, and stops its work in order."""

    def __init__(
        self, stats: StatsCollector, close_spider: Callable[[str], Coroutine[Any, Any, None]]
    ) -> None:
        self._stats = stats
        self._close_spider = close_spider
        self._tasks: list[asyncio.Task[None]] = []
        self._waiting: set[asyncio.Timeout] = set()
        self.stopping = False

    @property
    def errors(self) -> list[str]:
        return list(self._stats.get_value(ERROR_STAT, []))

    def report(self, message: str) -> None:
        """Log an error that makes the command exit non-zero."""
        if message not in self.errors and len(self.errors) < _MOST_ERRORS:
            logger.error("%s", message, extra={"reported": True})
            self._stats.set_value(ERROR_STAT, [*self.errors, message])

    def abort(self, message: str) -> None:
        self.report(message)
        self.interrupt(grace=0)
        self.stop("error")

    def stop(self, reason: str) -> None:
        self._closing = asyncio.create_task(self._close_spider(reason))

    def interrupt(self, grace: float) -> None:
        """Give the work that is awaited through `unless_stopped` this many seconds more."""
        self.stopping = True
        for timeout in self._waiting:
            if not timeout.expired():
                timeout.reschedule(asyncio.get_running_loop().time() + grace)

    async def unless_stopped(self, work: Awaitable[T]) -> T:
        """Await work that a stopping crawl does not wait for. It may raise `Interrupted`."""
        timeout = asyncio.timeout(1.0 if self.stopping else None)
        try:
            async with timeout:
                self._waiting.add(timeout)
                return await work
        except TimeoutError:
            if timeout.expired():
                raise Interrupted from None
            raise
        finally:
            self._waiting.discard(timeout)

    def spawn(self, work: Coroutine[Any, Any, None]) -> None:
        """Run a task until the crawl ends."""
        self._tasks.append(asyncio.create_task(self.guarded(work)))

    async def guarded(self, work: Awaitable[None]) -> None:
        """If the work fails, the crawl fails."""
        try:
            await work
        except Exception as error:
            if not isinstance(error, CorpusError):
                logger.exception("Unexpected error")
            self.abort(str(error) if isinstance(error, CorpusError) else describe(error))

    async def cancel_tasks(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
