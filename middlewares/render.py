"""Run the JavaScript of the pages whose site or route asks for it."""

import asyncio
from functools import partial
from typing import Self
from urllib.parse import quote

from cachetools import LRUCache
from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import HtmlResponse, Response

from corpusmith.config.file import Config
from corpusmith.crawl.scrapy_internals import download_directly
from corpusmith.crawl.services import service
from corpusmith.crawl.shutdown import Shutdown
from corpusmith.errors import Interrupted
from corpusmith.extraction.fetched import IN_AN_OUTAGE, RENDERED
from corpusmith.extraction.router import Router
from corpusmith.rendering.base import Asset, Renderer, RendererDown
from corpusmith.rendering.loading import PageLoader

_AT_ONCE = 4


class RenderMiddleware:
    """The crawl fetches the page and all that it loads, so robots.txt, the delay and the address
    guard hold for each request, and the page keeps its URL and status."""

    def __init__(
        self, crawler: Crawler, router: Router, shutdown: Shutdown, renderers: dict[str, Renderer]
    ) -> None:
        self.crawler = crawler
        self.router = router
        self.shutdown = shutdown
        self.renderers = renderers
        self._scripts = LRUCache[str, Asset](100)
        self._places = asyncio.Semaphore(_AT_ONCE)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        config = service(crawler, Config)
        download = partial(download_directly, crawler)
        names = {site.render for site in config.sites} | {route.render for route in config.routes}
        renderers: dict[str, Renderer] = {}
        if "splash" in names:
            from corpusmith.rendering.splash import SplashRenderer

            renderers["splash"] = SplashRenderer(crawler, download)
        if "playwright" in names:
            from corpusmith.rendering.playwright import PlaywrightRenderer

            renderers["playwright"] = PlaywrightRenderer(crawler)
        if not renderers:
            raise NotConfigured
        middleware = cls(crawler, service(crawler, Router), service(crawler, Shutdown), renderers)
        crawler.signals.connect(middleware.spider_closed, signals.spider_closed)
        return middleware

    async def process_response(self, request: Request, response: Response) -> Response:
        ticket = request.meta.get("ticket")
        if not (ticket and response.status == 200 and isinstance(response, HtmlResponse)):
            return response
        name, wait_for = self.router.rendering(ticket.row.url)
        if not name:
            return response
        if charset := self.router.charset(ticket.row.url):
            response = response.replace(encoding=charset)
        loader = PageLoader(self.crawler.engine.download_async, self._scripts)
        try:
            async with self._places:
                renderer = self.renderers[name]
                page = await renderer.render(ticket.row.url, response.text, loader.load, wait_for)
        except RendererDown as error:
            self.shutdown.abort(f"{error} The pages to render stay queued.")
            raise Interrupted from None
        if self.shutdown.stopping:  # Some of its assets may be missing.
            raise Interrupted
        if loader.missed:
            self.crawler.stats.inc_value("corpus/render/assets_refused", len(loader.missed))
        mark = _mark(name, loader, None if page.is_ready else wait_for)
        response.headers.update({"Content-Type": "text/html; charset=utf-8", RENDERED: mark})
        return response.replace(body=page.html.encode(errors="replace"), encoding="utf-8")

    async def spider_closed(self) -> None:
        for renderer in self.renderers.values():
            await renderer.close()


def _mark(renderer: str, loader: PageLoader, missing: str | None) -> str:
    """What went wrong is stored in a header, so that a rebuild gives the same reason."""
    name = renderer + IN_AN_OUTAGE * loader.met_an_outage
    notes = [name, missing and f"nothing came to match {missing!r}", loader.summary()]
    return quote("; ".join(filter(None, notes)), safe=" ;,:/()'")
