"""Replay web archives, or rebuild a corpus from the pages in its store."""

import asyncio
from collections import deque
from collections.abc import Iterable
from typing import Any

from scrapy import Request
from scrapy.http import Response

from corpusmith import signals
from corpusmith.crawl.run import Run, bare_page
from corpusmith.crawl.spider import CorpusSpider
from corpusmith.crawl.threads import in_thread
from corpusmith.dates import Span, parse_date
from corpusmith.errors import CorpusError
from corpusmith.headers import headers_of, may_be_text, media_type
from corpusmith.page import Page, Status, Ticket, status_named
from corpusmith.sources.cdx import INDEXES
from corpusmith.sources.inputs import find_inputs
from corpusmith.sources.replay import Replay, Step, Task
from corpusmith.sources.warc import Place
from corpusmith.stores import remember
from corpusmith.stores.rows import ArchiveRow, Hold
from corpusmith.urls import resolve
from corpusmith.web import Client


class ReplaySpider(CorpusSpider):
    name = "replay"
    live = False
    ARGUMENTS = ("source", "index", "url", "date", "since", "before", "rebuild")
    source: str | list[str] = ""
    index = url = date = since = before = ""
    rebuild = ""
    """The status of the pages to rebuild, or "all" for every page."""

    @property
    def rebuilding(self) -> bool:  # type: ignore[override]
        return bool(self.rebuild)

    def check(self, run: Run) -> None:
        names = [self.source] if isinstance(self.source, str) else self.source
        self._sources = find_inputs(filter(None, names))
        since, before, self._date = (
            parse_date(d) if d else None for d in (self.since, self.before, self.date)
        )
        self._span = Span(since, before)
        self._status = None if self.rebuild in ("", "all") else status_named(self.rebuild)
        if not (self._sources or self.index or self.rebuild):
            raise CorpusError(
                "There is nothing to replay. Give archive files, or an index and a URL pattern."
            )
        if self.index and not (self.url and (self.index.lower() in INDEXES or resolve(self.index))):
            raise CorpusError(
                "Give the index as commoncrawl, wayback or the URL of a CDX API, "
                "and --url as a pattern such as example.org/*."
            )
        if not resolve(self.url) and (
            saved := next((s for s in self._sources if s.is_saved_page), None)
        ):
            raise CorpusError(
                f"{saved.location} is a saved page, and needs --url: where it came from."
            )

    async def feed(self) -> None:
        run, settings = self.run, self.settings
        largest, data = settings.getint("DOWNLOAD_MAXSIZE"), settings["CORPUS_COMMON_CRAWL_DATA"]
        self._replay = replay = Replay(
            run.store.wait, Client.from_settings(settings), self._span, largest, data
        )
        self._room = asyncio.Semaphore(4 * run.workers.count + 4)
        self._uncommitted: set[int] = set()
        self._order = deque[int | ArchiveRow]()
        self._progress = asyncio.Event()
        self.crawler.signals.connect(self._saved, signals.page_saved)
        self.crawler.signals.connect(self._committed, signals.pages_committed)
        if self.rebuild:
            await self._process(replay.of_store(self._status))
            if not self._status:
                await run.store.write(lambda store: remember(store, unfinished_rebuild=False))
        else:
            await self._process(
                replay.of_sources(self._sources, resolve(self.url) or "", self._date)
            )
            if self.index:
                await self._process(replay.of_index(self.index, self.url))
            await self._process(replay.of_revisits())
        for name, count in replay.counts.items():
            self.crawler.stats.set_value(f"corpus/replay/{name}", count)

    def activity(self) -> str:
        return f"reading {self._replay.reading}" if hasattr(self, "_replay") else "starting"

    async def _process(self, steps: Iterable[Step]) -> None:
        """Return when all that the steps gave is committed."""
        try:
            async for step in in_thread(steps, ahead=8):
                if isinstance(step, CorpusError):
                    self.run.report(str(step))
                elif isinstance(step, ArchiveRow):
                    self._order.append(step)
                    await self._note_progress()
                else:
                    await self._room.acquire()
                    await self.run.writer.room()
                    await self._begin(step)
        except CorpusError as error:
            self.run.report(str(error))
        while self._uncommitted:
            self.run.writer.hurry()
            self._progress.clear()
            await self._progress.wait()
        await self._note_progress()

    async def _note_progress(self) -> None:
        reached = {}
        while self._order and (
            isinstance(self._order[0], ArchiveRow) or self._order[0] not in self._uncommitted
        ):
            if isinstance(step := self._order.popleft(), ArchiveRow):
                reached[step.name] = step
        if reached:
            await self.run.store.write(lambda store: store.put(list(reached.values())))

    async def _begin(self, task: Task) -> None:
        capture, ticket = task.capture, self.run.issue(task.purpose, task.row)
        self._uncommitted.add(ticket.number)
        if not self.rebuild:
            self._order.append(ticket.number)
        media = media_type(capture.headers)
        if capture.status not in (200, 203, 304) or not may_be_text(media):
            why = (
                f"its media type is {media}"
                if capture.status in (200, 203)
                else f"HTTP {capture.status}"
            )
            self.run.save(bare_page(ticket, Status.SKIPPED, why))
        elif capture.refers_to:
            task.row.hold = Hold.ORIGINAL
            self.run.save(
                bare_page(ticket, Status.HELD, "a revisit whose original is not among the inputs")
            )
        elif capture.fault:
            self.run.save(bare_page(ticket, Status.FAILED, capture.fault))
        else:
            response = Response(
                task.row.url, capture.status, headers_of(capture.headers), capture.body
            )
            meta = {"capture": response, "crawl_date": capture.date, "keep_body": task.keep_body}
            await self.send(ticket, Request(task.row.url, meta=meta))

    def without_content(self, ticket: Ticket, response: Response) -> Page | None:
        return bare_page(ticket, Status.SKIPPED, "HTTP 304") if response.status == 304 else None

    def details(self, ticket: Ticket, response: Response) -> dict[str, Any]:
        row = ticket.row
        place = Place.load(row.place) if row.place else None
        return {
            "wants_links": row.capture_of is None,
            "keep_body": response.meta["keep_body"] and self.settings.getbool("CORPUS_KEEP_BODIES"),
            "archive": {"filename": place.file, "offset": place.offset, "digest": row.digest}
            if place
            else {},
        }

    def _saved(self) -> None:
        self._room.release()
        self._progress.set()

    def _committed(self, pages: list[Page]) -> None:
        self._uncommitted -= {page.ticket.number for page in pages if page.ticket}
        self._progress.set()
