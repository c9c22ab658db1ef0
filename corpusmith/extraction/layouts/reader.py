"""The one reader of layouts: it turns the boxes that a layout describes into documents."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from selectolax.lexbor import LexborNode

from corpusmith.extraction.documents.article_facts import ArticleFacts
from corpusmith.extraction.documents.bylines import BylineSearch
from corpusmith.extraction.documents.date_marks import DateFinder
from corpusmith.extraction.documents.markup import fill
from corpusmith.extraction.documents.written_dates import DateReader
from corpusmith.extraction.gathering import stated_id
from corpusmith.extraction.html.parsed import ParsedPage
from corpusmith.extraction.html.selectors import ancestors
from corpusmith.extraction.layouts.boxes import Box, boxes_in
from corpusmith.extraction.layouts.fields import Field, Fields, first_line
from corpusmith.extraction.layouts.post_text import BoxText, as_excerpt
from corpusmith.extraction.layouts.signatures import take_off_signatures
from corpusmith.urls.threads import place_of, post_named_by
from corpusmith.values.documents import Document
from corpusmith.values.layouts import BoxLayout, Layout

_ACTION = re.compile(
    r"quote|reply(?!/)|report|edit|delete|like|react|share|login|mailto|javascript|thank|member|user"
    r"|vote",
    re.I,
)
_NUMBER = re.compile(r"\d+")
_POST_IN_A_FRAGMENT = re.compile(r"#\D{0,15}([0-9]{1,18})$")
_INDENTED = re.compile(r"indent|child|replies|nested|threaded", re.I)
_FEWEST_SIGNATURE_SPACES = 2


@dataclass
class PageEntry:
    """A document, with what the search for layouts needs to know of it."""

    document: Document
    shown: str
    """Its text with its quotations, in their order."""
    box: Box | None = None
    is_dated: bool = False
    """Also if the date can be read in two ways."""
    is_a_mail: bool = False

    @property
    def box_kind(self) -> str | None:
        """What the layout that read it calls it."""
        return self.box.layout.kind if self.box else None

    @classmethod
    def of(cls, document: Document, is_a_mail: bool = False) -> Self:
        """For one that no layout has read."""
        shown = "\n".join([document.text, *document.quoted]).strip()
        return cls(document, shown, None, bool(document.published), is_a_mail)


class LayoutReader:
    """Reads one page by one layout."""

    def __init__(self, parsed: ParsedPage, facts: ArticleFacts, layout: Layout) -> None:
        self._parsed = parsed
        self.layout = layout
        self._day_first = parsed.site.day_first.get(layout.name, layout.day_first)
        reader = DateReader(parsed.language, facts.now, parsed.block_texts, self._day_first)
        self.fields = Fields(DateFinder(reader, facts.title or ""))
        self._search = BylineSearch(self.fields, facts.title or "", parsed.site.layout.boxes)

    def read(self, layouts: Sequence[BoxLayout] | None = None) -> list[PageEntry]:
        """By its own boxes, or by these. Its own are checked like a guess: the general method
        takes an author or a date that they miss."""
        possible = [
            box_layout
            for box_layout in layouts or self.layout.boxes
            if self._may_be_there(box_layout)
        ]
        boxes = boxes_in(self._parsed.tree, possible)
        if not layouts:
            for layout in possible:
                its_boxes = [box for box in boxes if box.layout is layout]
                if its_boxes and layout.kind in ("post", "comment"):
                    self._complete(its_boxes, ["author", "date"])
        return self._entries(boxes)

    def read_guessed(self, layout: BoxLayout) -> list[PageEntry]:
        """By a layout that only says where the texts are."""
        if boxes := boxes_in(self._parsed.tree, [layout]):
            names = ["author", "date"] + ["id", "parent"] * (layout.kind != "teaser")
            self._complete(boxes, names)
        return [entry for entry in self._entries(boxes) if entry.shown or entry.document.is_copy]

    def _may_be_there(self, layout: BoxLayout) -> bool:
        return self._parsed.may_have(layout.box or ", ".join(layout.text))

    def _complete(self, boxes: Sequence[Box], names: Sequence[str]) -> None:
        layout = self._search.completed(boxes, names)
        for box in boxes:
            box.layout = layout

    def _entries(self, boxes: Sequence[Box]) -> list[PageEntry]:
        authors = [self.fields.author(box, box.layout.author) for box in boxes]
        names = set(filter(None, map(_value_of, authors)))
        entries = [
            _entry(self._parsed, self.fields, box, author, names)
            for box, author in zip(boxes, authors, strict=True)
        ]
        pairs = zip(boxes, entries, strict=True)
        replies = {
            box: entry.document for box, entry in pairs if box.layout.kind in ("post", "comment")
        }
        if signed := [post for box, post in replies.items() if box.layout.unmarked_signatures]:
            take_off_signatures(self._parsed, signed)
        _note_parents(self._parsed, self.fields, replies)
        return entries

    def note_the_dates(self) -> None:
        """Tell the site what the page showed about the order of day and month, or lacked."""
        reader = self.fields.dates.reader
        findings = self._parsed.findings
        orders = ((self.layout.name, order) for order in sorted(reader.orders_seen))
        findings.orders = [*findings.orders, *orders]
        findings.has_open_dates |= reader.needs_the_site and self._day_first is None


def _entry(
    parsed: ParsedPage, fields: Fields, box: Box, author: Field | None, names: set[str]
) -> PageEntry:
    layout = box.layout
    date = fields.date(box, layout.date)
    title = fields.title(box, layout.title)
    byline = [first_line(field.node) for field in (title, author, date) if field]
    text = BoxText(box, byline if box.has_byline_in_text else [], names)
    number = _value_of(fields.id(box, layout.id))
    document = Document(
        "",
        layout.kind,
        title=_value_of(title),
        author=_value_of(author),
        published=_value_of(date),
        id=stated_id(number),
        link=parsed.resolve_whole(
            _value_of(fields.link(box, layout.link)) or _permalink(box, number or "")
        ),
    )
    lines = text.lines
    if layout.kind == "teaser":
        _make_a_copy(document)
        lines = as_excerpt(lines, text.outline, document.kind == "article")
    if document.kind != "article":
        beside = [] if text.is_typed else _prose_beside(box, byline)
        document.signature = "\n".join(filter(None, [*beside, text.signature]))
    shown = "\n".join(line.text for line in lines)
    return PageEntry(fill(document, lines), shown, box, date is not None, text.is_typed)


def _value_of(field: Field | None) -> str | None:
    return field.value if field else None


def _make_a_copy(teaser: Document) -> None:
    """It repeats a post if its link leads to one, and else an article."""
    link = teaser.link or ""
    teaser.is_copy = bool(link)
    teaser.kind = "article"
    fragment = _POST_IN_A_FRAGMENT.search(link)
    number = int(fragment[1]) if fragment and "more" not in fragment[0] else post_named_by(link)
    is_a_post = fragment or "/post" in link or place_of(link).is_permalink
    if teaser.id is not None or (number is not None and is_a_post):
        teaser.kind = "post"
        teaser.title = None
        teaser.id = number if teaser.id is None else teaser.id


def _permalink(box: Box, number: str) -> str:
    """The link beside a post that has its id, and is no button. One that jumps to it is best."""
    links: list[tuple[bool, bool, int, str]] = []
    if number.isalnum():
        for node in box.find(f'a[href*="{number}"]'):
            href = node.attrs.sget("href").strip()
            location, _, fragment = href.partition("#")
            # A small number in an address is more often a page's or a member's.
            is_telling = len(number) > 2 or location.endswith(f"={number}")
            has_it = number in _NUMBER.findall(fragment or location[-40:] * is_telling)
            if has_it and not _ACTION.search(_last_segments(location, number)):
                links.append((not fragment, not location, len(links), href))
    return min(links)[-1] if links else ""


def _last_segments(location: str, number: str) -> str:
    """Where a button's address says what it does, as in /vote/7/up/ or /quote.php?p=7."""
    before, _, after = location.rpartition(f"/{number}/")
    return f"{before.rpartition('/')[2]} {after.rstrip('/').rpartition('/')[2]}"


