"""Turn an extractor's statements into valid RDF terms."""

import math
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any

import pyoxigraph as ox

from corpusmith.urls.iris import absolute_iri
from corpusmith.values.outputs import IRI, Literal, Statement

_XSD = "http://www.w3.org/2001/XMLSchema#"


class TermWriter:
    """Writes the terms of one page. `scope` keeps its blank nodes apart from all other pages'."""

    def __init__(self, base: str, scope: str) -> None:
        self._base = base
        self._scope = scope
        self._blank_nodes: dict[str, int] = {}

    def of(self, statement: Statement) -> tuple[str, str, str]:
        value = statement.object
        predicate = self._resource(statement.predicate)
        if predicate.startswith("_:"):
            raise ValueError("a predicate cannot be a blank node")
        term = self._resource(value) if isinstance(value, IRI) else str(self._literal(value))
        return self._resource(statement.subject), predicate, term

    def _resource(self, resource: str | IRI) -> str:
        value = resource.value if isinstance(resource, IRI) else resource
        if not isinstance(value, str):
            raise TypeError(f"an IRI must be a text, not {value!r}")
        if value.startswith("_:"):
            return f"_:b{self._scope}n{self._blank_nodes.setdefault(value, len(self._blank_nodes))}"
        return str(ox.NamedNode(absolute_iri(value, self._base)))

    def _literal(self, value: Any) -> ox.Literal:
        if not isinstance(value, Literal):
            text, kind = _lexical(value)
            return ox.Literal(text, datatype=ox.NamedNode(_XSD + kind))
        text = _lexical(value.value)[0]
        if value.language:
            return ox.Literal(text, language=value.language.strip().replace("_", "-"))
        if value.datatype:
            return ox.Literal(text, datatype=ox.NamedNode(self._resource(value.datatype)[1:-1]))
        return self._literal(value.value)


def _lexical(value: Any) -> tuple[str, str]:
    match value:
        case str():
            return value.encode(errors="replace").decode(), "string"
        case bool():
            return str(value).lower(), "boolean"
        case int():
            return str(value), "integer"
        case float():
            return ("NaN" if math.isnan(value) else repr(value).replace("inf", "INF")), "double"
        case Decimal():
            return f"{value:f}", "decimal"
        case datetime():
            return value.isoformat(), "dateTime"
        case date():
            return value.isoformat(), "date"
        case time():
            return value.isoformat(), "time"
    raise TypeError(f"a statement's object cannot be a {type(value).__name__}")
