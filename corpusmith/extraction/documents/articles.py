"""Find an article's text and byline on a page whose layout does not say where they are."""

import re
from collections.abc import Iterator
from functools import cached_property

import numpy as np
from selectolax.lexbor import LexborNode

from corpusmith.extraction.documents.bylines import SURE, name_strength
from corpusmith.extraction.documents.date_marks import LONGEST_BYLINE, DateMark
from corpusmith.extraction.documents.markup import fill, lines_of
from corpusmith.extraction.documents.names import BY, tidy_byline
from corpusmith.extraction.documents.typed_text import Line
from corpusmith.extraction.html.blocks import Outline
from corpusmith.extraction.html.hints import mask
from corpusmith.extraction.html.inline import Attributes
from corpusmith.extraction.html.main_text import Choice, MainText, barred
from corpusmith.extraction.layouts.fields import Fields, first_line
from corpusmith.extraction.layouts.post_text import without_read_more
from corpusmith.values.documents import Document

_ASIDE = mask("<nav>", "<aside>", "sidebar", "related", "comment", "navigation")
_NOT_IN_A_BODY = mask("<nav>", "<form>", "related", "promotion", "social", "respond", "navigation")
_HEADING = mask("<h1>", "<h2-6>")
_BODY_CLASS = re.compile(
    r"(?:^|\s)(?:[a-z]+-)?(?:(?:entry|post|article)[-_]+(?:content|body|entry|text)|e-content)(?:\s|$)"
)
_PUBLISHED_CLASS = re.compile(
    r"(?<!status-)publish|posted|(?:post|entry|article)[-_]+(?:date|time)|(?:^|\s)date(?:\s|$)",
    re.I,
)
_LABELLED_NAME = re.compile(
    rf"(?:^|(?<=[|·•,] ))(?:(?:[^\W\d]{{4,}} )?(?:{BY})(?: ?[:：] ?| ))(?P<name>[^|·•,]+?)"
    r"(?: (?:in|on|am|le|el|dans|en) .*|\s*[|·•,].*)?$",
    re.I,
)
_AUTHOR_LINE = re.compile(r"(?:author|autor|auteur|作者) ?[:：] ?(.+)", re.I)
_EDGE = 3
"""A byline among the text is in so many of its first or last blocks."""
# How far from the text its byline may be.
_BLOCKS_ABOVE = 12
_BLOCKS_BELOW = 8
_LONGEST_BANNER = 200
_WORDS_OF_A_NAME = 4
_LONGEST_AROUND_A_DATE = 60
"""In characters. A line with more besides its date is prose."""
_ENDS_A_SENTENCE = re.compile(r"[^\W\d]{4}[.!?]$")
_OTHER_CREDIT = re.compile("photo|foto|image|illustr|bild|powered|theme|design|sponsor|sort", re.I)
_ROLE_OF_AN_AUTHOR = re.compile("author|byline|user-?_?name", re.I)
_LINKED_SHARE_OF_A_TITLE = 0.6


