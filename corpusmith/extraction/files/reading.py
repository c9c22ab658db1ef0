"""Plain text and PDF: files that have text, but no markup for an extractor to select."""

from corpusmith.documents import Document
from corpusmith.extraction.documents.mailboxes import mails_in
from corpusmith.extraction.fetched import Fetched
from corpusmith.extraction.files.markdown import post_from
from corpusmith.extraction.files.plain_text import unwrapped, without_menus
from corpusmith.hashing import digest
from corpusmith.http.headers import CONTINUES, CONVERTED, POST, ROW, values_of
from corpusmith.lines import paragraphs_of
from corpusmith.page import Doubt, Page, Status

_EXTRACTOR = "text"
_STRAY_NULS = 8
"""With more of them near its start, a file is binary."""


def reservations_in(fetched: Fetched) -> list[str]:
    """What the file itself says about text and data mining."""
    if not fetched.is_pdf:
        return []
    from corpusmith.extraction.files.pdf import tdm_reservations

    return tdm_reservations(fetched.body)


def fill_from_file(page: Page, fetched: Fetched) -> bool:
    """It is one document, unless it is a mailbox. Return whether its body is worth keeping."""
    posts: list[Document] = []
    if fetched.is_pdf:
        from corpusmith.extraction.files.pdf import (  # Most crawls never need PDFium.
            NoText,
            read_pdf,
        )

        try:
            page.title, text, left_out = read_pdf(fetched.body)
        except NoText as why:
            page.status, page.reason = Status.SKIPPED, str(why)
            return False
        page.reason = left_out and f"some lines were left out, since {left_out}"
    elif facts := values_of(fetched.headers, POST.lower()):
        posts = [post_from(fetched.decoded(), facts[0])]
        text = posts[0].text
    elif posts := mails_in(decoded := fetched.decoded(), page.url):
        text = "\n".join(mail.text for mail in posts)
    else:
        is_whole_page = values_of(fetched.headers, CONVERTED.lower())
        text = (without_menus if is_whole_page else unwrapped)(decoded)
        if text[:5000].rstrip("\0").count("\0") > _STRAY_NULS:
            page.status, page.reason = Status.SKIPPED, "it is not text"
            return False
    page.text = text = "\n".join(paragraphs_of(text))
    page.documents = posts or ([_document(text, page, fetched)] if text else [])
    page.extractor, page.results = _EXTRACTOR, {_EXTRACTOR: Status.EXTRACTED}
    page.doubt |= Doubt.NONE if text else Doubt.EMPTY
    return True


def _document(text: str, page: Page, fetched: Fetched) -> Document:
    document = Document(text, title=page.title or None)
    for url in values_of(fetched.headers, CONTINUES.lower()):
        document.thread = url
    for fragment in values_of(fetched.headers, ROW.lower()):
        # Snapshots of one page mostly have the same longest paragraph, and other rows do not.
        document.part = fragment or digest(max(text.split("\n"), key=len)).hex()
        document.link = f"{page.url}#{fragment}" if fragment else None
    return document
