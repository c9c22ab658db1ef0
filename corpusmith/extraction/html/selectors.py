"""The selectors of layouts: CSS, which may end in ::attr(name), in ::re(pattern), or in both."""

import re
from collections.abc import Iterable, Iterator, Set
from functools import lru_cache
from typing import NamedTuple

from selectolax.lexbor import LexborNode

_SUFFIXES = re.compile(r"(.*?)(?:::attr\(([^()]+)\))?(?:::re\((.*)\))?", re.S)
_CLASS_OR_ID = re.compile(r"""=(?:(?<=[sS][sS]=)|(?<=[iI][dD]=)|(?<= =))\s*["']?([^"'>]*)""")
_BRACKETED = re.compile(r"\[[^][]*\]|\([^()]*\)")
_NAME = re.compile(r"[.#]([\w-]+)")


class Selector(NamedTuple):
    """A selector, taken apart."""

    css: str
    """It is empty for the box itself."""
    attribute: str | None
    pattern: re.Pattern[str] | None

    def narrow(self, value: str) -> str:
        """What the pattern's group matches, or all that it matches if it has none."""
        if self.pattern is None:
            return value
        match = self.pattern.search(value)
        return (match[match.lastindex or 0] or "") if match else ""

    def value_of(self, node: LexborNode, attribute: str | None = None) -> str:
        """The attribute that it names, or else this one, or else the node's text."""
        attribute = self.attribute or attribute
        value = node.attrs.sget(attribute) if attribute else node.text()
        return self.narrow(" ".join(value.split()))


@lru_cache(maxsize=5000)
def parse_selector(text: str) -> Selector:
    parts = _SUFFIXES.fullmatch(text.strip())
    assert parts
    css, attribute, pattern = parts.groups()
    return Selector(css.strip(), attribute, re.compile(pattern) if pattern else None)


def names_in(html: str) -> frozenset[str]:
    """The classes and ids of a page, without a parse."""
    return frozenset(" ".join(set(_CLASS_OR_ID.findall(html))).lower().split())


def may_match(css: str, names: Set[str]) -> bool:
    """Whether a page with these classes and ids is worth a search, which takes far longer."""
    return any(needed <= names for needed in _names_needed(css))


@lru_cache(maxsize=5000)
def _names_needed(css: str) -> list[frozenset[str]]:
    """For each of a selector's alternatives."""
    count = 1
    while count:
        css, count = _BRACKETED.subn("", css)
    return [
        frozenset(name.lower() for name in _NAME.findall(alternative) if name.isascii())
        for alternative in ([""] if "\\" in css else css.split(","))
    ]


def ancestors(node: LexborNode) -> Iterator[LexborNode]:
    """The elements around it, from its parent outwards."""
    while (parent := node.parent) and parent.is_element_node:
        node = parent
        yield node


def outermost(nodes: Iterable[LexborNode]) -> list[LexborNode]:
    """Of nodes in document order, those that lie in none of the others."""
    by_id: dict[int, LexborNode] = {}
    for node in nodes:
        if not (by_id and any(outer.mem_id in by_id for outer in ancestors(node))):
            by_id[node.mem_id] = node
    return list(by_id.values())
