"""The policy for following links: what each event does to a URL.

These functions change the rows that they are given and nothing else. `Schedule` reads and writes
the rows, and the decider judges each page.
"""

from collections.abc import Iterable
from dataclasses import replace

from corpusmith.config.file import PathPattern
from corpusmith.config.patterns import SlowPattern
from corpusmith.config.sites import lane_of
from corpusmith.dates import DAY
from corpusmith.frontier.decider import Candidate, Verdict
from corpusmith.frontier.plan import Plan
from corpusmith.frontier.url_rules import GUESSES
from corpusmith.layouts import PageKind
from corpusmith.page import (
    ANNOUNCED,
    FOUND_SEED_VIAS,
    LISTING_VIAS,
    NAMED,
    PLAIN_LINK,
    Outcome,
    Outlink,
    Page,
    Status,
    Via,
)
from corpusmith.stores.rows import Hold, PageRow
from corpusmith.urls.parsing import pattern_of, site_of, url_key
from corpusmith.urls.threads import place_of

NEXT_LANE, SEED_LANE = "next pages", "seeds"
DECIDER_HOLD = 90 * DAY

_WAITING = (Status.QUEUED, Status.HELD)
_TIMED_HOLDS = (Hold.DECIDER, Hold.PATTERN)
_TRY_SEED_AGAIN = (Status.HELD, Status.FAILED, Status.BLOCKED, Status.BLACKLISTED)
RULE = "the URL rule "
_DAYS_FOR_A_LIST, _DAYS_FOR_A_LISTED_THREAD = 7, 180
_FIRST_REST = DAY / 24
_COOKIE_REDIRECTS = 3
_MOST_CREDITED_LANES = 4


# Where a URL stands under the run's settings.


def place(row: PageRow, plan: Plan, guess_is_wrong: bool = False) -> None:
    """Set the lane, hold and due time of a live URL, and the status of one that is waiting."""
    try:
        pattern = plan.sites.pattern(row.url)
        rule = None if pattern else _rule_against(row, plan)
        limit, reason = _limit(row, plan, pattern is not None, None if guess_is_wrong else rule)
    except SlowPattern as error:
        pattern, rule, limit, reason = None, None, Hold.SITE, str(error)
    is_a_guess = rule in GUESSES and (guess_is_wrong or reason == f"{RULE}{rule}")
    row.lane = f"{pattern_of(row.url)} ({rule})" if is_a_guess else _lane(row, pattern)
    waiting = row.status in _WAITING
    if row.hold not in (*_TIMED_HOLDS, Hold.USER):
        row.hold = limit
        if waiting and (limit or row.status == Status.HELD):
            row.status, row.reason = (Status.HELD if limit else Status.QUEUED), reason
    if limit or row.hold == Hold.USER:
        row.due = None
    elif row.hold:
        row.due = row.due or plan.started + DECIDER_HOLD
    else:
        row.due = 0.0 if waiting else _next_visit(row, plan, pattern)


def _lane(row: PageRow, pattern: PathPattern | None) -> str:
    if row.via == Via.NEXT_PAGE and (row.status in _WAITING or row.lane == NEXT_LANE):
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


def is_guessed(lane: str) -> bool:
    """Whether a guess holds its URLs, for as long as none of them has yielded."""
    return lane.startswith("/") and lane.endswith(")")


def _next_visit(row: PageRow, plan: Plan, pattern: PathPattern | None) -> float | None:
    pattern_days = pattern.revisit_days if pattern else None
    if row.crawl_date is None:
        return None
    if row.has_unread_cargo:
        return row.crawl_date
    if row.status == Status.BLACKLISTED and pattern_days is None:
        return row.crawl_date + DECIDER_HOLD
    if plan.revisit_days is not None:
        return row.crawl_date + plan.revisit_days * DAY
    if row.failures:
        # Later runs try again. After six failures the wait doubles, from an hour to ten days.
        rest = _FIRST_REST * 2 ** min(row.failures - 6, 8) if row.failures >= 6 else 0
        return float(row.crawl_date + rest)
    if row.listing:
        return row.crawl_date
    days = _interval(row) if pattern_days is None else pattern_days
    return None if days is None else row.crawl_date + days * DAY


def _interval(row: PageRow) -> float | None:
    """A known forum's first lists are read often, and they say which threads have changed."""
    if row.interval is None or row.link_rule != NAMED:
        return row.interval
    if row.kind == PageKind.LISTING and place_of(row.url).page <= 1:
        return min(row.interval, _DAYS_FOR_A_LIST)
    return max(row.interval, _DAYS_FOR_A_LISTED_THREAD * bool(row.listed_as_of))


def hold_until(row: PageRow, hold: Hold, reason: str, until: float | None) -> None:
    row.status, row.hold, row.reason, row.due = Status.HELD, hold, reason, until


# What the user asks for.


def queue(row: PageRow) -> None:
    """Fetch it afresh. The next `place` holds it again if a limit excludes it."""
    row.status, row.reason, row.hold, row.due = Status.QUEUED, "", None, 0.0
    row.failures, row.etag, row.last_modified = 0, None, None


