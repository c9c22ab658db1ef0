"""The ontology files that a config names."""

from pathlib import Path

import pyoxigraph as ox

from corpusmith.errors import CorpusError
from corpusmith.files.reading import read_bytes

_FORMATS = {
    **dict.fromkeys((".ttl", ".turtle", ".n3"), ox.RdfFormat.TURTLE),
    **dict.fromkeys((".rdf", ".rdfs", ".owl", ".xml"), ox.RdfFormat.RDF_XML),
    ".nt": ox.RdfFormat.N_TRIPLES,
}


def read_ontology(path: str) -> list[ox.Quad]:
    file = Path(path)
    form = _FORMATS.get(file.suffix.lower())
    if form is None:
        raise CorpusError(f"The ontology {path} must end in one of {', '.join(_FORMATS)}.")
    data = read_bytes(file).removeprefix(b"\xef\xbb\xbf").lstrip()
    if file.suffix.lower() == ".owl" and not data.startswith((b"<?xml", b"<rdf:", b"<!")):
        form = ox.RdfFormat.TURTLE  # Protégé saves either syntax under this ending.
    try:
        return list(
            ox.parse(data, form, base_iri=file.absolute().as_uri(), rename_blank_nodes=True)
        )
    except SyntaxError as error:
        raise CorpusError(f"The ontology {path} is not valid {form.name}: {error.msg}") from None
