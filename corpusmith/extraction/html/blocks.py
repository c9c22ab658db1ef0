"""Cut a DOM into text blocks, and note the containers that hold them."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Set
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import filterfalse
from operator import itemgetter

from selectolax.lexbor import LexborHTMLParser, LexborNode

from corpusmith.extraction.html.hints import CONSENT, HIDDEN, LANDMARK, hints_of
from corpusmith.extraction.html.inline import (
    Attributes,
    formula_text,
    is_attribution,
    is_hidden,
    is_note_mark,
    is_styled_as_block,
    is_unseen,
    replacement_text,
    shifted_text,
    stands_alone,
)
from corpusmith.values.lines import unwrap

BLOCK_TAGS = frozenset([
    "address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details",
    "dialog", "dir", "div", "dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "h1",
    "h2", "h3", "h4", "h5", "h6", "header", "hgroup", "hr", "legend", "li", "main", "menu", "nav",
    "ol", "p", "pre", "section", "summary", "table", "tbody", "td", "tfoot", "th", "thead", "tr",
    "ul",
])  # fmt: skip
_NOT_TEXT = frozenset([
    "-comment", "annotation", "annotation-xml", "datalist", "del", "noembed", "noframes", "rp",
    "rt", "rtc", "script", "style", "template", "title",
])  # fmt: skip
_SPACES = frozenset([
    "audio", "button", "canvas", "embed", "iframe", "input", "object", "select", "svg", "textarea",
    "video",
])  # fmt: skip
"""Each of these parts the words around it, and has no text of its own."""
_SPECIAL = _NOT_TEXT | _SPACES | {"br", "cite", "img", "noscript", "sub", "sup"}
_TELLING = frozenset(["hidden", "id", "itemprop", "role", "style"])
_MARKS = frozenset(["a", "abbr", "b", "cite", "meta", "relative-time", "strong", "time"])
_MARKS_WITH_ATTRIBUTES = frozenset(["em", "font", "i", "small", "span"])
_MATTER_WHEN_EMPTY = _MARKS | {"span"}
_KEEPS_LINES = re.compile(r"white-space\s*:\s*(?:pre|break-spaces)", re.I)
_WRAP_IN_CJK = re.compile(
    "(?<=[\u3000-\u9fff\uff00-\uffef])[ \t]*\n\\s*(?=[\u3000-\u9fff\uff00-\uffef])"
)
# The parser has turned every carriage return in the source into a line feed, so this one is free.
_BREAK = "\r"
_FIXED_STAND_INS = dict.fromkeys(_SPACES, " ") | {"br": _BREAK}
_LONGEST_NOTICE = 1000
_LONGEST_SHORT_NOTICE = 250
_SHORTEST_POST = 100
_SHORTEST_PROSE = 30
"""All of these are in characters."""
_ABOUT_SCRIPTS = re.compile("java ?script|scripts|browser|cookies|navigat|navegador", re.I)


def _tag_names() -> dict[int, str]:
    """Asking a node for its tag's number is faster than for its name."""
    tree = LexborHTMLParser("")
    names = BLOCK_TAGS | _SPECIAL | _MARKS | _MARKS_WITH_ATTRIBUTES
    numbered = {tree.create_node(name).tag_id: name for name in names if "-" not in name}
    # A tag that the parser does not know gets a huge number, which holds for one page only.
    return {number: name for number, name in numbered.items() if number < 1000}


_TAG_NAMES = _tag_names()
_TEXT = next(n.tag_id for n in LexborHTMLParser("text").css("body")[0].iter(include_text=True))

Element = tuple[LexborNode, str, Attributes, int, int]
"""A node, its tag and attributes, and the numbers of the block and the container that it is in.

A page has thousands, and a plain tuple is made ten times as fast as a named one.
"""

_block_of_element = itemgetter(3)


