"""A downloader that a stopping crawl does not have to wait for."""

import asyncio
from typing import Any

from scrapy import Request, Spider
from scrapy.core.downloader import Downloader
from scrapy.http import Response
from scrapy.utils.defer import deferred_from_coro, deferred_to_future
from twisted.internet.defer import Deferred

from corpusmith.crawl.run import Run


class InterruptibleDownloader(Downloader):
    """Scrapy lets every download finish after Ctrl-C, which takes a minute on a stalled host."""

    def fetch(self, request: Request, spider: Spider | None = None) -> Deferred[Response | Request]:
        download = deferred_to_future(super().fetch(request))
        download.add_done_callback(_mark_as_seen)
        return deferred_from_coro(Run.of(self.crawler).unless_stopped(asyncio.shield(download)))


def _mark_as_seen(download: asyncio.Future[Any]) -> None:
    if not download.cancelled():
        download.exception()
