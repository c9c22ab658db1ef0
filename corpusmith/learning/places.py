"""Find the places on a page at which an example's value stands."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from lxml.etree import _Element as Element
from scrapy.http import TextResponse

from corpusmith import pick
from corpusmith.extraction.html.parsed import parse_of
from corpusmith.learning.values import key_of

_LONGEST_AROUND = 160
"""The characters that a text may have besides the value."""
_NO_VALUES = ("class", "style", "d", "points", "width", "height", "srcset", "viewbox")
_DEEPEST_PATH = 6


@dataclass(frozen=True)
class ValuePlace:
    """An element, or one of its attributes, that holds a value."""

    element: Element
    text: str
    """All that stands there. The value may be a part of it."""
    attribute: str = ""
    is_own_text: bool = False
    """It is one of the element's texts, apart from its children and its other texts."""


class Finder:
    """It keeps the text of each element, since each field's search needs it again."""

    def __init__(self) -> None:
        self._keys: dict[Element, str] = {}

    def key_of(self, element: Element) -> str:
        if element not in self._keys:
            self._keys[element] = key_of(pick.text_of(element))
        return self._keys[element]

    def holders(self, root: Element, value: str) -> Iterator[Element]:
        """The elements whose text has the value, each before its children."""
        key = key_of(value)
        waiting = [root]
        while waiting:
            element = waiting.pop()
            if key in self.key_of(element):
                yield element
                waiting += [
                    piece for piece in pick.pieces_of(element) if not isinstance(piece, str)
                ][::-1]

    def places(self, root: Element, value: str) -> Iterator[ValuePlace]:
        key = key_of(value)

        def has_it(text: str) -> bool:
            return len(text) <= 2 * len(value) + _LONGEST_AROUND and key in key_of(text)

        for element in self.holders(root, value):
            if len(self.key_of(element)) <= len(key) + _LONGEST_AROUND:
                yield ValuePlace(element, pick.text_of(element))
            own_texts = [
                pick.tidy(piece) for piece in pick.pieces_of(element) if isinstance(piece, str)
            ]
            for text in filter(has_it, own_texts if len(element) else ()):
                if key_of(text) != self.key_of(element):
                    yield ValuePlace(element, text, is_own_text=True)
        yield from in_attributes(root, has_it)


def in_attributes(root: Element, is_wanted: Callable[[str], bool]) -> Iterator[ValuePlace]:
    for element in root.iter("*"):
        for name, text in element.items():
            if name not in _NO_VALUES and not name.startswith("on") and is_wanted(text):
                yield ValuePlace(element, pick.tidy(text), name)


def short_texts(root: Element, longest: int) -> Iterator[ValuePlace]:
    for element in root.iter("*"):
        is_small = element.tag not in pick.NOT_TEXT and len(element) < 4
        if is_small and 0 < len(text := pick.text_of(element)) <= longest:
            yield ValuePlace(element, text)


def json_ld_values(response: TextResponse) -> Iterator[tuple[tuple[str | int, ...], str]]:
    """Each with its type and path. One in a list comes with its place in it, and without."""

    def leaves(
        value: Any, path: tuple[str | int, ...]
    ) -> Iterator[tuple[tuple[str | int, ...], Any]]:
        if len(path) > _DEEPEST_PATH:
            return
        if isinstance(value, dict):
            for name, inner in value.items():
                if name not in ("@graph", "@type"):
                    yield from leaves(inner, (*path, name))
        elif isinstance(value, list):
            for number, inner in enumerate(value[:20]):
                yield from leaves(inner, path)
                if number:
                    yield from leaves(inner, (*path, number))
        elif value is not None:
            yield path, value

    for thing in parse_of(response).json_ld:
        for path, value in leaves(thing, (pick.types_of(thing)[0],)):
            yield path, pick.tidy(str(value))
