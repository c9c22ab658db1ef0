"""A page's JSON-LD, microdata and OpenGraph as a record; those first two and RDFa as statements."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from scrapy.http import TextResponse

from corpusmith import Statement
from corpusmith.extraction.html.parsed import parse_of
from corpusmith.graph.jsonld import statements_of
from corpusmith.graph.microdata import microdata_documents
from corpusmith.graph.rdfa import rdfa_document


def extract(response: TextResponse) -> Iterator[dict[str, Any] | Statement]:
    import extruct

    root = response.selector.root
    base = parse_of(response).base
    by_syntax = {"json-ld": []} | extruct.extract(
        root, base, syntaxes=["microdata", "opengraph"], uniform=True
    )
    # extruct gives up on all of a page's scripts if one of them is broken.
    for script in response.css("script[type*='ld+json']").getall():
        with suppress(ValueError):
            by_syntax["json-ld"] += extruct.JsonLdExtractor().extract(script)
    if any(by_syntax.values()):
        yield by_syntax
    documents = [*by_syntax["json-ld"], *microdata_documents(root, base), rdfa_document(root, base)]
    for number, document in enumerate(documents):
        yield from statements_of(document, base, label=str(number))
