"""The extension that builds the parts of a crawl, starts them and stops them.

No component knows this class. Each takes what it needs through `services.service`.
"""

import asyncio
import logging
import os
import socket
import time
import uuid
from collections.abc import Sequence
from concurrent.futures import wait
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import Self

from scrapy import Request
from scrapy import signals as scrapy_signals
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider
from scrapy.http import Response
from scrapy.settings import BaseSettings

from corpusmith import signals
from corpusmith.config.defaults import DEFAULTS, opt_out_kinds
from corpusmith.config.parts import check_components, load_class
from corpusmith.config.project import store_location
from corpusmith.config.settings import agent_of, ip_delay, plain_values
from corpusmith.corpus.commit.committer import Committer, Receipt
from corpusmith.corpus.commit.novelty import NoveltyCheck
from corpusmith.corpus.forget.takedowns import last_takedown
from corpusmith.corpus.opening import open_configured
from corpusmith.corpus.runs.job import Job
from corpusmith.corpus.runs.keep_settings import KeepSettings
from corpusmith.crawl import stats
from corpusmith.crawl.addon import TEXT_PIPELINES
from corpusmith.crawl.checkpoints import Checkpoints
from corpusmith.crawl.handover import HANDED_OVER, HANDED_OVER_STAT, hand_over
from corpusmith.crawl.item_opt_outs import ItemOptOuts
from corpusmith.crawl.items import ItemPages
from corpusmith.crawl.ledger import Ledger
from corpusmith.crawl.policies import Policies, PolicyFiles
from corpusmith.crawl.presence import Presence
from corpusmith.crawl.scrapy_internals import DownloadSlots, is_stopping, item_pipelines
from corpusmith.crawl.services import provide, service
from corpusmith.crawl.shutdown import Shutdown
from corpusmith.crawl.spider import CorpusSpider
from corpusmith.crawl.workers.pool import WorkerLimits, Workers
from corpusmith.crawl.workers.processing import Processing
from corpusmith.crawl.workers.toolbox import Toolbox, worker_toolbox
from corpusmith.crawl.writer import Writer
from corpusmith.errors import CorpusError, Interrupted
from corpusmith.extraction.documents.date_words import weekdays_of
from corpusmith.extraction.layouts.files import load_layouts
from corpusmith.extraction.loader import load_extractors
from corpusmith.frontier.decider import Verdict, Visit
from corpusmith.frontier.pace import AddressPace
from corpusmith.frontier.plan import Plan
from corpusmith.frontier.replan import scope_sites
from corpusmith.frontier.tickets import Ticket
from corpusmith.graph.ontologies import read_ontology
from corpusmith.language.bundled.measured import cautions
from corpusmith.stores.base import Store, recall
from corpusmith.stores.locations import is_mongodb
from corpusmith.stores.rows import CrawlerRow
from corpusmith.stores.thread import StoreThread
from corpusmith.urls.logins import Logins
from corpusmith.values.page import Page

logger = logging.getLogger(__name__)


