"""SPARQL over the statements and the ontologies, from an index that is kept between queries."""

import logging
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import pyoxigraph as ox
from filelock import FileLock

from corpusmith.corpus.edit.tallies import one_state, read_tallies
from corpusmith.encoding.hashing import digest
from corpusmith.errors import CorpusError
from corpusmith.exports.selection import Selection
from corpusmith.exports.statements import nquads, quads
from corpusmith.files.reading import read_bytes
from corpusmith.graph.ontologies import read_ontology
from corpusmith.stores.base import Store, recall
from corpusmith.stores.locations import derived_path

logger = logging.getLogger(__name__)

Answer = ox.QuerySolutions | ox.QueryBoolean | ox.QueryTriples
PREFIXES = {
    "owl": "http://www.w3.org/2002/07/owl#",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "schema": "https://schema.org/",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
}


@contextmanager
def answer(store: Store, ontologies: Sequence[str], query: str) -> Iterator[Answer]:
    """The default graph unites all pages and ontologies. Each page is also a named graph."""
    try:
        ox.Store().query(query, prefixes=PREFIXES)
    except SyntaxError as error:
        fault = str(error).partition(", [")[0][:200]
        raise CorpusError(
            f"The query is not valid SPARQL, or uses an undeclared prefix: {fault}"
        ) from None
    folder = derived_path(store, "graph")
    sources = ox.__version__, [read_bytes(path) for path in ontologies]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / "lock"):
            with one_state(store):
                state = recall(store, "identity"), read_tallies(store)["graph changes"]
                current = folder / digest(repr((state, sources))).hex()
                if not current.exists():
                    _build(store, ontologies, current)
            yield ox.Store.read_only(str(current)).query(query, prefixes=PREFIXES)
    except BrokenPipeError:
        raise
    except (OSError, RuntimeError) as error:
        raise CorpusError(f"Cannot answer the query: {error}") from None


def _build(store: Store, ontologies: Sequence[str], target: Path) -> None:
    logger.info("Indexing the graph in %s", target.parent)
    for outdated in filter(Path.is_dir, target.parent.iterdir()):
        shutil.rmtree(outdated)
    partial = str(target.with_suffix(".partial"))
    index = ox.Store(partial)
    for path in ontologies:
        index.bulk_extend(read_ontology(path))
    # Oxigraph's own union would repeat a triple for each page that states it.
    index.bulk_extend(
        copy for quad in quads(nquads(store, Selection())) for copy in (quad, ox.Quad(*quad.triple))
    )
    index.flush()
    del index
    Path(partial).rename(target)
