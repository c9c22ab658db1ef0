"""Learn an extractor from example records, and save it as a module."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from scrapy.http import TextResponse

from corpusmith import pick
from corpusmith.errors import CorpusError
from corpusmith.extraction.documents.cutting import text_of
from corpusmith.extraction.html.parsed import parse_of
from corpusmith.learning.choosing import Choice
from corpusmith.learning.examples import ExampleRecord
from corpusmith.learning.layouts import Lesson, RecordLayout, Row, learn_layout
from corpusmith.learning.pages import StoredPages
from corpusmith.learning.post_layout import post_layout
from corpusmith.learning.proposing import Proposer
from corpusmith.learning.routes import regexes_for
from corpusmith.learning.rules import Scope, Value, ValueShape, literal, read_as
from corpusmith.learning.values import LONG
from corpusmith.learning.writing import expression_of, module_of, module_with
from corpusmith.stores.rows import PageRow

_OF_A_DOCUMENT = {"text", "author", "published"}
_MAY_BE_OF_A_DOCUMENT = {*_OF_A_DOCUMENT, "title", "id", "link", "licence"}
_CAPTURES_TRIED = 8
_SAMPLES = 3
_LONGEST_DATE = 45
_YEAR = re.compile(r"\d{4}")


class LearntField(NamedTuple):
    """One field's selector, and what it gives on other pages."""

    selector: str
    fill_rate: float | None
    """Among the records that were not examples. None if there are none."""
    samples: list[Value]


@dataclass(frozen=True)
class Learnt:
    """An extractor that was learnt, and how it fares on other pages."""

    source: str
    """The module."""
    fields: dict[str, LearntField]
    items: str
    """The selector of each record on a listing, or empty."""
    tried_on: int
    """The number of other records."""
    urls: list[str]
    """Of the pages that it was learnt from."""
    pages: list[TextResponse] = field(repr=False)
    since: str | None = None
    """The day from which a repaired extractor is to be routed."""
    hosts: Sequence[str] = ()
    """Those for which it is, if the old one still works on others."""
    left_out: Sequence[str] = ()
    """What the old one gives beside its records."""
    layout: str = ""
    """For a site's posts, the same as a layout file."""
    regexes: Sequence[str] = ()
    """For its route."""
    without_a_record: int = 0
    """The number of other such pages or items on which it finds nothing."""

    def save(self, path: Path, overwrite: bool = False) -> None:
        if path.suffix == ".toml" and not self.layout:
            raise CorpusError(
                "A layout is for posts, with a text, an author and a date that CSS can select. "
                f"For these examples, write a module: {path.with_suffix('.py')}"
            )
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("w" if overwrite else "x", encoding="utf-8") as file:
                file.write(self.layout if path.suffix == ".toml" else self.source)
        except OSError as error:
            raise CorpusError(f"Cannot write {path}: {error.strerror}.") from None


def check_target(path: Path, overwrite: bool) -> None:
    is_hidden = path.name.startswith((".", "__"))
    if path.suffix not in (".py", ".toml") or is_hidden or "," in path.name:
        raise CorpusError(f"{path} is no name for a module. Write one such as extractors/shop.py.")
    if path.exists() and not overwrite:
        raise CorpusError(f"{path} exists already, and stays as it is. Choose another name.")


def learn(pages: StoredPages, examples: Sequence[ExampleRecord]) -> Learnt:
    by_page: dict[tuple[str, str], list[Row]] = {}
    for example in examples:
        by_page.setdefault((example.url, example.crawl_date), []).append(example.values)
    shapes = shapes_of([example.values for example in examples])
    are_documents = _OF_A_DOCUMENT <= shapes.keys() <= _MAY_BE_OF_A_DOCUMENT
    if are_documents:
        shapes |= {"text": ValueShape.PARAGRAPHS, "published": ValueShape.DATE}
    else:
        shapes |= _dates_among(pages, by_page)
    located = (_page_that_shows(pages, *key, rows, shapes) for key, rows in by_page.items())
    rows, responses, values = zip(*located, strict=True)
    lesson = list(zip(responses, values, strict=True))
    layout = learn_layout(lesson, shapes, pages.like(rows, responses), are_documents)
    _check_that_it_fits(layout, lesson, len(examples), are_documents)
    kind = ""
    if are_documents:
        kind = "post" if layout.items else "article"
    learnt = described(layout, lesson, rows, kind)
    learnt = replace(learnt, regexes=regexes_for(pages, rows, layout))
    return _with_a_layout(learnt, layout, lesson, rows) if kind == "post" else learnt


