"""Copy a store into an empty one, of the same kind or another."""

import time
from collections.abc import Iterator
from functools import partial
from uuid import uuid4

from corpusmith.errors import CorpusError
from corpusmith.stores import recall, remember
from corpusmith.stores.base import Range, Store, chunks, first
from corpusmith.stores.rows import (
    TABLES,
    BodyRow,
    ContentRow,
    CrawlerRow,
    LeaseRow,
    NoteRow,
    OutputRow,
    PageRow,
)

_LARGE = (BodyRow, ContentRow, OutputRow)


def copy_store(source: Store, target: Store) -> Iterator[tuple[str, int]]:
    """Yield each table's name and size. An interrupted copy can be run again."""
    identity = recall(source, "identity")
    if identity == recall(target, "identity"):
        raise CorpusError(f"{source.name} and {target.name} are the same store.")
    if first(target, PageRow, {}) and recall(target, "incomplete_copy_of") != identity:
        raise CorpusError(f"{target.name} already holds pages. Copy into a new store.")
    source.lock()
    target.lock()
    if source.shared and first(source, CrawlerRow, {"until": Range(above=time.time())}):
        raise CorpusError(f"A crawl is running on {source.name}. Stop it before you copy.")
    remember(target, incomplete_copy_of=identity)
    target.reserve_ids(source.reserve_ids(0).start)
    for table in TABLES:
        if table not in (CrawlerRow, LeaseRow, NoteRow):
            total = 0
            for rows in chunks(source, table, {}, 20 if table in _LARGE else 2000):
                target.transact(partial(target.put, rows))
                total += len(rows)
            yield table.TABLE, total

    def finish() -> None:
        target.put(source.find(NoteRow, {}))
        remember(target, identity=uuid4().hex, incomplete_copy_of=None)

    target.transact(finish)
