"""When a host has nothing left to fetch, try one URL of each pattern that a guess holds."""

from collections import defaultdict
from collections.abc import Sequence

from corpusmith.frontier.following import is_guessed
from corpusmith.frontier.lane_policy import patience
from corpusmith.frontier.plan import Plan
from corpusmith.layouts import GUESSED
from corpusmith.page import Status
from corpusmith.stores.base import Store, Where
from corpusmith.stores.rows import Hold, HostRow, LaneRow, PageRow

_FEWEST_SAMPLES, _MOST_SAMPLES, _REQUESTS_A_SAMPLE = 3, 100, 10
_LITTLE, _SAMPLES_FOR_LITTLE = 30, 30
"""A site that the user named and that gave so few sentences gets so many more samples."""
_CANDIDATES = 3000


def queue_samples(store: Store, plan: Plan, hosts: Sequence[HostRow]) -> None:
    """A sample that yields releases its lane or its parent's links, as any page does."""
    for host in hosts if plan.follow_yield else ():
        if (left := _samples_left(host)) > 0:
            # Half are kept for what these may lead to.
            _sample(store, host, _untested(store, plan, host)[: max(left // 2, 1)])


def _untested(store: Store, plan: Plan, host: HostRow) -> list[tuple[LaneRow, int]]:
    """The lanes that need a sample, the least tried first, each with the id of one of its URLs."""
    holds = [Hold.RULE, Hold.PATTERN, *[Hold.DECIDER] * (host.trusted and plan.hops_are_a_guess)]
    held: Where = {"host": host.host, "status": Status.HELD, "hold": holds}
    # On a known program the guesses by the URL are right, and only its other links are in doubt.
    layouts = store.select(PageRow, ["layout"], {"host": host.host, "kind": "thread"}, limit=1)
    is_known = layouts not in ([], [(GUESSED,)]) and host.gained >= _LITTLE
    doubtful = ("(unnamed)", "(beside_post)") if is_known else ")"
    candidates = defaultdict[str, list[int]](list)
    for number, name, hold in store.select(
        PageRow, ["id", "lane", "hold"], held, "-id", _CANDIDATES
    ):
        if hold != Hold.RULE or name.endswith(doubtful):
            candidates[name].append(number)
    lanes = {name: LaneRow(host.host, name) for name in candidates}
    lanes |= {r.lane: r for r in store.find(LaneRow, {"host": host.host, "lane": list(lanes)})}
    in_order = sorted(
        lanes.values(), key=lambda la: (la.requests, -len(candidates[la.lane]), la.lane)
    )
    return [
        (lane, candidates[lane.lane][len(candidates[lane.lane]) // 2])
        for lane in in_order
        if _needs_a_sample(lane, plan)
    ]


def _needs_a_sample(lane: LaneRow, plan: Plan) -> bool:
    """One miss confirms a guess or a hold. A sample that showed nothing waits for the next run."""
    is_confirmed = lane.misses >= 1 if is_guessed(lane.lane) else patience(lane) < 0
    return not is_confirmed and lane.in_doubt_since < plan.started


def _sample(store: Store, host: HostRow, samples: Sequence[tuple[LaneRow, int]]) -> None:
    for lane, _ in samples:
        lane.due, host.due, host.samples = 0, 0, host.samples + 1
    queued = {"status": Status.QUEUED, "hold": None, "reason": "a sample of what is held", "due": 0}
    store.update(PageRow, {"id": [number for _, number in samples]}, queued)
    store.put([lane for lane, _ in samples])


def _samples_left(host: HostRow) -> int:
    allowed = _FEWEST_SAMPLES + (host.requests - host.samples) // _REQUESTS_A_SAMPLE
    allowed += _SAMPLES_FOR_LITTLE if host.trusted and host.gained < _LITTLE else 0
    is_crawled = host.requests > 0 and not host.excluded
    return min(allowed, _MOST_SAMPLES) - host.samples if is_crawled else 0
