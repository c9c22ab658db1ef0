"""Read JSON-LD as statements, without fetching any context."""

import json
import re
from collections.abc import Iterator, Mapping
from html import unescape
from html.entities import html5
from typing import Any

import pyoxigraph as ox

from corpusmith.encoding.json_values import map_strings
from corpusmith.graph.enumerations import enumerated
from corpusmith.graph.literals import SCHEMA, typed
from corpusmith.urls.iris import absolute_iri
from corpusmith.values.outputs import IRI, Literal, Statement

_SCHEMA_ORG = re.compile(r"https?://(www\.)?schema\.org\b.*", re.I)
_SCHEMA_TERM = re.compile(r"^https?://(www\.)?schema\.org/(?=\w)", re.I)
_ENTITY = re.compile(r"&(?:amp;)?((?:[A-Za-z]\w{1,31}|#[0-9]{1,7}|#[xX][0-9A-Fa-f]{1,6});)")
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
    "@vocab": SCHEMA,
    "schema": SCHEMA,
    "id": "@id",
    "type": "@type",
    **{name: {"@type": "@id"} for name in _LINKS},
}


def statements_of(document: Any, base: str, label: str) -> Iterator[Statement]:
    """`label` keeps this document's blank nodes apart from those of the page's other ones.

    A document that is not valid JSON-LD gives no statements.
    """
    text = json.dumps(_offline(map_strings(_without_entities, document)))
    try:
        quads = list(ox.parse(text, ox.RdfFormat.JSON_LD, base_iri=absolute_iri(base)))
    except (SyntaxError, ValueError):
        return
    for quad in quads:
        subject = quad.subject
        predicate = _one_spelling(quad.predicate.value)
        value = quad.object
        if isinstance(value, ox.Literal):
            literal = Literal(value.value, value.language, value.datatype.value)
            term: IRI | Literal = typed(predicate, literal)
        else:
            term = _resource(value, label)
        is_typed = isinstance(term, Literal) and term.value != value.value
        if not is_typed and (member := enumerated(predicate, value.value)):
            term = IRI(member)
        yield Statement(_resource(subject, label), predicate, term)


def _resource(node: Any, label: str) -> IRI:
    is_blank = isinstance(node, ox.BlankNode)
    return IRI(f"_:{label}.{node.value}" if is_blank else _one_spelling(node.value))


def _one_spelling(iri: str) -> str:
    return _SCHEMA_TERM.sub(SCHEMA, iri)


def _without_entities(text: str) -> str:
    """Many sites escape their JSON-LD as if it were HTML, and some do so twice."""
    return _ENTITY.sub(_character, text)


def _character(entity: re.Match[str]) -> str:
    """`unescape` alone would also read the "&copy" of a URL's "&copy=1;"."""
    name = entity[1]
    if name.startswith("#"):
        return unescape(f"&{name}")
    return html5.get(name, entity[0].replace("&amp;", "&"))


def _offline(value: Any, key: str = "") -> Any:
    """Replace schema.org's context by a local one, leave other remote contexts out, and mend the
    small faults for which the parser would refuse the whole document."""
    if isinstance(value, dict):
        unusable = {"@import"} if key == "@context" else _unusable_keys(value)
        return {name: _offline(item, name) for name, item in value.items() if name not in unusable}
    if isinstance(value, list):
        return [_offline(item, key) for item in value]
    return _mended(value, key) if isinstance(value, str) else value


def _unusable_keys(node: Mapping[str, Any]) -> set[str]:
    """A node has one id, which is a string."""
    ids = {name for name in ("@id", "id") if not isinstance(node.get(name), str)}
    return {"@import", *ids, *["id"] * ("@id" in node)}


def _mended(value: str, key: str) -> Any:
    if key == "@context":
        return _SCHEMA_ORG_CONTEXT if _SCHEMA_ORG.fullmatch(value.strip()) else {}
    if key == "@vocab" and _SCHEMA_ORG.fullmatch(value):
        return SCHEMA
    if key in _LINKS and not value:
        return None
    if key in _LINKS and "/" not in value and " " in value:
        return {"@value": value}
    if key in ("@id", "id", *_LINKS):
        return absolute_iri(value)
    return value.encode(errors="replace").decode()
