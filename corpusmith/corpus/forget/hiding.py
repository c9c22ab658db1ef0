"""Set aside all that a page gave, where no export, search or dataset looks, and bring it back."""

import json
from base64 import b64decode, b64encode
from dataclasses import asdict

from corpusmith.corpus.edit.editing import Edit
from corpusmith.corpus.edit.outputs import count_outputs
from corpusmith.stores.rows import (
    BodyRow,
    HiddenRow,
    LinkDataRow,
    OutputRow,
    PastOutputRow,
    Row,
    TextRow,
    VersionRow,
)
from corpusmith.stores.versions import Version

_PAGE_COLUMNS: dict[type[Row], str] = {
    VersionRow: "page",
    OutputRow: "page",
    PastOutputRow: "page",
    TextRow: "id",
    BodyRow: "id",
}
_TABLES = {table.TABLE: table for table in _PAGE_COLUMNS}


def erase_pages(edit: Edit, ids: list[int]) -> None:
    """Delete all that they gave. Their own rows stay."""
    store = edit.store
    edit.remove(store.find(VersionRow, {"page": ids}))
    count_outputs(edit.tallies, store.find(OutputRow, {"page": ids}), [])
    for table in _PAGE_COLUMNS.keys() - {VersionRow}:
        store.delete(table, {_PAGE_COLUMNS[table]: ids})
    store.delete(LinkDataRow, [{"page": ids}, {"source": ids}])


def hide_pages(edit: Edit, ids: list[int]) -> None:
    for table, column in _PAGE_COLUMNS.items():
        rows = enumerate(edit.store.find(table, {column: ids}))
        edit.store.put(
            [HiddenRow(getattr(row, column), table.TABLE, n, _dump(row)) for n, row in rows]
        )
    erase_pages(edit, ids)


def reveal_pages(edit: Edit, ids: list[int]) -> None:
    for hidden in edit.store.find(HiddenRow, {"page": ids}):
        row = _load(hidden)
        if isinstance(row, VersionRow):
            row.document = min(row.document, 0)  # It is filed anew.
            edit.put(Version.of(row))
        else:
            edit.store.put([row])
            count_outputs(edit.tallies, [], [row] if isinstance(row, OutputRow) else [])
    edit.store.delete(HiddenRow, {"page": ids})


def _dump(row: Row) -> str:
    return json.dumps(asdict(row), default=lambda data: {"bytes": b64encode(data).decode()})


def _load(hidden: HiddenRow) -> Row:
    values = json.loads(hidden.values, object_hook=_as_bytes)
    return _TABLES[hidden.table](**values)


def _as_bytes(value: dict[str, str]) -> object:
    return b64decode(value["bytes"]) if "bytes" in value else value
