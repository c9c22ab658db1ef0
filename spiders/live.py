"""Crawl live sites."""

import asyncio
import re
from collections.abc import Sequence
from http.client import responses
from typing import Any

from scrapy import Request
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response
from scrapy.utils.misc import load_object

from corpusmith import signals
from corpusmith.config.settings import agent_of
from corpusmith.corpus.commit.committer import Receipt
from corpusmith.corpus.runs.job import Job
from corpusmith.corpus.runs.keep_settings import KeepSettings
from corpusmith.crawl import stats
from corpusmith.crawl.presence import Presence
from corpusmith.crawl.scrapy_internals import DownloadSlots
from corpusmith.crawl.seed_watch import SeedWatch
from corpusmith.crawl.services import service
from corpusmith.crawl.spider import CorpusSpider
from corpusmith.errors import CorpusError, describe
from corpusmith.extraction.fetched import Fetched
from corpusmith.extraction.listings import listing_limit
from corpusmith.extraction.opt_outs import OptOuts
from corpusmith.frontier.frontier import Frontier, Limits
from corpusmith.frontier.pace import AddressPace
from corpusmith.frontier.plan import Plan
from corpusmith.frontier.replan import replan
from corpusmith.frontier.seeds import SEEDS_A_TRANSACTION, add_seeds
from corpusmith.frontier.tickets import Purpose, Ticket
from corpusmith.http.content_codings import CutOff, ends_like_html
from corpusmith.http.headers import kept_headers, retry_after
from corpusmith.http.refusals import Blocked, Postponed, Unavailable, Unreadable
from corpusmith.sources.seeds import read_seeds
from corpusmith.stores.base import Store, first
from corpusmith.stores.rows import HostRow, PageRow
from corpusmith.urls.logins import Logins
from corpusmith.urls.parsing import resolve, without_passwords
from corpusmith.values.page import LISTING_VIAS, Outcome, Outlink, Page, Status, Via

_SITEMAP = re.compile(r"sitemap|\.xml(?:\.gz)?$", re.I)
_CERTIFICATE_HELP = (
    "If browsers open the site, it probably leaves out its intermediate certificate. Append that "
    "to a copy of your CA bundle, and name the copy in the environment variable SSL_CERT_FILE"
)
_REDIRECTS = (301, 302, 303, 307, 308)


