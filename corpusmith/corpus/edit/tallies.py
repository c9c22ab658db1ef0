"""Running totals, so that `status` need not count a large store."""

from collections import Counter
from collections.abc import Mapping
from contextlib import AbstractContextManager

from corpusmith.stores.base import Store
from corpusmith.stores.rows import TallyRow

CHANGES = "changes"


def add_to_tallies(store: Store, changes: Mapping[str, int], writer: str = "") -> None:
    """Call this once in each transaction that changes the corpus."""
    changes = {**changes, CHANGES: 1}
    store.add([TallyRow(writer, name, n) for name, n in changes.items() if n], "total")


def one_state(store: Store) -> AbstractContextManager[None]:
    """Within this, all reads see the store as it is now."""
    return store.snapshot(lambda: read_tallies(store)[CHANGES])


def read_tallies(store: Store) -> Counter[str]:
    groups = store.totals(TallyRow, ["name"], ["total"], {})
    return Counter({name: total for name, _, total in groups if total})


def under(tallies: Counter[str], prefix: str) -> dict[str, int]:
    """The tallies named "prefix/...", largest first."""
    return {
        name.partition("/")[2]: total
        for name, total in tallies.most_common()
        if name.startswith(f"{prefix}/")
    }


def sentence_counts(store: Store) -> dict[str, int]:
    """By language."""
    return under(read_tallies(store), "sentences")
