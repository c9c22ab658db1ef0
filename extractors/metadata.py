"""A page's JSON-LD, microdata and OpenGraph as one record, and its JSON-LD as statements."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from scrapy.http import TextResponse

from corpusmith import Statement
from corpusmith.extraction.parsed import parse_of
from corpusmith.graph.jsonld import statements_of


def extract(response: TextResponse) -> Iterator[dict[str, Any] | Statement]:
    import extruct

    base = parse_of(response).base
    found = {"json-ld": []} | extruct.extract(
        response.selector.root, base, syntaxes=["microdata", "opengraph"], uniform=True
    )
    # extruct gives up on all of a page's scripts if one of them is broken.
    for script in response.css("script[type*='ld+json']").getall():
        with suppress(ValueError):
            found["json-ld"] += extruct.JsonLdExtractor().extract(script)
    if any(found.values()):
        yield found
    for number, document in enumerate(found["json-ld"]):
        yield from statements_of(document, base, label=str(number))
