"""Take a text and the facts about it from a dataset's row."""

import re
from collections.abc import Mapping
from string import punctuation
from typing import Any, NamedTuple
from urllib.parse import quote

from corpusmith.extraction.documents.markup import is_html
from corpusmith.extraction.gathering import stated_author, stated_date, stated_id, stated_text
from corpusmith.extraction.row_facts import RowFacts
from corpusmith.sources.formats.columns import Columns, value_at
from corpusmith.sources.formats.files import Origin
from corpusmith.urls.parsing import resolve
from corpusmith.values.documents import Document

_MADLAD_FILE = re.compile(r"_(?:clean|noisy)_\d+\.|\b(?:clean|noisy)_docs_v\d")
_ESCAPED_AFTER_A_STOP = re.compile(r"\w[.!?…。।؟።] ?\\n")
_WHOLE_PAGE = re.compile(r"\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html)\b", re.I)


class RowContent(NamedTuple):
    """What one row holds."""

    text: str | bytes
    url: str | None
    fetched: object
    """When it was fetched, as the row states it."""
    facts: RowFacts | None
    """None if the text is a whole web page, which states its own."""
    has_unclear_date: bool = False


def content_of(row: Mapping[str, Any], columns: Columns, origin: Origin) -> RowContent:
    text = _text_in(value_at(row, columns.text), origin)
    link = value_at(row, columns.url)
    fetched = value_at(row, columns.date)
    url = resolve(link) if isinstance(link, str) else None
    if isinstance(text, str) and _WHOLE_PAGE.match(text):
        return RowContent(text, url, fetched, None)
    written = value_at(row, columns.published)
    document = _document_in(row, columns)
    facts = RowFacts(document, "html" if isinstance(text, str) and is_html(text) else "text")
    if url:
        _place_on_its_page(facts, url, link)
    if columns.has_posts:
        _place_in_a_thread(facts, stated_id(value_at(row, columns.thread)), url, origin)
    is_unclear = bool(written and not document.published)
    return RowContent(text, url, fetched or origin.date or document.published, facts, is_unclear)


def _text_in(value: object, origin: Origin) -> str | bytes:
    if isinstance(value, list) and all(isinstance(line, str) for line in value):
        return "\n".join(value)
    if isinstance(value, str) and _has_escaped_line_breaks(value, origin):
        return value.replace("\\n", "\n")
    return value if isinstance(value, str | bytes) else ""


def _has_escaped_line_breaks(text: str, origin: Origin) -> bool:
    """MADLAD-400 writes a line break as a backslash and an n."""
    if "\\n" not in text or "\n" in text:
        return False
    return bool(_MADLAD_FILE.search(origin.location) or _ESCAPED_AFTER_A_STOP.search(text))


def _place_in_a_thread(
    facts: RowFacts, thread: str | int | None, url: str | None, origin: Origin
) -> None:
    """A row that names no thread begins one, which the store joins with that of its parent."""
    document = facts.document
    base = "/" if url else f"/{origin.file_name}"  # Without a site, an id holds only in its file.

    def thread_url(name: str | int | None) -> str | None:
        if name is None:
            return None
        return resolve(str(name)) or f"{base}?thread={quote(str(name), safe='')}"

    if thread is None:
        document.thread, facts.parent_thread = map(thread_url, (document.id, document.reply_to))
    else:
        document.thread = thread_url(thread)


def _document_in(row: Mapping[str, Any], columns: Columns) -> Document:
    return Document(
        "",
        "post" if columns.has_posts else "article",
        title=stated_text(value_at(row, columns.title)),
        author=stated_author(value_at(row, columns.author)),
        published=stated_date(value_at(row, columns.published)),
        id=stated_id(value_at(row, columns.id)),
        reply_to=stated_id(value_at(row, columns.reply_to)),
    )


def _place_on_its_page(facts: RowFacts, url: str, link: str) -> None:
    """Only a fragment tells it from the other rows of its URL."""
    if fragment := quote(link.strip().partition("#")[2], punctuation):
        facts.document.part = fragment
        facts.document.link = f"{url}#{fragment}"
    facts.shares_its_url = not fragment
