"""What the live and replay spiders have in common."""

from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Any, ClassVar, Self

from scrapy import Request, Spider
from scrapy import signals as scrapy_signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DontCloseSpider, IgnoreRequest
from scrapy.http import Response
from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings
from twisted.python.failure import Failure

from corpusmith.corpus.commit.link_data import link_data_of
from corpusmith.corpus.runs.job import Job
from corpusmith.crawl.checkpoints import Checkpoints
from corpusmith.crawl.ledger import Ledger
from corpusmith.crawl.policies import Policies
from corpusmith.crawl.second_reading import SecondReading
from corpusmith.crawl.services import service
from corpusmith.crawl.shutdown import Shutdown
from corpusmith.crawl.unchanged import UnchangedPages
from corpusmith.crawl.workers.processing import Processing
from corpusmith.errors import CorpusError, Interrupted, describe, suggest
from corpusmith.extraction.fetched import RENDERED, Fetched
from corpusmith.extraction.router import Router
from corpusmith.frontier.tickets import Purpose, Ticket
from corpusmith.http.headers import kept_headers, values_of
from corpusmith.stores.base import Store
from corpusmith.stores.thread import StoreThread
from corpusmith.urls.logins import Logins
from corpusmith.values.page import Outcome, Page, Status

_AS_SETTINGS = ("language", "config", "store", "scope", "exclude", "include")


