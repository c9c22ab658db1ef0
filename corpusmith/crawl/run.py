"""The extension that holds what the components of one crawl share."""

import asyncio
import logging
import os
import socket
import time
import uuid
from collections.abc import Awaitable, Coroutine
from contextlib import ExitStack
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from typing import Any, Self, TypeVar

from scrapy import signals as scrapy_signals
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider

from corpusmith import signals
from corpusmith.corpus.commit import Receipt, Terms
from corpusmith.corpus.job import Job
from corpusmith.crawl.workers import Workers
from corpusmith.crawl.writer import StoreThread, Writer
from corpusmith.dates import moment_of
from corpusmith.errors import CorpusError, describe
from corpusmith.extraction.loader import load_extractors
from corpusmith.extraction.router import Router
from corpusmith.frontier.plan import Plan
from corpusmith.frontier.replan import scope_sites
from corpusmith.graph.ontologies import read_ontology
from corpusmith.page import Page, Purpose, Status, Ticket
from corpusmith.settings import plain_values, store_location
from corpusmith.stores import is_mongodb, open_store
from corpusmith.stores.rows import PageRow

logger = logging.getLogger(__name__)
T = TypeVar("T")

ERROR_STAT = "corpus/error"


class Interrupted(Exception):
    """The crawl is stopping. The page stays as it is in the store, for the next run."""


