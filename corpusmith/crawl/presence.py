"""Tell the store that this crawler is alive and what it is doing, and renew its leases."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress

from corpusmith.corpus.runs import crawlers
from corpusmith.errors import StoreError
from corpusmith.frontier.leases import LEASE_SECONDS, confirm_leases
from corpusmith.stores.base import Store
from corpusmith.stores.rows import CrawlerRow
from corpusmith.stores.thread import StoreThread

_INTERVAL = 5.0


class Presence:
    """This crawler's entry in the store."""

    def __init__(self, store: StoreThread, row: CrawlerRow) -> None:
        self._store = store
        self.row = row
        self.on_renewal: Callable[[set[str]], None] = lambda hosts: None
        """Called with the hosts whose leases this crawler still holds."""
        self._valid_until = 0.0

    @property
    def is_current(self) -> bool:
        """False when the leases may have run out, as after an outage or a suspended machine."""
        return time.time() < self._valid_until or not self._store.shared

    async def join(self) -> None:
        self.row.until = time.time() + LEASE_SECONDS
        await self._store.transact(crawlers.join, self.row)
        self._valid_until = self.row.until - 2 * _INTERVAL

    async def keep_renewing(self, activity: Callable[[], str]) -> None:
        while True:
            await asyncio.sleep(_INTERVAL)
            self.row.until = time.time() + LEASE_SECONDS
            self.row.activity = activity()
            self.on_renewal(await self._store.transact(self._renew))
            self._valid_until = self.row.until - 2 * _INTERVAL

    def _renew(self, store: Store) -> set[str]:
        crawlers.stay(store, self.row)
        return confirm_leases(store, self.row.name)

    async def leave(self) -> None:
        with suppress(StoreError):  # The row runs out by itself.
            await self._store.transact(
                lambda store: store.delete(CrawlerRow, {"name": self.row.name})
            )