def _dates_among(
    pages: StoredPages, by_page: Mapping[tuple[str, str], Sequence[Row]]
) -> dict[str, ValueShape]:
    newest = ((pages.response(pages.versions(*key)[0]), rows) for key, rows in by_page.items())
    return dates_in([(page, rows) for page, rows in newest if page])


def dates_in(lesson: Lesson) -> dict[str, ValueShape]:
    """The fields whose values are dates that the pages write in another way."""
    by_field = defaultdict[str, list[tuple[TextResponse, Value]]](list)
    for page, rows in lesson:
        for name, value in chain(*(row.items() for row in rows)):
            by_field[name].append((page, value))
    return {name: shape for name, values in by_field.items() if (shape := _shape_of_dates(values))}


def _shape_of_dates(values: Sequence[tuple[TextResponse, Value]]) -> ValueShape | None:
    dates = [_as_date(value, page) for page, value in values]
    proposer = Proposer()
    is_shown = (
        proposer.shows(Scope.of_page(page), value, ValueShape.TEXT) for page, value in values
    )
    if not all(dates) or all(is_shown):
        return None
    return ValueShape.DATE if "T" in "".join(dates) else ValueShape.DAY


def _as_date(value: Value, page: TextResponse) -> str:
    """Empty unless it is a short text with a day and its year."""
    is_short = isinstance(value, str) and len(value) <= _LONGEST_DATE and _YEAR.search(value)
    date = pick.date(str(value), page) if is_short and not str(value).isdigit() else None
    return date if date and len(date) >= len("2000-01-31") else ""


def _check_that_it_fits(
    layout: RecordLayout, lesson: Lesson, examples: int, are_documents: bool
) -> None:
    if layout.rows < examples or (not layout.items and len(lesson) < examples):
        raise CorpusError(
            "Several examples have one URL, but no repeated element of that page holds one each. "
            "Check their values, or give one example for each page."
        )
    for name, choice in layout.fields.items():
        if not choice or choice.agreement < 1:
            raise CorpusError(
                f"No selector gives {name} for all the examples. If they differ in layout, "
                "learn an extractor for each. Or leave that field out."
            )
    page = lesson[0][0]
    if are_documents and not layout.items and _shows_several_posts(page):
        raise CorpusError(
            f"{page.url} shows several posts, but no repeated element holds one each with its "
            "text, author and date apart. Give a second post of that page, or write the extractor."
        )


def _with_a_layout(
    learnt: Learnt, layout: RecordLayout, lesson: Lesson, rows: Sequence[PageRow]
) -> Learnt:
    """Then the built-in reader decides what a quotation is, as it does elsewhere."""
    hosts = list(dict.fromkeys(row.host for row in rows))
    source = post_layout(layout, lesson, hosts, _have_ids(layout.unseen))
    return replace(learnt, layout=source, source=module_with(source)) if source else learnt


def _shows_several_posts(page: TextResponse) -> bool:
    documents = text_of(parse_of(page), page.meta["crawl_date"]).documents
    return sum(document.kind == "post" for document in documents) > 1


def shapes_of(rows: Sequence[Row]) -> dict[str, ValueShape]:
    shapes: dict[str, ValueShape] = {}
    for name in dict.fromkeys(name for row in rows for name in row):
        values = [row[name] for row in rows if name in row]
        if any(isinstance(value, list) for value in values):
            shapes[name] = ValueShape.TEXTS
        else:
            is_prose = any(len(value) > LONG for value in values)
            shapes[name] = ValueShape.PARAGRAPHS if is_prose else ValueShape.TEXT
    return shapes


