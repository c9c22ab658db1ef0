"""The selectors that lead to an element, each with a cost that says how brittle it looks."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from operator import attrgetter
from typing import Any, NamedTuple

from lxml.etree import _Element as Element

from corpusmith import pick
from corpusmith.learning.rules import PageQuery
from corpusmith.learning.values import key_of

_NAME = re.compile(r"-?[A-Za-z_][A-Za-z0-9_-]*")
_PLAIN_VALUE = re.compile(r"[\w :./#-]{1,60}")
# Such as css-1x2y3z and post-4711, which change with each release or each page.
_GENERATED = re.compile(r"\d{3}|\d[A-Za-z]+\d|^(?:css|sc|jsx)-")
# Classes that say how a thing looks or what state it is in, and not what it is.
_LOOKS = re.compile(
    r"(?:col|row|[mp][trblxy]?|text|font|fs|[wh]|d|bg|flex|grid|float|pull|align|justify|is|has)(?:-.*|\d*)"
    r"|clearfix|container|wrapper|left|right|center|active|selected|first|last|odd|even|hidden|bold"
)
_NAMING = ("itemprop", "property", "name", "itemtype", "rel", "data-test", "data-testid", "data-qa")
_TELLING_TAGS = ("h1", "title", "time", "article", "main", "address")
_LABEL_TAGS = ("th", "dt", "label", "b", "strong")
_ANCESTORS = 7
_LONGEST_LABEL = 40


class Cost:
    """What each kind of selector costs. The cheapest is likeliest to outlast a redesign."""

    STATED = 0.0
    """By an attribute that is there to name the element."""
    ID = 0.1
    CLASS = 0.2
    LABEL = 0.15
    MAYBE_LABEL = 0.45
    TAG = 0.55
    BRITTLE = 0.4
    ANCESTOR = 0.1
    POSITION = 0.9
    COLUMN = 0.35
    STEP = 0.05
    NAMES_THE_VALUE = 1.5
    NAMES_THE_FIELD = -0.35


class Costed(NamedTuple):
    """A query with its cost."""

    cost: float
    query: PageQuery


def selectors_of(element: Element, root: Element, field: str, value: str) -> list[Costed]:
    """From `root`, the cheapest first."""
    marks = list(marks_of(element, field, value))
    costs = {}
    is_in_a_row = root.tag == "tr" and element is not root
    costs[PageQuery("xpath", (_path(element, root),))] = (
        Cost.COLUMN if is_in_a_row else Cost.POSITION + 1
    )
    if element is not root:
        for cost, mark in marks:
            costs[PageQuery("css", (mark,))] = cost
    for query, cost in _by_ancestors(element, root, field, value, marks):
        costs.setdefault(query, cost)
    if element is root:
        costs[PageQuery("xpath", (".",))] = Cost.CLASS
    return sorted((Costed(cost, query) for query, cost in costs.items()), key=attrgetter("cost"))


def _by_ancestors(
    element: Element, root: Element, field: str, value: str, marks: Sequence[tuple[float, str]]
) -> Iterator[tuple[PageQuery, float]]:
    """`marks` are the element's own."""
    chain = ""
    steps = 0
    for child, ancestor in islice(_ancestry(element, root), _ANCESTORS):
        chain = f" > {_step(child)}{chain}"
        steps = steps + 1
        for outer_cost, outer in marks_of(ancestor, field, value):
            if outer_cost >= Cost.TAG and ancestor.tag not in ("h2", "h3", "h4", "dd", "li"):
                continue
            extra = Cost.ANCESTOR + outer_cost / 2 + steps * Cost.STEP / 2
            for cost, mark in marks:
                # Below a telling ancestor, a plain tag is no longer vague.
                near = min(cost, Cost.CLASS + steps * Cost.STEP) if cost == Cost.TAG else cost
                yield PageQuery("css", (f"{outer} {mark}",)), near + extra
            by_place = Cost.POSITION if ":" in chain else Cost.CLASS
            yield PageQuery("css", (outer + chain,)), by_place + extra + steps * Cost.STEP