class LiveSpider(CorpusSpider):
    """Requests the URLs that the frontier hands out."""

    name = "live"
    live = True
    ARGUMENTS = ("seeds",)
    seeds: str | list[str] = ""
    frontier: Frontier

    @property
    def has_seeds(self) -> bool:
        return bool(self.seeds)

    def seed_urls(self) -> list[str]:
        return self._seeds

    def read_arguments(self, job: Job, store: Store | None, logins: Logins) -> None:
        listed = [seed if "://" in seed else job.locate(seed) for seed in job.config.seeds]
        listed += [site.seed for site in job.config.sites]
        self._seeds = read_seeds(self.seeds, logins) + read_seeds(listed, logins)
        if not self._seeds and not (store and first(store, HostRow, {"in_scope": True})):
            raise CorpusError("There is nothing to crawl. Give a seed: a URL, or a file of URLs.")

    async def feed(self) -> None:
        crawler = self.crawler
        settings = self.settings
        self._plan = service(crawler, Plan)
        self._presence = service(crawler, Presence)
        self._honoured = service(crawler, KeepSettings).opt_outs
        self._retries = settings.getint("RETRY_TIMES") if settings.getbool("RETRY_ENABLED") else 0
        self._passing_codes = set(map(int, settings.getlist("RETRY_HTTP_CODES")))
        self._passing_errors = tuple(map(load_object, settings.getlist("RETRY_EXCEPTIONS")))
        self._sending: set[asyncio.Task[None]] = set()
        self._watch = await self._add_seeds()
        await self._store.run(replan, self._plan)
        self.frontier = self._open_frontier()
        await self.frontier.crawl()
        complaint = self._watch.complaint()
        if complaint and not self.shutdown.stopping:
            self.shutdown.report(complaint)

    async def _add_seeds(self) -> SeedWatch:
        done = await self._store.run(first, PageRow, {"status": Status.EXTRACTED})
        watch = SeedWatch(had_pages=bool(done), has_seeds=bool(self._seeds))
        for start in range(0, len(self._seeds), SEEDS_A_TRANSACTION):
            seeds = self._seeds[start : start + SEEDS_A_TRANSACTION]
            watch.added(await self._store.transact(add_seeds, self._plan, seeds))
        return watch

    def _open_frontier(self) -> Frontier:
        crawler = self.crawler
        settings = self.settings
        limits = Limits(
            settings.getint("CONCURRENT_REQUESTS"),
            settings.getfloat("CORPUS_MAX_WAIT"),
            any(map(settings.getint, ("CLOSESPIDER_PAGECOUNT", "CLOSESPIDER_ITEMCOUNT"))),
            settings.getfloat("CLOSESPIDER_TIMEOUT") > 0,
        )
        paces = service(crawler, DownloadSlots), service(crawler, AddressPace)
        frontier = Frontier(self._store, self._plan, self._presence.row.name, limits, *paces, self)
        self._presence.on_renewal = frontier.keep_only
        crawler.signals.connect(self._saved, signals.page_saved)
        crawler.signals.connect(self._committed, signals.pages_committed)
        crawler.signals.connect(self._finished, signals.run_finished)
        return frontier

    def _saved(self, page: Page, ticket: Ticket) -> None:
        if ticket.purpose is Purpose.VISIT:
            ticket.rest_until = self.frontier.answered(ticket.row, page)

    def _committed(
        self, pages: Sequence[Page], tickets: Sequence[Ticket], receipt: Receipt
    ) -> None:
        if not any(ticket.is_second_reading for ticket in tickets):
            self._watch.committed(pages, tickets)
            self.frontier.committed(
                [ticket.row for ticket in tickets], receipt.hosts, receipt.reordered
            )

    async def _finished(self) -> None:
        await self.frontier.close()
        stats.count(self.crawler.stats, "hosts/left for later ", self.frontier.left_for_later)

    def may_fetch(self) -> bool:
        return self._presence.is_current and not self.shutdown.stopping

    def commit_soon(self) -> None:
        self.ledger.commit_soon()

    def activity(self) -> str:
        hosts = list(self.frontier.hosts) if hasattr(self, "frontier") else []
        more = f" and {len(hosts) - 3} more hosts" if len(hosts) > 3 else ""
        return f"crawling {', '.join(hosts[:3])}{more}" if hosts else "waiting for a host"

    def fetch(self, row: PageRow) -> None:
        ticket = self.ledger.issue(Purpose.VISIT, row)
        validators = {"If-None-Match": row.etag, "If-Modified-Since": row.last_modified}
        headers = {name: value.encode("latin-1") for name, value in validators.items() if value}
        # A redirect's target and a retry both come back through the frontier.
        meta: dict[str, Any] = {
            "dont_redirect": True,
            "dont_retry": True,
            "download_slot": row.host,
        }
        meta["download_fail_on_dataloss"] = False
        if row.via == Via.SITEMAP or (row.seed and _SITEMAP.search(row.url)):
            meta["download_maxsize"] = listing_limit(self.settings.getint("DOWNLOAD_MAXSIZE"))
            meta["download_warnsize"] = 0
        try:
            request = Request(row.url, headers=headers, meta=meta)
        except ValueError as error:
            self.ledger.save(ticket.bare_page(Status.FAILED, describe(error)))
            return
        task = asyncio.create_task(self.send(ticket, request))
        self._sending.add(task)
        task.add_done_callback(self._sending.discard)

    async def complete(self, fetched: Fetched, ticket: Ticket) -> None:
        await super().complete(fetched, ticket)
        fetched.may_be_listing = ticket.row.seed or ticket.row.via in LISTING_VIAS
        fetched.keep_body = self.settings.getbool("CORPUS_KEEP_BODIES")

    def _failure_for_now(self, ticket: Ticket, response: Response) -> Page | None:
        code = response.status
        asked_for = retry_after(response.headers.get("Retry-After")) if code >= 400 else 0
        if code in self._passing_codes or 500 <= code < 600 or asked_for:
            return self._passing_failure(ticket, _message(code), asked_for, whole_host=code != 500)
        # Some servers declare more than they send, though the page is whole.
        if (
            code in (200, 203)
            and "dataloss" in response.flags
            and not ends_like_html(response.body)
        ):
            return self._passing_failure(ticket, "its body is cut off", 0, whole_host=False)
        return None

    def without_content(self, ticket: Ticket, response: Response) -> Page | None:
        code = response.status
        row = ticket.row
        if failure := self._failure_for_now(ticket, response):
            return failure
        self.frontier.hosts[row.host].backoff.succeeded()
        if code in (200, 203):
            return None
        if code == 304 and (row.etag or row.last_modified):
            return self._unchanged(ticket, response)
        if code in _REDIRECTS and (location := response.headers.get("Location")):
            page = self._redirect(ticket, location, _involves_a_cookie(response))
            page.moved = code in (301, 308) and page.status == Status.SKIPPED
            return page
        return ticket.bare_page(Status.SKIPPED if code < 300 else Status.FAILED, _message(code))

    def _unchanged(self, ticket: Ticket, response: Response) -> Page:
        """A site can add an opt-out to its headers without changing the page."""
        page = ticket.bare_page(Status.EXTRACTED, "not modified")
        page.outcome = Outcome.UNCHANGED
        said = OptOuts.of(kept_headers(response.headers), None, agent_of(self.settings), ())
        if opt_out := said.first_of(self._honoured):
            page.withdraw(opt_out)
        return page

    def _redirect(self, ticket: Ticket, location: bytes, with_cookie: bool) -> Page:
        escaped = "".join(chr(byte) if byte < 128 else f"%{byte:02X}" for byte in location)
        target = resolve(escaped, ticket.row.url)
        if target is None:
            reason = f"it redirects to {without_passwords(escaped)}, which is not http or https"
            return ticket.bare_page(Status.BLOCKED, reason)
        if ticket.row.redirects >= self._plan.max_redirects:
            return ticket.bare_page(Status.FAILED, "it ends a chain of too many redirects")
        page = ticket.bare_page(Status.SKIPPED, f"it redirects to {target}")
        page.links[target] = Outlink(Via.REDIRECT, spelling=target, with_cookie=with_cookie)
        page.redirects_to = target
        return page

    def after_error(self, ticket: Ticket, error: BaseException) -> Page | None:
        if isinstance(error, Postponed):
            if self.ledger.abandon(ticket.number):
                self.frontier.put_back(ticket.row)
            return None
        if isinstance(error, Blocked):
            return ticket.bare_page(Status.BLOCKED, str(error))
        if isinstance(error, Unavailable):
            return self._passing_failure(ticket, str(error), error.retry_after, whole_host=True)
        if isinstance(error, CutOff):
            return self._passing_failure(ticket, "its body is cut off", 0, whole_host=False)
        if isinstance(error, Unreadable):
            return ticket.bare_page(Status.FAILED, str(error))
        if isinstance(error, IgnoreRequest):
            return ticket.bare_page(Status.SKIPPED, str(error) or "ignored by a middleware")
        if isinstance(error, self._passing_errors):
            return self._passing_failure(ticket, describe(error), 0, whole_host=True)
        return super().after_error(ticket, error)

    def _passing_failure(
        self, ticket: Ticket, reason: str, asked_for: float, whole_host: bool
    ) -> Page:
        self.frontier.hosts[ticket.row.host].backoff.failed(
            ticket.row.failures, asked_for, whole_host
        )
        if "certificate verify failed" in reason:
            reason = f"its certificate cannot be verified. {_CERTIFICATE_HELP}"
        page = ticket.bare_page(Status.FAILED, reason)
        page.outcome = (
            Outcome.RETRY if ticket.row.failures < self._retries else Outcome.PASSING_FAILURE
        )
        return page


def _message(code: int) -> str:
    return f"HTTP {code} {responses.get(code, '')}".strip()


def _involves_a_cookie(response: Response) -> bool:
    sent = response.request.headers if response.request else {}
    return "Set-Cookie" in response.headers or "Cookie" in sent
