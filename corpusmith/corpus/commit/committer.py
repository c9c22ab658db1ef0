"""Commit a batch of pages, with all that they gave, in one transaction."""

from collections import Counter
from collections.abc import Container, Sequence
from dataclasses import dataclass, field, replace

from corpusmith.corpus.commit.entries import BatchEntry
from corpusmith.corpus.commit.keeping_out import keep_out
from corpusmith.corpus.commit.novelty import NoveltyCheck
from corpusmith.corpus.commit.storing import (
    is_rebuild_of,
    spare_the_stored_version,
    store_pages,
    stored_texts,
)
from corpusmith.corpus.commit.visits import record_visits
from corpusmith.corpus.edit.editing import Edit
from corpusmith.corpus.forget.opt_outs import apply_opt_outs
from corpusmith.corpus.runs.first_look import is_unread
from corpusmith.corpus.runs.keep_settings import KeepSettings
from corpusmith.frontier.leases import confirm_leases
from corpusmith.frontier.plan import Plan
from corpusmith.frontier.schedule import Schedule
from corpusmith.frontier.tickets import Purpose
from corpusmith.stores.base import Store
from corpusmith.stores.rows import Hold, HostRow, PageRow
from corpusmith.urls.parsing import url_key
from corpusmith.values.layouts import SiteKnowledge
from corpusmith.values.page import Outcome, Status, Via


@dataclass
class Receipt:
    """What one commit did."""

    statuses: Counter[str] = field(default_factory=Counter)
    opt_outs: Counter[str] = field(default_factory=Counter)
    """The pages that each kind of opt-out cost."""
    new_sentences: int = 0
    removed_sentences: int = 0
    new_links: int = 0
    requests: int = 0
    requests_with_text: int = 0
    """Those that gave a new sentence."""
    not_rebuilt: int = 0
    """Pages that failed in a rebuild, and so keep what they gave before."""
    hosts: dict[str, HostRow] = field(default_factory=dict)
    reordered: set[str] = field(default_factory=set)
    sites: dict[str, SiteKnowledge] = field(default_factory=dict)

    def count(
        self, batch: Sequence[BatchEntry], read_before: Container[int], new: Counter[int]
    ) -> None:
        """`new` has the new sentences by page."""
        for entry in batch:
            self.requests += entry.was_requested
            self.requests_with_text += entry.was_requested and new[entry.row.id] > 0
            if _is_final(entry):
                self.statuses[str(entry.row.status)] += 1
            if entry.page.opt_out:
                self.opt_outs[entry.page.opt_out.kind] += 1
            if entry.is_rebuild and entry.page.status == Status.FAILED:
                self.not_rebuilt += entry.row.id in read_before


@dataclass(frozen=True)
class Committer:
    """Commits the batches of one crawl."""

    plan: Plan
    keep_settings: KeepSettings
    novelty_check: NoveltyCheck
    crawler: str = ""

    def commit(self, store: Store, entries: Sequence[BatchEntry]) -> Receipt:
        """Call this in a transaction. It may be run again on the same entries after a conflict."""
        receipt = Receipt()
        schedule = Schedule(store, self.plan)
        writer = self.crawler if store.shared else ""
        withdrawn = apply_opt_outs(store, entries, self.keep_settings, writer)
        _load_rows(schedule, entries)
        batch, known_items = _with_current_rows(
            schedule, self._still_ours(store, schedule, entries)
        )
        _number_new_pages(store, batch)
        stored = stored_texts(store, batch)
        # Another crawler may have fetched a page anew while it was being read again.
        batch = [
            entry
            for entry in batch
            if not entry.ticket.is_second_reading or is_rebuild_of(entry, stored.get(entry.row.id))
        ]
        for entry in batch:
            spare_the_stored_version(entry, stored.get(entry.row.id))
        keep_out(store, batch, schedule.blacklist, self.keep_settings.opt_outs)
        edit = Edit(store, self.keep_settings, writer)
        self.novelty_check.examine(batch, edit, schedule)

        receipt.sites = store_pages(edit, batch, known_items, stored)
        record_visits(store, schedule, batch, edit.sentence_table.new)

        receipt.opt_outs = withdrawn.kinds
        receipt.count(batch, stored, edit.sentence_table.new)
        receipt.removed_sentences = withdrawn.sentences + edit.sentence_table.removed
        receipt.new_sentences = edit.sentence_table.new.total()
        receipt.new_links = schedule.queued
        receipt.hosts = schedule.hosts
        receipt.reordered = schedule.reordered
        return receipt

    def _still_ours(
        self, store: Store, schedule: Schedule, entries: Sequence[BatchEntry]
    ) -> list[BatchEntry]:
        """Leave out the pages that are forgotten, and visits to a host whose lease is lost."""
        visited = {entry.ticket.row.host for entry in entries if entry.is_visit}
        ours = confirm_leases(store, self.crawler, visited) if store.shared and visited else visited
        forbidden = schedule.blacklist.covered(entry.page.url for entry in entries)
        allowed = (entry for entry in entries if entry.page.url not in forbidden)
        return [entry for entry in allowed if not entry.is_visit or entry.ticket.row.host in ours]


def _load_rows(schedule: Schedule, entries: Sequence[BatchEntry]) -> None:
    """Those of the pages, of their parents and of their links, in one call."""
    keys = {entry.ticket.row.key for entry in entries}
    keys.update(url_key(url) for entry in entries for url in entry.page.links)
    parents = {entry.ticket.row.parent for entry in entries} - {None}
    schedule.load([{"key": list(keys)}, {"id": list(parents)}])


def _with_current_rows(
    schedule: Schedule, entries: Sequence[BatchEntry]
) -> tuple[list[BatchEntry], list[BatchEntry]]:
    """The batch without the captures that the store has, and the items among those."""
    batch: dict[bytes, BatchEntry] = {}
    known_items = []
    for entry in entries:
        row = schedule.get(entry.ticket.row.key)
        if entry.ticket.purpose is Purpose.CAPTURE:
            if row and not is_unread(row):
                if row.via == Via.ITEM and entry.text:
                    known_items.append(replace(entry, row=row))
                continue
            row = _row_of_a_capture(entry.ticket.row, row)
        if row:
            entry.row, batch[row.key] = row, entry
    return list(batch.values()), known_items


def _row_of_a_capture(new: PageRow, unread: PageRow | None) -> PageRow:
    row = new.copy()
    row.id, row.failures = (unread.id, unread.failures) if unread else (0, row.failures)
    return row


def _number_new_pages(store: Store, batch: Sequence[BatchEntry]) -> None:
    if new := [entry.row for entry in batch if not entry.row.id]:
        for row, number in zip(new, store.reserve_ids(len(new)), strict=True):
            row.id = number


def _is_final(entry: BatchEntry) -> bool:
    """Whether the page has its status for this run. A revisit record may get its body yet."""
    is_put_off = entry.page.outcome in (Outcome.RETRY, Outcome.DECLINED)
    return not (is_put_off or entry.ticket.is_second_reading) and entry.row.hold != Hold.ORIGINAL
