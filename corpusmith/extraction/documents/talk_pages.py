"""Comments on a wiki's talk page, each of which ends in its author and a date."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from urllib.parse import unquote

import numpy as np

from corpusmith.documents import Document
from corpusmith.extraction.documents.date_marks import DateFinder
from corpusmith.extraction.documents.names import tidy_name
from corpusmith.extraction.html.hints import mask
from corpusmith.extraction.html.main_text import Choice, MainText

_ENDS_IN_A_ZONE = re.compile(r"\d[^()]{0,4} ?\((?:[A-Z]{2,5}|[+-]\d\d(?:\d\d)?)\)[^()]{0,40}$")
_USER_PAGE = re.compile(r"(?:/|title=)[^/:?&=]+:(?:[^/?&#]+/(?=[\d.:A-F]+$))?([^/?&#]+)(?:$|[&#])")
_ENDS_IN_A_DATE = re.compile(r"(?:(?:19|20)\d\d|\d:\d\d|\d[-/.]\d\d)[^\d]{0,7}$")
_DASH_AND_NAME = re.compile(
    r"(?:^|(?<=[\s.!?)]))(?:--+|—|―) ?((?:[^\s—―]+ ){0,2}?[^\s—―]+?)(?:,| [-–]| on| am)? \(?$"
)
_LONGEST_SIGNATURE = 200
_INDENTING = ("dd", "blockquote")
_HEADINGS = mask("<h1>", "<h2-6>")


class Signed(NamedTuple):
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
    found: list[Document] = []
    for comment, parent in zip(signed, _parents_by_indentation(signed), strict=True):
        texts = [*(main.outline.texts[n] for n in comment.blocks[:-1]), comment.last_text]
        document = Document("\n".join(texts).strip(), "comment", comment.heading)
        document.author, document.published = comment.author, comment.published
        document.reply_to = None if parent is None else found[parent].text
        found.append(document)
    return found, rest


def _signed_comments(main: MainText, dates: DateFinder, with_dashes: bool) -> Iterator[Signed]:
    signatures = list(_with_a_zone(main, dates)) or (
        _after_a_dash(main, dates) if with_dashes else []
    )
    start, headings = 0, np.flatnonzero(main.blocks.own_hints & _HEADINGS).tolist()
    for end, cut, author, published in signatures:
        first, heading, indentation = end, None, _indentation(main, end)
        while (
            first > start
            and not main.blocks.own_hints[first - 1] & _HEADINGS
            and _is_text(main, first - 1)
            and _indentation(main, first - 1) == indentation
        ):
            first -= 1
        if above := bisect_left(headings, first):
            heading = main.outline.texts[headings[above - 1]]
        own = main.outline.texts[end][:cut].rstrip(" -–—―~\u2060(")
        yield Signed(range(first, end + 1), own, author, published, heading, indentation)
        start = end + 1


def _parents_by_indentation(comments: Sequence[Signed]) -> list[int | None]:
    """The place of the comment that each one answers."""
    found: list[int | None] = []
    above: list[int] = []
    for place, comment in enumerate(comments):
        while above and (
            comments[above[-1]].indentation >= comment.indentation
            or comments[above[-1]].heading != comment.heading
        ):
            above.pop()
        found.append(above[-1] if above else None)
        above.append(place)
    return found


def _with_a_zone(main: MainText, dates: DateFinder) -> Iterator[_Signature]:
    """A signature of one kind: a link to a user's page, a time and its zone."""
    outline = main.outline
    ends = [
        n
        for n, text in enumerate(outline.texts)
        if ")" in text[-42:] and _ENDS_IN_A_ZONE.search(text[-60:])
    ]
    links = defaultdict[int, list[tuple[str, str]]](list)
    for node, tag, attributes, block, _ in outline.elements if ends else ():
        if tag == "a" and (page := _USER_PAGE.search(unquote(attributes.get("href") or ""))):
            links[block].append((page[1].replace("_", " "), " ".join(node.text().split())))
    for end in ends:
        text = outline.texts[end]
        offset = max(len(text) - 80, 0)
        written = dates.reader.find(text[offset:])
        if written and "T" in (written.value or "") and links[end]:
            author, cut = _signature(text[: offset + written.start], links[end])
            yield _Signature(end, cut, author, written.value)


def _after_a_dash(main: MainText, dates: DateFinder) -> list[_Signature]:
    """One of another kind: a dash, a name and a date. A quotation's source may look the same."""
    found = []
    for block, text in enumerate(main.outline.texts):
        if "--" not in (tail := text[-90:]) and "—" not in tail and "―" not in tail:
            continue
        dash = max(tail.rfind("--"), tail.rfind("—"), tail.rfind("―"))
        if not _ENDS_IN_A_DATE.search(tail) or not (date := dates.reader.find(tail[dash:])):
            continue
        name = _DASH_AND_NAME.search(tail[: dash + date.start])
        # The source of a quotation has a printed dash and no time.
        is_a_source = "T" not in (date.value or "") and "--" not in tail
        if (
            name
            and not is_a_source
            and len(tail) - dash - date.end < 8
            and (author := tidy_name(name[1]))
        ):
            found.append(
                _Signature(block, len(text) - len(tail) + name.start(), author, date.value)
            )
    has_times = all("T" in (each.published or "") for each in found)
    # A byline above each text has no text before the first.
    is_above = found and not (found[0].start > 20 or _is_text(main, max(found[0].block - 1, 0)))
    before = [main.outline.texts[each.block][: each.start][-20:] for each in found if each.start]
    is_a_byline = len(before) > 1 and len(set(before)) == 1
    return found if (has_times or len(found) > 2) and not (is_above or is_a_byline) else []


def _indentation(main: MainText, block: int) -> int:
    """A reply is indented further than the unsigned comment above it."""
    outline, container, depth = main.outline, main.outline.owners[block], 0
    while container:
        depth, container = (
            depth + (outline.tags[container] in _INDENTING),
            outline.parents[container],
        )
    return depth


def _is_text(main: MainText, block: int) -> bool:
    return bool(main.chosen[block] or main.blocks.prose[block] > 0)


def _signature(text: str, links: list[tuple[str, str]]) -> tuple[str, int]:
    """The last user that is linked, and where the run of links to that user begins."""
    user, cut, author = links[-1][0], len(text), links[-1][0]
    for page, label in reversed(links):
        at = text.rfind(label, max(len(text) - _LONGEST_SIGNATURE, 0), cut)
        if page != user or at < 0 or cut - at - len(label) > 12:
            break
        cut = at
        if label.replace("_", " ").casefold() == user.casefold():
            author = label  # The address has a capital and spaces, whatever the user wrote.
    return author, cut
