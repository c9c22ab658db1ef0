"""The post that each post answers, where the page shows that by nesting or by a link."""

import re
from collections.abc import Sequence

from corpusmith.extraction.documents.repeats import Region
from corpusmith.extraction.html.blocks import Layout

_INDENTED = re.compile(r"indent|child|replies|nested|threaded", re.I)
_TO_A_PARENT = re.compile(
    r"in[-_ ]?reply|reply(?:ing)?[-_ ]?to\b|parent|antwort auf|réponse à|respuesta a|risposta a",
    re.I,
)
_NUMBER_AT_THE_END = re.compile(r"(?:#\D*|[?&](?:p|pid|post|msg)=)(\d{1,18})$")
_LABEL = 30
"""The characters before a link that may say where it leads."""


def parents_of(
    layout: Layout, regions: Sequence[Region], numbers: Sequence[int | None]
) -> list[int | None]:
    """The place of each one's parent among the regions."""
    places, found = {number: place for place, number in enumerate(numbers)}, list[int | None]()
    around: list[int] = []  # The earlier posts whose boxes are still open.
    for place, region in enumerate(regions):
        while around and not _is_nested(layout, region, regions[around[-1]]):
            around.pop()
        linked = (places.get(number, place) for number in _linked(layout, region))
        found.append(around[-1] if around else next((n for n in linked if n != place), None))
        around.append(place)
    return found


def _is_nested(layout: Layout, inner: Region, outer: Region) -> bool:
    """Whether it lies in the other's box, within a box of the same style or an indented one."""
    if layout.first_elements[inner.body] < layout.end_elements[outer.body]:
        return True
    box, between = layout.parents[outer.wrapper], [inner.wrapper]
    while between[-1] and layout.parents[between[-1]] != box:
        between.append(layout.parents[between[-1]])
    if not (box and between[-1]) or _depth(layout, inner.body) <= _depth(layout, outer.body):
        return False
    style = layout.style(box)
    is_recursive = any(layout.style(each) == style for each in between)
    is_indented = any(_INDENTED.search(layout.names[each]) for each in between)
    return is_indented or (is_recursive and style != "div.")


def _depth(layout: Layout, container: int) -> int:
    depth = 0
    while container:
        container, depth = layout.parents[container], depth + 1
    return depth


def _linked(layout: Layout, region: Region) -> list[int]:
    """The ids in the links that call their target its parent."""
    found = []
    for node, tag, attributes, block, _ in layout.elements[
        region.elements.start : region.elements.stop
    ]:
        if tag == "a" and (match := _NUMBER_AT_THE_END.search(attributes.get("href") or "")):
            label = " ".join(node.text().split())
            text = layout.texts[block] if label and block < len(layout.texts) else ""
            before = text[: max(text.find(label), 0)][-_LABEL:]
            if _TO_A_PARENT.search(
                f"{before} {label} {attributes.get('class')} {attributes.get('title')}"
            ):
                found.append(int(match[1]))
    return found
