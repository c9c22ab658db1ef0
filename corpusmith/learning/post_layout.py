"""Write what was learnt about a site's posts as a layout, which the built-in reader then reads."""

import json
from collections.abc import Iterator, Sequence

from corpusmith import pick
from corpusmith.errors import CorpusError
from corpusmith.extraction.documents.posts import USUAL
from corpusmith.learning.choosing import Choice
from corpusmith.learning.layouts import Lesson, RecordLayout, Row
from corpusmith.learning.rules import FieldRule, ValueShape
from corpusmith.learning.values import is_same
from corpusmith.values.documents import Document

_KEYS = {"text": "text", "author": "author", "published": "date", "title": "title", "id": "id"}
"""A layout's name for each field of an example."""


def post_layout(learnt: RecordLayout, lesson: Lesson, hosts: Sequence[str], have_ids: bool) -> str:
    """The layout's TOML, or nothing if no layout reads the examples as they were given."""
    source = "\n".join(_lines(learnt, hosts, have_ids)) + "\n"
    try:
        for page, rows in lesson:
            posts = pick.documents(page, source).documents
            if not all(any(_agree(row, post) for post in posts) for row in rows):
                return ""
    except CorpusError:
        return ""
    return source


def _lines(learnt: RecordLayout, hosts: Sequence[str], have_ids: bool) -> Iterator[str]:
    """A field without a CSS selector is left to the general method."""
    yield f"name = {_toml(f'Posts of {hosts[0]}')}"
    yield f"hosts = {_toml(list(hosts))}"
    yield f"mark = {_toml(learnt.items)}"
    yield "\n[post]"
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
