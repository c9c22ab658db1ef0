"""export, publish, report and sparql."""

import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Unpack

from typer import Argument, Option

from corpusmith.cli.options import ConfigOption, StoreOption, settings_of, store_of, with_filters
from corpusmith.errors import CorpusError
from corpusmith.exports.filters import Filters
from corpusmith.exports.formats import FORMATS, KINDS, choose_format
from corpusmith.reports.terminal import counted, plural, print_lines, table, tell


@with_filters()
def export(
    what: Annotated[str, Argument(help=f"One of: {', '.join(KINDS)}.")],
    form: Annotated[str | None, Option("--format", "-f", help=f"{', '.join(FORMATS)}.")] = None,
    output: Annotated[
        Path | None,
        Option("--output", "-o", help="A file, whose name tells its format and compression."),
    ] = None,
    store: StoreOption = None,
    **filters: Unpack[Filters],
) -> None:
    """Write sentences, documents, pages, records, statements, rejected sentences or labels."""
    from corpusmith.corpus.opening import open_named
    from corpusmith.exports.export import Export
    from corpusmith.exports.selection import Selection

    form = choose_format(what, form, output)
    Export(partial(open_named, store), what, Selection(**filters)).write(form, output)


@with_filters("sentences", but="pseudonyms mask")
def publish(
    folder: Annotated[Path, Argument(help="A new folder.")],
    masking: Annotated[
        bool, Option("--mask/--no-mask", help="Mask email addresses and phone numbers.")
    ] = True,
    hide_names: Annotated[
        bool, Option("--pseudonyms/--no-pseudonyms", help="Replace authors by pseudonyms.")
    ] = True,
    store: StoreOption = None,
    **filters: Unpack[Filters],
) -> None:
    """Write a dataset folder: Parquet splits and a data card."""
    from corpusmith.exports import publish as publishing
    from corpusmith.exports.selection import Selection

    selection = Selection(**filters)
    with store_of(settings_of(store=store)) as opened:
        summary = publishing.publish(opened, folder, selection, masking, hide_names)
    splits = summary.splits
    documents = plural(summary.documents.total(), "document")
    tell(
        f"Published {plural(splits.total(), 'sentence')} and {documents} in {folder}: "
        f"{counted(splits)}."
    )
    if summary.labels and summary.why_no_estimate:
        tell(f"{summary.why_no_estimate}, so the card gives no precision.")


def report(
    output: Annotated[Path, Option("--output", "-o")] = Path("report.html"),
    store: StoreOption = None,
) -> None:
    """Write one self-contained HTML page about the corpus."""
    from corpusmith.exports.export import refuse_to_overwrite
    from corpusmith.exports.target import opened
    from corpusmith.reports import html_report as reporting

    with store_of(settings_of(store=store)) as source:
        refuse_to_overwrite(source, output)
        with opened(output) as file:
            file.write(reporting.report(source).encode())
    tell(f"Wrote {output}.")


def sparql(
    query: Annotated[str, Argument(help="A SPARQL query, or a file that holds one.")],
    form: Annotated[str, Option("--format", "-f", help="table, csv or json.")] = "table",
    config: ConfigOption = None,
    store: StoreOption = None,
) -> None:
    """Query the statements and the config's ontologies."""
    from corpusmith.corpus.runs.job import Job
    from corpusmith.exports.sparql import answer
    from corpusmith.files.reading import read_text

    form = form.lower()
    if form not in ("table", "csv", "json"):
        raise CorpusError(f"--format must be table, csv or json, not {form!r}.")
    query = read_text(query) if Path(query[:200]).is_file() else query
    settings = settings_of(config=config, store=store)
    with store_of(settings) as opened:
        job = Job.resolve(settings, opened, rebuilding=True)
        with answer(opened, list(map(job.locate, job.config.ontologies)), query) as result:
            _print_the_answer(result, form)


def _print_the_answer(result: Any, form: str) -> None:
    import pyoxigraph as ox

    from corpusmith.exports.writers import csv_lines, escaping, write_lines

    out = escaping(sys.stdout.buffer)
    if isinstance(result, ox.QueryTriples):
        result.serialize(out, ox.RdfFormat.JSON_LD if form == "json" else ox.RdfFormat.N_TRIPLES)
    elif form == "json":
        result.serialize(out, ox.QueryResultsFormat.JSON)
        out.write(b"\n")
    elif isinstance(result, ox.QueryBoolean):
        print_lines([str(bool(result)).lower()])
    else:
        header = [variable.value for variable in result.variables]
        if form == "csv":
            write_lines(csv_lines(header, _cells(result)), out)
        else:
            rows = ([" ".join(str(cell).split()) for cell in row] for row in _cells(result))
            print_lines(table(header, rows))


def _cells(solutions: Any) -> Iterator[list[Any]]:
    for solution in solutions:
        yield [_cell(term) for term in solution]


def _cell(term: Any) -> Any:
    """A number stays one, so that a negative one is not taken for a spreadsheet formula."""
    from decimal import Decimal

    text = "" if term is None else getattr(term, "value", str(term))
    kind = getattr(getattr(term, "datatype", None), "value", "").rpartition("#")[2]
    is_number = (
        kind in ("integer", "decimal", "double", "float")
        and text.lstrip("-").replace(".", "", 1).isdecimal()
    )
    return Decimal(text) if is_number and text.count("-") <= 1 else text


COMMANDS = (export, publish, report, sparql)
