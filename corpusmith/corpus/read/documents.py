"""Read documents thread by thread, each thread in the order in which it was written."""

import heapq
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby, islice, pairwise
from operator import attrgetter
from typing import Any, NamedTuple

from corpusmith.stores.base import Range, Store
from corpusmith.stores.rows import VersionRow

_BATCH = 500
_A_DAY = len("2000-01-31")


class _Place(NamedTuple):
    thread: str
    document: int
    key: bytes
    kind: str
    url: str
    page_number: int
    place_on_page: int
    number: int | str | None
    published: str | None
    written: float


def in_reading_order(
    store: Store, hosts: Sequence[str] = ()
) -> Iterator[list[tuple[VersionRow, int]]]:
    """Yield batches of documents, each with its position in its thread."""
    spans = list(map(threads_on, dict.fromkeys(hosts))) or [Range()]
    positions = (pair for span in spans for pair in _positions(store, span))
    while batch := dict(islice(positions, _BATCH)):
        rows = homes_of(store, batch)
        yield [(rows[number], position) for number, position in batch.items() if number in rows]


def threads_on(host: str) -> Range:
    """A thread's name begins with its host and a space."""
    return Range(f"{host} ", f"{host}!")


def homes_of(store: Store, documents: Iterable[int]) -> dict[int, VersionRow]:
    return {row.document: row for row in store.find(VersionRow, {"home_of": list(set(documents))})}


def positions_in(store: Store, threads: Sequence[str]) -> dict[int, int]:
    """By the id of the document."""
    rows = store.select(VersionRow, _Place._fields, {"thread": list(threads)})
    return dict(_numbered([_Place(*row) for row in rows]))


def _positions(store: Store, span: Range) -> Iterator[tuple[int, int]]:
    while rows := store.select(VersionRow, _Place._fields, {"thread": span}, "thread", 2000):
        last = rows[-1][0]
        rows = [row for row in rows if row[0] != last]
        rows += store.select(VersionRow, _Place._fields, {"thread": last})
        yield from _numbered([_Place(*row) for row in rows])
        span = Range(last, span.at_most)


def _numbered(places: list[_Place]) -> Iterator[tuple[int, int]]:
    # Of two URLs that differ in a number, the shorter has the smaller one.
    places.sort(
        key=lambda place: (
            place.thread,
            place.page_number,
            len(place.url),
            place.url,
            place.place_on_page,
            place.written // 1,  # Rows that share a URL all have the first place there.
            place.number if isinstance(place.number, int) else 0,
            place.key,
        )
    )
    for _, thread in groupby(places, attrgetter("thread")):
        yield from (
            (place.document, position) for position, place in enumerate(_ordered(list(thread)))
        )


def _oldest_first(page: list[_Place]) -> list[_Place]:
    has_the_newest_first = all(one.written > other.written for one, other in pairwise(page))
    return page[::-1] if has_the_newest_first else page


def _ordered(thread: list[_Place]) -> list[_Place]:
    articles = [place for place in thread if place.kind == "article"]
    return [*articles, *_ordered_posts([place for place in thread if place.kind != "article"])]


def _ordered_posts(posts: list[_Place]) -> Iterable[_Place]:
    """Each page keeps its own order, in which a reply may stand under an older comment.

    Page numbers cannot be trusted: a blog's first page often shows the newest comments.
    """
    pages = [list(page) for _, page in groupby(posts, attrgetter("url"))]
    dates = [post.published or "" for post in posts]
    if all("T" in date for date in dates):
        return _merged(list(map(_oldest_first, pages)), attrgetter("written"))
    if all(isinstance(post.number, int) for post in posts):
        by_day = min(map(len, dates)) >= _A_DAY
        return _merged(pages, lambda post: (by_day and str(post.published)[:_A_DAY], post.number))
    return posts


def _merged(pages: list[list[_Place]], key: Callable[[_Place], Any]) -> Iterable[_Place]:
    if all(len(page) == 1 for page in pages):  # As rows and mails are. A sort is much faster.
        return sorted((post for [post] in pages), key=key)
    return heapq.merge(*pages, key=key)
