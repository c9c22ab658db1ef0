"""The frontier's rows within one transaction: read in few calls, and written once at the end."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from corpusmith.frontier import following, lane_policy, placing
from corpusmith.frontier.blacklist import Blacklist
from corpusmith.frontier.decider import Verdict
from corpusmith.frontier.plan import Plan
from corpusmith.stores.base import AnyOf, Range, Store, Where
from corpusmith.stores.rows import Hold, HostRow, LaneRow, PageRow
from corpusmith.urls.parsing import site_of, url_key
from corpusmith.values.page import Outlink, Status, Via

LaneName = tuple[str, str]
"""A host and a URL pattern."""

_LEVELS_CREDITED = 2


class RequestYield(NamedTuple):
    """What one request gave."""

    lane: LaneName
    gained: int
    miss: float
    leads_on: bool = False
    """Whether it has a new link that no rule holds."""
    rest_until: float = 0


class Schedule:
    """Each row is in memory once, so that all changes to it add up. Call `finish` to write them."""

    def __init__(self, store: Store, plan: Plan) -> None:
        self._store = store
        self.plan = plan
        self.blacklist = Blacklist(store)
        self._by_key: dict[bytes, PageRow] = {}
        self._by_id: dict[int, PageRow] = {}
        self._changed: dict[bytes, PageRow] = {}
        self._nearer: dict[int, PageRow] = {}
        self._admitted: dict[str, bool] = {}
        self._yields: list[RequestYield] = []
        self._hits: list[LaneName] = []
        self.hosts: dict[str, HostRow] = {}
        """After `finish`, the hosts that changed."""
        self.reordered: set[str] = set()
        """Hosts on which URLs drawn before this transaction may no longer come first."""
        self.queued = 0

    def load(self, where: AnyOf) -> list[PageRow]:
        rows = self._store.find(PageRow, where)
        return [self._by_key.get(row.key) or self._keep(row) for row in rows]

    def _keep(self, row: PageRow) -> PageRow:
        self._by_key[row.key] = self._by_id[row.id] = row
        return row

    def get(self, key: bytes) -> PageRow | None:
        """A row that has been loaded or saved."""
        return self._by_key.get(key)

    def save(self, row: PageRow) -> None:
        self._changed[row.key] = self._keep(row)

    def admit_host(self, name: str, trusted: bool) -> None:
        self._admitted[name] = trusted or self._admitted.get(name, False)
        self.plan.scope_sites.add(name)

    def add_links(self, parent: PageRow, links: Mapping[str, Outlink], verdict: Verdict) -> bool:
        """Return whether one is new and no rule holds it. The known ones must have been loaded."""
        # Every run would read a feed, on a site that may never give anything.
        leads_on = False
        takes_feeds = parent.seed or verdict.fruitful
        for url, link in links.items():
            row = self.get(url_key(url))
            if row and (row.hold == Hold.USER or row.key == parent.key):
                continue
            if link.via == Via.FEED and not takes_feeds:
                continue
            if link.via == Via.REDIRECT and parent.seed:
                self.admit_host(site_of(url), trusted=False)
            if row is None:
                row = following.discover(url, link, parent, verdict, self.plan)
                self.save(row)
                leads_on |= row.hold in (None, Hold.DECIDER)
            else:
                self._see_again(row, link, parent, verdict)
        return leads_on

    def _see_again(self, row: PageRow, link: Outlink, parent: PageRow, verdict: Verdict) -> None:
        if following.come_nearer(row, link, parent, verdict, self.plan):
            self.came_nearer(row)
        if following.heed(row, link, parent, self.plan):
            self.save(row)

    def came_nearer(self, row: PageRow) -> None:
        """Save a row whose descendants may now be nearer to a seed or to a page that yielded."""
        self.save(row)
        if row.crawl_date:
            self._nearer[row.id] = row

    def count(self, request: RequestYield) -> None:
        self._yields.append(request)

    def credit_parents(self, pages: Sequence[PageRow]) -> None:
        """Count the parents of pages that yielded as yielding, looking through redirects."""
        credited: list[PageRow] = []
        while pages:
            parents = [parent for parent in self._parents(pages) if not parent.fruitful]
            for parent in parents:
                parent.fruitful = True
                self.came_nearer(parent)
                self._hits.append((parent.host, parent.lane))
            credited += parents
            redirecting = {page.parent for page in pages if page.redirects}
            pages = [parent for parent in parents if parent.id in redirecting]
        self._credit_ancestors(credited)

    def _credit_ancestors(self, credited: list[PageRow]) -> None:
        """The pages that lead to listings are worth their requests too."""
        for _ in range(_LEVELS_CREDITED):
            credited = self._parents(credited)
            self._hits += {(page.host, page.lane) for page in credited}

    def _parents(self, pages: Iterable[PageRow]) -> list[PageRow]:
        ids = sorted({page.parent for page in pages if page.parent})
        self.load({"id": [number for number in ids if number not in self._by_id]})
        return [self._by_id[number] for number in ids if number in self._by_id]

    def finish(self) -> None:
        self._pass_on()
        self._number_new_rows()
        lanes = self._load_lanes()
        held, released = self._update_lanes(lanes)
        for row in self.load(
            [{**_in(lane), "hold": [Hold.PATTERN, Hold.RULE]} for lane in released]
        ):
            row.hold = None
            placing.place(row, self.plan)
            self.save(row)
        for row in self._changed.values():
            if lane := lanes.get((row.host, row.lane)):
                if lane.hits and row.hold == Hold.RULE and placing.is_guessed(lane.lane):
                    placing.place(row, self.plan, guess_is_wrong=True)
                lane_policy.hold_with_lane(row, lane)
                self._wake(lane, row.due)
        for rows in (self._changed, lanes, self.hosts):
            self._store.put(list(rows.values()))
        for lane in held:
            self._hold_stored_rows(lane)

    def _pass_on(self) -> None:
        parents = self._nearer
        farther = {} if self.plan.depth_limit else {"distance": Range(above=0)}
        while parents:
            stored = self.load({"parent": list(parents), **farther})
            children = {row.key: row for row in stored} | self._changed
            moved = [
                child
                for child in children.values()
                if (parent := parents.get(child.parent or 0))
                and following.follow_parent(child, parent, self.plan)
            ]
            for child in moved:
                self.save(child)
            parents = {row.id: row for row in moved if row.crawl_date}

    def _number_new_rows(self) -> None:
        if new := [row for row in self._changed.values() if not row.id]:
            forbidden = self.blacklist.covered(row.url for row in new)
            for row, number in zip(new, self._store.reserve_ids(len(new)), strict=True):
                row.id = number
                if row.url in forbidden:
                    placing.forbid(row)
            self.queued = sum(row.status == Status.QUEUED for row in new)

    def _touched_lanes(self) -> set[LaneName]:
        names = {
            (row.host, row.lane)
            for row in self._changed.values()
            if row.due is not None or placing.is_guessed(row.lane)
        }
        return names.union(self._hits, (request.lane for request in self._yields))

    def _load_lanes(self) -> dict[LaneName, LaneRow]:
        """Load the lanes and hosts that the changes touch."""
        names = self._touched_lanes()
        by_host: dict[str, list[str]] = {host: [] for host in self._admitted}
        for host, lane in names:
            by_host.setdefault(host, []).append(lane)
        lanes = {name: LaneRow(*name) for name in names}
        self.hosts = {host: HostRow(host) for host in by_host}
        wanted: list[Where] = [{"host": host, "lane": listed} for host, listed in by_host.items()]
        lanes |= {(row.host, row.lane): row for row in self._store.find(LaneRow, wanted)}
        self.hosts |= {
            host.host: host for host in self._store.find(HostRow, {"host": list(by_host)})
        }
        for name, trusted in self._admitted.items():
            self.hosts[name].in_scope = True
            self.hosts[name].trusted |= trusted
        return lanes

    def _update_lanes(
        self, lanes: Mapping[LaneName, LaneRow]
    ) -> tuple[list[LaneRow], list[LaneRow]]:
        """Count hits and misses. Return the lanes that this holds, and those that it releases."""
        for lane in lanes.values():
            lane_policy.reopen_if_due(lane, self.plan)
        before = {name: replace(lane) for name, lane in lanes.items()}
        for request in self._yields:
            self._count_request(request, lanes[request.lane])
        for name in self._hits:
            lane_policy.count_hit(lanes[name])
        held = [lane for name, lane in lanes.items() if _is_newly_held(before[name], lane)]
        return held, [lane for name, lane in lanes.items() if _is_released(before[name], lane)]

    def _count_request(self, request: RequestYield, lane: LaneRow) -> None:
        host = self.hosts[lane.host]
        host.gained += request.gained
        host.rest_until = max(host.rest_until, request.rest_until)
        lane_policy.count_request(host, request.gained)
        lane_policy.count_request(lane, request.gained)
        if request.gained:
            lane_policy.count_hit(lane)
        else:
            lane_policy.count_miss(lane, request.miss, request.leads_on, self.plan)

    def _wake(self, lane: LaneRow, due: float | None) -> None:
        if due is None:
            return
        for tracked in (lane, self.hosts[lane.host]):
            tracked.due = due if tracked.due is None else min(tracked.due, due)
        if due <= self.plan.started and lane.lane.startswith((placing.NEXT_LANE, "source ")):
            self.reordered.add(lane.host)

    def _hold_stored_rows(self, lane: LaneRow) -> None:
        self.reordered.add(lane.host)
        fresh = {"due": Range(at_most=self.plan.started), "crawl_date": None, "wanted": None}
        held = {"status": Status.HELD, "hold": Hold.PATTERN, "due": lane.held_until}
        self._store.update(
            PageRow, {**_in(lane), **fresh}, held | {"reason": lane_policy.pattern_reason(lane)}
        )


def _in(lane: LaneRow) -> Where:
    return {"host": lane.host, "lane": lane.lane}


def _is_newly_held(before: LaneRow, now: LaneRow) -> bool:
    return bool(now.held_until and not before.held_until)


def _is_released(before: LaneRow, now: LaneRow) -> bool:
    """Its hold has ended, or its first hit shows that the URL rule against it is wrong."""
    proves_a_rule_wrong = placing.is_guessed(now.lane) and now.hits and not before.hits
    return bool(proves_a_rule_wrong or _is_newly_held(now, before))
