"""The frontier's part of a commit: record the visits, and queue the links of live pages."""

from collections.abc import Mapping, Sequence

from corpusmith.corpus.commit.answers import record_replay, record_visit
from corpusmith.corpus.commit.cargo import deliver, plan_deliveries
from corpusmith.corpus.commit.entries import Entry
from corpusmith.frontier import lane_policy
from corpusmith.frontier.schedule import RequestYield, Schedule
from corpusmith.page import Outcome
from corpusmith.stores.base import Store
from corpusmith.stores.rows import VisitRow


def record_visits(
    store: Store, schedule: Schedule, batch: Sequence[Entry], gained: Mapping[int, int]
) -> None:
    """`gained` has the new sentences by page."""
    requested = [e for e in batch if e.is_visit and e.page.outcome is not Outcome.DECLINED]
    store.put([_visit_row(entry, gained[entry.row.id]) for entry in requested])
    for entry in requested:
        schedule.count(_yield_of(entry))
    for entry in batch:
        if entry.is_visit:
            record_visit(entry, schedule.plan)
        elif not entry.ticket.is_second_reading:
            record_replay(entry, schedule.plan)
        schedule.save(entry.row)
    live = [entry for entry in batch if entry.is_live]
    for entry in live:
        schedule.add_links(entry.row, entry.page.links, entry.verdict)
    schedule.credit_parents([entry.row for entry in live if entry.verdict.fruitful])
    deliveries = plan_deliveries(store, live, schedule)
    schedule.finish()
    deliver(store, deliveries)


def _visit_row(entry: Entry, gained: int) -> VisitRow:
    page = entry.page
    status = entry.row.status if page.outcome is Outcome.UNCHANGED else page.status
    return VisitRow(entry.row.id, entry.date, status, page.reason, page.http_status, gained)


def _yield_of(entry: Entry) -> RequestYield:
    row, visit = entry.row, entry.visit
    assert visit
    gain = lane_policy.gain_of(row, visit)
    miss = 0 if gain else lane_policy.miss_of(row, entry.page, visit)
    return RequestYield((row.host, row.lane), gain, miss, entry.ticket.rest_until)
