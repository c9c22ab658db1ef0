"""A downloader that a stopping crawl does not have to wait for."""

import asyncio
from typing import Any, TypeVar

from scrapy import Request, Spider
from scrapy.core.downloader import Downloader
from scrapy.http import Response
from scrapy.utils.defer import deferred_from_coro, deferred_to_future
from twisted.internet.defer import Deferred

from corpusmith.crawl.run import Run

T = TypeVar("T")


class InterruptibleDownloader(Downloader):
    """Scrapy lets every download finish after Ctrl-C, which takes a minute on a stalled host."""

    def fetch(self, request: Request, spider: Spider | None = None) -> Deferred[Response | Request]:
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
        waiting = Run.of(self.crawler).unless_stopped(asyncio.shield(download))
        return deferred_from_coro(waiting).addBoth(hand_over)


def _mark_as_seen(download: asyncio.Future[Any]) -> None:
    if not download.cancelled():
        download.exception()