def forbid(row: PageRow) -> None:
    row.status, row.hold, row.reason, row.due = Status.BLACKLISTED, Hold.USER, "by the user", None


def make_seed(row: PageRow, via: Via) -> bool:
    """Return False if it stays out. A search result does not override the decider's blacklist."""
    if row.hold == Hold.USER or (via in FOUND_SEED_VIAS and row.status == Status.BLACKLISTED):
        return False
    row.seed, row.depth, row.distance = True, 0, 0
    if row.status in _TRY_SEED_AGAIN:
        queue(row)
    return True


# A link is seen.


def discover(url: str, link: Outlink, parent: PageRow, verdict: Verdict, plan: Plan) -> PageRow:
    row = PageRow(0, url_key(url), url, site_of(url), link.via, parent=parent.id or None)
    row.wanted, row.listed_as_of, row.link_rule = link.extractor, link.modified, link.rule
    row.depth, row.distance = _position(link, parent, verdict)
    if link.via == Via.REDIRECT:
        row.seed, row.redirects, row.wanted = parent.seed, parent.redirects + 1, parent.wanted
        row.via = parent.via if parent.via in (Via.NEXT_PAGE, *LISTING_VIAS) else Via.REDIRECT
    if not _is_followed(url, link, verdict, plan):
        hold_until(row, Hold.DECIDER, f"its parent: {verdict.reason}", None)
    place(row, plan)
    return row


def _position(link: Outlink, parent: PageRow, verdict: Verdict) -> tuple[int, int]:
    """The depth and the distance of a link."""
    if link.via == Via.REDIRECT:
        return parent.depth, parent.distance
    return parent.depth + (link.via == Via.LINK), verdict.distance


def _is_followed(url: str, link: Outlink, verdict: Verdict, plan: Plan) -> bool:
    asked_for = link.via != Via.LINK or link.extractor is not None
    return verdict.follow or asked_for or plan.sites.has_patterns(url)


def come_nearer(row: PageRow, link: Outlink, parent: PageRow, verdict: Verdict, plan: Plan) -> bool:
    """Take a better way to a known URL, which may release it. Return whether it is one."""
    depth, distance = _position(link, parent, verdict)
    released = row.hold == Hold.DECIDER and row.status == Status.HELD
    if not _is_followed(row.url, link, verdict, plan):
        distance, released = row.distance, False
    if not (released or depth < row.depth or distance < row.distance):
        return False
    if row.crawl_date is None:
        row.parent = parent.id or row.parent
    _move(row, depth, distance, released, plan)
    return True


def follow_parent(child: PageRow, parent: PageRow, plan: Plan) -> bool:
    """Pass on that a page came nearer or yielded. Return whether that changes its child."""
    step = 0 if child.via in (Via.REDIRECT, Via.NEXT_PAGE) else 1
    depth, distance = parent.depth + step, 0 if parent.fruitful else parent.distance + step
    if depth >= child.depth and distance >= child.distance:
        return False
    _move(child, depth, distance, distance < child.distance, plan)
    return True


def _move(row: PageRow, depth: int, distance: int, release: bool, plan: Plan) -> None:
    row.depth, row.distance = min(row.depth, depth), min(row.distance, distance)
    if release and row.hold == Hold.DECIDER:
        row.hold = None
    if row.status == Status.HELD:
        place(row, plan)


def heed(row: PageRow, link: Outlink, parent: PageRow, plan: Plan) -> bool:
    """Apply what a page says about a known URL. Return whether that changes it."""
    if link.rule not in (None, NAMED, ANNOUNCED) or (
        link == PLAIN_LINK and row.link_rule in (None, NAMED)
    ):
        return False
    before = replace(row)
    # A sitemap lists all that there is, so it lifts no rule.
    if link.modified is None or link.rule:
        row.link_rule = NAMED if row.link_rule == NAMED else link.rule
    reasons = _heed_the_way(row, link, parent), _heed_the_extractor(row, link, parent)
    again = _heed_the_date(row, link, plan) or any(reasons)
    is_due = row.due is not None and row.due <= plan.started
    if link.via == Via.NEXT_PAGE and (row.crawl_date is None or is_due or again):
        row.via, row.lane = Via.NEXT_PAGE, NEXT_LANE
    if row.hold in _TIMED_HOLDS and (row.wanted or row.lane == NEXT_LANE or link.rule):
        row.hold = None
    if again and row.crawl_date is not None:
        row.status, row.reason = Status.QUEUED, ""
    place(row, plan)
    return row != before


def _heed_the_way(row: PageRow, link: Outlink, parent: PageRow) -> bool:
    """This and the next two return whether the page has to be fetched again."""
    row.seed = row.seed or (link.via == Via.REDIRECT and parent.seed)
    if link.with_cookie and row.redirects_to and parent.redirects < _COOKIE_REDIRECTS:
        row.redirects = parent.redirects + 1
        return True
    if link.via in LISTING_VIAS and row.via == Via.LINK:
        row.via, row.hold = link.via, None
        return not row.listing
    return False


