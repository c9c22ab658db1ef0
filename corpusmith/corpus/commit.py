"""Commit a batch of pages, with all that they gave, in one transaction."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from corpusmith.corpus.examine import Entry
from corpusmith.corpus.packing import Content, output_tallies
from corpusmith.corpus.rebuilding import revise_sentences
from corpusmith.corpus.sentences import SentenceBook
from corpusmith.corpus.tallies import add_to_tallies
from corpusmith.corpus.visits import harvest_of, record_rebuild, record_visit
from corpusmith.dates import DAY
from corpusmith.frontier.blacklist import banned
from corpusmith.frontier.leases import confirm_leases
from corpusmith.frontier.plan import Plan
from corpusmith.frontier.schedule import Offer, Schedule
from corpusmith.page import Outcome, Purpose, Status
from corpusmith.stores.base import Store
from corpusmith.stores.rows import (
    AttemptRow,
    BodyRow,
    ContentRow,
    Hold,
    HostRow,
    OutputRow,
    PageRow,
    VisitRow,
)

Batch = list[tuple[Entry, PageRow]]


@dataclass(frozen=True)
class Terms:
    """The settings that a commit depends on."""

    crawler: str = ""
    languages: Sequence[str] = ()
    min_probability: float = 0
    boilerplate_pages: int = 10

    def is_wanted(self, language: str, probability: float) -> bool:
        return language in (self.languages or [language]) and probability >= self.min_probability


@dataclass
class Receipt:
    statuses: Counter[str] = field(default_factory=Counter)
    new_sentences: int = 0
    removed_sentences: int = 0
    new_links: int = 0
    hosts: dict[str, HostRow] = field(default_factory=dict)
    reordered: set[str] = field(default_factory=set)


def commit(store: Store, entries: Sequence[Entry], plan: Plan, terms: Terms) -> Receipt:
    """Call this in a transaction. It leaves `entries` as they are, so that it can be run again."""
    tallies = Counter[str]()
    book = SentenceBook(store, tallies, terms.boilerplate_pages)
    batch = _rows_of(store, entries, terms.crawler)
    stored = {row.id: row for row in store.find(ContentRow, {"id": [row.id for _, row in batch]})}
    replacing = [(entry, row) for entry, row in batch if _replaces(entry, stored.get(row.id))]
    old = {
        row.id: Content.unpack(stored[row.id].compressed)
        for _, row in replacing
        if row.id in stored
    }
    rebuilt = {row.id for entry, row in replacing if entry.ticket.purpose is Purpose.REBUILD}
    removed = 0
    for entry, row in replacing:
        if row.id in rebuilt:
            before = old[row.id] if _is_rebuild_of(entry, stored.get(row.id)) else None
            removed += revise_sentences(store, book, row, before, entry.sentences, terms.is_wanted)
    gained = book.add(
        [(row, e.page.crawl_date.timestamp(), e.sentences) for e, row in replacing], rebuilt
    )
    _replace_contents(store, replacing, old, tallies)
    _replace_outputs(store, replacing, tallies)
    _write_history(store, batch, gained)
    schedule = _reschedule(store, batch, gained, plan)
    add_to_tallies(store, tallies, terms.crawler if store.shared else "")
    finished = (row for e, row in batch if e.page.outcome not in (Outcome.RETRY, Outcome.DECLINED))
    statuses = Counter(str(row.status) for row in finished)
    return Receipt(
        statuses, gained.total(), removed, schedule.queued, schedule.hosts, schedule.reordered
    )


def _rows_of(store: Store, entries: Sequence[Entry], crawler: str) -> Batch:
    """Pair entries with their current rows, leaving out those that must not be written."""
    keys = [entry.ticket.row.key for entry in entries]
    rows = {row.key: row for row in store.find(PageRow, {"key": keys})}
    visited = {entry.ticket.row.host for entry in entries if entry.ticket.purpose is Purpose.VISIT}
    ours = confirm_leases(store, crawler, visited) if store.shared else visited
    forbidden = banned(store, [entry.page.url for entry in entries])
    batch: dict[bytes, tuple[Entry, PageRow]] = {}
    for entry in entries:
        ticket = entry.ticket
        row = rows.get(ticket.row.key)
        if ticket.purpose is Purpose.CAPTURE:
            if row is None or row.hold == Hold.ORIGINAL or row.was_unreadable:
                row = replace(ticket.row, id=row.id if row else 0)
            else:
                continue
        elif ticket.purpose is Purpose.VISIT and ticket.row.host not in ours:
            continue
        if row and entry.page.url not in forbidden:
            batch[row.key] = entry, row
    if new := [row for _, row in batch.values() if not row.id]:
        for row, number in zip(new, store.reserve_ids(len(new)), strict=True):
            row.id = number
    return list(batch.values())


def _is_rebuild_of(entry: Entry, stored: ContentRow | OutputRow | None) -> bool:
    """Whether the entry comes from the very body that gave the stored row."""
    same_date = stored is not None and stored.date == entry.page.crawl_date.timestamp()
    return same_date and entry.ticket.purpose is Purpose.REBUILD


def _replaces(entry: Entry, stored: ContentRow | None) -> bool:
    """Whether the page's earlier text and output give way.

    They outlast a failed revisit and a crash, but not a rebuild that finds their own body wanting.
    """
    if entry.page.status != Status.FAILED and _is_rebuild_of(entry, stored):
        return True
    return entry.page.withdrawn or (bool(entry.content) and entry.page.outcome is Outcome.ANSWERED)


def _replace_contents(
    store: Store, batch: Batch, old: dict[int, Content], tallies: Counter[str]
) -> None:
    for content in old.values():
        tallies.subtract(content.tallies())
    for entry, _ in batch:
        tallies.update(Content("", entry.page.sentences, entry.page.rejected).tallies())
    store.delete(ContentRow, {"id": [row.id for entry, row in batch if not entry.content]})
    store.put(
        [
            ContentRow(row.id, e.page.crawl_date.timestamp(), e.content)
            for e, row in batch
            if e.content
        ]
    )


def _replace_outputs(store: Store, batch: Batch, tallies: Counter[str]) -> None:
    entries = {row.id: entry for entry, row in batch}

    def is_stale(output: OutputRow) -> bool:
        entry = entries[output.page]
        result = entry.page.results.get(output.extractor, Status.EXTRACTED)
        return result == Status.EXTRACTED or (
            result != Status.FAILED and _is_rebuild_of(entry, output)
        )

    stale = list(filter(is_stale, store.find(OutputRow, {"page": list(entries)})))
    for output in stale:
        store.delete(OutputRow, {"page": output.page, "extractor": output.extractor})
    fresh = [replace(output, page=row.id) for entry, row in batch for output in entry.outputs]
    store.put(fresh)
    tallies.update(output_tallies(fresh))
    tallies.subtract(output_tallies(stale))
    before, after = (
        {(o.page, o.statements) for o in rows if o.statements} for rows in (stale, fresh)
    )
    tallies["graph changes"] += before != after


def _write_history(store: Store, batch: Batch, gained: Counter[int]) -> None:
    bodies, visits, attempts = [], [], []
    for entry, row in batch:
        page, date = entry.page, entry.page.crawl_date.timestamp()
        if entry.ticket.purpose is Purpose.REBUILD:
            store.delete(AttemptRow, {"page": row.id, "date": date})
        elif entry.ticket.purpose is Purpose.VISIT and page.outcome is not Outcome.DECLINED:
            status = row.status if page.outcome is Outcome.UNCHANGED else page.status
            visits.append(
                VisitRow(row.id, date, status, page.reason, page.http_status, gained[row.id])
            )
        if body := page.body:
            bodies.append(
                BodyRow(row.id, date, body.status, json.dumps(body.headers), body.compressed)
            )
        attempts += [
            AttemptRow(row.id, date, n, int(date // DAY), s) for n, s in page.results.items()
        ]
    store.delete(BodyRow, {"id": [row.id for entry, row in batch if entry.page.withdrawn]})
    for rows in (bodies, visits, attempts):
        store.put(rows)


def _reschedule(store: Store, batch: Batch, gained: Counter[int], plan: Plan) -> Schedule:
    schedule, harvests = Schedule(store, plan), []
    for entry, row in batch:
        row.gained += gained[row.id]
        if entry.ticket.purpose is Purpose.VISIT:
            if entry.page.outcome is not Outcome.DECLINED:
                harvests.append(harvest_of(row, entry))
            record_visit(row, entry, plan)
        else:
            record_rebuild(row, entry, plan)
    schedule.save([row for _, row in batch])
    live = [(entry, row) for entry, row in batch if row.capture_of is None]
    schedule.offer([Offer(row, entry.page.links, entry.verdict) for entry, row in live])
    schedule.record(harvests)
    for voucher in filter(None, (entry.voucher for entry, _ in live)):
        store.update(PageRow, {"id": voucher.id}, {"vouched": voucher.vouched})
    schedule.credit([row for entry, row in live if entry.verdict.fruitful])
    schedule.finish()
    return schedule
