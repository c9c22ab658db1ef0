"""A rule finds one field's value. It can be tried on a page, and written as Python."""

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Literal

from parsel import Selector
from scrapy.http import TextResponse

from corpusmith import pick

Value = str | list[str]


class ValueShape(Enum):
    """What a field's value is."""

    TEXT = auto()
    TEXTS = auto()
    PARAGRAPHS = auto()
    DATE = auto()
    """In ISO 8601, as exact as the page is."""
    DAY = auto()
    """The same without the time."""

    @property
    def is_a_date(self) -> bool:
        return self in (ValueShape.DATE, ValueShape.DAY)

    @property
    def function(self) -> str:
        """That of `corpusmith.pick` which gives a date of this shape."""
        return self.name.lower()


@dataclass(frozen=True)
class PageQuery:
    """A call that finds a value's element: by CSS, by XPath, by a label or in JSON-LD."""

    how: Literal["css", "xpath", "after", "json_ld", "main_text"]
    arguments: tuple[str | int, ...] = ()
    sibling: int = 0
    """It searches the element so many places after the record's own."""
    on_page: bool = False
    """It searches the whole page, for a value that all its records share."""

    def source(self, item: str) -> str:
        """`item` is the name of the variable that holds the record's element."""
        scope = "response" if self.on_page else item
        if self.sibling:
            scope += f'.xpath("following-sibling::*[{self.sibling}]")'
        arguments = ", ".join(map(literal, self.arguments))
        if self.how in ("css", "xpath"):
            return f"{scope}.{self.how}({arguments})"
        scope = scope if self.how == "after" else "response"
        return f"pick.{self.how}({', '.join(filter(None, [scope, arguments]))})"


@dataclass(eq=False)
class Scope:
    """Where one record stands: a page, or an element of a listing."""

    response: TextResponse
    selector: Selector
    _found: dict[PageQuery, list[Selector | str]] = field(default_factory=dict)

    @classmethod
    def of_page(cls, response: TextResponse) -> "Scope":
        if "scope" not in response.meta:
            response.meta["scope"] = cls(response, response.selector)
        scope: Scope = response.meta["scope"]
        return scope

    def find(self, query: PageQuery) -> list[Selector | str]:
        if query.on_page and self.selector is not self.response.selector:
            return self.of_page(self.response).find(query)
        if query not in self._found:
            self._found[query] = self._search(query)
        return self._found[query]

    def _search(self, query: PageQuery) -> list[Selector | str]:
        if query.how == "main_text":
            return list(filter(None, [pick.main_text(self.response)]))
        first, *path = query.arguments
        if query.how == "json_ld":
            return list(pick.json_ld(self.response, str(first), *path))
        step = f"following-sibling::*[{query.sibling}]"
        scope = self.selector.xpath(step) if query.sibling else self.selector
        if query.how == "after":
            return pick.after(scope, str(first))  # type: ignore[arg-type]
        return list(scope.css(str(first)) if query.how == "css" else scope.xpath(str(first)))


@dataclass(frozen=True)
class FieldRule:
    """A query, with the pattern that cuts the value out of what it finds."""

    query: PageQuery
    shape: ValueShape
    pattern: str = ""
    cost: float = field(default=0, compare=False)
    """How unlikely it is to hold on other pages, going by its looks alone."""
    place: int = field(default=0, compare=False)
    """Rules with the same number lead to the same spot of the example's page."""
    day_first: bool | None = None
    """For a date such as 01/02/2010."""

    def value(self, scope: Scope) -> Value | None:
        matches = scope.find(self.query)
        if self.query.how == "main_text":
            whole = next(map(str, matches), None)
            return whole.split("\n") if whole and self.shape is ValueShape.TEXTS else whole
        if self.shape is ValueShape.TEXTS:
            return pick.texts(matches, self.pattern)
        if self.shape is ValueShape.PARAGRAPHS:
            return pick.paragraphs(matches)
        text = pick.text(matches, self.pattern)
        return read_as(self.shape, text, scope.response, self.day_first)

    def shown(self, scope: Scope) -> Value | None:
        """The value as a person would copy it, which is with the quotations in a post."""
        if self.shape is ValueShape.PARAGRAPHS and self.query.how != "main_text":
            return " ".join(pick.texts(scope.find(self.query)) or ()) or None
        return self.value(scope)

    def is_ambiguous(self, scope: Scope) -> bool:
        """It takes the first of several different values."""
        if self.shape in (ValueShape.TEXTS, ValueShape.PARAGRAPHS):
            return False
        texts = {pick.text([match], self.pattern) for match in scope.find(self.query)[:8]} - {None}
        if self.shape.is_a_date and not self.pattern and len(texts) == 1:
            return len(pick.starts_of_dates(str(*texts), scope.response)) > 1
        return len(texts) > 1

    def source(self, item: str) -> str:
        selected = self.query.source(item)
        if self.query.how == "main_text":
            return (
                f'({selected} or "").splitlines()' if self.shape is ValueShape.TEXTS else selected
            )
        if self.shape is ValueShape.PARAGRAPHS:
            return f"pick.paragraphs({selected})"
        arguments = f"{selected}, {_pattern_source(self.pattern)}" if self.pattern else selected
        call = f"pick.{'texts' if self.shape is ValueShape.TEXTS else 'text'}({arguments})"
        order = "" if self.day_first is None else f", day_first={self.day_first}"
        if self.shape.is_a_date:
            return f"pick.{self.shape.function}({call}, response{order})"
        return call


def read_as(
    shape: ValueShape, text: str | None, response: TextResponse, day_first: bool | None = None
) -> str | None:
    """A date becomes ISO 8601, and any other text stays as it is."""
    read = pick.day if shape is ValueShape.DAY else pick.date
    return read(text, response, day_first) if shape.is_a_date else text


def _pattern_source(pattern: str) -> str:
    if pick.NUMBER not in pattern:
        return literal(pattern, raw=True)
    parts = pattern.split(pick.NUMBER)
    text = "{pick.NUMBER}".join(part.replace("{", "{{").replace("}", "}}") for part in parts)
    source = literal(text, raw=True)
    return f"rf{source[1:]}" if source.startswith("r") else f"f{source}"


def literal(value: object, raw: bool = False) -> str:
    """Python for a value from a page or a file. Whatever it holds, it stays data."""
    if isinstance(value, str) and value.isprintable() and '"' not in value:
        if "\\" not in value:
            return f'"{value}"'
        if raw and not value.endswith("\\"):
            return f'r"{value}"'
    return repr(value)
