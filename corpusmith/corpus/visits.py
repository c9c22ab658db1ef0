"""What a visit, a capture or a rebuild changes in a page's row."""

import time

from corpusmith.corpus.examine import Entry
from corpusmith.frontier.plan import Plan
from corpusmith.frontier.schedule import Harvest
from corpusmith.page import Outcome, Status, Via
from corpusmith.stores.rows import Hold, PageRow
from corpusmith.urls import url_key

# Prose in another language is weak evidence against a pattern: the next page may be the needle.
_FOREIGN_STRIKE = 0.1


def record_visit(row: PageRow, entry: Entry, plan: Plan) -> None:
    page, leased = entry.page, entry.ticket.row
    if page.outcome is Outcome.DECLINED:
        if row.status == Status.QUEUED:
            row.status, row.hold, row.reason = Status.HELD, Hold.DECIDER, page.reason
        row.due = None if row.hold else time.time()
        return
    if page.outcome is Outcome.RETRY:
        row.failures += 1
        row.reason, row.due = f"will be retried: {page.reason}", float(row.failures)
        return
    row.crawl_date, row.hold, row.lane = page.crawl_date.timestamp(), None, ""
    if page.outcome is Outcome.PASSING_FAILURE:
        row.status, row.reason, row.failures = page.status, page.reason, row.failures + 1
        row.etag = row.last_modified = None
    else:
        row.failures, row.interval = 0, entry.verdict.revisit_days
        if page.status == Status.EXTRACTED:
            row.redirects = min(row.redirects, 1)  # It may take a new session id on each visit.
        if page.outcome is Outcome.UNCHANGED:
            row.status = Status.EXTRACTED if row.status == Status.QUEUED else row.status
            row.reason = "" if row.reason.startswith("will be retried") else row.reason
        else:
            _take_result(row, entry)
            # A validator promises that the stored result is good, so a failure leaves none.
            good = page.status == Status.EXTRACTED and not page.reason
            row.etag, row.last_modified = (page.etag, page.last_modified) if good else (None, None)
        _take_verdict(row, entry, plan)
    _follow_redirect_to_itself(row, entry, plan)
    if row.wanted != leased.wanted and row.wanted not in page.results:
        row.status, row.reason, row.etag, row.last_modified = Status.QUEUED, "", None, None
    plan.place(row)


def _follow_redirect_to_itself(row: PageRow, entry: Entry, plan: Plan) -> None:
    """Fetch the spelling that the site insists on, such as one with a session id."""
    page = entry.page
    for url, lead in page.links.items():
        if lead.via == Via.REDIRECT and lead.spelling and url_key(url) == row.key:
            if lead.spelling == row.url or row.redirects >= plan.max_redirects:
                row.status, row.reason = Status.FAILED, "it redirects in a loop"
            else:
                row.url, row.status, row.redirects = lead.spelling, Status.QUEUED, row.redirects + 1
                row.interval, row.verdict = None, ""


def record_rebuild(row: PageRow, entry: Entry, plan: Plan) -> None:
    """Also takes a capture's first result. Neither is a visit, so the schedule stays."""
    page = entry.page
    if row.capture_of is not None:
        _take_result(row, entry)
    elif (
        page.crawl_date.timestamp() >= (row.crawl_date or 0) - 1e-3
        or row.status == Status.EXTRACTED
    ):
        stays_barren = row.status == Status.BLACKLISTED and not (entry.sentences or entry.outputs)
        if not (stays_barren and page.status == Status.EXTRACTED):
            _take_result(row, entry)
            row.fruitful = row.fruitful or entry.verdict.fruitful
            plan.place(row)


def _take_result(row: PageRow, entry: Entry) -> None:
    page = entry.page
    row.status, row.reason = page.status, page.reason
    if page.results or page.status in (Status.EXTRACTED, Status.UNROUTED):
        row.extractor, row.route, row.title = page.extractor, page.route, page.title
    if row.capture_of is None and page.status == Status.EXTRACTED:
        row.digest, row.listing = entry.output_digest(), page.outcome is Outcome.LISTING


def _take_verdict(row: PageRow, entry: Entry, plan: Plan) -> None:
    verdict = entry.verdict
    action = "follow its links" if verdict.follow else "hold its links"
    row.verdict = f"{action}: {verdict.reason}" if verdict.reason else action
    row.fruitful = row.fruitful or verdict.fruitful or row.listing
    if verdict.blacklist and not (row.listing or plan.sites.has_patterns(row.url)):
        row.status, row.reason = Status.BLACKLISTED, verdict.reason or "by the decider"
        row.verdict = f"blacklist it: {verdict.reason}"


def harvest_of(row: PageRow, entry: Entry) -> Harvest:
    assert entry.visit
    gain = entry.visit.new_sentences or min(entry.visit.new_records, 1)
    return Harvest(row.host, row.lane, gain, 0 if gain else _strike(entry), entry.ticket.rest_until)


def _strike(entry: Entry) -> float:
    """How much a visit that gave nothing new counts towards holding its URL pattern."""
    page = entry.page
    if page.outcome is not Outcome.ANSWERED or not (entry.visit and entry.visit.first):
        return 0
    # These say that an extractor needs mending or that the text is elsewhere.
    redirects = any(lead.via == Via.REDIRECT for lead in page.links.values())
    if page.status in (Status.UNKNOWN_SCHEMA, Status.INVALID) or (page.results and page.reason):
        return 0
    if entry.visit.vouched_for or page.http_status in (401, 403):
        return 0
    if page.status == Status.BLOCKED or (redirects and entry.visit.new_links):
        return 0
    foreign = any(sentence.rule == "language" for sentence in page.rejected)
    return _FOREIGN_STRIKE if foreign and not page.sentences else 1
