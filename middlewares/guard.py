"""Keep the crawl away from private networks."""

from typing import Self
from urllib.parse import urlsplit

from cachetools import LRUCache
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import CannotResolveHostError
from scrapy.http import Response
from scrapy.statscollectors import StatsCollector

from corpusmith.crawl.addresses import addresses_of, is_public
from corpusmith.crawl.services import service
from corpusmith.http.refusals import Blocked
from corpusmith.stores.base import first
from corpusmith.stores.rows import HostRow
from corpusmith.stores.thread import StoreThread


class AddressGuardMiddleware:
    """Lets a request reach a private or loopback address only if its host is that of a seed."""

    def __init__(self, store: StoreThread, stats: StatsCollector) -> None:
        self.store = store
        self.stats = stats
        self._trusted = LRUCache[str, bool](10_000)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(service(crawler, StoreThread), crawler.stats)

    async def process_request(self, request: Request) -> None:
        url = urlsplit(request.url)
        host = url.hostname or ""
        if url.scheme not in ("http", "https"):
            raise Blocked(f"{url.scheme}: is not http or https")
        if await self._is_trusted(host):
            return
        addresses = await addresses_of(host)
        if not addresses and not request.meta.get("proxy"):
            raise CannotResolveHostError(f"no address for {host}")
        for address in addresses:
            self._check(host, address)

    async def process_response(self, request: Request, response: Response) -> Response:
        """With the DNS cache off, the download may have got another answer than the check did."""
        host = urlsplit(request.url).hostname or ""
        direct = not request.meta.get("proxy")
        if response.ip_address and direct and not await self._is_trusted(host):
            self._check(host, str(response.ip_address))
        return response

    def _check(self, host: str, address: str) -> None:
        if not is_public(address):
            self.stats.inc_value("corpus/guard/blocked")
            where = host if host == address else f"{host} ({address})"
            raise Blocked(f"{where} is a private address, and no seed names that host")

    async def _is_trusted(self, host: str) -> bool:
        if host not in self._trusted:
            named = {"host": host.removeprefix("www."), "trusted": True}
            self._trusted[host] = await self.store.run(first, HostRow, named) is not None
        return self._trusted[host]
