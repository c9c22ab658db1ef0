"""What an extractor can yield besides records."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, time
from decimal import Decimal
from typing import Any

from corpusmith.values.documents import Document


@dataclass(frozen=True)
class Text:
    """Text for the sentence pipelines that belongs to no record. Each line is a paragraph."""

    text: str
    documents: Sequence[Document] = ()
    """What the text is cut into, if anything. Its sentences then come from these alone."""


@dataclass(frozen=True)
class Link:
    """A link to follow, optionally naming the extractor for its page."""

    url: str | None
    extractor: str | None = None
    data: Mapping[str, Any] | None = None
    """What that page's extractor finds in `response.meta["data"]`."""


@dataclass(frozen=True)
class NextPage:
    """The page that continues this one. None is ignored."""

    url: str | None
    data: Mapping[str, Any] | None = None


@dataclass(frozen=True)
class IRI:
    """A resource. A relative one resolves against the page, and "_:name" is a blank node."""

    value: str


@dataclass(frozen=True)
class Literal:
    """A statement's value, with its language or its datatype."""

    value: str
    language: str | None = None
    datatype: str | IRI | None = None


@dataclass(frozen=True)
class Statement:
    """An RDF triple. The object is a literal unless it is an `IRI`; with None it is ignored."""

    subject: str | IRI
    predicate: str | IRI
    object: IRI | Literal | str | bool | int | float | Decimal | date | time | None
