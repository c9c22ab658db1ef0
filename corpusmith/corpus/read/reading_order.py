"""Read documents thread by thread, each thread in the order in which it was written."""

import heapq
from collections.abc import Iterator, Sequence
from itertools import groupby, islice
from operator import attrgetter
from typing import NamedTuple

from corpusmith.stores.base import Range, Store
from corpusmith.stores.rows import DocumentRow

_BATCH = 500


class _Place(NamedTuple):
    thread: str
    id: int
    key: bytes
    kind: str
    url: str
    page_number: int
    place_on_page: int
    number: int | None
    published: str | None
    written: float


def in_reading_order(
    store: Store, hosts: Sequence[str] = ()
) -> Iterator[list[tuple[DocumentRow, int]]]:
    """Yield batches of documents, each with its position in its thread."""
    spans = [Range(f"{host} ", f"{host}!") for host in dict.fromkeys(hosts)] or [Range()]
    positions = (pair for span in spans for pair in _positions(store, span))
    while batch := dict(islice(positions, _BATCH)):
        rows = {row.id: row for row in store.find(DocumentRow, {"id": list(batch)})}
        yield [(rows[number], position) for number, position in batch.items() if number in rows]


def documents_on(store: Store, host: str) -> Iterator[DocumentRow]:
    return (row for batch in in_reading_order(store, [host]) for row, _ in batch)


def positions_in(store: Store, threads: Sequence[str]) -> dict[int, int]:
    """By the id of the document."""
    found = store.select(DocumentRow, _Place._fields, {"thread": list(threads)})
    return dict(_numbered([_Place(*row) for row in found]))


def _positions(store: Store, span: Range) -> Iterator[tuple[int, int]]:
    while rows := store.select(DocumentRow, _Place._fields, {"thread": span}, "thread", 2000):
        last = rows[-1][0]
        rows = [row for row in rows if row[0] != last]
        rows += store.select(DocumentRow, _Place._fields, {"thread": last})
        yield from _numbered([_Place(*row) for row in rows])
        span = Range(last, span.at_most)


def _numbered(places: list[_Place]) -> Iterator[tuple[int, int]]:
    places.sort(key=attrgetter("thread", "page_number", "url", "place_on_page", "key"))
    for _, thread in groupby(places, attrgetter("thread")):
        yield from ((place.id, position) for position, place in enumerate(_ordered(list(thread))))


def _ordered(thread: list[_Place]) -> list[_Place]:
    """Each page keeps its own order, in which a reply may stand under an older comment.

    Page numbers cannot be trusted: a blog's first page often shows the newest comments.
    """
    articles = [place for place in thread if place.kind == "article"]
    posts = [place for place in thread if place.kind != "article"]
    pages = [list(page) for _, page in groupby(posts, attrgetter("url"))]
    if all(place.published and "T" in place.published for place in posts):
        return [*articles, *heapq.merge(*pages, key=attrgetter("written"))]
    if all(place.number is not None for place in posts):
        by_day = all(place.published and len(place.published) >= 10 for place in posts)
        return [
            *articles,
            *heapq.merge(*pages, key=lambda p: (by_day and str(p.published)[:10], p.number)),
        ]
    return articles + posts
