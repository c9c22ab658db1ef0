"""The default store: one SQLite file."""

import os
import sqlite3
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import fields
from operator import attrgetter
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from corpusmith.errors import StoreError
from corpusmith.stores.base import R, Range, T, Where
from corpusmith.stores.rows import TABLES, Row

_APPLICATION_ID = int.from_bytes(b"Corp")
_MOST_VARIABLES = 10_000

sqlite3.register_converter("FLAG", b"1".__eq__)


class SqliteStore:
    shared = False
    largest_row = 900_000_000

    def __init__(self, location: str) -> None:
        self.name = location
        self._path = Path(location).expanduser().resolve()
        self._lock = FileLock(f"{self._path}.lock", thread_local=False)

    def prepare(self, create: bool) -> None:
        if not create and not self._path.exists():
            raise StoreError(f"There is no store at {self.name}. Crawl first, or give --store.")
        with self._errors("open"):
            self.connection = sqlite3.connect(
                self._uri(),
                60,
                uri=True,
                detect_types=sqlite3.PARSE_DECLTYPES,
                isolation_level=None,
                check_same_thread=False,
            )
            if create and not self._value("SELECT count(*) FROM sqlite_master"):
                self.connection.execute("PRAGMA journal_mode = WAL")
                self.transact(self._create_tables)
            if self._value("PRAGMA application_id") != _APPLICATION_ID:
                raise StoreError(f"{self.name} is not a Corpusmith store. Choose another file.")
            self.connection.execute("PRAGMA synchronous = NORMAL")
            self.connection.execute("PRAGMA cache_size = -32000")
            # A checkpoint rewrites every page that changed, so fewer and larger ones write less.
            self.connection.execute("PRAGMA wal_autocheckpoint = 10000")
            self.connection.execute("PRAGMA secure_delete = ON")

    def _uri(self) -> str:
        # Reading in WAL mode creates files beside the store, which a read-only folder forbids.
        frozen = self._path.exists() and not os.access(self._path.parent, os.W_OK)
        return self._path.as_uri() + "?immutable=1" * (
            frozen and not Path(f"{self._path}-wal").exists()
        )

    def _create_tables(self) -> None:
        if self._value("PRAGMA application_id") == _APPLICATION_ID:
            return
        for table in TABLES:
            for statement in _schema(table):
                self.connection.execute(statement)
        self.connection.execute("CREATE TABLE ids AS SELECT 1 AS next")
        self.connection.execute(f"PRAGMA application_id = {_APPLICATION_ID}")

    def lock(self) -> None:
        try:
            self._lock.acquire(timeout=2)
        except Timeout:
            raise StoreError(
                f"Another crawl is using {self.name}. Wait for it to end, choose another store, "
                "or use MongoDB to crawl with several processes."
            ) from None
        except OSError as error:
            raise StoreError(f"Cannot write to the store {self.name}: {error.strerror}.") from None

    def transact(self, work: Callable[[], T]) -> T:
        if self.connection.in_transaction:
            return work()
        with self._errors("write to"):
            self.connection.execute("BEGIN IMMEDIATE")
            with self.connection:
                return work()

    def find(self, table: type[R], where: Where, order: str = "", limit: int = 0) -> list[R]:
        return [table(*row) for row in self.select(table, table.columns(), where, order, limit)]

    def select(
        self, table: type[Row], fields: Sequence[str], where: Where, order: str = "", limit: int = 0
    ) -> list[tuple[Any, ...]]:
        tail = f' ORDER BY "{order.lstrip("-")}" {"DESC" * order.startswith("-")}' if order else ""
        tail += f" LIMIT {limit}" if limit else ""
        return self._query(f"SELECT {_names(fields)} FROM {table.TABLE}", where, tail)

    def totals(
        self, table: type[Row], by: Sequence[str], sums: Sequence[str], where: Where
    ) -> list[tuple[Any, ...]]:
        columns = [*(f'"{name}"' for name in by), "count(*)", *(f'sum("{name}")' for name in sums)]
        tail = f" GROUP BY {_names(by)}" if by else ""
        rows = self._query(f"SELECT {', '.join(columns)} FROM {table.TABLE}", where, tail)
        return [row for row in rows if row[len(by)]]

    def put(self, rows: Sequence[Row]) -> None:
        if rows:
            table = type(rows[0])
            with self._errors("write to"):
                self.connection.executemany(_upsert(table), map(attrgetter(*table.columns()), rows))

    def update(self, table: type[Row], where: Where, values: Mapping[str, Any]) -> int:
        changes = ", ".join(f'"{name}" = ?' for name in values)
        return self._change(f"UPDATE {table.TABLE} SET {changes}", where, list(values.values()))

    def delete(self, table: type[Row], where: Where) -> int:
        return self._change(f"DELETE FROM {table.TABLE}", where, [])

    def reserve_ids(self, count: int) -> range:
        def reserve() -> range:
            start = self._value("SELECT next FROM ids")
            self.connection.execute("UPDATE ids SET next = ?", [start + count])
            return range(start, start + count)

        return self.transact(reserve)

    def close(self) -> None:
        self.connection.close()
        self._lock.release()

    def _value(self, sql: str) -> int:
        return int(self.connection.execute(sql).fetchone()[0])

    def _query(self, head: str, where: Where, tail: str) -> list[tuple[Any, ...]]:
        rows = []
        with self._errors("read"):
            for clause, values in _clauses(where):
                rows += self.connection.execute(head + clause + tail, values).fetchall()
        return rows

    def _change(self, head: str, where: Where, values: list[Any]) -> int:
        with self._errors("write to"):
            return sum(
                self.connection.execute(head + c, values + v).rowcount for c, v in _clauses(where)
            )

    @contextmanager
    def _errors(self, action: str) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise StoreError(f"Cannot {action} the store {self.name}: {error}.") from None


