"""Comments on a wiki's talk page, each of which ends in its author and a date."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from urllib.parse import unquote

import numpy as np

from corpusmith.extraction.documents.date_marks import DateFinder
from corpusmith.extraction.documents.names import tidy_name
from corpusmith.extraction.html.blocks import Outline
from corpusmith.extraction.html.hints import mask
from corpusmith.extraction.html.main_text import Choice, MainText
from corpusmith.values.documents import Document

_ENDS_IN_A_ZONE = re.compile(r"\d[^()]{0,4} ?\((?:[A-Z]{2,5}|[+-]\d\d(?:\d\d)?)\)[^()]{0,40}$")
_USER_PAGE = re.compile(r"(?:/|title=)[^/:?&=]+:(?:[^/?&#]+/(?=[\d.:A-F]+$))?([^/?&#]+)(?:$|[&#])")
_ENDS_IN_A_DATE = re.compile(r"(?:(?:19|20)\d\d|\d:\d\d|\d[-/.]\d\d)[^\d]{0,7}$")
_DASH_AND_NAME = re.compile(
    r"(?:^|(?<=[\s.!?)]))(?:--+|—|―) ?((?:[^\s—―]+ ){0,2}?[^\s—―]+?)(?:,| [-–]| on| am)? \(?$"
)
_DASH = re.compile("--|[—―]")
# In characters.
_LONGEST_SIGNATURE = 200
_LONGEST_DASHED = 90
_LONGEST_LABEL = 20
_MOST_AFTER_THE_DATE = 7
_INDENTING = ("dd", "blockquote")
_HEADINGS = mask("<h1>", "<h2-6>")


class Signed(NamedTuple):
    """One comment on a talk page."""

    blocks: range
    last_text: str
    """Its last block, without the signature."""
    author: str | None
    published: str | None
    heading: str | None
    indentation: int


class _Signature(NamedTuple):
    block: int
    start: int
    author: str | None
    published: str | None


def talk_on(main: MainText, dates: DateFinder, with_dashes: bool) -> tuple[list[Document], Choice]:
    """The signed comments, if they are much of the main text, and the rest of that."""
    signed = list(_signed_comments(main, dates, with_dashes))
    covered = np.zeros(len(main.chosen), np.bool_)
    for comment in signed:
        covered[comment.blocks.start : comment.blocks.stop] = True
    rest = main.chosen & ~covered
    if main.blocks.size[covered].sum() < main.blocks.prose[rest].sum() / 2:
        return [], main.chosen
    documents: list[Document] = []
    for comment, parent in zip(signed, _parents_by_indentation(signed), strict=True):
        texts = [*(main.outline.texts[n] for n in comment.blocks[:-1]), comment.last_text]
        document = Document("\n".join(texts).strip(), "comment", comment.heading)
        document.author = comment.author
        document.published = comment.published
        document.reply_to = None if parent is None else documents[parent].text
        documents.append(document)
    return documents, rest


def _signed_comments(main: MainText, dates: DateFinder, with_dashes: bool) -> Iterator[Signed]:
    signatures = list(_with_a_zone(main, dates)) or (
        _after_a_dash(main, dates) if with_dashes else []
    )
    start = 0
    headings = np.flatnonzero(main.blocks.own_hints & _HEADINGS).tolist()
    for end, cut, author, published in signatures:
        first = end
        heading = None
        indentation = _indentation(main, end)
        while (
            first > start
            and not main.blocks.own_hints[first - 1] & _HEADINGS
            and _is_text(main, first - 1)
            and _indentation(main, first - 1) == indentation
        ):
            first -= 1
        if above := bisect_left(headings, first):
            heading = main.outline.texts[headings[above - 1]]
        unsigned = main.outline.texts[end][:cut].rstrip(" -–—―~\u2060(")
        yield Signed(range(first, end + 1), unsigned, author, published, heading, indentation)
        start = end + 1


def _parents_by_indentation(comments: Sequence[Signed]) -> list[int | None]:
    """The place of the comment that each one answers."""
    parents: list[int | None] = []
    above: list[int] = []
    for place, comment in enumerate(comments):
        while above and (
            comments[above[-1]].indentation >= comment.indentation
            or comments[above[-1]].heading != comment.heading
        ):
            above.pop()
        parents.append(above[-1] if above else None)
        above.append(place)
    return parents


def _with_a_zone(main: MainText, dates: DateFinder) -> Iterator[_Signature]:
    """A signature of one kind: a link to a user's page, a time and its zone."""
    outline = main.outline
    for block, text in enumerate(outline.texts):
        if ")" not in text[-42:] or not _ENDS_IN_A_ZONE.search(text[-60:]):
            continue
        offset = max(len(text) - 80, 0)
        written = dates.reader.find(text[offset:])
        if written and _has_a_time(written.value) and (links := _user_links(outline, block)):
            author, cut = _signature(text[: offset + written.start], links)
            yield _Signature(block, cut, author, written.value)


