"""A news or blog article as one record. Its text is found by trafilatura."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from scrapy.http import TextResponse

from corpusmith import Document
from corpusmith.extraction.article_facts import ArticleFacts
from corpusmith.extraction.cutting import article_of
from corpusmith.extraction.parsed import parse_of
from corpusmith.lines import unwrap


def extract(response: TextResponse) -> Iterator[Document | dict[str, Any]]:
    import trafilatura

    if not (text := trafilatura.extract(response.text, include_comments=False)):
        return
    parsed, now = parse_of(response), response.meta["crawl_date"]
    facts = ArticleFacts(parsed, now)
    article = article_of(parsed, facts, now)
    yield replace(article, text=unwrap(text.split("\n")))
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
        "text": text,
    }
