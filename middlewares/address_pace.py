"""Limit the rate of requests to one IP address."""

import asyncio
import time
from typing import Self
from weakref import WeakValueDictionary

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from corpusmith.crawl.addresses import addresses_of
from corpusmith.crawl.scrapy_internals import DownloadSlots
from corpusmith.crawl.services import service
from corpusmith.frontier.pace import AddressPace
from corpusmith.urls.parsing import host_of


class AddressPaceMiddleware:
    """Makes the hosts that share an address share its pace."""

    def __init__(self, pace: AddressPace, slots: DownloadSlots) -> None:
        self.pace = pace
        self.slots = slots
        self._locks = WeakValueDictionary[str, asyncio.Lock]()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        pace = service(crawler, AddressPace)
        if not pace.delay:
            raise NotConfigured
        return cls(pace, service(crawler, DownloadSlots))

    async def process_request(self, request: Request) -> None:
        addresses = await addresses_of(host_of(request.url))
        if not addresses:
            return
        host = self.slots.key_of(request)
        # The host's own delay is waited out first. Requests that waited for it after their turn
        # would reach the address in bursts.
        async with self._locks.setdefault(host, asyncio.Lock()):
            while (
                rest := self.slots.last_request(host) + self.slots.delay(host) - time.time()
            ) > 0:
                await asyncio.sleep(rest)
            await self.pace.wait_for_turn(host, min(addresses))
