"""Where a URL stands under the run's settings: its lane, what holds it, and when it is due.

These functions change the rows that they are given and nothing else. `Schedule` reads and writes
the rows.
"""

from corpusmith.config.file import PathPattern
from corpusmith.config.patterns import SlowPattern
from corpusmith.config.sites import lane_of
from corpusmith.frontier.plan import Plan
from corpusmith.frontier.url_rules import GUESSES
from corpusmith.stores.rows import Hold, PageRow
from corpusmith.urls.parsing import pattern_of
from corpusmith.urls.threads import place_of
from corpusmith.values.dates import DAY
from corpusmith.values.layouts import PageKind
from corpusmith.values.page import (
    FOUND_SEED_VIAS,
    LISTING_VIAS,
    NAMED,
    Status,
    Via,
)

NEXT_LANE = "next pages"
SEED_LANE = "seeds"
DECIDER_HOLD = 90 * DAY

WAITING = (Status.QUEUED, Status.HELD)
TIMED_HOLDS = (Hold.DECIDER, Hold.PATTERN)
_TRY_SEED_AGAIN = (Status.HELD, Status.FAILED, Status.BLOCKED, Status.BLACKLISTED)
RULE = "the URL rule "
_DAYS_FOR_A_LIST = 7
_DAYS_FOR_A_LISTED_THREAD = 180
_FIRST_REST = DAY / 24


def place(row: PageRow, plan: Plan, guess_is_wrong: bool = False) -> None:
    """Set the lane, hold and due time of a live URL, and the status of one that is waiting."""
    try:
        pattern = plan.sites.pattern(row.url)
        rule = None if pattern else _rule_against(row, plan)
        limit, reason = _limit(row, plan, pattern is not None, None if guess_is_wrong else rule)
    except SlowPattern as error:
        pattern = None
        rule = None
        limit = Hold.SITE
        reason = str(error)
    is_a_guess = rule in GUESSES and (guess_is_wrong or reason == f"{RULE}{rule}")
    row.lane = f"{pattern_of(row.url)} ({rule})" if is_a_guess else _lane(row, pattern)
    if row.hold not in (*TIMED_HOLDS, Hold.USER):
        _set_the_hold(row, limit, reason)
    row.due = None if limit else _due(row, plan, pattern)


def _set_the_hold(row: PageRow, hold: Hold | None, reason: str) -> None:
    row.hold = hold
    if row.status in WAITING and (hold or row.status == Status.HELD):
        row.status = Status.HELD if hold else Status.QUEUED
        row.reason = reason


def _due(row: PageRow, plan: Plan, pattern: PathPattern | None) -> float | None:
    if row.hold == Hold.USER:
        return None
    if row.hold:
        return row.due or plan.started + DECIDER_HOLD
    return 0.0 if row.status in WAITING else _next_visit(row, plan, pattern)


def _lane(row: PageRow, pattern: PathPattern | None) -> str:
    if row.via == Via.NEXT_PAGE and (row.status in WAITING or row.lane == NEXT_LANE):
        return NEXT_LANE
    if pattern:
        return lane_of(pattern)
    if row.seed or row.via in LISTING_VIAS:
        return SEED_LANE
    return f"{NAMED} {pattern_of(row.url)}" if row.link_rule == NAMED else pattern_of(row.url)


def _is_asked_for(row: PageRow) -> bool:
    return bool(row.wanted) or row.via in (Via.NEXT_PAGE, *LISTING_VIAS)


def _rule_against(row: PageRow, plan: Plan) -> str | None:
    is_exempt = row.seed or _is_asked_for(row)
    return None if is_exempt else plan.url_rules.rule_against(row.url, row.link_rule)


