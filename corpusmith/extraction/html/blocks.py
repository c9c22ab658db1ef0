"""Cut a DOM into text blocks, and note the containers that hold them."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Set
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from itertools import islice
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
from corpusmith.lines import unwrap

BLOCK_TAGS = frozenset(
    [
        "address",
        "article",
        "aside",
        "blockquote",
        "body",
        "caption",
        "center",
        "dd",
        "details",
        "dialog",
        "dir",
        "div",
        "dl",
        "dt",
        "fieldset",
        "figcaption",
        "figure",
        "footer",
        "form",
        "h1",
        "h2",
        "h3",
        "h4",
        "h5",
        "h6",
        "header",
        "hgroup",
        "hr",
        "legend",
        "li",
        "main",
        "menu",
        "nav",
        "ol",
        "p",
        "pre",
        "section",
        "summary",
        "table",
        "tbody",
        "td",
        "tfoot",
        "th",
        "thead",
        "tr",
        "ul",
    ]
)
_NOT_TEXT = frozenset(
    [
        "-comment",
        "annotation",
        "annotation-xml",
        "datalist",
        "del",
        "noembed",
        "noframes",
        "rp",
        "rt",
        "rtc",
        "script",
        "style",
        "template",
        "title",
    ]
)
_SPACES = frozenset(
    [
        "audio",
        "button",
        "canvas",
        "embed",
        "iframe",
        "input",
        "object",
        "select",
        "svg",
        "textarea",
        "video",
    ]
)
_SPECIAL = _NOT_TEXT | _SPACES | {"br", "cite", "img", "noscript", "sub", "sup"}
_TELLING = frozenset(["hidden", "id", "itemprop", "role", "style"])
_MARKS = frozenset(["a", "abbr", "b", "cite", "meta", "relative-time", "strong", "time"])
_MARKS_WITH_ATTRIBUTES = frozenset(["em", "font", "i", "small", "span"])
_SET_APART = frozenset(["code", "time"])
_KEEPS_LINES = re.compile(r"white-space\s*:\s*(?:pre|break-spaces)", re.I)
_WRAP_IN_CJK = re.compile(
    "(?<=[\u3000-\u9fff\uff00-\uffef])[ \t]*\n\\s*(?=[\u3000-\u9fff\uff00-\uffef])"
)
# The parser has turned every carriage return in the source into a line feed, so this one is free.
_BREAK = "\r"
_LONGEST_NOTICE = 1000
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
"""A node, its tag and attributes, and the numbers of the block and the container that it is in."""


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

    def links_in(self, blocks: range) -> list[Element]:
        span = self.elements_in(blocks)
        return [each for each in self.elements[span.start : span.stop] if each[1] == "a"]

    def elements_in(self, blocks: range) -> range:
        ends = blocks.start, blocks.stop
        return range(*(bisect_left(self.elements, block, key=itemgetter(3)) for block in ends))


def cut_into_blocks(tree: LexborHTMLParser) -> Outline:
    """The outline of a whole page."""
    return outline_of(tree.body.iter(include_text=True)) if tree.body else Outline()


def outline_of(
    nodes: Iterable[LexborNode], skipped: Set[int] = frozenset(), apart: Set[int] = frozenset()
) -> Outline:
    """Walk these nodes once. Both sets hold values of `mem_id`.

    Nodes in `skipped` are passed over, and those in `apart` are containers whatever their tag.
    """
    outline, roots = Outline(), iter(nodes)
    if (node := next(roots, None)) is None:
        return outline
    page_size = cache(partial(_text_size, node.parser))
    special = skipped | apart
    parts: list[str] = []
    path: list[tuple[LexborNode, str, bool]] = []
    opened = [("body", "", 0, 0, 0, 0)]  # Tag, classes, hints, parent, first block and element.
    texts, elements, ends, end_elements = (
        outline.texts,
        outline.elements,
        outline.ends,
        outline.end_elements,
    )
    keeping_lines: set[int] = set()
    container = linked = in_link = coded = 0

    def end_block() -> None:
        nonlocal linked, coded
        raw = "".join(parts)
        parts.clear()
        if not raw.isspace() and (text := _tidy(raw, bool(keeping_lines))):
            if keeping_lines or _BREAK in raw:
                typed = raw if keeping_lines else raw.replace("\n", " ")
                outline.typed[len(texts)] = typed.replace(_BREAK, "\n")
            if coded >= len(text):
                outline.coded.add(len(texts))
            texts.append(text)
            outline.linked.append(min(linked, len(text)))
            outline.owners.append(container)
        linked = coded = 0

    while True:
        if node is None:
            if not path:
                break
            node, tag, is_block = path.pop()
            if is_block:
                if parts:
                    end_block()
                ends[container], end_elements[container] = len(texts), len(elements)
                if keeping_lines:
                    keeping_lines.discard(container)
                container = opened[container][3]
            elif tag == "a":
                in_link -= 1
        elif (tag_id := node.tag_id) == _TEXT:
            text = node.text_content or ""
            if parts or not text.isspace():
                parts.append(text)
                if in_link:
                    linked += len(text.strip())
        elif (is_special := bool(special) and node.mem_id in special) and node.mem_id in skipped:
            parts.append(_BREAK if node.tag in BLOCK_TAGS else " ")
        elif (tag := _TAG_NAMES.get(tag_id) or node.tag or "") in _SPECIAL and (
            stand_in := _stand_in(node, tag, parts, page_size)
        ) is not None:
            if parts or stand_in.strip():
                parts.append(stand_in)
        else:
            child = node.first_child
            attributes = (
                node.attributes if child is not None or tag in _MARKS or tag == "span" else {}
            )
            if tag in BLOCK_TAGS or is_special or _acts_as_block(node, tag, attributes, parts):
                if parts:
                    end_block()
                if child is not None:
                    names = attributes.get("class") or ""
                    hints = hints_of(tag, names)
                    if hints & CONSENT or not _TELLING.isdisjoint(attributes):
                        hints = _all_hints(node, attributes, hints)
                        if _KEEPS_LINES.search(attributes.get("style") or ""):
                            keeping_lines.add(len(opened))
                    if tag == "pre":
                        keeping_lines.add(len(opened))
                    opened.append((tag, names, hints, container, len(texts), len(elements)))
                    container = len(ends)
                    ends.append(0)
                    end_elements.append(0)
                    elements.append((node, tag, attributes, len(texts), container))
                    path.append((node, tag, True))
                    node = child
                    continue
            else:
                if tag in _MARKS or (attributes and tag in _MARKS_WITH_ATTRIBUTES):
                    elements.append((node, tag, attributes, len(texts), container))
                if tag in _SET_APART:
                    coded += len(node.text()) if tag == "code" else 0
                    parts += " " * (tag == "time")  # Two dates side by side are not one number.
                if tag == "a" and parts and is_note_mark(node, attributes, parts[-1]):
                    child = None
                if child is not None and not (attributes and is_unseen(attributes)):
                    in_link += tag == "a"
                    path.append((node, tag, False))
                    node = child
                    continue
        node = node.next if path else next(roots, None)
    end_block()
    ends[0], end_elements[0] = len(texts), len(elements)
    columns = map(list, zip(*opened, strict=True))
    outline.tags, outline.names, outline.hints, outline.parents, outline.starts = islice(columns, 5)
    outline.first_elements = next(columns)
    return outline


def _stand_in(
    node: LexborNode, tag: str, parts: list[str], page_size: Callable[[], int]
) -> str | None:
    """The text that stands for a whole element, or None if its children are to be read."""
    if tag == "br":
        return _BREAK
    if tag == "script":
        return formula_text(node.text()) if node.attrs.sget("type") == "math/tex" else ""
    if tag == "noscript":
        return None if _holds_the_page(node, page_size) else ""
    if tag == "cite":
        return "" if is_attribution(node) else None
    if tag == "img":
        return replacement_text(node) if parts else ""
    if tag in ("sup", "sub"):
        return shifted_text(node, tag, parts[-1] if parts else "")
    return " " if tag in _SPACES else ""


def _acts_as_block(node: LexborNode, tag: str, attributes: Attributes, parts: list[str]) -> bool:
    if tag == "span":
        return bool(attributes) and is_styled_as_block(attributes)
    is_label = tag == "label" and node.first_child is not None
    return (is_label or "-" in tag) and stands_alone(node, parts[-1] if parts else "")


def _holds_the_page(noscript: LexborNode, page_size: Callable[[], int]) -> bool:
    """<noscript> is mostly a notice, but forums such as Discourse put their posts there."""
    text = noscript.text(strip=True)
    if noscript.css_first("time, [itemprop], [class*=post], [class*=comment]"):
        lines = noscript.text(separator="\n", strip=True).split("\n")
        own = sum(len(line) for line in lines if not _ABOUT_SCRIPTS.search(line))
        return own > max(30, len(text) / 2) or len(text) > _LONGEST_NOTICE
    if len(text) < _LONGEST_NOTICE / 4:
        return (
            len(text) > 100 and text.endswith((".", "!", "?")) and not _ABOUT_SCRIPTS.search(text)
        )
    paragraphs = [node.text() for node in noscript.css("p")]
    prose = [text for text in paragraphs if len(text) > 30 and not _ABOUT_SCRIPTS.search(text)]
    if (len(prose) >= 3 and 2 * len(prose) > len(paragraphs)) or not _ABOUT_SCRIPTS.search(text):
        return True
    is_notice = len(text) < _LONGEST_NOTICE and "javascript" in text.lower()
    return not is_notice and len(text) > page_size() / 2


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
