"""A news or blog article as one record."""

from collections.abc import Iterator
from typing import Any

from scrapy.http import TextResponse

from corpusmith import Document
from corpusmith.extraction.documents.article_facts import ArticleFacts
from corpusmith.extraction.documents.cutting import article_of
from corpusmith.extraction.html.parsed import parse_of


def extract(response: TextResponse) -> Iterator[Document | dict[str, Any]]:
    parsed, now = parse_of(response), response.meta["crawl_date"]
    facts = ArticleFacts(parsed, now)
    article = article_of(parsed, facts, now)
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
