"""Fetch what a page asks for while it is rendered, and remember what it did not get."""

import re
from collections.abc import MutableMapping

from scrapy import Request
from scrapy.exceptions import IgnoreRequest
from scrapy.http.request import NO_CALLBACK

from corpusmith.errors import describe
from corpusmith.http.refusals import Unavailable
from corpusmith.rendering.base import NO_STYLE, Asset, Download, Need
from corpusmith.urls.parsing import redact, resolve, site_of

_MOST_REQUESTS = 50
_MOST_NAMED = 3
_LARGEST_CACHED = 2_000_000
_FONTS = (".woff", ".woff2", ".ttf")
# These are the browser's own, or would make the answer partial. The crawl sends its own.
_NOT_PASSED_ON = re.compile(
    r"accept-(?:encoding|language)|connection|content-length|cookie|host|range|user-agent"
    r"|(?:if|proxy|sec)-.*",
    re.I,
)


class PageLoader:
    """Loads the scripts and the data of one page."""

    def __init__(self, download: Download, scripts: MutableMapping[str, Asset]) -> None:
        """`scripts` is a cache that all pages share."""
        self._download = download
        self._scripts = scripts
        self._requests = 0
        self.missed: dict[str, str] = {}
        """Why each request got no good answer. Its query is left out, since it may hold a key."""
        self.met_an_outage = False

    async def load(self, need: Need) -> Asset | None:
        url = resolve(need.url)
        if url is None or (path := url.partition("?")[0].lower()).endswith(_FONTS):
            return None
        if need.method != "GET":
            return self._miss(url, f"{need.method} is not sent")
        if path.endswith(".css"):
            return NO_STYLE
        if url in self._scripts:
            return self._scripts[url]
        self._requests += 1
        if self._requests > _MOST_REQUESTS:
            return self._miss(url, f"over {_MOST_REQUESTS} requests")
        return await self._fetch(url, need)

    async def _fetch(self, url: str, need: Need) -> Asset | None:
        headers = {
            name: value
            for name, value in need.headers.items()
            if not _NOT_PASSED_ON.fullmatch(name)
        }
        meta = {"download_slot": site_of(url)}
        try:
            request = Request(url, NO_CALLBACK, headers=headers, meta=meta, dont_filter=True)
            response = await self._download(request)
        except Exception as error:
            is_refused = isinstance(error, IgnoreRequest) and not isinstance(error, Unavailable)
            self.met_an_outage |= not is_refused
            return self._miss(url, _without_queries(describe(error)))
        kind = (response.headers.get("Content-Type") or b"text/plain").decode("latin-1")
        asset = Asset(kind, response.body, response.status)
        if response.status >= 300:
            self.met_an_outage |= response.status >= 500 or response.status == 429
            self._miss(url, f"HTTP {response.status}")
        elif "javascript" in kind and len(asset.body) < _LARGEST_CACHED:
            self._scripts[url] = asset
        return asset

    def _miss(self, url: str, why: str) -> Asset | None:
        self.missed.setdefault(redact(url)[:200], why)
        return None

    def summary(self) -> str:
        named = [f"{url} ({why})" for url, why in list(self.missed.items())[:_MOST_NAMED]]
        if more := len(self.missed) - len(named):
            named.append(f"{more} more")
        return f"it was rendered without {', '.join(named)}" if named else ""


def _without_queries(message: str) -> str:
    return re.sub(r"\?\S+", "", message)
