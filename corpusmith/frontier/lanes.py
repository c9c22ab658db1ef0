"""Share a host's visits among its lanes: by a site profile's weights, or else by their yield."""

from collections import deque
from collections.abc import Collection, Sequence, Set
from dataclasses import dataclass
from itertools import chain, starmap

from corpusmith.config.sites import lane_of
from corpusmith.frontier.lane_policy import can_be_held, room_in
from corpusmith.frontier.placing import NEXT_LANE, SEED_LANE
from corpusmith.frontier.plan import Plan
from corpusmith.frontier.sampling import queue_samples
from corpusmith.stores.base import Range, Store, Where
from corpusmith.stores.rows import HostRow, LaneRow, PageRow, Row

_MOST_LANES = 64
_NEXT, _FIRST_SOURCES, _SEEDS, _REST = range(4)
_LEAST_WEIGHT = 0.02
_OUTDONE = 0.5


@dataclass(frozen=True, slots=True)
class Turn:
    """A URL that is to be requested soon."""

    row: PageRow
    urgent: bool
    """The host's other URLs wait for this one, because it may lead to more of its kind."""


@dataclass
class Demand:
    """What a crawler wants of one host."""

    host: str
    size: int
    skip: Set[int]
    """The ids of the URLs that it has already."""
    passes: dict[str, float]
    """How far each lane has come in the stride scheduling. `draw` keeps it up to date."""


@dataclass
class Supply:
    """The URLs that one draw gives a host."""

    turns: list[Turn]
    has_more: bool = False
    """Whether another draw may give more at once."""
    is_done: bool = False
    """Whether the host has nothing due at all."""


def draw(store: Store, plan: Plan, demands: Sequence[Demand]) -> list[Supply]:
    """Choose the next URLs of each host, in a number of calls that does not grow with the hosts."""
    lanes = _due_lanes(store, plan, [demand.host for demand in demands])
    rounds = [_Round(demand, lanes[demand.host], plan) for demand in demands]
    _fill_queues(store, plan, rounds)
    chosen = [host.take_turns() for host in rounds]
    rows = {row.id: row for row in store.find(PageRow, {"id": list(chain(*chosen))})}
    idle, done = _put_to_rest(store, plan, rounds)
    supplies = []
    for demand, turns in zip(demands, chosen, strict=True):
        is_cut = len(lanes[demand.host]) >= _MOST_LANES and bool(turns)
        has_more = len(turns) == demand.size or is_cut or demand.host in idle
        drawn = [Turn(rows[number], urgent) for number, urgent in turns.items()]
        supplies.append(Supply(drawn, has_more, demand.host in done))
    return supplies


def _fill_queues(store: Store, plan: Plan, rounds: "Sequence[_Round]") -> None:
    """A draw can use as many lanes as it has turns. Only if those fall short are the rest read."""
    first = [(host, name) for host in rounds for name in host.order[: host.demand.size]]
    _read_queues(store, plan, first)
    short = [host for host in rounds if sum(map(len, host.queues.values())) < host.demand.size]
    rest = [(host, name) for host in short for name in host.order[host.demand.size :]]
    _read_queues(store, plan, rest)


def _put_to_rest(
    store: Store, plan: Plan, rounds: "Sequence[_Round]"
) -> tuple[list[str], Collection[str]]:
    """The lanes with nothing due. Return the hosts that have no others, and those that are done."""
    _put_lanes_to_rest(store, [lane for host in rounds for lane in host.dry])
    idle = [host.demand.host for host in rounds if len(host.dry) == len(host.order)]
    return idle, _put_hosts_to_rest(store, plan, idle)


class _Round:
    """One host's lanes, which take turns by stride scheduling."""

    def __init__(self, demand: Demand, lanes: Sequence[LaneRow], plan: Plan) -> None:
        best = max((lane.score for lane in lanes), default=0)
        self.demand = demand
        self.lanes = {lane.lane: lane for lane in lanes if not _is_outdone(lane, best, plan)}
        fixed = {NEXT_LANE: (_NEXT, 1.0), SEED_LANE: (_SEEDS, 1.0)} | _profiled(plan, demand.host)
        self._shares = {
            n: fixed.get(n) or (_REST, _weight(la, max(best, 0.1))) for n, la in self.lanes.items()
        }
        # A lane that had nothing due must not make up for the turns that it missed.
        floor = min((demand.passes[n] for n in self.lanes if n in demand.passes), default=0.0)
        self._passes = {name: demand.passes.get(name, floor) for name in self.lanes}
        self.order = sorted(self.lanes, key=self._rank)
        self.queues: dict[str, deque[int]] = {}
        self.dry: list[LaneRow] = []
        """The lanes that proved to have nothing due."""

    def _rank(self, name: str) -> tuple[int, float]:
        return self._shares[name][0], self._passes[name]

    def take_turns(self) -> dict[int, bool]:
        """Return the ids of the chosen URLs, and whether each is urgent."""
        chosen: dict[int, bool] = {}
        while self.queues and len(chosen) < self.demand.size:
            name = min(self.queues, key=self._rank)
            if self.queues[name]:
                tier, weight = self._shares[name]
                chosen[self.queues[name].popleft()] = tier < _SEEDS
                self._passes[name] += 1 / weight
            else:
                del self.queues[name], self._passes[name]
        self.demand.passes.clear()
        self.demand.passes.update(self._passes)
        return chosen


