"""Cut a DOM into text blocks, and note the containers that hold them."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, partial

from selectolax.lexbor import LexborHTMLParser, LexborNode

from corpusmith.extraction.hints import CONSENT, HIDDEN, LANDMARK, hints_of
from corpusmith.extraction.inline import (
    Attributes,
    is_attribution,
    is_hidden,
    is_styled_as_block,
    is_unseen,
    replacement_text,
    shifted_text,
    stands_alone,
)
from corpusmith.lines import unwrap

_BLOCK_TAGS = frozenset(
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
_SPECIAL = _NOT_TEXT | _SPACES | {"br", "cite", "img", "sub", "sup"}
_TELLING = frozenset(["hidden", "id", "itemprop", "role", "style"])
_KEEPS_LINES = re.compile(r"white-space\s*:\s*(?:pre|break-spaces)", re.I)
_WRAP_IN_CJK = re.compile(
    "(?<=[\u3000-\u9fff\uff00-\uffef])[ \t]*\n\\s*(?=[\u3000-\u9fff\uff00-\uffef])"
)
# The parser has turned every carriage return in the source into a line feed, so this one is free.
_BREAK = "\r"
_LONGEST_NOTICE = 1000


@dataclass(slots=True)
class Layout:
    """A page's blocks and containers as parallel lists, in document order.

    Container 0 is the page. Container `c` holds the blocks `starts[c]` up to `ends[c]`.
    """

    texts: list[str] = field(default_factory=list)
    linked: list[int] = field(default_factory=list)
    owners: list[int] = field(default_factory=list)
    tags: list[str] = field(default_factory=lambda: ["body"])
    names: list[str] = field(default_factory=lambda: [""])
    hints: list[int] = field(default_factory=lambda: [0])
    parents: list[int] = field(default_factory=lambda: [0])
    starts: list[int] = field(default_factory=lambda: [0])
    ends: list[int] = field(default_factory=lambda: [0])


def cut_into_blocks(tree: LexborHTMLParser) -> Layout:
    """Walk the body once."""
    layout = Layout()
    if tree.body is None:
        return layout
    page_size = cache(partial(_text_size, tree.body))
    parts: list[str] = []
    path: list[tuple[LexborNode, str, bool]] = []
    keeping_lines: set[int] = set()
    container = linked = in_link = 0

    def end_block() -> None:
        nonlocal linked
        text = "".join(parts)
        parts.clear()
        if not text.isspace() and (text := _tidy(text, bool(keeping_lines))):
            layout.texts.append(text)
            layout.linked.append(min(linked, len(text)))
            layout.owners.append(container)
        linked = 0

    node = tree.body.first_child
    while node is not None or path:
        if node is None:
            node, tag, is_block = path.pop()
            if is_block:
                if parts:
                    end_block()
                layout.ends[container] = len(layout.texts)
                keeping_lines.discard(container)
                container = layout.parents[container]
            elif tag == "a":
                in_link -= 1
        elif (tag := node.tag or "") == "-text":
            text = node.text_content or ""
            if parts or not text.isspace():
                parts.append(text)
                if in_link:
                    linked += len(text.strip())
        elif (stand_in := _stand_in(node, tag, parts) if tag in _SPECIAL else None) is not None:
            if parts or stand_in.strip():
                parts.append(stand_in)
        elif tag != "noscript" or _holds_the_page(node, page_size):
            child = node.first_child
            attributes = node.attributes if child is not None else {}
            is_block = tag in _BLOCK_TAGS or _acts_as_block(node, tag, attributes, parts)
            if is_block and parts:
                end_block()
            if child is not None and (is_block or not (attributes and is_unseen(attributes))):
                if is_block:
                    container = _open_container(layout, node, tag, attributes, container)
                    if tag == "pre" or (
                        "style" in attributes and _KEEPS_LINES.search(attributes["style"] or "")
                    ):
                        keeping_lines.add(container)
                elif tag == "a":
                    in_link += 1
                path.append((node, tag, is_block))
                node = child
                continue
        node = node.next
    end_block()
    layout.ends[0] = len(layout.texts)
    return layout


def _stand_in(node: LexborNode, tag: str, parts: list[str]) -> str | None:
    """The text that stands for a whole element, or None if its children are to be read."""
    if tag == "br":
        return _BREAK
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
    return (tag == "label" or "-" in tag) and stands_alone(node, parts[-1] if parts else "")


def _holds_the_page(noscript: LexborNode, page_size: Callable[[], int]) -> bool:
    """<noscript> is mostly a notice, but forums such as Discourse put their posts there."""
    text = noscript.text(strip=True)
    if len(text) < (_LONGEST_NOTICE if "javascript" in text.lower() else _LONGEST_NOTICE / 4):
        return False
    return len(text) > page_size() / 2


def _text_size(body: LexborNode) -> int:
    code = sum(len(node.text(strip=True)) for node in body.css("script, style, svg"))
    return len(body.text(strip=True)) - code


def _open_container(
    layout: Layout, node: LexborNode, tag: str, attributes: Attributes, parent: int
) -> int:
    name = attributes.get("class") or ""
    hints = hints_of(tag, name)
    if not _TELLING.isdisjoint(attributes):
        for key in ("id", "role", "itemprop"):
            if extra := attributes.get(key):
                hints |= hints_of("", extra)
        if is_hidden(attributes) or attributes.get("role") in ("dialog", "alertdialog"):
            hints |= HIDDEN
    if hints & CONSENT and (hints & LANDMARK or node.css_first("main, article")):
        hints &= ~CONSENT  # A page about consent, or a wrapper that notes its state.
    layout.tags.append(tag)
    layout.names.append(name)
    layout.hints.append(hints)
    layout.parents.append(parent)
    layout.starts.append(len(layout.texts))
    layout.ends.append(0)
    return len(layout.tags) - 1


def _tidy(text: str, keep_lines: bool) -> str:
    """Collapse white space as a browser does, with a line feed for each line break."""
    if keep_lines:
        text = text.replace("\n", _BREAK)
    elif "\n" in text and not text.isascii():
        text = _WRAP_IN_CJK.sub("", text)
    if _BREAK not in text:
        return " ".join(text.split())
    return unwrap(line.strip() for line in text.split(_BREAK))
