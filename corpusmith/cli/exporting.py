"""export, publish, report and sparql."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from corpusmith.cli.options import (
    BeforeOption,
    ConfigOption,
    LanguageOption,
    SinceOption,
    StoreOption,
    plural,
    settings_of,
    store_of,
)
from corpusmith.cli.terminal import counted, print_lines, table, tell
from corpusmith.errors import CorpusError

if TYPE_CHECKING:
    from corpusmith.exports.rows import Selection
    from corpusmith.stores.base import Store

HostOption = Annotated[
    list[str] | None, Option("--host", help="Only this host. Repeat it for several.")
]
ProbabilityOption = Annotated[
    float, Option(min=0, max=1, help="Only sentences at least this certain.")
]
NewSinceOption = Annotated[
    str | None, Option(metavar="DATE", help="Only sentences added to the store since then.")
]
BoilerplateOption = Annotated[
    bool, Option(help="Include lines that recur on many pages of a site.")
]
NearDuplicatesOption = Annotated[
    bool, Option(help="Include pages that nearly repeat an earlier one.")
]
SampleOption = Annotated[
    int | None, Option(min=1, metavar="N", help="Draw a random sample of this size.")
]
SeedOption = Annotated[int, Option(help="The sample's seed.")]


def _selection(
    language: str | None,
    hosts: list[str] | None,
    since: str | None,
    before: str | None,
    new_since: str | None,
    **rest: Any,
) -> "Selection":
    from corpusmith.dates import Span, parse_date
    from corpusmith.exports.rows import Selection
    from corpusmith.language.codes import language_codes
    from corpusmith.urls import resolve, site_of

    start, end, added = (parse_date(text) if text else None for text in (since, before, new_since))
    names = (name.strip() for host in hosts or () for name in host.split(","))
    sites = [site_of(resolve(n if "://" in n else f"http://{n}") or "") for n in names]
    return Selection(
        language_codes(language or []), sites, Span(start, end), new_since=added, **rest
    )


def export(
    kind: Annotated[str, Argument(help="sentences, pages, records, statements or rejected.")],
    form: Annotated[
        str | None,
        Option(
            "--format",
            "-f",
            help="jsonl, csv, parquet; txt, conllu, vertical; warc; nquads, turtle, trig, jsonld.",
        ),
    ] = None,
    output: Annotated[
        Path | None,
        Option("--output", "-o", help="A file, whose name tells its format and compression."),
    ] = None,
    language: LanguageOption = None,
    host: HostOption = None,
    since: SinceOption = None,
    before: BeforeOption = None,
    min_probability: ProbabilityOption = 0,
    new_since: NewSinceOption = None,
    status: Annotated[str | None, Option(help="Only pages with this status.")] = None,
    extractor: Annotated[str | None, Option(help="Only what this extractor made.")] = None,
    boilerplate: BoilerplateOption = True,
    near_duplicates: NearDuplicatesOption = True,
    sample: SampleOption = None,
    seed: SeedOption = 0,
    store: StoreOption = None,
) -> None:
    """Write sentences, pages, records, statements or rejected sentences."""
    from corpusmith.exports import export as exporting
    from corpusmith.page import status_named

    form = exporting.choose_format(kind, form, output)
    selection = _selection(
        language, host, since, before, new_since, min_probability=min_probability,
        status=status and status_named(status), extractor=extractor, boilerplate=boilerplate,
        near_duplicates=near_duplicates, sample=sample, seed=seed,
    )  # fmt: skip
    with store_of(settings_of(store=store)) as opened:
        _refuse_to_overwrite(opened, output)
        exporting.export(opened, kind, form, selection, output)


def _refuse_to_overwrite(store: "Store", output: Path | None) -> None:
    from corpusmith.stores.base import Range, first
    from corpusmith.stores.rows import ArchiveRow

    if output and (path := output.resolve()).exists():
        if path == Path(store.name).resolve():
            raise CorpusError(f"{output} is the store itself. Choose another file.")
        if first(store, ArchiveRow, {"name": Range(above=f"{path} ", at_most=f"{path}!")}):
            raise CorpusError(
                f"{output} is an archive that the store refers to. Choose another file."
            )


def publish(
    folder: Annotated[Path, Argument(help="A new folder.")],
    mask: Annotated[bool, Option(help="Mask email addresses and phone numbers.")] = True,
    language: LanguageOption = None,
    host: HostOption = None,
    since: SinceOption = None,
    before: BeforeOption = None,
    min_probability: ProbabilityOption = 0,
    new_since: NewSinceOption = None,
    boilerplate: BoilerplateOption = True,
    near_duplicates: NearDuplicatesOption = True,
    sample: SampleOption = None,
    seed: SeedOption = 0,
    store: StoreOption = None,
) -> None:
    """Write a dataset folder: Parquet splits and a data card."""
    from corpusmith.exports import publish as publishing

    selection = _selection(
        language, host, since, before, new_since, min_probability=min_probability,
        boilerplate=boilerplate, near_duplicates=near_duplicates, sample=sample, seed=seed,
    )  # fmt: skip
    with store_of(settings_of(store=store)) as opened:
        splits = publishing.publish(opened, folder, selection, mask).splits
    tell(f"Published {plural(splits.total(), 'sentence')} in {folder}: {counted(splits)}.")


def report(
    output: Annotated[Path, Option("--output", "-o")] = Path("report.html"),
    store: StoreOption = None,
) -> None:
    """Write one self-contained HTML page about the corpus."""
    from corpusmith.exports import report as reporting
    from corpusmith.exports.target import opened

    with store_of(settings_of(store=store)) as source:
        _refuse_to_overwrite(source, output)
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
    import sys

    import pyoxigraph as ox

    from corpusmith.corpus.job import Job
    from corpusmith.exports.formats import csv_lines, escaping, write_lines
    from corpusmith.exports.sparql import answer
    from corpusmith.files import read_text

    if (form := form.lower()) not in ("table", "csv", "json"):
        raise CorpusError(f"--format must be table, csv or json, not {form!r}.")
    query = query if not Path(query[:200]).is_file() else read_text(query)
    settings, out = settings_of(config=config, store=store), escaping(sys.stdout.buffer)
    with store_of(settings) as opened:
        job = Job.resolve(settings, opened, rebuilding=True)
        with answer(opened, [job.locate(path) for path in job.config.ontologies], query) as result:
            if isinstance(result, ox.QueryTriples):
                result.serialize(
                    out, ox.RdfFormat.JSON_LD if form == "json" else ox.RdfFormat.N_TRIPLES
                )
            elif form == "json":
                result.serialize(out, ox.QueryResultsFormat.JSON)
                out.write(b"\n")
            elif isinstance(result, ox.QueryBoolean):
                print_lines([str(bool(result)).lower()])
            elif form == "csv":
                write_lines(csv_lines([v.value for v in result.variables], _cells(result)), out)
            else:
                rows = ([" ".join(str(cell).split()) for cell in row] for row in _cells(result))
                print_lines(table([variable.value for variable in result.variables], rows))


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