def _user_links(outline: Outline, block: int) -> list[tuple[str, str]]:
    """The user and the label of each link to a user's page."""
    return [
        (page[1].replace("_", " "), " ".join(link.text().split()))
        for link in outline.links_in(range(block, block + 1))
        if (page := _USER_PAGE.search(unquote(link.attrs.sget("href"))))
    ]


def _has_a_time(date: str | None) -> bool:
    return "T" in (date or "")


def _after_a_dash(main: MainText, dates: DateFinder) -> list[_Signature]:
    """Signatures of another kind: a dash, a name and a date."""
    signatures = [
        signature
        for block, text in enumerate(main.outline.texts)
        if _DASH.search(text[-_LONGEST_DASHED:]) and (signature := _dashed(block, text, dates))
    ]
    if not signatures or _are_bylines(main, signatures):
        return []
    has_times = all(_has_a_time(signature.published) for signature in signatures)
    return signatures if has_times or len(signatures) > 2 else []


def _dashed(block: int, text: str, dates: DateFinder) -> _Signature | None:
    tail = text[-_LONGEST_DASHED:]
    dash = max(tail.rfind("--"), tail.rfind("—"), tail.rfind("―"))
    date = _ENDS_IN_A_DATE.search(tail) and dates.reader.find(tail[dash:])
    if not date or len(tail) - dash - date.end > _MOST_AFTER_THE_DATE:
        return None
    if "--" not in tail and not _has_a_time(date.value):
        return None  # The source of a quotation has a printed dash and no time.
    name = _DASH_AND_NAME.search(tail[: dash + date.start])
    if name and (author := tidy_name(name[1])):
        return _Signature(block, len(text) - len(tail) + name.start(), author, date.value)
    return None


def _are_bylines(main: MainText, signatures: Sequence[_Signature]) -> bool:
    """Bylines stand above their texts, or all follow the same words."""
    first = signatures[0]
    texts = main.outline.texts
    follows_text = first.start > _LONGEST_LABEL or _is_text(main, max(first.block - 1, 0))
    before = [texts[block][:start][-_LONGEST_LABEL:] for block, start, *_ in signatures if start]
    return not follows_text or (len(before) > 1 and len(set(before)) == 1)


def _indentation(main: MainText, block: int) -> int:
    """A reply is indented further than the unsigned comment above it."""
    outline = main.outline
    container = main.outline.owners[block]
    depth = 0
    while container:
        depth = depth + (outline.tags[container] in _INDENTING)
        container = outline.parents[container]
    return depth


def _is_text(main: MainText, block: int) -> bool:
    return bool(main.chosen[block] or main.blocks.prose[block] > 0)


def _signature(text: str, links: list[tuple[str, str]]) -> tuple[str, int]:
    """The last user that is linked, and where the run of links to that user begins."""
    user = links[-1][0]
    cut = len(text)
    author = links[-1][0]
    for page, label in reversed(links):
        at = text.rfind(label, max(len(text) - _LONGEST_SIGNATURE, 0), cut)
        if page != user or at < 0 or cut - at - len(label) > 12:
            break
        cut = at
        if label.replace("_", " ").casefold() == user.casefold():
            author = label  # The address has a capital and spaces, whatever the user wrote.
    return author, cut
