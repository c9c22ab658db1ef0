"""Read a page's RDFa as JSON-LD."""

import json
import re
from copy import deepcopy
from typing import Any

from lxml.html import HtmlElement, tostring

_BLANK = "urn:corpusmith:blank:"
# The `metadata` record has OpenGraph, which is RDFa only in form.
_SOCIAL = re.compile(r"\s*(?:og|twitter|fb|al|article|music|video|book|profile|product):")
_ABOUT_THE_MARKUP = ("http://www.w3.org/ns/rdfa#", "http://www.w3.org/1999/xhtml/vocab#")


def rdfa_document(root: HtmlElement, base: str) -> list[Any]:
    from extruct import RDFaExtractor

    marked = root.xpath("//*[@property or @typeof or @about]")
    if all(_SOCIAL.match(element.get("property", "")) for element in marked):
        return []
    nodes = RDFaExtractor().extract(tostring(_prepared(root), encoding="unicode"), base)
    # The parser's order differs from run to run, and a revisit would take that for a change.
    return sorted((_cleaned(node) for node in nodes), key=json.dumps)


def _prepared(root: HtmlElement) -> HtmlElement:
    """extruct's parser does not know that this is HTML, so HTML's own rules are applied here."""
    root = deepcopy(root)
    for number, element in enumerate(root.xpath("//*[@property or @typeof or @rel or @about]")):
        attributes = element.attrib
        if _SOCIAL.match(attributes.get("property", "")):
            del attributes["property"]
        if "datetime" in attributes and "content" not in attributes:
            attributes["content"] = attributes["datetime"]
        # A plain rel, such as "nofollow", is not a term of the vocabulary that is in force.
        if terms := [term for term in attributes.pop("rel", "").split() if ":" in term]:
            attributes["rel"] = " ".join(terms)
        if "typeof" in attributes and not {"about", "resource", "href", "src"} & set(attributes):
            attributes["resource"] = f"{_BLANK}{number}"
    return root


def _cleaned(node: dict[str, Any]) -> dict[str, Any]:
    """A name with an undeclared prefix, such as "mw:File", is no IRI."""
    cleaned: dict[str, Any] = {"@id": _name(node["@id"])}
    cleaned["@type"] = sorted(filter(_is_term, node.get("@type", ())))
    for name in sorted(filter(_is_term, node)):
        cleaned[name] = sorted(map(_value, node[name]), key=json.dumps)
    return cleaned


def _is_term(iri: str) -> bool:
    return iri.startswith(("http://", "https://")) and not iri.startswith(_ABOUT_THE_MARKUP)


def _name(iri: str) -> str:
    return iri.replace(_BLANK, "_:n")


def _value(value: dict[str, Any]) -> dict[str, Any]:
    if "@id" in value:
        return {"@id": _name(value["@id"])}
    text = value.get("@value")
    if isinstance(text, str):
        return value | {"@value": " ".join(text.split())}
    return value
