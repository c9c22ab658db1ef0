"""robots.txt as RFC 9309 has it."""

import asyncio
import time
from dataclasses import dataclass
from typing import Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest, NotConfigured
from scrapy.http.request import NO_CALLBACK
from scrapy.robotstxt import RobotParser
from scrapy.utils.datatypes import LocalCache
from scrapy.utils.httpobj import urlparse_cached
from scrapy.utils.misc import build_from_crawler, load_object

from corpusmith.crawl.refusals import Blocked, Postponed, Unavailable
from corpusmith.crawl.run import Interrupted
from corpusmith.dates import DAY
from corpusmith.errors import describe
from corpusmith.frontier.pace import slow_down
from corpusmith.headers import retry_after
from corpusmith.settings import agent_of
from corpusmith.urls import site_of

_LARGEST = 512 * 1024


@dataclass(frozen=True)
class Rules:
    parser: RobotParser
    expires: float


class RobotsMiddleware:
    """Scrapy's own lets through the requests that queue while robots.txt downloads, takes a server
    error for permission, ignores Crawl-delay and never forgets a host."""

    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler
        self.agent = agent_of(crawler.settings)
        self._parser_class = load_object(crawler.settings["ROBOTSTXT_PARSER"])
        self._rules = LocalCache[str, asyncio.Task[Rules]](limit=2000)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not crawler.settings.getbool("ROBOTSTXT_OBEY"):
            raise NotConfigured
        return cls(crawler)

    async def process_request(self, request: Request) -> None:
        if request.meta.get("dont_obey_robotstxt"):
            return
        url = urlparse_cached(request)
        origin = f"{url.scheme}://{url.netloc}"
        task = self._rules.get(origin)
        if task is None or (
            task.done() and (task.exception() or task.result().expires < time.time())
        ):
            task = self._rules[origin] = asyncio.create_task(self._fetch(origin, request))
        waited = not task.done()
        parser = (await task).parser
        if not parser.allowed(request.url, self.agent):
            self.crawler.stats.inc_value("robotstxt/forbidden")
            raise Blocked("robots.txt forbids it")
        if delay := parser.crawl_delay(self.agent):
            downloader = self.crawler.engine.downloader
            host = downloader.get_slot_key(request)
            slow_down(downloader, host, min(delay, DAY))
            if waited and "ticket" in request.meta:
                if delay < self.crawler.settings.getfloat("CORPUS_MAX_WAIT") - 1:
                    raise Postponed
                # No run would wait this long after robots.txt, so no page would ever be fetched.
                downloader.slots[host].lastseen = float("-inf")

    async def _fetch(self, origin: str, cause: Request) -> Rules:
        meta = {
            "dont_obey_robotstxt": True,
            "dont_retry": True,
            "redirect_ttl": 10,
            "download_slot": site_of(origin),
        }
        request = Request(f"{origin}/robots.txt", NO_CALLBACK, meta=meta, dont_filter=True)
        self.crawler.stats.inc_value("robotstxt/request_count")
        try:
            response = await self.crawler.engine.download_async(request)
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
            body = response.body[:_LARGEST] if response.status < 300 else b""
        parser = build_from_crawler(self._parser_class, self.crawler, body)
        await self.crawler.signals.send_catch_log_async(
            signals.robots_parsed, robotparser=parser, request=cause
        )
        return Rules(parser, time.time() + DAY)
