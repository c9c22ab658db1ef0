"""serve, concordance, words, label and teach."""

import sys
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, Unpack

from typer import Argument, Option

from corpusmith.cli.crawling import rebuild
from corpusmith.cli.options import (
    StoreOption,
    plural,
    settings_of,
    store_of,
    with_filters,
)
from corpusmith.cli.terminal import counted, print_lines, table, tell
from corpusmith.errors import CorpusError
from corpusmith.exports.filters import Filters

FormatOption = Annotated[str, Option("--format", "-f", help="table, jsonl or csv.")]
LimitOption = Annotated[int | None, Option("--limit", "-n", min=1, help="Only the first so many.")]
_CONTEXT = 45


def serve(
    port: Annotated[int, Option(min=0, max=65535, help="0 picks a free one.")] = 0,
    browser: Annotated[bool, Option(help="Open the address in your browser.")] = True,
    store: StoreOption = None,
) -> None:
    """Open the workbench: search the corpus, judge it and teach the detector."""
    import webbrowser
    from threading import Thread

    from corpusmith.workbench.server import serving

    with serving(settings_of(store=store), port) as server:
        print_lines([server.address])
        tell(f"That address opens {server.store_name}, for whoever has it. Ctrl-C ends it.")
        if browser:
            Thread(target=webbrowser.open, args=[server.address], daemon=True).start()
        server.run()


@with_filters("hits")
def concordance(
    query: Annotated[str, Argument(help="A word or a phrase. A * stands for any ending.")],
    form: FormatOption = "table",
    sort: Annotated[str | None, Option(help="left or right: by that context.")] = None,
    limit: LimitOption = None,
    store: StoreOption = None,
    **filters: Unpack[Filters],
) -> None:
    """Show each hit with its left and right context."""
    from corpusmith.api.corpus import open_corpus
    from corpusmith.search.concordance import Hit

    form = _checked(form)
    with open_corpus(store) as corpus:
        hits = corpus.concordance(query, sort and sort.lower(), limit, **filters)
        if form == "table":
            print_lines(_aligned(hits))
        else:
            _write(hits, Hit.__annotations__, form)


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


def _write(rows: Iterable[Mapping[str, Any]], columns: Iterable[str], form: str) -> None:
    from corpusmith.exports.formats import write_rows

    write_rows(rows, dict.fromkeys(columns), form, sys.stdout.buffer)


@with_filters("hits")
def words(
    form: FormatOption = "table",
    limit: LimitOption = None,
    store: StoreOption = None,
    **filters: Unpack[Filters],
) -> None:
    """List the words by frequency."""
    from corpusmith.api.corpus import open_corpus
    from corpusmith.search.concordance import WORD_COLUMNS

    form = _checked(form)
    with open_corpus(store) as corpus:
        rows = corpus.words(limit, **filters)
    if form == "table":
        print_lines(table(WORD_COLUMNS, ([str(cell) for cell in row] for row in rows)))
    else:
        _write((dict(zip(WORD_COLUMNS, row, strict=True)) for row in rows), WORD_COLUMNS, form)


def label(
    file: Annotated[
        Path | None, Argument(help="A table with id and label: a language code, or junk.")
    ] = None,
    remove: Annotated[
        list[str] | None,
        Option(metavar="ID|FILE", help="Take this sentence's label back, or those of a file."),
    ] = None,
    store: StoreOption = None,
) -> None:
    """Overrule the detector for some sentences, for good."""
    from collections import Counter

    from corpusmith.corpus.labels.labelling import give_labels, remove_labels
    from corpusmith.corpus.tallies import sentence_counts
    from corpusmith.review.label_files import labelled_ids, parse_id, read_labels

    if bool(file) == bool(remove):
        raise CorpusError("Give either a file of labels, or --remove before each id.")
    with store_of(settings_of(store=store)) as opened:
        before = sum(sentence_counts(opened).values())
        if file:
            give_labels(opened, labels := read_labels(opened, file))
            counts = dict(Counter(row.label for row in labels).most_common())
            done = f"Applied {plural(len(labels), 'label')}: {counted(counts)}."
        else:
            keys = [
                key
                for name in remove or ()
                for key in (labelled_ids(Path(name)) if Path(name).is_file() else [parse_id(name)])
            ]
            done = f"Took {plural(remove_labels(opened, keys), 'label')} back."
        after = sum(sentence_counts(opened).values())
    print_lines([done, f"The corpus has {plural(after, 'sentence')}, and had {before:,}."])


def teach(
    apply: Annotated[bool, Option("--apply", help="If it does better, rebuild with it.")] = False,
    store: StoreOption = None,
) -> None:
    """Train on the labels, and show on held-out ones what would change."""
    from corpusmith.review import teaching

    settings = settings_of(store=store)
    with store_of(settings) as opened:
        lesson = teaching.teach(opened, settings)
        rows = (
            [name, *map(str, (score.right, score.strays, score.misses)), f"{score.f1:.3f}"]
            for name, score in (("present model", lesson.before), ("new model", lesson.after))
        )
        header = [f"{lesson.labels} labels, each held out", "right", "strays", "misses", "F1"]
        print_lines(table(header, rows))
        model = lesson.save(opened) if apply else None
    if model:
        rebuild(store=store, setting=[f"CORPUS_LANGUAGE_MODEL={model}"])
    elif lesson.is_better:
        print_lines(["The new model does better. To use it, run: corpusmith teach --apply"])
    else:
        print_lines(["The new model does no better. Judge more of the doubtful sentences."])


COMMANDS = (serve, concordance, words, label, teach)
