"""How a document is laid out in its row."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from corpusmith.compression import compress, decompress
from corpusmith.dates import period_of
from corpusmith.documents import Document, Identity
from corpusmith.page import UNKNOWN, Sentence
from corpusmith.stores.rows import DocumentRow
from corpusmith.urls.parsing import site_of


def document_row(
    document: Document, identity: Identity, url: str, crawl_date: float, place_on_page: int
) -> DocumentRow:
    """The caller sets the ids of the document and of its page."""
    published = str(document.published) if document.published else None
    key, written = identity.key, crawl_date
    if published:
        # Of documents with one date, the first on a page is the earlier, and then the key decides.
        written = period_of(published)[1] + min(place_on_page, 999) / 1e3 + key[0] / 3e5
    return DocumentRow(
        id=0,
        key=key,
        thread=identity.thread,
        host=site_of(url),
        page=0,
        url=url,
        crawl_date=crawl_date,
        written=written,
        rank=int(identity.rank),
        kind=document.kind,
        compressed=pack_text(document.text, document.quoted),
        page_number=identity.page_number,
        place_on_page=place_on_page,
        number=document.id if isinstance(document.id, int) else None,
        link=document.link,
        title=document.title,
        author=document.author,
        published=published,
        licence=document.licence,
    )


def pack_text(text: str, quoted: Sequence[str]) -> bytes:
    return compress(
        "\0".join(part.replace("\0", "") for part in (text, *quoted)).encode(errors="replace")
    )


def unpack_text(row: DocumentRow) -> tuple[str, list[str]]:
    """Its own text, and what it quotes."""
    text, *quoted = decompress(row.compressed).decode().split("\0")
    return text, quoted


def main_language(sentences: Iterable[Sentence]) -> str | None:
    sizes = defaultdict[str, int](int)
    for sentence in sentences:
        sizes[sentence.language] += len(sentence.text)
    sizes.pop(UNKNOWN, None)
    return max(sizes, key=sizes.__getitem__, default=None)
