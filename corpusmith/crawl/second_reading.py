"""Give each page its site's template, and read those again that came before it was known."""

import asyncio
from contextlib import suppress

from cachetools import LRUCache
from scrapy.crawler import Crawler

from corpusmith import signals
from corpusmith.corpus import templates
from corpusmith.corpus.commit.committer import Receipt
from corpusmith.crawl.ledger import Ledger
from corpusmith.crawl.scrapy_internals import process_item
from corpusmith.crawl.services import service
from corpusmith.crawl.workers.processing import Processing
from corpusmith.errors import Interrupted
from corpusmith.extraction.fetched import RENDERED, Fetched
from corpusmith.extraction.router import Router, Routing
from corpusmith.frontier.tickets import Purpose
from corpusmith.http.headers import values_of
from corpusmith.page import Status
from corpusmith.sources.reading import Lookup, Reader
from corpusmith.sources.stored import stored_capture
from corpusmith.stores.rows import PageRow
from corpusmith.stores.thread import StoreThread
from corpusmith.templates import Template


class Templates:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler, self._store = crawler, service(crawler, StoreThread)
        self._ledger, self._processing = service(crawler, Ledger), service(crawler, Processing)
        self._known = LRUCache[str, Template](2000)
        self._lookup = Lookup(Reader(None, crawler.settings.getint("DOWNLOAD_MAXSIZE")))
        crawler.signals.connect(self._committed, signals.pages_committed)

    def _committed(self, receipt: Receipt) -> None:
        self._known.update(receipt.templates)

    async def of(self, host: str) -> Template:
        if (template := self._known.get(host)) is None:
            template = self._known[host] = await self._store.run(templates.template_of, host)
        return template

    async def apply(self) -> None:
        """This makes no request. A page whose body is not at hand stays as it is."""
        host = ""
        with suppress(Interrupted):
            while found := await self._store.run(templates.unapplied, host):
                (host, template), after = found, 0
                while rows := await self._store.run(templates.read_by_default, host, after):
                    await self._read(rows, template)
                    after = rows[-1].id
                await self._ledger.flush()
                await self._store.transact(templates.note_applied, host, template)

    async def _read(self, rows: list[PageRow], template: Template) -> None:
        behind = [
            r for r in rows if r.status == Status.EXTRACTED and templates.is_behind(r, template)
        ]
        pages = await asyncio.to_thread(lambda: [self._fetched(row, template) for row in behind])
        await self._ledger.room()
        pairs = zip(behind, pages, strict=True)
        await asyncio.gather(*(self._extract(row, fetched) for row, fetched in pairs if fetched))

    def _fetched(self, row: PageRow, template: Template) -> Fetched | None:
        if not (capture := stored_capture(self._store, row, self._lookup)):
            return None
        if not (row.has_open_dates or any(form.may_be_in(capture.body) for form in template.forms)):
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
            template=template,
        )

    async def _extract(self, row: PageRow, fetched: Fetched) -> None:
        page = await self._processing.extract(fetched)
        if page.status == Status.EXTRACTED:
            ticket = self._ledger.issue(Purpose.REBUILD, row)
            page.ticket, ticket.is_second_reading = ticket.number, True
            await process_item(self._crawler, page)
