"""A news or blog article as one record."""

from collections.abc import Iterator
from typing import Any

from scrapy.http import TextResponse

from corpusmith import Document
from corpusmith.extraction.documents.article_facts import ArticleFacts
from corpusmith.extraction.documents.cutting import article_of
from corpusmith.extraction.html.parsed import parse_of


def extract(response: TextResponse) -> Iterator[Document | dict[str, Any]]:
    parsed = parse_of(response)
    facts = ArticleFacts(parsed, response.meta["crawl_date"])
    article = article_of(parsed, facts)
    if not article.text:
        return
    yield article
    yield {
        "title": article.title,
        "author": article.author,
        "date": article.published and str(article.published)[:10],
        "published": article.published,
        "licence": article.licence,
        "summary": facts.summary,
        "section": facts.section,
        "keywords": facts.keywords,
        "canonical": facts.canonical,
        "text": article.text,
    }
