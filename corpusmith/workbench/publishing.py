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

from corpusmith.corpus.edit.tallies import sentence_counts
from corpusmith.corpus.labels.precision import estimate_precision
from corpusmith.corpus.opening import open_configured
from corpusmith.errors import CorpusError
from corpusmith.exports.datasets import Publication, publications
from corpusmith.exports.export import Export
from corpusmith.exports.formats import FORMATS, choose_format
from corpusmith.exports.publish import Summary, publish, publish_anew, refuse_a_taken
from corpusmith.exports.selection import Selection
from corpusmith.stores.base import Store
from corpusmith.workbench.bench import Busy, bench
from corpusmith.workbench.tasks import BackgroundTask

pages = Blueprint("publish", __name__)

_PLAIN_NAME = re.compile(r"\w[\w .-]{0,99}")


class WrittenDataset(NamedTuple):
    """A dataset that was just written."""

    folder: Path
    summary: Summary


def _home(store: Store) -> Path:
    """Beside a SQLite store, or else the working directory."""
    file = Path(store.name).expanduser()
    return (file.parent if file.is_file() else Path()).absolute()


def _page(refusal: object = None) -> str:
    """After a refusal or a failure, the form is as it was sent."""
    shared = bench()
    store = bench().store
    task = shared.tasks.get("publish")
    datasets = publications(store)
    names = (f"dataset-{number}".removesuffix("-1") for number in count(1))
    name = next(name for name in names if not (_home(store) / name).exists())
    is_refused = refusal or (task and task.error)
    return render_template(
        "publish.html",
        task=None if refusal else task,
        refusal=refusal,
        form=shared.publish_form
        if is_refused
        else {"name": name, "pseudonyms": "on", "mask": "on"},
        sentences=sum(sentence_counts(store).values()),
        estimate=estimate_precision(store),
        datasets=[(dataset, dataset.has_forgotten_text(store)) for dataset in datasets],
    )


@pages.get("/publish")
def show() -> ResponseReturnValue:
    task = bench().running("publish")
    if task and task.is_running(1):
        raise Busy("Writing the dataset", task)
    return _page()


@pages.post("/publish")
def start() -> ResponseReturnValue:
    form = bench().publish_form = request.form.to_dict()
    name = request.form["name"].strip()
    folder = _home(bench().store) / name
    try:
        if not _PLAIN_NAME.fullmatch(name):
            raise CorpusError("Give the folder a plain name, such as dataset-2, without any slash.")
        refuse_a_taken(folder)
    except CorpusError as error:
        return _page(error), 400
    selection = Selection(boilerplate="clean" not in form, near_duplicates="clean" not in form)

    def work(store: Store, task: BackgroundTask) -> WrittenDataset:
        summary = publish(store, folder, selection, "mask" in form, "pseudonyms" in form)
        return WrittenDataset(folder, summary)

    bench().start("publish", work)
    return redirect(url_for(".show"), 303)


def _named(folder: str | None) -> Publication:
    """Only a folder that the store has noted, and without a name the newest."""
    named = [dataset for dataset in publications(bench().store) if folder in (None, dataset.folder)]
    if not named:
        abort(404, "That dataset is no longer at hand. Publish it again.")
    return named[0]


@pages.post("/publish/again")
def again() -> ResponseReturnValue:
    old = _named(request.form["folder"])
    bench().start(
        "publish", lambda store, _: WrittenDataset(Path(old.folder), publish_anew(store, old))
    )
    return redirect(url_for(".show"), 303)


def _sent(file: IO[bytes], name: str) -> Response:
    file.seek(0)
    return send_file(file, as_attachment=True, download_name=name, conditional=False)


@pages.get("/dataset.zip")
def download_dataset() -> Response:
    dataset = _named(request.args.get("folder"))
    if dataset.has_forgotten_text(bench().store):
        abort(404, "That dataset holds text that was forgotten since. Write it anew.")
    folder = Path(dataset.folder)
    with zipfile.ZipFile(file := TemporaryFile(), "w") as bundle:
        for path in sorted(folder.rglob("*")):
            bundle.write(path, path.relative_to(folder.parent))
    return _sent(file, f"{folder.name}.zip")


@pages.get("/download")
def download() -> Response:
    """It is written whole first, so that an error is a page and not a cut-off file."""
    kind, _, form = request.args.get("what", "").partition(".")
    form = choose_format(kind, form, None)
    selection = Selection(pseudonyms="pseudonyms" in request.args)
    export = Export(partial(open_configured, bench().settings), kind, selection)
    with ExitStack() as stack, export.reading(form) as store:
        file = stack.enter_context(TemporaryFile())
        file.write("\ufeff".encode() * (form == "csv"))  # Excel takes nothing else for UTF-8.
        export.write_to(file, store, form)
        stack.pop_all()
    return _sent(file, f"{kind}.{FORMATS[form].endings[0]}")