class Assembly:
    """Raises `CorpusError` if the crawl cannot start."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._settings = crawler.settings
        self._spider = crawler.spider if isinstance(crawler.spider, CorpusSpider) else None
        self._rebuilding = bool(self._spider and self._spider.rebuilding)
        self._writing: asyncio.Task[None] | None = None
        with ExitStack() as resources:
            self._workers = resources.enter_context(closing(_workers(self._settings)))
            store = self._open_job(resources)
            self._plan.scope_sites = scope_sites(store)
            self._build(resources.enter_context(closing(StoreThread(store))))
            self._resources = resources.pop_all()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        assembly = cls(crawler)
        crawler.signals.connect(assembly._start, scrapy_signals.spider_opened)
        crawler.signals.connect(assembly._finish, scrapy_signals.spider_closed)
        return assembly

    def _open_job(self, resources: ExitStack) -> Store:
        if _is_new_file(self._settings) and not self._rebuilding:
            self._read_job(None)  # A mistake leaves no empty store behind.
            store = self._open_store(resources)
        else:
            store = self._open_store(resources)
            self._read_job(store)
        if self._spider and self._spider.has_seeds:
            seeds = self._spider.seed_urls()
            if hand_over(store, self._job, self._plan, seeds, service(self._crawler, Logins)):
                self._crawler.stats.set_value(HANDED_OVER_STAT, len(seeds))
        return store

    def _open_store(self, resources: ExitStack) -> Store:
        store = open_configured(self._settings, create=not self._rebuilding)
        resources.callback(store.close)
        if recall(store, "incomplete_copy_of"):
            raise CorpusError(f"{store.name} is an incomplete copy. Run `corpusmith copy` again.")
        if self._spider and not self._spider.has_seeds:
            store.lock()
        return store

    def _read_job(self, store: Store | None) -> None:
        crawler = self._crawler
        settings = self._settings
        spider = self._spider
        job = Job.resolve(settings, store, bool(spider and spider.may_change_language))
        self._job = provide(crawler, job)
        job.apply(settings, with_pipelines=spider is not None)
        try:
            extractors, router = job.load_routes(settings)
            check_components(settings)
        except CorpusError as error:
            raise CorpusError(job.with_hint(str(error))) from None
        provide(crawler, router)
        provide(crawler, job.config)
        for path in job.config.ontologies:
            read_ontology(job.locate(path))
        days = settings["CORPUS_REVISIT_DAYS"]
        plan = Plan(
            time.time(),
            router.sites,
            set(extractors),
            job.scope,
            settings.getint("DEPTH_LIMIT"),
            None if days is None else float(days),
            f"{settings['CORPUS_DECIDER']} {settings.getint('CORPUS_HOPS')}",
            settings.getbool("CORPUS_FOLLOW_YIELD"),
            settings.getint("REDIRECT_MAX_TIMES"),
            job.url_rules,
            all(settings[name] == DEFAULTS[name] for name in ("CORPUS_DECIDER", "CORPUS_HOPS")),
        )
        self._plan = provide(crawler, plan)
        logins = provide(crawler, Logins())
        if spider:
            spider.read_arguments(job, store, logins)

    def _build(self, store: StoreThread) -> None:
        crawler = self._crawler
        settings = self._settings
        name = f"{socket.gethostname()}:{os.getpid()}:{uuid.uuid4().hex[:4]}"
        spider = self._spider.name if self._spider else ""
        row = CrawlerRow(name, spider, time.time(), 0, 0, "starting", alone=self._rebuilding)
        keep_settings = KeepSettings(
            self._job.languages,
            settings.getfloat("CORPUS_MIN_PROBABILITY"),
            settings.getint("CORPUS_BOILERPLATE_PAGES"),
            opt_out_kinds(settings),
        )
        provide(crawler, keep_settings)
        provide(crawler, DownloadSlots(crawler))
        provide(crawler, AddressPace(ip_delay(settings)))
        self._store = provide(crawler, store)
        self._presence = provide(crawler, Presence(store, row))
        self._shutdown = provide(crawler, Shutdown(crawler.stats, self._close_spider))
        self._checkpoints = provide(crawler, Checkpoints())
        committer = Committer(self._plan, keep_settings, NoveltyCheck(self._judge), name)
        self._writer = Writer(store, committer, self._committed)
        ledger = provide(crawler, Ledger(self._writer, crawler.signals))
        items = provide(crawler, ItemPages(self._job.config.text_fields))
        self._processing = provide(
            crawler, Processing(self._workers, self._shutdown, ledger, items)
        )
        on_withdrawal = partial(stats.count_withdrawal, crawler.stats)
        policies = provide(
            crawler, Policies(store, keep_settings, agent_of(settings), on_withdrawal)
        )
        files = provide(crawler, PolicyFiles(policies, self._download))
        provide(crawler, ItemOptOuts(files, policies, agent_of(settings), keep_settings.opt_outs))
        crawler.signals.connect(files.stop_at_the_limit, scrapy_signals.bytes_received)

    async def _start(self) -> None:
        self._loop = asyncio.get_running_loop()
        job = self._job
        if self._shutdown.errors:
            raise CloseSpider("error")
        if self._crawler.stats.get_value(HANDED_OVER_STAT):
            logger.info("A crawl is running on this store already, and has been given the seeds.")
            raise CloseSpider(HANDED_OVER)
        try:
            stages = self._processing.plan_trips(item_pipelines(self._crawler))
            values = plain_values(self._settings)
            fields = job.config.text_fields
            has_takedowns = await self._store.run(last_takedown)
            location = store_location(self._settings) if has_takedowns else None
            await self._workers.start(
                partial(worker_toolbox, values, job.extractors_folder, fields, stages, location)
            )
            if self._spider:
                _caution_of_weak_languages(job.languages, self._settings)
                await self._presence.join()
                self._shutdown.spawn(self._presence.keep_renewing(self._spider.activity))
            await self._store.transact(job.remember, self._rebuilding)
        except CorpusError as error:
            self._shutdown.report(job.with_hint(str(error)))
            raise CloseSpider("error") from None
        self._writing = asyncio.create_task(self._shutdown.guarded(self._writer.keep_writing()))
        self._shutdown.spawn(self._watch_for_a_stop())

    async def _finish(self) -> None:
        with self._resources:
            await self._shutdown.cancel_tasks()
            if self._writing:
                self._writer.close()
                await self._writing
                await self._crawler.signals.send_catch_log_async(signals.run_finished)
                await self._presence.leave()

    async def _watch_for_a_stop(self) -> None:
        while not is_stopping(self._crawler):
            await asyncio.sleep(0.1)
        self._shutdown.interrupt(grace=1.5)

    async def _close_spider(self, reason: str) -> None:
        if self._crawler.engine.spider:
            await self._crawler.engine.close_spider_async(reason=reason)

    async def _download(self, request: Request) -> Response:
        return await self._crawler.engine.download_async(request)

    def _judge(self, visits: Sequence[Visit]) -> list[Verdict | Exception]:
        """A commit calls this on the store's thread. The user's decider stays on the reactor's."""

        async def judge() -> list[Verdict | Exception]:
            return self._checkpoints.judge_all(visits)

        # After a second Ctrl-C the loop is gone, and the commit must not wait for it for ever.
        verdicts = asyncio.run_coroutine_threadsafe(judge(), self._loop)
        while not wait([verdicts], timeout=1).done:
            if not self._loop.is_running():
                raise Interrupted
        return verdicts.result()

    def _committed(
        self, pages: Sequence[Page], tickets: Sequence[Ticket], receipt: Receipt
    ) -> None:
        self._presence.row.pages += receipt.statuses.total()
        stats.count_commit(self._crawler.stats, pages, receipt)
        self._crawler.signals.send_catch_log(
            signals.pages_committed, pages=pages, tickets=tickets, receipt=receipt
        )


def _caution_of_weak_languages(languages: list[str], settings: BaseSettings) -> None:
    detector = "CORPUS_LANGUAGE_DETECTOR"
    if not settings["CORPUS_LANGUAGE_MODEL"] and settings[detector] == DEFAULTS[detector]:
        for caution in cautions(languages):
            logger.warning(caution)


def _workers(settings: BaseSettings) -> Workers[Toolbox]:
    limits = WorkerLimits(
        settings.getfloat("CORPUS_EXTRACT_TIMEOUT"), settings.getint("CORPUS_WORKER_MEMORY")
    )
    _load_what_workers_share()
    return Workers(settings.getint("CORPUS_WORKERS"), limits, Toolbox.__module__)


def _load_what_workers_share() -> None:
    """Each worker starts as a copy of this process, and so need not load these again."""
    for path in TEXT_PIPELINES:
        load_class("ITEM_PIPELINES", path)
    load_extractors(None, [])
    load_layouts(None)
    weekdays_of("en")


def _is_new_file(settings: BaseSettings) -> bool:
    location = store_location(settings)
    is_file = not (settings["CORPUS_STORE_CLASS"] or is_mongodb(location))
    return is_file and not Path(location).expanduser().exists()
