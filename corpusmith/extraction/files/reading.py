"""Plain text and PDF: files that have text, but no markup for an extractor to select."""

import html
import re

from w3lib.encoding import http_content_type_encoding

from corpusmith.encoding.hashing import digest
from corpusmith.extraction.documents.mailboxes import (
    documents_in_mailbox,
    fill_from_mail,
    is_a_mailbox,
)
from corpusmith.extraction.documents.markup import fill, lines_in_html
from corpusmith.extraction.documents.typed_text import Line, with_typed_quotations
from corpusmith.extraction.fetched import Fetched
from corpusmith.extraction.files.markdown import lines_in_markdown
from corpusmith.extraction.files.plain_text import NoText, unwrapped, without_menus
from corpusmith.extraction.row_facts import RowFacts
from corpusmith.http.headers import CONVERTED, values_of
from corpusmith.urls.parsing import resolve
from corpusmith.values.documents import Document
from corpusmith.values.layouts import Findings
from corpusmith.values.lines import paragraphs_of
from corpusmith.values.page import Doubt, Page, Status

_EXTRACTOR = "text"
_ENTITY = re.compile(r"&#?\w+;")
"""Dumps often keep a site's escapes. `html.unescape` alone would also change "?a=1&copy=2"."""
_RETWEET = re.compile(r"RT @\w+: ")
_STRAY_NULS = 8
"""With more of them near its start, a file is binary."""


def reservations_in(fetched: Fetched) -> list[str]:
    """What the file itself says about text and data mining."""
    if not fetched.is_pdf:
        return []
    from corpusmith.extraction.files.pdf import tdm_reservations

    return tdm_reservations(fetched.body)


def fill_from_file(page: Page, fetched: Fetched) -> bool:
    """Give the page its documents. Return whether its body is worth keeping."""
    try:
        documents = [_pdf_document(page, fetched)] if fetched.is_pdf else documents_in(fetched)
    except NoText as why:
        page.status = Status.SKIPPED
        page.reason = str(why)
        return False
    page.text = "\n".join(filter(None, (document.text for document in documents)))
    page.documents = [document for document in documents if document.has_text]
    page.extractor = _EXTRACTOR
    page.results = {_EXTRACTOR: Status.EXTRACTED}
    if not page.text:
        page.doubt |= Doubt.EMPTY
    if fetched.facts and fetched.facts.parent_thread:
        parent = resolve(fetched.facts.parent_thread, page.url)
        page.findings = Findings(thread_pages=[parent or page.url])
    return True


def _pdf_document(page: Page, fetched: Fetched) -> Document:
    from corpusmith.extraction.files.pdf import read_pdf  # Most crawls never need PDFium.

    page.title, text, left_out = read_pdf(fetched.body)
    page.reason = left_out and f"some lines were left out, since {left_out}"
    return Document("\n".join(paragraphs_of(text)), title=page.title or None)


def documents_in(fetched: Fetched) -> list[Document]:
    """Of a plain text. It is one document, unless it is a mailbox. It may raise `NoText`."""
    if fetched.facts:
        documents = [row_document(fetched, fetched.facts)]
    elif is_a_mailbox(fetched.body):
        declared = http_content_type_encoding("".join(values_of(fetched.headers, "content-type")))
        return list(documents_in_mailbox(fetched.body, fetched.url, fetched.charset or declared))
    else:
        is_whole_page = values_of(fetched.headers, CONVERTED.lower())
        text = (without_menus if is_whole_page else unwrapped)(fetched.decoded())
        documents = [Document("\n".join(paragraphs_of(text)))]
    if documents[0].text[:5000].rstrip("\0").count("\0") > _STRAY_NULS:
        raise NoText("it is not text")
    return documents


def row_document(fetched: Fetched, facts: RowFacts) -> Document:
    document = facts.document_at(fetched.url)
    if facts.notation == "mail":
        fill_from_mail(document, fetched.body, facts.names, fetched.charset)
    elif facts.notation == "markdown":
        fill(document, lines_in_markdown(fetched.decoded()))
    elif facts.notation == "html":
        fill(document, _with_quotations(lines_in_html(fetched.decoded())))
    else:
        text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), fetched.decoded())
        lines = list(map(Line, paragraphs_of(unwrapped(text))))
        is_a_post = document.kind == "post" or document.author or _RETWEET.match(text)
        fill(document, _with_quotations(lines) if is_a_post else lines)
    if facts.shares_its_url:
        # Snapshots of one page mostly have the same longest paragraph, and other rows do not.
        document.part = digest(max(document.text.split("\n"), key=len)).hex()
    return document


def _with_quotations(lines: list[Line]) -> list[Line]:
    """A retweet is all another's words, and so is a line that begins with ">"."""
    if lines and _RETWEET.match(lines[0].text):
        return [line._replace(quotation=1) for line in lines]
    return with_typed_quotations(lines)