def _limit(row: PageRow, plan: Plan, matched: bool, rule: str | None) -> tuple[Hold | None, str]:
    """The setting that keeps a URL from being fetched, if there is one."""
    if row.wanted and row.wanted not in plan.extractors:
        return Hold.EXTRACTOR, f"there is no extractor {row.wanted!r} yet"
    if row.seed and row.via not in FOUND_SEED_VIAS:
        return None, ""
    return _limit_of_a_link(row, plan, matched, rule)


def _limit_of_a_link(
    row: PageRow, plan: Plan, matched: bool, rule: str | None
) -> tuple[Hold | None, str]:
    if not (plan.in_scope(row.host) or row.via == Via.SITEMAP):
        return Hold.SCOPE, "outside the scope"
    if objection := plan.url_rules.users_objection(row.url, row.via in LISTING_VIAS):
        return Hold.RULE, objection
    if rule:
        return Hold.RULE, RULE + rule
    if not (matched or _is_asked_for(row)) and plan.sites.has_patterns(row.url):
        return Hold.SITE, "matches no pattern of its site"
    if 0 < plan.depth_limit < row.depth:
        return Hold.DEPTH, f"deeper than DEPTH_LIMIT={plan.depth_limit}"
    return None, ""


def rule_of(lane: str) -> str:
    """The URL rule that a lane is named after, if it is."""
    return lane.rpartition(" (")[2].removesuffix(")")


def is_guessed(lane: str) -> bool:
    """Whether a guess holds its URLs, for as long as none of them has yielded."""
    return rule_of(lane) in GUESSES


def _next_visit(row: PageRow, plan: Plan, pattern: PathPattern | None) -> float | None:
    pattern_days = pattern.revisit_days if pattern else None
    if row.crawl_date is None:
        return None
    if row.has_unread_link_data:
        return row.crawl_date
    if row.status == Status.BLACKLISTED and pattern_days is None:
        return row.crawl_date + DECIDER_HOLD
    if plan.revisit_days is not None:
        return row.crawl_date + plan.revisit_days * DAY
    if row.failures:
        return row.crawl_date + _rest_after(row.failures)
    days = _days_between_visits(row, pattern_days)
    return None if days is None else row.crawl_date + days * DAY


def _rest_after(failures: int) -> float:
    """Later runs try again. After six failures the wait doubles, from an hour to ten days."""
    return float(_FIRST_REST * 2 ** min(failures - 6, 8)) if failures >= 6 else 0


def _days_between_visits(row: PageRow, by_its_pattern: float | None) -> float | None:
    if row.listing:
        return 0
    return _interval(row) if by_its_pattern is None else by_its_pattern


def _interval(row: PageRow) -> float | None:
    """A known forum's first lists are read often, and they say which threads have changed."""
    if row.interval is None or row.link_rule != NAMED:
        return row.interval
    if row.kind == PageKind.LISTING and place_of(row.url).page <= 1:
        return min(row.interval, _DAYS_FOR_A_LIST)
    return max(row.interval, _DAYS_FOR_A_LISTED_THREAD * bool(row.listed_as_of))


def hold_until(row: PageRow, hold: Hold, reason: str, until: float | None) -> None:
    row.status = Status.HELD
    row.hold = hold
    row.reason = reason
    row.due = until


def queue(row: PageRow) -> None:
    """Fetch it afresh. The next `place` holds it again if a limit excludes it."""
    row.status = Status.QUEUED
    row.reason = ""
    row.hold = None
    row.due = 0.0
    row.failures = 0
    row.etag = None
    row.last_modified = None


def forbid(row: PageRow) -> None:
    row.status = Status.BLACKLISTED
    row.hold = Hold.USER
    row.reason = "by the user"
    row.due = None


def make_seed(row: PageRow, via: Via) -> bool:
    """Return False if it stays out. A search result does not override the decider's blacklist."""
    if row.hold == Hold.USER or (via in FOUND_SEED_VIAS and row.status == Status.BLACKLISTED):
        return False
    row.seed = True
    row.depth = 0
    row.distance = 0
    if row.status in _TRY_SEED_AGAIN:
        queue(row)
    return True
