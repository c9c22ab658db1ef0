"""Listings whose items have no box of their own: a link, and then the text that it leads to."""

import re
from itertools import pairwise

import numpy as np

from corpusmith.documents import Document
from corpusmith.extraction.documents.marks import Marks
from corpusmith.extraction.documents.post_text import CUT, mark_cut
from corpusmith.extraction.html.blocks import Layout
from corpusmith.extraction.html.hints import mask
from corpusmith.extraction.html.main_text import MainText
from corpusmith.extraction.html.parsed import ParsedPage
from corpusmith.urls.parsing import site_of
from corpusmith.urls.threads import place_of

_LONGEST, _MOST_OF_THE_PAGE = 500, 0.8
_LONGEST_DATE = 30
_HEADING = mask("<h1>", "<h2-6>")
_POST_IN_A_FRAGMENT = re.compile(
    r"#(?:[cmp]|pid|(?:comm|post|msg|mess|repl|note)[a-z]*)[_:-]?([0-9]{1,18})$", re.I
)


Teasers = list[tuple[Document, list[int]]]
"""Each with its blocks."""


def teasers_on(parsed: ParsedPage, main: MainText, marks: Marks) -> Teasers:
    """Nothing, unless they make up the page."""
    return _of_a_log(parsed, main, marks) or _under_headings(parsed, main, marks)


def _under_headings(parsed: ParsedPage, main: MainText, marks: Marks) -> Teasers:
    """As in a blog: each has a linked heading, and a date just below that."""
    layout, blocks = main.layout, main.blocks
    if not (blocks.link_density[blocks.own_hints & _HEADING > 0] > 0.8).any():
        return []
    headings = np.flatnonzero(blocks.own_hints & _HEADING > 0).tolist()
    headings = [block for block in headings if not marks.written_in(block)]
    found, covered = [], 0.0
    for start, end in pairwise([*headings, len(layout.texts)]):
        if (
            blocks.link_density[start] < 0.8
            or not main.chosen[start + 1 : min(start + 5, end)].any()
        ):
            continue
        byline = next(
            (n for n in range(start + 1, min(start + 3, end)) if marks.written_in(n)), None
        )
        if byline is None or not (link := _link_in(parsed, layout, start)) or "#" in link:
            continue
        box = layout.owners[start]
        while layout.ends[box] <= byline + 1 and box:
            box = layout.parents[box]
        own = [n for n in range(byline + 1, min(end, layout.ends[box])) if main.chosen[n]]
        text = mark_cut("\n".join(layout.texts[n] for n in own), "", is_excerpt=True)
        found.append(
            (
                Document(text, title=layout.texts[start], link=link, is_copy=True),
                [start, byline, *own],
            )
        )
        covered += blocks.prose[own].sum() + blocks.prose[byline]
    return found if covered >= _MOST_OF_THE_PAGE * blocks.prose[main.chosen].sum() else []


def _link_in(parsed: ParsedPage, layout: Layout, block: int) -> str | None:
    """The one with the longest label, if it leads to another page of the site."""
    links = layout.links_in(range(block, block + 1))
    href = links and max(links, key=lambda link: len(link[0].text()))[2].get("href")
    url = parsed.resolve(href) if href else None
    own = {parsed.url, *filter(None, map(parsed.resolve, parsed.related("canonical")))}
    if (
        not url
        or site_of(url) != site_of(parsed.url)
        or place_of(url).thread in {place_of(each).thread for each in own}
    ):
        return None
    return url + "".join(str(href).partition("#")[1:])


def _of_a_log(parsed: ParsedPage, main: MainText, marks: Marks) -> Teasers:
    """As in a list of recent changes: many are cut short, or link to a post."""
    layout, blocks = main.layout, main.blocks
    is_linked = blocks.link_density > 0.4
    texts = (
        np.flatnonzero(
            main.chosen[1:] & is_linked[:-1] & ~is_linked[1:] & (blocks.size[1:] < _LONGEST)
        )
        + 1
    )
    if (
        not len(texts)
        or blocks.prose[texts].sum()
        < _MOST_OF_THE_PAGE * blocks.prose[main.chosen & ~is_linked].sum()
    ):
        return []
    found = []
    for block in texts.tolist():
        if len(layout.texts[block]) < _LONGEST_DATE and marks.written_in(block):
            continue
        if not (link := _link_in(parsed, layout, block - 1)):
            return []
        document = Document(
            mark_cut(layout.texts[block], "", is_excerpt=True), link=link, is_copy=True
        )
        if post := _POST_IN_A_FRAGMENT.search(link):
            document.kind, document.id = "comment", int(post[1])
        found.append((document, [block - 1, block]))
    telling = sum(each.id is not None or each.text.endswith(CUT) for each, _ in found)
    return found if 3 * telling >= len(found) else []
