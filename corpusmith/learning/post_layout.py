"""Write what was learnt about a site's posts as a layout, which the built-in reader then reads."""

import json
from collections.abc import Iterator, Sequence

from scrapy.http import TextResponse

from corpusmith import pick
from corpusmith.errors import CorpusError
from corpusmith.extraction.documents.cutting import text_of
from corpusmith.extraction.documents.general_method import LONGEST_NOTICE
from corpusmith.extraction.documents.posts import USUAL
from corpusmith.extraction.files.wrapped import is_finished
from corpusmith.extraction.html.parsed import parse_of
from corpusmith.extraction.layouts.files import load_layouts
from corpusmith.learning.choosing import Choice
from corpusmith.learning.layouts import Lesson, RecordLayout, Row
from corpusmith.learning.rules import FieldRule, ValueShape
from corpusmith.learning.values import is_same
from corpusmith.values.documents import Document

_KEYS = {"text": "text", "author": "author", "published": "date", "title": "title", "id": "id"}
"""A layout's name for each field of an example."""


def post_layout(learnt: RecordLayout, lesson: Lesson, hosts: Sequence[str], have_ids: bool) -> str:
    """The layout's TOML, or nothing if no layout reads the examples as they were given."""
    page = lesson[0][0]
    articles = _articles_on(page)
    try:
        source = "\n".join(_lines(learnt, "post", hosts, have_ids)) + "\n"
        if _leaves_out(articles, pick.documents(page, source).text):
            source = "\n".join(_lines(learnt, "comment", hosts, have_ids)) + "\n"
        for page, rows in lesson:
            posts = pick.documents(page, source).documents
            if not all(any(_agree(row, post) for post in posts) for row in rows):
                return ""
    except CorpusError:
        return ""
    return source


def _articles_on(page: TextResponse) -> list[Document]:
    """As the page is read without the new layout."""
    parsed = parse_of(page)
    parsed.layouts = load_layouts(None)
    documents = text_of(parsed, page.meta["crawl_date"]).documents
    return [document for document in documents if document.kind == "article"]


def _leaves_out(articles: Sequence[Document], text: str) -> bool:
    """Then the examples are comments. A thread that was taken for an article is all in `text`."""
    prose = [line for article in articles for line in article.text.split("\n") if is_finished(line)]
    lost = sum(len(line) for line in prose if line not in text)
    return lost > min(LONGEST_NOTICE, sum(map(len, prose)) / 2)


def _lines(learnt: RecordLayout, kind: str, hosts: Sequence[str], have_ids: bool) -> Iterator[str]:
    """A field without a CSS selector is left to the general method."""
    yield f"name = {_toml(f'Posts of {hosts[0]}')}"
    yield f"hosts = {_toml(list(hosts))}"
    yield f"mark = {_toml(learnt.items)}"
    date = learnt.fields["published"]
    if date and date.rules[0].day_first is not None:
        yield f"day_first = {_toml(date.rules[0].day_first)}"
    yield f"\n[{kind}]"
    values: dict[str, object] = {"box": learnt.items, "quote": USUAL.quote, "drop": USUAL.drop}
    values |= {"id": "::attr(id)"} if have_ids else {}
    for field, key in _KEYS.items():
        if selectors := _selectors(learnt.fields.get(field)):
            values[key] = selectors
    yield from (f"{key} = {_toml(value)}" for key, value in values.items())


def _selectors(choice: Choice | None) -> list[str]:
    rules = choice.rules if choice else []
    return [_selector(rule) for rule in rules if rule.query.how == "css" and not rule.query.on_page]


def _selector(rule: FieldRule) -> str:
    css = str(rule.query.arguments[0]).removesuffix("::text")
    return f"{css}::re({rule.pattern})" if rule.pattern else css


def _toml(value: object) -> str:
    """TOML writes strings and lists of them as JSON does."""
    return json.dumps(value, ensure_ascii=False)


def _agree(example: Row, post: Document) -> bool:
    """The example's text may include what it quotes."""
    return (
        is_same(
            example.get("text", ""), "\n".join([*post.quoted, post.text]), ValueShape.PARAGRAPHS
        )
        and is_same(example.get("author", ""), post.author or "")
        and is_same(example.get("published", ""), str(post.published), ValueShape.DATE)
    )
