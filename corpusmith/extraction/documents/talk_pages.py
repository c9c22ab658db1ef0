"""Comments on a wiki's talk page, each of which ends in a link to its author and a time."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

import numpy as np

from corpusmith.extraction.documents.marks import Marks
from corpusmith.extraction.html.hints import mask
from corpusmith.extraction.html.main_text import MainText

_ENDS_IN_A_ZONE = re.compile(r"\d[^()]{0,4} ?\((?:[A-Z]{2,5}|[+-]\d\d(?:\d\d)?)\)[^()]{0,40}$")
_USER_PAGE = re.compile(r"(?:/|title=)[^/:?&=]+:(?:[^/?&#]+/(?=[\d.:A-F]+$))?([^/?&#]+)(?:$|[&#])")
_LONGEST_SIGNATURE = 200
_HEADINGS = mask("<h1>", "<h2-6>")


class Signed(NamedTuple):
    blocks: range
    last_text: str
    """Its last block, without the signature."""
    author: str | None
    published: str | None
    heading: str | None


def signed_comments(main: MainText, marks: Marks) -> Iterator[Signed]:
    layout = main.layout
    ends = [
        n
        for n, text in enumerate(layout.texts)
        if ")" in text[-42:] and _ENDS_IN_A_ZONE.search(text[-60:])
    ]
    if not ends:
        return
    links = defaultdict[int, list[tuple[str, str]]](list)
    for node, tag, attributes, block, _ in layout.elements:
        if tag == "a" and (page := _USER_PAGE.search(unquote(attributes.get("href") or ""))):
            links[block].append((page[1].replace("_", " "), " ".join(node.text().split())))
    start, headings = 0, np.flatnonzero(main.blocks.own_hints & _HEADINGS).tolist()
    for end in ends:
        text = layout.texts[end]
        offset = max(len(text) - 80, 0)
        written = marks.reader.find(text[offset:])
        if not (written and "T" in (written.value or "") and links[end]):
            continue
        author, cut = _signature(text[: offset + written.start], links[end])
        first, heading = end, None
        while (
            first > start
            and not main.blocks.own_hints[first - 1] & _HEADINGS
            and _is_text(main, first - 1)
            and _indentation(main, first - 1) == _indentation(main, end)
        ):
            first -= 1
        if above := bisect_left(headings, first):
            heading = layout.texts[headings[above - 1]]
        own = text[:cut].rstrip(" -–—―~\u2060(")
        yield Signed(range(first, end + 1), own, author, written.value, heading)
        start = end + 1


def _indentation(main: MainText, block: int) -> int:
    """A reply is indented further than the unsigned comment above it."""
    layout, container, depth = main.layout, main.layout.owners[block], 0
    while container:
        depth, container = depth + (layout.tags[container] == "dd"), layout.parents[container]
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
