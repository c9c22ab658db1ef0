"""serve, label and teach."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from corpusmith.cli.crawling import rebuild
from corpusmith.cli.options import StoreOption, settings_of, store_of
from corpusmith.errors import CorpusError
from corpusmith.reports.terminal import counted, plural, print_lines, table, tell

if TYPE_CHECKING:
    from corpusmith.review.teaching import Lesson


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

    from corpusmith.corpus.edit.tallies import sentence_counts
    from corpusmith.corpus.labels.labelling import give_labels, remove_labels
    from corpusmith.review.label_files import labelled_ids, parse_id, read_labels

    if bool(file) == bool(remove):
        raise CorpusError("Give either a file of labels, or --remove before each id.")
    with store_of(settings_of(store=store)) as opened:
        before = sum(sentence_counts(opened).values())
        if file:
            labels = read_labels(opened, file)
            give_labels(opened, labels)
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
    undo: Annotated[bool, Option("--undo", help="Rebuild with the model from before.")] = False,
    store: StoreOption = None,
) -> None:
    """Train on the labels, and show what would change."""
    from corpusmith.review import teaching
    from corpusmith.sources.stored import refuse_without_bodies

    settings = settings_of(store=store)
    model: Path | str | None = None
    with store_of(settings) as opened:
        if undo and (model := teaching.earlier_model(opened)) is None:
            raise CorpusError("The store's present model was not taught, so nothing is undone.")
        if undo:
            refuse_without_bodies(opened)
        else:
            lesson = teaching.teach(opened, settings)
            print_lines(_lesson_lines(lesson, apply))
            model = lesson.save(opened) if apply else None
    if model is not None:
        rebuild(store=store, setting=[f"CORPUS_LANGUAGE_MODEL={model}"])


def _lesson_lines(lesson: "Lesson", is_applied: bool) -> Iterator[str]:
    rows = (
        [name, *map(str, (score.right, score.strays, score.misses))]
        for name, score in (("present model", lesson.before), ("new model", lesson.after))
    )
    header = ["rightly kept", "wrongly kept", "wrongly dropped"]
    yield from table([f"{lesson.labels} labels, each held out", *header], rows)
    if not lesson.preview:
        yield "The new model does no better. Judge more of the doubtful sentences."
        return
    yield f"The new model does better. {lesson.preview}"
    if not is_applied:
        yield "To use it, run: corpusmith teach --apply"


COMMANDS = (serve, label, teach)
