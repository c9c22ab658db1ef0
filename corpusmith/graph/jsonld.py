"""Read JSON-LD as statements, without fetching any context."""

import json
import re
from collections.abc import Iterator
from typing import Any

import pyoxigraph as ox

from corpusmith.iris import absolute_iri
from corpusmith.outputs import IRI, Literal, Statement

_SCHEMA_ORG = re.compile(r"https?://(www\.)?schema\.org\b.*", re.I)
# The part of schema.org's own context that matters on ordinary pages.
_LINKS = [
    "contentUrl",
    "embedUrl",
    "image",
    "license",
    "logo",
    "mainEntityOfPage",
    "sameAs",
    "thumbnailUrl",
    "url",
]
_SCHEMA_ORG_CONTEXT = {
    "@vocab": "https://schema.org/",
    "schema": "https://schema.org/",
    "id": "@id",
    "type": "@type",
    **{name: {"@type": "@id"} for name in _LINKS},
}


def statements_of(document: Any, base: str, label: str) -> Iterator[Statement]:
    """`label` keeps this document's blank nodes apart from those of the page's other ones.

    A document that is not valid JSON-LD gives no statements.
    """
    text = json.dumps(_offline(document))
    try:
        quads = list(ox.parse(text, ox.RdfFormat.JSON_LD, base_iri=absolute_iri(base)))
    except (SyntaxError, ValueError):
        return
    for quad in quads:
        subject, value = quad.subject, quad.object
        if isinstance(value, ox.Literal):
            term: IRI | Literal = Literal(value.value, value.language, value.datatype.value)
        else:
            term = _resource(value, label)
        yield Statement(_resource(subject, label), quad.predicate.value, term)


def _resource(node: Any, label: str) -> IRI:
    return IRI(f"_:{label}.{node.value}" if isinstance(node, ox.BlankNode) else node.value)


def _offline(value: Any, key: str = "") -> Any:
    """Replace schema.org's context by a local one, leave other remote contexts out, and mend the
    small faults for which the parser would refuse the whole document."""
    if isinstance(value, dict):
        unusable = {"@import"}
        if key != "@context":
            unusable |= {name for name in ("@id", "id") if not isinstance(value.get(name), str)}
            if "@id" in value:
                unusable.add("id")
        return {name: _offline(item, name) for name, item in value.items() if name not in unusable}
    if isinstance(value, list):
        return [_offline(item, key) for item in value]
    if not isinstance(value, str):
        return value
    if key == "@context":
        return _SCHEMA_ORG_CONTEXT if _SCHEMA_ORG.fullmatch(value.strip()) else {}
    if key == "@vocab" and _SCHEMA_ORG.fullmatch(value):
        return _SCHEMA_ORG_CONTEXT["@vocab"]
    if key in _LINKS and "/" not in value and (not value or " " in value):
        return {"@value": value} if value else None
    return (
        absolute_iri(value)
        if key in ("@id", "id", *_LINKS)
        else value.encode(errors="replace").decode()
    )
