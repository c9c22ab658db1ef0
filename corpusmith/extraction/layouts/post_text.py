"""The text of a box: its author's own words, apart from quotations and what the site adds."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence

from selectolax.lexbor import LexborNode

from corpusmith.extraction.documents.date_marks import BYLINE_BLOCKS, LONGEST_BYLINE
from corpusmith.extraction.documents.markup import lines_of
from corpusmith.extraction.documents.typed_text import (
    Line,
    is_attribution,
    paragraphs_typed,
    with_typed_quotations,
)
from corpusmith.extraction.files.wrapped import is_finished
from corpusmith.extraction.html.blocks import Outline, outline_of
from corpusmith.extraction.html.hints import CONSENT, HIDDEN
from corpusmith.extraction.layouts.boxes import Box

CUT = "[…]"
"""Ends a text that the site has cut short."""

_NEVER_TEXT = "form:has(textarea, select), nav, blockquote > cite:first-child"
_ATTRIBUTION = re.compile(
    r"^(?:quote|zitat|citation|citazione|cita|цитата)(?: ?:| (?:von|from|de|di)\b.{0,60})?$"
    r"|^.{0,80}\b(?:wrote|said|says|schrieb|geschrieben|gschribe|écrit|escribió|scritto|schreef"
    r"|napisał|писал)\S{0,3}(?: .{0,40})?:[ ↑]*$",
    re.I,
)
_SITE_NOTE = re.compile(
    r"\W{0,3}(?:last edit|edited by|edited .{0,25}(?:by|ago)|zuletzt (?:bearbeitet|geändert)"
    r"|geändert von|bearbeitet von|beitrag von .{0,60} bearbeitet|dernière (?:modification|édition)"
    r"|modifié par|última edición)(?=.*\d|.{0,25}$).{0,160}$"
    r"|(?:sent from my|gesendet von meinem) [^,]{0,45}$|\d+ (?:likes?|shares?)\b.{0,12}$",
    re.I,
)
_WORDS_OF_AN_ATTRIBUTION = 3
_LONGEST_LABELS = 40
"""In characters: what a byline has besides its name and date, such as "Posted by" and "on"."""
_ELLIPSES = ("[…]", "[...]", "(…)", "(...)", "…", "...")
_LONGEST_READ_MORE = 120


class BoxText:
    """The lines of a box's text, and its signature."""

    def __init__(self, box: Box, byline: Sequence[str], names: Collection[str]) -> None:
        """`byline` has the fields that may stand in the text, and `names` the page's authors."""
        self._box = box
        self._byline = byline
        self._names = names
        layout = box.layout
        roots = box.texts or box.parts
        dropped = _ids(_within(roots, f"{_NEVER_TEXT}, {layout.drop}".rstrip(", ")))
        has_quotations = layout.quote and layout.kind != "article"
        self._quotes = _ids(_within(roots, layout.quote)) if has_quotations else set()
        self.outline = outline_of(roots, dropped | box.inner, self._quotes | _ids(roots))
        self.signature = ""
        self.is_typed = layout.kind == "post" and {text.tag for text in box.texts} == {"pre"}
        """It is a mail as it was typed, with ">" before what it quotes."""
        self.lines = self._typed_lines() if self.is_typed else self._lines()

    def _typed_lines(self) -> list[Line]:
        typed = [line for n in range(len(self.outline.texts)) for line in self.outline.lines(n)]
        paragraphs, self.signature = paragraphs_typed(typed, self._names)
        return paragraphs

    def _lines(self) -> list[Line]:
        lines = [
            line._replace(quotation=quotation)
            for block, quotation in self._shown_blocks()
            for line in lines_of(self.outline, block)
        ]
        lines = _without_byline(lines, self._byline)
        if self._box.layout.kind == "article":
            return lines
        lines = self._without_signature(lines)
        lines = with_typed_quotations([line for line in lines if not _SITE_NOTE.match(line.text)])
        return [line for place, line in enumerate(lines) if not self._attributes(lines, place)]

    def _shown_blocks(self) -> Iterator[tuple[int, int]]:
        """Each with the outermost quotation that it is in, or 0."""
        outline = self.outline
        quotations = outline.outermost(lambda number: outline.node(number).mem_id in self._quotes)
        hidden = _hidden_containers(outline)
        owners = enumerate(outline.owners[: len(outline.texts) - self._ends_in_buttons()])
        return ((block, quotations[owner]) for block, owner in owners if not hidden[owner])

    def _ends_in_buttons(self) -> bool:
        """A text that holds its byline may also hold a last line such as "Link | Reply"."""
        texts = self.outline.texts
        linked = self.outline.linked
        if not (self._box.has_byline_in_text and texts) or "/" in texts[-1]:
            return False
        return 0.6 * len(texts[-1]) < linked[-1] < _LONGEST_LABELS

    def _without_signature(self, lines: list[Line]) -> list[Line]:
        rule = self._box.layout.ends_at
        for place in reversed(range(len(lines)) if rule else ()):
            if lines[place].text == rule and not lines[place].quotation:
                self.signature = "\n".join(line.text for line in lines[place + 1 :])
                return lines[:place]
        return lines

    def _attributes(self, lines: Sequence[Line], place: int) -> bool:
        """Whether a line stands before a quotation, or opens it, and only says who is quoted."""
        text, quotation, _ = lines[place]
        if place + 1 == len(lines) or not lines[place + 1].quotation or len(text) > LONGEST_BYLINE:
            return False
        is_first = place == 0 or bool(quotation and lines[place - 1].quotation != quotation)
        is_short = text.endswith((":", "：")) and len(text.split()) <= _WORDS_OF_AN_ATTRIBUTION
        says_so = (quotation or len(text) < 50) and _ATTRIBUTION.match(text)
        return bool(says_so or (is_first and is_short) or is_attribution(text, self._names))


