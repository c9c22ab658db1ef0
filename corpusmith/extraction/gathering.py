"""Check the documents that extractors yield, and gather a page's text and documents."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import fields, replace
from datetime import date
from decimal import Decimal
from functools import partial
from typing import Any

from corpusmith.errors import CorpusError
from corpusmith.extraction.documents.written_dates import machine_date
from corpusmith.urls.parsing import resolve
from corpusmith.values.dates import parse_date
from corpusmith.values.documents import KINDS, PLAIN_FIELDS, REMOVED, Document
from corpusmith.values.lines import paragraphs_of
from corpusmith.values.outputs import Text
from corpusmith.values.page import Record

_LONGEST_FIELD = 1000
_WHOLE_NUMBER = re.compile(r"\d{1,18}(?:\.0)?|[1-9](?:\.\d{1,5})?e\+(?:0[5-9]|1[0-7])")
_FIELDS = {field.name for field in fields(Document)}

Resolver = Callable[[str], str | None]


def checked(document: Document, resolver: Resolver) -> Document:
    """With tidy fields and absolute URLs. A value that makes no sense raises an error."""
    if document.kind not in KINDS:
        raise ValueError(f"a document's kind is {', '.join(KINDS)}, not {document.kind!r}")
    if not isinstance(document.text or "", str):
        raise TypeError(f"a document's text is a string, not a {type(document.text).__name__}")
    link = _absolute(document.link, resolver)
    plain: dict[str, Any] = {name: stated_text(getattr(document, name)) for name in PLAIN_FIELDS}
    return replace(
        document,
        text="\n".join(paragraphs_of(document.text or "")),
        title=stated_text(document.title),
        author=stated_author(document.author),
        published=_published(document.published),
        link=link,
        id=stated_id(document.id),
        quoted=list(map(str, filter(None, _several(document.quoted)))),
        thread=_absolute(document.thread, resolver),
        is_copy=bool(document.is_copy and link),
        signature=str(document.signature or ""),
        headings=_lines(document.headings),
        code=_lines(document.code),
        reply_to=_parent(document.reply_to, resolver),
        **plain,
    )


def documents_of_item(data: Mapping[str, Any], text: str, url: str) -> list[Document]:
    """For an item of a project's own spider, which may have been a `Document`."""
    if data.keys() == _FIELDS:
        return [checked(Document(**data), partial(resolve, base=url))]
    return [_with_byline(text, data)] if text else []


def _with_byline(text: str, record: Mapping[str, Any]) -> Document:
    title = stated_text(record.get("title"))
    author = stated_author(record.get("author"))
    published = stated_date(record.get("published") or record.get("date"))
    return Document(text, title=title, author=author, published=published)


def _several(texts: str | Sequence[str] | None) -> Sequence[str]:
    return [texts] if isinstance(texts, str) else texts or ()


def _lines(texts: str | Sequence[str] | None) -> tuple[str, ...]:
    return tuple(line for text in _several(texts) for line in paragraphs_of(str(text)))


def _parent(reply_to: object, resolver: Resolver) -> str | None:
    """An id, a text or a URL, which may be relative."""
    parent = "" if reply_to is None else str(reply_to).strip()
    return _absolute(parent, resolver) if parent.startswith(("/", "?")) else parent or None


def stated_text(value: object) -> str | None:
    """A field's value as one line of bounded length, or None if it is blank."""
    if isinstance(value, list | tuple):  # As Scrapy's item loaders leave it.
        value = next(iter(value), None)
    return None if value is None else " ".join(str(value).split())[:_LONGEST_FIELD] or None


def stated_author(value: object) -> str | None:
    """Several names are joined. An object, as in JSON-LD, gives its name."""
    if isinstance(value, list | tuple):
        value = "; ".join(filter(None, map(stated_author, value)))
    return stated_text(value.get("name") if isinstance(value, dict) else value)


def stated_id(value: object) -> str | int | None:
    """Digits become a number. Tables write some as 17.0 or 1e+05."""
    name = stated_text(value)
    return int(Decimal(name)) if name and _WHOLE_NUMBER.fullmatch(name) else name


def stated_date(value: object) -> str | None:
    """ISO 8601, as exact as the value is. None if it is no clear date."""
    with suppress(CorpusError):
        return _published(value)
    return None


def _absolute(link: str | None, resolver: Resolver) -> str | None:
    location, _, fragment = (link or "").strip().partition("#")
    url = resolver(location) if link else None
    return f"{url}#{fragment}" if url and fragment else url


def _published(value: object) -> str | None:
    text = stated_text(value.isoformat() if isinstance(value, date) else value)
    if text is None:
        return None
    if exact := machine_date(text.removesuffix(".0")):
        return exact
    moment = parse_date(text)
    return moment.strftime("%Y-%m-%dT%H:%M") if ":" in text else moment.date().isoformat()


def without_known_articles(texts: Sequence[Text], earlier: Sequence[Text]) -> list[Text]:
    """If two extractors give articles that share a line, the earlier one's counts."""
    articles = (known for text in earlier for known in text.documents if known.kind == "article")
    lines = {line for article in articles for line in paragraphs_of(article.text)}

    def is_new(document: Document) -> bool:
        return document.kind != "article" or lines.isdisjoint(paragraphs_of(document.text))

    return [Text(text.text, list(filter(is_new, text.documents))) for text in texts]


def gathered(
    texts: Sequence[Text], title: str, records: Sequence[Record]
) -> tuple[str, list[Document]]:
    """The page's text and documents. Text that no document holds makes one more.

    `records` are those with text. If there is only one, that document has its byline.
    """
    documents = [document for text in texts for document in text.documents]
    shown, loose = _joined(texts, documents)
    if loose:
        rest = _with_byline("\n".join(loose), records[0].data if len(records) == 1 else {})
        documents.append(replace(rest, title=rest.title or title or None))
    if REMOVED in shown or any(map(_has_a_removal, documents)):
        shown = _unmarked(shown)
        documents = list(filter(None, map(_what_is_left, documents)))
    return shown, [document for document in documents if document.has_text]


def _joined(texts: Sequence[Text], documents: Sequence[Document]) -> tuple[str, list[str]]:
    """The whole text, and those of its lines that no document holds."""
    held = {line for document in documents for line in paragraphs_of(document.text)}
    whole = []
    loose = []
    for text in texts:
        if text.documents:
            whole.append(text.text)
        elif new := [line for line in paragraphs_of(text.text) if line not in held]:
            whole.append("\n".join(new) if held else text.text)
            loose += new
    return "\n".join(whole), loose


def _has_a_removal(document: Document) -> bool:
    texts = [document.text, document.title, document.author, *document.quoted]
    return any(REMOVED in str(text) for text in texts)


def _what_is_left(document: Document) -> Document | None:
    """Of a document in a body that `forget` has been through."""
    text = _unmarked(document.text)
    if REMOVED in (document.author or "") or (document.text and not text):
        return None
    title = _unmarked(document.title or "")
    quoted = map(_unmarked, document.quoted)
    return replace(document, text=text, title=title or None, quoted=list(filter(None, quoted)))


def _unmarked(text: str) -> str:
    lines = (" ".join(line.replace(REMOVED, "").split()) for line in text.split("\n"))
    return "\n".join(filter(None, lines))
