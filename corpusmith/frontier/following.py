"""What a link does to the row of the URL that it leads to."""

from dataclasses import replace

from corpusmith.frontier.decider import Verdict
from corpusmith.frontier.placing import NEXT_LANE, TIMED_HOLDS, hold_until, place, queue
from corpusmith.frontier.plan import Plan
from corpusmith.stores.rows import Hold, PageRow
from corpusmith.urls.parsing import site_of, url_key
from corpusmith.values.page import (
    ANNOUNCED,
    LISTING_VIAS,
    NAMED,
    PLAIN_LINK,
    Outlink,
    Status,
    Via,
)

_COOKIE_REDIRECTS = 3


def discover(url: str, link: Outlink, parent: PageRow, verdict: Verdict, plan: Plan) -> PageRow:
    row = PageRow(0, url_key(url), url, site_of(url), link.via, parent=parent.id or None)
    row.wanted = link.extractor
    row.listed_as_of = link.modified
    row.link_rule = link.rule
    row.depth, row.distance = _position(link, parent, verdict)
    if link.via == Via.REDIRECT:
        row.seed = parent.seed
        row.redirects = parent.redirects + 1
        row.wanted = parent.wanted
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
        distance = row.distance
        released = False
    if not (released or depth < row.depth or distance < row.distance):
        return False
    if row.crawl_date is None:
        row.parent = parent.id or row.parent
    _move(row, depth, distance, released, plan)
    return True


def follow_parent(child: PageRow, parent: PageRow, plan: Plan) -> bool:
    """Pass on that a page came nearer or yielded. Return whether that changes its child."""
    step = 0 if child.via in (Via.REDIRECT, Via.NEXT_PAGE) else 1
    depth = parent.depth + step
    distance = 0 if parent.fruitful else parent.distance + step
    if depth >= child.depth and distance >= child.distance:
        return False
    _move(child, depth, distance, distance < child.distance, plan)
    return True


def _move(row: PageRow, depth: int, distance: int, release: bool, plan: Plan) -> None:
    row.depth = min(row.depth, depth)
    row.distance = min(row.distance, distance)
    if release and row.hold == Hold.DECIDER:
        row.hold = None
    if row.status == Status.HELD:
        place(row, plan)


def heed(row: PageRow, link: Outlink, parent: PageRow, plan: Plan) -> bool:
    """Apply what a page says about a known URL. Return whether that changes it."""
    if _says_nothing_new(row, link):
        return False
    before = replace(row)
    _heed_the_rule(row, link)
    reasons = _heed_the_way(row, link, parent), _heed_the_extractor(row, link, parent)
    again = _heed_the_date(row, link, plan) or any(reasons)
    if link.via == Via.NEXT_PAGE and (again or _is_due(row, plan)):
        row.via = Via.NEXT_PAGE
        row.lane = NEXT_LANE
    _lift_a_timed_hold(row, link)
    if again and row.crawl_date is not None:
        row.status = Status.QUEUED
        row.reason = ""
    place(row, plan)
    return row != before


def _says_nothing_new(row: PageRow, link: Outlink) -> bool:
    is_under_a_rule = link.rule not in (None, NAMED, ANNOUNCED)
    return is_under_a_rule or (link == PLAIN_LINK and row.link_rule in (None, NAMED))


def _heed_the_rule(row: PageRow, link: Outlink) -> None:
    """A sitemap lists all that there is, so it lifts no rule."""
    if row.link_rule != NAMED and (link.modified is None or link.rule):
        row.link_rule = link.rule


def _is_due(row: PageRow, plan: Plan) -> bool:
    return row.crawl_date is None or (row.due is not None and row.due <= plan.started)


def _lift_a_timed_hold(row: PageRow, link: Outlink) -> None:
    """An extractor or a layout that asks for a page knows better than any count."""
    if row.hold in TIMED_HOLDS and (row.wanted or row.lane == NEXT_LANE or link.rule):
        row.hold = None


def _heed_the_way(row: PageRow, link: Outlink, parent: PageRow) -> bool:
    """This and the next two return whether the page has to be fetched again."""
    row.seed = row.seed or (link.via == Via.REDIRECT and parent.seed)
    if link.with_cookie and row.redirects_to and parent.redirects < _COOKIE_REDIRECTS:
        row.redirects = parent.redirects + 1
        return True
    if link.via in LISTING_VIAS and row.via == Via.LINK:
        row.via = link.via
        row.hold = None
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


def receive_link_data(row: PageRow, cannot_recur: bool, plan: Plan) -> None:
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
        row.has_unread_link_data = True
        row.etag = None
        row.last_modified = None
    place(row, plan)
