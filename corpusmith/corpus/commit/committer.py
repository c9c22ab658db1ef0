"""Commit a batch of pages, with all that they gave, in one transaction."""

from collections import Counter
from collections.abc import Container, Sequence
from dataclasses import dataclass, field, replace

from corpusmith.corpus.commit.entries import Entry
from corpusmith.corpus.commit.keeping_out import keep_out
from corpusmith.corpus.commit.novelty import Examiner
from corpusmith.corpus.commit.storing import (
    is_rebuild_of,
    spare_the_stored_version,
    store_pages,
    stored_texts,
)
from corpusmith.corpus.commit.visits import record_visits
from corpusmith.corpus.editing import Edit
from corpusmith.corpus.first_look import is_unread
from corpusmith.corpus.forget.opt_outs import apply_opt_outs
from corpusmith.corpus.keeping import Keeping
from corpusmith.frontier.leases import confirm_leases
from corpusmith.frontier.plan import Plan
from corpusmith.frontier.schedule import Schedule
from corpusmith.frontier.tickets import Purpose
from corpusmith.layouts import SiteKnowledge
from corpusmith.page import Outcome, Status, Via
from corpusmith.stores.base import Store
from corpusmith.stores.rows import Hold, HostRow
from corpusmith.urls.parsing import url_key


@dataclass
class Receipt:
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

    def count(self, batch: Sequence[Entry], read_before: Container[int], new: Counter[int]) -> None:
        requested = [e for e in batch if e.is_visit and e.page.outcome is not Outcome.DECLINED]
        self.requests = len(requested)
        self.requests_with_text = sum(new[entry.row.id] > 0 for entry in requested)
        self.statuses.update(str(entry.row.status) for entry in batch if _is_final(entry))
        self.opt_outs.update(e.page.opt_out.kind for e in batch if e.page.opt_out)
        failed = (e for e in batch if e.is_rebuild and e.page.status == Status.FAILED)
        self.not_rebuilt = sum(entry.row.id in read_before for entry in failed)


@dataclass(frozen=True)
class Committer:
    plan: Plan
    keeping: Keeping
    examiner: Examiner
    crawler: str = ""

    def commit(self, store: Store, entries: Sequence[Entry]) -> Receipt:
        """Call this in a transaction. It may be run again on the same entries after a conflict."""
        receipt, schedule = Receipt(), Schedule(store, self.plan)
        writer = self.crawler if store.shared else ""
        withdrawn = apply_opt_outs(store, entries, self.keeping, writer)
        batch, known_items = self._with_current_rows(store, schedule, entries)
        stored = stored_texts(store, batch)
        # Another crawler may have fetched a page anew while it was being read again.
        batch = [
            entry
            for entry in batch
            if not entry.ticket.is_second_reading or is_rebuild_of(entry, stored.get(entry.row.id))
        ]
        for entry in batch:
            spare_the_stored_version(entry, stored.get(entry.row.id))
        keep_out(store, batch, schedule.blacklist, self.keeping.opt_outs)
        edit = Edit(store, self.keeping, writer)
        self.examiner.examine(batch, edit, schedule)

        receipt.sites = store_pages(edit, batch, known_items, stored)
        record_visits(store, schedule, batch, edit.book.new)

        receipt.opt_outs = withdrawn.kinds
        receipt.count(batch, stored, edit.book.new)
        receipt.removed_sentences = withdrawn.sentences + edit.book.removed
        receipt.new_sentences, receipt.new_links = edit.book.new.total(), schedule.queued
        receipt.hosts, receipt.reordered = schedule.hosts, schedule.reordered
        return receipt

    def _with_current_rows(
        self, store: Store, schedule: Schedule, entries: Sequence[Entry]
    ) -> tuple[list[Entry], list[Entry]]:
        """Load the rows of the pages, their parents and their links. Leave out the pages that are
        forgotten, known captures, or on a host whose lease is lost. Known items come apart."""
        keys = {entry.ticket.row.key for entry in entries}
        keys.update(url_key(url) for entry in entries for url in entry.page.links)
        parents = {entry.ticket.row.parent for entry in entries} - {None}
        schedule.load([{"key": list(keys)}, {"id": list(parents)}])
        visited = {e.ticket.row.host for e in entries if e.is_visit}
        ours = confirm_leases(store, self.crawler, visited) if store.shared and visited else visited
        forbidden = schedule.blacklist.covered(entry.page.url for entry in entries)
        batch: dict[bytes, Entry] = {}
        known_items = []
        for entry in entries:
            ticket = entry.ticket
            row = schedule.get(ticket.row.key)
            if ticket.purpose is Purpose.CAPTURE:
                if row and not is_unread(row):
                    if row.via == Via.ITEM and entry.text:
                        known_items.append(replace(entry, row=row))
                    continue
                known, row = row, ticket.row.copy()
                row.id, row.failures = (known.id, known.failures) if known else (0, row.failures)
            elif entry.is_visit and ticket.row.host not in ours:
                continue
            if row and entry.page.url not in forbidden:
                entry.row, batch[row.key] = row, entry
        if new := [entry.row for entry in batch.values() if not entry.row.id]:
            for row, number in zip(new, store.reserve_ids(len(new)), strict=True):
                row.id = number
        return list(batch.values()), known_items


def _is_final(entry: Entry) -> bool:
    """Whether the page has its status for this run. A revisit record may get its body yet."""
    is_put_off = entry.page.outcome in (Outcome.RETRY, Outcome.DECLINED)
    return not (is_put_off or entry.ticket.is_second_reading) and entry.row.hold != Hold.ORIGINAL
