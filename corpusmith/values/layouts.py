"""Layouts say where a site keeps things. One comes from a file, or from the site's own pages."""

import json
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from enum import StrEnum, auto
from typing import Any, Self

from corpusmith.encoding.hashing import digest, short_hash

Selectors = tuple[str, ...]
"""CSS selectors, of which the first that gives a value counts."""

GUESSED = "guessed"
"""In place of a layout's name, for a page that the general method has read."""
_MOST_BOXES = 6
_MOST_CANDIDATES = 40
_MOST_SIGNATURES = 1000
_CLEAR_MAJORITY = 0.9


class PageKind(StrEnum):
    """What a page is for."""

    THREAD = auto()
    ARTICLE = auto()
    LISTING = auto()
    """It leads to threads or articles, and at most repeats their text."""
    OTHER = auto()


@dataclass(frozen=True, order=True)
class BoxLayout:
    """Where a page keeps its documents of one kind, and their fields."""

    kind: str
    """post, comment, article, or teaser for what a listing repeats of another page."""
    box: str = ""
    """What holds one document. Without it, that is whatever stands around each text."""
    text: Selectors = ()
    """Without it, the text is all of the box but the byline."""
    byline_in_text: bool = False
    quote: str = "blockquote"
    drop: str = ""
    ends_at: str = ""
    """The line of the text below which the signature stands."""
    unmarked_signatures: bool = False
    """A signature ends the text, and only its repetition shows it."""
    author: Selectors = ()
    date: Selectors = ()
    title: Selectors = ()
    id: Selectors = ()
    link: Selectors = ()
    parent: Selectors = ()

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> Self:
        """From JSON or TOML, which have lists in place of tuples."""
        fields: dict[str, Any] = {
            name: tuple(value) if isinstance(value, list) else value
            for name, value in values.items()
        }
        return cls(**fields)


@dataclass(frozen=True)
class Layout:
    """Where one program keeps things. docs/layouts.md explains each field."""

    name: str
    mark: str = ""
    boxes: tuple[BoxLayout, ...] = ()
    listing: str = ""
    drop: str = ""
    day_first: bool | None = None
    title: Selectors = ()
    thread_link: Selectors = ()
    thread_id: str = ""
    next_page: Selectors = ()
    thread_links: str = ""
    list_links: str = ""
    hosts: tuple[str, ...] = ()

    @property
    def is_of_a_forum(self) -> bool:
        return any(box.kind == "post" for box in self.boxes)


@dataclass(frozen=True)
class SiteKnowledge:
    """What a site's pages have taught, for those of its pages that show too little."""

    layout: Layout = Layout(GUESSED)
    day_first: Mapping[str, bool] = field(default_factory=dict)
    """For each layout whose dates look like 03/04/2020, whether the day comes first."""
    signatures: frozenset[int] = frozenset()
    """Hashes of a name and a line that ends several posts under that name."""

    @property
    def fingerprint(self) -> int:
        return short_hash(digest(repr((self.layout.boxes, sorted(self.signatures)))))


@dataclass(slots=True)
class Findings:
    """How one page was read, what it adds to the knowledge of its site, and what it lacks."""

    kind: PageKind = PageKind.OTHER
    layout: str = GUESSED
    """The name of the layout that read it."""
    disagreement: str | None = None
    """"author" or "date", if its byline and its metadata give different ones."""
    taught: BoxLayout | None = None
    orders: Sequence[tuple[str, bool]] = ()
    """A layout, and whether the day came first in one of its dates that have only one reading."""
    signatures: Sequence[int] = ()
    read_with: int | None = None
    """The fingerprint of its site's knowledge, if more of that might cut it otherwise."""
    has_open_dates: bool = False
    """They wait for the site to show whether days come first."""
    thread_id: str | None = None
    """The address of its forum and the id that its layout finds for its thread."""
    next_page: str | None = None
    thread_links: Mapping[str, float | None] = field(default_factory=dict)
    """Each with the latest date in its row of the list."""
    list_links: Sequence[str] = ()
    leads_to_threads: bool = False
    """It is a list of a known forum, and its layout has found links on it."""
    other_threads: Collection[str] = ()
    """The links that have a thread's id, on a list where the layout has found no `thread_links`."""
    authored_links: Collection[str] = ()
    """Those in the texts of its posts."""
    thread_pages: Sequence[str] = ()
    """The other mails of its thread that it links to."""
    beside_posts: Sequence[str] = ()
    """The links that only its bylines and buttons have."""

    @property
    def teaches(self) -> bool:
        return bool(self.taught or self.orders or self.signatures)


@dataclass
class Votes:
    """Each page has one, for as long as the site is crawled. So an early mistake is outvoted."""

    boxes: Counter[BoxLayout]
    orders: Counter[tuple[str, bool]]
    signatures: Counter[int]

    @classmethod
    def load(cls, stored: str) -> Self:
        boxes, orders, signatures = json.loads(stored) if stored else ([], [], [])
        return cls(
            Counter({BoxLayout.of(values): count for count, values in boxes}),
            Counter({(layout, day_first): count for count, layout, day_first in orders}),
            Counter(dict(signatures)),
        )

    def dump(self) -> str:
        boxes = [[self.boxes[box], asdict(box)] for box in self._ranked()[:_MOST_CANDIDATES]]
        orders = [[count, *order] for order, count in self.orders.most_common(_MOST_CANDIDATES)]
        return json.dumps([boxes, orders, self.signatures.most_common(_MOST_SIGNATURES)])

    def add(self, findings: Findings) -> None:
        if findings.taught:
            self.boxes[findings.taught] += 1
        self.orders.update(findings.orders)
        self.signatures.update(findings.signatures)

    def _ranked(self) -> list[BoxLayout]:
        return sorted(self.boxes, key=lambda box: (-self.boxes[box], box))

    @property
    def knowledge(self) -> SiteKnowledge:
        day_first = {
            layout: order
            for (layout, order), count in self.orders.items()
            if count >= _CLEAR_MAJORITY * (count + self.orders[layout, not order])
        }
        boxes = tuple(sorted(self._ranked()[:_MOST_BOXES]))
        return SiteKnowledge(Layout(GUESSED, boxes=boxes), day_first, frozenset(self.signatures))
