"""Keep the data that links carry, until and after their pages are fetched."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from corpusmith.corpus.commit.entries import BatchEntry
from corpusmith.frontier import following
from corpusmith.frontier.schedule import Schedule
from corpusmith.stores.base import Store
from corpusmith.stores.rows import LinkDataRow, PageRow
from corpusmith.urls.parsing import url_key
from corpusmith.values.page import Status, Via


class Delivery(NamedTuple):
    """What one page now sends to another."""

    target: PageRow
    source: int
    loads: str
    """One on each line. It is empty if the page no longer sends any."""


def link_data_of(store: Store, page: int) -> list[str]:
    rows = store.find(LinkDataRow, {"page": page}, "source")
    return list(dict.fromkeys(load for row in rows for load in row.loads.split("\n")))


def plan_deliveries(
    store: Store, entries: Sequence[BatchEntry], schedule: Schedule
) -> list[Delivery]:
    """Call this once the entries' links are added. A target whose data changes becomes due."""
    sources = list(filter(_may_send, entries))
    stored = store.find(LinkDataRow, {"source": [entry.row.id for entry in sources]})
    before = {(row.page, row.source): row.loads for row in stored}
    deliveries: list[Delivery] = []
    for entry in sources:
        for delivery in _sent_by(store, entry, schedule):
            earlier = before.pop((delivery.target.id, entry.row.id), None)
            if delivery.loads != earlier:
                # A source is new only once, and one that is sent nothing is fetched once a run.
                cannot_recur = earlier is None or not entry.row.cargo_version
                following.receive_link_data(delivery.target, cannot_recur, schedule.plan)
                deliveries.append(delivery)
    deliveries += _taken_back(before, schedule)
    for delivery in deliveries:
        schedule.save(delivery.target)
    return deliveries


def _sent_by(store: Store, entry: BatchEntry, schedule: Schedule) -> Iterator[Delivery]:
    for url, link in entry.page.links.items():
        is_passed_on = link.via == Via.REDIRECT and entry.row.cargo_version
        loads = "\n".join(link_data_of(store, entry.row.id) if is_passed_on else link.link_data)
        if loads and (target := schedule.get(url_key(url))) and target is not entry.row:
            yield Delivery(target, entry.row.id, loads)


def _taken_back(ended: Collection[tuple[int, int]], schedule: Schedule) -> Iterator[Delivery]:
    """`ended` has the ids of each target and its source."""
    targets = {row.id: row for row in schedule.load({"id": [page for page, _ in ended]})}
    for page, source in ended:
        if target := targets.get(page):
            following.receive_link_data(target, False, schedule.plan)
            yield Delivery(target, source, "")


def _may_send(entry: BatchEntry) -> bool:
    """Whether its links now stand for all that it sends. A failure takes nothing back."""
    page = entry.page
    is_forwarding = bool(page.redirects_to and entry.row.cargo_version)
    has_own_extractor = page.extractor not in ("", "text")
    return is_forwarding or (has_own_extractor and Status.EXTRACTED in page.results.values())


def deliver(store: Store, deliveries: Sequence[Delivery]) -> None:
    """Call this once the targets have their ids."""
    rows = [LinkDataRow(target.id, source, loads) for target, source, loads in deliveries]
    store.delete(
        LinkDataRow, [{"page": row.page, "source": row.source} for row in rows if not row.loads]
    )
    store.put([row for row in rows if row.loads])