def _hidden_containers(outline: Outline) -> list[int]:
    """A spoiler is hidden only until it is clicked, and so is its author's text."""
    if not any(hints & (HIDDEN | CONSENT) for hints in outline.hints):
        return [0] * len(outline.hints)
    spoilers = outline.outermost(lambda number: "spoiler" in outline.names[number].lower())

    def is_hidden(number: int) -> bool:
        is_marked = outline.parents[number] and outline.hints[number] & (HIDDEN | CONSENT)
        return bool(is_marked and not spoilers[number])

    return outline.outermost(is_hidden)


def _ids(nodes: Iterable[LexborNode]) -> set[int]:
    return {node.mem_id for node in nodes}


def _within(roots: Sequence[LexborNode], css: str) -> Iterator[LexborNode]:
    return (node for root in roots for node in root.css(css) if node.mem_id != root.mem_id)


def _without_byline(lines: list[Line], fields: Sequence[str]) -> list[Line]:
    """Take each field out of the first or last line that has it, with the labels around it."""
    most = sum(map(len, fields)) + _LONGEST_LABELS
    places = range(len(lines))
    edges = [*places[:BYLINE_BLOCKS], *places[-BYLINE_BLOCKS:]]
    texts = [line.text for line in lines]
    for field in filter(None, fields):
        place = next((place for place in edges if field in lines[place].text), None)
        if place is not None:
            is_a_byline = len(lines[place].text) <= most
            texts[place] = "" if is_a_byline else texts[place].removeprefix(field).lstrip(" :")
    return [line._replace(text=text) for line, text in zip(lines, texts, strict=True) if text]


def as_excerpt(lines: list[Line], outline: Outline, is_careful: bool) -> list[Line]:
    """A teaser's lines without its links. If the site cut them short, they end in `CUT`.

    `is_careful` is for an article, which unlike a post would not end without a stop.
    """
    lines = _without_links(lines, outline)
    while is_careful and len(lines) > 1 and _is_a_caption(lines[-1].text):
        lines.pop()
    if not lines:
        return lines
    labels = [link.text() for link in outline.links_in(range(len(outline.texts) + 1))]
    last = without_read_more(lines[-1].text, labels)
    if is_careful and (last[-1:].isalnum() or last.endswith(",")):
        last = f"{last} {CUT}"
    return [*lines[:-1], lines[-1]._replace(text=last)]


def _without_links(lines: list[Line], outline: Outline) -> list[Line]:
    sizes = zip(outline.texts, outline.linked, strict=True)
    links = {text for text, linked in sizes if 2 * linked > len(text)}
    return [line for line in lines if line.text not in links]


def _before_the_last_link(text: str, labels: Iterable[str]) -> str:
    """The whole text, if none of these labels ends it."""
    before = text
    for label in filter(None, (" ".join(label.split()) for label in labels)):
        # The label may go on with words for screen readers, which the line lacks.
        start = text.rfind(label[:6], max(len(text) - _LONGEST_READ_MORE, 0))
        if start > 0 and label.startswith(text[start:].rstrip(" →»")):
            before = text[:start].rstrip()
    return before


def _is_a_caption(line: str) -> bool:
    """Such as "3 comments"."""
    return len(line) < _LONGEST_LABELS and not is_finished(line)


def without_read_more(text: str, labels: Iterable[str], is_excerpt: bool = True) -> str:
    """End a teaser with `CUT`, in place of its ellipsis and of the link that leads on.

    `labels` are those of its links. Outside a listing, an ellipsis without one is the author's own.
    """
    before = _before_the_last_link(text, labels)
    ellipsis = next((ending for ending in _ELLIPSES if before.endswith(ending)), "")
    if ellipsis and (is_excerpt or before != text):
        return f"{before.removesuffix(ellipsis).rstrip()} {CUT}"
    return before if is_excerpt else text
