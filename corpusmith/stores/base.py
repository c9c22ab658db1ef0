"""The store's interface: typed tables with transactions.

What the rows mean is written once, in `corpusmith.corpus` and `corpusmith.frontier`.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from corpusmith.stores.rows import Row

R = TypeVar("R", bound=Row)
T = TypeVar("T")

Where = Mapping[str, Any]
"""Conditions by field, all of which must hold: a value, None, a list of values, or a `Range`."""


@dataclass(frozen=True)
class Range:
    above: Any = None
    at_most: Any = None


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

    def find(self, table: type[R], where: Where, order: str = "", limit: int = 0) -> list[R]:
        """`order` names a field, with "-" before it for descending order."""

    def select(
        self, table: type[Row], fields: Sequence[str], where: Where, order: str = "", limit: int = 0
    ) -> list[tuple[Any, ...]]: ...

    def totals(
        self, table: type[Row], by: Sequence[str], sums: Sequence[str], where: Where
    ) -> list[tuple[Any, ...]]:
        """Return (*by, count, *sums) for each group."""

    def put(self, rows: Sequence[Row]) -> None:
        """Insert rows of one table, replacing those with the same key."""

    def update(self, table: type[Row], where: Where, values: Mapping[str, Any]) -> int: ...

    def delete(self, table: type[Row], where: Where) -> int: ...

    def reserve_ids(self, count: int) -> range:
        """Return ids that are higher than all reserved before."""

    def close(self) -> None: ...


def first(store: Store, table: type[R], where: Where, order: str = "") -> R | None:
    return next(iter(store.find(table, where, order, limit=1)), None)


def count(store: Store, table: type[Row], where: Where) -> int:
    return sum(total for (total,) in store.totals(table, [], [], where))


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
