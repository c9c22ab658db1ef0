"""What the live and replay spiders have in common."""

import time
from collections.abc import AsyncIterator
from typing import Any, ClassVar, Self

from scrapy import Request, Spider
from scrapy import signals as scrapy_signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DontCloseSpider, IgnoreRequest
from scrapy.http import Response
from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings
from twisted.python.failure import Failure

from corpusmith import signals
from corpusmith.crawl.presence import Presence
from corpusmith.crawl.run import Interrupted, Run, bare_page
from corpusmith.crawl.workers import JobFailed
from corpusmith.errors import CorpusError, describe, suggest
from corpusmith.extraction.fetched import RENDERED, Fetched
from corpusmith.headers import kept_headers
from corpusmith.page import Outcome, Page, Purpose, Status, Ticket

_AS_SETTINGS = ("language", "config", "store", "scope")


class CorpusSpider(Spider):
    """Feeds the engine from a task of its own, and accounts for every page that it feeds."""

    ARGUMENTS: ClassVar[tuple[str, ...]] = ()
    live: ClassVar[bool]
    rebuilding = False
    run: Run

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        super().update_settings(settings)
        addons = settings.getdict("ADDONS")
        if not any("corpusmith." in str(addon) for addon in addons):
            priority = max(settings.getpriority("ADDONS") or 0, SETTINGS_PRIORITIES["spider"]) + 1
            settings.set("ADDONS", addons | {"corpusmith.Addon": 100}, priority)

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        known = (*_AS_SETTINGS, *cls.ARGUMENTS)
        for name in kwargs:
            if name not in known and not name.startswith("_") and (hint := suggest(name, known)):
                raise CorpusError(f"The {cls.name} spider has no argument {name!r}.{hint}")
        for name in _AS_SETTINGS:
            if (value := kwargs.pop(name, None)) is not None:
                crawler.settings.set(f"CORPUS_{name.upper()}", value, "cmdline")
        spider = super().from_crawler(crawler, *args, **kwargs)
        crawler.signals.connect(spider._settle_lost_pages, scrapy_signals.spider_idle)
        crawler.signals.connect(spider._settle_error, scrapy_signals.spider_error)
        return spider

    def check(self, run: Run) -> None:
        """Raise a `CorpusError` for arguments that cannot work. The store may not exist yet."""

    async def feed(self) -> None:
        """Send pages to the engine, and return when all of them are committed."""
        raise NotImplementedError

    def activity(self) -> str:
        raise NotImplementedError

    async def start(self) -> AsyncIterator[Any]:
        # spider_idle never fires while start() runs, so the feeding happens beside it.
        self.run = Run.of(self.crawler)
        self._in_engine: set[int] = set()
        self.presence = Presence(self.run, self.name, self.activity, time.time())
        self.run.spawn(self._feed_then_stop())
        return
        yield

    async def _feed_then_stop(self) -> None:
        await self.presence.announce()
        self.run.spawn(self.presence.keep_announcing())
        await self.feed()
        self.run.stop("finished")

    async def send(self, ticket: Ticket, request: Request) -> None:
        """Let the decider and the resource filters see a request, then hand it to the engine."""
        request.meta.update(ticket=ticket, depth=ticket.row.depth, handle_httpstatus_all=True)
        request.callback, request.errback, request.dont_filter = self.parse, self._failed, True
        if error := await self._objection(ticket, request):
            page = bare_page(ticket, Status.FAILED, describe(error))
            if isinstance(error, IgnoreRequest):
                page.outcome, page.reason = Outcome.DECLINED, str(error)
            self.run.save(page)
            return
        if len(self._in_engine) > 2 * len(self.run.under_way):
            self._in_engine.intersection_update(self.run.under_way)
        self._in_engine.add(ticket.number)
        self.crawler.engine.crawl(request)

    async def _objection(self, ticket: Ticket, request: Request) -> BaseException | None:
        manager = self.crawler.signals
        for _, answer in manager.send_catch_log(
            signals.url_leased, ticket=ticket, dont_log=Exception
        ):
            if isinstance(answer, Failure):
                return answer.value
        answers = await manager.send_catch_log_async(
            signals.url_approved, ticket=ticket, request=request, dont_log=Exception
        )
        return next((answer for _, answer in answers if isinstance(answer, Exception)), None)

    async def parse(self, response: Response, **kwargs: Any) -> list[Page]:
        ticket: Ticket = response.meta["ticket"]
        try:
            page = self.without_content(ticket, response) or await self._extract(ticket, response)
        except Interrupted:
            self.run.abandon(ticket)
            return []
        page.ticket, page.http_status = ticket, response.status
        return self._emit(page)

    def without_content(self, ticket: Ticket, response: Response) -> Page | None:
        """The page for a response that is not to be extracted, such as a redirect."""
        raise NotImplementedError

    def details(self, ticket: Ticket, response: Response) -> dict[str, Any]:
        """The fields of `Fetched` that differ between the spiders."""
        raise NotImplementedError

    async def _extract(self, ticket: Ticket, response: Response) -> Page:
        run, meta, row = self.run, response.meta, ticket.row
        fetched = Fetched(
            row.url,
            kept_headers(response.headers),
            response.body,
            meta["crawl_date"],
            meta["routing"],
            response.status,
            None if RENDERED in response.headers else run.router.charset(row.url),
            row.key.hex(),
            filters=meta.get("filters", {}),
            **self.details(ticket, response),
        )
        try:
            page: Page = await run.unless_stopped(
                run.workers.run("extract", fetched, run.first_stages)
            )
        except JobFailed as error:
            names = ",".join(fetched.routing.extractors)
            page = Page(
                row.url, fetched.crawl_date, Status.FAILED, f"{names or 'parsing'}: {error}", names
            )
            page.results = dict.fromkeys(fetched.routing.extractors, Status.FAILED)
            page.body = fetched.stored_body()
        except CorpusError as error:
            run.abort(str(error))
            raise Interrupted from None
        page.route = fetched.routing.why
        if ticket.purpose is Purpose.VISIT and RENDERED not in response.headers:
            validators = dict(fetched.headers)
            page.etag, page.last_modified = validators.get("Etag"), validators.get("Last-Modified")
        return page

    def _failed(self, failure: Failure) -> list[Page]:
        ticket: Ticket = failure.request.meta["ticket"]  # type: ignore[attr-defined]
        error = failure.value or Exception()
        if isinstance(error, Interrupted):
            self.run.abandon(ticket)
            return []
        page = self.after_error(ticket, error)
        return self._emit(page) if page else []

    def after_error(self, ticket: Ticket, error: BaseException) -> Page | None:
        return bare_page(ticket, Status.FAILED, describe(error))

    def _emit(self, page: Page) -> list[Page]:
        if page.outcome is Outcome.RETRY:
            self.run.save(page)
            return []
        return [page]

    def _settle_error(self, failure: Failure, response: Response | Failure | None) -> None:
        request = getattr(response, "request", None)
        if request and (ticket := request.meta.get("ticket")):
            self.run.save(bare_page(ticket, Status.FAILED, describe(failure.value or Exception())))

    def _settle_lost_pages(self) -> None:
        """With the engine idle, whatever it still owes us was dropped on the way."""
        for number in () if self.run.stopping else self._in_engine & self.run.under_way.keys():
            self.run.save(
                bare_page(self.run.under_way[number], Status.SKIPPED, "dropped by a middleware")
            )
        raise DontCloseSpider
