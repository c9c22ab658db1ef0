"""Learn all the fields of a site's records, and on a listing where each record stands."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice, takewhile
from operator import attrgetter
from statistics import fmean
from typing import NamedTuple

from lxml.etree import _Element as Element
from scrapy.http import TextResponse

from corpusmith.learning.choosing import Choice, FieldExample, choose
from corpusmith.learning.proposing import SIBLINGS, Proposer
from corpusmith.learning.rules import Scope, Value, ValueShape
from corpusmith.learning.selectors import selectors_of
from corpusmith.learning.values import key_of, start_of

Row = Mapping[str, Value]
Lesson = Sequence[tuple[TextResponse, Sequence[Row]]]
"""Pages, each with some of its records."""

_LEVELS = 8
_SELECTORS_A_LEVEL = 12
_LISTINGS_TRIED = 10
_MOST_OTHER_ITEMS = 40
_MISSING_FIELD = -10
_MORE_ITEMS = 1.5
_IN_A_SIBLING = 0.9


@dataclass(frozen=True)
class RecordLayout:
    """Where a site's pages have their records, and each record its fields."""

    items: str
    """The selector of each record's element. It is empty if a page is one record."""
    fields: dict[str, Choice | None]
    unseen: list[Scope]
    """Records that were not among the examples."""
    rows: int
    """The examples that it was learnt from."""
    cost: float = 0

    @property
    def score(self) -> float:
        scores = [choice.score if choice else _MISSING_FIELD for choice in self.fields.values()]
        return fmean(scores) - self.cost / 2


def learn_layout(
    lesson: Lesson,
    shapes: Mapping[str, ValueShape],
    others: Sequence[TextResponse],
    are_posts: bool,
) -> RecordLayout:
    """One post is enough to show that a page has several."""
    proposer = Proposer()
    is_listing = any(len(rows) > 1 for _, rows in lesson)
    if is_listing or are_posts:
        listings = list(_listings(proposer, lesson, shapes, others))
        if not is_listing:
            listings = [listing for listing in listings if _has_several_a_page(listing, lesson)]
        if listings:
            return _best_of(listings)
    examples = [(Scope.of_page(page), row) for page, rows in lesson for row in rows]
    return _layout(proposer, "", shapes, examples, [Scope.of_page(page) for page in others])


