"""When a lane is held and reopened. A lane is the URLs of one host that share a pattern.

As in `placing`, these functions change the rows that they are given and nothing else.
"""

import sys

from corpusmith.frontier.decider import Visit
from corpusmith.frontier.placing import hold_until, is_guessed
from corpusmith.frontier.plan import Plan
from corpusmith.stores.rows import Hold, HostRow, LaneRow, PageRow
from corpusmith.values.dates import DAY
from corpusmith.values.page import Doubt, Outcome, Page, Status

PATTERN_HOLD = 30 * DAY

_MISSES_TO_HOLD = 2
_HITS_A_FURTHER_MISS = 4
_MISSES_OF_A_SHAPELESS_PATTERN = 20
"""A pattern such as /* holds pages of all kinds, so a few of them say little about the rest."""
_FOREIGN_MISS = 0.01
"""A new text in another language is weak evidence: the next page may be the needle."""
_FEWEST_MISSES_THAT_LEAD_ON = 8
"""Boards within boards end after a few pages without text, and a calendar does not."""
_FEWEST_TO_OVERRULE = 3
_SCORE_MEMORY = 10
_UNDER_WAY_ON_TRIAL = 2


def gain_of(row: PageRow, visit: Visit) -> int:
    """A signature on a profile is not enough to show that a guess was wrong."""
    is_little = is_guessed(row.lane) and visit.new_sentences < _FEWEST_TO_OVERRULE
    return (0 if is_little else visit.new_sentences) or min(visit.new_records, 1)


def miss_of(row: PageRow, page: Page, visit: Visit, leads_on: bool) -> float:
    """How much a visit that gave nothing new counts towards holding its lane.

    `leads_on` is whether it has a new link that no rule holds.
    """
    if page.outcome is not Outcome.ANSWERED or not visit.first or visit.vouched_for:
        return 0
    if page.redirects_to:
        # A site's dead entries often redirect to its front page, and say nothing about the rest.
        return 0 if leads_on or row.listed_as_of is not None else 1
    if visit.new_documents and _is_in_another_language(page):
        return _FOREIGN_MISS
    return 0 if _is_inconclusive(page) else 1


def _is_in_another_language(page: Page) -> bool:
    return not page.sentences and any(sentence.rule == "language" for sentence in page.rejected)


def _is_inconclusive(page: Page) -> bool:
    """A dead link, a blank page or a broken extractor says nothing about the lane's other pages."""
    if page.opt_out or Doubt.NOT_TEXT in page.doubt:
        return False
    is_blank = Doubt.THIN in page.doubt and not (page.sentences or page.rejected)
    has_failed = page.status not in (Status.EXTRACTED, Status.UNROUTED)
    return is_blank or has_failed or bool(page.results and page.reason)


def count_request(tracked: HostRow | LaneRow, gained: int) -> None:
    tracked.requests += 1
    tracked.score += (gained - tracked.score) / min(tracked.requests, _SCORE_MEMORY)


def _allowed_misses(lane: LaneRow) -> float:
    """In a row. Its earlier hits buy it more."""
    least = _MISSES_TO_HOLD if lane.lane.strip("/*") else _MISSES_OF_A_SHAPELESS_PATTERN
    return least + lane.hits / _HITS_A_FURTHER_MISS


def needs_a_sample(lane: LaneRow, plan: Plan) -> bool:
    """One miss confirms a guess or a hold. A sample that showed nothing waits for the next run."""
    is_confirmed = (
        lane.misses >= 1 if is_guessed(lane.lane) else lane.misses > _allowed_misses(lane)
    )
    return not is_confirmed and lane.in_doubt_since < plan.started


def count_miss(lane: LaneRow, weight: float, leads_on: bool, plan: Plan) -> None:
    allowed = _allowed_misses(lane)
    lane.misses += min(weight, allowed / _FEWEST_MISSES_THAT_LEAD_ON) if leads_on else weight
    if not weight:
        lane.in_doubt_since = plan.started
    if lane.misses >= allowed and can_be_held(lane, plan):
        lane.held_until = lane.held_until or plan.started + PATTERN_HOLD


def can_be_held(lane: LaneRow, plan: Plan) -> bool:
    """The seeds, and the lanes that a profile or a layout names, never are."""
    return lane.lane.startswith("/") and plan.follow_yield


def room_in(lane: LaneRow, plan: Plan) -> int:
    """How many of its URLs may be under way. Their misses count only once they are committed."""
    if not can_be_held(lane, plan):
        return sys.maxsize
    return _UNDER_WAY_ON_TRIAL + int(max(lane.requests - 2 * lane.misses, 0))


def count_hit(lane: LaneRow) -> None:
    lane.hits = lane.hits + 1
    lane.misses = 0
    lane.held_until = None


def reopen_if_due(lane: LaneRow, plan: Plan) -> None:
    if lane.held_until and lane.held_until <= plan.started:
        lane.misses = 0
        lane.held_until = None


def hold_with_lane(row: PageRow, lane: LaneRow) -> None:
    """A held lane holds its new URLs, except those that an extractor asked for."""
    if lane.held_until and row.status == Status.QUEUED and not (row.crawl_date or row.wanted):
        hold_until(row, Hold.PATTERN, pattern_reason(lane), lane.held_until)


def pattern_reason(lane: LaneRow) -> str:
    return f"the pattern {lane.lane} keeps giving nothing"