def _names(names: Sequence[str]) -> str:
    return ", ".join(f'"{name}"' for name in names)


def _upsert(table: type[Row]) -> str:
    columns = table.columns()
    changes = ", ".join(
        f'"{name}" = excluded."{name}"' for name in columns if name not in table.KEY
    )
    return (
        f"INSERT INTO {table.TABLE} ({_names(columns)}) VALUES ({', '.join('?' * len(columns))}) "
        f"ON CONFLICT ({_names(table.KEY)}) DO {f'UPDATE SET {changes}' if changes else 'NOTHING'}"
    )


def _schema(table: type[Row]) -> Iterator[str]:
    types = {field.name: "FLAG" for field in fields(table) if field.type is bool} | {
        "id": "INTEGER"
    }
    columns = ", ".join(f'"{name}" {types.get(name, "")}'.strip() for name in table.columns())
    compact = "WITHOUT ROWID" if table.KEY != ("id",) and table.TABLE != "outputs" else ""
    yield f"CREATE TABLE {table.TABLE} ({columns}, PRIMARY KEY ({_names(table.KEY)})) {compact}"
    for index in table.INDEXES:
        partial = f'WHERE "{index.only_with}" IS NOT NULL' if index.only_with else ""
        yield (
            f"CREATE {'UNIQUE' * index.unique} INDEX {table.TABLE}_{'_'.join(index.fields)} "
            f"ON {table.TABLE} ({_names(index.fields)}) {partial}"
        )


def _clauses(where: Where) -> Iterator[tuple[str, list[Any]]]:
    """One WHERE clause, or several if a list is longer than SQLite takes at once."""
    tests, values = [], list[Any]()
    for name, condition in where.items():
        if isinstance(condition, list):
            if len(condition) > _MOST_VARIABLES:
                for start in range(0, len(condition), _MOST_VARIABLES):
                    yield from _clauses({**where, name: condition[start : start + _MOST_VARIABLES]})
                return
            if not condition:
                return
            tests.append(f'"{name}" IN ({",".join("?" * len(condition))})')
            values += condition
        elif isinstance(condition, Range):
            tests.append(f'"{name}" IS NOT NULL')
            for operator, bound in ((">", condition.above), ("<=", condition.at_most)):
                if bound is not None:
                    tests.append(f'"{name}" {operator} ?')
                    values.append(bound)
        elif condition is None:
            tests.append(f'"{name}" IS NULL')
        else:
            tests.append(f'"{name}" = ?')
            values.append(condition)
    yield (f" WHERE {' AND '.join(tests)}" if tests else ""), values