def _heed_the_extractor(row: PageRow, link: Outlink, parent: PageRow) -> bool:
    wanted = parent.wanted if link.via == Via.REDIRECT else link.extractor
    if row.wanted or not wanted:
        return False
    row.wanted = wanted
    if wanted in row.extractor.split(","):
        return False
    row.etag = row.last_modified = None
    return True


def _heed_the_date(row: PageRow, link: Outlink, plan: Plan) -> bool:
    is_newer = has_changed(row, link)
    if is_newer or (link.modified is not None and not row.listed_as_of):
        row.listed_as_of = link.modified
    return is_newer and (row.crawl_date or 0) < plan.started


def has_changed(row: PageRow, link: Outlink) -> bool:
    """Whether a list, a sitemap or a feed gives a later date for it than the store knows."""
    return (link.modified or 0) > (row.listed_as_of or row.crawl_date or 0)


def receive_cargo(row: PageRow, cannot_recur: bool, plan: Plan) -> None:
    """Other data must reach a page's extractor, even if the page has not changed.

    Pages that send each other ever new data would never finish. So a page that this run has
    fetched waits for the next, unless the change is one that `cannot_recur`.
    """
    row.cargo_version += 1
    if row.crawl_date is None or row.hold:
        return
    if cannot_recur or row.crawl_date < plan.started:
        queue(row)
    else:
        row.has_unread_cargo, row.etag, row.last_modified = True, None, None
    place(row, plan)


# A page is fetched.


def candidate_of(row: PageRow) -> Candidate:
    first = row.interval is None and not row.verdict
    return Candidate(row.url, row.depth, row.distance, row.seed, first, row.fruitful, row.interval)


def is_promising(row: PageRow) -> bool:
    """Whether a link to it is worth something: it yielded, or has not had its turn yet."""
    return not row.seed and (row.gained > 0 or (row.crawl_date is None and not row.hold))


def credit_listing(listing: PageRow, targets: Iterable[PageRow]) -> PageRow | None:
    """Give a page credit for a link to a good page that another page found first.

    Each target gives credit to one page of a lane, so that the links which every page of a site
    has do not keep a trap going. Return the target that gave it.
    """
    for target in targets:
        lanes = target.credited_lanes.split("\n")
        is_unused = listing.lane not in lanes and len(lanes) <= _MOST_CREDITED_LANES
        is_good = target.gained > 0 or not target.distance
        if is_good and is_unused and target.lane != listing.lane:
            target.credited_lanes += f"\n{listing.lane}"
            return target
    return None


def put_off(row: PageRow, page: Page, plan: Plan, now: float) -> None:
    """The decider declined the request, or it failed and is retried in this run."""
    if page.outcome is Outcome.RETRY:
        if row.status == Status.HELD:
            queue(row)
        row.reason, row.due, row.failures = f"will be retried: {page.reason}", 0.0, row.failures + 1
    elif row.status in _WAITING:
        hold_until(row, Hold.DECIDER, page.reason, plan.started + DECIDER_HOLD)
    else:
        row.due = now


def finish_visit(row: PageRow, page: Page, verdict: Verdict, leased: PageRow, plan: Plan) -> None:
    """Schedule a page whose row has its new status. `leased` is the row before the request."""
    row.crawl_date, row.hold, row.lane = page.crawl_date.timestamp(), None, ""
    if page.outcome is Outcome.PASSING_FAILURE:
        row.failures += 1
    else:
        row.failures, row.interval, row.has_unread_cargo = 0, verdict.revisit_days, False
        if page.status == Status.EXTRACTED:
            row.redirects = min(row.redirects, 1)  # It may take a new session id on each visit.
        _take_verdict(row, verdict, plan)
    _follow_redirect_to_itself(row, page, plan)
    has_new_extractor = row.wanted != leased.wanted and row.wanted not in page.results
    if has_new_extractor or row.cargo_version != leased.cargo_version:
        queue(row)
    place(row, plan)


def _take_verdict(row: PageRow, verdict: Verdict, plan: Plan) -> None:
    action = "follow its links" if verdict.follow else "hold its links"
    row.verdict = f"{action}: {verdict.reason}" if verdict.reason else action
    row.fruitful = row.fruitful or verdict.fruitful or row.listing
    if verdict.blacklist and not (row.listing or plan.sites.has_patterns(row.url)):
        row.status, row.reason = Status.BLACKLISTED, verdict.reason or "by the decider"
        row.verdict = f"blacklist it: {verdict.reason}"


def _follow_redirect_to_itself(row: PageRow, page: Page, plan: Plan) -> None:
    """Fetch the spelling that the site insists on, such as one with a session id."""
    for url, link in page.links.items():
        if link.via == Via.REDIRECT and link.spelling and url_key(url) == row.key:
            is_futile = link.spelling == row.url and not (link.with_cookie and row.redirects < 2)
            if is_futile or row.redirects >= plan.max_redirects:
                row.status, row.reason = Status.FAILED, "it redirects in a loop"
            else:
                row.url, row.status, row.redirects = link.spelling, Status.QUEUED, row.redirects + 1
                row.interval, row.verdict = None, ""
