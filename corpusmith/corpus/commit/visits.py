"""The frontier's part of a commit: record the visits, and queue the links of live pages."""

from collections.abc import Mapping, Sequence

from corpusmith.corpus.commit.answers import record_replay, record_visit
from corpusmith.corpus.commit.entries import BatchEntry
from corpusmith.corpus.commit.link_data import deliver, plan_deliveries
from corpusmith.frontier import lane_policy
from corpusmith.frontier.schedule import RequestYield, Schedule
from corpusmith.stores.base import Store
from corpusmith.stores.rows import PageRow, VisitRow
from corpusmith.urls.threads import place_of
from corpusmith.values.page import ANNOUNCED, NAMED, Outcome, Outlink, Via


def record_visits(
    store: Store, schedule: Schedule, batch: Sequence[BatchEntry], gained: Mapping[int, int]
) -> None:
    """`gained` has the new sentences by page."""
    requested = [(entry, entry.row.copy()) for entry in batch if entry.was_requested]
    store.put([_visit_row(entry, gained[entry.row.id]) for entry, _ in requested])
    for entry in batch:
        _record(entry, schedule)
    live = [entry for entry in batch if entry.is_live]
    leading_on = _add_links(live, schedule)
    for entry, before in requested:
        schedule.count(_yield_of(entry, before, entry.row.id in leading_on))
    schedule.credit_parents([entry.row for entry in live if entry.verdict.fruitful])
    deliveries = plan_deliveries(store, live, schedule)
    schedule.finish()
    deliver(store, deliveries)


def _record(entry: BatchEntry, schedule: Schedule) -> None:
    if entry.is_visit:
        record_visit(entry, schedule.plan)
    elif not entry.ticket.is_second_reading:
        record_replay(entry, schedule.plan)
    schedule.save(entry.row)


def _add_links(entries: Sequence[BatchEntry], schedule: Schedule) -> set[int]:
    """Return the ids of the pages that lead on."""
    return {
        entry.row.id
        for entry in entries
        if schedule.add_links(entry.row, _links_of(entry), entry.verdict)
    }


def _visit_row(entry: BatchEntry, gained: int) -> VisitRow:
    page = entry.page
    status = entry.row.status if page.outcome is Outcome.UNCHANGED else page.status
    return VisitRow(entry.row.id, entry.date, status, page.reason, page.http_status, gained)


def _links_of(entry: BatchEntry) -> Mapping[str, Outlink]:
    """With what only the page's history shows about them."""
    page = entry.page
    row = entry.ticket.row
    if page.outcome is Outcome.LISTING and (row.seed or (row.via == Via.FEED and row.crawl_date)):
        # Its link to a new post may be the only sign that a thread has grown.
        return {url: link._replace(rule=ANNOUNCED) for url, link in page.links.items()}
    if not (page.findings and row.link_rule == NAMED and row.listed_as_of):
        return page.links
    # A thread's new posts are on its last pages. For the others any early date will do.
    further = page.links.keys() & {*page.pager, page.findings.next_page}
    pages = sorted(further, key=lambda url: place_of(url).page)
    dates = dict.fromkeys(pages, 1.0) | dict.fromkeys(pages[-2:], row.listed_as_of)
    return page.links | {
        url: page.links[url]._replace(modified=date) for url, date in dates.items()
    }


def _yield_of(entry: BatchEntry, row: PageRow, leads_on: bool) -> RequestYield:
    """`row` is the page's own from before the visit."""
    assert entry.visit
    gain = lane_policy.gain_of(row, entry.visit)
    miss = 0 if gain else lane_policy.miss_of(row, entry.page, entry.visit, leads_on)
    return RequestYield((row.host, row.lane), gain, miss, leads_on, entry.ticket.rest_until)
