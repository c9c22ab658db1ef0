"""The SQL for the store's operations. Values are always bound, never written into it."""

from collections.abc import Iterator, Sequence
from dataclasses import fields
from typing import Any

from corpusmith.stores.base import AnyOf, Range, Where, alternatives
from corpusmith.stores.rows import HiddenRow, Index, OutputRow, Row

_MOST_VARIABLES = 10_000
_FLAGS = (bool, bool | None)


def names(columns: Sequence[str]) -> str:
    return ", ".join(f'"{name}"' for name in columns)


def select(table: type[Row], columns: Sequence[str]) -> str:
    # SQLite would take a quoted name that is no column for a string, unless it is qualified.
    qualified = ", ".join(f'{table.TABLE}."{name}"' for name in columns)
    return f"SELECT {qualified} FROM {table.TABLE}"


def tail(order: str, limit: int) -> str:
    keys = [f'"{key[1:]}" DESC' if key.startswith("-") else f'"{key}"' for key in order.split()]
    return (f" ORDER BY {', '.join(keys)}" if keys else "") + (f" LIMIT {limit}" if limit else "")


def upsert(table: type[Row], summed: str | None, rows: int) -> str:
    columns = table.columns()
    values = ", ".join([f"({', '.join('?' * len(columns))})"] * rows)
    changes = [f'"{name}" = excluded."{name}"' for name in columns if name not in table.KEY]
    if summed:
        changes = [f'"{summed}" = "{summed}" + excluded."{summed}"']
    action = f"UPDATE SET {', '.join(changes)}" if changes else "NOTHING"
    return (
        f"INSERT INTO {table.TABLE} ({names(columns)}) VALUES {values} "
        f"ON CONFLICT ({names(table.KEY)}) DO {action}"
    )


def column(table: type[Row], name: str) -> str:
    """Other columns have no type, so that SQLite converts no value."""
    words = [f'"{name}"']
    if name == "id":
        words.append("INTEGER")
    elif any(field.name == name and field.type in _FLAGS for field in fields(table)):
        words.append("FLAG")
    if name in table.defaults():
        words.append(f"DEFAULT {table.defaults()[name]!r}")
    return " ".join(words)


def create_table(table: type[Row]) -> str:
    columns = ", ".join(column(table, name) for name in table.columns())
    has_small_rows = table.KEY != ("id",) and not issubclass(table, OutputRow | HiddenRow)
    return (
        f"CREATE TABLE IF NOT EXISTS {table.TABLE} ({columns}, PRIMARY KEY ({names(table.KEY)}))"
        f"{' WITHOUT ROWID' if has_small_rows else ''}"
    )


def create_index(table: type[Row], index: Index) -> str:
    columns = [name for name in index.fields if name != "id"]  # Every index ends in the id.
    partial = f' WHERE "{index.only_with}" IS NOT NULL' if index.only_with else ""
    return (
        f"CREATE {'UNIQUE ' if index.unique else ''}INDEX IF NOT EXISTS "
        f"{table.TABLE}_{index.name} ON {table.TABLE} ({names(columns)}){partial}"
    )


def clauses(where: AnyOf) -> Iterator[tuple[str, list[Any]]]:
    for one in alternatives(where):
        yield from _clauses_of(one)


def _clauses_of(where: Where) -> Iterator[tuple[str, list[Any]]]:
    """One WHERE clause, or several if a list is longer than SQLite takes at once."""
    tests = []
    values: list[Any] = []
    for name, condition in where.items():
        if isinstance(condition, list):
            if len(condition) > _MOST_VARIABLES:
                for start in range(0, len(condition), _MOST_VARIABLES):
                    yield from _clauses_of(
                        {**where, name: condition[start : start + _MOST_VARIABLES]}
                    )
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
