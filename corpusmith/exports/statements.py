"""The stored statements, as RDF."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import groupby, islice
from typing import IO, Any

import pyoxigraph as ox

from corpusmith.exports.export import Export
from corpusmith.exports.pseudonyms import Pseudonyms
from corpusmith.exports.rows import graph_of, selected_outputs
from corpusmith.exports.selection import Selection
from corpusmith.exports.writers import escaping, write_lines
from corpusmith.stores.base import Store

_VOCABULARY = re.compile(r"(?!https?:)|https?://(?:www\.)?(?:schema|w3|purl)\.org/")
_PREFIXES = {"schema": "https://schema.org/", "xsd": "http://www.w3.org/2001/XMLSchema#"}


def nquads(store: Store, selection: Selection) -> Iterator[str]:
    pseudonyms = Pseudonyms(store) if selection["pseudonyms"] else None
    for _, group in groupby(
        selected_outputs(store, selection, "statement"), lambda pair: pair[0].id
    ):
        pages, outputs = zip(*group, strict=True)
        ending = f"<{graph_of(pages[0])}> .\n"
        lines = "".join(output.statements for output in outputs).split("\n")[:-1]
        lines = [line[:-1] + ending for line in dict.fromkeys(lines)]
        if pseudonyms:
            change = partial(pseudonyms.in_text, host=pages[0].host)
            renamed = (
                ox.Quad(*(_changed(change, term) for term in quad)) for quad in quads(iter(lines))
            )
            lines = [f"{quad} .\n" for quad in renamed]
        yield from lines


def _changed(change: Callable[[str], str], term: Any) -> Any:
    if isinstance(term, ox.Literal) and term.language:
        return ox.Literal(change(term.value), language=term.language)
    if isinstance(term, ox.Literal):
        return ox.Literal(change(term.value), datatype=term.datatype)
    is_of_a_site = isinstance(term, ox.NamedNode) and not _VOCABULARY.match(term.value)
    return ox.NamedNode(change(term.value)) if is_of_a_site else term


def quads(lines: Iterator[str]) -> Iterator[ox.Quad]:
    while batch := "".join(islice(lines, 2000)):
        yield from ox.parse(batch, ox.RdfFormat.N_QUADS)


def _selected(export: Export, store: Store) -> Iterator[str]:
    return iter(export.selection.draw(nquads(store, export.selection), str))


def write_nquads(export: Export, store: Store, file: IO[bytes]) -> None:
    write_lines(_selected(export, store), escaping(file))


def write_turtle(export: Export, store: Store, file: IO[bytes]) -> None:
    triples = (quad.triple for quad in quads(_selected(export, store)))
    ox.serialize(triples, escaping(file), ox.RdfFormat.TURTLE, prefixes=_PREFIXES)


def write_trig(export: Export, store: Store, file: IO[bytes]) -> None:
    statements = quads(_selected(export, store))
    ox.serialize(statements, escaping(file), ox.RdfFormat.TRIG, prefixes=_PREFIXES)


def write_jsonld(export: Export, store: Store, file: IO[bytes]) -> None:
    ox.serialize(quads(_selected(export, store)), escaping(file), ox.RdfFormat.JSON_LD)
