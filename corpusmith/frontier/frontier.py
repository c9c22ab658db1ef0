"""Lease due URLs from the store, a few a host, and hand each out when its host is ready."""

import asyncio
import math
import time
from collections import Counter, deque
from collections.abc import Mapping, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass
from typing import Protocol

from corpusmith.errors import StoreError
from corpusmith.frontier.budget import Budget, HostYield
from corpusmith.frontier.host import Host
from corpusmith.frontier.lanes import Demand, Turn, draw
from corpusmith.frontier.leases import claim_hosts, release_hosts
from corpusmith.frontier.pace import AddressPace, Backoff, Slots
from corpusmith.frontier.plan import Plan
from corpusmith.frontier.replan import scope_sites
from corpusmith.stores.rows import HostRow, PageRow
from corpusmith.stores.thread import StoreThread
from corpusmith.values.page import Outcome, Page, Status, Via

MOST_UNCOMMITTED = 180
"""All that a crash can make the next run fetch again."""
_MOST_HOSTS = 500
_TURN_LENGTH = 200
_CLAIM_INTERVAL = 1.0


@dataclass(frozen=True)
class Limits:
    """How much the frontier may hand out at once, and how long it may wait."""

    in_engine: int = 100
    max_wait: float = 120
    """How long to wait for a resting host before leaving it to a later run."""
    has_page_budget: bool = False
    has_time_budget: bool = False


class Engine(Protocol):
    """What the frontier needs of the crawl around it."""

    def fetch(self, row: PageRow) -> None:
        """Answer later with `answered` and then `committed`, or with `put_back`."""

    def may_fetch(self) -> bool: ...

    def commit_soon(self) -> None:
        """The frontier can go on only after a commit."""


