"""Copy a store into an empty one, of the same kind or another."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from uuid import uuid4

from corpusmith.corpus.edit.tallies import one_state
from corpusmith.corpus.forget.forgetting import finish_forgetting
from corpusmith.corpus.runs.crawlers import running
from corpusmith.errors import CorpusError
from corpusmith.stores.base import Store, chunks, first, recall, remember
from corpusmith.stores.rows import (
    TABLES,
    BanRow,
    BodyRow,
    CrawlerRow,
    HiddenRow,
    LeaseRow,
    NoteRow,
    OutputRow,
    PageRow,
    PastOutputRow,
    TextRow,
    TraceRow,
)

_LARGE = (HiddenRow, BodyRow, TextRow, OutputRow, PastOutputRow)
_TAKEDOWNS = (BanRow, TraceRow)
_COPIED = [table for table in TABLES if table not in (CrawlerRow, LeaseRow, NoteRow)]


def copy_store(source: Store, target: Store) -> Iterator[tuple[str, int]]:
    """Yield each table's name and size. An interrupted copy starts afresh when run again."""
    identity = recall(source, "identity")
    _check_and_lock(source, target, identity)
    own_bans = [replace(ban, erased=False) for ban in target.find(BanRow, {})]
    was_begun = bool(recall(target, "incomplete_copy_of"))
    remember(target, incomplete_copy_of=identity)
    if was_begun:
        _start_afresh(target)
    target.reserve_ids(source.reserve_ids(0).start)
    with one_state(source):
        for table in _COPIED:
            total = 0
            for rows in chunks(source, table, {}, 20 if table in _LARGE else 2000):
                target.transact(partial(target.put, rows))
                total += len(rows)
            yield table.TABLE, total
        notes = source.find(NoteRow, {})
        copied = {ban.target for ban in source.find(BanRow, {})}

    def finish() -> None:
        target.put(notes)
        target.put([ban for ban in own_bans if ban.target not in copied])
        remember(target, identity=uuid4().hex, incomplete_copy_of=None)

    target.transact(finish)
    finish_forgetting(target)


def _check_and_lock(source: Store, target: Store, identity: str) -> None:
    if identity == recall(target, "identity"):
        raise CorpusError(f"{source.name} and {target.name} are the same store.")
    if first(target, PageRow, {}) and recall(target, "incomplete_copy_of") != identity:
        raise CorpusError(f"{target.name} already holds pages. Copy into a new store.")
    source.lock()
    target.lock()
    if source.shared and running(source):
        raise CorpusError(f"A crawl is running on {source.name}. Stop it before you copy.")


def _start_afresh(target: Store) -> None:
    """An interrupted copy may hold rows that the source has deleted since."""
    for table in _COPIED:
        if table not in _TAKEDOWNS:
            target.delete(table, {})
    target.purge()
