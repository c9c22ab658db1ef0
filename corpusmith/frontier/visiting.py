"""What a request and the verdict on its answer do to the row of the URL."""

from collections.abc import Iterable

from corpusmith.frontier.decider import Candidate, Verdict
from corpusmith.frontier.placing import (
    DECIDER_HOLD,
    WAITING,
    hold_until,
    place,
    queue,
)
from corpusmith.frontier.plan import Plan
from corpusmith.stores.rows import Hold, PageRow
from corpusmith.urls.parsing import url_key
from corpusmith.values.page import (
    Outcome,
    Page,
    Status,
    Via,
)

_MOST_CREDITED_LANES = 4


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
        row.reason = f"will be retried: {page.reason}"
        row.due = 0.0
        row.failures = row.failures + 1
    elif row.status in WAITING:
        hold_until(row, Hold.DECIDER, page.reason, plan.started + DECIDER_HOLD)
    else:
        row.due = now


def finish_visit(row: PageRow, page: Page, verdict: Verdict, leased: PageRow, plan: Plan) -> None:
    """Schedule a page whose row has its new status. `leased` is the row before the request."""
    row.crawl_date = page.crawl_date.timestamp()
    row.hold = None
    row.lane = ""
    if page.outcome is Outcome.PASSING_FAILURE:
        row.failures += 1
    else:
        row.failures = 0
        row.interval = verdict.revisit_days
        row.has_unread_link_data = False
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
        row.status = Status.BLACKLISTED
        row.reason = verdict.reason or "by the decider"
        row.verdict = f"blacklist it: {verdict.reason}"


def _follow_redirect_to_itself(row: PageRow, page: Page, plan: Plan) -> None:
    """Fetch the spelling that the site insists on, such as one with a session id."""
    for url, link in page.links.items():
        if link.via == Via.REDIRECT and link.spelling and url_key(url) == row.key:
            is_futile = link.spelling == row.url and not (link.with_cookie and row.redirects < 2)
            if is_futile or row.redirects >= plan.max_redirects:
                row.status = Status.FAILED
                row.reason = "it redirects in a loop"
            else:
                row.url = link.spelling
                row.status = Status.QUEUED
                row.redirects = row.redirects + 1
                row.interval = None
                row.verdict = ""
