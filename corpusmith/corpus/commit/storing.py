"""The corpus's part of a commit: store what the pages gave."""

import json
from collections.abc import Mapping, Sequence

from corpusmith.corpus.commit.answers import note_who_is_gone, why_worse
from corpusmith.corpus.commit.attempts import attempts_of
from corpusmith.corpus.commit.entries import BatchEntry
from corpusmith.corpus.commit.records import note_items, replace_outputs
from corpusmith.corpus.commit.replacing import replace_versions
from corpusmith.corpus.commit.site_knowledge import learn
from corpusmith.corpus.edit.editing import Edit
from corpusmith.stores.base import Store
from corpusmith.stores.rows import AttemptRow, BodyRow, TextRow
from corpusmith.stores.versions import unpack_text
from corpusmith.values.layouts import SiteKnowledge
from corpusmith.values.page import Doubt, Outcome, Status


def stored_texts(store: Store, batch: Sequence[BatchEntry]) -> dict[int, TextRow]:
    read_before = (entry for entry in batch if entry.row.crawl_date is not None)
    ids = [entry.row.id for entry in read_before if entry.is_visit or entry.is_rebuild]
    return {row.id: row for row in store.find(TextRow, {"id": ids})}


def spare_the_stored_version(entry: BatchEntry, stored: TextRow | None) -> None:
    """Discard an answer that is worse than the stored one."""
    if stored and entry.is_visit and (why := why_worse(entry, unpack_text(stored.compressed))):
        gave_nothing = Doubt.EMPTY in entry.page.doubt and Doubt.OPEN_ENDED not in entry.page.doubt
        if gave_nothing and entry.page.status != Status.SKIPPED:
            # A redesign looks like this too, and `drift` has to see it.
            entry.attempts = attempts_of(entry.page, entry.row)
        entry.page.skip(f"{why}, so the stored version stays")
        entry.discard_output()


def store_pages(
    edit: Edit,
    batch: Sequence[BatchEntry],
    known_items: Sequence[BatchEntry],
    stored: Mapping[int, TextRow],
) -> dict[str, SiteKnowledge]:
    """Finish the edit with all that the pages gave. Return what is now known of their sites."""
    store = edit.store
    replacing = [entry for entry in batch if _replaces(entry, stored.get(entry.row.id))]
    replace_versions(edit, replacing)
    _replace_texts(store, replacing)
    replace_outputs(store, [*replacing, *note_who_is_gone(batch)], batch, stored, edit.tallies)
    items = [entry for entry in (*batch, *known_items) if entry.page.visit_began]
    note_items(store, items, known_items, edit.tallies)
    edit.finish()
    _replace_bodies(store, batch)
    _replace_attempts(store, batch)
    for entry in batch:
        _note_in_its_row(entry, edit.sentence_table.new[entry.row.id])
    return learn(
        store, [(entry.row, entry.page.findings) for entry in replacing if entry.page.findings]
    )


def is_rebuild_of(entry: BatchEntry, stored: TextRow | None) -> bool:
    """Whether the entry comes from the very body that gave the stored row."""
    return entry.is_rebuild and stored is not None and stored.date == entry.date


def _replaces(entry: BatchEntry, stored: TextRow | None) -> bool:
    """Whether the page's earlier text and output give way.

    They outlast a failed revisit and a crash, but not a rebuild that finds their own body wanting.
    """
    if entry.page.status != Status.FAILED and is_rebuild_of(entry, stored):
        return True
    return entry.page.moved or (bool(entry.text) and entry.page.outcome is Outcome.ANSWERED)


def _replace_texts(store: Store, entries: Sequence[BatchEntry]) -> None:
    store.delete(TextRow, {"id": [entry.row.id for entry in entries if not entry.text]})
    store.put([TextRow(entry.row.id, entry.date, entry.text) for entry in entries if entry.text])


def _replace_attempts(store: Store, batch: Sequence[BatchEntry]) -> None:
    rebuilt = (entry for entry in batch if entry.is_rebuild)
    store.delete(AttemptRow, [{"page": entry.row.id, "date": entry.date} for entry in rebuilt])
    store.put(
        [row for entry in batch for row in entry.attempts or attempts_of(entry.page, entry.row)]
    )


def _replace_bodies(store: Store, batch: Sequence[BatchEntry]) -> None:
    store.delete(
        BodyRow, {"id": [entry.row.id for entry in batch if entry.page.moved or entry.is_redacted]}
    )
    bodies = ((entry, entry.page.body) for entry in batch if entry.page.body)
    store.put(
        [
            BodyRow(
                entry.row.id,
                entry.date,
                body.status,
                json.dumps(body.headers),
                body.compressed,
                body.encoding,
            )
            for entry, body in bodies
        ]
    )


def _note_in_its_row(entry: BatchEntry, new_sentences: int) -> None:
    row = entry.row
    has_lost_all = entry.is_rebuild and entry.text and not entry.has_sentences
    row.gained = 0 if has_lost_all else row.gained + new_sentences
    is_whole = entry.is_visit and entry.page.body and not entry.is_redacted
    row.redacted = (row.redacted or entry.is_redacted) and not is_whole
