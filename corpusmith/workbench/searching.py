"""The concordance, the word list, and their downloads."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from itertools import chain, islice
from typing import Any, cast

from flask import Blueprint, Response, render_template, request, stream_with_context
from flask.typing import ResponseReturnValue

from corpusmith.api.corpus import Corpus
from corpusmith.corpus.opening import open_configured
from corpusmith.corpus.tallies import sentence_counts
from corpusmith.errors import CorpusError
from corpusmith.exports import charts
from corpusmith.exports.filters import Filters
from corpusmith.exports.formats import csv_lines
from corpusmith.exports.rows import TABLES
from corpusmith.exports.selection import Selection
from corpusmith.search.concordance import WORD_COLUMNS, Hit, Search
from corpusmith.search.tokens import Query
from corpusmith.workbench.bench import bench

pages = Blueprint("search", __name__)

FILTERS = ("language", "host", "author", "published_since", "published_before", "min_probability")
_A_PAGE, _WORDS_SHOWN = 50, 300
_COUNTED_AT_ONCE = 20_000
"""With more sentences than this, the counts are loaded after the page."""


def _given() -> dict[str, str]:
    """The fields of the form that are filled in."""
    values = {name: request.args.get(name, "").strip() for name in ("q", "sort", *FILTERS)}
    return {name: value for name, value in values.items() if value}


def _selection() -> Selection:
    filters: dict[str, Any] = {name: value for name, value in _given().items() if name in FILTERS}
    try:
        least = float(filters.pop("min_probability", "0").replace(",", "."))
    except ValueError:
        least = -1
    if not 0 <= least <= 1:
        raise CorpusError("The least probability must be a number from 0 to 1.")
    return Selection(**cast(Filters, filters | {"min_probability": least}))


def _page(template: str, error: CorpusError | None = None, **values: Any) -> ResponseReturnValue:
    languages = sentence_counts(bench().store)
    filters = {name: value for name, value in _given().items() if name in FILTERS}
    values |= {"given": _given(), "filters": filters, "languages": languages, "error": error}
    return render_template(template, **values), 400 if error else 200


def _counts(search: Search) -> dict[str, Any]:
    counts = search.counts()
    return {"counts": counts, "chart": charts.bars(counts.periods)}


@pages.get("/search")
def show() -> ResponseReturnValue:
    given, start = _given(), min(max(request.args.get("start", 0, int), 0), 10**6)
    if "q" not in given:
        return _page("search.html", hits=None)
    try:
        selection, query = _selection(), Query.parse(given["q"])
    except CorpusError as error:
        return _page("search.html", error, hits=None)
    with bench().index() as index:
        search = Search(bench().store, index, selection, query)
        hits = list(islice(search.hits(given.get("sort"), start + _A_PAGE + 1), start, None))
        counts = {"counts": None} if search.has_over(_COUNTED_AT_ONCE) else _counts(search)
    paging: dict[str, Any] = {"start": start, "size": _A_PAGE, "has_more": len(hits) > _A_PAGE}
    return _page("search.html", hits=hits[:_A_PAGE], **paging, **counts)


@pages.get("/search/counts")
def counts() -> ResponseReturnValue:
    with bench().index() as index:
        search = Search(bench().store, index, _selection(), Query.parse(request.args["q"]))
        return _page("counts.html", **_counts(search))


@pages.get("/words")
def words() -> ResponseReturnValue:
    try:
        selection = _selection()
    except CorpusError as error:
        return _page("words.html", error, words=[])
    with bench().index() as index:
        return _page(
            "words.html", words=Search(bench().store, index, selection).words(_WORDS_SHOWN)
        )


def _download(name: str, header: Iterable[str], rows: Iterator[Iterable[Any]]) -> Response:
    """The first row is read now, so that an error can still be shown as a page."""
    lines = csv_lines(header, chain(list(islice(rows, 1)), rows))
    # Excel takes a file for UTF-8 only if it has this mark.
    body = stream_with_context(chain(["\ufeff"], lines))
    disposition = {"Content-Disposition": f"attachment; filename={name}.csv"}
    return Response(body, headers=disposition, mimetype="text/csv")


@pages.get("/hits.csv")
def download_hits() -> Response:
    def rows() -> Iterator[Iterable[Any]]:
        with bench().index() as index:
            search = Search(bench().store, index, _selection(), Query.parse(request.args["q"]))
            yield from (hit.values() for hit in search.hits(_given().get("sort")))

    return _download("hits", Hit.__annotations__, rows())


@pages.get("/words.csv")
def download_words() -> Response:
    with bench().index() as index:
        return _download(
            "words", WORD_COLUMNS, iter(Search(bench().store, index, _selection()).words())
        )


@pages.get("/<any(sentences, labels):kind>.csv")
def download(kind: str) -> Response:
    corpus = Corpus(partial(open_configured, bench().settings))
    rows: Iterable[Mapping[str, Any]] = corpus.labels() if kind == "labels" else corpus.sentences()
    return _download(kind, TABLES[kind].columns, (row.values() for row in rows))
