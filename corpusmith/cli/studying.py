"""concordance, words, collocations and keywords."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import TYPE_CHECKING, Annotated, Any, Unpack

from typer import Argument, Option

from corpusmith.cli.options import StoreOption, with_filters
from corpusmith.errors import CorpusError
from corpusmith.exports.filters import Filters
from corpusmith.reports.terminal import print_lines, table, tell

if TYPE_CHECKING:
    from corpusmith.search.concordance import Counts

QueryArgument = Annotated[str, Argument(help="A word or a phrase. A * stands for any letters.")]
RegexOption = Annotated[
    bool, Option("--regex", help="Each part between spaces is a regular expression.")
]
FormatOption = Annotated[str, Option("--format", "-f", help="table, jsonl or csv.")]
LimitOption = Annotated[int | None, Option("--limit", "-n", min=1, help="Only the first so many.")]
_CONTEXT = 45
_SPELLINGS_SHOWN = 20
_COUNTS = ("hits", "per_million", "sentences", "authors")


@with_filters("hits")
def concordance(
    query: QueryArgument,
    regex: RegexOption = False,
    form: FormatOption = "table",
    sort: Annotated[str | None, Option(help="left or right: by that context.")] = None,
    near: Annotated[
        str | None, Option(metavar="WORD", help="Only hits within three words of this one.")
    ] = None,
    limit: LimitOption = None,
    count: Annotated[bool, Option("--count", help="Only count the hits and authors.")] = False,
    store: StoreOption = None,
    **filters: Unpack[Filters],
) -> None:
    """Show each hit with its left and right context."""
    from corpusmith.api.corpus import open_corpus
    from corpusmith.search.concordance import Hit

    form = _checked(form)
    with open_corpus(store) as corpus:
        if count:
            _show_counts(corpus.count(query, regex, near, **filters), form)
            return
        hits = corpus.concordance(
            query, sort and sort.lower(), _one_more(limit), regex, near, **filters
        )
        if form != "table":
            _show(_first(limit, hits), Hit.__annotations__, form)
            return
        print_lines(_aligned(_first(limit, hits)))
        if regex or "*" in query:
            _tell_spellings(corpus.count(query, regex, near, **filters).spellings)


def _show_counts(counts: "Counts", form: str) -> None:
    row = {name: getattr(counts, name) for name in _COUNTS}
    if counts.spellings and form == "jsonl":
        row["spellings"] = counts.spellings
    _show([row], row, form)
    if counts.spellings and form == "table":
        print_lines([""])
        rows = ({"spelling": text, "hits": hits} for text, hits in counts.spellings.items())
        _show(rows, ["spelling", "hits"], form)


def _tell_spellings(spellings: Counter[str]) -> None:
    listed = [f"{text} ({hits:,})" for text, hits in spellings.most_common(_SPELLINGS_SHOWN)]
    others = len(spellings) - len(listed)
    if others > 0:
        listed.append(f"and {others:,} more, which --count lists")
    if listed:
        tell(f"Spellings: {', '.join(listed)}")


def _one_more(limit: int | None) -> int | None:
    """So that `_first` can tell whether a list goes on."""
    return limit and limit + 1


def _first(limit: int | None, rows: Iterable[Mapping[str, Any]]) -> Iterator[Mapping[str, Any]]:
    rest = iter(rows)
    yield from islice(rest, limit)
    if next(rest, None):
        tell(f"These are the first {limit:,}. A higher --limit shows more.")


@with_filters("hits")
def words(
    form: FormatOption = "table",
    limit: LimitOption = None,
    store: StoreOption = None,
    **filters: Unpack[Filters],
) -> None:
    """List the words by frequency."""
    from corpusmith.api.corpus import open_corpus
    from corpusmith.search.frequencies import Frequency

    form = _checked(form)
    with open_corpus(store) as corpus:
        rows = corpus.frequencies(_one_more(limit), **filters)
    _show(_first(limit, rows), Frequency.__annotations__, form)


@with_filters("hits")
def collocations(
    query: QueryArgument,
    regex: RegexOption = False,
    window: Annotated[int, Option(help="So many words on each side count.")] = 3,
    form: FormatOption = "table",
    limit: LimitOption = 50,
    store: StoreOption = None,
    **filters: Unpack[Filters],
) -> None:
    """List the words that stand near a word, by logDice."""
    from corpusmith.api.corpus import open_corpus
    from corpusmith.search.collocations import Collocation

    form = _checked(form)
    with open_corpus(store) as corpus:
        rows = corpus.collocations(query, _one_more(limit), window, regex, **filters)
    _show(_first(limit, rows), Collocation.__annotations__, form)


@with_filters("hits")
def keywords(
    form: FormatOption = "table",
    limit: LimitOption = 50,
    store: StoreOption = None,
    **filters: Unpack[Filters],
) -> None:
    """List the words that are typical of what the filters select, against the rest."""
    from corpusmith.api.corpus import open_corpus
    from corpusmith.search.frequencies import Keyword

    form = _checked(form)
    with open_corpus(store) as corpus:
        rows = corpus.keywords(_one_more(limit), **filters)
    _show(_first(limit, rows), Keyword.__annotations__, form)


def _aligned(hits: Iterable[Mapping[str, Any]]) -> Iterator[str]:
    from rich.cells import cell_len, set_cell_size

    for hit in hits:
        left = hit["left"][-_CONTEXT:]
        while cell_len(left) > _CONTEXT:
            left = left[1:]
        rest = set_cell_size(f"[{hit['match']}]{hit['right']}", _CONTEXT + cell_len(hit["match"]))
        yield f"{' ' * (_CONTEXT - cell_len(left))}{left}{rest}  {hit['url']}"


def _checked(form: str) -> str:
    if form.lower() not in ("table", "jsonl", "csv"):
        raise CorpusError(f"--format must be table, jsonl or csv, not {form!r}.")
    return form.lower()


def _show(rows: Iterable[Mapping[str, Any]], columns: Iterable[str], form: str) -> None:
    from corpusmith.exports.writers import csv_lines, json_lines, write_lines

    if form == "table":
        print_lines(table(list(columns), (list(map(str, row.values())) for row in rows)))
    elif form == "csv":
        write_lines(csv_lines(columns, (row.values() for row in rows)), sys.stdout.buffer)
    else:
        write_lines(json_lines(rows), sys.stdout.buffer)


COMMANDS = (concordance, words, collocations, keywords)
