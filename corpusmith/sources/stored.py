"""The pages of a store, as a rebuild takes them."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from corpusmith.compression import decompress
from corpusmith.dates import moment_of
from corpusmith.frontier.tickets import Purpose
from corpusmith.page import Status
from corpusmith.sources.capture import Capture, Task
from corpusmith.sources.inputs import InputFile, is_saved_page, saved_page
from corpusmith.sources.streams import read_blocks
from corpusmith.sources.warc import Lookup, Place
from corpusmith.stores.base import Range, Store, Where, first
from corpusmith.stores.rows import BodyRow, ContentRow, PageRow
from corpusmith.stores.thread import StoreThread

NOT_AT_HAND = "bodies not at hand"
_WORTH_ANOTHER_TRY = (Status.FAILED, Status.INVALID, Status.UNKNOWN_SCHEMA)


def stored_pages(store: StoreThread, where: Where) -> Iterator[list[PageRow]]:
    onward = {**where, "id": Range(above=0)}
    while rows := store.wait(lambda opened: opened.find(PageRow, onward, "id", 2000)):
        yield rows
        onward["id"] = Range(above=rows[-1].id)


def rebuild_tasks(
    store: StoreThread, status: str | None, largest: int, counts: Counter[str]
) -> Iterator[Task]:
    """Yield every page whose body is at hand, and count the others."""
    lookup = Lookup(partial(read_blocks, client=None), largest)
    for rows in stored_pages(
        store, {"crawl_date": Range()} | ({"status": status} if status else {})
    ):
        with_content = store.wait(_with_content, [row.id for row in rows])
        for row in sorted(rows, key=lambda row: Place.load(row.place) if row.place else Place("")):
            body = store.wait(first, BodyRow, {"id": row.id})
            if capture := capture_of_body(row, body) if body else _of_archive(row, lookup, largest):
                yield Task(Purpose.REBUILD, row, capture)
            elif row.id in with_content:
                counts[NOT_AT_HAND] += 1
            elif row.extractor and row.status in _WORTH_ANOTHER_TRY:
                counts[f"{row.status} pages without a body"] += 1


def _with_content(store: Store, ids: list[int]) -> set[int]:
    return {number for (number,) in store.select(ContentRow, ["id"], {"id": ids})}


def capture_of_body(page: PageRow, body: BodyRow) -> Capture:
    headers = [(name, value) for name, value in json.loads(body.headers)]
    date, data = moment_of(body.date), decompress(body.compressed)
    return Capture(page.url, date, "", page.place, body.status, headers, data)


def _of_archive(row: PageRow, lookup: Lookup, largest: int) -> Capture | None:
    if not row.place:
        return None
    place, date = Place.load(row.place), moment_of(row.crawl_date or 0)
    found: Capture | None
    if is_saved_page(place.file) and Path(place.file).is_file():
        found = saved_page(InputFile(place.file), row.url, date, largest)
    else:
        found = lookup.capture_at(place)
    if found is None or not found.body:
        return None
    # One that was taken for incomplete may have been stored without the digest of its payload.
    was_unread = row.status == Status.FAILED and (found.url, found.date) == (row.url, date)
    return replace(found, date=date) if found.digest == row.digest or was_unread else None
