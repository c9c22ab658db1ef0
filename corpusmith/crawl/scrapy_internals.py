"""All that depends on names which Scrapy does not document.

tests/crawl/test_scrapy_internals.py has a test for each assumption.
"""

import asyncio
import sys
import time
from pathlib import Path
from typing import Any, TypeVar

from pydispatch.dispatcher import getAllReceivers, liveReceivers
from scrapy import Request
from scrapy.commands import BaseRunSpiderCommand, ScrapyCommand
from scrapy.core.downloader import Downloader
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.settings import BaseSettings
from scrapy.utils.asyncio import is_asyncio_available
from scrapy.utils.defer import deferred_from_coro, deferred_to_future
from scrapy.utils.reactor import is_reactor_installed
from twisted.internet.defer import Deferred

from corpusmith.crawl.services import service
from corpusmith.crawl.shutdown import Shutdown

T = TypeVar("T")


def is_only_a_trial() -> bool:
    """Whether the running command only shows what a spider would do. No setting tells."""
    # Scrapy has taken the command's name out of sys.argv.
    program = next(iter(sys.argv), "")
    arguments = sys.orig_argv[-len(sys.argv) :]
    command = next((argument for argument in arguments if not argument.startswith("-")), "")
    is_scrapy = "scrapy" in (Path(program).stem, Path(program).parent.name)
    return is_scrapy and command in ("bench", "check", "fetch", "parse", "shell", "view")


def will_have_asyncio(settings: BaseSettings) -> bool:
    """`CrawlerProcess` installs its reactor only after it has run the add-ons."""
    if is_reactor_installed():
        return is_asyncio_available()
    has_no_reactor = not settings.getbool("TWISTED_REACTOR_ENABLED", True)
    return has_no_reactor or "asyncio" in str(settings["TWISTED_REACTOR"]).lower()


async def process_item(crawler: Crawler, item: Any) -> None:
    """Send an item that comes from no response through the item pipelines."""
    await crawler.engine.scraper.start_itemproc_async(item, response=None)


def listeners_to(crawler: Crawler, signal: object) -> list[Any]:
    """The functions that are connected to a signal."""
    return list(liveReceivers(getAllReceivers(crawler.signals.sender, signal)))


def is_stopping(crawler: Crawler) -> bool:
    """Scrapy sends no signal when it begins to stop, only once all its requests have drained."""
    return not crawler.crawling


def item_pipelines(crawler: Crawler) -> list[Any]:
    """The enabled ones, in order."""
    return list(crawler.engine.scraper.itemproc.middlewares)


async def download_directly(crawler: Crawler, request: Request) -> Response:
    """Pass by the downloader's middlewares and slots."""
    return await crawler.engine.downloader.handlers.download_request_async(request)


def crawler_for(command: BaseRunSpiderCommand, spider: str) -> Crawler:
    return command._create_crawler(spider)


def could_not_start(command: ScrapyCommand) -> bool:
    return bool(command.crawler_process and command.crawler_process.bootstrap_failed)


class DownloadSlots:
    """The downloader's delay and concurrency for each host. A host's slot lacks any "www."."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        settings = crawler.settings
        self._delay = settings.getfloat("DOWNLOAD_DELAY")
        self._concurrency = settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN") or 1
        self._max_wait = settings.getfloat("CORPUS_MAX_WAIT")

    @property
    def _downloader(self) -> Downloader:
        return self._crawler.engine.downloader

    def _settings_of(self, host: str) -> dict[str, Any]:
        slots = self._downloader.per_slot_settings
        if f"www.{host}" in slots:
            return slots.setdefault(host, slots[f"www.{host}"])
        return slots.get(host, {})

    def key_of(self, request: Request) -> str:
        return self._downloader.get_slot_key(request)

    def delay(self, host: str) -> float:
        if live := self._downloader.slots.get(host):
            return live.delay
        return float(self._settings_of(host).get("delay", self._delay))

    def concurrency(self, host: str) -> int:
        return int(self._settings_of(host).get("concurrency", self._concurrency))

    def last_request(self, host: str) -> float:
        live = self._downloader.slots.get(host)
        if live is None:
            return 0
        return time.time() - (0 if live.queue else time.monotonic() - live.lastseen)

    def use_delay(self, host: str, delay: float) -> None:
        if "delay" not in self._settings_of(host):
            self._set_delay(host, delay)

    def slow_down(self, host: str, delay: float) -> None:
        """Raise a host's delay to at least `delay`."""
        if delay >= self.delay(host):
            self._set_delay(host, delay)

    def _set_delay(self, host: str, delay: float) -> None:
        # Scrapy drops idle slots and builds them again from per_slot_settings.
        slot = self._settings_of(host) | {"delay": delay, "jitter": 0}
        self._downloader.per_slot_settings[host] = slot
        if live := self._downloader.slots.get(host):
            live.delay = delay
            live.jitter = 0

    def skip_a_hopeless_wait(self, host: str) -> bool:
        """After a policy file, let the next request go at once if no run would wait for it."""
        is_hopeless = self.delay(host) >= self._max_wait - 1 and self.delay(host) > self._delay
        if is_hopeless and (live := self._downloader.slots.get(host)):
            live.close()  # This only cancels its timer.
            live.lastseen = float("-inf")
        return is_hopeless


class InterruptibleDownloader(Downloader):
    """Scrapy lets every download finish after Ctrl-C, which takes a minute on a stalled host."""

    def fetch(self, request: Request) -> Deferred[Response | Request]:  # type: ignore[override]
        # The result takes a turn of the event loop to get from the download to the engine. The
        # request stays active meanwhile, or the engine would take itself for idle.
        def keep_active(result: T) -> T:
            self.active.add(request)
            return result

        def hand_over(result: T) -> T:
            if download.done():
                self.active.discard(request)
            return result

        download = deferred_to_future(super().fetch(request).addBoth(keep_active))
        download.add_done_callback(_mark_as_seen)
        waiting = service(self.crawler, Shutdown).unless_stopped(asyncio.shield(download))
        return deferred_from_coro(waiting).addBoth(hand_over)


def _mark_as_seen(download: asyncio.Future[Any]) -> None:
    if not download.cancelled():
        download.exception()
