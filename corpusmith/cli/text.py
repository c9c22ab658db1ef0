"""split, identify, languages and train."""

import json
import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from corpusmith.cli.options import LanguageOption, SetOption, settings_of
from corpusmith.errors import CorpusError
from corpusmith.reports.terminal import print_lines, table

if TYPE_CHECKING:
    from collections import Counter

    from corpusmith.language.custom.assessment import Assessment


def _input_lines() -> Iterator[str]:
    for number, line in enumerate(sys.stdin.buffer, 1):
        try:
            yield line.decode("utf-8-sig" if number == 1 else "utf-8").rstrip("\r\n")
        except UnicodeDecodeError:
            raise CorpusError(f"Line {number} of the input is not UTF-8.") from None


def split(language: LanguageOption = None, setting: SetOption = None) -> None:
    """Split each line of the input into a JSON list of sentences."""
    from corpusmith.api.strings import tools_for

    tools = tools_for(settings_of(setting, language=language))
    tools.split("")  # A bad setting shows before any input is read.
    for line in _input_lines():
        sys.stdout.buffer.write(f"{json.dumps(tools.split(line), ensure_ascii=False)}\n".encode())
        sys.stdout.buffer.flush()


def identify(
    model: Annotated[
        str | None, Option(help="A model made by `train`, or a fastText model.")
    ] = None,
    setting: SetOption = None,
) -> None:
    """Print the language and probability of each line of the input."""
    from corpusmith.api.strings import tools_for

    tools = tools_for(settings_of(setting, language_model=model))
    lines = _input_lines()
    tools.identify([])  # A bad model shows before any input is read.
    while batch := list(islice(lines, 1 if sys.stdin.isatty() else 256)):
        print_lines(f"{code}\t{probability:.4f}" for code, probability in tools.identify(batch))


def train(
    examples: Annotated[Path, Argument(help="Lines of a language code, a tab and a sentence.")],
    output: Annotated[Path, Option("--output", "-o", help="The model file to write.")],
) -> None:
    """Learn a language from its example sentences."""
    from corpusmith.exports.target import opened
    from corpusmith.language.custom import training
    from corpusmith.language.custom.model_file import save_model
    from corpusmith.sources.examples import read_examples

    if output.resolve() == examples.resolve():
        raise CorpusError(f"{output} is the file of examples. Choose another name for the model.")
    model, assessments = training.train(read_examples(examples))
    with opened(output, compress=False) as file:
        save_model(model, file)
    for result in assessments:
        print_lines(_report(result))
    if usable := [result.language for result in assessments if result.is_usable]:
        print_lines([f"Crawl with: --language {usable[0]} -s CORPUS_LANGUAGE_MODEL={output}"])
    else:
        print_lines([f"{output} is written, but it is too poor to use."])


def _report(result: "Assessment") -> Iterator[str]:
    from corpusmith.language.codes import name_of
    from corpusmith.values.page import UNKNOWN

    yield (
        f"{result.language}: {result.examples} examples, "
        f"cross-validated precision {result.precision:.3f}, recall {result.recall:.3f}"
    )
    yield f"  Confused with: {_listed(result.taken_for + result.taken_from)}"
    known_as = result.group.known_as
    members = result.group.members
    is_variety = known_as != UNKNOWN and known_as not in members
    if is_variety and result.group.host:
        yield (
            f"  All {name_of(known_as)} is given to one of {', '.join(members)}. To keep other "
            f"varieties out, add examples of them under the code {known_as}."
        )
    if not result.is_usable and is_variety and not result.group.host:
        yield (
            f"  Too poor to use: the examples pass for {name_of(known_as)}. Crawl with {known_as}, "
            "or add examples of its other varieties under codes of their own."
        )
    elif not result.is_usable:
        yield "  Too poor to use. Check the labels, and give more examples on more topics."


def languages(
    query: Annotated[
        str, Argument(help="A code, a name, or part of one. The default is all.")
    ] = "",
) -> None:
    """List the languages that the default detector knows, and how well it finds each."""
    from corpusmith.language.bundled.catalogue import HEADER, catalogue

    rows = catalogue(query)
    if not rows:
        raise CorpusError(
            f"No bundled language matches {query!r}. Teach it with `corpusmith train`."
        )
    print_lines(table(HEADER, rows))


def _listed(counts: "Counter[str]") -> str:
    return ", ".join(f"{code} ({count})" for code, count in counts.most_common(5)) or "nothing"


COMMANDS = (split, identify, languages, train)