def in_shape(row: Row, shapes: Mapping[str, ValueShape], page: TextResponse) -> Row:
    def shaped(value: Value, shape: ValueShape) -> Value:
        if shape is ValueShape.TEXTS:
            return value if isinstance(value, list) else [value]
        text = "\n".join(value) if isinstance(value, list) else value
        return read_as(shape, text, page) or text

    return {name: shaped(value, shapes[name]) for name, value in row.items() if name in shapes}


def _page_that_shows(
    pages: StoredPages, url: str, date: str, rows: Sequence[Row], shapes: Mapping[str, ValueShape]
) -> tuple[PageRow, TextResponse, list[Row]]:
    """The newest capture that has all the values."""
    faults = []
    for stored in pages.versions(url, date)[:_CAPTURES_TRIED]:
        if page := pages.response(stored, may_fetch=True):
            shaped = [in_shape(row, shapes, page) for row in rows]
            proposer = Proposer()
            missing = [
                f"{name} {str(value)[:60]!r}"
                for row in shaped
                for name, value in row.items()
                if not proposer.shows(Scope.of_page(page), value, shapes[name])
            ]
            if not missing:
                return stored, page, shaped
            faults.append(
                f"{url} does not show {', '.join(missing[:3])}. Write each value as the page "
                "shows it. What a script adds is only there if the page was rendered."
            )
    no_body = f"The store has no HTML for {url}. `corpusmith explain` tells what became of it."
    raise CorpusError(next(iter(faults), no_body))


def described(
    layout: RecordLayout,
    lesson: Lesson,
    rows: Sequence[PageRow],
    kind: str = "",
    given: Mapping[str, str | None] = {},
    schema_from: str = "",
    decimal_marks: Mapping[str, str] = {},
) -> Learnt:
    """`given` orders the fields, and has the Python of those that are not found on the page.

    The fields in `decimal_marks` are numbers.
    """
    item = "item" if layout.items else "response"
    sources = dict(given)
    fields = {}
    choices = {name: choice for name, choice in layout.fields.items() if choice}
    records = _with_any_value(layout.unseen, choices.values())
    for name, choice in choices.items():
        sources[name] = expression_of(choice, item)
        if mark := decimal_marks.get(name, "")[:1]:
            sources[name] = f"pick.number({sources[name]}, {literal(mark)})"
        fields[name] = _tried_on(records, choice, item)
    if kind == "post" and _have_ids(records):
        sources.setdefault("id", 'item.attrib.get("id")')
    source = _module(layout, sources, rows, kind, schema_from)
    pages = [page for page, _ in lesson]
    urls = [row.url for row in rows]
    empty = len(layout.unseen) - len(records)
    return Learnt(source, fields, layout.items, len(records), urls, pages, without_a_record=empty)


def _with_any_value(scopes: Sequence[Scope], choices: Collection[Choice]) -> list[Scope]:
    return [scope for scope in scopes if any(choice.value(scope) for choice in choices)]


def _tried_on(records: Sequence[Scope], choice: Choice, item: str) -> LearntField:
    values = list(filter(None, map(choice.value, records)))
    distinct = list({str(value): value for value in values}.values())
    rate = len(values) / len(records) if records else None
    return LearntField(expression_of(choice, item).replace("\n   ", ""), rate, distinct[:_SAMPLES])


def _module(
    layout: RecordLayout,
    sources: Mapping[str, str | None],
    rows: Sequence[PageRow],
    kind: str,
    schema_from: str,
) -> str:
    hosts = list(dict.fromkeys(row.host for row in rows))
    fields = {name: source or "None" for name, source in sources.items()}
    return module_of(layout, fields, hosts, kind, schema_from)


def _have_ids(posts: Sequence[Scope]) -> bool:
    """Ids that count from 1 on each page would make different posts one."""
    ids = {(post.selector.attrib.get("id"), pick.text([post.selector])) for post in posts}
    return bool(ids) and all(name for name, _ in ids) and len(dict(ids)) > 0.9 * len(ids)
