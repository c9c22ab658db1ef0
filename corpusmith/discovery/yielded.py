"""Queue the hosts that gave sentences in a replay as the seeds of a live crawl."""

import time
from collections import Counter
from functools import partial
from typing import NamedTuple

from corpusmith.frontier.blacklist import Blacklist
from corpusmith.frontier.plan import Plan
from corpusmith.frontier.seeds import add_seeds
from corpusmith.stores.base import Store, chunks
from corpusmith.stores.rows import PageRow
from corpusmith.urls.parsing import NO_HOST, origin_of, without_noise
from corpusmith.values.page import Status, Via

_PAGES_A_HOST = 3
_HOSTS_A_TRANSACTION = 500


class Yield(NamedTuple):
    """The sentences that one host gave in a replay, and its best URLs."""

    host: str
    sentences: int
    urls: list[str]
    """Its front page, and the pages that gave the most. Those may be gone by now."""


def yielding_hosts(store: Store, fewest: int) -> list[Yield]:
    """The best first."""
    totals = Counter[str]()
    best: dict[str, list[tuple[int, str]]] = {}
    for rows in chunks(store, PageRow, {"status": Status.EXTRACTED}, 5000):
        for row in rows:
            if row.gained and row.capture_of is not None and row.host != NO_HOST:
                totals[row.host] += row.gained
                pages = [*best.get(row.host, ()), (row.gained, without_noise(row.url))]
                best[row.host] = sorted(pages, reverse=True)[:_PAGES_A_HOST]
    return [
        Yield(host, total, [f"{origin_of(best[host][0][1])}/", *(url for _, url in best[host])])
        for host, total in totals.most_common()
        if total >= fewest
    ]


def queue_hosts(store: Store, hosts: list[Yield]) -> int:
    """Return how many of their URLs now wait for a crawl."""
    queued = 0
    for start in range(0, len(hosts), _HOSTS_A_TRANSACTION):
        urls = [url for host in hosts[start : start + _HOSTS_A_TRANSACTION] for url in host.urls]
        queued += store.transact(partial(_queue, store, urls))
    return queued


def _queue(store: Store, urls: list[str]) -> int:
    forbidden = Blacklist(store).covered(urls)
    allowed = [url for url in urls if url not in forbidden]
    rows = add_seeds(store, Plan(time.time(), scope="web"), allowed, Via.REPLAY)
    return sum(row.status == Status.QUEUED for row in rows)
