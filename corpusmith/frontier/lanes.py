"""Share a host's visits among its lanes: by a site profile's weights, or else by their yield."""

from collections import deque
from collections.abc import Set
from dataclasses import dataclass

from corpusmith.frontier.plan import NEXT_LANE, SEED_LANE, Plan
from corpusmith.sites import lane_of
from corpusmith.stores.base import Range, Store, first
from corpusmith.stores.rows import HostRow, LaneRow, PageRow

_MOST_LANES = 64
_NEXT, _FIRST_SOURCES, _SEEDS, _REST = range(4)
_LEAST_WEIGHT = 0.02


@dataclass(frozen=True, slots=True)
class Turn:
    row: PageRow
    urgent: bool
    """The host's other URLs wait for this one, because it may lead to more of its kind."""


def draw(
    store: Store, plan: Plan, host: str, size: int, skip: Set[int], passes: dict[str, float]
) -> list[Turn] | None:
    """Return the host's next URLs, or None if it has nothing due at all.

    Lanes take turns by stride scheduling, whose state is kept in `passes`.
    """
    while lanes := _due_lanes(store, plan, host):
        turns, dry = _take_turns(store, plan, lanes, size, skip, passes)
        for lane in dry:
            onward = {"host": host, "lane": lane, "due": Range()}
            soonest = first(store, PageRow, onward, "due")
            store.update(LaneRow, {"host": host, "lane": lane}, {"due": soonest and soonest.due})
        if turns or not dry:
            return turns
    next_lane = first(store, LaneRow, {"host": host, "due": Range()}, "due")
    store.update(HostRow, {"host": host}, {"due": next_lane and next_lane.due})
    return None


def _due_lanes(store: Store, plan: Plan, host: str) -> list[LaneRow]:
    due = {"host": host, "due": Range(at_most=plan.started)}
    lanes = store.find(LaneRow, due, "-score", _MOST_LANES)
    if len(lanes) == _MOST_LANES:
        lanes += store.find(LaneRow, due, "requests", _MOST_LANES)
        lanes += store.find(
            LaneRow, {**due, "lane": [NEXT_LANE, SEED_LANE, *_profiled(plan, host)]}
        )
    return list({lane.lane: lane for lane in lanes}.values())


def _profiled(plan: Plan, host: str) -> dict[str, tuple[int, float]]:
    """The tier and the weight of each lane that a site profile names."""
    lanes: dict[str, tuple[int, float]] = {}
    for site in plan.sites.on_host(host):
        tier = _FIRST_SOURCES if site.source_first else _REST
        lanes |= {lane_of(source): (tier, source.weight) for source in site.sources}
        lanes |= {lane_of(entity): (_REST, entity.weight) for entity in site.entities}
    return lanes


def _weight(lane: LaneRow, best: float) -> float:
    """An untried lane counts as good as the best, until its own results say otherwise."""
    trials = min(lane.requests, 10)
    estimate = (lane.score * trials + best) / (trials + 1)
    return max((estimate / best) ** 2, _LEAST_WEIGHT)


def _take_turns(
    store: Store,
    plan: Plan,
    lanes: list[LaneRow],
    size: int,
    skip: Set[int],
    passes: dict[str, float],
) -> tuple[list[Turn], list[str]]:
    """Return the turns, and the lanes that proved to have nothing due."""
    host, best = lanes[0].host, max(max(lane.score for lane in lanes), 0.1)
    fixed = {NEXT_LANE: (_NEXT, 1.0), SEED_LANE: (_SEEDS, 1.0)} | _profiled(plan, host)
    shares = {lane.lane: fixed.get(lane.lane) or (_REST, _weight(lane, best)) for lane in lanes}
    # A lane that had nothing due must not make up for the turns that it missed.
    floor = min((passes[name] for name in shares if name in passes), default=0.0)
    current = {name: passes.get(name, floor) for name in shares}
    queues: dict[str, deque[int]] = {}
    chosen: dict[int, bool] = {}
    dry = []
    while current and len(chosen) < size:
        name = min(current, key=lambda name: (shares[name][0], current[name]))
        if name not in queues:
            due = {"host": host, "lane": name, "due": Range(at_most=plan.started)}
            ids = [n for (n,) in store.select(PageRow, ["id"], due, "due", size + len(skip))]
            queues[name] = deque(n for n in ids if n not in skip)
            dry += [name] * (not ids)
        if queues[name]:
            tier, weight = shares[name]
            chosen[queues[name].popleft()] = tier < _SEEDS
            current[name] += 1 / weight
        else:
            del current[name]
    passes.clear()
    passes.update(current)
    rows = {row.id: row for row in store.find(PageRow, {"id": list(chosen)})}
    return [Turn(rows[number], urgent) for number, urgent in chosen.items()], dry
