"""A document is what someone wrote: an article, a forum post or a comment."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, fields
from datetime import date
from operator import attrgetter
from typing import Any

KINDS = ("article", "post", "comment")
REMOVED = "⟦removed⟧"
"""It stands in a stored body where `forget` has cut text out, so that the page keeps its shape."""
_CREATIVE_COMMONS = re.compile(
    r"creativecommons\.org/(?:licenses/(by[a-z-]*)|publicdomain/(zero))(?:/(\d\.\d))?", re.I
)


@dataclass(slots=True)
class Document:
    """An article, a post or a comment. Leave out what the page does not state."""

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
    signature: str = ""
    """What the page shows about its author beside it. This is no text, and `forget` removes it."""
    part: str | None = None
    """What tells an article from others with the same URL, such as the rows of a dataset."""
    reply_to: str | int | None = None
    """The id or the URL of the document that it answers, or its text if that has neither."""
    headings: Sequence[str] = ()
    code: Sequence[str] = ()
    """These two have the lines of its text that are no prose, and give no sentences."""

    @property
    def has_text(self) -> bool:
        """Of its own, or quoted."""
        return bool(self.text or self.quoted)

    def __reduce__(self) -> tuple[Any, ...]:
        # This crosses to another process several times as fast as the default form.
        return type(self), _values_of(self)


PLAIN_FIELDS = ("licence",)
"""Texts that are stored and exported as the page states them, and play no part in identity.

A new one needs its name here, a field in `VersionRow` and a column in `DocumentColumns`.
"""
_values_of = attrgetter(*(field.name for field in fields(Document)))


def authors_of(author: str | None) -> list[str]:
    """Each of the names, in the form in which names are compared."""
    return [" ".join(name.split()).casefold() for name in author.split(";")] if author else []


def licence_name(licence: str) -> str:
    """Such as "CC BY-SA 4.0" for a Creative Commons URL. Any other licence stays as it is."""
    if match := _CREATIVE_COMMONS.search(licence):
        return f"{'CC0' if match[2] else f'CC {match[1].upper()}'} {match[3] or ''}".strip()
    return licence
