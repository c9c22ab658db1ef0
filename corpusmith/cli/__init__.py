"""The `corpusmith` command.

Each command imports what it needs inside its function, so that --help answers at once.
"""

import os
import sys
from typing import Annotated

import typer

from corpusmith.cli import (
    crawling,
    discovery,
    exporting,
    inspecting,
    learning,
    maintaining,
    projects,
    reviewing,
    studying,
    text,
)
from corpusmith.config.memory import expect_many_pages
from corpusmith.errors import CorpusError
from corpusmith.version import __version__

app = typer.Typer(
    add_completion=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for module in (
    crawling,
    reviewing,
    studying,
    exporting,
    inspecting,
    maintaining,
    discovery,
    text,
    learning,
    projects,
):
    for command in module.COMMANDS:
        app.command()(command)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"corpusmith {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Turn sites and web archives into sentence corpora, records and RDF statements."""


def main() -> None:
    # The matrices here are small, and idle BLAS threads spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    expect_many_pages()
    try:
        app(prog_name="corpusmith")
    except CorpusError as error:
        sys.exit(f"Error: {error}")
