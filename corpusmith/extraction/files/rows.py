"""Make a document of a row's text and the facts that its file states."""

from corpusmith.documents import Document
from corpusmith.extraction.documents.mailboxes import fill_from_mail
from corpusmith.extraction.documents.markup import fill, lines_in_html
from corpusmith.extraction.fetched import Fetched
from corpusmith.extraction.files.markdown import lines_in_markdown
from corpusmith.extraction.files.plain_text import unwrapped
from corpusmith.extraction.row_facts import RowFacts
from corpusmith.hashing import digest
from corpusmith.lines import paragraphs_of


def row_document(fetched: Fetched, facts: RowFacts) -> Document:
    document = facts.document_at(fetched.url)
    if facts.notation == "mail":
        fill_from_mail(document, fetched.body, facts.names, fetched.charset)
    elif facts.notation == "markdown":
        fill(document, lines_in_markdown(fetched.decoded()))
    elif facts.notation == "html":
        fill(document, lines_in_html(fetched.decoded()))
    else:
        document.text = "\n".join(paragraphs_of(unwrapped(fetched.decoded())))
    if facts.shares_its_url:
        # Snapshots of one page mostly have the same longest paragraph, and other rows do not.
        document.part = digest(max(document.text.split("\n"), key=len)).hex()
    return document
