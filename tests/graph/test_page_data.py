"""JSON-LD, microdata and RDFa as statements."""

import json
from datetime import UTC, datetime

import pyoxigraph as ox
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import AGAIN, Answer, code_blocks, html, record

from corpusmith import IRI, Literal
from corpusmith.extraction.extract import Extraction
from corpusmith.extraction.fetched import Fetched
from corpusmith.extraction.loader import load_extractors
from corpusmith.extraction.router import Routing
from corpusmith.graph.jsonld import statements_of
from corpusmith.graph.literals import SCHEMA, XSD, typed

MICRODATA = """<div itemscope itemtype="http://schema.org/Movie"><h1 itemprop="name">M &amp; M</h1>
<time itemprop="datePublished" datetime="1931-05-11">May</time><a itemprop="url" href="/m">here</a>
<p itemprop="director" itemscope itemtype="http://schema.org/Person"><b itemprop="name">Fritz Lang</b></p></div>
<p itemscope><b itemprop="name">No vocabulary</b>"""
RDFA = """<div vocab="http://schema.org/" typeof="Movie" role="main"><h1 property="name">M &amp;
M</h1><time property="datePublished" datetime="1931-05-11">May</time><a property="url" rel="nofollow" href="/m">here</a>
<a rel="nofollow" href="/ad">ad</a><p property="director" typeof="Person"><b property="name">Fritz Lang</b></p></div>
<span typeof="mw:File"></span><meta property="og:title" content="M">"""


def json_ld(**data):
    return f'<script type="application/ld+json">{json.dumps({"@context": "http://schema.org", **data})}</script>'


FILM = json_ld(
    type="Movie", name="M &amp;amp; M", datePublished="1931-05-11", url="/m", director={"@type": "Person", "name": "Fritz&#32;Lang"}
)  # fmt: skip


def statements(markup):
    routing, headers = Routing(("metadata",), ""), [("Content-Type", "text/html")]
    fetched = Fetched(
        "http://a.example/", headers, html(body=markup).encode(), datetime.now(UTC), routing
    )
    page = Extraction(load_extractors(None, [])).page_of(fetched)
    assert page.reason == ""
    return [triple[1:] for triple in page.statements]


@pytest.mark.parametrize("markup", [FILM, MICRODATA, RDFA], ids=["json-ld", "microdata", "rdfa"])
def test_all_three_syntaxes_give_the_same_graph_each_time(markup):
    found = statements(markup)
    assert sorted(
        f"{p.rpartition('/')[2]} {'_' if o.startswith('_:') else o}" for _, p, o in found
    ) == [
        f"22-rdf-syntax-ns#type> <{SCHEMA}Movie>",
        f"22-rdf-syntax-ns#type> <{SCHEMA}Person>",
        f'datePublished> "1931-05-11"^^<{XSD}date>',
        "director> _",
        'name> "Fritz Lang"',
        'name> "M & M"',
        "url> <http://a.example/m>",
    ]
    assert len({subject for subject, _, _ in found}) == 2
    assert statements(markup) == found


def test_only_whole_entities_are_decoded():
    [(_, _, text)] = statements(json_ld(text="a&copy=1&notit; &lt;b&gt; &#x27;"))
    assert text == '"a&copy=1&notit; <b> \'"'


