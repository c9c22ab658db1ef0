"""When a host has nothing left to fetch, try one URL of each pattern that a guess holds."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import median_high

from corpusmith.frontier.lane_policy import needs_a_sample
from corpusmith.frontier.placing import rule_of
from corpusmith.frontier.plan import Plan
from corpusmith.frontier.url_rules import GUESSES
from corpusmith.stores.base import Store, Where
from corpusmith.stores.rows import Hold, HostRow, LaneRow, PageRow
from corpusmith.values.layouts import GUESSED, PageKind
from corpusmith.values.page import Status

_FEWEST_SAMPLES = 3
_MOST_SAMPLES = 100
_REQUESTS_A_SAMPLE = 10
# A site that the user named and that gave so few sentences gets so many more samples.
_LITTLE = 30
_SAMPLES_FOR_LITTLE = 30
_CANDIDATES = 3000
_DOUBTFUL_ON_A_KNOWN_PROGRAM = ("unnamed", "beside_post")
"""There the guesses by the URL are right, and only its other links are in doubt."""


def queue_samples(store: Store, plan: Plan, idle: Sequence[HostRow]) -> None:
    """A sample that yields releases its lane or its parent's links, as any page does."""
    hosts = [host for host in idle if plan.follow_yield and _samples_left(host) > 0]
    held = _held_by_lane(store, plan, hosts)
    wheres: list[Where] = [{"host": host, "lane": list(urls)} for host, urls in held.items()]
    stored = {(lane.host, lane.lane): lane for lane in store.find(LaneRow, wheres)}
    sampled = []
    samples = []
    for host in hosts:
        urls = held[host.host]
        lanes = [stored.get((host.host, name), LaneRow(host.host, name)) for name in urls]
        lanes.sort(key=lambda lane: (lane.requests, -len(urls[lane.lane]), lane.lane))
        # Half of the samples are kept for what these may lead to.
        most = max(_samples_left(host) // 2, 1)
        for lane in [lane for lane in lanes if needs_a_sample(lane, plan)][:most]:
            lane.due = 0
            host.due = 0
            host.samples = host.samples + 1
            sampled.append(lane)
            samples.append(median_high(urls[lane.lane]))
    queued = {"status": Status.QUEUED, "hold": None, "reason": "a sample of what is held", "due": 0}
    store.update(PageRow, {"id": samples}, queued)
    store.put(sampled)


def _held_by_lane(
    store: Store, plan: Plan, hosts: Sequence[HostRow]
) -> dict[str, dict[str, list[int]]]:
    """For each host and lane, the ids of the URLs that a guess holds."""
    threads = [{"host": host.host, "kind": PageKind.THREAD} for host in hosts]
    layouts = store.select_each(PageRow, ["layout"], threads, "", 1)
    wheres = [
        {"host": host.host, "status": Status.HELD, "hold": _guesses(host, plan)} for host in hosts
    ]
    answers = store.select_each(PageRow, ["id", "lane", "hold"], wheres, "-id", _CANDIDATES)
    held = {host.host: defaultdict[str, list[int]](list) for host in hosts}
    for host, layout, rows in zip(hosts, layouts, answers, strict=True):
        is_known = layout not in ([], [(GUESSED,)]) and host.gained >= _LITTLE
        doubtful = _DOUBTFUL_ON_A_KNOWN_PROGRAM if is_known else GUESSES
        for number, lane, hold in rows:
            if hold != Hold.RULE or rule_of(lane) in doubtful:
                held[host.host][lane].append(number)
    return dict(held)


def _guesses(host: HostRow, plan: Plan) -> list[Hold]:
    return [Hold.RULE, Hold.PATTERN, *[Hold.DECIDER] * (host.trusted and plan.hops_are_a_guess)]


def _samples_left(host: HostRow) -> int:
    allowed = _FEWEST_SAMPLES + (host.requests - host.samples) // _REQUESTS_A_SAMPLE
    allowed += _SAMPLES_FOR_LITTLE if host.trusted and host.gained < _LITTLE else 0
    is_crawled = host.requests > 0 and not host.excluded
    return min(allowed, _MOST_SAMPLES) - host.samples if is_crawled else 0
