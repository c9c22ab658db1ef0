"""Gather finished pages and commit them in batches, off the reactor's thread."""

import asyncio
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from itertools import accumulate

from corpusmith.corpus.commit.committer import Committer, Receipt
from corpusmith.corpus.commit.entries import pack
from corpusmith.frontier.tickets import Ticket
from corpusmith.page import Page
from corpusmith.stores.base import Store
from corpusmith.stores.thread import StoreThread

BATCH = 50
_LINKS_A_COMMIT = 20_000
_LONGEST_WAIT = 1.0


class Writer:
    def __init__(
        self,
        store: StoreThread,
        committer: Committer,
        on_commit: Callable[[Sequence[Page], Sequence[Ticket], Receipt], None],
    ) -> None:
        self._store, self._committer, self._on_commit = store, committer, on_commit
        self._pending: list[tuple[Page, Ticket]] = []
        self._oldest = 0.0
        self._wanted = asyncio.Event()
        self._progress = asyncio.Event()
        self._closing = self._broken = False

    def add(self, page: Page, ticket: Ticket) -> None:
        if not self._pending:
            self._oldest = time.monotonic()
        self._pending.append((page, ticket))
        if len(self._pending) >= BATCH:
            self.hurry()

    def hurry(self) -> None:
        """Commit what there is without waiting for a full batch."""
        if self._pending:
            self._wanted.set()

    def close(self) -> None:
        self._closing = True
        self._wanted.set()

    async def room(self, most: int = 2 * BATCH) -> None:
        """Wait while more pages are pending than a crash should cost."""
        while len(self._pending) > most and not self._broken:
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
                    batch = self._take_batch()
                    receipt = await self._store.run(self._commit, batch)
                    self._on_commit([p for p, _ in batch], [t for _, t in batch], receipt)
                    self._progress.set()
        finally:
            self._broken = True
            self._progress.set()

    def _take_batch(self) -> list[tuple[Page, Ticket]]:
        """Many large sitemaps at once would exceed MongoDB's limits for a transaction."""
        links = accumulate(len(page.links) for page, _ in self._pending[: 2 * BATCH])
        size = max(sum(total <= _LINKS_A_COMMIT for total in links), 1)
        batch, self._pending = self._pending[:size], self._pending[size:]
        self.hurry()
        return batch

    def _commit(self, store: Store, batch: Sequence[tuple[Page, Ticket]]) -> Receipt:
        entries = [pack(page, ticket, store.largest_row) for page, ticket in batch]
        return store.transact(partial(self._committer.commit, store, entries))
