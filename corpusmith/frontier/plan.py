"""What this run's settings mean for a URL: its lane, whether it is held, and when it is due."""

from collections.abc import Collection
from dataclasses import dataclass, field

from corpusmith.dates import DAY
from corpusmith.hashing import digest
from corpusmith.page import Status, Via
from corpusmith.sites import Sites, lane_of
from corpusmith.stores.rows import Hold, PageRow
from corpusmith.urls import pattern_of

NEXT_LANE, SEED_LANE = "next pages", "seeds"
_PLANNED_HOLDS = (Hold.DEPTH, Hold.SCOPE, Hold.SITE, Hold.EXTRACTOR)
_WAITING = (Status.QUEUED, Status.HELD)
_FIRST_REST = DAY / 24


@dataclass
class Plan:
    started: float
    sites: Sites = field(default_factory=lambda: Sites([]))
    extractors: Collection[str] = ()
    scope: str = "site"
    depth_limit: int = 0
    revisit_days: float | None = None
    decider: str = ""
    follow_yield: bool = True
    max_redirects: int = 20
    scope_sites: set[str] = field(default_factory=set)

    def fingerprint(self) -> str:
        """Changes whenever stored URLs need to be placed anew."""
        sites = [site.model_dump_json() for site in self.sites.all]
        parts = sites, sorted(self.extractors), self.scope, self.depth_limit, self.revisit_days
        return digest(repr(parts)).hex()

    def in_scope(self, host: str) -> bool:
        return self.scope == "web" or host in self.scope_sites

    def place(self, row: PageRow) -> None:
        """Set the lane, hold and due time of a live URL, and the status of one that is waiting."""
        pattern = self.sites.pattern(row.url)
        waiting = row.status in _WAITING
        if row.via == Via.NEXT_PAGE and (waiting or row.lane == NEXT_LANE):
            row.lane = NEXT_LANE
        elif pattern:
            row.lane = lane_of(pattern)
        else:
            row.lane = SEED_LANE if row.seed or row.via == Via.SITEMAP else pattern_of(row.url)
        if row.hold is None or row.hold in _PLANNED_HOLDS:
            row.hold, reason = self._hold(row, matched=pattern is not None)
            if waiting and (row.hold or row.status == Status.HELD):
                row.status, row.reason = (Status.HELD if row.hold else Status.QUEUED), reason
        if row.hold:
            row.due = None
        elif waiting:
            row.due = float(row.failures)
        else:
            row.due = self._next_visit(row, pattern.revisit_days if pattern else None)

    def _hold(self, row: PageRow, matched: bool) -> tuple[Hold | None, str]:
        if row.wanted and row.wanted not in self.extractors:
            return Hold.EXTRACTOR, f"there is no extractor {row.wanted!r} yet"
        if row.seed and row.via != Via.SEARCH:
            return None, ""
        if not self.in_scope(row.host):
            return Hold.SCOPE, "outside the scope"
        asked_for = row.wanted or row.via in (Via.NEXT_PAGE, Via.SITEMAP)
        if not (matched or asked_for) and self.sites.has_patterns(row.url):
            return Hold.SITE, "matches no pattern of its site"
        if 0 < self.depth_limit < row.depth:
            return Hold.DEPTH, f"deeper than DEPTH_LIMIT={self.depth_limit}"
        return None, ""

    def _next_visit(self, row: PageRow, pattern_days: float | None) -> float | None:
        if row.crawl_date is None or (row.status == Status.BLACKLISTED and pattern_days is None):
            return None
        if self.revisit_days is not None:
            return row.crawl_date + self.revisit_days * DAY
        if row.failures:
            # Later runs try again. After six failures the wait doubles, from an hour to ten days.
            rest = _FIRST_REST * 2 ** min(row.failures - 6, 8) if row.failures >= 6 else 0
            return float(row.crawl_date + rest)
        days = 0 if row.listing else row.interval if pattern_days is None else pattern_days
        return None if days is None else row.crawl_date + days * DAY
