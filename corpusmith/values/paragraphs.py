"""Paragraphs that know their document."""

from collections import defaultdict, deque
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from corpusmith.values.documents import Document
from corpusmith.values.lines import paragraphs_of

NO_DOCUMENT = -1
_NOT_TEXT = -2
"""A byline, a signature or a quotation, which gives no sentences."""


class Paragraph(NamedTuple):
    """A paragraph, with its document's place on the page."""

    text: str
    document: int
    """Its document's place on the page."""


Markup = dict[int, dict[str, str]]
"""For a document's place on the page, "heading" or "code" by the letters of such a paragraph."""


def markup_in(documents: Sequence[Document]) -> Markup:
    return {
        place: dict.fromkeys(map(letters_of, document.headings), "heading")
        | dict.fromkeys(map(letters_of, document.code), "code")
        for place, document in enumerate(documents)
        if document.headings or document.code
    }


def paragraphs_in(documents: Sequence[Document]) -> list[Paragraph]:
    return [
        Paragraph(line, place)
        for place, document in enumerate(documents)
        for line in paragraphs_of(document.text)
    ]


def after_edit(before: Sequence[Paragraph], texts: Sequence[str]) -> list[Paragraph]:
    """Follow a pipeline that has replaced a whole page's paragraphs by plain strings.

    Those that still have their letters keep their document. Each run of others takes the place of
    the run that is missing there. Where that leaves a doubt, they get no document.
    """
    if [paragraph.text for paragraph in before] == list(texts):
        return list(before)
    places = defaultdict[str, deque[int]](deque)
    for place, paragraph in enumerate(before):
        places[letters_of(paragraph.text)].append(place)
    documents = [NO_DOCUMENT] * len(texts)
    unchanged = [(-1, -1)]
    for new, text in enumerate(texts):
        same = places[letters_of(text)]
        while len(same) > 1 and same[0] < unchanged[-1][0]:
            same.popleft()
        if same:
            old = same.popleft()
            documents[new] = before[old].document
            unchanged.append((old, new))
    unchanged.append((len(before), len(texts)))
    _fill_the_gaps(documents, before, unchanged)
    return list(map(Paragraph, texts, documents))


def _fill_the_gaps(
    documents: list[int], before: Sequence[Paragraph], unchanged: Sequence[tuple[int, int]]
) -> None:
    """`unchanged` has the old and the new place of each paragraph that kept its letters."""
    for (old, new), (next_old, next_new) in pairwise(unchanged):
        missing = [paragraph.document for paragraph in before[old + 1 : next_old]]
        around = set(
            missing or (paragraph.document for paragraph in before[max(old, 0) : next_old + 1])
        )
        if len(missing) == (count := next_new - new - 1):
            documents[new + 1 : next_new] = missing
        elif len(around := around - {_NOT_TEXT}) == 1:
            documents[new + 1 : next_new] = [*around] * count


def with_edited_text(documents: Sequence[Document], old: str, new: str) -> list[Document]:
    """The documents of a page whose text a pipeline has changed from `old` to `new`."""
    owners = defaultdict[str, deque[int]](deque)
    for text, place in paragraphs_in(documents):
        owners[text].append(place)
    before = [
        Paragraph(line, owners[line].popleft() if owners[line] else _NOT_TEXT)
        for line in paragraphs_of(old)
    ]
    lines = defaultdict[int, list[str]](list)
    for text, place in after_edit(before, paragraphs_of(new)):
        lines[place].append(text)
    edited = [replace(document, text="\n".join(lines[n])) for n, document in enumerate(documents)]
    return edited + [Document("\n".join(lines[NO_DOCUMENT]))] * bool(lines[NO_DOCUMENT])


def letters_of(text: str) -> str:
    """What is left of a paragraph whatever the normalizer does to it."""
    return "".join(filter(str.isalnum, text.casefold()))
