"""Read a page's microdata as JSON-LD."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import urljoin

from lxml.html import HtmlElement

# The HTML standard takes these elements' values for URLs. extruct returns them as bare strings.
_URL_ATTRIBUTES = {
    **dict.fromkeys(("a", "area", "link"), "href"),
    **dict.fromkeys(("audio", "embed", "iframe", "img", "source", "track", "video"), "src"),
    "object": "data",
}


def microdata_documents(root: HtmlElement, base: str) -> list[Any]:
    """One for each top-level item. An item without a type has no vocabulary, and gives nothing."""
    from extruct import MicrodataExtractor

    urls = set()
    for element in root.xpath("//*[@itemprop]"):
        if link := element.get(_URL_ATTRIBUTES.get(element.tag, "href")):
            with suppress(ValueError):
                urls.add(urljoin(base, link.strip()))
    return [_node(item, "", urls) for item in MicrodataExtractor().extract_items(root, base)]


def _node(item: Mapping[str, Any], vocabulary: str, urls: set[str]) -> dict[str, Any]:
    types = [name for name in _listed(item.get("type")) if "://" in name]
    if types:
        vocabulary = re.sub(r"[^/#]*$", "", types[0].rstrip("/"))
    node: dict[str, Any] = {"@type": [name.rstrip("/") for name in types]}
    if item.get("id"):
        node["@id"] = item["id"]
    return node | _properties(item.get("properties", {}), vocabulary, urls)


def _properties(values: Mapping[str, Any], vocabulary: str, urls: set[str]) -> dict[str, Any]:
    properties = {}
    for name, given in values.items():
        iri = name if "://" in name else vocabulary + name
        if "://" in iri:
            properties[iri] = [_value(value, vocabulary, urls) for value in _listed(given) if value]
    return properties


def _value(value: Any, vocabulary: str, urls: set[str]) -> Any:
    if isinstance(value, Mapping):
        return _node(value, vocabulary, urls)
    return {"@id": value} if value in urls else value


def _listed(value: Any) -> list[Any]:
    if value is None:
        return []
    return value if isinstance(value, list) else [value]