class ArticleSearch:
    """The article among some blocks of a page."""

    def __init__(
        self, main: MainText, fields: Fields, chosen: Choice, end: int | None = None
    ) -> None:
        """Its byline lies before the block `end`."""
        self._end = len(chosen) if end is None else end
        self._blocks = main.blocks
        self._outline = main.outline
        self._fields = fields
        self._numbers: list[int] = np.flatnonzero(chosen).tolist()

    def document(self) -> Document:
        """Its text, without the lines of its byline."""
        edges = {*self._numbers[:_EDGE], *self._numbers[-_EDGE:]}
        bylines = self._marked_bylines()
        lines = [
            line
            for block in self._numbers
            if not (bylines[block] or (block in edges and self._is_a_byline(block)))
            for line in self._lines(block)
        ]
        return fill(Document(""), lines)

    def _lines(self, block: int) -> Iterator[Line]:
        """A line that is mostly a link and has no final stop is the title of another page."""
        lines = lines_of(self._outline, block)
        if not self._outline.linked[block]:
            return lines
        lines = (self._without_read_more(line, block) for line in lines)
        if self._is_a_linked_title(block):
            return (line._replace(markup=line.markup or "heading") for line in lines)
        return lines

    def _without_read_more(self, line: Line, block: int) -> Line:
        if "…" not in line.text and "..." not in line.text:
            return line
        labels = [link.text() for link in self._outline.links_in(range(block, block + 1))]
        return line._replace(text=without_read_more(line.text, labels, is_excerpt=False))

    def _is_a_linked_title(self, block: int) -> bool:
        text = self._outline.texts[block]
        date = self._fields.dates.find(text)
        size = len(text) - (date.end - date.start if date else 0)
        is_linked = self._outline.linked[block] > _LINKED_SHARE_OF_A_TITLE * size
        return is_linked and not self._blocks.ends_sentence[block]

    def _marked_bylines(self) -> list[bool]:
        blocks = self._blocks
        is_hinted = (blocks.own_hints & mask("byline")) | (
            blocks.near_hints & mask("<footer>", "respond")
        )
        is_text = blocks.own_hints & (_HEADING | mask("content"))
        is_short = (blocks.size < 120) & ~blocks.ends_sentence
        are_bylines: list[bool] = ((is_hinted > 0) & (is_text == 0) & is_short).tolist()
        return are_bylines

    def _is_a_byline(self, block: int) -> bool:
        """Whether it is no more than "Posted by NAME on DATE"."""
        text = self._outline.texts[block]
        date = self._fields.dates.find(text)
        return bool(date and self._labelled_name(text) and len(text[date.end :].split()) <= 2)

    def _labelled_name(self, line: str) -> str | None:
        """The name after "by" in a line that is no sentence."""
        if len(line) > LONGEST_BYLINE or _ENDS_A_SENTENCE.search(line):
            return None
        date = self._fields.dates.find(line)
        parts = [self._fields.without_date(line), line[date.end :].strip() if date else ""]
        match = next(filter(None, map(_LABELLED_NAME.search, parts)), None)
        return tidy_byline(match["name"]) if match and _names_a_writer(match, bool(date)) else None

    @cached_property
    def _head(self) -> range:
        """The blocks from just above its title to its first sentence."""
        blocks = self._blocks
        sentences = (n for n in self._numbers if blocks.ends_sentence[n] and blocks.prose[n])
        first = next((n for n in sentences if not blocks.own_hints[n] & _HEADING), self._numbers[0])
        above = range(max(min(first, self._numbers[0] + _EDGE) - _BLOCKS_ABOVE, 0), first + 1)
        # A heading that opens the text is its title, whatever boxes stand between it and the prose.
        nearest = [self._numbers[0], *reversed(above)]
        title = next((n for n in nearest if blocks.own_hints[n] & _HEADING), first - 1)
        end = max(first, *self._numbers[:_EDGE]) + 1
        return range(max(title - 2, 0), min(end, title + _BLOCKS_ABOVE))

    @cached_property
    def _near(self) -> list[int]:
        """The blocks that may hold its byline, unless they are in a sidebar or among comments."""
        first = self._numbers[0]
        last = self._numbers[-1]
        hints = self._blocks.local_hints
        above = range(max(min(first - _BLOCKS_ABOVE, self._head.start), 0), self._head.start)
        below = range(max(last - _EDGE, 0), min(last + _BLOCKS_BELOW, len(hints)))
        near = dict.fromkeys([*self._head, *reversed(above), *below])
        of_the_article = hints[self._head.stop - 1]
        return [
            block
            for block in near
            if block < self._end and not hints[block] & ~of_the_article & _ASIDE
        ]

    def author(self) -> tuple[str | None, bool]:
        """The name in its byline, and whether the markup leaves no doubt that it is the author."""
        if name := self._name_among_its_facts():
            return name, True
        for block in self._near:
            if marked := self._marked_name(block):
                return marked
        edges = [*self._head, *self._numbers[-_EDGE:]]
        lines = (self._outline.texts[n] for n in edges if not self._is_the_title(n))
        return next(filter(None, map(self._labelled_name, lines)), None), False

    def _name_among_its_facts(self) -> str | None:
        """A line such as "Author: NAME" may stand anywhere, also in a sidebar."""
        short = (text for text in self._outline.texts[: self._end] if len(text) < LONGEST_BYLINE)
        names = {match[1] for match in map(_AUTHOR_LINE.fullmatch, short) if match}
        return self._name_in(names.pop()) if len(names) == 1 else None

    def _is_the_title(self, block: int) -> bool:
        """Such as "A walk by the Sea", which names no author."""
        return bool(self._blocks.own_hints[block] & mask("<h1>"))

    def _marked_name(self, block: int) -> tuple[str, bool] | None:
        """Of an element that is called an author, the innermost part that is called a name."""
        for node, _, attributes, *_ in self._outline.elements_in(range(block, block + 1)):
            if not _is_called_an_author(node, attributes):
                continue
            marked = [inner for inner in node.css("*") if name_strength(inner) >= SURE]
            named = [inner for inner in marked if self._name_in(first_line(inner))]
            if named:
                best = max(reversed(named), key=name_strength)
                name = self._name_in(first_line(best))
                return str(name), name_strength(best) > SURE or len(named) > 1
        return None

    def _name_in(self, line: str) -> str | None:
        return self._labelled_name(line) or tidy_byline(self._fields.without_date(line))

    def dates(self) -> Iterator[tuple[str, bool]]:
        """Those that may be its own, best first, each with whether its markup calls it that."""
        marks = [
            mark
            for block in self._near
            for mark in self._fields.dates.marks(self._outline, range(block, block + 1))
            if mark.value and not mark.is_of_an_edit and not self._is_called(mark, "modif")
        ]
        # Blogs that show one date may call it "updated" for the sake of search engines.
        marks.sort(key=lambda mark: self._is_called(mark, "updated"))
        yield from ((str(mark.value), True) for mark in marks if self._is_called_published(mark))
        yield from ((str(mark.value), False) for mark in marks if self._stands_alone(mark))

    def _classes(self, mark: DateMark) -> str:
        """Those of the elements that hold it within its line."""
        outline = self._outline
        if mark.node:
            nodes = [mark.node, mark.node.parent or mark.node]
        else:
            elements = outline.elements_in(range(mark.block, mark.block + 1))
            find = self._fields.dates.find
            nodes = [node for node, *_ in elements if find(first_line(node))][-2:]
        return " ".join(
            f"{node.attrs.sget('class')} {node.attrs.sget('itemprop')}" for node in nodes
        )

    def _is_called(self, mark: DateMark, pattern: str) -> bool:
        classes = self._classes(mark).lower()
        return bool(re.search(pattern, classes)) and "publish" not in classes

    def _is_called_published(self, mark: DateMark) -> bool:
        return bool(_PUBLISHED_CLASS.search(self._classes(mark)))

    def _stands_alone(self, mark: DateMark) -> bool:
        """Whether it is in a short line by the title, or in a byline below the text."""
        block = min(mark.block, len(self._outline.texts) - 1)
        text = self._outline.texts[block]
        hints = self._blocks.own_hints[block]
        is_in_a_byline = hints & mask("byline", "<footer>") or self._is_a_byline(block)
        if not (block in self._head or is_in_a_byline):
            return False
        date = self._fields.dates.find(text)
        is_short = date and len(text) - (date.end - date.start) < _LONGEST_AROUND_A_DATE
        is_a_sentence = _ENDS_A_SENTENCE.search(text)
        return bool(mark.node or (is_short and date and not date.is_relative and not is_a_sentence))


