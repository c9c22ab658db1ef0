"""A dataset that is replayed with other options replaces its rows, and does not repeat them."""

from collections.abc import Sequence

from corpusmith.corpus.edit.editing import Edit, edited
from corpusmith.corpus.forget.hiding import erase_pages
from corpusmith.sources.capture import Capture
from corpusmith.sources.formats.files import Origin
from corpusmith.sources.places import FilePlace
from corpusmith.stores.base import Range, Store
from corpusmith.stores.rows import ArchiveRow, AttemptRow, PageRow, VisitRow
from corpusmith.urls.parsing import url_hash


def reopen_other_readings(store: Store, file_name: str, reading_name: str) -> bool:
    """Return whether the file was read with other options. Those would start it anew."""
    of_the_file = Range(above=f"{file_name} ", at_most=f"{file_name}!")
    names = store.select(ArchiveRow, ["name"], {"name": of_the_file})
    others = [name for (name,) in names if not name.startswith(reading_name)]
    store.transact(lambda: store.update(ArchiveRow, {"name": others}, {"place": ""}))
    return bool(others)


def erase_earlier_readings(store: Store, captures: Sequence[Capture], origin: Origin) -> None:
    """Of the same rows with the same text. Another text column gives other documents."""
    columns = {}
    urls = []
    for capture in captures:
        place = FilePlace.load(str(capture.place))
        columns[place.file, place.within, capture.digest] = place.columns
        # It had a made-up URL if its own column was not named yet.
        queries = f"line={place.within}", f"row={place.within}"
        urls += [capture.url, *(origin.url_of(capture.digest, query) for query in queries)]

    def is_replaced(row: PageRow) -> bool:
        place = FilePlace.load(row.place) if row.place else FilePlace("")
        now = columns.get((place.file, place.within, row.digest or ""), place.columns)
        return now != place.columns

    def erase(edit: Edit) -> None:
        rows = store.find(PageRow, {"capture_of": list(map(url_hash, urls))})
        ids = [row.id for row in filter(is_replaced, rows)]
        erase_pages(edit, ids)
        for table in (VisitRow, AttemptRow):
            store.delete(table, {"page": ids})
        store.delete(PageRow, {"id": ids})

    edited(store, erase)
