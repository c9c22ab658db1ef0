"""Find the boxes that a layout describes. A box is all that a page shows of one document."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile

from selectolax.lexbor import LexborHTMLParser, LexborNode

from corpusmith.extraction.html.blocks import Outline, outline_of
from corpusmith.extraction.html.selectors import ancestors, outermost, parse_selector
from corpusmith.values.layouts import BoxLayout

_MOST_BESIDE_A_TEXT = 6000
"""In characters. A larger element around a post is a part of the page, such as its main column."""
_ROWS_BELOW_THE_TEXT = 2
"""Old tables have a post's date or its buttons there."""


@dataclass(eq=False)
class Box:
    """The elements of one document. In a table these are several rows, and else mostly one."""

    layout: BoxLayout
    parts: list[LexborNode]
    texts: list[LexborNode] = field(default_factory=list)
    """What holds its text. It is empty if the text is all of the box but the byline."""
    inner: frozenset[int] = frozenset()
    """The `mem_id` of each part of the boxes directly within it, such as replies."""
    parent: "Box | None" = None

    def find(self, css: str, in_text: bool = False) -> Iterator[LexborNode]:
        """What matches beside its text, or also `in_text`. An empty selector gives the box."""
        closed = frozenset() if in_text else self._without_a_byline
        for part in self.parts:
            for node in part.css(css) if css else [part]:
                if self._is_open(node, part.mem_id, closed):
                    yield node

    def _is_open(self, node: LexborNode, part: int, closed: frozenset[int]) -> bool:
        if node.mem_id == part:
            return True
        for outer in ancestors(node):
            number = outer.mem_id
            if number in closed or number in self.inner:
                return False
            if number == part:
                break
        return node.mem_id not in self.inner

    @property
    def has_byline_in_text(self) -> bool:
        return self.layout.byline_in_text or not self.texts

    @cached_property
    def _without_a_byline(self) -> frozenset[int]:
        return frozenset(() if self.has_byline_in_text else (text.mem_id for text in self.texts))

    @cached_property
    def beside(self) -> Outline:
        """The outline of all that may hold its byline."""
        return outline_of(self.parts, self.inner | self._without_a_byline)


def boxes_in(tree: LexborHTMLParser, layouts: Sequence[BoxLayout]) -> list[Box]:
    """The boxes in the order of the page. Where two layouts name one element, the first has it."""
    by_start: dict[int, Box] = {}
    for layout in layouts:
        for start, box in _named(tree, layout) if layout.box else _around_texts(tree, layout):
            by_start.setdefault(start, box)
    boxes = _in_the_order_of(tree, by_start)
    _nest(boxes)
    for box in boxes:
        box.texts = box.texts or _texts_of(box)
    return [box for box in boxes if box.texts or not box.layout.text]


def _in_the_order_of(tree: LexborHTMLParser, by_start: dict[int, Box]) -> list[Box]:
    anchors = {box.layout.box or ", ".join(box.layout.text) for box in by_start.values()}
    if len(anchors) < 2:
        return list(by_start.values())
    starts = dict.fromkeys(node.mem_id for node in tree.css(", ".join(anchors)))
    return list(filter(None, map(by_start.get, starts)))


def _named(tree: LexborHTMLParser, layout: BoxLayout) -> Iterator[tuple[int, Box]]:
    """A box that does not hold its text goes on through the elements that follow it."""
    starts = {node.mem_id: node for node in tree.css(layout.box)}
    text = ", ".join(layout.text)
    for number, start in starts.items():
        parts = [start]
        if text and start.css_first(text) is None:
            rows = list(takewhile(lambda row: row.mem_id not in starts, siblings(start, "next")))
            with_text = [number for number, row in enumerate(rows, 1) if row.css_first(text)]
            parts += rows[: max(with_text, default=0) + _ROWS_BELOW_THE_TEXT]
        yield number, Box(layout, parts)


def siblings(node: LexborNode, direction: str) -> Iterator[LexborNode]:
    """The elements beside it, nearest first. `direction` is "next" or "prev"."""
    while node := getattr(node, direction):
        if node.is_element_node:
            yield node


def _around_texts(tree: LexborHTMLParser, layout: BoxLayout) -> Iterator[tuple[int, Box]]:
    texts = next(filter(None, (outermost(tree.css(css)) for css in layout.text)), [])
    for box in boxes_around(texts, layout):
        yield box.texts[0].mem_id, box


def boxes_around(texts: Sequence[LexborNode], layout: BoxLayout) -> list[Box]:
    """Each is the widest element that holds no other text, with the rows above that."""
    if len(texts) == 1:
        return [Box(layout, _around_a_lone_text(texts[0], layout), [*texts])]
    holders = Counter(node.mem_id for text in texts for node in (text, *ancestors(text)))
    widest = [_widest(text, holders) for text in texts]
    above = [
        list(takewhile(lambda row: row.mem_id not in holders, siblings(node, "prev")))
        for node in widest
    ]
    # The page's own header stands above the first, so that gets as many rows as the others.
    usual = sorted(map(len, above[1:]))[len(above) // 2 - 1] if above else 0
    return [
        Box(layout, [*reversed(rows[:usual]), node], [text])
        for text, node, rows in zip(texts, widest, above, strict=True)
    ]


def _widest(text: LexborNode, holders: Counter[int]) -> LexborNode:
    widest = text
    most = len(text.text()) + _MOST_BESIDE_A_TEXT
    for outer in ancestors(text):
        if holders[outer.mem_id] > 1 or len(outer.text(strip=True)) > most:
            break
        widest = outer
    return widest


def _around_a_lone_text(text: LexborNode, layout: BoxLayout) -> list[LexborNode]:
    """The narrowest element that has the layout's fields."""
    fields = (layout.author, layout.date, layout.id)
    needed = [parse_selector(selectors[0]).css or "*" for selectors in fields if selectors]
    widest = _widest(text, Counter())
    box = text
    for css in needed:
        for outer in (box, *ancestors(box)):
            if outer.css_first(css):
                box = outer
                break
            if outer.mem_id == widest.mem_id:
                break
    return [box]


def _nest(boxes: Sequence[Box]) -> None:
    """Tell each box the one that it lies in, and those that lie in it."""
    owners = {part.mem_id: box for box in boxes for part in box.parts}
    inner: dict[Box, set[int]] = {}
    for box in boxes:
        around = (owners.get(outer.mem_id) for outer in ancestors(box.parts[0]))
        if parent := next(filter(None, around), None):
            box.parent = parent
            inner.setdefault(parent, set()).update(part.mem_id for part in box.parts)
    for box, parts in inner.items():
        box.inner = frozenset(parts)


def _texts_of(box: Box) -> list[LexborNode]:
    matches = (outermost(box.find(css, in_text=True)) for css in box.layout.text)
    return next(filter(None, matches), [])
