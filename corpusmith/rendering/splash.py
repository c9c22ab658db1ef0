"""Render through Splash, by way of scrapy-splash. All mends for that package are here."""

import json
from base64 import b64encode
from importlib.resources import files
from typing import Any
from urllib.parse import urljoin

import scrapy.utils.url
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadTimeoutError
from w3lib.url import canonicalize_url

from corpusmith.errors import CorpusError, describe, needs_extra
from corpusmith.rendering.base import PATIENCE, Download, Loader, Need, Rendered, RendererDown
from corpusmith.urls.parsing import redact

# scrapy-splash 0.11.1 imports this from where Scrapy used to offer it.
vars(scrapy.utils.url).setdefault("canonicalize_url", canonicalize_url)
with needs_extra("splash"):
    from scrapy_splash import SlotPolicy, SplashMiddleware, SplashRequest

_MOST_ROUNDS = 6
_TIMEOUT = 30


class SplashRenderer:
    """A script in Splash cannot wait for the crawl, so a page is rendered again for each round of
    assets that it asks for. The site sees each request once."""

    def __init__(self, crawler: Crawler, download: Download) -> None:
        if not crawler.settings["SPLASH_URL"]:
            raise CorpusError('"render": "splash" needs the setting SPLASH_URL.')
        self._crawler = crawler
        self._download = download
        # Its methods take a spider, which Scrapy no longer passes, so they are called from here.
        self._splash = SplashMiddleware.from_crawler(crawler)
        self._script = (files(__package__) / "splash.lua").read_text(encoding="utf-8")

    async def render(self, url: str, html: str, load: Loader, wait_for: str | None) -> Rendered:
        assets: dict[str, str] = {}
        asked: dict[str, bool] = {}
        page = {"html": html, "assets": assets, "asked": asked, "wait_for": wait_for or ""}
        for _ in range(_MOST_ROUNDS):
            result = await self._execute(url, page)
            known = len(assets)
            for name, wanted in sorted((result["wanted"] or {}).items()):
                asked[name] = True
                need = Need(wanted["url"], wanted["method"], wanted["headers"] or {})
                asset = await load(need)
                if asset and asset.status == 200:
                    kind = asset.content_type.replace(" ", "").replace(",", "")
                    assets[need.url] = f"data:{kind};base64,{b64encode(asset.body).decode()}"
            if len(assets) == known and (result["ready"] or not result["wanted"]):
                break
        return Rendered(str(result["page"]), result["ready"])

    async def _execute(self, url: str, page: dict[str, Any]) -> Any:
        settings = self._crawler.settings
        arguments = page | {"lua_source": self._script, "timeout": _TIMEOUT, "patience": PATIENCE}
        arguments |= {
            "wait": settings.getfloat("CORPUS_RENDER_WAIT"),
            "user_agent": settings["USER_AGENT"],
        }
        # The other slot policies call a method of the downloader that has been renamed.
        request = SplashRequest(
            url, endpoint="execute", args=arguments, slot_policy=SlotPolicy.SCRAPY_DEFAULT
        )
        request = self._splash.process_request(request, self._crawler.spider)
        request.meta["download_timeout"] = _TIMEOUT + 10
        where = f"Splash at {redact(settings['SPLASH_URL'])}"
        # Splash would answer from its cache with what an earlier page loaded under the same URL.
        forget = request.replace(url=urljoin(request.url, "_gc"), body=b"{}", cls=Request)
        try:
            await self._download(forget)
            response = await self._download(request)
        except DownloadTimeoutError:
            raise CorpusError("rendering took too long") from None
        except Exception as error:
            raise RendererDown(f"{where} is down: {describe(error)}") from None
        if response.status == 200:
            return json.loads(response.body)
        if response.status in (400, 504):
            raise CorpusError(f"rendering failed: {response.body[:200].decode(errors='replace')}")
        raise RendererDown(f"{where} answered HTTP {response.status}.")

    async def close(self) -> None:
        pass
