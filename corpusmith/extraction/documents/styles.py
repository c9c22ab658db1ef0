"""Write CSS selectors for elements, so that they fit the same place in other posts and pages."""

import re
from functools import lru_cache

from selectolax.lexbor import LexborNode

from corpusmith.extraction.html.selectors import ancestors
from corpusmith.extraction.layouts.boxes import Box, siblings

_PASSING_CLASS = re.compile(r"odd|even|first|last|^alt$|[-_]\d+$|\d{3}$|^\d|[^\w-]|^[\W_]", re.A)
"""It differs from post to post, or a selector could not name it plainly."""
_ALTERNATING_CLASS = re.compile(r"([A-Za-z_-]{2,})[12]")
"""Such as row1 and row2."""
_ID_PREFIX = re.compile(r"[A-Za-z_-]+(?=\d)")
_WORD = re.compile(r"[A-Za-z][\w-]*", re.A)
_MOST_CLASSES = 8
_LONGEST_PATH = 4


@lru_cache(maxsize=20_000)
def class_styles(tag: str, classes: str) -> tuple[str, ...]:
    """A selector for each lasting class, and one for all of them together."""
    names = [name for name in classes.split()[:_MOST_CLASSES] if not _PASSING_CLASS.search(name)]
    names.sort(key=lambda name: name[-1].isdigit())
    tag = _tag(tag)
    alternating = filter(None, map(_ALTERNATING_CLASS.fullmatch, names))
    either = [f"{tag}:is(.{match[1]}1, .{match[1]}2)" for match in alternating]
    together = [".".join([tag, *names])] if len(names) > 1 else []
    single = [f"{tag}.{name}" for name in names]
    return (*either, *single) if either and len(names) == 1 else (*single, *either, *together)


def _tag(name: str | None) -> str:
    return name if name and _WORD.fullmatch(name) else "*"


def style_of(node: LexborNode) -> str | None:
    """A selector from its class, id or role. None if it has no such mark."""
    attributes = node.attributes
    tag = _tag(node.tag)
    if styles := class_styles(tag, attributes.get("class") or ""):
        return styles[0]
    role = attributes.get("itemprop") or ""
    if _WORD.fullmatch(role):
        return f'{tag}[itemprop="{role}"]'
    if prefix := _ID_PREFIX.match(attributes.get("id") or ""):
        return f'{tag}[id^="{prefix[0]}"]'
    name = attributes.get("id") or ""
    return f"{tag}#{name}" if _WORD.fullmatch(name) else None


def path_to(node: LexborNode) -> str:
    """Its style, or else the way to it from the nearest element that has one."""
    steps: list[str] = []
    for element in (node, *ancestors(node))[:_LONGEST_PATH]:
        style = style_of(element)
        steps.insert(0, style or _tag(element.tag))
        if style:
            break
    return " > ".join(steps)


def paths_to(node: LexborNode, box: Box) -> list[str]:
    """Ever narrower selectors for an element of a box, up to one whose first match it is."""
    paths = [path_to(node)]
    if node.parent and not any(part.mem_id == node.mem_id for part in box.parts):
        step = style_of(node) or _tag(node.tag)
        parent = path_to(node.parent)
        narrower = [f"{parent} > {step}", f"{parent}{_place(node.parent)} > {step}{_place(node)}"]
        for path in narrower:
            first = next(box.find(paths[-1]), None)
            if first and first.mem_id == node.mem_id:
                break
            paths.append(path)
    return list(dict.fromkeys(paths))


def _place(node: LexborNode) -> str:
    """Rows and list items are counted through the whole page, so their place says nothing."""
    if node.tag in ("tr", "li", "body", "html"):
        return ""
    return f":nth-of-type({sum(row.tag == node.tag for row in siblings(node, 'prev')) + 1})"