class Run:
    """The store, the workers and the pages under way. Raises `CorpusError` if it cannot start."""

    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler
        self.name = f"{socket.gethostname()}:{os.getpid()}:{uuid.uuid4().hex[:4]}"
        self.first_stages: tuple[str, ...] = ()
        """The text stages at the head of the item pipelines."""
        self.under_way: dict[int, Ticket] = {}
        self._numbers = count(1)
        self._tasks: list[asyncio.Task[None]] = []
        self._waiting: set[asyncio.Timeout] = set()
        self.stopping = False
        with ExitStack() as resources:
            self._open(resources)
            self._resources = resources.pop_all()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        run = cls(crawler)
        crawler.signals.connect(run._start, scrapy_signals.spider_opened)
        crawler.signals.connect(run._finish, scrapy_signals.spider_closed)
        crawler.signals.connect(run._count, signals.pages_committed)
        return run

    @classmethod
    def of(cls, crawler: Crawler) -> Self:
        if run := crawler.get_extension(cls):
            return run
        raise CorpusError('Corpusmith needs its add-on: ADDONS = {"corpusmith.Addon": 100}')

    def _open(self, resources: ExitStack) -> None:
        settings, spider = self.crawler.settings, self.crawler.spider
        timeout = settings.getfloat("CORPUS_EXTRACT_TIMEOUT")
        self.workers = Workers(
            settings.getint("CORPUS_WORKERS"), timeout, "corpusmith.crawl.toolbox.Toolbox"
        )
        resources.callback(self.workers.close)
        location, store_class = store_location(settings), settings["CORPUS_STORE_CLASS"]
        rebuilding = bool(getattr(spider, "rebuilding", False))
        if not (
            rebuilding
            or store_class
            or is_mongodb(location)
            or Path(location).expanduser().exists()
        ):
            self._understand(Job.resolve(settings, None))  # A mistake leaves no empty store behind.
        store = open_store(location, create=not rebuilding, store_class=store_class)
        self.store = StoreThread(store)
        resources.callback(self.store.close)
        if hasattr(spider, "check"):
            store.lock()
        self._understand(Job.resolve(settings, store, getattr(spider, "rebuild", "") == "all"))
        job = self.job
        for name, value in (
            ("CORPUS_LANGUAGE", job.languages),
            ("CORPUS_LANGUAGE_MODEL", job.model),
        ):
            settings.set(name, value, "cmdline")
        days = settings["CORPUS_REVISIT_DAYS"]
        self.plan = Plan(
            time.time(),
            self.router.sites,
            set(self.extractors),
            job.scope,
            settings.getint("DEPTH_LIMIT"),
            None if days is None else float(days),
            f"{settings['CORPUS_DECIDER']} {settings.getint('CORPUS_HOPS')}",
            settings.getbool("CORPUS_FOLLOW_YIELD"),
            settings.getint("REDIRECT_MAX_TIMES"),
            scope_sites(store),
        )
        threshold = settings.getfloat("CORPUS_MIN_PROBABILITY")
        terms = Terms(
            self.name, job.languages, threshold, settings.getint("CORPUS_BOILERPLATE_PAGES")
        )
        self.writer = Writer(self.store, self.plan, terms, self.crawler.signals)

    def _understand(self, job: Job) -> None:
        self.job = job
        packages = self.crawler.settings.getlist("CORPUS_EXTRACTOR_MODULES")
        self.extractors = load_extractors(job.extractors_folder, packages)
        self.router = Router(job.config, self.extractors, str(job.config_path))
        for path in job.config.ontologies:
            read_ontology(job.locate(path))
        if check := getattr(self.crawler.spider, "check", None):
            check(self)

    async def _start(self) -> None:
        settings = self.crawler.settings
        try:
            if ERROR_STAT in self.crawler.stats.get_stats():
                raise CloseSpider("error")
            folder, fields = self.job.extractors_folder, self.job.config.text_fields
            await self.workers.start(plain_values(settings), folder, fields)
            rebuilding = getattr(self.crawler.spider, "rebuilding", False)
            await self.store.write(self.job.remember, settings, rebuilding)
        except CorpusError as error:
            self.report(str(error))
            raise CloseSpider("error") from None
        self._writing = asyncio.create_task(self._guarded(self.writer.keep_writing()))
        self.spawn(self._watch_for_a_stop())

    async def _finish(self) -> None:
        for task in self._tasks:
            task.cancel()
        try:
            if self._tasks:
                await asyncio.wait(self._tasks)
                self.writer.close()
                await self._writing
                await self.crawler.signals.send_catch_log_async(signals.run_finished)
        finally:
            self.close()

    def close(self) -> None:
        self._resources.close()

    def spawn(self, work: Coroutine[Any, Any, None]) -> None:
        """Run a task until the crawl ends. If it fails, the crawl fails."""
        self._tasks.append(asyncio.create_task(self._guarded(work)))

    async def _guarded(self, work: Awaitable[None]) -> None:
        try:
            await work
        except Exception as error:
            if not isinstance(error, CorpusError):
                logger.exception("Unexpected error")
            self.abort(str(error) if isinstance(error, CorpusError) else describe(error))

    def report(self, message: str) -> None:
        """Log an error that makes the command exit non-zero."""
        earlier = self.crawler.stats.get_value(ERROR_STAT, [])
        if message not in earlier and len(earlier) < 100:
            logger.error("%s", message, extra={"reported": True})
            self.crawler.stats.set_value(ERROR_STAT, [*earlier, message])

    def abort(self, message: str) -> None:
        self.report(message)
        self._interrupt(grace=0)
        self.stop("error")

    def stop(self, reason: str) -> None:
        if self.crawler.engine.spider:
            self._closing = asyncio.create_task(
                self.crawler.engine.close_spider_async(reason=reason)
            )

    async def _watch_for_a_stop(self) -> None:
        # Scrapy sends no signal when it begins to stop, only once all its requests have drained.
        while self.crawler.crawling:
            await asyncio.sleep(0.1)
        self._interrupt(grace=1.5)

    def _interrupt(self, grace: float) -> None:
        self.stopping = True
        for timeout in self._waiting:
            if not timeout.expired():
                timeout.reschedule(asyncio.get_running_loop().time() + grace)

    async def unless_stopped(self, work: Awaitable[T]) -> T:
        """Await work that a stopping crawl does not wait for."""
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

    def issue(self, purpose: Purpose, row: PageRow) -> Ticket:
        ticket = Ticket(next(self._numbers), purpose, row)
        self.under_way[ticket.number] = ticket
        return ticket

    def save(self, page: Page) -> None:
        """Hand a page to the next commit, unless its ticket has been settled."""
        if page.ticket and self.under_way.pop(page.ticket.number, None):
            self.writer.add(page)
            self.crawler.signals.send_catch_log(signals.page_saved, page=page)

    def abandon(self, ticket: Ticket) -> bool:
        return self.under_way.pop(ticket.number, None) is not None

    def _count(self, pages: list[Page], receipt: Receipt) -> None:
        counts = {f"pages/{status}": total for status, total in receipt.statuses.items()}
        counts |= {"sentences/new": receipt.new_sentences, "links/new": receipt.new_links}
        counts["sentences/removed"] = receipt.removed_sentences
        counts["records"] = sum(len(page.records) for page in pages)
        counts["statements"] = sum(len(page.statements) for page in pages)
        for name, total in counts.items():
            self.crawler.stats.inc_value(f"corpus/{name}", total)


def bare_page(ticket: Ticket, status: Status, reason: str) -> Page:
    """A page that has only a status to show."""
    row = ticket.row
    live = ticket.purpose is Purpose.VISIT or row.crawl_date is None
    date = datetime.now(UTC) if live else moment_of(row.crawl_date or 0)
    return Page(row.url, date, status, reason, ticket=ticket)
