"""Running totals, so that `status` need not count a large store."""

from collections import Counter

from corpusmith.stores.base import Store
from corpusmith.stores.rows import TallyRow


def add_to_tallies(store: Store, changes: Counter[str], writer: str = "") -> None:
    names = [name for name, change in changes.items() if change]
    totals = {
        row.name: row.total for row in store.find(TallyRow, {"writer": writer, "name": names})
    }
    store.put([TallyRow(writer, name, totals.get(name, 0) + changes[name]) for name in names])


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
