"""Keep the data that links carry, until and after their pages are fetched."""

from collections.abc import Sequence

from corpusmith.corpus.commit.entries import Entry
from corpusmith.frontier import following
from corpusmith.frontier.schedule import Schedule
from corpusmith.page import Status, Via
from corpusmith.stores.base import Store
from corpusmith.stores.rows import CargoRow, PageRow
from corpusmith.urls.parsing import url_key

Delivery = tuple[PageRow, int, str]
"""A target, the id of the page that links to it, and the loads. None are left if that is empty."""


def cargo_of(store: Store, page: int) -> list[str]:
    rows = store.find(CargoRow, {"page": page}, "source")
    return list(dict.fromkeys(load for row in rows for load in row.loads.split("\n")))


def plan_deliveries(store: Store, entries: Sequence[Entry], schedule: Schedule) -> list[Delivery]:
    """Call this once the entries' links are added. A target whose data changes becomes due."""
    sources = [entry for entry in entries if _may_send(entry)]
    stored = (
        store.find(CargoRow, {"source": [entry.row.id for entry in sources]}) if sources else []
    )
    before = {(row.page, row.source): row.loads for row in stored}
    deliveries: list[Delivery] = []
    for entry in sources:
        for url, link in entry.page.links.items():
            is_passed_on = link.via == Via.REDIRECT and entry.row.cargo_version
            loads = "\n".join(cargo_of(store, entry.row.id) if is_passed_on else link.cargo)
            if loads and (target := schedule.get(url_key(url))) and target is not entry.row:
                earlier = before.pop((target.id, entry.row.id), None)
                if loads != earlier:
                    # A source is new only once, and one that is sent nothing is fetched once a run.
                    cannot_recur = earlier is None or not entry.row.cargo_version
                    following.receive_cargo(target, cannot_recur, schedule.plan)
                    deliveries.append((target, entry.row.id, loads))
    targets = {row.id: row for row in schedule.load({"id": [page for page, _ in before]})}
    for page, source in before:
        if target := targets.get(page):
            following.receive_cargo(target, False, schedule.plan)
            deliveries.append((target, source, ""))
    for target, _, _ in deliveries:
        schedule.save(target)
    return deliveries


def _may_send(entry: Entry) -> bool:
    """Whether its links now stand for all that it sends. A failure takes nothing back."""
    page = entry.page
    is_forwarding = bool(page.redirects_to and entry.row.cargo_version)
    has_own_extractor = page.extractor not in ("", "text")
    return is_forwarding or (has_own_extractor and Status.EXTRACTED in page.results.values())


def deliver(store: Store, deliveries: Sequence[Delivery]) -> None:
    """Call this once the targets have their ids."""
    if gone := [{"page": t.id, "source": source} for t, source, loads in deliveries if not loads]:
        store.delete(CargoRow, [*gone])
    if rows := [
        CargoRow(target.id, source, loads) for target, source, loads in deliveries if loads
    ]:
        store.put(rows)
