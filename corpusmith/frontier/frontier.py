"""Lease due URLs from the store, a few a host, and hand each out when its host is ready."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress

from corpusmith import signals
from corpusmith.corpus.commit import Receipt
from corpusmith.crawl.presence import Presence
from corpusmith.crawl.run import Run
from corpusmith.errors import StoreError
from corpusmith.frontier.budget import Budget, Standing
from corpusmith.frontier.host import Host
from corpusmith.frontier.lanes import Turn, draw
from corpusmith.frontier.leases import claim_hosts, release_hosts
from corpusmith.frontier.pace import Backoff, delay_of, slow_down
from corpusmith.frontier.replan import scope_sites
from corpusmith.page import Outcome, Page, Purpose, Status, Ticket, Via
from corpusmith.stores.base import Store

MOST_UNCOMMITTED = 180
"""All that a crash can make the next run fetch again."""
_MOST_HOSTS = 500
_TURN_LENGTH = 200
_CLAIM_INTERVAL = 1.0


class Frontier:
    def __init__(self, run: Run, presence: Presence, fetch: Callable[[Ticket], None]) -> None:
        self._run, self._presence, self._fetch = run, presence, fetch
        settings = run.crawler.settings
        self._downloader = run.crawler.engine.downloader
        self._most_in_engine = settings.getint("CONCURRENT_REQUESTS") or MOST_UNCOMMITTED
        self._most_uncommitted = max(MOST_UNCOMMITTED, self._most_in_engine + 80)
        self._per_host = settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN") or 1
        self._max_wait = settings.getfloat("CORPUS_MAX_WAIT")
        pages = settings.getint("CLOSESPIDER_PAGECOUNT") or settings.getint("CLOSESPIDER_ITEMCOUNT")
        self._by_yield = run.plan.follow_yield and bool(
            pages or settings.getfloat("CLOSESPIDER_TIMEOUT")
        )
        self._budget = Budget() if pages and self._by_yield else None
        self.hosts: dict[str, Host] = {}
        self._in_engine = self._uncommitted = 0
        self._wake = asyncio.Event()
        self._timer: asyncio.Handle | None = None
        self._next_claim = 0.0
        self._crowded = False
        presence.on_renewal = self._keep_only
        run.crawler.signals.connect(self._saved, signals.page_saved)
        run.crawler.signals.connect(self._committed, signals.pages_committed)
        run.crawler.signals.connect(self._release_all, signals.run_finished)

    async def crawl(self) -> None:
        """Return when nothing is due, here or on any other crawler of the store."""
        while not self._run.stopping:
            self._wake.clear()
            await self._release_finished_hosts()
            if not self.hosts or time.time() > self._next_claim:
                work_elsewhere = await self._claim()
                if not (self.hosts or work_elsewhere or self._uncommitted):
                    return
            await self._refill()
            self._dispatch()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._wake.wait(), _CLAIM_INTERVAL)

    async def _claim(self) -> bool:
        run, order = self._run, "-score" if self._by_yield else "requests"
        terms = set(self.hosts), _MOST_HOSTS, run.plan.started, self._max_wait, order
        began = time.time()
        claim = await run.store.write(claim_hosts, run.name, *terms)
        # Among very many hosts a claim is slow, and must not take the time that commits need.
        self._next_claim = time.time() + min(max(_CLAIM_INTERVAL, 10 * (time.time() - began)), 5)
        self._crowded = claim.crowded
        if any(row.in_scope and row.host not in run.plan.scope_sites for row in claim.hosts):
            run.plan.scope_sites |= await run.store.read(scope_sites)  # Another crawler's seeds.
        for row in claim.hosts:
            slots = self._downloader.per_slot_settings
            if f"www.{row.host}" in slots:
                slots.setdefault(row.host, slots[f"www.{row.host}"])
            limit = slots.get(row.host, {}).get("concurrency", self._per_host)
            self.hosts[row.host] = Host(row, limit, Backoff(row.rest_until))
            self._apply_site_delay(row.host)
        staying = [host for host in self.hosts.values() if not host.leaving]
        for host in staying[max(claim.share, 1) :]:
            host.leaving = True
        return claim.work_elsewhere

    def _apply_site_delay(self, host: str) -> None:
        sites = self._run.plan.sites.on_host(host)
        delays = [site.delay_seconds for site in sites if site.delay_seconds is not None]
        if delays and "delay" not in self._downloader.per_slot_settings.get(host, {}):
            self._downloader.per_slot_settings.setdefault(host, {})["delay"] = max(delays)
            slow_down(self._downloader, host, max(delays))

    async def _refill(self) -> None:
        wanted = []
        for host in self.hosts.values():
            size = (
                4 if delay_of(self._downloader, host.name) >= 0.5 else min(8 + host.served // 2, 40)
            )
            if len(host.turns) <= size // 2 and host.dry_at != host.commits and not host.leaving:
                skip = {*host.uncommitted, *(turn.row.id for turn in host.turns)}
                wanted.append((host, host.commits, size - len(host.turns), skip))
        plan = self._run.plan

        def draw_all(store: Store) -> list[list[Turn] | None]:
            return [draw(store, plan, h.name, size, skip, h.passes) for h, _, size, skip in wanted]

        drawn = await self._run.store.write(draw_all) if wanted else []
        for (host, commits, size, _), turns in zip(wanted, drawn, strict=True):
            host.turns.extend(turns or ())
            host.leaving = host.leaving or turns is None
            if len(turns or ()) < size:
                host.dry_at = commits
            if host.leaving:
                self._wake.set()

    def _dispatch(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = None
        if self._run.stopping or not self._presence.is_current:
            return
        now, soonest = time.time(), float("inf")
        hosts = [host for host in self.hosts.values() if not host.leaving]
        if self._budget:
            awake = (h for h in hosts if h.backoff.until <= now and (h.turns or h.uncommitted))
            self._budget.survey((host.row.requests, host.row.score) for host in awake)
        ready = [host for host in hosts if host.has_room and not host.blocked]
        ready.sort(key=lambda host: -host.row.score if self._by_yield else host.last_lease)
        while ready:
            for host in list(ready):
                if (
                    self._in_engine >= self._most_in_engine
                    or self._uncommitted >= self._most_uncommitted
                ):
                    ready = []
                    break
                if (until := host.rests_until(self._downloader)) > now:
                    soonest = min(soonest, until)
                elif not self._budget or self._budget.grant(
                    host.row.requests, host.row.score, len(host.uncommitted)
                ):
                    self._lease(host, now)
                    if host.has_room and not host.blocked:
                        continue
                ready.remove(host)
        if soonest < float("inf"):
            self._timer = asyncio.get_running_loop().call_later(soonest - now, self._dispatch)
        elif not self._in_engine:
            self._run.writer.hurry()

    def _dispatch_soon(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_soon(self._dispatch)

    def _lease(self, host: Host, now: float) -> None:
        turn = host.turns.popleft()
        host.uncommitted[turn.row.id] = turn.urgent
        host.in_engine, host.served, host.last_lease = host.in_engine + 1, host.served + 1, now
        self._in_engine += 1
        self._uncommitted += 1
        if len(host.turns) <= 2 * host.concurrency and host.dry_at != host.commits:
            self._wake.set()
        self._fetch(self._run.issue(Purpose.VISIT, turn.row))

    def put_back(self, ticket: Ticket) -> None:
        """Return a URL that was not requested after all to the head of its host's queue."""
        if self._run.abandon(ticket):
            host = self.hosts[ticket.row.host]
            host.turns.appendleft(Turn(ticket.row, host.uncommitted.pop(ticket.row.id)))
            host.in_engine -= 1
            self._in_engine -= 1
            self._uncommitted -= 1
            self._dispatch_soon()

    def _saved(self, page: Page) -> None:
        assert page.ticket
        host = self.hosts[page.ticket.row.host]
        host.in_engine, host.answered = host.in_engine - 1, True
        if page.outcome is Outcome.DECLINED or page.status == Status.BLOCKED:
            host.last_lease = 0  # It cost the host no request.
        page.ticket.rest_until = host.rests_until(self._downloader)
        self._in_engine -= 1
        if any(lead.via == Via.NEXT_PAGE for lead in page.links.values()):
            host.uncommitted[page.ticket.row.id] = True
        if (
            host.blocked
            and not host.in_engine
            and host.rests_until(self._downloader) < time.time() + 1
        ):
            self._run.writer.hurry()
        self._dispatch_soon()

    def _committed(self, pages: list[Page], receipt: Receipt) -> None:
        for ticket in filter(None, (page.ticket for page in pages)):
            del self.hosts[ticket.row.host].uncommitted[ticket.row.id]
            self.hosts[ticket.row.host].commits += 1
        self._uncommitted -= len(pages)
        for name, row in receipt.hosts.items():
            if host := self.hosts.get(name):
                host.row, host.commits = row, host.commits + 1
                if name in receipt.reordered:
                    host.turns.clear()
            elif len(self.hosts) < _MOST_HOSTS // 10:
                self._next_claim = 0
        self._wake.set()

    def _keep_only(self, leased: set[str]) -> None:
        for host in self.hosts.values():
            host.dry_at = -1  # Another crawler may have added to it.
            if host.name not in leased:
                host.leaving = True
        self._wake.set()

    def _should_leave(self, host: Host) -> bool:
        if (
            host.backoff.given_up
            or host.rests_until(self._downloader) > time.time() + self._max_wait
        ):
            return True
        if not self._crowded:
            return False
        poor = (
            self._budget
            and self._budget.standing(host.row.requests, host.row.score) is Standing.POOR
        )
        return bool(poor) or host.served >= _TURN_LENGTH

    async def _release_finished_hosts(self) -> None:
        for host in self.hosts.values():
            host.leaving = host.leaving or self._should_leave(host)
        await self._release(
            [host for host in self.hosts.values() if host.leaving and not host.uncommitted]
        )

    async def _release(self, hosts: list[Host]) -> None:
        if not hosts:
            return
        terms = [(h.name, h.rests_until(self._downloader), h.backoff.given_up) for h in hosts]
        for host in hosts:
            del self.hosts[host.name]
            if host.backoff.given_up:
                self._run.crawler.stats.inc_value("corpus/hosts/left for later after failures")
            elif host.turns and host.rests_until(self._downloader) > time.time() + self._max_wait:
                self._run.crawler.stats.inc_value("corpus/hosts/left for later as they asked")
        await self._run.store.write(release_hosts, self._run.name, terms)

    async def _release_all(self) -> None:
        if self._timer:
            self._timer.cancel()
        with suppress(StoreError):  # The leases run out by themselves.
            await self._release(list(self.hosts.values()))
