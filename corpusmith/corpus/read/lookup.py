"""Find the pages that a user means by a URL."""

from collections.abc import Callable, Iterator

from corpusmith.stores.base import Store, Where
from corpusmith.stores.rows import PageRow
from corpusmith.urls.parsing import target_of, url_hash, url_key, without_noise

UrlFix = Callable[[str], str | None]
"""The crawl's URL filter."""


def pages_at(store: Store, url: str, fix: UrlFix = without_noise) -> list[PageRow]:
    """The live page and the captures of a URL, as a browser shows it or as the crawl spells it."""
    fixed = (url, without_noise(url), fix(url) or url)
    places = {spelling.partition("//")[2].removeprefix("www.") for spelling in fixed}
    urls = [
        f"{scheme}://{www}{place}"
        for place in places
        for scheme in ("http", "https")
        for www in ("", "www.")
    ]
    wheres: list[Where] = [
        {"key": [url_key(url) for url in urls]},
        {"capture_of": [url_hash(url) for url in urls]},
    ]
    rows = store.find(PageRow, wheres)
    return sorted(rows, key=lambda row: (row.capture_of is not None, row.crawl_date or 0))


def redirect_targets(store: Store, url: str, fix: UrlFix = without_noise) -> Iterator[str]:
    """Where a URL leads. Sites send their dead links to the front page, so that does not count."""
    seen = {url}
    waiting = [url]
    while waiting:
        start = waiting.pop()
        for page in pages_at(store, start, fix):
            target = page.redirects_to
            if (
                target
                and target not in seen
                and (target_of(target) != "/" or target_of(url) == "/")
            ):
                seen.add(target)
                waiting.append(target)
                yield target