class Frontier:
    """Decides which URL is requested next, and when."""

    def __init__(
        self,
        store: StoreThread,
        plan: Plan,
        crawler: str,
        limits: Limits,
        slots: Slots,
        addresses: AddressPace,
        engine: Engine,
    ) -> None:
        self._store = store
        self._plan = plan
        self._crawler = crawler
        self._engine = engine
        self._slots = slots
        self._addresses = addresses
        self._max_wait = limits.max_wait
        self._most_in_engine = limits.in_engine or MOST_UNCOMMITTED
        self._most_uncommitted = max(MOST_UNCOMMITTED, self._most_in_engine + 80)
        self._by_yield = plan.follow_yield and (limits.has_page_budget or limits.has_time_budget)
        self._budget = Budget() if limits.has_page_budget and self._by_yield else None
        self.hosts: dict[str, Host] = {}
        self.left_for_later = Counter[str]()
        """The hosts that this run gave up, by reason."""
        self._in_engine = self._uncommitted = 0
        self._wake = asyncio.Event()
        self._timer: asyncio.Handle | None = None
        self._next_claim = 0.0
        self._crowded = False

    async def crawl(self) -> None:
        """Return when nothing is due, here or on any other crawler of the store."""
        while True:
            self._wake.clear()
            await self._release_finished_hosts()
            if not self.hosts or time.time() > self._next_claim:
                work_elsewhere = await self._claim()
                if not (self.hosts or work_elsewhere or self._uncommitted):
                    return
            await self._refill()
            self._dispatch()
            with suppress(TimeoutError):
                async with asyncio.timeout(_CLAIM_INTERVAL):
                    await self._wake.wait()

    async def _claim(self) -> bool:
        plan = self._plan
        order = "-score" if self._by_yield else "requests"
        began = time.time()
        terms = set(self.hosts), _MOST_HOSTS, plan.started, self._max_wait, order
        claim = await self._store.transact(claim_hosts, self._crawler, *terms)
        # Among very many hosts a claim is slow, and must not take the time that commits need.
        self._next_claim = time.time() + min(max(_CLAIM_INTERVAL, 10 * (time.time() - began)), 5)
        self._crowded = claim.crowded
        if any(row.in_scope and row.host not in plan.scope_sites for row in claim.hosts):
            plan.scope_sites |= await self._store.run(scope_sites)  # Another crawler's seeds.
        for row in claim.hosts:
            self._take_on(row)
        staying = [host for host in self.hosts.values() if not host.leaving]
        for host in staying[max(claim.share, 1) :]:
            host.leaving = True
        return claim.work_elsewhere

    def _take_on(self, row: HostRow) -> None:
        self.hosts[row.host] = Host(row, self._slots.concurrency(row.host), Backoff(row.rest_until))
        sites = self._plan.sites.on_host(row.host)
        if delays := [site.delay_seconds for site in sites if site.delay_seconds is not None]:
            self._slots.use_delay(row.host, max(delays))

    def _demand_of(self, host: Host) -> Demand | None:
        """None while it has enough URLs at hand, or the store has no more."""
        size = 4 if self._slots.delay(host.name) >= 0.5 else min(8 + host.served // 2, 40)
        if len(host.turns) > size // 2 or host.dry_at == host.commits or host.leaving:
            return None
        skip = {*host.uncommitted, *(turn.row.id for turn in host.turns)}
        return Demand(host.name, size - len(host.turns), skip, host.passes)

    async def _refill(self) -> None:
        hosts = []
        demands = []
        for host in self.hosts.values():
            if demand := self._demand_of(host):
                hosts.append((host, host.commits))
                demands.append(demand)
        supplies = await self._store.transact(draw, self._plan, demands) if demands else []
        for (host, commits), supply in zip(hosts, supplies, strict=True):
            host.turns.extend(supply.turns)
            host.leaving = host.leaving or supply.is_done
            if not supply.has_more:
                host.dry_at = commits
            if host.leaving or (supply.has_more and not supply.turns):
                self._wake.set()

    def _dispatch(self) -> None:
        """Hand the engine a URL of each host that is ready, and come back when the next one is."""
        if self._timer:
            self._timer.cancel()
        self._timer = None
        if not self._engine.may_fetch():
            return
        now = time.time()
        self._survey_the_budget(now)
        soonest = self._lease_in_turn(self._hosts_with_room(), now)
        if soonest < math.inf:
            self._timer = asyncio.get_running_loop().call_later(soonest - now, self._dispatch)
        elif not self._in_engine:
            self._engine.commit_soon()

    def _survey_the_budget(self, now: float) -> None:
        if self._budget:
            busy = (host for host in self.hosts.values() if host.turns or host.uncommitted)
            awake = (host for host in busy if host.backoff.until <= now and not host.leaving)
            self._budget.survey((host.row.requests, host.row.score) for host in awake)

    def _hosts_with_room(self) -> deque[Host]:
        staying = (host for host in self.hosts.values() if not host.leaving)
        hosts = [host for host in staying if host.has_room and not host.blocked]
        hosts.sort(key=lambda host: -host.row.score if self._by_yield else host.last_lease)
        return deque(hosts)

    def _lease_in_turn(self, ready: deque[Host], now: float) -> float:
        """Return when the first of the hosts that have to wait will be ready."""
        soonest = math.inf
        while ready and self._has_room():
            host = ready.popleft()
            until = host.rests_until(self._slots)
            if until > now:
                soonest = min(soonest, until)
            elif self._addresses.is_crowded(host.name):
                soonest = min(soonest, now + self._addresses.delay)
            elif self._is_worth_a_request(host):
                self._lease(host, now)
                if host.has_room and not host.blocked:
                    ready.append(host)
        return soonest

    def _has_room(self) -> bool:
        return self._in_engine < self._most_in_engine and self._uncommitted < self._most_uncommitted

    def _is_worth_a_request(self, host: Host) -> bool:
        row = host.row
        budget = self._budget
        return budget is None or budget.grant(row.requests, row.score, len(host.uncommitted))

    def _dispatch_soon(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_soon(self._dispatch)

    def _lease(self, host: Host, now: float) -> None:
        turn = host.turns.popleft()
        host.uncommitted[turn.row.id] = turn.urgent
        host.in_engine = host.in_engine + 1
        host.served = host.served + 1
        host.last_lease = now
        self._in_engine += 1
        self._uncommitted += 1
        if len(host.turns) <= 2 * host.concurrency and host.dry_at != host.commits:
            self._wake.set()
        self._engine.fetch(turn.row)

    def put_back(self, row: PageRow) -> None:
        """Return a URL that was not requested after all to the head of its host's queue."""
        host = self.hosts[row.host]
        host.turns.appendleft(Turn(row, host.uncommitted.pop(row.id)))
        host.in_engine -= 1
        self._in_engine -= 1
        self._uncommitted -= 1
        self._dispatch_soon()

    def answered(self, row: PageRow, page: Page) -> float:
        """Note that a page waits for its commit. Return when its host may be asked again."""
        host = self.hosts[row.host]
        host.in_engine = host.in_engine - 1
        host.answered = True
        self._in_engine -= 1
        if page.outcome is Outcome.DECLINED or page.status == Status.BLOCKED:
            host.last_lease = 0  # It cost the host no request.
        if any(link.via == Via.NEXT_PAGE for link in page.links.values()):
            host.uncommitted[row.id] = True
        rests_until = host.rests_until(self._slots)
        if host.blocked and not host.in_engine and rests_until < time.time() + 1:
            self._engine.commit_soon()
        self._dispatch_soon()
        return rests_until

    def committed(
        self, rows: Sequence[PageRow], hosts: Mapping[str, HostRow], reordered: Set[str]
    ) -> None:
        """`hosts` are those that the commit changed. On `reordered` ones, other URLs come first."""
        for row in rows:
            del self.hosts[row.host].uncommitted[row.id]
            self.hosts[row.host].commits += 1
        self._uncommitted -= len(rows)
        for name, changed in hosts.items():
            if host := self.hosts.get(name):
                host.row = changed
                host.commits = host.commits + 1
                if name in reordered:
                    host.turns.clear()
            elif len(self.hosts) < _MOST_HOSTS // 10:
                self._next_claim = 0
        self._wake.set()

    def keep_only(self, leased: Set[str]) -> None:
        for host in self.hosts.values():
            host.dry_at = -1  # Another crawler may have added to it.
            if host.name not in leased:
                host.leaving = True
        self._wake.set()

    def _rests_too_long(self, host: Host) -> bool:
        return host.rests_until(self._slots) > time.time() + self._max_wait

    def _should_leave(self, host: Host) -> bool:
        if host.row.excluded or host.backoff.given_up or self._rests_too_long(host):
            return True
        if not self._crowded:
            return False
        standing = self._budget and self._budget.standing(host.row.requests, host.row.score)
        return standing is HostYield.POOR or host.served >= _TURN_LENGTH

    async def _release_finished_hosts(self) -> None:
        for host in self.hosts.values():
            host.leaving = host.leaving or self._should_leave(host)
        await self._release(
            [host for host in self.hosts.values() if host.leaving and not host.uncommitted]
        )

    async def _release(self, hosts: list[Host]) -> None:
        if not hosts:
            return
        terms = [
            (host.name, host.rests_until(self._slots), host.backoff.given_up) for host in hosts
        ]
        for host in hosts:
            del self.hosts[host.name]
            if host.backoff.given_up:
                self.left_for_later["after failures"] += 1
            elif host.turns and self._rests_too_long(host):
                self.left_for_later["as they asked"] += 1
        await self._store.transact(release_hosts, self._crawler, terms)

    async def close(self) -> None:
        if self._timer:
            self._timer.cancel()
        with suppress(StoreError):  # The leases run out by themselves.
            await self._release(list(self.hosts.values()))