@pytest.mark.parametrize(
    ("name", "text", "value", "kind"),
    [
        ("datePublished", "2020-03-04T10:00+0100", "2020-03-04T10:00:00+01:00", "dateTime"),
        ("dateModified", " 2020-03-04 9:05:01 UTC", "2020-03-04T09:05:01+00:00", "dateTime"),
        ("uploadDate", "Wed, 04 Mar 2020 10:00:00 GMT", "2020-03-04T10:00:00+00:00", "dateTime"),
        (
            "dateCreated",
            "Wed Mar 04 2020 10:00:00 GMT+0100",
            "2020-03-04T10:00:00+01:00",
            "dateTime",
        ),
        ("startDate", "March 4, 2020", "2020-03-04", "date"),
        ("birthDate", "1890", "1890", "gYear"),
        ("opens", "09:00", "09:00:00", "time"),
        ("cookTime", "PT1H30M", "PT1H30M", "duration"),
        ("price", "19,90", "19.90", "decimal"),
        ("ratingValue", "4", "4", "integer"),
        ("reviewCount", "1,299", "1299", "integer"),
        ("isAccessibleForFree", "False", "false", "boolean"),
        ("price", "1,299", "1,299", None),
        ("datePublished", "01/02/2010", "01/02/2010", None),
        ("datePublished", "2020-02-30", "2020-02-30", None),
        ("postalCode", "08001", "08001", None),
        ("name", "2020-03-04", "2020-03-04", None),
    ],
)
def test_a_literal_is_typed_by_its_property_if_it_is_clear(name, text, value, kind):
    assert typed(SCHEMA + name, Literal(text)) == Literal(value, datatype=kind and XSD + kind)


@given(
    st.sampled_from(["startDate", "price", "wordCount", "duration"]),
    st.from_regex(r"(2020-0[0-3]-[0-3]1[T ]?)?[0-9:.,+PTHZ-]{0,14}", fullmatch=True),
)
def test_every_typed_literal_is_valid_for_its_type(name, text):
    literal = typed(SCHEMA + name, Literal(text))
    if literal.datatype:
        cast = f'ASK {{ BIND(<{literal.datatype}>("{literal.value}") AS ?v) FILTER(BOUND(?v)) }}'
        assert ox.Store().query(cast)
    else:
        assert literal.value == text


def test_the_manual_s_filter_finds_days_and_moments(work):
    dates = ["2019-12-31", "2020-01-02", "2021-05-01T10:00:00Z"]
    pages = (html(head=json_ld(id=f"/{n}", datePublished=d)) for n, d in enumerate(dates))
    records = (record(f"http://a.example/{n}", "2022-01-01", page) for n, page in enumerate(pages))
    work.replay(work.write("a.warc.gz", b"".join(records)), *work.configure(fallback="metadata"))
    found = work.run("sparql", code_blocks("graph.md", "sparql")[0], "-f", "csv").stdout.split()
    assert sorted(found[1:]) == ["http://a.example/1", "http://a.example/2"]


@pytest.mark.slow
def test_a_page_that_is_gone_is_retracted_until_it_returns(work, site):
    def names():
        found = work.rows("statements")
        assert len(work.records()) == len(found)
        return sorted(row["object"] for row in found)

    pages = {f"/{name}": html(["Text."], head=json_ld(name=name)) for name in ("404", "410", "500")}
    site.pages = {"/": html(links=pages), **pages}
    work.crawl(site.url, *work.configure(fallback="metadata"), "-s", "RETRY_TIMES=0")
    site.pages |= {path: Answer(status=int(path[1:])) for path in pages}
    work.crawl(*AGAIN, "-s", "RETRY_TIMES=0")
    assert names() == ["404", "500"]
    work.crawl(*AGAIN, "-s", "RETRY_TIMES=0")
    work.run("rebuild")
    assert names() == ["500"]
    site.pages |= pages
    work.crawl(*AGAIN)
    assert names() == ["404", "410", "500"]


@pytest.mark.parametrize(
    ("name", "value", "member"),
    [
        ("availability", "http://schema.org/InStock", "InStock"),
        ("availability", "schema:InStock", "InStock"),
        ("availability", "in stock", "InStock"),
        ("availability", {"@id": "InStock"}, "InStock"),
        ("itemCondition", "new", "NewCondition"),
        ("orderStatus", "https://schema.org/OrderDelivered", "OrderDelivered"),
        ("availability", "Ask in the shop", None),
        ("name", "InStock", None),
    ],
)
def test_a_value_of_an_enumeration_has_one_iri(name, value, member):
    document = {"@context": "https://schema.org", name: value}
    [statement] = statements_of(document, "http://shop.example/a/", "0")
    assert (statement.object == IRI(f"https://schema.org/{member}")) == bool(member)
    assert member or statement.object.value == value
