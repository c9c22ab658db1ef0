"""Commit a batch of pages, with all that they gave, in one transaction."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from corpusmith.corpus.commit.answers import (
    note_who_is_gone,
    record_replay,
    record_visit,
    why_worse,
)
from corpusmith.corpus.commit.attempts import attempts_of
from corpusmith.corpus.commit.cargo import deliver, plan_deliveries
from corpusmith.corpus.commit.entries import Entry
from corpusmith.corpus.commit.filing import Filing
from corpusmith.corpus.commit.keeping_out import keep_out
from corpusmith.corpus.commit.novelty import Examiner
from corpusmith.corpus.commit.records import note_items, replace_outputs
from corpusmith.corpus.commit.replacing import replace_versions
from corpusmith.corpus.editing import Edit
from corpusmith.corpus.first_look import is_unread
from corpusmith.corpus.forget.opt_outs import apply_opt_outs
from corpusmith.corpus.keeping import Keeping
from corpusmith.corpus.site_knowledge import learn
from corpusmith.frontier import lane_policy
from corpusmith.frontier.following import is_guessed
from corpusmith.frontier.leases import confirm_leases
from corpusmith.frontier.plan import Plan
from corpusmith.frontier.sampling import SAMPLE
from corpusmith.frontier.schedule import RequestYield, Schedule
from corpusmith.frontier.tickets import Purpose
from corpusmith.layouts import SiteKnowledge
from corpusmith.page import Doubt, Outcome, Status, Via
from corpusmith.stores.base import Store
from corpusmith.stores.rows import (
    AttemptRow,
    BodyRow,
    Hold,
    HostRow,
    TextRow,
    VisitRow,
)
from corpusmith.stores.versions import unpack_text
from corpusmith.urls.parsing import url_key


@dataclass
class Receipt:
    statuses: Counter[str] = field(default_factory=Counter)
    opt_outs: Counter[str] = field(default_factory=Counter)
    """The pages that each kind of opt-out cost."""
    new_sentences: int = 0
    removed_sentences: int = 0
    new_links: int = 0
    not_rebuilt: int = 0
    """Pages that failed in a rebuild, and so keep what they gave before."""
    hosts: dict[str, HostRow] = field(default_factory=dict)
    reordered: set[str] = field(default_factory=set)
    sites: dict[str, SiteKnowledge] = field(default_factory=dict)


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
        stored = _stored_texts(store, batch)
        # Another crawler may have fetched a page anew while it was being read again.
        batch = [
            e
            for e in batch
            if not e.ticket.is_second_reading or _is_rebuild_of(e, stored.get(e.row.id))
        ]
        for entry in batch:
            _spare_the_stored_version(entry, stored.get(entry.row.id))
        keep_out(store, batch, schedule.blacklist, self.keeping.opt_outs)

        edit = Edit(store, self.keeping, writer)
        edit.labels.overrule(versions := [each for entry in batch for each in entry.versions])
        filing, known = Filing(edit, versions), edit.book.known(k for v in versions for k in v.kept)
        judged = [e for e in batch if e.is_live and not e.ticket.is_second_reading]
        self.examiner.examine(judged, filing, known, schedule)
        for entry in filter(_confirms_a_guess, judged):
            entry.page.skip("it is a sample, and has too little that is new")
            entry.discard_output()
        replacing = [entry for entry in batch if _replaces(entry, stored.get(entry.row.id))]
        replace_versions(edit, filing, replacing)
        _replace_texts(store, replacing)
        receipt.sites = learn(store, [(e.row, f) for e in replacing if (f := e.page.findings)])
        gone = note_who_is_gone(batch)
        replace_outputs(store, [*replacing, *gone], batch, stored, edit.tallies)
        items = [e for e in (*batch, *known_items) if e.page.visit_began]
        note_items(store, items, known_items, edit.tallies)
        edit.finish()
        _write_history(store, batch, edit.book.new)
        _reschedule(store, schedule, batch, edit.book.gains)
        edit.book.save_gains()

        receipt.opt_outs = withdrawn.kinds
        receipt.removed_sentences = withdrawn.sentences + edit.book.removed
        receipt.statuses.update(str(entry.row.status) for entry in batch if _is_final(entry))
        receipt.opt_outs.update(e.page.opt_out.kind for e in batch if e.page.opt_out)
        receipt.not_rebuilt = sum(
            e.ticket.purpose is Purpose.REBUILD and e.page.status == Status.FAILED
            for e in batch
            if e.row.id in stored
        )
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
        visited = {e.ticket.row.host for e in entries if e.ticket.purpose is Purpose.VISIT}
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
                known = {"id": row.id, "failures": row.failures} if row else {"id": 0}
                row = replace(ticket.row, **known)  # type: ignore[arg-type]
            elif ticket.purpose is Purpose.VISIT and ticket.row.host not in ours:
                continue
            if row and entry.page.url not in forbidden:
                entry.row, batch[row.key] = row, entry
        if new := [entry.row for entry in batch.values() if not entry.row.id]:
            for row, number in zip(new, store.reserve_ids(len(new)), strict=True):
                row.id = number
        return list(batch.values()), known_items


def _stored_texts(store: Store, batch: Sequence[Entry]) -> dict[int, TextRow]:
    ids = [
        e.row.id
        for e in batch
        if e.row.crawl_date is not None and e.ticket.purpose is not Purpose.CAPTURE
    ]
    return {row.id: row for row in store.find(TextRow, {"id": ids})} if ids else {}


def _spare_the_stored_version(entry: Entry, stored: TextRow | None) -> None:
    is_visit = entry.ticket.purpose is Purpose.VISIT
    if stored and is_visit and (why := why_worse(entry, unpack_text(stored.compressed))):
        gave_nothing = Doubt.EMPTY in entry.page.doubt and Doubt.OPEN_ENDED not in entry.page.doubt
        if gave_nothing and entry.page.status != Status.SKIPPED:
            # A redesign looks like this too, and `drift` has to see it.
            entry.attempts = attempts_of(entry.page, entry.row)
        entry.page.skip(f"{why}, so the stored version stays")
        entry.discard_output()


def _confirms_a_guess(entry: Entry) -> bool:
    """Such a page, a profile perhaps, would add only a signature and copies."""
    row, visit = entry.ticket.row, entry.visit
    is_a_sample = row.reason == SAMPLE and is_guessed(row.lane) and bool(entry.text)
    return is_a_sample and visit is not None and not lane_policy.gain_of(row, visit)


def _is_rebuild_of(entry: Entry, stored: TextRow | None) -> bool:
    """Whether the entry comes from the very body that gave the stored row."""
    same_date = stored is not None and stored.date == entry.date
    return same_date and entry.ticket.purpose is Purpose.REBUILD


def _replaces(entry: Entry, stored: TextRow | None) -> bool:
    """Whether the page's earlier text and output give way.

    They outlast a failed revisit and a crash, but not a rebuild that finds their own body wanting.
    """
    if entry.page.status != Status.FAILED and _is_rebuild_of(entry, stored):
        return True
    return entry.page.moved or (bool(entry.text) and entry.page.outcome is Outcome.ANSWERED)


def _is_final(entry: Entry) -> bool:
    """Whether the page has its status for this run. A revisit record may get its body yet."""
    is_put_off = entry.page.outcome in (Outcome.RETRY, Outcome.DECLINED)
    return not (is_put_off or entry.ticket.is_second_reading) and entry.row.hold != Hold.ORIGINAL


def _replace_texts(store: Store, batch: Sequence[Entry]) -> None:
    if emptied := [entry.row.id for entry in batch if not entry.text]:
        store.delete(TextRow, {"id": emptied})
    store.put([TextRow(e.row.id, e.date, e.text) for e in batch if e.text])


def _write_history(store: Store, batch: Sequence[Entry], gained: Counter[int]) -> None:
    bodies, visits, attempts = [], [], []
    for entry in batch:
        page, number, date = entry.page, entry.row.id, entry.date
        if entry.ticket.purpose is Purpose.VISIT and page.outcome is not Outcome.DECLINED:
            status = entry.row.status if page.outcome is Outcome.UNCHANGED else page.status
            visits.append(
                VisitRow(number, date, status, page.reason, page.http_status, gained[number])
            )
        if body := page.body:
            bodies.append(
                BodyRow(number, date, body.status, json.dumps(body.headers), body.compressed)
            )
        attempts += entry.attempts or attempts_of(page, entry.row)
    if rebuilt := [e for e in batch if e.ticket.purpose is Purpose.REBUILD]:
        store.delete(AttemptRow, [{"page": e.row.id, "date": e.date} for e in rebuilt])
    if bodiless := [
        entry.row.id
        for entry in batch
        if entry.page.moved or (entry.is_redacted and not entry.page.body)
    ]:
        store.delete(BodyRow, {"id": bodiless})
    for rows in (bodies, visits, attempts):
        store.put(rows)


def _reschedule(
    store: Store, schedule: Schedule, batch: Sequence[Entry], gains: Counter[int]
) -> None:
    """The batch's own pages are taken out of `gains`."""
    for entry in batch:
        entry.row.gained = max(entry.row.gained + gains.pop(entry.row.id, 0), 0)
        is_whole = (
            entry.page.body and not entry.is_redacted and entry.ticket.purpose is Purpose.VISIT
        )
        entry.row.redacted = (entry.row.redacted or entry.is_redacted) and not is_whole
        if entry.ticket.purpose is Purpose.VISIT:
            if entry.page.outcome is not Outcome.DECLINED:
                schedule.count(_yield_of(entry))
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


def _yield_of(entry: Entry) -> RequestYield:
    row, visit = entry.row, entry.visit
    assert visit
    gain = lane_policy.gain_of(row, visit)
    miss = 0 if gain else lane_policy.miss_of(row, entry.page, visit)
    return RequestYield((row.host, row.lane), gain, miss, entry.ticket.rest_until)