def marks_of(element: Element, field: str = "", value: str = "") -> Iterator[tuple[float, str]]:
    """The simple selectors that match it."""
    tag = _tag(element)

    def costed(cost: float, name: str, mark: str) -> tuple[float, str]:
        cost += Cost.BRITTLE * bool(_GENERATED.search(name) or _LOOKS.fullmatch(name))
        cost += Cost.NAMES_THE_VALUE * (len(value) > 2 and key_of(value) in key_of(name))
        return cost + Cost.NAMES_THE_FIELD * names(field, name), mark

    for name in _NAMING:
        stated = element.get(name, "")
        if _PLAIN_VALUE.fullmatch(stated):
            yield costed(Cost.STATED, stated, f"{tag}[{name}='{stated}']")
    name = element.get("id", "")
    if _NAME.fullmatch(name) and not _GENERATED.search(name):
        yield costed(Cost.ID, name, f"#{name}")
    for name in filter(_NAME.fullmatch, element.get("class", "").split()[:6]):
        yield costed(Cost.CLASS, name, f"{tag}.{name}")
    yield Cost.CLASS if tag in _TELLING_TAGS else Cost.TAG, tag


def names(field: str, name: str) -> bool:
    """Whether the page's own name for something has the field's in it."""
    plain = re.sub(r"[\W_]", "", field.casefold())
    return len(plain) > 2 and plain in re.sub(r"[\W_]", "", name.casefold())


def label_of(element: Element, own_text: str, root: Element, field: str) -> Costed | None:
    """The text before the element, or before one of its own texts, if that may be a label."""
    start = own_text or element
    holder = element if own_text else element.getparent()
    while holder is not None and start is not root:
        pieces = [
            pick.tidy(piece) if isinstance(piece, str) else piece
            for piece in pick.pieces_of(holder)
        ]
        for piece in reversed(pieces[: pieces.index(start)] if start in pieces else []):
            if label := pick.as_label(pick.text_of(piece)):
                return _after(piece, label, field)
        start = holder
        holder = holder.getparent()
    return None


def _after(piece: Any, label: str, field: str) -> Costed | None:
    """`piece` is the element or the text that has the label."""
    if len(label) > _LONGEST_LABEL or not any(map(str.isalpha, label)):
        return None
    tag = getattr(piece, "tag", "")
    is_first_cell = tag == "td" and piece.getprevious() is None
    is_clear = pick.text_of(piece).endswith((":", "：")) or tag in _LABEL_TAGS or is_first_cell
    cost = Cost.LABEL if is_clear else Cost.MAYBE_LABEL
    return Costed(cost + Cost.NAMES_THE_FIELD * names(field, label), PageQuery("after", (label,)))


def _ancestry(element: Element, root: Element) -> Iterator[tuple[Element, Element]]:
    """Each element on the way up with its parent, until just below `root`."""
    while element is not root and (parent := element.getparent()) not in (None, root):
        yield element, parent
        element = parent


def _tag(element: Element) -> str:
    return element.tag if _NAME.fullmatch(element.tag) else "*"


def _number(element: Element) -> int:
    """Its place among its parent's children with its tag, or 0 if it is the only one."""
    same = [sibling for sibling in element.getparent() if sibling.tag == element.tag]
    return same.index(element) + 1 if len(same) > 1 and _tag(element) != "*" else 0


def _step(element: Element) -> str:
    n = _number(element)
    return f"{_tag(element)}:nth-of-type({n})" if n else _tag(element)


def _path(element: Element, root: Element) -> str:
    steps = []
    while element is not root:
        n = _number(element)
        steps.append(f"{_tag(element)}[{n}]" if n else _tag(element))
        element = element.getparent()
    return "/".join([".", *reversed(steps)])
