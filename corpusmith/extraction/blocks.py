"""Cut a DOM into text blocks, and note the containers that hold them."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, partial

from selectolax.lexbor import LexborHTMLParser, LexborNode

from corpusmith.extraction.hints import CONSENT, HIDDEN, LANDMARK, hints_of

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
        "audio",
        "button",
        "canvas",
        "datalist",
        "embed",
        "iframe",
        "math",
        "noembed",
        "noframes",
        "object",
        "rp",
        "rt",
        "rtc",
        "script",
        "select",
        "style",
        "svg",
        "template",
        "textarea",
        "title",
        "video",
    ]
)
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.I)
_UNSEEN_CLASS = re.compile(r"sr-only|screen-reader|visually-?hidden|mw-editsection")
_FOOTNOTE_MARK = re.compile(r"\[\s*\w{1,3}\s*\]")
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
    container = linked = in_link = in_pre = 0

    def end_block() -> None:
        nonlocal linked
        text = "".join(parts)
        parts.clear()
        if not text.isspace() and (text := _tidy(text, in_pre > 0)):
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
                container = layout.parents[container]
                in_pre -= tag == "pre"
            elif tag == "a":
                in_link -= 1
        elif (tag := node.tag or "") == "-text":
            text = node.text_content or ""
            if parts or not text.isspace():
                parts.append(text)
                if in_link:
                    linked += len(text.strip())
        elif tag == "br":
            parts.append(_BREAK)
        elif tag not in _NOT_TEXT and (tag != "noscript" or _holds_the_page(node, page_size)):
            child = node.first_child
            is_block = tag in _BLOCK_TAGS or ("-" in tag and not parts)
            if is_block and parts:
                end_block()
            if child is not None and (tag not in ("span", "sup") or not _is_unseen(node, tag)):
                if is_block:
                    container = _open_container(layout, node, tag, container)
                    in_pre += tag == "pre"
                elif tag == "a":
                    in_link += 1
                path.append((node, tag, is_block))
                node = child
                continue
        node = node.next
    end_block()
    layout.ends[0] = len(layout.texts)
    return layout


def _holds_the_page(noscript: LexborNode, page_size: Callable[[], int]) -> bool:
    """<noscript> is mostly a notice, but forums such as Discourse and Flarum put their posts there."""
    text = noscript.text(strip=True)
    if len(text) < (_LONGEST_NOTICE if "javascript" in text.lower() else _LONGEST_NOTICE / 4):
        return False
    return len(text) > page_size() / 2


def _text_size(body: LexborNode) -> int:
    code = sum(len(node.text(strip=True)) for node in body.css("script, style, svg"))
    return len(body.text(strip=True)) - code


def _open_container(layout: Layout, node: LexborNode, tag: str, parent: int) -> int:
    attributes = node.attributes
    name = attributes.get("class") or ""
    hints = hints_of(tag, name)
    if len(attributes) > bool(name):
        for extra in filter(None, map(attributes.get, ("id", "role", "itemprop"))):
            hints |= hints_of("", extra)
        if _is_hidden(attributes) or attributes.get("role") in ("dialog", "alertdialog"):
            hints |= HIDDEN
    if hints & CONSENT and (hints & LANDMARK or node.css_first("main, article")):
        hints &= ~CONSENT  # A page about cookies, or a wrapper that notes the consent state.
    layout.tags.append(tag)
    layout.names.append(name)
    layout.hints.append(hints)
    layout.parents.append(parent)
    layout.starts.append(len(layout.texts))
    layout.ends.append(0)
    return len(layout.tags) - 1


def _is_hidden(attributes: dict[str, str | None]) -> bool:
    style = attributes.get("style")
    return "hidden" in attributes or bool(style and _HIDING_STYLE.search(style))


def _is_unseen(node: LexborNode, tag: str) -> bool:
    """Whether an inline element is no part of the sentence around it."""
    if tag == "sup":
        return bool(node.css_first("a[href*='#']") or _FOOTNOTE_MARK.fullmatch(node.text()))
    attributes = node.attributes
    return _is_hidden(attributes) or bool(_UNSEEN_CLASS.search(attributes.get("class") or ""))


def _tidy(text: str, preformatted: bool) -> str:
    """Collapse white space as a browser does, with a line feed for each line break."""
    if preformatted:
        text = text.replace("\n", _BREAK)
    if _BREAK not in text:
        return " ".join(text.split())
    pieces: list[str] = []
    previous = ""
    for line in (" ".join(line.split()) for line in text.split(_BREAK)):
        if line:
            wrapped = _runs_on(previous, line)
            pieces += (" " if wrapped else "\n", line)
            previous = f"{previous[0]}{line}" if wrapped else line
        else:
            previous = ""
    return "".join(pieces[1:])


def _runs_on(line: str, following: str) -> bool:
    """Whether a break only wraps a sentence. Lines written all in lower case stay apart."""
    if len(line) < 25 or not following[0].islower():
        return False
    return line[-1] == "," or (line[-1].isalpha() and (line[0].isupper() or ". " in line))