@dataclass
class Outline:
    """The blocks and containers of a page or of a part of it, as parallel lists in document order.

    A block is a run of text, such as a paragraph. A container is an element that holds blocks.
    Container 0 is the whole. Container `c` holds the blocks `starts[c]` up to `ends[c]`.
    `elements` has the containers and the inline elements that may mark an author, a date or a link.
    Container `c` is number `first_elements[c]` there, and holds those up to `end_elements[c]`.
    """

    texts: list[str] = field(default_factory=list)
    linked: list[int] = field(default_factory=list)
    """How many of each block's characters are in links."""
    owners: list[int] = field(default_factory=list)
    tags: list[str] = field(default_factory=lambda: ["body"])
    names: list[str] = field(default_factory=lambda: [""])
    hints: list[int] = field(default_factory=lambda: [0])
    parents: list[int] = field(default_factory=lambda: [0])
    starts: list[int] = field(default_factory=lambda: [0])
    ends: list[int] = field(default_factory=lambda: [0])
    elements: list[Element] = field(default_factory=list)
    first_elements: list[int] = field(default_factory=lambda: [0])
    end_elements: list[int] = field(default_factory=lambda: [0])
    typed: dict[int, str] = field(default_factory=dict)
    """The blocks that keep their line breaks, with all their white space."""
    coded: set[int] = field(default_factory=set)
    """The blocks that lie wholly within <code>."""

    def lines(self, block: int) -> list[str]:
        return self.typed.get(block, self.texts[block]).split("\n")

    @cached_property
    def containers(self) -> dict[int, int]:
        """The number of each container, by the `mem_id` of its node."""
        return {self.node(number).mem_id: number for number in range(1, len(self.tags))}

    def node(self, container: int) -> LexborNode:
        return self.elements[self.first_elements[container]][0]

    def blocks_of(self, container: int) -> range:
        return range(self.starts[container], self.ends[container])

    def outermost(self, is_wanted: Callable[[int], bool]) -> list[int]:
        """For each container, the outermost wanted one that it is or lies in, or else 0."""
        around = [0]
        for number in range(1, len(self.tags)):
            around.append(around[self.parents[number]] or number * is_wanted(number))
        return around

    def tag_around(self, block: int) -> str:
        return self.tags[self.owners[block]]

    def links_in(self, blocks: range) -> list[LexborNode]:
        return [node for node, tag, *_ in self.elements_in(blocks) if tag == "a"]

    def elements_in(self, blocks: range) -> list[Element]:
        start = bisect_left(self.elements, blocks.start, key=_block_of_element)
        return self.elements[start : bisect_left(self.elements, blocks.stop, key=_block_of_element)]


def cut_into_blocks(tree: LexborHTMLParser) -> Outline:
    """The outline of a whole page."""
    return outline_of(tree.body.iter(include_text=True)) if tree.body else Outline()


def outline_of(
    nodes: Iterable[LexborNode], skipped: Set[int] = frozenset(), apart: Set[int] = frozenset()
) -> Outline:
    """Walk these nodes once. Both sets hold values of `mem_id`.

    Nodes in `skipped` are passed over, and those in `apart` are containers whatever their tag.
    """
    walk = _Walk(skipped, apart)
    for node in nodes:
        walk.read(node)
    return walk.finish()


