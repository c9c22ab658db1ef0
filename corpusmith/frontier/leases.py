"""Crawlers share a frontier by leasing hosts, so that only one of them asks a host at a time."""

import math
import time
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from corpusmith.stores.base import Range, Store, count
from corpusmith.stores.rows import CrawlerRow, HostRow, LeaseRow

LEASE_SECONDS = 30.0


@dataclass(frozen=True)
class Claim:
    """The hosts that a crawler has just leased, and what the others are doing."""

    hosts: list[HostRow]
    share: int
    """The most hosts that this crawler should hold."""
    crowded: bool
    """Whether due hosts are left that no crawler holds."""
    work_elsewhere: bool


def claim_hosts(
    store: Store,
    crawler: str,
    held: Collection[str],
    most: int,
    horizon: float,
    wait: float,
    order: str,
) -> Claim:
    """Lease due hosts, up to a fair share. Those that rest for longer than `wait` are left."""
    now = time.time()
    taken = {
        lease.host
        for lease in store.find(LeaseRow, {"until": Range(above=now)})
        if lease.crawler != crawler
    }
    ready = {"due": Range(at_most=horizon), "rest_until": Range(at_most=now + wait)}
    due = store.find(HostRow, {**ready, "excluded": False}, order, 2 * most + len(taken))
    crawlers = count(store, CrawlerRow, {"spider": "live", "until": Range(above=now)})
    share = min(most, math.ceil(len(due) / max(crawlers, 1)))
    free = [host for host in due if host.host not in taken and host.host not in held]
    claimed = free[: max(share - len(held), 0)]
    store.put([LeaseRow(host.host, crawler, now + LEASE_SECONDS) for host in claimed])
    return Claim(claimed, share, len(free) > len(claimed), bool(taken))


def confirm_leases(store: Store, crawler: str, hosts: Collection[str] | None = None) -> set[str]:
    """Renew leases and return those still held.

    The write makes a takeover conflict with the transaction that this is part of.
    """
    mine = {"crawler": crawler} if hosts is None else {"crawler": crawler, "host": list(hosts)}
    renewed = store.update(LeaseRow, mine, {"until": time.time() + LEASE_SECONDS})
    if hosts is not None and renewed == len(hosts):
        return set(hosts)
    return {host for (host,) in store.select(LeaseRow, ["host"], mine)}


def release_hosts(store: Store, crawler: str, hosts: Iterable[tuple[str, float, bool]]) -> None:
    """Give up each (host, end of its rest, skip). No running crawler returns to a skipped one."""
    terms = {host: (rest_until, skip) for host, rest_until, skip in hosts}
    mine = {"crawler": crawler, "host": list(terms)}
    rows = store.find(
        HostRow, {"host": [host for (host,) in store.select(LeaseRow, ["host"], mine)]}
    )
    for row in rows:
        row.rest_until, skip = terms[row.host]
        if skip:
            row.due = time.time()
    store.put(rows)
    store.delete(LeaseRow, mine)
