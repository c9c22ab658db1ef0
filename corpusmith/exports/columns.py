"""The columns of each export. Their types here are also their types in Parquet and Arrow."""

from datetime import datetime
from types import NoneType, UnionType
from typing import Annotated, Any, TypedDict, get_args, get_origin, get_type_hints

from corpusmith.exports.shapes import Json, ListOf, Published, Shape

ExportRow = dict[str, Any]
Moment = Annotated[str, datetime]
"""ISO 8601 in a row, and a timestamp in a table."""


class SentenceColumns(TypedDict):
    """A row of `export sentences`."""

    id: str
    text: str
    language: str
    probability: float
    url: str
    crawl_date: Moment
    occurrences: int
    boilerplate: bool
    document: str
    position: int
    author: str | None
    published: Annotated[str | None, Published]


class DocumentColumns(TypedDict):
    """A row of `export documents`."""

    id: str
    kind: str
    url: str
    link: str | None
    thread: str
    position: int
    reply_to: str | None
    title: str | None
    author: str | None
    licence: str | None
    published: Annotated[str | None, Published]
    crawl_date: Moment
    language: str | None
    text: str
    quoted: list[str]
    share: float
    """Of its text, the share that is in kept sentences."""


class PageColumns(TypedDict):
    """A row of `export pages`."""

    url: str
    crawl_date: Annotated[str | None, datetime]
    status: str
    reason: str
    extractor: str | None
    title: str
    text: str
    sentences: list[str]
    parent: str | None
    depth: int
    graph: str
    duplicate_of: str | None


class RecordColumns(TypedDict):
    """A row of `export records`."""

    url: str
    crawl_date: Moment
    """When this version was first seen."""
    last_seen: Moment
    extractor: str
    data: Annotated[dict[str, Any], Json]


class StatementColumns(TypedDict):
    """A row of `export statements`."""

    subject: str
    predicate: str
    object: str
    datatype: str | None
    """None if the object is a resource."""
    language: str | None
    graph: str
    url: str
    crawl_date: Moment
    extractor: str


class RejectedColumns(TypedDict):
    """A row of `export rejected`."""

    text: str
    rule: str
    language: str | None
    probability: float | None
    url: str
    crawl_date: Moment
    id: str


class LabelColumns(TypedDict):
    """A row of `export labels`."""

    id: str
    label: str
    text: str | None
    url: str | None
    detected: str
    probability: float
    queue: str | None
    date: Moment


def columns_of(row: type) -> dict[str, Shape]:
    return {name: _shape(hint) for name, hint in get_type_hints(row, include_extras=True).items()}


def _shape(hint: Any) -> Shape:
    origin = get_origin(hint)
    parts = [part for part in get_args(hint) if part is not NoneType]
    if origin is list:
        return ListOf(_shape(parts[0]))
    if origin is Annotated:
        hint = parts[1]
    elif origin is UnionType:
        hint = parts[0]
    shape: Shape = hint
    return shape
