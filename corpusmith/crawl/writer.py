"""Gather finished pages and commit them in batches, off the reactor's thread."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from itertools import accumulate
from typing import Any, TypeVar

from scrapy.signalmanager import SignalManager
from twisted.python.failure import Failure

from corpusmith import signals
from corpusmith.corpus.commit import Receipt, Terms, commit
from corpusmith.corpus.examine import Entry, examine
from corpusmith.corpus.novelty import Formulas
from corpusmith.errors import describe
from corpusmith.frontier.decider import Verdict
from corpusmith.frontier.plan import Plan
from corpusmith.page import Outcome, Page
from corpusmith.stores.base import Store

T = TypeVar("T")

BATCH = 50
_LINKS_A_COMMIT = 20_000
_LONGEST_WAIT = 1.0


class StoreThread:
    """All use of the store during a crawl, one piece of work after another."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self._thread = ThreadPoolExecutor(1, "store")

    async def read(self, work: Callable[..., T], *arguments: Any) -> T:
        """Run `work(store, *arguments)`."""
        call = partial(work, self.store, *arguments)
        return await asyncio.get_running_loop().run_in_executor(self._thread, call)

    async def write(self, work: Callable[..., T], *arguments: Any) -> T:
        """Run `work(store, *arguments)` as one transaction."""
        return await self.read(lambda _: self.store.transact(partial(work, self.store, *arguments)))

    def wait(self, work: Callable[..., T], *arguments: Any) -> T:
        """Like `read`, for a caller on another thread."""
        return self._thread.submit(work, self.store, *arguments).result()

    def close(self) -> None:
        self._thread.shutdown()
        self.store.close()


class Writer:
    def __init__(
        self, store: StoreThread, plan: Plan, terms: Terms, signals: SignalManager
    ) -> None:
        self._store, self._plan, self._terms, self._signals = store, plan, terms, signals
        self._pending: list[Page] = []
        self._oldest = 0.0
        self._formulas = Formulas()
        self._wanted = asyncio.Event()
        self._progress = asyncio.Event()
        self._closing = self._broken = False

    def add(self, page: Page) -> None:
        if not self._pending:
            self._oldest = time.monotonic()
        self._pending.append(page)
        if len(self._pending) >= BATCH:
            self.hurry()

    def hurry(self) -> None:
        """Commit what there is without waiting for a full batch."""
        if self._pending:
            self._wanted.set()

    def close(self) -> None:
        self._closing = True
        self._wanted.set()

    async def room(self) -> None:
        """Wait while more pages are pending than a crash should cost."""
        while len(self._pending) > 2 * BATCH and not self._broken:
            self._progress.clear()
            await self._progress.wait()

    async def keep_writing(self) -> None:
        try:
            while self._pending or not self._closing:
                waited = time.monotonic() - self._oldest if self._pending else 0
                if len(self._pending) < BATCH and not self._closing:
                    with suppress(TimeoutError):
                        await asyncio.wait_for(self._wanted.wait(), _LONGEST_WAIT - waited)
                self._wanted.clear()
                if self._pending:
                    pages = self._take_batch()
                    receipt = await self._commit(pages)
                    self._signals.send_catch_log(
                        signals.pages_committed, pages=pages, receipt=receipt
                    )
                    self._progress.set()
        finally:
            self._broken = True
            self._progress.set()

    def _take_batch(self) -> list[Page]:
        """Many large sitemaps at once would exceed MongoDB's limits for a transaction."""
        links = accumulate(len(page.links) for page in self._pending[: 2 * BATCH])
        size = max(sum(total <= _LINKS_A_COMMIT for total in links), 1)
        pages, self._pending = self._pending[:size], self._pending[size:]
        self.hurry()
        return pages

    async def _commit(self, pages: list[Page]) -> Receipt:
        entries = await self._store.read(examine, pages, self._formulas)
        for entry in entries:
            if entry.visit and entry.page.outcome in (
                Outcome.ANSWERED,
                Outcome.LISTING,
                Outcome.UNCHANGED,
            ):
                self._judge(entry)
        return await self._store.write(commit, entries, self._plan, self._terms)

    def _judge(self, entry: Entry) -> None:
        answers = self._signals.send_catch_log(
            signals.page_examined, visit=entry.visit, dont_log=Exception
        )
        for _, answer in answers:
            if isinstance(answer, Failure):
                entry.fail(f"decider: {describe(answer.value or Exception())}")
                entry.page.outcome = Outcome.ANSWERED
                entry.verdict = Verdict(follow=False, distance=1, reason="the decider failed")
            elif isinstance(answer, Verdict):
                entry.verdict = answer
        if entry.page.outcome is Outcome.LISTING:
            entry.verdict = Verdict(reason="it is a sitemap or a feed")
