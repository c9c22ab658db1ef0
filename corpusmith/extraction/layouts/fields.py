"""Read the fields of a box with a layout's selectors. A value that makes no sense is left out."""

import re
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from corpusmith.extraction.documents.date_marks import DateFinder
from corpusmith.extraction.documents.names import tidy_name
from corpusmith.extraction.documents.written_dates import machine_date
from corpusmith.extraction.html.blocks import outline_of
from corpusmith.extraction.html.selectors import Selector, parse_selector
from corpusmith.extraction.layouts.boxes import Box
from corpusmith.values.layouts import Selectors

_LAST_NUMBER = re.compile(r"([0-9]{1,24})\D*$")
_BEFORE_A_DATE = re.compile(
    r"(?:[\s,|·•»:(—–-]+(?:am|on|at|le|el|em|il|op|den|vom|[^\W\d]{2,10},))*[\s,|·•»:(—–-]*$"
)


class Field(NamedTuple):
    """A value, and the element that has it."""

    value: str | None
    """None for a date that can be read in two ways."""
    node: LexborNode


Reading = Callable[[Selector, LexborNode], Field | None]


class Fields:
    """Reads the fields of one page's boxes. Each method gives the first value that makes sense."""

    def __init__(self, dates: DateFinder) -> None:
        self.dates = dates
        self._read: dict[tuple[Box, str, str], Field | None] = {}
        """A field is asked for when its layout is checked, and again for its document."""

    def author(self, box: Box, selectors: Selectors) -> Field | None:
        return self._first(box, selectors, self._name)

    def date(self, box: Box, selectors: Selectors) -> Field | None:
        return self._first(box, selectors, self._date)

    def id(self, box: Box, selectors: Selectors) -> Field | None:
        """The last number of the value, unless the selector has a pattern."""
        return self._first(box, selectors, _id)

    def title(self, box: Box, selectors: Selectors) -> Field | None:
        return self._first(box, selectors, _title)

    def link(self, box: Box, selectors: Selectors) -> Field | None:
        return self._first(box, selectors, _link)

    def _first(self, box: Box, selectors: Selectors, read: Reading) -> Field | None:
        for selector in selectors:
            key = box, selector, read.__name__
            if key not in self._read:
                self._read[key] = _first_match(box, parse_selector(selector), read)
            if self._read[key]:
                return self._read[key]
        return None

    def _name(self, selector: Selector, node: LexborNode) -> Field | None:
        line = node.attrs.sget(selector.attribute) if selector.attribute else self._line(node)
        name = tidy_name(selector.narrow(self.without_date(line)))
        return Field(name, node) if name else None

    def _line(self, node: LexborNode) -> str:
        """A date in an element of its own may touch the name, whose digits then seem part of it."""
        line = first_line(node)
        last = node.last_child
        ending = " ".join(last.text().split()) if last and last.is_element_node else ""
        return (line.removesuffix(ending) or line) if self.dates.find(ending) else line

    def without_date(self, line: str) -> str:
        """What stands before the date of a byline, or after it if that comes first."""
        written = self.dates.find(line)
        if not written:
            return line
        if written.is_relative and written.end - written.start == len(line) and " " not in line:
            return line  # Such as the name "may12".
        return _BEFORE_A_DATE.sub("", line[: written.start]) or line[written.end :].strip()

    def _date(self, selector: Selector, node: LexborNode) -> Field | None:
        if selector.attribute or selector.pattern:
            text = selector.value_of(node)
            if exact := machine_date(text):
                return Field(exact, node)
            written = self.dates.find(text)
            return Field(written.value, node) if written else None
        if exact := self.dates.stated(node, node.attributes):
            return Field(exact, node)
        marks = self.dates.marks(outline_of([node]))
        mark = next((mark for mark in marks if not mark.is_of_another_event), None)
        return Field(mark.value, node) if mark else None


def first_line(node: LexborNode) -> str:
    """As a reader sees it, without hidden labels."""
    child = node.first_child
    if child and child.is_text_node and child.next is None:
        return " ".join(node.text().split())
    texts = outline_of(node.iter(include_text=True)).texts
    return texts[0].partition("\n")[0] if texts else ""


def _first_match(box: Box, selector: Selector, read: Reading) -> Field | None:
    return next(filter(None, map(partial(read, selector), box.find(selector.css))), None)


def _id(selector: Selector, node: LexborNode) -> Field | None:
    value = selector.value_of(node)
    if selector.pattern is None:
        number = _LAST_NUMBER.search(value)
        value = number[1] if number else ""
    return Field(value, node) if value else None


def _title(selector: Selector, node: LexborNode) -> Field | None:
    value = selector.value_of(node) if selector.attribute else selector.narrow(first_line(node))
    return Field(value, node) if value else None


def _link(selector: Selector, node: LexborNode) -> Field | None:
    value = selector.value_of(node, "href")
    return Field(value, node) if value else None
