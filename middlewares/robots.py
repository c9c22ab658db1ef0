"""robots.txt as RFC 9309 has it."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Self

from cachetools import LRUCache
from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest, NotConfigured
from scrapy.robotstxt import RobotParser
from scrapy.utils.misc import build_from_crawler, load_object

from corpusmith.config.settings import agent_of
from corpusmith.crawl.policies import PolicyFiles
from corpusmith.crawl.scrapy_internals import DownloadSlots
from corpusmith.crawl.services import service
from corpusmith.errors import Interrupted, describe
from corpusmith.extraction.policies import ROBOTS_TXT, robots_lines
from corpusmith.frontier.plan import Plan
from corpusmith.frontier.seeds import add_sitemaps
from corpusmith.http.headers import retry_after
from corpusmith.http.refusals import Blocked, Postponed, Unavailable
from corpusmith.stores.rows import PageRow
from corpusmith.stores.thread import StoreThread
from corpusmith.urls.parsing import origin_of
from corpusmith.values.dates import DAY

SitemapSink = Callable[[PageRow, list[str]], Awaitable[None]]


@dataclass(frozen=True)
class Rules:
    """One site's robots.txt, and how long it holds."""

    parser: RobotParser
    expires: float


class RobotsMiddleware:
    """Scrapy's own lets through the requests that queue while robots.txt downloads, takes a server
    error for permission, ignores Crawl-delay and never forgets a host."""

    def __init__(
        self, crawler: Crawler, files: PolicyFiles, slots: DownloadSlots, on_sitemaps: SitemapSink
    ) -> None:
        self.crawler = crawler
        self.files = files
        self.slots = slots
        self.on_sitemaps = on_sitemaps
        self.agent = agent_of(crawler.settings)
        self._parser_class = load_object(crawler.settings["ROBOTSTXT_PARSER"])
        self._rules = LRUCache[str, asyncio.Task[Rules]](2000)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not crawler.settings.getbool("ROBOTSTXT_OBEY"):
            raise NotConfigured
        store = service(crawler, StoreThread)
        plan = service(crawler, Plan)

        async def queue(seed: PageRow, links: list[str]) -> None:
            await store.transact(add_sitemaps, plan, seed, links)

        return cls(crawler, service(crawler, PolicyFiles), service(crawler, DownloadSlots), queue)

    async def process_request(self, request: Request) -> None:
        if request.meta.get("dont_obey_robotstxt"):
            return
        origin = origin_of(request.url)
        task = self._rules.get(origin)
        if task is None or _is_spent(task):
            task = self._rules[origin] = asyncio.create_task(self._fetch(origin, request))
        waited = not task.done()
        parser = (await task).parser
        if not parser.allowed(request.url, self.agent):
            self.crawler.stats.inc_value("robotstxt/forbidden")
            raise Blocked("robots.txt forbids it")
        if delay := parser.crawl_delay(self.agent):
            host = self.slots.key_of(request)
            self.slots.slow_down(host, min(delay, DAY))
            if waited and "ticket" in request.meta and not self.slots.skip_a_hopeless_wait(host):
                raise Postponed

    async def _fetch(self, origin: str, cause: Request) -> Rules:
        self.crawler.stats.inc_value("robotstxt/request_count")
        try:
            response = await self.files.fetch(origin, ROBOTS_TXT)
        except (Blocked, Interrupted):
            raise
        except IgnoreRequest:  # Endless redirects count as no file.
            body = b""
        except Exception as error:
            raise Unavailable(f"cannot get robots.txt: {describe(error)}") from None
        else:
            if response.status >= 500 or response.status == 429:
                wait = retry_after(response.headers.get("Retry-After"))
                raise Unavailable(f"robots.txt answered HTTP {response.status}", wait)
            body = response.body
        lines = robots_lines(body.decode("utf-8-sig", "replace"))
        sitemaps = [value for name, value in lines if name in ("sitemap", "sitemaps", "site-map")]
        if sitemaps and (ticket := cause.meta.get("ticket")):
            await self.on_sitemaps(ticket.row, sitemaps)
        parser = build_from_crawler(self._parser_class, self.crawler, body)
        await self.crawler.signals.send_catch_log_async(
            signals.robots_parsed, robotparser=parser, request=cause
        )
        return Rules(parser, time.time() + DAY)


def _is_spent(task: asyncio.Task[Rules]) -> bool:
    return task.done() and bool(task.exception() or task.result().expires < time.time())
