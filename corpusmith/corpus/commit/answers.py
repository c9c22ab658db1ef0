"""What an answer changes in its page's row, and whether it may replace the stored version."""

import time
from collections.abc import Sequence

from corpusmith.corpus.commit.entries import BatchEntry
from corpusmith.frontier import placing, visiting
from corpusmith.frontier.plan import Plan
from corpusmith.values.lines import is_a_stub_of, paragraphs_of
from corpusmith.values.page import Doubt, Outcome, Status


def why_worse(entry: BatchEntry, old: str) -> str | None:
    """Say what makes the answer to a revisit look like an accident, if anything does."""
    page = entry.page
    if page.opt_out or (page.body is None and not entry.text):
        return None
    if page.status == Status.SKIPPED:
        return page.reason
    return _why_incomplete(entry, old) or _why_an_error_page(entry, old)


def _why_incomplete(entry: BatchEntry, old: str) -> str | None:
    page = entry.page
    if Doubt.OPEN_ENDED in page.doubt and len(page.text) < len(old):
        return "it seems to be cut off"
    has_records_and_links = entry.row.digest and page.links
    if Doubt.EMPTY in page.doubt and old and not has_records_and_links:
        return "it has lost all its text"
    if entry.is_only_an_article and is_a_stub_of(page.text, old):
        return "it has only the beginning of its text"
    return None


def _why_an_error_page(entry: BatchEntry, old: str) -> str | None:
    page = entry.page
    if Doubt.THIN not in page.doubt or (page.title and page.title == entry.row.title):
        return None
    is_unrelated = set(paragraphs_of(old)).isdisjoint(paragraphs_of(page.text))
    if old and is_unrelated and len(page.text) < len(old) / 2:
        return "it looks like an error page"
    return "it is blank" if entry.row.title and not (page.title or page.text) else None


def note_who_is_gone(entries: Sequence[BatchEntry]) -> list[BatchEntry]:
    """Return the pages that have just gone: with a 410, or a second 404 in a row.

    Call this before their rows take the new answers.
    """
    gone = []
    for entry in entries:
        row = entry.row
        code = entry.page.http_status
        if not entry.is_visit:
            # A rebuild reads the body from before the page went.
            entry.outputs = [] if row.gone else entry.outputs
        elif code == 410 or code == row.http_status == 404:
            if not row.gone:
                gone.append(entry)
            row.gone = True
            row.digest = None
        elif entry.text:
            row.gone = False
    return gone


def record_visit(entry: BatchEntry, plan: Plan) -> None:
    row = entry.row
    page = entry.page
    if page.outcome in (Outcome.DECLINED, Outcome.RETRY):
        visiting.put_off(row, page, plan, time.time())
        return
    if page.outcome is Outcome.UNCHANGED:
        row.status = Status.EXTRACTED if row.status == Status.QUEUED else row.status
        row.reason = "" if row.failures else row.reason
    elif page.outcome is Outcome.PASSING_FAILURE:
        row.status = page.status
        row.reason = page.reason
        row.etag = None
        row.last_modified = None
    else:
        _take_result(entry)
        # A validator promises that the stored result is good, so a failure leaves none.
        is_good = page.status == Status.EXTRACTED and not page.reason
        row.etag, row.last_modified = (page.etag, page.last_modified) if is_good else (None, None)
        row.input_digest = page.input_digest if is_good else None
    visiting.finish_visit(row, page, entry.verdict, entry.ticket.row, plan)


def record_replay(entry: BatchEntry, plan: Plan) -> None:
    """A capture's first result, or a rebuild. Neither is a visit, so the schedule stays."""
    row = entry.row
    page = entry.page
    if not entry.is_live:
        _take_result(entry)
        row.failures = row.failures + 1 if page.status == Status.FAILED else 0
        return
    is_latest = entry.date >= (row.crawl_date or 0) - 1e-3 or row.status == Status.EXTRACTED
    if is_latest and not (row.status == Status.BLACKLISTED and entry.gave_nothing):
        _take_result(entry)
        row.fruitful = row.fruitful or entry.verdict.fruitful
        placing.place(row, plan)


def _take_result(entry: BatchEntry) -> None:
    row = entry.row
    page = entry.page
    row.status = page.status
    row.reason = page.reason
    row.redirects_to = page.redirects_to
    row.opt_out = page.opt_out.kind if page.opt_out else None
    row.http_status = page.http_status
    row.passed_over = False
    if page.results or page.status in (Status.EXTRACTED, Status.UNROUTED):
        row.extractor = page.extractor
        row.route = page.route
        row.title = page.title
        row.tdm_allowed = page.tdm_allowed
    if entry.is_live and page.status == Status.EXTRACTED:
        row.digest = entry.output_digest()
        row.listing = page.outcome is Outcome.LISTING
