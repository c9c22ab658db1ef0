"""learn and repair."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from corpusmith.cli.options import StoreOption
from corpusmith.reports.terminal import plural, print_lines

if TYPE_CHECKING:
    from corpusmith.learning.learn import Learnt

OutputOption = Annotated[
    Path,
    Option(
        "--output", "-o", help="The module to write, or for posts a layout: NAME.py or NAME.toml."
    ),
]
FixturesOption = Annotated[
    Path, Option(metavar="FOLDER", help="Where to save the examples as fixtures.")
]
_FIXTURES = Path("tests/pages")
_LONGEST_SAMPLE = 50


def learn(
    examples: Annotated[
        Path, Argument(help="A table or JSON Lines with a url, and a column for each field.")
    ],
    output: OutputOption,
    fixtures: FixturesOption = _FIXTURES,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the module.")] = False,
    store: StoreOption = None,
) -> None:
    """Write an extractor from one or two example records."""
    from corpusmith.api.corpus import open_corpus

    with open_corpus(store) as corpus:
        learnt = corpus.learn(examples, output, fixtures, overwrite)
    print_lines(_findings(learnt, output, fixtures))
    config: dict[str, object] = {"extractors_path": output.parent.as_posix()}
    if output.suffix == ".py":
        route = {"regexes": learnt.regexes, "extractors": [{"name": output.stem}]}
        config["routes"] = [route if learnt.layout else route | {"keep_text": True}]
    print_lines(
        [
            "To use it, put this in corpus.json, or add it to yours:",
            f"  {json.dumps(config)}",
            "Then run: corpusmith rebuild --config corpus.json",
        ]
    )


def repair(
    name: Annotated[str, Argument(help="The extractor that broke.")],
    output: OutputOption,
    fixtures: FixturesOption = _FIXTURES,
    store: StoreOption = None,
) -> None:
    """Write an extractor for a site's new layout, from what the old one gave before."""
    from corpusmith.api.corpus import open_corpus

    with open_corpus(store) as corpus:
        learnt = corpus.repair(name, output, fixtures)
    print_lines(_findings(learnt, output, fixtures))
    if learnt.left_out:
        others = ", ".join(learnt.left_out)
        print_lines([f"It gives records only. Copy the lines with {others} from {name} into it."])
    both = [{"name": name, "to": learnt.since}, {"name": output.stem, "since": learnt.since}]
    where = f"a route of its own for {', '.join(learnt.hosts)}" if learnt.hosts else "its route"
    print_lines(
        [
            f"Use it from {learnt.since} on. Put this in {where}, and run `corpusmith rebuild`:",
            f'  "extractors": {json.dumps(both)}',
        ]
    )


def _findings(learnt: "Learnt", output: Path, fixtures: Path) -> Iterator[str]:
    if learnt.items:
        yield f"Each record is a {learnt.items}"
    for name, learnt_field in learnt.fields.items():
        yield f"{name}: {learnt_field.selector}"
        if learnt_field.fill_rate is not None:
            samples = ", ".join(map(_short, learnt_field.samples))
            rate = f"{learnt_field.fill_rate:.0%} of {plural(learnt.tried_on, 'other record')}"
            yield f"  Filled in {rate}{f': {samples}' if samples else '.'}"
    if learnt.without_a_record:
        others = plural(learnt.without_a_record, "element" if learnt.items else "similar page")
        yield f"It finds no record in {others}."
    elif not learnt.tried_on:
        yield "The store has no other such page, so these selectors are untried."
    yield f"Wrote {output}{f', and fixtures in {fixtures}' if output.suffix == '.py' else ''}."


def _short(value: str | list[str]) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= _LONGEST_SAMPLE else f"{text[: _LONGEST_SAMPLE - 1]}…"


COMMANDS = (learn, repair)
