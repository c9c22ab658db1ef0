"""Keep the crawl away from private networks."""

from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import CannotResolveHostError
from scrapy.http import Response
from scrapy.utils.datatypes import LocalCache
from scrapy.utils.httpobj import urlparse_cached

from corpusmith.crawl.refusals import Blocked
from corpusmith.crawl.run import Run
from corpusmith.frontier.addresses import addresses_of, is_public
from corpusmith.stores.base import first
from corpusmith.stores.rows import HostRow


class AddressGuardMiddleware:
    """Lets a request reach a private or loopback address only if its host is that of a seed."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self._trusted = LocalCache[str, bool](limit=10_000)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(Run.of(crawler))

    async def process_request(self, request: Request) -> None:
        url = urlparse_cached(request)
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
        host, direct = urlparse_cached(request).hostname or "", not request.meta.get("proxy")
        if response.ip_address and direct and not await self._is_trusted(host):
            self._check(host, str(response.ip_address))
        return response

    def _check(self, host: str, address: str) -> None:
        if not is_public(address):
            self.run.crawler.stats.inc_value("corpus/guard/blocked")
            where = host if host == address else f"{host} ({address})"
            raise Blocked(f"{where} is a private address, and no seed names that host")

    async def _is_trusted(self, host: str) -> bool:
        if host not in self._trusted:
            named = {"host": host.removeprefix("www."), "trusted": True}
            self._trusted[host] = await self.run.store.read(first, HostRow, named) is not None
        return self._trusted[host]
