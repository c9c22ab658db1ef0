"""When a lane is held and reopened. A lane is the URLs of one host that share a pattern.

As in `following`, these functions change the rows that they are given and nothing else.
"""

import sys

from corpusmith.dates import DAY
from corpusmith.frontier.decider import Visit
from corpusmith.frontier.following import hold_until, is_guessed
from corpusmith.frontier.plan import Plan
from corpusmith.page import Doubt, Outcome, Page, Status
from corpusmith.stores.rows import Hold, HostRow, LaneRow, PageRow

PATTERN_HOLD = 30 * DAY
MISSES_TO_HOLD = 20

_SCORE_MEMORY = 10
# Prose in another language is weak evidence against a pattern: the next page may be the needle.
_FOREIGN_MISS = 0.1
_FEWEST_TO_OVERRULE = 3


def gain_of(row: PageRow, visit: Visit) -> int:
    """A signature on a profile is not enough to show that a guess was wrong."""
    is_little = visit.new_sentences < max(_FEWEST_TO_OVERRULE, visit.sentences / 2)
    sentences = 0 if is_guessed(row.lane) and is_little else visit.new_sentences
    return sentences or min(visit.new_records, 1)


def miss_of(row: PageRow, page: Page, visit: Visit) -> float:
    """How much a visit that gave nothing new counts towards holding its lane."""
    if page.outcome is not Outcome.ANSWERED or not visit.first or visit.vouched_for:
        return 0
    if page.redirects_to:
        # A site's dead entries often redirect to its front page, and say nothing about the rest.
        return 0 if visit.new_links or row.listed_as_of is not None else 1
    # A dead link, an outage or a broken extractor says nothing about the lane's other pages.
    is_readable = page.status in (Status.EXTRACTED, Status.UNROUTED) or page.opt_out
    if not (is_readable or page.reason.startswith("its media type")):
        return 0
    is_foreign = any(sentence.rule == "language" for sentence in page.rejected)
    if (page.results and page.reason) or (
        Doubt.THIN in page.doubt and not page.sentences and not is_foreign
    ):
        return 0
    return _FOREIGN_MISS if is_foreign and not page.sentences else 1


def count_request(tracked: HostRow | LaneRow, gained: int) -> None:
    tracked.requests += 1
    tracked.score += (gained - tracked.score) / min(tracked.requests, _SCORE_MEMORY)


def count_miss(lane: LaneRow, weight: float, plan: Plan) -> None:
    """Each earlier hit buys a lane more patience. The lanes that a profile names are never held."""
    lane.misses += weight
    is_exhausted = lane.misses >= MISSES_TO_HOLD * (1 + lane.hits)
    if is_exhausted and lane.lane.startswith("/") and plan.follow_yield and not lane.held_until:
        lane.held_until = plan.started + PATTERN_HOLD


def room_in(lane: LaneRow, plan: Plan) -> int:
    """How many of its URLs may be under way. Their misses count only once they are committed."""
    is_on_trial = lane.lane.startswith("/") and plan.follow_yield and not lane.hits
    has_missed = lane.misses >= lane.requests / 2 and not lane.held_until
    return max(int(MISSES_TO_HOLD - lane.misses), 4) if is_on_trial and has_missed else sys.maxsize


def count_hit(lane: LaneRow) -> None:
    lane.hits, lane.misses, lane.held_until = lane.hits + 1, 0, None


def reopen_if_due(lane: LaneRow, plan: Plan) -> None:
    if lane.held_until and lane.held_until <= plan.started:
        lane.misses, lane.held_until = 0, None


def hold_with_lane(row: PageRow, lane: LaneRow) -> None:
    """A held lane holds its new URLs, except those that an extractor asked for."""
    if lane.held_until and row.status == Status.QUEUED and not (row.crawl_date or row.wanted):
        hold_until(row, Hold.PATTERN, pattern_reason(lane), lane.held_until)


def pattern_reason(lane: LaneRow) -> str:
    return f"the pattern {lane.lane} keeps giving nothing"
