"""Publish a dataset, and download the corpus."""

import re
import zipfile
from contextlib import ExitStack
from functools import partial
from itertools import count
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, NamedTuple

from flask import Blueprint, Response, abort, redirect, render_template, request, send_file, url_for
from flask.typing import ResponseReturnValue

from corpusmith.corpus.labels.precision import estimate_precision
from corpusmith.corpus.opening import open_configured
from corpusmith.corpus.tallies import sentence_counts
from corpusmith.errors import CorpusError
from corpusmith.exports.export import Export, choose_format
from corpusmith.exports.publish import Summary, publish
from corpusmith.exports.selection import Selection
from corpusmith.stores.base import Store
from corpusmith.workbench.bench import Busy, bench
from corpusmith.workbench.tasks import Task

pages = Blueprint("publish", __name__)

_PLAIN_NAME = re.compile(r"\w[\w .-]{0,99}")
_ENDINGS = {"tei": "xml", "vertical": "vert"}


class Published(NamedTuple):
    folder: Path
    summary: Summary


def _home(store: Store) -> Path:
    """Beside a SQLite store, or else the working directory."""
    file = Path(store.name).expanduser()
    return (file.parent if file.is_file() else Path()).absolute()


@pages.get("/publish")
def show() -> ResponseReturnValue:
    own, store = bench(), bench().store
    if (task := own.running("publish")) and task.is_running(1):
        raise Busy("Writing the dataset", task)
    names = (f"dataset-{number}".removesuffix("-1") for number in count(1))
    return render_template(
        "publish.html",
        task=own.tasks.get("publish"),
        name=next(name for name in names if not (_home(store) / name).exists()),
        sentences=sum(sentence_counts(store).values()),
        estimate=estimate_precision(store),
    )


@pages.post("/publish")
def start() -> ResponseReturnValue:
    if not _PLAIN_NAME.fullmatch(name := request.form["name"].strip()):
        raise CorpusError("Give the folder a plain name, such as dataset-2, without any slash.")
    chosen = set(request.form)
    selection = Selection(boilerplate="clean" not in chosen, near_duplicates="clean" not in chosen)

    def work(store: Store, task: Task) -> Published:
        folder = _home(store) / name
        return Published(
            folder, publish(store, folder, selection, "mask" in chosen, "pseudonyms" in chosen)
        )

    bench().start("publish", work)
    return redirect(url_for(".show"), 303)


def _sent(file: IO[bytes], name: str) -> Response:
    file.seek(0)
    return send_file(file, as_attachment=True, download_name=name, conditional=False)


@pages.get("/dataset.zip")
def download_dataset() -> Response:
    task = bench().tasks.get("publish")
    if not (task and task.result and (folder := task.result.folder).is_dir()):
        abort(404, "That dataset is no longer at hand. Publish it again.")
    with zipfile.ZipFile(file := TemporaryFile(), "w") as bundle:
        for path in sorted(folder.rglob("*")):
            bundle.write(path, path.relative_to(folder.parent))
    return _sent(file, f"{folder.name}.zip")


@pages.get("/download")
def download() -> Response:
    """It is written whole first, so that an error is a page and not a cut-off file."""
    kind, _, form = request.args.get("what", "").partition(".")
    form, selection = (
        choose_format(kind, form, None),
        Selection(pseudonyms="pseudonyms" in request.args),
    )
    export = Export(partial(open_configured, bench().settings), kind, selection)
    with ExitStack() as stack, export.reading(form) as store:
        file = stack.enter_context(TemporaryFile())
        file.write("\ufeff".encode() * (form == "csv"))  # Excel takes nothing else for UTF-8.
        export.write_to(file, store, form)
        stack.pop_all()
    return _sent(file, f"{kind}.{_ENDINGS.get(form, form)}")
