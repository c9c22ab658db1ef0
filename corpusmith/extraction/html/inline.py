"""What inline elements add to the sentence around them."""

import re
from collections.abc import Mapping
from functools import lru_cache

from selectolax.lexbor import LexborNode

Attributes = Mapping[str, str | None]

_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.I)
_BLOCK_STYLE = re.compile(r"display\s*:\s*(?:block|flex|grid|list-item)|\bd-block\b", re.I)
_UNSEEN_CLASS = re.compile(
    r"sr-only|screen-reader|visually-?hidden|mw-editsection|material-(?:icons|symbols)"
    r"|cookie-?(?:notice|banner)|katex-html|MathJax_Preview"
    r"|(?:side|margin)-?note(?![\w-])|(?:tool-?tip|popover|hover)[-_]*(?:text|content|body|box)"
    r"|footnote[-_]*(?:tooltip|popup|content|text)|modern-footnotes-footnote__note",
    re.I,
)
_FORMULA_CLASS = re.compile(r"math|latex|\btex\b|formula|equation", re.I)
_NOTE_MARK = re.compile(r"[\[(]?(?:\d{1,3}|[*†‡]{1,3}|[ivx]{1,4})[\])]?")
_MAY_HIDE = frozenset(["hidden", "role", "style"])
_SHIFTED = {
    "sup": str.maketrans("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻"),
    "sub": str.maketrans("0123456789+-−", "₀₁₂₃₄₅₆₇₈₉₊₋₋"),
}
_LONGEST_EMOJI = 8
_NUMBER = re.compile(r"[+−-]?\d+")
_AFTER_WHICH_A_NOTE = tuple('.,;:!?"”“»’')


def is_hidden(attributes: Attributes) -> bool:
    if style := attributes.get("style"):
        return "hidden" in attributes or bool(_HIDING_STYLE.search(style))
    return "hidden" in attributes


def is_unseen(attributes: Attributes) -> bool:
    """Whether an element is for screen readers, an icon, a tooltip or a side note."""
    if _is_unseen_class(attributes.get("class")):
        return True
    return not _MAY_HIDE.isdisjoint(attributes) and (
        attributes.get("role") == "tooltip" or is_hidden(attributes)
    )


def is_styled_as_block(attributes: Attributes) -> bool:
    return _is_block_style(attributes.get("class")) or _is_block_style(attributes.get("style"))


@lru_cache(maxsize=10_000)
def _is_unseen_class(names: str | None) -> bool:
    return bool(names and _UNSEEN_CLASS.search(names))


@lru_cache(maxsize=10_000)
def _is_block_style(text: str | None) -> bool:
    return bool(text and _BLOCK_STYLE.search(text))


def stands_alone(node: LexborNode, preceding: str) -> bool:
    """Whether an element of unknown kind is a block: no running text flows into it or out of it."""
    after = (node.next and node.next.text_content) or ""
    return not (preceding[-1:].isspace() or (after.strip() and not after[0].isalnum()))


def is_attribution(node: LexborNode) -> bool:
    """Whether a <cite> opens a quotation, as a forum's "… wrote:" does."""
    parent = node.parent
    holders = {holder.tag for holder in (parent, parent and parent.parent) if holder}
    return "blockquote" in holders and not (node.prev and node.prev.text().strip())


def shifted_text(node: LexborNode, tag: str, preceding: str) -> str | None:
    """The text for a superscript or subscript: nothing for a footnote mark, None to read on."""
    child = node.first_child
    text = _first_text(child) if child else ""
    if tag == "sup" and _is_raised_note_mark(node, text, preceding):
        return ""
    is_one_number = child and not child.next and _NUMBER.fullmatch(text)
    return text.translate(_SHIFTED[tag]) if is_one_number else None


def _first_text(child: LexborNode) -> str:
    inner = child.first_child if child.tag in ("a", "i", "span") else child
    return ((inner and inner.text_content) or "").strip()


def _is_raised_note_mark(node: LexborNode, text: str, preceding: str) -> bool:
    link = next(
        (near for near in (node.first_child, node.parent) if near and near.tag == "a"), None
    )
    jumps = link is not None and "#" in link.attrs.sget("href")
    return jumps or text.startswith("[") or preceding.endswith(_AFTER_WHICH_A_NOTE)


def replacement_text(node: LexborNode) -> str:
    """An image parts the words around it, unless it is an emoji or a formula."""
    alternative = node.attrs.sget("alt")
    if _FORMULA_CLASS.search(node.attrs.sget("class")):
        return formula_text(alternative)
    is_made_of_signs = min(alternative, default="") >= "\u200d" and not alternative.isalpha()
    return alternative if is_made_of_signs and len(alternative) < _LONGEST_EMOJI else " "


def formula_text(source: str) -> str:
    """A lone symbol reads as a word. More stays in braces, so that its sentence counts as code."""
    source = source.strip().removeprefix("{\\displaystyle").strip("{} ")
    return source if source.isalnum() else f"{{{source}}}"


def is_note_mark(link: LexborNode, attributes: Attributes, preceding: str) -> bool:
    """Whether a link is a footnote's number, set right against the text."""
    if "#" not in (attributes.get("href") or ""):
        return False
    if attributes.get("role") == "doc-noteref":
        return True
    text = link.text().strip()
    is_attached = not preceding[-1:].isspace() or text.startswith("[")
    return is_attached and bool(_NOTE_MARK.fullmatch(text)) and not preceding.endswith("#")