def _prose_beside(box: Box, byline: Sequence[str]) -> list[str]:
    """What a box says about its author, which `forget` removes with her posts."""
    texts = [] if box.has_byline_in_text else box.beside.texts
    lines = (line for text in texts for line in text.split("\n") if line not in byline)
    return [line for line in lines if line.count(" ") >= _FEWEST_SIGNATURE_SPACES]


def _named_parent(parsed: ParsedPage, fields: Fields, box: Box) -> int | str | None:
    """Its id. Where posts have none, as mails on pages of their own, it is the URL of its page."""
    if box.layout.id:
        return stated_id(_value_of(fields.id(box, box.layout.parent)))
    return parsed.resolve_whole(_value_of(fields.link(box, box.layout.parent)) or "")


def _note_parents(parsed: ParsedPage, fields: Fields, documents: Mapping[Box, Document]) -> None:
    """A post answers the one that its layout names, or else the one that it is nested in."""
    earlier: list[Box] = []  # The posts whose replies may still follow.
    for box, document in documents.items():
        while earlier and not _is_indented_below(box, earlier[-1]):
            earlier.pop()
        named = _named_parent(parsed, fields, box)
        above = box.parent if box.parent in documents else next(reversed(earlier), None)
        if named and named != document.id:
            document.reply_to = named
        elif above:
            parent = documents[above]
            document.reply_to = parent.text if parent.id is None else parent.id
        earlier.append(box)


def _is_indented_below(box: Box, earlier: Box) -> bool:
    """Whether it lies in a list of replies beside the earlier box."""
    holder = earlier.parts[-1].parent
    if holder is None:
        return False
    between: list[LexborNode] = []
    for outer in ancestors(box.parts[-1]):
        if outer.mem_id == holder.mem_id:
            return any(_holds_replies(node, holder) for node in between)
        between.append(outer)
    return False


def _holds_replies(node: LexborNode, holder: LexborNode) -> bool:
    """Its class says so, or it is to the reply what `holder` is to the post above."""
    classes = node.attrs.sget("class")
    outer_classes = holder.attrs.sget("class")
    style = node.tag, classes.split()[:1]
    is_alike = style == (holder.tag, outer_classes.split()[:1]) and style != ("div", [])
    return is_alike or bool(_INDENTED.search(classes))
