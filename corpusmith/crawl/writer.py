"""Gather finished pages and commit them in batches, off the reactor's thread."""

import asyncio
import logging
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from itertools import accumulate, starmap

from corpusmith.corpus.commit.committer import Committer, Receipt
from corpusmith.corpus.commit.entries import pack
from corpusmith.errors import RowRefused, StoreError, describe
from corpusmith.frontier.tickets import Purpose, Ticket
from corpusmith.stores.base import Store
from corpusmith.stores.thread import StoreThread
from corpusmith.values.page import Page

logger = logging.getLogger(__name__)

BATCH = 50
"""In pages. A short text from a file counts for a part of one."""
_CHARACTERS_A_PAGE = 2000
_LEAST_WEIGHT = 0.1
_LINKS_A_COMMIT = 20_000
_LONGEST_WAIT = 1.0


class Writer:
    """Commits when a batch is full, or when its first page has waited for a second."""

    def __init__(
        self,
        store: StoreThread,
        committer: Committer,
        on_commit: Callable[[Sequence[Page], Sequence[Ticket], Receipt], None],
    ) -> None:
        self._store = store
        self._committer = committer
        self._on_commit = on_commit
        self._pending: list[tuple[Page, Ticket]] = []
        self._oldest = self._weight = 0.0
        self._wanted = asyncio.Event()
        self._progress = asyncio.Event()
        self._closing = self._broken = False

    def add(self, page: Page, ticket: Ticket) -> None:
        if not self._pending:
            self._oldest = time.monotonic()
        self._pending.append((page, ticket))
        self._weight += _weight_of(page, ticket)
        if self._weight >= BATCH:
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
        while self._pending and self._weight > most and not self._broken:
            self._progress.clear()
            await self._progress.wait()

    async def keep_writing(self) -> None:
        try:
            while self._pending or not self._closing:
                waited = time.monotonic() - self._oldest if self._pending else 0
                if self._weight < BATCH and not self._closing:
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
                page.links = {}
                page.findings = None
                logger.warning("%s %s", page.url, page.reason, exc_info=error)
            for pair in batch:
                await self._write([pair], may_fail=len(batch) > 1)
        else:
            self._on_commit([page for page, _ in batch], [ticket for _, ticket in batch], receipt)

    def _take_batch(self) -> list[tuple[Page, Ticket]]:
        """Many large sitemaps at once would exceed MongoDB's limits for a transaction."""
        links = accumulate(len(page.links) for page, _ in self._pending)
        weights = accumulate(starmap(_weight_of, self._pending))
        totals = zip(links, weights, strict=True)
        size = sum(count <= _LINKS_A_COMMIT and weight <= 2 * BATCH for count, weight in totals)
        batch = self._pending[: size or 1]
        self._pending = self._pending[size or 1 :]
        self._weight = sum(starmap(_weight_of, self._pending))
        self.hurry()
        return batch

    def _commit(self, store: Store, batch: Sequence[tuple[Page, Ticket]]) -> Receipt:
        entries = [pack(page, ticket, store.largest_row) for page, ticket in batch]
        return store.transact(partial(self._committer.commit, store, entries))


def _weight_of(page: Page, ticket: Ticket) -> float:
    """What it costs to commit the page, or to make it again after a crash. A usual one has 1."""
    if ticket.purpose is Purpose.VISIT or page.links or page.body or page.records:
        return 1
    return min(max(len(page.text) / _CHARACTERS_A_PAGE, _LEAST_WEIGHT), 1)
