"""What inline elements add to the sentence around them."""

import re
from collections.abc import Mapping
from functools import lru_cache

from selectolax.lexbor import LexborNode

Attributes = Mapping[str, str | None]

_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.I)
_BLOCK_STYLE = re.compile(r"display\s*:\s*(?:block|flex|grid|list-item)|\bd-block\b", re.I)
_UNSEEN_CLASS = re.compile(
    r"sr-only|screen-reader|visually-?hidden|mw-editsection|material-(?:icons|symbols)|cookie-?(?:notice|banner)"
)
_MAY_HIDE = frozenset(["hidden", "role", "style"])
_SHIFTED = {
    "sup": str.maketrans("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻"),
    "sub": str.maketrans("0123456789+-−", "₀₁₂₃₄₅₆₇₈₉₊₋₋"),
}
_NUMBER = re.compile(r"[+−-]?\d+")
_AFTER_WHICH_A_NOTE = tuple('.,;:!?"”“»’')


def is_hidden(attributes: Attributes) -> bool:
    if style := attributes.get("style"):
        return "hidden" in attributes or bool(_HIDING_STYLE.search(style))
    return "hidden" in attributes


def is_unseen(attributes: Attributes) -> bool:
    """Whether an element is for screen readers, an icon or a tooltip."""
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
    link = next((n for n in (child, node.parent) if n and n.tag == "a"), None)
    if tag == "sup" and link and "#" in link.attrs.sget("href"):
        return ""
    inner = child.first_child if child and child.tag in ("a", "i", "span") else child
    text = ((inner and inner.text_content) or (child and child.text_content) or "").strip()
    if tag == "sup" and (text.startswith("[") or preceding.endswith(_AFTER_WHICH_A_NOTE)):
        return ""
    return (
        text.translate(_SHIFTED[tag])
        if _NUMBER.fullmatch(text) and child and not child.next
        else None
    )


def replacement_text(node: LexborNode) -> str:
    """An image parts the words around it, unless it is an emoji."""
    alternative = node.attrs.sget("alt")
    return (
        alternative
        if 0 < len(alternative) < 8 and min(alternative) >= "\u200d" and not alternative.isalpha()
        else " "
    )
