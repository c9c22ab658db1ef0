"""Gather finished pages and commit them in batches, off the reactor's thread."""

import asyncio
import logging
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from itertools import accumulate

from corpusmith.corpus.commit.committer import Committer, Receipt
from corpusmith.corpus.commit.entries import pack
from corpusmith.errors import RowRefused, StoreError, describe
from corpusmith.frontier.tickets import Ticket
from corpusmith.page import Page
from corpusmith.stores.base import Store
from corpusmith.stores.thread import StoreThread

logger = logging.getLogger(__name__)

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
                    await self._write(self._take_batch())
                    self._progress.set()
        finally:
            self._broken = True
            self._progress.set()

    async def _write(self, batch: Sequence[tuple[Page, Ticket]], may_fail: bool = True) -> None:
        """A page whose content makes its commit fail costs only itself."""
        try:
            receipt = await self._store.run(self._commit, batch)
        except Exception as error:
            is_an_outage = isinstance(error, StoreError) and not isinstance(error, RowRefused)
            if is_an_outage or not may_fail:
                raise
            if len(batch) == 1:
                page = batch[0][0]
                page.fail(f"cannot be stored: {describe(error)}")
                page.links, page.findings = {}, None
                logger.warning("%s %s", page.url, page.reason, exc_info=error)
            for pair in batch:
                await self._write([pair], may_fail=len(batch) > 1)
        else:
            self._on_commit([page for page, _ in batch], [ticket for _, ticket in batch], receipt)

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
