"""A page's documents, each with its sentences, as they come out of the text pipelines."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from operator import attrgetter

from corpusmith.corpus.packing import storable
from corpusmith.documents import Document, identify
from corpusmith.lines import paragraphs_of
from corpusmith.page import Page, Sentence
from corpusmith.stores.document_rows import document_row, main_language
from corpusmith.stores.rows import DocumentRow
from corpusmith.text.identity import sentence_key

_NOT_ASCII_LETTERS = re.compile(r"[^a-z]+")


@dataclass(slots=True)
class Showing:
    """A document as one page shows it."""

    row: DocumentRow
    sentences: dict[bytes, Sentence]
    """The kept ones by key. Their `position` is that on the page."""
    first_position: int
    accumulates: bool
    """Whether the sentences of its earlier versions stay. A front page is new every day."""


def showings_of(page: Page, item: str | None = None) -> list[Showing]:
    """`item` tells an item of the project's own spider from the others of its URL."""
    documents = [*page.documents, Document("", title=page.title or None, id=item)]
    paragraphs = (
        page.paragraphs if page.has_paragraphs or page.paragraphs else page.own_paragraphs()
    )
    owners = owners_of(paragraphs, page.documents)
    texts: list[list[str]] = [[] for _ in documents]
    rejected: list[list[Sentence]] = [[] for _ in documents]
    for paragraph, owner in zip(paragraphs, owners, strict=True):
        texts[owner].append(paragraph)
    unplaced = 0 if len(page.documents) == 1 else -1
    kept: list[list[Sentence]] = [[] for _ in documents]
    for part, by_document in ((page.sentences, kept), (page.rejected, rejected)):
        for sentence in part:
            is_placed = 0 <= sentence.paragraph < len(owners)
            by_document[owners[sentence.paragraph] if is_placed else unplaced].append(sentence)

    showings, names = [], Counter[str]()
    for place, (document, lines) in enumerate(zip(documents, texts, strict=True)):
        own = kept[place] + rejected[place]
        if not (lines or own or document.quoted):
            continue
        identity = identify(document, page.url)
        names[identity.name] += 1
        if (count := names[identity.name]) > 1:
            identity = identity._replace(name=f"{identity.name} {count}")
        document = _storable(document, "\n".join(lines))
        row = document_row(document, identity, page.url, page.crawl_date.timestamp(), place)
        row.language = main_language(own)
        by_key: dict[bytes, Sentence] = {}
        for sentence in kept[place]:
            by_key.setdefault(sentence_key(sentence.text), sentence)
        first = min(map(attrgetter("position"), own), default=0)
        accumulates = document.kind == "article" and document.id is None
        showings.append(Showing(row, by_key, first, accumulates))
    return showings


def _storable(document: Document, text: str) -> Document:
    fields = document.title, document.author, document.licence, document.link
    title, author, licence, link = (value and storable(value) for value in fields)
    return replace(document, text=text, title=title, author=author, licence=licence, link=link)


def owners_of(paragraphs: Sequence[str], documents: Sequence[Document]) -> list[int]:
    """The number of each paragraph's document, or -1 if that cannot be told.

    Pipelines may have changed, removed or added paragraphs since the documents were cut.
    """
    if len(documents) < 2:
        return [len(documents) - 1] * len(paragraphs)
    lines = [(line, n) for n, each in enumerate(documents) for line in paragraphs_of(each.text)]
    if [line for line, _ in lines] == paragraphs:
        return [owner for _, owner in lines]
    before, after = [_outline(line) for line, _ in lines], list(map(_outline, paragraphs))
    if before == after:
        return [owner for _, owner in lines]
    owners: list[int] = []
    for _, start, stop, new_start, new_stop in SequenceMatcher(None, before, after).get_opcodes():
        replaced = [owner for _, owner in lines[start:stop]]
        around = set(replaced or [owner for _, owner in lines[max(start - 1, 0) : start + 1]])
        if len(replaced) == new_stop - new_start:
            owners += replaced
        elif len(around) == 1:
            owners += [*around] * (new_stop - new_start)
        else:
            owners += [_source(line, lines[start:stop]) for line in paragraphs[new_start:new_stop]]
    return owners


def _outline(paragraph: str) -> str:
    """Enough to know a paragraph by, in a form that cleaning seldom changes."""
    start = paragraph[:80]
    return _NOT_ASCII_LETTERS.sub("", start)[:30] or start[:30]


def _source(paragraph: str, candidates: Sequence[tuple[str, int]]) -> int:
    words = set(paragraph.split())
    shared, owner = max(
        ((len(words.intersection(line.split())), owner) for line, owner in candidates[:100]),
        default=(0, -1),
    )
    return owner if 2 * shared > len(words) else -1
