"""What a store remembers besides its rows."""

import json
from typing import Any

from corpusmith.stores.base import Store, first
from corpusmith.stores.rows import NoteRow


def recall(store: Store, name: str, default: Any = None) -> Any:
    note = first(store, NoteRow, {"name": name})
    return json.loads(note.value) if note else default


def remember(store: Store, **notes: Any) -> None:
    store.put([NoteRow(name, json.dumps(value)) for name, value in notes.items()])