class CorpusSpider(Spider):
    """Feeds the engine from a task of its own, and accounts for every page that it feeds."""

    ARGUMENTS: ClassVar[tuple[str, ...]] = ()
    live: ClassVar[bool]

    @property
    def rebuilding(self) -> bool:
        return False

    @property
    def may_change_language(self) -> bool:
        return False

    @property
    def has_seeds(self) -> bool:
        """Whether its arguments name seeds, which a running crawl could take instead."""
        return False

    def seed_urls(self) -> list[str]:
        """After `read_arguments`."""
        return []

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
            value = kwargs.pop(name, None)
            if value is not None:
                crawler.settings.set(f"CORPUS_{name.upper()}", value, "cmdline")
        spider = super().from_crawler(crawler, *args, **kwargs)
        crawler.signals.connect(spider._settle_lost_pages, scrapy_signals.spider_idle)
        crawler.signals.connect(spider._settle_error, scrapy_signals.spider_error)
        return spider

    def read_arguments(self, job: Job, store: Store | None, logins: Logins) -> None:
        """Raise a `CorpusError` for arguments that cannot work. A new store is still None."""

    async def feed(self) -> None:
        """Send pages to the engine, and return when all of them are committed."""
        raise NotImplementedError

    def activity(self) -> str:
        raise NotImplementedError

    async def start(self) -> AsyncIterator[Any]:
        # spider_idle never fires while start() runs, so the feeding happens beside it.
        self.ledger = service(self.crawler, Ledger)
        self.shutdown = service(self.crawler, Shutdown)
        self._checkpoints = service(self.crawler, Checkpoints)
        self._processing = service(self.crawler, Processing)
        self._policies = service(self.crawler, Policies)
        self._store = service(self.crawler, StoreThread)
        self._router = service(self.crawler, Router)
        self._second_reading = SecondReading(self.crawler)
        self._unchanged_pages = UnchangedPages(self.settings, service(self.crawler, Job))
        self._in_engine: set[int] = set()
        self.shutdown.spawn(self._feed_then_stop())
        return
        yield

    async def _feed_then_stop(self) -> None:
        await self._second_reading.apply()  # The last run may have stopped before it came to that.
        await self.feed()
        await self._second_reading.apply()
        self.shutdown.stop("finished")

    async def send(self, ticket: Ticket, request: Request) -> None:
        """Let the decider and the resource filters see a request, then hand it to the engine."""
        request.meta.update(ticket=ticket, depth=ticket.row.depth, handle_httpstatus_all=True)
        request.callback = self.parse
        request.errback = self._failed
        request.dont_filter = True
        try:
            await self._checkpoints.approve(ticket, request)
        except Exception as error:
            page = ticket.bare_page(Status.FAILED, describe(error))
            if isinstance(error, IgnoreRequest):
                page.outcome = Outcome.DECLINED
                page.reason = str(error)
            self.ledger.save(page)
            return
        if len(self._in_engine) > 2 * len(self.ledger.open):
            self._in_engine.intersection_update(self.ledger.open)
        # A spider that is closing takes no request. The page then waits for the next run.
        with suppress(RuntimeError):
            self.crawler.engine.crawl(request)
            self._in_engine.add(ticket.number)

    async def parse(self, response: Response, **kwargs: Any) -> list[Page]:
        ticket: Ticket = response.meta["ticket"]
        try:
            page = self.without_content(ticket, response) or await self._extract(ticket, response)
        except Interrupted:
            self.ledger.abandon(ticket.number)
            return []
        page.ticket = ticket.number
        page.http_status = response.status
        return self._emit(page)

    def without_content(self, ticket: Ticket, response: Response) -> Page | None:
        """The page for a response that is not to be extracted, such as a redirect."""
        return None

    async def complete(self, fetched: Fetched, ticket: Ticket) -> None:
        """Add what the settings and the store say about a page and its site."""
        row = ticket.row
        is_rendered = values_of(fetched.headers, RENDERED.lower())
        fetched.charset = None if is_rendered else self._router.charset(row.url)
        fetched.identity = row.key.hex()
        fetched.site_opt_outs = await self._policies.opt_outs(row.url)
        fetched.site = await self._second_reading.knowledge_of(row.host)
        if row.cargo_version:
            fetched.link_data = await self._store.run(link_data_of, row.id)

    async def _extract(self, ticket: Ticket, response: Response) -> Page:
        meta = response.meta
        row = ticket.row
        fetched = Fetched(
            row.url,
            kept_headers(response.headers),
            response.body,
            meta["crawl_date"],
            meta["routing"],
            response.status,
            filters=meta.get("filters", {}),
            length_unknown="partial" in response.flags,
        )
        await self.complete(fetched, ticket)
        is_a_visit = ticket.purpose is Purpose.VISIT
        input_digest = self._unchanged_pages.digest_of(fetched) if is_a_visit else None
        if input_digest and input_digest == row.input_digest and row.status == Status.EXTRACTED:
            page = ticket.bare_page(Status.EXTRACTED, "its body is unchanged")
            page.outcome = Outcome.UNCHANGED
            return page
        page = await self._processing.batcher.extract(fetched)
        page.route = fetched.routing.why
        page.input_digest = input_digest
        if is_a_visit and RENDERED not in response.headers:
            validators = dict(fetched.headers)
            page.etag = validators.get("Etag")
            page.last_modified = validators.get("Last-Modified")
        return page

    def _failed(self, failure: Failure) -> list[Page]:
        ticket: Ticket = failure.request.meta["ticket"]  # type: ignore[attr-defined]
        error = failure.value or Exception()
        if isinstance(error, Interrupted):
            self.ledger.abandon(ticket.number)
            return []
        page = self.after_error(ticket, error)
        return self._emit(page) if page else []

    def after_error(self, ticket: Ticket, error: BaseException) -> Page | None:
        return ticket.bare_page(Status.FAILED, describe(error))

    def _emit(self, page: Page) -> list[Page]:
        if page.outcome is Outcome.RETRY:
            self.ledger.save(page)
            return []
        return [page]

    def _settle_error(self, failure: Failure, response: Response | Failure | None) -> None:
        request = getattr(response, "request", None)
        if request and (ticket := request.meta.get("ticket")):
            self.ledger.save(
                ticket.bare_page(Status.FAILED, describe(failure.value or Exception()))
            )

    def _settle_lost_pages(self) -> None:
        """With the engine idle, whatever it still owes us was dropped on the way."""
        if not self.shutdown.stopping:
            for number in self._in_engine & self.ledger.open.keys():
                ticket = self.ledger.open[number]
                self.ledger.save(ticket.bare_page(Status.SKIPPED, "dropped by a middleware"))
        raise DontCloseSpider
