"""A document is what someone wrote: an article, a forum post or a comment."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, fields
from datetime import date
from enum import IntEnum
from operator import attrgetter
from typing import Any, NamedTuple

from corpusmith.hashing import digest
from corpusmith.urls.parsing import site_of
from corpusmith.urls.threads import place_of

KINDS = ("article", "post", "comment")
_SMALLEST_SITE_WIDE_ID = 10_000
"""A smaller number may be only the post's place in its thread."""
_CREATIVE_COMMONS = re.compile(
    r"creativecommons\.org/(?:licenses/(by[a-z-]*)|publicdomain/(zero))(?:/(\d\.\d))?", re.I
)


@dataclass(slots=True)
class Document:
    """Leave out what the page does not state."""

    text: str
    """Its author's own words, one paragraph a line."""
    kind: str = "article"
    title: str | None = None
    author: str | None = None
    published: str | date | None = None
    """ISO 8601, as exact as the page is."""
    licence: str | None = None
    link: str | None = None
    """Its own permalink."""
    id: str | int | None = None
    """What tells it from the other documents of its thread, also after an edit."""
    quoted: Sequence[str] = ()
    thread: str | None = None
    """The URL of its thread, if that is not the page's own."""
    is_copy: bool = False
    """The page only repeats it or its beginning, and `link` leads to its home."""

    def __reduce__(self) -> tuple[Any, ...]:
        # This crosses to another process several times as fast as the default form.
        return type(self), _values_of(self)


_values_of = attrgetter(*(field.name for field in fields(Document)))


class Rank(IntEnum):
    """How good a page's claim is to be a document's home."""

    COPY = 1
    """A listing, such as a tag page or a profile."""
    VIEW = 2
    """Its thread by way of a permalink, or its article above a later page of comments."""
    HOME = 3


class Identity(NamedTuple):
    name: str
    """The same on every page that shows the document."""
    thread: str
    """It begins with the host and a space, so that a host's threads sort together."""
    page_number: int
    rank: Rank

    @property
    def key(self) -> bytes:
        return digest(self.name)


def identify(document: Document, url: str) -> Identity:
    """`url` is the page that shows it."""
    host, number = site_of(url), document.id if isinstance(document.id, int) else None
    here = place_of(url)
    elsewhere = document.thread or (document.link if document.is_copy else None)
    home = place_of(elsewhere, number) if elsewhere else here
    author = (document.author or "").casefold()
    is_view = here.is_permalink or home.thread != here.thread
    if document.kind == "article" and document.id is None:
        name = home.article if document.is_copy else here.article
        is_view = here.is_permalink or here.is_comment_page
    elif number is not None and number >= _SMALLEST_SITE_WIDE_ID:
        # One host can run several forums, whose numbers overlap.
        name = f"{host} {number} {author}"
    elif document.id is not None:
        name = f"{home.thread} {document.id}"
    elif author and "T" in str(document.published):
        name = f"{home.thread} {author} {document.published}"
    else:
        name = f"{home.thread} {author} {document.text}"
    rank = Rank.COPY if document.is_copy else Rank.VIEW if is_view else Rank.HOME
    return Identity(name, f"{host} {home.thread}", here.page, rank)


def thread_id(thread: str) -> str:
    return digest(f"thread {thread}").hex()


def authors_of(author: str | None) -> list[str]:
    """Each of the names, in the form in which names are compared."""
    return [" ".join(name.split()).casefold() for name in author.split(";")] if author else []


def licence_name(licence: str) -> str:
    """Such as "CC BY-SA 4.0" for a Creative Commons URL. Any other licence stays as it is."""
    if match := _CREATIVE_COMMONS.search(licence):
        return f"{'CC0' if match[2] else f'CC {match[1].upper()}'} {match[3] or ''}".strip()
    return licence