def _due_lanes(store: Store, plan: Plan, hosts: Sequence[str]) -> dict[str, list[LaneRow]]:
    """Of a host with very many lanes, the best, the least tried and those that come first."""
    due = Range(at_most=plan.started)
    lanes: dict[str, dict[str, LaneRow]] = {host: {} for host in hosts}

    def read(wheres: list[Where], order: str) -> None:
        by_host = store.select_each(LaneRow, LaneRow.columns(), wheres, order, _MOST_LANES)
        for lane in starmap(LaneRow, chain(*by_host)):
            lanes[lane.host][lane.lane] = lane

    read([{"host": host, "due": due} for host in hosts], "-score")
    crowded = [host for host in hosts if len(lanes[host]) == _MOST_LANES]
    read([{"host": host, "due": due} for host in crowded], "requests")
    named = {host: [NEXT_LANE, SEED_LANE, *_profiled(plan, host)] for host in crowded}
    read([{"host": host, "due": due, "lane": names} for host, names in named.items()], "")
    return {host: list(by_host.values()) for host, by_host in lanes.items()}


def _read_queues(store: Store, plan: Plan, wanted: Sequence[tuple[_Round, str]]) -> None:
    due = Range(at_most=plan.started)
    wheres = [{"host": host.demand.host, "lane": name, "due": due} for host, name in wanted]
    most = max((host.demand.size + len(host.demand.skip) for host, _ in wanted), default=0)
    by_lane = store.select_each(PageRow, ["id"], wheres, "due failures", most)
    for (host, name), ids in zip(wanted, by_lane, strict=True):
        waiting = [number for (number,) in ids if number not in host.demand.skip]
        under_way = len(ids) - len(waiting)
        host.queues[name] = deque(waiting[: max(room_in(host.lanes[name], plan) - under_way, 0)])
        if not ids:
            host.dry.append(host.lanes[name])


def _put_lanes_to_rest(store: Store, lanes: Sequence[LaneRow]) -> None:
    wheres = [{"host": lane.host, "lane": lane.lane, "due": Range()} for lane in lanes]
    for lane, due in zip(lanes, _soonest(store, PageRow, wheres), strict=True):
        lane.due = due
    store.put(lanes)


def _put_hosts_to_rest(store: Store, plan: Plan, names: list[str]) -> set[str]:
    """Return those that have nothing more for this run."""
    hosts = store.find(HostRow, {"host": names})
    wheres = [{"host": host.host, "due": Range()} for host in hosts]
    for host, due in zip(hosts, _soonest(store, LaneRow, wheres), strict=True):
        host.due = due
    queue_samples(
        store, plan, [host for host in hosts if host.due is None or host.due > plan.started]
    )
    store.put(hosts)
    return set(names) - {
        host.host for host in hosts if host.due is not None and host.due <= plan.started
    }


def _soonest(store: Store, table: type[Row], wheres: Sequence[Where]) -> list[float | None]:
    answers = store.select_each(table, ["due"], wheres, "due", 1)
    return [rows[0][0] if rows else None for rows in answers]


def _profiled(plan: Plan, host: str) -> dict[str, tuple[int, float]]:
    """The tier and the weight of each lane that a site profile names."""
    lanes: dict[str, tuple[int, float]] = {}
    for site in plan.sites.on_host(host):
        tier = _FIRST_SOURCES if site.source_first else _REST
        lanes |= {lane_of(source): (tier, source.weight) for source in site.sources}
        lanes |= {lane_of(entity): (_REST, entity.weight) for entity in site.entities}
    return lanes


def _is_outdone(lane: LaneRow, best: float, plan: Plan) -> bool:
    """A view of single posts waits for that of whole threads, after which it has nothing new."""
    return can_be_held(lane, plan) and 0 < lane.score < _OUTDONE * best


def _weight(lane: LaneRow, best: float) -> float:
    """An untried lane counts as good as the best, until its own results say otherwise."""
    trials = min(lane.requests, 10)
    estimate = (lane.score * trials + best) / (trials + 1)
    return max((estimate / best) ** 2, _LEAST_WEIGHT)
