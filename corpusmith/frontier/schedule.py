"""The frontier's writes within one transaction: new links, released links, lanes and hosts."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from corpusmith.frontier.blacklist import banned
from corpusmith.frontier.decider import Verdict
from corpusmith.frontier.plan import NEXT_LANE, Plan
from corpusmith.page import PLAIN_LINK, Outlink, Status, Via
from corpusmith.stores.base import Range, Store
from corpusmith.stores.rows import Hold, HostRow, LaneRow, PageRow
from corpusmith.urls import site_of, url_key

_STRIKES = 20
_MEMORY = 10
_LEVELS_PAID = 2
_SAME_PLACE = (Via.REDIRECT, Via.NEXT_PAGE)
_SELF_LIFTING = (Hold.DECIDER, Hold.PATTERN)


@dataclass(frozen=True, slots=True)
class Offer:
    """The links of one page, and the verdict on them."""

    parent: PageRow
    links: Mapping[str, Outlink]
    verdict: Verdict


@dataclass(frozen=True, slots=True)
class Harvest:
    """What one request gave."""

    host: str
    lane: str
    gained: int
    strike: float
    """How much it counts towards holding its lane."""
    rest_until: float = 0


class Schedule:
    def __init__(self, store: Store, plan: Plan) -> None:
        self._store, self._plan = store, plan
        self._lanes: dict[tuple[str, str], LaneRow] = {}
        self.hosts: dict[str, HostRow] = {}
        self.reordered: set[str] = set()
        """Hosts on which URLs drawn before this transaction may no longer come first."""
        self.queued = 0

    def host(self, name: str) -> HostRow:
        self._load_hosts([name])
        return self.hosts[name]

    def admit_host(self, name: str, trusted: bool) -> None:
        host = self.host(name)
        host.in_scope, host.trusted = True, host.trusted or trusted
        self._plan.scope_sites.add(name)

    def save(self, rows: Sequence[PageRow]) -> None:
        """Write rows that have been placed, numbering the new ones and waking their lanes."""
        if new := [row for row in rows if not row.id]:
            forbidden = banned(self._store, [row.url for row in new])
            for row, number in zip(new, self._store.reserve_ids(len(new)), strict=True):
                row.id = number
                if row.url in forbidden:
                    forbid(row)
        waking = [row for row in rows if row.due is not None]
        self._load_lanes((row.host, row.lane) for row in waking)
        for row in waking:
            lane, host = self._lanes[row.host, row.lane], self.hosts[row.host]
            if (
                lane.held
                and row.status == Status.QUEUED
                and row.crawl_date is None
                and not row.wanted
            ):
                row.status, row.hold, row.reason, row.due = _held_by(lane)
            elif (due := row.due) is not None:
                lane.due = due if lane.due is None else min(lane.due, due)
                host.due = due if host.due is None else min(host.due, due)
                if due <= self._plan.started and row.lane.startswith((NEXT_LANE, "source ")):
                    self.reordered.add(row.host)
        self.queued += sum(row.status == Status.QUEUED for row in new)
        self._store.put(rows)

    def offer(self, offers: Sequence[Offer]) -> None:
        keys = list({url_key(url) for offer in offers for url in offer.links})
        rows = {row.key: row for row in self._store.find(PageRow, {"key": keys})}
        changed: dict[bytes, PageRow] = {}
        nearer: dict[bytes, PageRow] = {}
        for offer in offers:
            for url, lead in offer.links.items():
                key = url_key(url)
                if (row := rows.get(key)) is None:
                    rows[key] = changed[key] = self._discover(url, key, lead, offer)
                elif row.hold != Hold.USER and row.id != offer.parent.id:
                    if self._come_nearer(row, lead, offer):
                        changed[key] = nearer[key] = row
                    if lead != PLAIN_LINK and self._heed(row, lead, offer.parent):
                        changed[key] = row
        self.save(list(changed.values()))
        self.pass_on([row for row in nearer.values() if row.crawl_date])

    def _discover(self, url: str, key: bytes, lead: Outlink, offer: Offer) -> PageRow:
        parent, verdict = offer.parent, offer.verdict
        row = PageRow(0, key, url, site_of(url), lead.via, parent=parent.id or None)
        row.wanted, row.listed_as_of = lead.extractor, lead.modified
        row.depth, row.distance = _position(lead, offer)
        if lead.via == Via.REDIRECT:
            row.seed, row.redirects, row.wanted = parent.seed, parent.redirects + 1, parent.wanted
            row.via = parent.via if parent.via in (Via.NEXT_PAGE, Via.SITEMAP) else Via.REDIRECT
            if parent.seed:
                self.admit_host(row.host, trusted=False)
        if not self._follows(url, lead, verdict):
            row.status, row.hold, row.reason = (
                Status.HELD,
                Hold.DECIDER,
                f"its parent: {verdict.reason}",
            )
        self._plan.place(row)
        return row

    def _follows(self, url: str, lead: Outlink, verdict: Verdict) -> bool:
        asked_for = lead.via != Via.LINK or lead.extractor is not None
        return verdict.follow or asked_for or self._plan.sites.has_patterns(url)

    def _come_nearer(self, row: PageRow, lead: Outlink, offer: Offer) -> bool:
        """Take a better way to a known URL, which may release it."""
        depth, distance = _position(lead, offer)
        released = row.hold == Hold.DECIDER and row.status == Status.HELD
        if not self._follows(row.url, lead, offer.verdict):
            distance, released = row.distance, False
        if not (released or depth < row.depth or distance < row.distance):
            return False
        if row.crawl_date is None:
            row.parent = offer.parent.id or row.parent
        self._move(row, depth, distance, released)
        return True

    def _move(self, row: PageRow, depth: int, distance: int, release: bool) -> None:
        row.depth, row.distance = min(row.depth, depth), min(row.distance, distance)
        if release and row.hold == Hold.DECIDER:
            row.hold = None
        if row.status == Status.HELD:
            self._plan.place(row)

    def _heed(self, row: PageRow, lead: Outlink, parent: PageRow) -> bool:
        """Apply what a page says about a known URL: its extractor, its turn, or that it changed."""
        before = row.wanted, row.via, row.listed_as_of, row.seed, row.due
        again = False
        if lead.via == Via.REDIRECT and parent.seed:
            row.seed = True
            self.admit_host(row.host, trusted=False)
        if lead.via == Via.SITEMAP and row.via == Via.LINK:
            row.via, row.hold = Via.SITEMAP, None
            again = row.crawl_date is not None and not row.listing
        wanted = parent.wanted if lead.via == Via.REDIRECT else lead.extractor
        if wanted and not row.wanted:
            row.wanted = wanted
            again |= row.crawl_date is not None and wanted not in row.extractor.split(",")
            if again:
                row.etag = row.last_modified = None
        if lead.modified and lead.modified > (row.listed_as_of or row.crawl_date or 0):
            row.listed_as_of = lead.modified
            again = again or (row.crawl_date or 0) < self._plan.started
        is_due = row.due is not None and row.due <= self._plan.started
        if lead.via == Via.NEXT_PAGE and (row.crawl_date is None or is_due or again):
            row.via, row.lane = Via.NEXT_PAGE, NEXT_LANE
        if row.hold in _SELF_LIFTING and (row.wanted or row.lane == NEXT_LANE):
            row.hold = None
        if again and row.crawl_date is not None:
            row.status, row.reason = Status.QUEUED, ""
        self._plan.place(row)
        return before != (row.wanted, row.via, row.listed_as_of, row.seed, row.due) or again

    def credit(self, pages: Sequence[PageRow]) -> None:
        """Count the parents of pages that yielded as yielding, looking through redirects."""
        while pages:
            ids = list({page.parent for page in pages if page.parent})
            parents = self._store.find(PageRow, {"id": ids, "fruitful": False})
            self._store.update(PageRow, {"id": [row.id for row in parents]}, {"fruitful": True})
            self._load_lanes((row.host, row.lane) for row in parents)
            for parent in parents:
                parent.fruitful = True
                self._pay(self._lanes[parent.host, parent.lane])
            self.pass_on(parents)
            self._pay_lanes_above(parents)
            redirecting = {page.parent for page in pages if page.redirects}
            pages = [parent for parent in parents if parent.id in redirecting]

    def _pay_lanes_above(self, pages: Sequence[PageRow]) -> None:
        """The pages that lead to listings are worth their requests too."""
        for _ in range(_LEVELS_PAID):
            pages = self._store.find(PageRow, {"id": list({p.parent for p in pages if p.parent})})
            self._load_lanes(lanes := {(page.host, page.lane) for page in pages})
            for lane in lanes:
                self._pay(self._lanes[lane])

    def pass_on(self, parents: Sequence[PageRow]) -> None:
        """Give the descendants of pages that came nearer their new distance and depth."""
        while parents:
            by_id = {parent.id: parent for parent in parents}
            farther = {} if self._plan.depth_limit else {"distance": Range(above=0)}
            moved = []
            for child in self._store.find(PageRow, {"parent": list(by_id), **farther}):
                parent, step = by_id[child.parent or 0], child.via not in _SAME_PLACE
                depth, distance = (
                    parent.depth + step,
                    0 if parent.fruitful else parent.distance + step,
                )
                if depth < child.depth or distance < child.distance:
                    self._move(child, depth, distance, release=distance < child.distance)
                    moved.append(child)
            self.save(moved)
            parents = [row for row in moved if row.crawl_date]

    def record(self, harvests: Sequence[Harvest]) -> None:
        """Update the yield of hosts and lanes, and hold the lanes that keep giving nothing."""
        self._load_lanes((harvest.host, harvest.lane) for harvest in harvests)
        for harvest in harvests:
            host, lane = self.hosts[harvest.host], self._lanes[harvest.host, harvest.lane]
            host.gained += harvest.gained
            host.rest_until = max(host.rest_until, harvest.rest_until)
            for tracked in (host, lane):
                tracked.requests += 1
                tracked.score += (harvest.gained - tracked.score) / min(tracked.requests, _MEMORY)
            lane.strikes += harvest.strike
            if harvest.gained:
                self._pay(lane)
            exhausted = lane.strikes >= _STRIKES * (1 + lane.paid) and lane.lane.startswith("/")
            if exhausted and not lane.held and self._plan.follow_yield:
                lane.held = True
                self.reordered.add(lane.host)
                fresh = {
                    "host": lane.host,
                    "lane": lane.lane,
                    "due": 0.0,
                    "crawl_date": None,
                    "wanted": None,
                }
                changes = zip(("status", "hold", "reason", "due"), _held_by(lane), strict=True)
                self._store.update(PageRow, fresh, dict(changes))

    def _pay(self, lane: LaneRow) -> None:
        lane.paid, lane.strikes = lane.paid + 1, 0
        if lane.held:
            lane.held = False
            held = {
                "status": Status.HELD,
                "hold": Hold.PATTERN,
                "host": lane.host,
                "lane": lane.lane,
            }
            rows = self._store.find(PageRow, held)
            for row in rows:
                row.hold = None
                self._plan.place(row)
            self.save(rows)

    def finish(self) -> None:
        self._store.put(list(self._lanes.values()))
        self._store.put(list(self.hosts.values()))

    def _load_hosts(self, names: Iterable[str]) -> None:
        if missing := [name for name in set(names) if name not in self.hosts]:
            self.hosts |= {name: HostRow(name) for name in missing}
            self.hosts |= {row.host: row for row in self._store.find(HostRow, {"host": missing})}

    def _load_lanes(self, pairs: Iterable[tuple[str, str]]) -> None:
        by_host: dict[str, list[str]] = {}
        for host, lane in set(pairs) - self._lanes.keys():
            by_host.setdefault(host, []).append(lane)
            self._lanes[host, lane] = LaneRow(host, lane)
        self._load_hosts(by_host)
        for host, lanes in by_host.items():
            found = self._store.find(LaneRow, {"host": host, "lane": lanes})
            self._lanes |= {(host, row.lane): row for row in found}


def _position(lead: Outlink, offer: Offer) -> tuple[int, int]:
    """The depth and the distance of a link."""
    if lead.via == Via.REDIRECT:
        return offer.parent.depth, offer.parent.distance
    return offer.parent.depth + (lead.via == Via.LINK), offer.verdict.distance


def _held_by(lane: LaneRow) -> tuple[Status, Hold, str, None]:
    return Status.HELD, Hold.PATTERN, f"the pattern {lane.lane} keeps giving nothing", None


def forbid(row: PageRow) -> None:
    row.status, row.hold, row.reason, row.due = Status.BLACKLISTED, Hold.USER, "by the user", None
