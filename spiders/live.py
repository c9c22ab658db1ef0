"""Crawl live sites."""

import asyncio
from http.client import responses
from typing import Any

from scrapy import Request, signals
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response
from scrapy.robotstxt import RobotParser
from scrapy.utils.misc import load_object

from corpusmith import signals as corpus_signals
from corpusmith.crawl.refusals import Blocked, Postponed, Unavailable
from corpusmith.crawl.run import Run, bare_page
from corpusmith.crawl.seed_watch import SeedWatch
from corpusmith.crawl.spider import CorpusSpider
from corpusmith.errors import CorpusError, describe
from corpusmith.frontier.frontier import Frontier
from corpusmith.frontier.replan import replan
from corpusmith.frontier.seeds import add_seeds, add_sitemaps, read_seeds
from corpusmith.headers import retry_after
from corpusmith.page import Outcome, Outlink, Page, Status, Ticket, Via
from corpusmith.stores.base import first
from corpusmith.stores.rows import HostRow, PageRow
from corpusmith.urls import resolve, site_of

_SEEDS_A_TRANSACTION = 5000
_REDIRECTS = (301, 302, 303, 307, 308)


class LiveSpider(CorpusSpider):
    name = "live"
    live = True
    ARGUMENTS = ("seeds",)
    seeds: str | list[str] = ""
    frontier: Frontier | None = None

    def check(self, run: Run) -> None:
        config = run.job.config
        listed = [seed if "://" in seed else run.job.locate(seed) for seed in config.seeds]
        self._seeds = [
            *read_seeds(self.seeds),
            *read_seeds(listed),
            *(s.base_url for s in config.sites),
        ]
        store = getattr(run, "store", None)
        if not self._seeds and not (store and first(store.store, HostRow, {"in_scope": True})):
            raise CorpusError("There is nothing to crawl. Give a seed: a URL, or a file of URLs.")

    async def feed(self) -> None:
        run, settings = self.run, self.settings
        self._retries = settings.getint("RETRY_TIMES") * settings.getbool("RETRY_ENABLED")
        self._passing_codes = set(map(int, settings.getlist("RETRY_HTTP_CODES")))
        names = settings.getlist("RETRY_EXCEPTIONS")
        self._passing_errors = tuple(load_object(name) for name in names)
        self._sending: set[asyncio.Task[None]] = set()
        done = await run.store.read(first, PageRow, {"status": Status.EXTRACTED})
        watch = SeedWatch(had_pages=bool(done), has_seeds=bool(self._seeds))
        for start in range(0, len(self._seeds), _SEEDS_A_TRANSACTION):
            seeds = self._seeds[start : start + _SEEDS_A_TRANSACTION]
            watch.added(await run.store.write(add_seeds, run.plan, seeds))
        await run.store.read(replan, run.plan)
        self.crawler.signals.connect(watch.committed, corpus_signals.pages_committed)
        self.crawler.signals.connect(self._queue_sitemaps, signals.robots_parsed)
        self.frontier = Frontier(run, self.presence, self._fetch)
        await self.frontier.crawl()
        if (complaint := watch.complaint()) and not run.stopping:
            run.report(complaint)

    def activity(self) -> str:
        hosts = list(self.frontier.hosts) if self.frontier else []
        more = f" and {len(hosts) - 3} more hosts" if len(hosts) > 3 else ""
        return f"crawling {', '.join(hosts[:3])}{more}" if hosts else "waiting for a host"

    def _fetch(self, ticket: Ticket) -> None:
        row = ticket.row
        validators = {"If-None-Match": row.etag, "If-Modified-Since": row.last_modified}
        headers = {name: value.encode("latin-1") for name, value in validators.items() if value}
        # A redirect's target and a retry both come back through the frontier.
        meta = {"dont_redirect": True, "dont_retry": True, "download_slot": row.host}
        try:
            request = Request(row.url, headers=headers, meta=meta)
        except ValueError as error:
            self.run.save(bare_page(ticket, Status.FAILED, describe(error)))
            return
        task = asyncio.create_task(self.send(ticket, request))
        self._sending.add(task)
        task.add_done_callback(self._sending.discard)

    def details(self, ticket: Ticket, response: Response) -> dict[str, Any]:
        return {
            "may_be_listing": ticket.row.seed or ticket.row.via == Via.SITEMAP,
            "keep_body": self.settings.getbool("CORPUS_KEEP_BODIES"),
        }

    def without_content(self, ticket: Ticket, response: Response) -> Page | None:
        assert self.frontier
        code, row = response.status, ticket.row
        asked_for = retry_after(response.headers.get("Retry-After")) if code >= 400 else 0
        if code in self._passing_codes or 500 <= code < 600 or asked_for:
            return self._passing_failure(ticket, _message(code), asked_for, whole_host=code != 500)
        self.frontier.hosts[row.host].backoff.succeeded()
        if code in (200, 203):
            return None
        if code == 304 and (row.etag or row.last_modified):
            page = bare_page(ticket, Status.EXTRACTED, "not modified")
            page.outcome = Outcome.UNCHANGED
            return page
        if code in _REDIRECTS and (location := response.headers.get("Location")):
            page = self._redirect(ticket, location)
            page.withdrawn = code in (301, 308) and page.status == Status.SKIPPED
            return page
        return bare_page(ticket, Status.SKIPPED if code < 300 else Status.FAILED, _message(code))

    def _redirect(self, ticket: Ticket, location: bytes) -> Page:
        escaped = "".join(chr(byte) if byte < 128 else f"%{byte:02X}" for byte in location)
        if (target := resolve(escaped, ticket.row.url)) is None:
            return bare_page(
                ticket, Status.BLOCKED, f"it redirects to {escaped}, which is not http or https"
            )
        if ticket.row.redirects >= self.run.plan.max_redirects:
            return bare_page(ticket, Status.FAILED, "it ends a chain of too many redirects")
        page = bare_page(ticket, Status.SKIPPED, f"it redirects to {target}")
        page.links[target] = Outlink(Via.REDIRECT, spelling=target)
        return page

    def after_error(self, ticket: Ticket, error: BaseException) -> Page | None:
        assert self.frontier
        if isinstance(error, Postponed):
            self.frontier.put_back(ticket)
            return None
        if isinstance(error, Blocked):
            return bare_page(ticket, Status.BLOCKED, str(error))
        if isinstance(error, Unavailable):
            return self._passing_failure(ticket, str(error), error.retry_after, whole_host=True)
        if isinstance(error, IgnoreRequest):
            status = Status.FAILED if "DOWNLOAD_MAXSIZE" in str(error) else Status.SKIPPED
            return bare_page(ticket, status, str(error) or "ignored by a middleware")
        if isinstance(error, self._passing_errors):
            return self._passing_failure(ticket, describe(error), 0, whole_host=True)
        return super().after_error(ticket, error)

    def _passing_failure(
        self, ticket: Ticket, reason: str, asked_for: float, whole_host: bool
    ) -> Page:
        assert self.frontier
        self.frontier.hosts[ticket.row.host].backoff.failed(
            ticket.row.failures, asked_for, whole_host
        )
        page = bare_page(ticket, Status.FAILED, reason)
        page.outcome = (
            Outcome.RETRY if ticket.row.failures < self._retries else Outcome.PASSING_FAILURE
        )
        return page

    async def _queue_sitemaps(self, robotparser: RobotParser, request: Request) -> None:
        """The sitemaps that a seed's robots.txt names are crawled with it."""
        ticket: Ticket | None = request.meta.get("ticket")
        plan = self.run.plan
        if (
            ticket
            and ticket.row.seed
            and ticket.row.via != Via.SEARCH
            and not plan.sites.has_patterns(request.url)
        ):
            named = getattr(getattr(robotparser, "rp", None), "sitemaps", [])
            urls = [
                url
                for name in named
                if (url := resolve(name, request.url)) and plan.in_scope(site_of(url))
            ]
            if urls:
                await self.run.store.write(add_sitemaps, plan, ticket.row, urls)


def _message(code: int) -> str:
    return f"HTTP {code} {responses.get(code, '')}".strip()