class _Walk:
    """Fills an outline. It does not recurse, since a page may be nested thousands deep."""

    def __init__(self, skipped: Set[int], apart: Set[int]) -> None:
        self._outline = Outline()
        self._skipped = skipped
        self._singled_out = skipped | apart
        self._path: list[tuple[LexborNode, str, bool]] = []
        """The open elements, each with its tag and whether it is a container."""
        self._parts: list[str] = []
        """The text of the open block."""
        self._keeping_lines: set[int] = set()
        self._container = self._open_links = self._linked = self._coded = self._page_size = 0

    def read(self, root: LexborNode) -> None:
        parts = self._parts
        path = self._path
        node: LexborNode | None = root
        while True:
            if node is None:
                node = self._leave()
            elif (tag_id := node.tag_id) == _TEXT:
                text = node.text_content or ""
                if parts or not text.isspace():
                    parts.append(text)
                    if self._open_links:
                        self._linked += len(text.strip())
            elif (child := self._enter(node, tag_id)) is not None:
                node = child
                continue
            if not path:
                return
            node = node.next

    def finish(self) -> Outline:
        self._end_block()
        outline = self._outline
        outline.ends[0] = len(outline.texts)
        outline.end_elements[0] = len(outline.elements)
        return outline

    def _enter(self, node: LexborNode, tag_id: int) -> LexborNode | None:
        """Return the element's first child, if its children are to be read."""
        tag = _TAG_NAMES.get(tag_id) or node.tag or ""
        is_apart = self._singled_out and node.mem_id in self._singled_out
        if (is_apart or tag in _SPECIAL) and self._replace(node, tag):
            return None
        child = node.first_child
        attributes = node.attributes if child is not None or tag in _MATTER_WHEN_EMPTY else {}
        if not (
            tag in BLOCK_TAGS or is_apart or _acts_as_block(node, tag, attributes, self._parts)
        ):
            return self._enter_inline(node, tag, attributes, child)
        if self._parts:
            self._end_block()
        if child is not None:
            self._open_container(node, tag, attributes)
        return child

    def _replace(self, node: LexborNode, tag: str) -> bool:
        """Return whether some text, or none, stands for the whole element."""
        if node.mem_id in self._skipped:
            self._parts.append(_BREAK if tag in BLOCK_TAGS else " ")
            return True
        if tag == "noscript":
            return not _holds_the_page(node, partial(self._size_of_the_page, node))
        text = _stand_in(node, tag, self._parts) if tag in _SPECIAL else None
        if text is not None and (self._parts or text.strip()):
            self._parts.append(text)
        return text is not None

    def _size_of_the_page(self, node: LexborNode) -> int:
        self._page_size = self._page_size or _text_size(node.parser)
        return self._page_size

    def _enter_inline(
        self, node: LexborNode, tag: str, attributes: Attributes, child: LexborNode | None
    ) -> LexborNode | None:
        outline = self._outline
        parts = self._parts
        if tag in _MARKS or (attributes and tag in _MARKS_WITH_ATTRIBUTES):
            outline.elements.append((node, tag, attributes, len(outline.texts), self._container))
        if tag == "code":
            self._coded += len(node.text())
        elif tag == "time":
            parts.append(" ")  # Two dates side by side are not one number.
        elif tag == "a" and parts and is_note_mark(node, attributes, parts[-1]):
            return None
        if child is None or (attributes and is_unseen(attributes)):
            return None
        self._open_links += tag == "a"
        self._path.append((node, tag, False))
        return child

    def _open_container(self, node: LexborNode, tag: str, attributes: Attributes) -> None:
        outline = self._outline
        names = attributes.get("class") or ""
        number = len(outline.tags)
        hints = hints_of(tag, names)
        if hints & CONSENT or not _TELLING.isdisjoint(attributes):
            hints = _all_hints(node, attributes, hints)
            if _KEEPS_LINES.search(attributes.get("style") or ""):
                self._keeping_lines.add(number)
        if tag == "pre":
            self._keeping_lines.add(number)
        outline.tags.append(tag)
        outline.names.append(names)
        outline.hints.append(hints)
        outline.parents.append(self._container)
        outline.starts.append(len(outline.texts))
        outline.ends.append(0)
        outline.first_elements.append(len(outline.elements))
        outline.end_elements.append(0)
        outline.elements.append((node, tag, attributes, len(outline.texts), number))
        self._path.append((node, tag, True))
        self._container = number

    def _leave(self) -> LexborNode:
        node, tag, is_container = self._path.pop()
        if is_container:
            if self._parts:
                self._end_block()
            outline = self._outline
            number = self._container
            outline.ends[number] = len(outline.texts)
            outline.end_elements[number] = len(outline.elements)
            self._keeping_lines.discard(number)
            self._container = outline.parents[number]
        elif tag == "a":
            self._open_links -= 1
        return node

    def _end_block(self) -> None:
        outline = self._outline
        raw = "".join(self._parts)
        keeps_lines = bool(self._keeping_lines)
        if not raw.isspace() and (text := _tidy(raw, keeps_lines)):
            if keeps_lines or _BREAK in raw:
                typed = raw if keeps_lines else raw.replace("\n", " ")
                outline.typed[len(outline.texts)] = typed.replace(_BREAK, "\n")
            if self._coded >= len(text):
                outline.coded.add(len(outline.texts))
            outline.texts.append(text)
            outline.linked.append(min(self._linked, len(text)))
            outline.owners.append(self._container)
        self._parts.clear()
        self._linked = self._coded = 0


