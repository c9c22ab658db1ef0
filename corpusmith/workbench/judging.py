"""One sentence at a time: is it right, in another language, or junk?"""

from urllib.parse import urlencode

from flask import Blueprint, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from corpusmith.corpus.labels.labelling import parse_label, remove_labels
from corpusmith.corpus.labels.precision import DOUBTFUL, RANDOM, estimate_precision
from corpusmith.errors import CorpusError
from corpusmith.page import UNKNOWN
from corpusmith.review import queues
from corpusmith.review.label_files import parse_id
from corpusmith.review.queues import Question
from corpusmith.stores.base import count, first
from corpusmith.stores.rows import LabelRow
from corpusmith.stores.versions import Version
from corpusmith.workbench.bench import bench

pages = Blueprint("judge", __name__)

ONE = "sentence"
"""In place of a queue, for a sentence that the user picked."""
_QUEUE = f"/judge/<any({RANDOM}, {DOUBTFUL}, {ONE}):queue>"
_AROUND = 3


def _named() -> Question | None:
    values = request.values
    asked = values.get("asked") and parse_label(values["asked"])
    key, page = parse_id(values["id"]), values.get("page", 0, int)
    return queues.question_about(bench().store, key, page % 2**63, asked or "")


def _surroundings(context: Version, key: bytes) -> tuple[list[str], list[str]]:
    texts, place = [sentence.text for sentence in context.sentences], context.keys().index(key)
    return texts[max(place - _AROUND, 0) : place], texts[place + 1 : place + 1 + _AROUND]


@pages.get(_QUEUE)
def show(queue: str) -> ResponseReturnValue:
    store = bench().store
    if queue == ONE or (queue == DOUBTFUL and "id" in request.args):
        if (question := _named()) is None:
            abort(404, "No document of the store has that sentence any more.")
    elif queue == RANDOM:
        question = queues.next_random(store)
    else:
        with bench().index() as index:
            question = queues.next_doubtful(store, index)
    last = first(store, LabelRow, {"queue": queue}, "-date")
    return render_template(
        "judge.html",
        queue=queue,
        question=question,
        around=question and _surroundings(question.context, question.key),
        judged=count(store, LabelRow, {"queue": queue}),
        last=question and question.label if queue == ONE else last,
        estimate=estimate_precision(store),
    )


def _onward(queue: str, question: Question | None) -> ResponseReturnValue:
    if queue != ONE or question is None:
        return redirect(url_for(".show", queue=RANDOM if queue == ONE else queue), 303)
    name, key = question.home.document_id, question.key.hex()
    return redirect(url_for("read.show", name=name, sentence=key, _anchor="chosen"), 303)


@pages.post(_QUEUE)
def answer(queue: str) -> ResponseReturnValue:
    label = request.form["label"]
    if label in ("", UNKNOWN):  # Enter in the field sends no label of its own.
        label = request.form.get("language", "").strip() or label
    try:
        label = parse_label(label)
    except CorpusError as error:
        bench().notice = str(error) if label else "Type a language's English name or its code."
        same = {name: request.form.get(name, "") for name in ("id", "page", "asked")}
        return redirect(url_for(".show", queue=queue) + f"?{urlencode(same)}", 303)
    if question := _named():
        queues.answer(bench().store, question, label, queue)
    else:
        bench().notice = "That sentence has left the store, so it was not labelled."
    return _onward(queue, question)


@pages.post(f"{_QUEUE}/undo")
def undo(queue: str) -> ResponseReturnValue:
    question = _named()
    remove_labels(bench().store, [parse_id(request.form["id"])])
    if queue == DOUBTFUL and question:
        key, page = question.key.hex(), question.found.page
        return redirect(url_for(".show", queue=queue, id=key, page=page, asked=question.asked), 303)
    return _onward(queue, question)
