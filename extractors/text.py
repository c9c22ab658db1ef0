"""A page's main text, cut into its article, posts and comments. This is the default fallback."""

from collections.abc import Iterator

from scrapy.http import TextResponse

from corpusmith import Text
from corpusmith.extraction.documents.cutting import text_of
from corpusmith.extraction.html.parsed import parse_of


def extract(response: TextResponse) -> Iterator[Text]:
    yield text_of(parse_of(response), response.meta["crawl_date"])
