"""A page's main text and reader comments. This is the default fallback."""

from collections.abc import Iterator

from scrapy.http import TextResponse

from corpusmith import Text
from corpusmith.extraction.parsed import parse_of


def extract(response: TextResponse) -> Iterator[Text]:
    yield Text(parse_of(response).text)
