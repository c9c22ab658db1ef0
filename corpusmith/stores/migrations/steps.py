"""The steps that a migration is made of."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from corpusmith.stores.base import Range, Store, Where
from corpusmith.stores.rows import Row


@dataclass(frozen=True)
class Rewrite:
    """Goes through a table in key order, a batch of rows a transaction."""

    table: type[Row]
    change: Callable[[Store, Where], None]
    """Rewrites the rows that match the conditions."""
    size: int = 2000

    def run_batch(self, store: Store, after: Any) -> tuple[Any, int]:
        """Return the batch's last key and its size, which is 0 at the end."""
        field = self.table.KEY[0]
        keys = store.select(self.table, [field], {field: Range(above=after)}, field, self.size)
        if not keys:
            return None, 0
        (last,) = keys[-1]
        self.change(store, {field: Range(above=after, at_most=last)})
        return last, len(keys)


@dataclass(frozen=True)
class Migration:
    """From one format to the next.

    New tables, columns and indexes are added before its rewrites run, and those that the new
    format lacks are dropped after them.
    """

    rewrites: Sequence[Rewrite] = ()
    retired: Sequence[type[Row]] = ()
    """The tables to drop."""
    earlier: Sequence[type[Row]] = ()
    """Tables that stay, with the columns that the rewrites need and that are dropped after them."""
