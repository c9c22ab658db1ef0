"""Render in Chromium, by way of scrapy-playwright."""

import asyncio
import shutil
from contextlib import suppress
from typing import Any

from scrapy import Request
from scrapy.crawler import Crawler

from corpusmith.errors import CorpusError, describe, needs_extra
from corpusmith.rendering.base import (
    NO_STYLE,
    PATIENCE,
    Asset,
    Loader,
    Need,
    Rendered,
    RendererDown,
)

with needs_extra("playwright"):
    from playwright.async_api import Error, Page, Route
    from playwright.async_api import Request as BrowserRequest
    from playwright.async_api import TimeoutError as BrowserTimeout
    from scrapy_playwright.handler import ScrapyPlaywrightDownloadHandler
    from scrapy_playwright.page import PageMethod

_NOT_FOR_TEXT = ("font", "image", "media", "ping", "manifest")
# Whatever slips past the route, such as a socket or a pop-up, finds no network.
_OFFLINE = [
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--disable-quic",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
]
_LONGEST = 180


class PlaywrightRenderer:
    """Keeps one browser for a whole crawl."""

    def __init__(self, crawler: Crawler) -> None:
        self._handler = ScrapyPlaywrightDownloadHandler.from_crawler(crawler)
        options = self._handler.config.launch_options
        options["args"] = [*options.get("args", ()), *_OFFLINE]
        if "channel" not in options and (
            path := shutil.which("chromium") or shutil.which("chromium-browser")
        ):
            options.setdefault("executable_path", path)
        self._wait = crawler.settings.getfloat("CORPUS_RENDER_WAIT")
        self._context = {"user_agent": crawler.settings["USER_AGENT"], "service_workers": "block"}

    async def render(self, url: str, html: str, load: Loader, wait_for: str | None) -> Rendered:
        visit = _Visit(html, load, self._wait, wait_for)
        meta = {
            "playwright": True,
            "playwright_context_kwargs": self._context,
            "playwright_page_init_callback": visit.prepare,
            "playwright_page_goto_kwargs": {
                "wait_until": "domcontentloaded",
                "timeout": _LONGEST * 1000,
            },
            "playwright_page_methods": [PageMethod(visit.settle)],
        }
        try:
            async with asyncio.timeout(_LONGEST):
                response = await self._handler.download_request(Request(url, meta=meta))
        except (Error, TimeoutError) as error:
            if visit.page is None:
                raise RendererDown(f"Chromium does not start: {describe(error)}") from None
            await visit.page.close()
            raise CorpusError(f"rendering failed: {describe(error)}") from None
        return Rendered(str(response.text), visit.is_ready)

    async def close(self) -> None:
        await self._handler.close()


class _Visit:
    def __init__(self, html: str, load: Loader, wait: float, wait_for: str | None) -> None:
        self._html: str | None = html
        self._load = load
        self._wait = wait
        self._wait_for = wait_for
        self.is_ready = not wait_for
        self._begun = self._ended = 0
        self.page: Page | None = None

    async def prepare(self, page: Page, request: Any) -> None:
        self.page = page
        await page.route("**", self._answer)  # The latest route comes first.

    async def _answer(self, route: Route) -> None:
        request = route.request
        self._begun += 1
        with suppress(Error):  # The page has closed.
            if request.is_navigation_request():
                # A page that moves on stays where it is when the answer has no content.
                html = self._html
                self._html = None
                await route.fulfill(
                    status=204 if html is None else 200,
                    content_type="text/html; charset=utf-8",
                    body=html or "",
                )
            elif asset := await self._asset(request):
                await route.fulfill(
                    status=asset.status, content_type=asset.content_type, body=asset.body
                )
            else:
                await route.abort()
        self._ended += 1

    async def _asset(self, request: BrowserRequest) -> Asset | None:
        if request.resource_type == "stylesheet":
            return NO_STYLE
        if request.resource_type in _NOT_FOR_TEXT:
            return None
        return await self._load(Need(request.url, request.method, request.headers))

    async def settle(self, page: Page) -> None:
        await self._until_quiet()
        if self._wait_for:
            with suppress(BrowserTimeout):
                await page.wait_for_selector(
                    f"css={self._wait_for}", state="attached", timeout=PATIENCE * 1000
                )
            await self._until_quiet()
            self.is_ready = bool(await page.query_selector(f"css={self._wait_for}"))

    async def _until_quiet(self) -> None:
        """Wait until the page has asked for nothing for a while."""
        seen = -1
        while seen != self._ended or self._begun > self._ended:
            seen = self._ended
            await asyncio.sleep(max(self._wait, 0.05))
