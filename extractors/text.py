"""A page's main text, cut into its article, posts and comments. This is the default fallback."""

from collections.abc import Iterator

from scrapy.http import TextResponse

from corpusmith import Text
from corpusmith.extraction.cutting import documents_of
from corpusmith.extraction.parsed import parse_of


def extract(response: TextResponse) -> Iterator[Text]:
    parsed = parse_of(response)
    yield Text(parsed.text, documents_of(parsed, response.meta["crawl_date"]))
