"""Bring a store of an older format to the current one. A kill at any moment loses nothing."""

import logging
import time
from collections.abc import Mapping
from functools import partial
from secrets import token_hex
from uuid import uuid4

from corpusmith.errors import StoreError
from corpusmith.stores.base import Range, Store, count, recall, remember
from corpusmith.stores.migrations import format_1, format_2, format_3
from corpusmith.stores.migrations.steps import Migration, Rewrite
from corpusmith.stores.rows import FORMAT, TABLES, CrawlerRow
from corpusmith.stores.sqlite import SqliteStore

logger = logging.getLogger(__name__)

MIGRATIONS: Mapping[int, Migration] = {
    1: format_1.MIGRATION,
    2: format_2.MIGRATION,
    3: format_3.MIGRATION,
}
"""The way from each older format to the next."""
_SECONDS_BETWEEN_REPORTS = 5


def migrate(store: Store) -> None:
    """Start a migration, or take up one that was interrupted."""
    if recall(store, "format") is None:
        store.transact(partial(_initialise, store))
        return
    if isinstance(store, SqliteStore):
        store.refuse_an_old_library()
    try:
        store.lock()
        store.transact(partial(_begin, store))
    except StoreError as error:
        raise StoreError(
            f"{store.name} has an older format, and must be upgraded before it can be read. "
            f"{error} If it is read-only, open a copy that can be written to."
        ) from None
    progress = recall(store, "migration")
    if not progress:
        return
    logger.warning("Upgrading %s to format %d. You may stop and resume this.", store.name, FORMAT)
    migrations = [MIGRATIONS[version] for version in range(progress["from"], FORMAT)]
    # A migration also writes tables that a later one retires.
    interim = [table for migration in migrations[1:] for table in migration.retired]
    interim += (table for migration in migrations for table in migration.earlier)
    for table in (*TABLES, *interim):
        store.reshape(table)
    for number, rewrite in enumerate(step for each in migrations for step in each.rewrites):
        _run(store, number, rewrite)
    for table in TABLES:
        store.reshape(table, prune=True)
    for table in (table for migration in migrations for table in migration.retired):
        store.drop(table)
    store.purge()
    store.transact(lambda: remember(store, migration=None))


def _initialise(store: Store) -> None:
    if recall(store, "format") is None:
        remember(store, format=FORMAT, identity=uuid4().hex, secret=token_hex())


def _begin(store: Store) -> None:
    version = recall(store, "format")
    if version < FORMAT and store.shared:
        running = store.select(CrawlerRow, ["name"], {"until": Range(above=time.time())})
        if running:
            raise StoreError(f"Stop the crawl {running[0][0]} first.")
    start = {"from": version, "step": 0, "after": None} if version < FORMAT else None
    # The new number goes in first, so that an older Corpusmith leaves a half-done store alone.
    remember(store, format=FORMAT, migration=recall(store, "migration") or start)


def _run(store: Store, number: int, rewrite: Rewrite) -> None:
    def run_batch() -> int:
        progress = recall(store, "migration")
        if not progress or progress["step"] != number:
            return 0
        after, size = rewrite.run_batch(store, progress["after"])
        step = number if size else number + 1
        remember(store, migration=progress | {"step": step, "after": after})
        return size

    done = 0
    reported = time.monotonic()
    while size := store.transact(run_batch):
        done += size
        if time.monotonic() > reported + _SECONDS_BETWEEN_REPORTS:
            total = count(store, rewrite.table, {})
            reported = time.monotonic()
            logger.warning("Upgrading %s: %d of %d rows", rewrite.table.TABLE, done, total)