def _layout(
    proposer: Proposer,
    items: str,
    shapes: Mapping[str, ValueShape],
    examples: Sequence[tuple[Scope, Row]],
    unseen: list[Scope],
    cost: float = 0,
) -> RecordLayout:
    tried = unseen[:: len(unseen) // _MOST_OTHER_ITEMS + 1]
    fields = {}
    for name, shape in shapes.items():
        with_the_field = [FieldExample(scope, row[name]) for scope, row in examples if name in row]
        fields[name] = choose(proposer, name, shape, with_the_field, tried)
    return RecordLayout(items, fields, unseen, len(examples), cost)


def _complete_records(layout: RecordLayout) -> float:
    """A selector that also takes menu items finds more elements, but no more records."""
    choices = [
        choice for choice in layout.fields.values() if choice and not choice.rules[0].query.on_page
    ]
    shares = [
        fmean(bool(choice.value(scope)) for choice in choices) for scope in layout.unseen if choices
    ]
    return max(sum(2 * share - 1 for share in shares), 0) + layout.rows


def _has_several_a_page(layout: RecordLayout, lesson: Lesson) -> bool:
    choices = list(layout.fields.values())
    if not all(choice and not choice.rules[0].query.on_page for choice in choices):
        return False
    whole = [
        scope.response
        for scope in layout.unseen
        if all(choice and choice.value(scope) for choice in choices)
    ]
    pages = [*whole, *(page for page, _ in lesson)]
    return len(set(map(id, pages))) < len(pages)


def _best_of(listings: Sequence[RecordLayout]) -> RecordLayout:
    most = max(max(map(_complete_records, listings)), 1)

    def merit(listing: RecordLayout) -> tuple[int, float]:
        return listing.rows, listing.score + _MORE_ITEMS * _complete_records(listing) / most

    return max(listings, key=merit)


class _Items(NamedTuple):
    """The elements that one selector takes for the records of a listing."""

    selector: str
    cost: float
    taught: dict[Scope, Row]
    values_held: float
    unseen: list[Scope]

    @property
    def rank(self) -> tuple[float, ...]:
        return -len(self.taught), -self.values_held, not self.unseen, self.cost


def _listings(
    proposer: Proposer,
    lesson: Lesson,
    shapes: Mapping[str, ValueShape],
    others: Sequence[TextResponse],
) -> Iterator[RecordLayout]:
    pages = [*(page for page, _ in lesson), *others]
    cheapest: dict[tuple[Element, ...], tuple[float, str]] = {}
    for cost, selector in sorted(_item_selectors(proposer, lesson)):
        # Selectors that find the same elements are one candidate.
        elements = tuple(item.root for page in pages for item in page.css(selector))
        cheapest.setdefault(elements, (cost, selector))
    candidates = (_items(proposer, lesson, pages, *costed) for costed in cheapest.values())
    for items in sorted(filter(None, candidates), key=attrgetter("rank"))[:_LISTINGS_TRIED]:
        taught = list(items.taught.items())
        yield _layout(proposer, items.selector, shapes, taught, items.unseen, items.cost)


def _items(
    proposer: Proposer, lesson: Lesson, pages: Sequence[TextResponse], cost: float, selector: str
) -> _Items | None:
    """None if they overlap, or none of them holds an example."""
    scopes = {id(page): list(map(partial(Scope, page), page.css(selector))) for page in pages}
    if _overlap([scope.selector.root for scope in scopes[id(pages[0])]]):
        return None
    paired = list(chain(*(_paired(proposer, scopes[id(page)], rows) for page, rows in lesson)))
    taught = {scope: row for scope, row, _ in paired}
    unseen = [scope for scope in chain(*scopes.values()) if scope not in taught]
    held = sum(count for *_, count in paired)
    return _Items(selector, cost, taught, held, unseen) if taught else None


def _item_selectors(proposer: Proposer, lesson: Lesson) -> Iterator[tuple[float, str]]:
    """Those of the elements around a record's values."""
    rows = ((page.selector.root, row) for page, of_page in lesson for row in of_page)
    located = (
        (root, innermost) for root, row in rows if (innermost := _innermost(proposer, root, row))
    )
    for root, elements in islice(located, 2):
        around = (islice([element, *element.iterancestors()], _LEVELS) for element in elements)
        for holder in dict.fromkeys(chain.from_iterable(around)):
            if holder.tag not in ("body", "html"):
                yield from islice(_css_for_its_kind(holder, root), _SELECTORS_A_LEVEL)


def _css_for_its_kind(element: Element, root: Element) -> Iterator[tuple[float, str]]:
    """One that ends in a position finds just one of the records, and is left out."""
    for cost, query in selectors_of(element, root, "", ""):
        if query.how == "css" and not (css := str(query.arguments[0])).endswith(")"):
            yield cost, css


def _innermost(proposer: Proposer, root: Element, row: Row) -> list[Element]:
    """The elements of the row's longest value that is on the page, and of those just before it."""
    texts = sorted(map(start_of, row.values()), key=len, reverse=True)
    for text in texts:
        holders = list(proposer.finder.holders(root, text))
        if innermost := [holder for holder in holders if not set(holder) & set(holders)][:2]:
            # A record may begin with a heading, or with a row above that of its text.
            levels = islice([innermost[0], *innermost[0].iterancestors()], _LEVELS)
            before = (
                sibling
                for level in levels
                for sibling in islice(level.itersiblings("*", preceding=True), 1)
            )
            has_a_value = (
                element
                for element in before
                if any(key_of(text) in proposer.finder.key_of(element) for text in texts)
            )
            return [*innermost, *has_a_value]
    return []


def _paired(
    proposer: Proposer, scopes: list[Scope], rows: Sequence[Row]
) -> Iterator[tuple[Scope, Row, float]]:
    """Give each row the element that holds the most of it, and count its values there.

    No element gets two rows. A value in the siblings up to the next record counts a little less.
    """
    elements = {scope.selector.root for scope in scopes}
    claims = defaultdict(list)

    def held(scope: Scope, keys: list[str]) -> tuple[float, float]:
        root = scope.selector.root
        following = takewhile(
            lambda sibling: sibling not in elements, islice(root.itersiblings("*"), SIBLINGS)
        )
        inside = proposer.finder.key_of(root)
        beside = "".join(map(proposer.finder.key_of, following))
        shares = [1 if key in inside else _IN_A_SIBLING * (key in beside) for key in keys]
        return sum(share * len(key) for share, key in zip(shares, keys, strict=True)), sum(shares)

    if scopes:
        for row in rows:
            keys = [key_of(start_of(value)) for value in row.values()]
            best = max(
                scopes,
                key=lambda scope: (
                    held(scope, keys),
                    -len(proposer.finder.key_of(scope.selector.root)),
                ),
            )
            letters, values = held(best, keys)
            if letters >= max(map(len, keys)) / 2:
                claims[best].append((row, values))
    return ((scope, *inside[0]) for scope, inside in claims.items() if len(inside) == 1)


def _overlap(elements: list[Element]) -> bool:
    """Replies may stand inside their comment, but other records do not lie in each other."""

    def kind(element: Element) -> tuple[str, list[str]]:
        return element.tag, element.get("class", "").split()[:1]

    all_of_them = set(elements)
    return any(
        kind(outer) != kind(element) or not kind(element)[1]
        for element in elements
        for outer in all_of_them.intersection(element.iterancestors())
    )
