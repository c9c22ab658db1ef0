"""The post that each post answers, where the page shows that by nesting or by a link."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from corpusmith.extraction.documents.repeats import Region
from corpusmith.extraction.html.blocks import Layout

_INDENTED = re.compile(r"indent|child|replies|nested|threaded", re.I)
_TO_A_PARENT = re.compile(
    r"in[-_ ]?reply|reply(?:ing)?[-_ ]?to\b|parent|antwort auf|réponse à|respuesta a|risposta a",
    re.I,
)
_NUMBER_AT_THE_END = re.compile(r"(?:#\D*|[?&](?:p|pid|post|msg)=)(\d{1,18})$")
_LONG_ID = re.compile(r"([0-9a-f]{8})[0-9a-f]*(?:\?.*)?$")
_LABEL = 30
"""The characters before a link that may say where it leads."""


def parents_of(
    layout: Layout, regions: Sequence[Region], numbers: Sequence[int | None]
) -> list[int | None]:
    """The place of each one's parent among the regions."""
    links = [list(_links(layout, region)) for region in regions]
    places: dict[int | str | None, int] = {number: place for place, number in enumerate(numbers)}
    # An id may be shortened in a link, so only its beginning is compared.
    own = [
        (_shortened(href), place)
        for place, each in enumerate(links)
        for href, is_up in each
        if not is_up
    ]
    holders = Counter(href for href, _ in set(own))
    places |= {href: place for href, place in own if holders[href] == 1}
    found: list[int | None] = []
    around: list[int] = []  # The earlier posts whose boxes are still open.
    for place, region in enumerate(regions):
        while around and not _is_nested(layout, region, regions[around[-1]]):
            around.pop()
        linked = (places.get(_target(href), place) for href, is_up in links[place] if is_up)
        found.append(around[-1] if around else next((n for n in linked if n != place), None))
        around.append(place)
    return found


def _shortened(href: str) -> str:
    return _LONG_ID.sub(r"\1", href)


def _target(href: str) -> int | str:
    return int(match[1]) if (match := _NUMBER_AT_THE_END.search(href)) else _shortened(href)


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


def _links(layout: Layout, region: Region) -> Iterator[tuple[str, bool]]:
    """Each with whether it calls its target the post's parent."""
    for node, tag, attributes, *_ in layout.elements[region.elements.start : region.elements.stop]:
        if tag == "a" and (href := attributes.get("href")):
            before = (node.prev and node.prev.text()[-_LABEL:]) or ""
            names = f"{attributes.get('class')} {attributes.get('title')}"
            words = f"{before} {node.text()[:_LABEL]} {names}"
            yield href, bool(_TO_A_PARENT.search(words))
