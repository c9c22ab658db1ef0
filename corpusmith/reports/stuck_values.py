"""Find the fields that have one and the same value on many pages, though it should differ.

A selector that now finds the site's name in place of the title still fills its field.
"""

import json
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterator

from corpusmith.reports.breaks import Trials
from corpusmith.stores.base import Range, Store, chunks
from corpusmith.stores.rows import AttemptRow

Field = tuple[str, str, str]
"""An extractor, a host and the field's name."""

_FEWEST_URLS = 4
_LEAST_VARIETY = 0.7
"""The share of the other pages that must have a value of their own. Brands repeat, titles don't."""
_MOST_COUNTED = 20_000
"""More values than this begin to share their hashes."""


def _stuck_on(sizes: Counter[str]) -> str | None:
    """The commonest value, if the others are mostly of one page each."""
    [(commonest, size)] = sizes.most_common(1)
    others = len(sizes) - 1
    is_varied = others >= max(_LEAST_VARIETY * min(sizes.total() - size, _MOST_COUNTED), 2)
    return commonest if size >= _FEWEST_URLS and is_varied else None


def varying_pages(store: Store, takes_day: Callable[[int], bool]) -> dict[Field, dict[int, Trials]]:
    """For each field that may be stuck, by day: the pages that have another value, and all."""

    def noted() -> Iterator[tuple[Field, int, str, str]]:
        for rows in chunks(store, AttemptRow, {"hashes": Range(above="")}, 2000):
            for row in rows:
                if takes_day(row.day):
                    hashes = json.loads(row.hashes or "{}")
                    url = hashes.pop("")
                    for name, value in hashes.items():
                        yield (row.extractor, row.host, name), row.day, value, url

    # A page that is seen again and again counts once. Short hashes keep these tables small.
    sizes = defaultdict[Field, Counter[str]](Counter)
    last_urls = defaultdict[Field, dict[str, deque[str]]](dict)
    for key, _, value, url in noted():
        urls = last_urls[key].setdefault(value, deque(maxlen=_FEWEST_URLS))
        if url not in urls:
            urls.append(url)
            sizes[key][value] += 1
    stuck = {key: commonest for key, counts in sizes.items() if (commonest := _stuck_on(counts))}
    trials = defaultdict[Field, dict[int, Trials]](dict)
    if stuck:
        for key, day, value, _ in noted():
            if key in stuck:
                varying, pages = trials[key].get(day, (0, 0))
                trials[key][day] = varying + (value != stuck[key]), pages + 1
    return trials