def _names_a_writer(match: re.Match[str], is_dated: bool) -> bool:
    """What follows "by" may also be a phrase, or the maker of a picture or a theme."""
    name = match["name"]
    is_a_phrase = name[0].islower() and (" " in name or not (is_dated or match.start("name") < 5))
    is_too_long = len(name.split()) > _WORDS_OF_A_NAME
    return not (is_a_phrase or is_too_long or _OTHER_CREDIT.match(match[0]))


def _is_called_an_author(node: LexborNode, attributes: Attributes) -> bool:
    role = f"{attributes.get('itemprop')} {attributes.get('rel')} {attributes.get('class')}"
    is_marked = _ROLE_OF_AN_AUTHOR.search(role) and name_strength(node) >= SURE
    return bool(is_marked) and len(node.text(strip=True)) <= 2 * LONGEST_BYLINE


def _the_only_body(outline: Outline) -> range | None:
    """The blocks of the element that is called the article's body. It may have wrappers."""
    bodies = [
        outline.blocks_of(container)
        for container, classes in enumerate(outline.names)
        if "-" in classes and _BODY_CLASS.search(classes) and outline.blocks_of(container)
    ]
    if not bodies or bodies[-1].start >= bodies[0].stop:
        return None
    return bodies[-1] if 2 * len(bodies[-1]) > len(bodies[0]) else bodies[0]


def place_of_the_title(main: MainText, title: str) -> int | None:
    """The block of the heading that has the page's title."""
    headings = np.flatnonzero(main.blocks.own_hints & _HEADING).tolist()
    return next((n for n in headings if main.blocks.texts[n].casefold() == title.casefold()), None)


def below_the_title(main: MainText, chosen: Choice, title: str) -> Choice:
    """A few words above the article's title are the site's banner."""
    prose = main.blocks.prose * chosen
    start = place_of_the_title(main, title) or 0
    if prose[:start].sum() > min(_LONGEST_BANNER, prose[start:].sum()):
        return chosen
    return chosen & (np.arange(len(chosen)) >= start)


def in_the_body(main: MainText, chosen: Choice, title: str) -> Choice:
    """Where one element below the title is called the article's body, that is the text.

    The classifier may prefer a sidebar to a short article, or leave out a short paragraph.
    """
    outline = main.outline
    blocks = main.blocks
    body = _the_only_body(outline)
    if body is None:
        return chosen
    above = range(max(body.start - _BLOCKS_ABOVE, 0), body.start + 1)
    headings = [n for n in above if outline.texts[n].casefold() == title.casefold()]
    if not headings:
        return chosen
    inside = np.zeros(len(chosen), np.bool_)
    inside[body.start : body.stop] = True
    beside = (
        blocks.local_hints & ~np.bitwise_and.reduce(blocks.local_hints[inside])
    ) & _NOT_IN_A_BODY
    is_prose = (beside == 0) & ~barred(blocks) & blocks.ends_sentence & (blocks.link_density < 0.8)
    text: Choice = inside & (chosen | is_prose)
    text[headings[-1] : body.start] = chosen[headings[-1] : body.start]
    return text if (text & inside).any() else chosen
