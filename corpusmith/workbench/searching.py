"""The concordance and the lists of words, with their downloads."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from typing import Any, cast

from flask import (
    Blueprint,
    Response,
    redirect,
    render_template,
    request,
    stream_with_context,
    url_for,
)
from flask.typing import ResponseReturnValue

from corpusmith.corpus.edit.tallies import sentence_counts
from corpusmith.errors import CorpusError
from corpusmith.exports.filters import Filters
from corpusmith.exports.selection import Selection
from corpusmith.exports.writers import csv_lines
from corpusmith.reports import charts
from corpusmith.search.collocations import Collocation, collocations
from corpusmith.search.concordance import WINDOW, Hit, Search
from corpusmith.search.frequencies import Frequency, Keyword, frequencies, keywords
from corpusmith.search.query import Query
from corpusmith.search.subcorpus import Subcorpus
from corpusmith.workbench.bench import bench

pages = Blueprint("search", __name__)

FILTERS = ("language", "host", "author", "published_since", "published_before", "min_probability")
_FIELDS = ("q", "regex", "near", "sort", *FILTERS)
_A_PAGE = 50
_WORDS_SHOWN = 300
_CHOICES = 1000
_FILTERED_AT_ONCE = 20_000
"""With more hits than this to filter, their total is loaded after the page."""


def _given() -> dict[str, Any]:
    """The fields of the form that are filled in."""
    values = {name: request.args.get(name, "").strip() for name in _FIELDS}
    return {name: value for name, value in values.items() if value}


@contextmanager
def _corpus() -> Iterator[Subcorpus]:
    filters = {name: value for name, value in _given().items() if name in FILTERS}
    try:
        least = float(filters.pop("min_probability", "0").replace(",", "."))
    except ValueError:
        least = -1
    if not 0 <= least <= 1:
        raise CorpusError("The least probability must be a number from 0 to 1.")
    selection = Selection(**cast(Filters, filters | {"min_probability": least}))
    with bench().index() as index:
        yield Subcorpus(bench().store, index, selection)


def _search(corpus: Subcorpus) -> Search:
    given = _given()
    return Search(corpus, Query.parse(given.get("q", ""), "regex" in given), given.get("near"))


def _page(template: str, error: CorpusError | None = None, **values: Any) -> ResponseReturnValue:
    languages = sentence_counts(bench().store)
    filters = {name: value for name, value in _given().items() if name in FILTERS}
    values |= {"given": _given(), "filters": filters, "languages": languages, "error": error}
    return render_template(template, **values), 400 if error else 200


@pages.get("/search")
def show() -> ResponseReturnValue:
    given = _given()
    start = min(max(request.args.get("start", 0, int), 0), 10**9)
    if "q" not in given:
        return _page("search.html", hits=None)
    try:
        with _corpus() as corpus:
            search = _search(corpus)
            hits = list(search.hits(given.get("sort"), _A_PAGE + 1, start))
            total = search.total(_FILTERED_AT_ONCE) if hits else search.total()
    except CorpusError as error:
        return _page("search.html", error, hits=None)
    if total and not hits:  # That page is past the end.
        return redirect(url_for(".show", **given, start=(total - 1) // _A_PAGE * _A_PAGE), 303)
    paging: dict[str, Any] = {"start": start, "size": _A_PAGE, "has_more": len(hits) > _A_PAGE}
    return _page("search.html", hits=hits[:_A_PAGE], total=total, **paging)


@pages.get("/search/counts")
def counts() -> ResponseReturnValue:
    with _corpus() as corpus:
        totals = _search(corpus).counts()
    return _page("counts.html", counts=totals, chart=charts.bars(totals.periods))


@pages.get("/search/choices")
def choices() -> ResponseReturnValue:
    """The hosts and the authors that have the most documents."""
    with bench().index() as index:
        query = "SELECT {0} FROM documents WHERE {0} != '' AND ? IN ('', host) GROUP BY 1 "
        query += "ORDER BY count(*) DESC, 1 LIMIT ?"
        lists = {
            name: [value for (value,) in index.execute(query.format(name), [host, _CHOICES])]
            for name, host in (("host", ""), ("author", _given().get("host", "")))
        }
    return render_template("choices.html", lists=lists)


_LISTS: Mapping[str, tuple[type, Callable[[Subcorpus, int | None], Sequence[Any]]]] = {
    "words": (Frequency, frequencies),
    "keywords": (Keyword, keywords),
    "collocations": (Collocation, lambda corpus, most: collocations(_search(corpus), WINDOW, most)),
}
_LIST = f"/<any({', '.join(_LISTS)}):name>"


@pages.get(_LIST)
def words(name: str) -> ResponseReturnValue:
    columns, listed = _LISTS[name]
    values: dict[str, Any] = {"name": name, "columns": list(columns.__annotations__), "rows": None}
    try:
        with _corpus() as corpus:
            is_asked = {"keywords": not corpus.is_whole, "collocations": "q" in _given()}
            if is_asked.get(name, True):
                rows = listed(corpus, _WORDS_SHOWN + 1)
                values |= {"rows": rows[:_WORDS_SHOWN], "is_cut_off": len(rows) > _WORDS_SHOWN}
    except CorpusError as error:
        return _page("words.html", error, **values)
    return _page("words.html", **values)


def _download(name: str, columns: type, rows: Iterator[Mapping[str, Any]]) -> Response:
    """The first row is read now, so that an error can still be shown as a page."""
    cells = (row.values() for row in chain(list(islice(rows, 1)), rows))
    # Excel takes a file for UTF-8 only if it has this mark.
    body = stream_with_context(chain(["\ufeff"], csv_lines(columns.__annotations__, cells)))
    disposition = {"Content-Disposition": f"attachment; filename={name}.csv"}
    return Response(body, headers=disposition, mimetype="text/csv")


@pages.get("/hits.csv")
def download_hits() -> Response:
    def rows() -> Iterator[Mapping[str, Any]]:
        with _corpus() as corpus:
            yield from _search(corpus).hits(_given().get("sort"))

    return _download("hits", Hit, rows())


@pages.get(f"{_LIST}.csv")
def download_words(name: str) -> Response:
    columns, listed = _LISTS[name]
    with _corpus() as corpus:
        return _download(name, columns, iter(listed(corpus, None)))
