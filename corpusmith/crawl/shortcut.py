"""Take a replay's pages past Scrapy's engine, if nothing of the user's would see them there.

The engine costs more for a short text than all the work on it does.
"""

import asyncio
from contextlib import suppress
from inspect import isawaitable

from scrapy import signals
from scrapy.crawler import Crawler

from corpusmith.corpus.runs.job import Job
from corpusmith.crawl.checkpoints import Checkpoints
from corpusmith.crawl.scrapy_internals import item_pipelines, listeners_to
from corpusmith.crawl.services import service
from corpusmith.crawl.shutdown import Shutdown
from corpusmith.crawl.workers.processing import Processing
from corpusmith.errors import Interrupted
from corpusmith.extraction.fetched import Fetched
from corpusmith.values.page import Page

_HOOKS = ("FEEDS", "ITEM_PIPELINES", "DOWNLOADER_MIDDLEWARES", "SPIDER_MIDDLEWARES")
_SIGNALS_OF_A_PAGE = (signals.request_scheduled, signals.response_received, signals.item_scraped)
_ONLY_COUNTING = ("corpusmith.", "scrapy.extensions.corestats")


def hook_of_the_user(crawler: Crawler) -> str:
    """Name something that wants to see each page or may change it. Empty if there is none."""
    if service(crawler, Job).config.resource_filters:
        return "the resource filters"
    return next((name for name in _HOOKS if crawler.settings.getdict(name)), "")


def is_watched(crawler: Crawler) -> bool:
    """Whether each page has to go through the engine. An extension may count them there."""
    listeners = (
        receiver for signal in _SIGNALS_OF_A_PAGE for receiver in listeners_to(crawler, signal)
    )
    modules = (getattr(listener, "__module__", None) or "" for listener in listeners)
    has_listeners = not all(module.startswith(_ONLY_COUNTING) for module in modules)
    return has_listeners or bool(hook_of_the_user(crawler))


class Shortcut:
    """Hands each page to the workers, and then to the same pipelines as the engine would."""

    def __init__(self, crawler: Crawler) -> None:
        self._stats = crawler.stats
        self._pipelines = item_pipelines(crawler)
        self._batcher = service(crawler, Processing).batcher
        self._checkpoints = service(crawler, Checkpoints)
        self._under_way = asyncio.Queue[tuple[int, Fetched, asyncio.Future[Page]]]()
        service(crawler, Shutdown).spawn(self._keep_finishing())

    def send(self, ticket: int, fetched: Fetched) -> None:
        self._under_way.put_nowait((ticket, fetched, self._batcher.extract(fetched)))

    async def _keep_finishing(self) -> None:
        with suppress(Interrupted):
            while True:
                ticket, fetched, extracted = await self._under_way.get()
                page = await extracted
                page.ticket = ticket
                page.http_status = fetched.status
                page.route = fetched.routing.why
                await self._finish(page)

    async def _finish(self, page: Page) -> None:
        self._checkpoints.filter_links(page)
        for pipeline in self._pipelines:
            result = pipeline.process_item(page)
            if isawaitable(result):
                await result
        # Scrapy's log reports the progress from these.
        self._stats.inc_value("response_received_count")
        self._stats.inc_value("item_scraped_count")
