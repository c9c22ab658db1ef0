"""The ids and fingerprints of earlier store formats. This must never change.

A takedown holds only such a hash, and not the page that it was made from. So it cannot be
rewritten, and each new page of its host is checked against it.
"""

from collections.abc import Iterator

from corpusmith.encoding.hashing import digest, short_hash
from corpusmith.identity.evidence import Evidence, Rank
from corpusmith.stores.migrations.format_2_names import names_in_format_2
from corpusmith.stores.rows import BanKind
from corpusmith.urls.threads import place_of, post_named_by

_SURELY_SITE_WIDE = 10_000
_RARELY_A_PLACE = 100
_SHORTEST_OWN_TEXT = 40


def earlier_ids(row: Evidence, text: str) -> Iterator[tuple[int, BanKind, str]]:
    """Those that it and its thread may have had, each after the number of its format."""
    thread = thread_in_format_3(row)
    yield from ((2, kind, name) for kind, name in names_in_format_2(row, text, thread))
    yield 3, BanKind.DOCUMENT, _name(row, thread).hex()
    yield 3, BanKind.THREAD, digest(f"thread {thread}").hex()


def earlier_fingerprints(row: Evidence, text: str) -> Iterator[int]:
    """Those by which format 3 knew a forgotten document or thread again."""
    thread = thread_in_format_3(row)
    yield short_hash(digest(f"thread {thread}"))
    yield short_hash(_name(row, thread))
    if row.is_page:
        return
    short_text = (row.writer, (row.published or thread)[:10])
    by_text = _mark(row.host, row.wording, *(short_text if len(text) < _SHORTEST_OWN_TEXT else ()))
    yield _mark(by_text, row.writer, (row.published or "")[:10])
    if row.has_id:
        is_rare = _is_at_least(row, _RARELY_A_PLACE) or post_named_by(row.link or "") == row.number
        yield _mark(_mark(row.host if is_rare else thread, row.number), row.writer, _page(row))
    else:
        for what in (row.minute, row.wording):
            yield _mark(_mark(thread, row.writer, what), row.writer, row.page_number)


def thread_in_format_3(row: Evidence) -> str:
    """It went by the spelling of a URL alone."""
    address = row.own_thread.partition(" ")[2]
    if not address.startswith("//"):
        return row.own_thread  # It was stored by that format.
    url = address[2:] if "://" in address else f"http:{address}"
    number = row.number if isinstance(row.number, int) else None
    return f"{row.host} {place_of(url, number, row.kind == 'post').thread}"


def _name(row: Evidence, thread: str) -> bytes:
    byline = f"{row.writer} {row.published}"
    if row.is_page:
        return digest(place_of(row.link if row.rank == Rank.COPY and row.link else row.url).article)
    if not row.has_id:
        return digest(f"{thread} {byline} {row.wording}")
    scope = row.host if _is_at_least(row, _SURELY_SITE_WIDE) else thread
    return digest(f"{scope} {row.number} {_page(row)} {row.minute or byline}")


def _page(row: Evidence) -> int:
    is_a_place = isinstance(row.number, int) and row.number <= row.place_on_page + 1
    return row.page_number if is_a_place else 0


def _is_at_least(row: Evidence, least: int) -> bool:
    return isinstance(row.number, int) and row.number >= least


def _mark(*parts: object) -> int:
    return short_hash(digest(" ".join(map(str, parts))))
