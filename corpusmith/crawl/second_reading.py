"""Give each page what its site has taught, and read those again that came before that was known."""

import asyncio
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from cachetools import LRUCache
from scrapy.crawler import Crawler

from corpusmith import signals
from corpusmith.corpus.commit import site_knowledge
from corpusmith.corpus.commit.committer import Receipt
from corpusmith.crawl.ledger import Ledger
from corpusmith.crawl.scrapy_internals import process_item
from corpusmith.crawl.services import service
from corpusmith.crawl.workers.processing import Processing
from corpusmith.errors import Interrupted
from corpusmith.extraction.fetched import RENDERED, Fetched
from corpusmith.extraction.html.selectors import may_match, names_in
from corpusmith.extraction.router import Router, Routing
from corpusmith.frontier.tickets import Purpose
from corpusmith.http.headers import values_of
from corpusmith.stores.rows import PageRow
from corpusmith.stores.thread import StoreThread
from corpusmith.values.layouts import SiteKnowledge
from corpusmith.values.page import Status

if TYPE_CHECKING:
    from corpusmith.sources.stored import StoredCaptures


class SecondReading:
    """Holds the knowledge of the sites that are being read, and applies it to earlier pages."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._store = service(crawler, StoreThread)
        self._ledger = service(crawler, Ledger)
        self._processing = service(crawler, Processing)
        self._known = LRUCache[str, SiteKnowledge](2000)
        crawler.signals.connect(self._committed, signals.pages_committed)

    @cached_property
    def _captures(self) -> "StoredCaptures":
        from corpusmith.sources.stored import StoredCaptures  # Many crawls read no page again.

        return StoredCaptures(self._store, self._crawler.settings.getint("DOWNLOAD_MAXSIZE"))

    def _committed(self, receipt: Receipt) -> None:
        self._known.update(receipt.sites)

    async def knowledge_of(self, host: str) -> SiteKnowledge:
        site = self._known.get(host)
        if site is None:
            site = self._known[host] = await self._store.run(site_knowledge.knowledge_of, host)
        return site

    async def apply(self) -> None:
        """This makes no request. A page whose body is not at hand stays as it is."""
        host = ""
        with suppress(Interrupted):
            while behind := await self._store.run(site_knowledge.unapplied, host):
                host, site = behind
                after = 0
                while rows := await self._store.run(site_knowledge.read_by_default, host, after):
                    await self._read(rows, site)
                    after = rows[-1].id
                await self._ledger.flush()
                await self._store.transact(site_knowledge.note_applied, host, site)

    async def _read(self, rows: list[PageRow], site: SiteKnowledge) -> None:
        behind = [
            row
            for row in rows
            if row.status == Status.EXTRACTED and site_knowledge.is_behind(row, site)
        ]
        pages = await asyncio.to_thread(lambda: [self._fetched(row, site) for row in behind])
        await self._ledger.room()
        pairs = zip(behind, pages, strict=True)
        await asyncio.gather(*(self._extract(row, fetched) for row, fetched in pairs if fetched))

    def _fetched(self, row: PageRow, site: SiteKnowledge) -> Fetched | None:
        capture = self._captures.of(row)
        if not capture:
            return None
        if not (row.has_open_dates or _may_fit(site, capture.body)):
            return None
        is_rendered = values_of(capture.headers, RENDERED.lower())
        return Fetched(
            row.url,
            capture.headers,
            capture.body,
            capture.date,
            Routing((row.extractor,), row.route, by_fallback=True),
            capture.status,
            None if is_rendered else service(self._crawler, Router).charset(row.url),
            wants_links=False,
            length_unknown=capture.length_unknown,
            site=site,
            facts=capture.facts,
        )

    async def _extract(self, row: PageRow, fetched: Fetched) -> None:
        page = await self._processing.batcher.extract(fetched)
        if page.status == Status.EXTRACTED:
            ticket = self._ledger.issue(Purpose.REBUILD, row)
            page.ticket = ticket.number
            ticket.is_second_reading = True
            await process_item(self._crawler, page)


def _may_fit(site: SiteKnowledge, body: bytes) -> bool:
    """A quick test, without a parse. The classes in a learnt layout are ASCII."""
    if site.signatures:
        return True
    names = names_in(body.decode("latin-1"))
    return any(may_match(box.box or box.text[0], names) for box in site.layout.boxes)
