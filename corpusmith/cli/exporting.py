"""export, publish, report and sparql."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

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
    bool, Option(help="Include sentences that recur in many documents of a site.")
]
NearDuplicatesOption = Annotated[
    bool, Option(help="Include documents or pages that nearly repeat an earlier one.")
]
PublishedSinceOption = Annotated[
    str | None, Option(metavar="DATE", help="Only what was published from this date on.")
]
PublishedBeforeOption = Annotated[
    str | None, Option(metavar="DATE", help="Only what was published before this date.")
]
AuthorOption = Annotated[
    list[str] | None, Option("--author", help="Only by this author. Repeat it for several.")
]
KindOption = Annotated[
    list[str] | None, Option("--kind", help="Only these: article, post or comment.")
]
LicenceOption = Annotated[
    list[str] | None,
    Option("--licence", "--license", help='Only under this licence, such as "CC BY-SA", or "any".'),
]
SampleOption = Annotated[
    int | None, Option(min=1, metavar="N", help="Draw a random sample of this size.")
]
SeedOption = Annotated[int, Option(help="The sample's seed.")]


def export(
    what: Annotated[
        str, Argument(help="sentences, documents, pages, records, statements, rejected or labels.")
    ],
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
    published_since: PublishedSinceOption = None,
    published_before: PublishedBeforeOption = None,
    author: AuthorOption = None,
    kind: KindOption = None,
    licence: LicenceOption = None,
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
    """Write sentences, documents, pages, records, statements, rejected sentences or labels."""
    from corpusmith.api.corpus import open_corpus
    from corpusmith.exports.export import choose_format

    form = choose_format(what, form, output)
    with open_corpus(store) as corpus:
        corpus.export(
            what, output, form, language=language, host=host, since=since, before=before,
            published_since=published_since, published_before=published_before, author=author,
            kind=kind, licence=licence, min_probability=min_probability, new_since=new_since,
            status=status, extractor=extractor, boilerplate=boilerplate,
            near_duplicates=near_duplicates, sample=sample, seed=seed,
        )  # fmt: skip


def publish(
    folder: Annotated[Path, Argument(help="A new folder.")],
    mask: Annotated[bool, Option(help="Mask email addresses and phone numbers.")] = True,
    pseudonyms: Annotated[bool, Option(help="Replace authors by pseudonyms.")] = True,
    language: LanguageOption = None,
    host: HostOption = None,
    since: SinceOption = None,
    before: BeforeOption = None,
    published_since: PublishedSinceOption = None,
    published_before: PublishedBeforeOption = None,
    author: AuthorOption = None,
    kind: KindOption = None,
    licence: LicenceOption = None,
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
    from corpusmith.exports.filters import Filters, selection_of

    filters = Filters(
        language=language, host=host, since=since, before=before, published_since=published_since,
        published_before=published_before, author=author, kind=kind, licence=licence,
        min_probability=min_probability, new_since=new_since, boilerplate=boilerplate,
        near_duplicates=near_duplicates, sample=sample, seed=seed,
    )  # fmt: skip
    selection = selection_of(filters)
    with store_of(settings_of(store=store)) as opened:
        summary = publishing.publish(opened, folder, selection, mask, pseudonyms)
    splits, documents = summary.splits, plural(summary.documents.total(), "document")
    tell(
        f"Published {plural(splits.total(), 'sentence')} and {documents} in {folder}: "
        f"{counted(splits)}."
    )
    if summary.estimate and not summary.estimate.is_current:
        tell(
            "The card's precision was judged under an earlier model or earlier settings. "
            "For this corpus's own, judge a new sample in `corpusmith serve`."
        )


def report(
    output: Annotated[Path, Option("--output", "-o")] = Path("report.html"),
    store: StoreOption = None,
) -> None:
    """Write one self-contained HTML page about the corpus."""
    from corpusmith.exports import report as reporting
    from corpusmith.exports.export import refuse_to_overwrite
    from corpusmith.exports.target import opened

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
    import sys

    import pyoxigraph as ox

    from corpusmith.corpus.job import Job
    from corpusmith.exports.formats import csv_lines, escaping, write_lines
    from corpusmith.exports.sparql import answer
    from corpusmith.files.reading import read_text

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
