"""The store's interface: typed tables with transactions.

What the rows mean is written once, in `corpusmith.corpus` and `corpusmith.frontier`.
"""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from corpusmith.stores.rows import NoteRow, Row

R = TypeVar("R", bound=Row)
T = TypeVar("T")

Where = Mapping[str, Any]
"""Conditions by field, all of which must hold: a value, None, a list of values, or a `Range`."""
AnyOf = Where | list[Where]
"""One set of conditions, or several. A row that matches more than one may come back twice."""


@dataclass(frozen=True)
class Range:
    """A condition on a field. Without either end, it asks only for some value."""

    above: Any = None
    at_most: Any = None

    def __contains__(self, value: Any) -> bool:
        is_above = self.above is None or value > self.above
        return is_above and (self.at_most is None or value <= self.at_most)


class Store(Protocol):
    """Built as `cls(location)`. Every failure is raised as a `StoreError`."""

    name: str
    """The location, without any password."""
    shared: bool
    """Whether several crawlers may use it at once."""
    largest_row: int

    def __init__(self, location: str) -> None: ...

    def prepare(self, create: bool) -> None:
        """Check that this is a store, and with `create`, make an empty place into one."""

    def lock(self) -> None:
        """Keep other crawls out until `close`, unless the store is shared."""

    def transact(self, work: Callable[[], T]) -> T:
        """Run `work` as one transaction. It may be run again after a conflict."""

    def snapshot(self, version: Callable[[], object]) -> AbstractContextManager[None]:
        """Within this, all reads see one state of the store, or fail.

        `version` reads a value that differs after each change. A store whose snapshots expire
        can tell by it whether a new one shows the same state.
        """

    def find(self, table: type[R], where: AnyOf, order: str = "", limit: int = 0) -> list[R]:
        """`order` names fields, parted by spaces, with "-" before each that descends."""

    def select(
        self, table: type[Row], fields: Sequence[str], where: AnyOf, order: str = "", limit: int = 0
    ) -> list[tuple[Any, ...]]: ...

    def select_each(
        self,
        table: type[Row],
        fields: Sequence[str],
        wheres: Sequence[Where],
        order: str,
        limit: int,
    ) -> list[list[tuple[Any, ...]]]:
        """Answer many small queries in one round trip. The limit applies to each."""

    def totals(
        self, table: type[Row], by: Sequence[str], sums: Sequence[str], where: AnyOf
    ) -> list[tuple[Any, ...]]:
        """Return (*by, count, *sums) for each group."""

    def put(self, rows: Sequence[Row]) -> None:
        """Insert rows of one table, replacing those with the same key."""

    def add(self, rows: Sequence[Row], field: str) -> None:
        """Like `put`, but where a row is there already, add to its `field`."""

    def update(self, table: type[Row], where: AnyOf, values: Mapping[str, Any]) -> int: ...

    def delete(self, table: type[Row], where: AnyOf) -> int: ...

    def purge(self) -> None:
        """Remove from the disk what is left of deleted rows, as far as the store can."""

    def reshape(self, table: type[Row], prune: bool = False) -> None:
        """Add the table, or the columns and indexes that it lacks. It may be run again.

        With `prune`, also drop the columns and indexes that `table` does not declare.
        """

    def drop(self, table: type[Row]) -> None:
        """Remove a table, if it is there."""

    def reserve_ids(self, count: int) -> range:
        """Return ids that are higher than all reserved before."""

    def close(self) -> None: ...


def first(store: Store, table: type[R], where: Where, order: str = "") -> R | None:
    return next(iter(store.find(table, where, order, limit=1)), None)


def some_of_each(
    store: Store, table: type[R], field: str, values: Iterable[Any], most: int, order: str = ""
) -> list[R]:
    """The rows that have one of the values in `field`.

    Where a value has more than `most` rows, only so many may come: the first in `order`.
    """
    distinct = list(set(values))
    limit = most * len(distinct)
    rows = store.find(table, {field: distinct}, limit=limit) if distinct else []
    if len(rows) < limit or not rows:
        return rows
    wheres = [{field: value} for value in distinct]
    answers = store.select_each(table, table.columns(), wheres, order, most)
    return [table(*row) for rows in answers for row in rows]


def count(store: Store, table: type[Row], where: Where) -> int:
    return sum(total for (total,) in store.totals(table, [], [], where))


def alternatives(where: AnyOf) -> list[Where]:
    """The sets of conditions that can match a row at all."""
    return [
        one for one in (where if isinstance(where, list) else [where]) if [] not in one.values()
    ]


def chunks(store: Store, table: type[R], where: Where, size: int = 500) -> Iterator[list[R]]:
    """Stream a table in key order. No cursor stays open, so the caller may write in between."""
    field = table.KEY[0]
    onward: Where = where
    while rows := store.find(table, onward, field, size):
        last = getattr(rows[-1], field)
        if len(table.KEY) > 1:
            rows = [row for row in rows if getattr(row, field) != last]
            rows += store.find(table, {**where, field: last})
        yield rows
        onward = {**where, field: Range(above=last)}


def chunks_by(
    store: Store, table: type[R], field: str, span: Range, size: int = 500
) -> Iterator[list[R]]:
    """Stream the rows whose `field` lies in `span`, along the index on that field and the id."""
    while rows := store.find(table, {field: span}, f"{field} id", size):
        value = getattr(rows[-1], field)
        while rows:
            yield rows
            same = {field: value, "id": Range(above=rows[-1].id)}  # type: ignore[attr-defined]
            rows = store.find(table, same, "id", size)
        span = Range(above=value, at_most=span.at_most)


def recall(store: Store, name: str, default: Any = None) -> Any:
    note = first(store, NoteRow, {"name": name})
    return json.loads(note.value) if note else default


def remember(store: Store, **notes: Any) -> None:
    store.put([NoteRow(name, json.dumps(value)) for name, value in notes.items()])
