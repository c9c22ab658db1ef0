"""Tell the store that this crawler is alive and what it is doing, and renew its leases."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress

from corpusmith import signals
from corpusmith.corpus.commit import Receipt
from corpusmith.crawl.run import Run
from corpusmith.errors import StoreError
from corpusmith.frontier.leases import LEASE_SECONDS, confirm_leases
from corpusmith.stores.base import Range, Store
from corpusmith.stores.rows import CrawlerRow, LeaseRow

_INTERVAL = 5.0


class Presence:
    def __init__(self, run: Run, spider: str, activity: Callable[[], str], started: float) -> None:
        self._run, self._activity = run, activity
        self._row = CrawlerRow(run.name, spider, started, 0, 0, "")
        self.on_renewal: Callable[[set[str]], None] = lambda hosts: None
        """Called with the hosts whose leases this crawler still holds."""
        self._valid_until = 0.0
        run.crawler.signals.connect(self._count, signals.pages_committed)
        run.crawler.signals.connect(self._leave, signals.run_finished)

    @property
    def is_current(self) -> bool:
        """False when the leases may have run out, as after an outage or a suspended machine."""
        return time.time() < self._valid_until or not self._run.store.store.shared

    async def announce(self) -> None:
        now = time.time()
        first = not self._row.until
        self._row.until, self._row.activity = now + LEASE_SECONDS, self._activity()
        self.on_renewal(await self._run.store.write(self._renew, first))
        self._valid_until = now + LEASE_SECONDS - 2 * _INTERVAL

    async def keep_announcing(self) -> None:
        while True:
            await asyncio.sleep(_INTERVAL)
            await self.announce()

    def _renew(self, store: Store, first: bool) -> set[str]:
        if first:
            dead = {"until": Range(at_most=time.time())} if store.shared else {}
            store.delete(CrawlerRow, dead)
            store.delete(LeaseRow, dead)
        store.put([self._row])
        return confirm_leases(store, self._row.name)

    def _count(self, receipt: Receipt) -> None:
        self._row.pages += receipt.statuses.total()

    async def _leave(self) -> None:
        with suppress(StoreError):  # The row runs out by itself.
            await self._run.store.write(
                lambda store: store.delete(CrawlerRow, {"name": self._row.name})
            )
