"""The default store: one SQLite file."""

import os
import sqlite3
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache
from itertools import chain, starmap
from pathlib import Path
from typing import Any

from corpusmith.errors import RowRefused, StoreBusy, StoreError
from corpusmith.stores import sql
from corpusmith.stores.base import AnyOf, R, T, Where
from corpusmith.stores.rows import TABLES, Row

_APPLICATION_ID = int.from_bytes(b"Corp")
_CAN_DROP_COLUMNS = (3, 35)
_ROWS_A_STATEMENT = (64, 8, 1)
_WAIT_FOR_READERS = 20_000
_WAIT_FOR_WRITERS = 60_000
"""Both in milliseconds."""

_upsert: Callable[..., str] = cache(sql.upsert)

sqlite3.register_converter("FLAG", b"1".__eq__)


class SqliteStore:
    """A `Store` in one file, for one crawl at a time."""

    shared = False
    largest_row = 900_000_000

    def __init__(self, location: str) -> None:
        self.name = location
        self._path = Path(location).expanduser().resolve()
        self._held = ExitStack()
        self._is_locked = False
        self._files: dict[Path, int] = {}

    def prepare(self, create: bool) -> None:
        if not create and not self._path.exists():
            raise StoreError(f"There is no store at {self.name}. Crawl first, or give --store.")
        with self._errors("open"):
            self.connection = sqlite3.connect(
                self._uri(),
                _WAIT_FOR_WRITERS / 1000,
                uri=True,
                detect_types=sqlite3.PARSE_DECLTYPES,
                isolation_level=None,
                check_same_thread=False,
                cached_statements=512,
            )
            if create and not self._value("SELECT count(*) FROM sqlite_master"):
                self.connection.execute("PRAGMA journal_mode = WAL")
                self.transact(self._create_tables)
            if self._value("PRAGMA application_id") != _APPLICATION_ID:
                raise StoreError(f"{self.name} is not a Corpusmith store. Choose another file.")
            # With NORMAL, a power cut could undo a label or a takedown that was reported as done.
            self.connection.execute("PRAGMA synchronous = FULL")
            self.connection.execute("PRAGMA cache_size = -32000")
            # A checkpoint rewrites every page that changed, so fewer and larger ones write less.
            self.connection.execute("PRAGMA wal_autocheckpoint = 10000")
            self.connection.execute("PRAGMA secure_delete = ON")
        files = (self._path, Path(f"{self._path}-wal"))
        self._files = {path: path.stat().st_ino for path in files if path.exists()}

    def _uri(self) -> str:
        # Reading in WAL mode creates files beside the store, which a read-only folder forbids.
        frozen = self._path.exists() and not os.access(self._path.parent, os.W_OK)
        is_immutable = frozen and not Path(f"{self._path}-wal").exists()
        return self._path.as_uri() + ("?immutable=1" if is_immutable else "")

    def _create_tables(self) -> None:
        if self._value("PRAGMA application_id") == _APPLICATION_ID:
            return
        for table in TABLES:
            self.reshape(table)
        self.connection.execute("CREATE TABLE ids AS SELECT 1 AS next")
        self.connection.execute(f"PRAGMA application_id = {_APPLICATION_ID}")

    def refuse_an_old_library(self) -> None:
        if sqlite3.sqlite_version_info < _CAN_DROP_COLUMNS:
            raise StoreError(
                f"{self.name} must be upgraded, which needs SQLite 3.35 or newer, and this Python "
                f"has {sqlite3.sqlite_version}. Open it once with a newer one. Nothing was changed."
            )

    def lock(self) -> None:
        from filelock import FileLock, Timeout  # A command that only reads starts sooner without.

        if self._is_locked:
            return
        try:
            self._held.enter_context(FileLock(f"{self._path}.lock", 2, thread_local=False))
            self._is_locked = True
        except Timeout:
            raise StoreBusy(
                f"Another crawl or command is using {self.name}. Wait for it to end, "
                "choose another store, or use MongoDB to crawl with several processes."
            ) from None
        except OSError as error:
            raise StoreError(f"Cannot write to the store {self.name}: {error.strerror}.") from None

    def transact(self, work: Callable[[], T]) -> T:
        if self.connection.in_transaction:
            return work()
        with self._errors("write to"):
            self.connection.execute("BEGIN IMMEDIATE")
            with self.connection:
                result = work()
        self._check_files()
        return result

    def _check_files(self) -> None:
        """SQLite goes on writing to a file that has been deleted, and reports nothing."""
        for path, inode in self._files.items():
            if not (path.exists() and path.stat().st_ino == inode):
                raise StoreError(f"{path} was deleted, moved or replaced while it was in use.")

    @contextmanager
    def snapshot(self, version: Callable[[], object]) -> Iterator[None]:
        if self.connection.in_transaction:
            yield
            return
        with self._errors("read"):
            self.connection.execute("BEGIN")
            self._value("SELECT next FROM ids")  # The first read fixes the state.
        try:
            yield
        finally:
            self.connection.rollback()

    def find(self, table: type[R], where: AnyOf, order: str = "", limit: int = 0) -> list[R]:
        return list(starmap(table, self.select(table, table.columns(), where, order, limit)))

    def select(
        self, table: type[Row], fields: Sequence[str], where: AnyOf, order: str = "", limit: int = 0
    ) -> list[tuple[Any, ...]]:
        with self._errors("read"):
            return self._query(sql.select(table, fields), where, sql.tail(order, limit))

    def select_each(
        self,
        table: type[Row],
        fields: Sequence[str],
        wheres: Sequence[Where],
        order: str,
        limit: int,
    ) -> list[list[tuple[Any, ...]]]:
        head = sql.select(table, fields)
        tail = sql.tail(order, limit)
        with self._errors("read"):
            return [self._query(head, where, tail) for where in wheres]

    def totals(
        self, table: type[Row], by: Sequence[str], sums: Sequence[str], where: AnyOf
    ) -> list[tuple[Any, ...]]:
        columns = [*(f'"{name}"' for name in by), "count(*)", *(f'sum("{name}")' for name in sums)]
        tail = f" GROUP BY {sql.names(by)}" if by else ""
        with self._errors("read"):
            rows = self._query(f"SELECT {', '.join(columns)} FROM {table.TABLE}", where, tail)
        return [row for row in rows if row[len(by)]]

    def put(self, rows: Sequence[Row]) -> None:
        self._insert(rows, None)

    def add(self, rows: Sequence[Row], field: str) -> None:
        self._insert(rows, field)

    def _insert(self, rows: Sequence[Row], summed: str | None) -> None:
        """Several go in one statement: after each, Python waits for its other threads."""
        if not rows:
            return
        table = type(rows[0])
        done = 0
        values_of = table.values_of()
        with self._errors("write to"):
            for size in _ROWS_A_STATEMENT:
                while len(rows) - done >= size:
                    values = list(chain.from_iterable(map(values_of, rows[done : done + size])))
                    self.connection.execute(_upsert(table, summed, size), values)
                    done += size

    def update(self, table: type[Row], where: AnyOf, values: Mapping[str, Any]) -> int:
        changes = ", ".join(f'"{name}" = ?' for name in values)
        return self._change(f"UPDATE {table.TABLE} SET {changes}", where, list(values.values()))

    def delete(self, table: type[Row], where: AnyOf) -> int:
        return self._change(f"DELETE FROM {table.TABLE}", where, [])

    def purge(self) -> None:
        # secure_delete misses the copies of a row that rebalancing leaves behind in a page.
        with self._errors("write to"):
            self.connection.execute("VACUUM")
            self.connection.execute(f"PRAGMA busy_timeout = {_WAIT_FOR_READERS}")
            is_being_read = self._value("PRAGMA wal_checkpoint(TRUNCATE)")
            self.connection.execute(f"PRAGMA busy_timeout = {_WAIT_FOR_WRITERS}")
        if is_being_read:
            raise StoreError(f"Another process is still reading the old state of {self.name}.")

    def reshape(self, table: type[Row], prune: bool = False) -> None:
        def column_of(query: str) -> set[str]:
            return {name for (name,) in self.connection.execute(query, [table.TABLE])}

        def change() -> None:
            execute = self.connection.execute
            execute(sql.create_table(table))
            columns = column_of("SELECT name FROM pragma_table_info(?)")
            for name in table.columns():
                if name not in columns:
                    execute(f"ALTER TABLE {table.TABLE} ADD COLUMN {sql.column(table, name)}")
            for index in table.INDEXES:
                execute(sql.create_index(table, index))
            if prune:
                indexes = column_of("SELECT name FROM pragma_index_list(?) WHERE origin = 'c'")
                for name in indexes - {f"{table.TABLE}_{index.name}" for index in table.INDEXES}:
                    execute(f'DROP INDEX "{name}"')
                for name in columns - set(table.columns()):
                    execute(f'ALTER TABLE {table.TABLE} DROP COLUMN "{name}"')

        self.transact(change)

    def drop(self, table: type[Row]) -> None:
        with self._errors("write to"):
            self.connection.execute(f"DROP TABLE IF EXISTS {table.TABLE}")

    def reserve_ids(self, count: int) -> range:
        def reserve() -> range:
            start = self._value("SELECT next FROM ids")
            self.connection.execute("UPDATE ids SET next = ?", [start + count])
            return range(start, start + count)

        return self.transact(reserve)

    def close(self) -> None:
        self.connection.close()
        self._held.close()

    def _value(self, query: str) -> int:
        return int(self.connection.execute(query).fetchone()[0])

    def _query(self, head: str, where: AnyOf, tail: str) -> list[tuple[Any, ...]]:
        rows = []
        for clause, values in sql.clauses(where):
            rows += self.connection.execute(head + clause + tail, values).fetchall()
        return rows

    def _change(self, head: str, where: AnyOf, values: list[Any]) -> int:
        with self._errors("write to"):
            return sum(
                self.connection.execute(head + clause, values + arguments).rowcount
                for clause, arguments in sql.clauses(where)
            )

    @contextmanager
    def _errors(self, action: str) -> Iterator[None]:
        try:
            yield
        except (sqlite3.IntegrityError, sqlite3.DataError) as error:
            raise RowRefused(f"Cannot {action} the store {self.name}: {error}.") from None
        except sqlite3.Error as error:
            raise StoreError(f"Cannot {action} the store {self.name}: {error}.") from None
