"""When a host has nothing left to fetch, try a few of the URLs that guesses hold."""

from collections import defaultdict
from collections.abc import Sequence

from corpusmith.frontier.following import is_guessed
from corpusmith.frontier.plan import Plan
from corpusmith.page import Status
from corpusmith.stores.base import Store, Where
from corpusmith.stores.rows import Hold, HostRow, LaneRow, PageRow

SAMPLE = "a sample of what is held"
_FEWEST_SAMPLES, _MOST_SAMPLES, _REQUESTS_A_SAMPLE = 3, 100, 10
_LITTLE, _SAMPLES_FOR_LITTLE = 30, 30
"""A site that the user named and that gave so few sentences gets so many more samples."""
_TRIES_OF_A_GUESS = 3
"""In one lane."""
_DEEPEST = 8
"""Boards within boards end after so many pages without text, and a calendar does not."""
_CANDIDATES = 3000


def queue_samples(store: Store, plan: Plan, hosts: Sequence[HostRow]) -> None:
    """A sample that yields releases its lane or its parent's links, as any page does."""
    hosts = [host for host in hosts if plan.follow_yield and _samples_left(host) > 0]
    if not hosts:
        return
    held = [_held_on(host, plan) for host in hosts]
    found = store.select_each(PageRow, ["id", "lane", "hold"], held, "-id", _CANDIDATES)
    candidates = defaultdict[tuple[str, str], list[int]](list)
    for host, rows in zip(hosts, found, strict=True):
        for number, lane, hold in rows:
            if hold == Hold.DECIDER or is_guessed(lane):
                candidates[host.host, lane].append(number)
    wheres: list[Where] = [{"host": host, "lane": lane} for host, lane in candidates]
    lanes = {name: LaneRow(*name) for name in candidates}
    lanes |= {(row.host, row.lane): row for row in store.find(LaneRow, wheres)} if wheres else {}
    ids, woken = list[int](), list[LaneRow]()
    for host in hosts:
        own = [lane for lane in lanes.values() if lane.host == host.host and _is_open(lane)]
        own.sort(
            key=lambda lane: (lane.requests, -len(candidates[lane.host, lane.lane]), lane.lane)
        )
        # Half are kept for what these may lead to.
        for lane in own[: max(_samples_left(host) // 2, 1)]:
            waiting = candidates[lane.host, lane.lane]
            ids.append(waiting[len(waiting) // 2] if is_guessed(lane.lane) else waiting[0])
            woken.append(lane)
            lane.due, host.due, host.samples = 0, 0, host.samples + 1
    if ids:
        queued = {"status": Status.QUEUED, "hold": None, "reason": SAMPLE, "due": 0.0}
        store.update(PageRow, {"id": ids}, queued)
        store.put(woken)


def _samples_left(host: HostRow) -> int:
    allowed = _FEWEST_SAMPLES + (host.requests - host.samples) // _REQUESTS_A_SAMPLE
    allowed += _SAMPLES_FOR_LITTLE if host.trusted and host.gained < _LITTLE else 0
    is_crawled = host.requests > 0 and not host.excluded
    return min(allowed, _MOST_SAMPLES) - host.samples if is_crawled else 0


def _held_on(host: HostRow, plan: Plan) -> Where:
    holds = [Hold.RULE, Hold.DECIDER] if host.trusted and plan.hops_are_a_guess else [Hold.RULE]
    return {"host": host.host, "status": Status.HELD, "hold": holds}


def _is_open(lane: LaneRow) -> bool:
    is_settled = (
        lane.requests >= _TRIES_OF_A_GUESS if is_guessed(lane.lane) else lane.misses >= _DEEPEST
    )
    return not (lane.held_until or is_settled)
