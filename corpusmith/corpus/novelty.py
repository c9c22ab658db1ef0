"""What is new in the pages of a batch, as the decider is told it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from scrapy.utils.datatypes import LocalCache

from corpusmith.page import Page, Sentence
from corpusmith.stores.base import Store
from corpusmith.stores.rows import PageRow
from corpusmith.urls import url_key

_NUMBER = re.compile(r"\d+")
_FORMULA_PAGES = 25
_MOST_VOUCHED_LANES = 4


class Formulas:
    """Notices pages whose only news is a known sentence with other numbers, as on a calendar."""

    def __init__(self) -> None:
        self._seen = LocalCache[tuple[str, str], int](limit=20_000)

    def are_all(self, host: str, sentences: Sequence[Sentence]) -> bool:
        if not 0 < len(sentences) <= 2 or not all(_NUMBER.search(s.text) for s in sentences):
            return False
        key = host, _NUMBER.sub("0", " ".join(sorted(sentence.text for sentence in sentences)))
        self._seen[key] = self._seen.get(key, 0) + 1
        return self._seen[key] > _FORMULA_PAGES


@dataclass(slots=True)
class Target:
    """A known URL that a page of the batch links to."""

    id: int
    seed: bool
    gained: int
    crawl_date: float | None
    hold: str | None
    distance: int
    lane: str
    vouched: str

    @property
    def is_promising(self) -> bool:
        """It yielded, or has not had its turn yet."""
        return not self.seed and (self.gained > 0 or (self.crawl_date is None and not self.hold))

    @property
    def can_vouch(self) -> bool:
        """It yielded, or was found on a page that did."""
        return self.gained > 0 or not self.distance


class Targets:
    def __init__(self, store: Store, pages: Sequence[Page]) -> None:
        keys = list({url_key(url) for page in pages for url in page.links})
        rows = store.select(PageRow, ["key", *Target.__slots__], {"key": keys})
        self._known: dict[bytes, Target | None] = {key: Target(*rest) for key, *rest in rows}

    def claim_new(self, page: Page) -> int:
        """Count the page's links that nothing before it had."""
        new = {url_key(url) for url in page.links} - self._known.keys()
        self._known |= dict.fromkeys(new)
        return len(new)

    def promising(self, page: Page) -> list[Target]:
        targets = (self._known.get(url_key(url)) for url in page.links)
        return [target for target in targets if target and target.is_promising]


def voucher(row: PageRow, targets: Sequence[Target]) -> Target | None:
    """A promising link that can speak for a page which lists it but did not find it first.

    Each speaks for one page of a pattern, so links that every page has do not prolong a trap.
    """
    for target in targets:
        lanes = target.vouched.split("\n")
        unspent = row.lane not in lanes and len(lanes) <= _MOST_VOUCHED_LANES
        if target.can_vouch and unspent and target.lane != row.lane:
            target.vouched += f"\n{row.lane}"
            return target
    return None
