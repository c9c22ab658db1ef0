import json
from datetime import date
from decimal import Decimal

import pyoxigraph as ox
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from support import html, record

from corpusmith import IRI, Literal, Statement
from corpusmith.extraction.statements import TermWriter
from corpusmith.graph.jsonld import statements_of

XSD = "http://www.w3.org/2001/XMLSchema#"
TERMS = TermWriter("http://a.example/dir/page?a[]=1", "0")
NAMES = """
from corpusmith import IRI, Statement
def extract(response):
    for name in response.css("p::text").getall():
        yield Statement("_:thing", "a:name", name)
    yield Statement("a:old", "a:old", IRI("a:old"))
"""


@pytest.mark.parametrize(
    ("value", "term"),
    [
        ('say "hi"\n', '"say \\"hi\\"\\n"'),
        (True, f'"true"^^<{XSD}boolean>'),
        (3, f'"3"^^<{XSD}integer>'),
        (float("-inf"), f'"-INF"^^<{XSD}double>'),
        (Decimal("1E+2"), f'"100"^^<{XSD}decimal>'),
        (date(2020, 1, 2), f'"2020-01-02"^^<{XSD}date>'),
        (Literal("Hoi", language="gsw_CH"), '"Hoi"@gsw-ch'),
        (Literal("1927", datatype=f"{XSD}gYear"), f'"1927"^^<{XSD}gYear>'),
        (IRI("../a b>ü%zz#x#y"), "<http://a.example/a%20b%3Eü%25zz#x%23y>"),
        (IRI(""), "<http://a.example/dir/page?a%5B%5D=1>"),
    ],
)
def test_objects_become_terms(value, term):
    assert TERMS.of(Statement("", "a:p", value))[2] == term


@given(st.text(), st.text())
@example("\U0001fffe", "")
def test_any_text_makes_exactly_one_valid_statement(path, text):
    (quad,) = ox.parse(
        " ".join(TERMS.of(Statement(f"/x{path}", "a:p", text))) + " .", ox.RdfFormat.N_TRIPLES
    )
    assert quad.object.value == text


@pytest.fixture
def graph(work):
    work.write(
        "a.warc.gz",
        b"".join(
            record("http://a.example/", f"{year}-01-01", html(["=Name"])) for year in (2010, 2020)
        ),
    )
    mapping = [
        {"from": "a:old", "to": "a:new", "positions": ["predicate", "object"]},
        {"from": "a:new", "to": "a:newer"},
    ]
    work.write(
        "o.rdf",
        '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><rdf:Property rdf:about="a:name"/></rdf:RDF>',
    )
    work.replay(
        "a.warc.gz",
        *work.configure({"x": NAMES}, fallback="x", mapping=mapping, ontologies=["o.rdf"]),
    )
    return work


def test_captures_keep_their_own_graphs_and_blank_nodes_in_every_format(graph):
    for form in (
        ox.RdfFormat.N_QUADS,
        ox.RdfFormat.TURTLE,
        ox.RdfFormat.TRIG,
        ox.RdfFormat.JSON_LD,
    ):
        graph.run("export", "statements", "-o", name := f"out.{form.file_extension}")
        quads = list(ox.parse(path=graph.folder / name))
        assert len({quad.subject for quad in quads if quad.predicate.value == "a:name"}) == 2
        assert len({quad.graph_name for quad in quads}) == (2 if form.supports_datasets else 1)
        assert "<a:old> <a:new> <a:new>" in {str(quad.triple) for quad in quads}


def test_sparql_answers_from_an_index_that_lasts_until_the_graph_changes(graph):
    def ask(query, form):
        return graph.run("sparql", query, "--format", form).stdout

    assert ask("SELECT ?p { <a:old> ?p ?o }", "table").split() == ["p", "-----", "a:new"]
    (index,) = (path for path in (graph.folder / "corpus.db.graph").iterdir() if path.is_dir())
    built = index.stat().st_ino, index.stat().st_mtime_ns
    assert ask("SELECT ?n (-1 AS ?i) { ?s <a:name> ?n }", "csv").split() == [
        "n,i",
        "'=Name,-1",
        "'=Name,-1",
    ]
    assert json.loads(ask("ASK { <a:name> a rdf:Property }", "json"))["boolean"]
    assert (index.stat().st_ino, index.stat().st_mtime_ns) == built
    graph.replay(
        graph.write("b.warc.gz", record("http://b.example/", "2020-01-01", html(["Third"])))
    )
    assert "Third" in ask("SELECT ?n { GRAPH ?g { ?s <a:name> ?n } }", "table")
    assert "not valid SPARQL" in graph.refuses("sparql", "SELECT { oops")


def test_a_revisit_retracts_and_no_remote_context_is_fetched(work, site):
    def page(name):
        data = {
            "@context": ["https://schema.org", f"{site.url}/context"],
            "@id": "#it",
            "name": name,
        }
        return html(head=f'<script type="application/ld+json">{json.dumps(data)}</script>')

    site.pages["/"] = page("Old")
    work.crawl(site.url, *work.configure(fallback="metadata"))
    site.pages["/"] = page("New")
    work.crawl("-s", "CORPUS_REVISIT_DAYS=0")
    assert (
        work.run("export", "statements").stdout
        == f'<{site.url}/#it> <https://schema.org/name> "New" <{site.url}/> .\n'
    )
    assert site.asked() == ["/", "/"]


def test_a_numeric_id_or_an_empty_link_does_not_cost_the_document():
    document = {"@context": "https://schema.org", "id": 42, "image": "", "name": "Kept"}
    statements = list(statements_of(document, "http://a.example/", "x"))
    assert [(s.predicate, s.object.value) for s in statements] == [
        ("https://schema.org/name", "Kept")
    ]
