"""The tables of format 2 that format 3 no longer has, and how their rows were laid out."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from corpusmith.encoding.compression import decompress
from corpusmith.stores.rows import Index, Row
from corpusmith.values.page import Sentence


@dataclass(slots=True)
class ContentRow(Row):
    """A page's text, and its kept and dropped sentences, as compressed JSON."""

    TABLE = "contents"
    id: int
    date: float
    compressed: bytes


@dataclass(slots=True)
class DocumentRow(Row):
    """An article, a post or a comment, as its home shows it."""

    TABLE = "documents"
    INDEXES = (
        Index(("key",), unique=True),
        Index(("thread",)),
        Index(("page",)),
        Index(("written", "id")),
    )
    id: int
    key: bytes
    thread: str
    host: str
    page: int
    url: str
    crawl_date: float
    written: float
    """The latest moment at which it can have been written."""
    rank: int
    kind: str
    compressed: bytes
    """Its text and each thing that it quotes, with NUL characters between them."""
    page_number: int = 0
    place_on_page: int = 0
    number: int | None = None
    """The one that its site gives it."""
    link: str | None = None
    title: str | None = None
    author: str | None = None
    published: str | None = None
    licence: str | None = None
    language: str | None = None
    edited_out: str | None = None
    """Paragraphs of its other versions, so that `forget` finds the quotations of those too."""


@dataclass(slots=True)
class OccurrenceRow(Row):
    """A page showed a sentence in a document. `site` is a hash of the page's host."""

    TABLE = "occurrences"
    KEY = ("sentence", "site", "document", "page")
    INDEXES = (Index(("page",)), Index(("document",)))
    sentence: int
    site: int
    document: int
    page: int
    position: int = 0


@dataclass(slots=True)
class SetAsideRow(Row):
    """A sentence that a label took out of the corpus, or a rebuild if its page has changed."""

    TABLE = "set_aside"
    KEY = ("page", "key")
    INDEXES = (Index(("key",)),)
    page: int
    key: bytes
    text: str
    language: str
    probability: float
    crawl_date: float
    document: int = 0
    position: int = 0


@dataclass(slots=True)
class TraceRow(Row):
    """The hash of a few words of a forgotten text, by which copies and quotations are known."""

    TABLE = "traces"
    KEY = ("words", "ban", "sentence")
    words: int
    ban: int
    sentence: int = 0
    """A hash that the traces of one sentence share."""
    runs: int = 0
    """How many they are."""


@dataclass(slots=True)
class SentenceRow(Row):
    """Until format 3, it named the document that it belongs to."""

    TABLE = "sentences"
    id: int
    key: bytes
    text: str
    language: str
    probability: float
    words: int
    page: int
    crawl_date: float
    added: float
    occurrences: int = 1
    document: int = 0
    written: float = 0
    position: int = 0


@dataclass(slots=True)
class BanRow(Row):
    """The column by which format 3 knew an entry with an id of format 2."""

    TABLE = "bans"
    KEY = ("target",)
    target: str
    is_of_format_2: bool = False


TABLES = (ContentRow, DocumentRow, OccurrenceRow, SetAsideRow, TraceRow)


def unpack_content(row: ContentRow) -> tuple[str, list[Sentence]]:
    """A page's text, and its sentences in order. Only a dropped one has a rule."""
    parts = json.loads(decompress(row.compressed))
    rows: list[list[Any]]
    if isinstance(parts, list):  # Format 1 has each sentence in full.
        text, kept, dropped = parts
        rows = sorted(
            [[*s, True] for s in kept] + [[*s, False] for s in dropped], key=lambda s: s[2]
        )
    else:
        text = parts["text"]
        (gaps, lengths, *columns) = parts["fields"]
        columns[:2] = map(accumulate, columns[:2])
        rows = list(map(list, zip(_texts(text, gaps, lengths), *columns, strict=True)))
    return text, [
        Sentence(*values)._replace(rule="" if is_kept else rule or "pipeline")
        for *values, rule, is_kept in rows
    ]


def _texts(text: str, gaps: Sequence[int], lengths: Sequence[int | str]) -> Iterator[str]:
    end = 0
    for gap, length in zip(gaps, lengths, strict=True):
        if isinstance(length, str):
            yield length
        else:
            end += gap + length
            yield text[end - length : end]
