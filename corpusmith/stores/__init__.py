"""Where the frontier and the corpus are kept."""

import json
import os
import uuid
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from corpusmith.errors import StoreError
from corpusmith.parts import load_class
from corpusmith.stores.base import Store, first
from corpusmith.stores.rows import NoteRow
from corpusmith.urls import redact

FORMAT = 1
MIGRATIONS: Mapping[int, Callable[[Store], None]] = {}
"""The step from each older format to the next."""


def is_mongodb(location: str) -> bool:
    return location.lower().startswith(("mongodb://", "mongodb+srv://"))


def open_store(location: str, *, create: bool = False, store_class: Any = None) -> Store:
    if not store_class:
        if is_mongodb(location):
            store_class = "corpusmith.stores.mongodb.MongoStore"
        elif "://" in location:
            raise StoreError(f"{redact(location)} is neither a file nor a mongodb:// URI.")
        else:
            store_class = "corpusmith.stores.sqlite.SqliteStore"
    store: Store = load_class("CORPUS_STORE_CLASS", store_class)(location)
    store.prepare(create)
    if recall(store, "format") != FORMAT:
        try:
            store.transact(lambda: _upgrade(store))
        except StoreError:
            store.close()
            raise
    return store


def _upgrade(store: Store) -> None:
    version = recall(store, "format", FORMAT)
    if version > FORMAT:
        raise StoreError(f"{store.name} was written by a newer Corpusmith. Upgrade to open it.")
    for step in range(version, FORMAT):
        MIGRATIONS[step](store)
    remember(store, format=FORMAT, identity=recall(store, "identity") or uuid.uuid4().hex)


def recall(store: Store, name: str, default: Any = None) -> Any:
    note = first(store, NoteRow, {"name": name})
    return json.loads(note.value) if note else default


def remember(store: Store, **notes: Any) -> None:
    store.put([NoteRow(name, json.dumps(value)) for name, value in notes.items()])


def derived_folder(store: Store, suffix: str) -> Path:
    """Where an index lies that can be made again from the store."""
    if (file := Path(store.name).expanduser()).is_file():
        return Path(f"{file}.{suffix}")
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return cache / "corpusmith" / f"{recall(store, 'identity')}.{suffix}"
