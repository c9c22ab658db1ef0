"""Check the documents that extractors yield, and gather a page's text and documents."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date

from corpusmith.dates import parse_date
from corpusmith.documents import KINDS, REMOVED, Document
from corpusmith.extraction.documents.written_dates import machine_date
from corpusmith.lines import paragraphs_of
from corpusmith.outputs import Text

_LONGEST_FIELD = 1000

Resolver = Callable[[str], str | None]


def checked(document: Document, resolve: Resolver) -> Document:
    """With tidy fields and absolute URLs. A value that makes no sense raises an error."""
    if document.kind not in KINDS:
        raise ValueError(f"a document's kind is {', '.join(KINDS)}, not {document.kind!r}")
    if not isinstance(document.text or "", str):
        raise TypeError(f"a document's text is a string, not a {type(document.text).__name__}")
    author: object = document.author
    if isinstance(author, list | tuple):
        author = "; ".join(filter(None, map(_field, author)))
    quoted = [document.quoted] if isinstance(document.quoted, str) else document.quoted or ()
    link, name = _absolute(document.link, resolve), _field(document.id)
    parent = "" if document.reply_to is None else str(document.reply_to).strip()
    return replace(
        document,
        text="\n".join(paragraphs_of(document.text or "")),
        title=_field(document.title),
        author=_field(author),
        published=_published(document.published),
        licence=_field(document.licence),
        link=link,
        id=int(name) if name and name.isdecimal() and len(name) < 19 else name,
        quoted=[str(quote) for quote in quoted if quote],
        thread=_absolute(document.thread, resolve),
        is_copy=bool(document.is_copy and link),
        signature=str(document.signature or ""),
        headings=_lines(document.headings),
        code=_lines(document.code),
        reply_to=_absolute(parent, resolve) if parent.startswith(("/", "?")) else parent or None,
    )


def _lines(texts: str | Sequence[str] | None) -> tuple[str, ...]:
    texts = [texts] if isinstance(texts, str) else texts or ()
    return tuple(line for text in texts for line in paragraphs_of(str(text)))


def _field(value: object) -> str | None:
    return None if value is None else " ".join(str(value).split())[:_LONGEST_FIELD] or None


def _absolute(link: str | None, resolve: Resolver) -> str | None:
    location, _, fragment = (link or "").strip().partition("#")
    url = resolve(location) if link else None
    return f"{url}#{fragment}" if url and fragment else url


def _published(value: str | date | None) -> str | None:
    text = _field(value.isoformat() if isinstance(value, date) else value)
    if text is None:
        return None
    if exact := machine_date(text):
        return exact
    return parse_date(text).date().isoformat()


def gathered(texts: Sequence[Text], title: str) -> tuple[str, list[Document]]:
    """The page's text and documents. Text that no document holds makes one more."""
    documents = [document for text in texts for document in text.documents]
    held = {line for document in documents for line in paragraphs_of(document.text)}
    whole, loose = [], []
    for text in texts:
        if text.documents:
            whole.append(text.text)
        elif new := [line for line in paragraphs_of(text.text) if line not in held]:
            whole.append("\n".join(new) if held else text.text)
            loose += new
    if loose:
        documents.append(Document("\n".join(loose), title=title or None))
    shown = "\n".join(whole)
    if REMOVED in shown or any(REMOVED in str(value) for d in documents for value in _texts_of(d)):
        shown, documents = _unmarked(shown), list(filter(None, map(_what_is_left, documents)))
    return shown, [d for d in documents if d.text or d.quoted]


def _texts_of(document: Document) -> list[str | None]:
    return [document.text, document.title, document.author, *document.quoted]


def _what_is_left(document: Document) -> Document | None:
    """Of a document in a body that `forget` has been through."""
    text = _unmarked(document.text)
    if REMOVED in (document.author or "") or (document.text and not text):
        return None
    title, quoted = _unmarked(document.title or ""), map(_unmarked, document.quoted)
    return replace(document, text=text, title=title or None, quoted=list(filter(None, quoted)))


def _unmarked(text: str) -> str:
    lines = (" ".join(line.replace(REMOVED, "").split()) for line in text.split("\n"))
    return "\n".join(filter(None, lines))
