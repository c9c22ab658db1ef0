"""All labels in a list, to find one again and change it."""

from flask import Blueprint, redirect, render_template, request
from flask.typing import ResponseReturnValue

from corpusmith.corpus.read.finding import find_labelled
from corpusmith.errors import CorpusError
from corpusmith.review.label_files import parse_id
from corpusmith.review.queues import relabel
from corpusmith.stores.base import first
from corpusmith.stores.rows import LabelRow
from corpusmith.workbench.bench import Step, bench
from corpusmith.workbench.judging import ONE

pages = Blueprint("labels", __name__)

_A_PAGE = 50


@pages.get("/labels")
def show() -> ResponseReturnValue:
    store = bench().store
    given = {name: request.args.get(name, "") for name in ("q", "label")}
    rows = store.find(LabelRow, {"label": given["label"]} if given["label"] else {}, "-date")
    if sought := given["q"].strip().casefold():
        texts = {
            key: sentence.sentence.text for key, sentence in find_labelled(store, rows).items()
        }
        rows = [row for row in rows if sought in texts.get(row.key, "").casefold()]
    start = min(
        max(request.args.get("start", 0, int), 0), max(len(rows) - 1, 0) // _A_PAGE * _A_PAGE
    )
    shown = rows[start : start + _A_PAGE]
    return render_template(
        "labels.html",
        given=given,
        last=next(reversed(bench().steps[ONE]), None),
        counts=dict(store.totals(LabelRow, ["label"], [], {})),
        rows=shown,
        found=find_labelled(store, shown),
        total=len(rows),
        start=start,
        size=_A_PAGE,
    )


@pages.post("/labels")
def remove() -> ResponseReturnValue:
    shared = bench()
    key = parse_id(request.form["id"])
    seen = request.form["seen"]
    try:
        with shared.judging:
            row = first(shared.store, LabelRow, {"key": key})
            sentence = find_labelled(shared.store, [row] if row else []).get(key)
            relabel(shared.store, key, seen, "")
            if row:
                text = sentence.sentence.text if sentence else ""
                shared.steps[ONE].append(Step(key, row.page, row.asked, text, "", seen, row))
        shared.tell("The label is removed, and the detector's own verdict holds again.")
    except CorpusError as error:
        shared.refuse(error)
    return redirect(request.script_root + request.full_path, 303)
