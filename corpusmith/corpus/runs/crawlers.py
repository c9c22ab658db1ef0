"""Who is using a shared store. A SQLite store has a lock file instead."""

import time

from corpusmith.errors import StoreError
from corpusmith.stores.base import Range, Store, remember
from corpusmith.stores.rows import CrawlerRow, LeaseRow


def join(store: Store, row: CrawlerRow) -> None:
    """Enter a process for the first time, within a transaction."""
    dead = {"until": Range(at_most=time.time())} if store.shared else {}
    store.delete(CrawlerRow, dead)
    store.delete(LeaseRow, dead)
    remember(store, last_to_join=row.name)  # Two that join at once conflict on this note.
    stay(store, row)


def stay(store: Store, row: CrawlerRow) -> None:
    """Renew a process's entry, within a transaction."""
    if store.shared:
        for other in running(store):
            if other.name != row.name and (other.alone or row.alone):
                what = "A rebuild" if other.alone else "A crawl"
                raise StoreError(
                    f"{what} is running on {store.name} ({other.name}), and a rebuild needs the "
                    "store to itself. Wait for it to end, or for 30 s if it was killed."
                )
    store.put([row])


def running(store: Store) -> list[CrawlerRow]:
    return store.find(CrawlerRow, {"until": Range(above=time.time())})
