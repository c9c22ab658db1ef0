"""Open the store that a location names."""

from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from corpusmith.config.parts import load_class
from corpusmith.errors import StoreError
from corpusmith.files.reading import cache_folder
from corpusmith.stores.base import Store, recall
from corpusmith.stores.rows import FORMAT
from corpusmith.urls.parsing import redact


def is_mongodb(location: str) -> bool:
    return location.lower().startswith(("mongodb://", "mongodb+srv://"))


def open_store(location: str, *, create: bool = False, store_class: Any = None) -> Store:
    """Open a store, and bring it to the current format if it has an older one."""
    if not store_class:
        if is_mongodb(location):
            store_class = "corpusmith.stores.mongodb.MongoStore"
        elif "://" in location:
            raise StoreError(f"{redact(location)} is neither a file nor a mongodb:// URI.")
        else:
            store_class = "corpusmith.stores.sqlite.SqliteStore"
    cls = load_class("CORPUS_STORE_CLASS", store_class)

    def connect() -> Store:
        store: Store = cls(location)
        store.prepare(create)
        return store

    with ExitStack() as on_failure:
        store = on_failure.enter_context(closing(connect()))
        if not _is_current(store):
            from corpusmith.stores.migrations.running import migrate  # It is slow to load.

            with closing(connect()) as locked:  # Closing it releases the migration's lock.
                migrate(locked)
        on_failure.pop_all()
    return store


def _is_current(store: Store) -> bool:
    version = recall(store, "format")
    if version is not None and version > FORMAT:
        raise StoreError(f"{store.name} was written by a newer Corpusmith. Upgrade to open it.")
    return version == FORMAT and not recall(store, "migration")


def derived_path(store: Store, suffix: str) -> Path:
    """Where an index lies that can be made again from the store."""
    file = Path(store.name).expanduser()
    if file.is_file():
        return Path(f"{file.resolve()}.{suffix}")  # A store may be opened through any symlink.
    return cache_folder() / f"{recall(store, 'identity')}.{suffix}"