def _stand_in(node: LexborNode, tag: str, parts: list[str]) -> str | None:
    """The text that stands for a whole element, or None if its children are to be read."""
    if tag == "script" and node.attrs.sget("type") == "math/tex":
        return formula_text(node.text())
    if tag == "cite":
        return "" if is_attribution(node) else None
    if tag == "img" and parts:
        return replacement_text(node)
    if tag in ("sup", "sub"):
        return shifted_text(node, tag, "".join(parts[-1:]))
    return _FIXED_STAND_INS.get(tag, "")


def _holds_the_page(noscript: LexborNode, page_size: Callable[[], int]) -> bool:
    """<noscript> is mostly a notice, but forums such as Discourse put their posts there."""
    text = noscript.text(strip=True)
    if noscript.css_first("time, [itemprop], [class*=post], [class*=comment]"):
        lines = noscript.text(separator="\n", strip=True).split("\n")
        prose = sum(map(len, filterfalse(_ABOUT_SCRIPTS.search, lines)))
        return prose > max(_SHORTEST_PROSE, len(text) / 2) or len(text) > _LONGEST_NOTICE
    if len(text) < _LONGEST_SHORT_NOTICE:
        is_a_post = len(text) > _SHORTEST_POST and text.endswith((".", "!", "?"))
        return is_a_post and not _ABOUT_SCRIPTS.search(text)
    if _has_paragraphs_of_prose(noscript) or not _ABOUT_SCRIPTS.search(text):
        return True
    is_notice = len(text) < _LONGEST_NOTICE and "javascript" in text.lower()
    return not is_notice and len(text) > page_size() / 2


def _has_paragraphs_of_prose(noscript: LexborNode) -> bool:
    paragraphs = [node.text() for node in noscript.css("p")]
    others = filterfalse(_ABOUT_SCRIPTS.search, paragraphs)
    prose = sum(len(text) > _SHORTEST_PROSE for text in others)
    return prose >= 3 and 2 * prose > len(paragraphs)


def _acts_as_block(node: LexborNode, tag: str, attributes: Attributes, parts: list[str]) -> bool:
    if tag == "span":
        return bool(attributes) and is_styled_as_block(attributes)
    is_label = tag == "label" and node.first_child is not None
    return (is_label or "-" in tag) and stands_alone(node, parts[-1] if parts else "")


def _text_size(tree: LexborHTMLParser) -> int:
    body = tree.body or tree
    code = sum(len(node.text(strip=True)) for node in body.css("script, style, svg"))
    return len(body.text(strip=True)) - code


def _all_hints(node: LexborNode, attributes: Attributes, hints: int) -> int:
    """Add what its other attributes say to the hints of a container's tag and classes."""
    for key in ("id", "role", "itemprop"):
        if extra := attributes.get(key):
            hints |= hints_of("", extra)
    if is_hidden(attributes) or attributes.get("role") in ("dialog", "alertdialog"):
        hints |= HIDDEN
    if hints & CONSENT and (hints & LANDMARK or node.css_first("main, article")):
        hints &= ~CONSENT  # A page about consent, or a wrapper that notes its state.
    return hints


def _tidy(text: str, keep_lines: bool) -> str:
    """Collapse white space as a browser does, with a line feed for each line break."""
    if keep_lines:
        text = text.replace("\n", _BREAK)
    elif "\n" in text and not text.isascii():
        text = _WRAP_IN_CJK.sub("", text)
    if _BREAK not in text:
        return " ".join(text.split())
    return unwrap(line.strip() for line in text.split(_BREAK))
