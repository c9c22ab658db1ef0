"""What a file states about one of its texts: a dataset's row, a mail or a part of a long text."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from typing import Literal

from corpusmith.urls.parsing import resolve
from corpusmith.values.documents import Document

Notation = Literal["text", "markdown", "html", "mail"]


@dataclass
class RowFacts:
    """It travels beside the row's text, which a worker reads."""

    document: Document
    """All fields but the text. Its `thread` may be relative to the row's URL."""
    notation: Notation = "text"
    shares_its_url: bool = False
    """Other rows may have the same URL, so its text has to tell it from them."""
    parent_thread: str | None = None
    """The thread of the row that it answers, where no column names one for both."""
    names: Sequence[str] = ()
    """The people whom a mail may quote."""

    def document_at(self, url: str) -> Document:
        """A copy of its document, for the row that has this URL."""
        document = copy(self.document)
        document.thread = document.thread and resolve(document.thread, url)
        return document
