"""One sentence at a time: is it right, in another language, or junk?"""

from dataclasses import replace
from typing import Any

from flask import Blueprint, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from corpusmith.corpus.labels.labelling import give_labels, parse_label
from corpusmith.corpus.labels.precision import (
    DOUBTFUL,
    FEWEST_TO_PUBLISH,
    RANDOM,
    estimate_precision,
)
from corpusmith.errors import CorpusError
from corpusmith.review import queues
from corpusmith.review.label_files import own_languages, parse_id, typed_label
from corpusmith.review.queues import Question
from corpusmith.stores.base import count
from corpusmith.stores.rows import LabelRow
from corpusmith.stores.versions import Version
from corpusmith.values.page import UNKNOWN
from corpusmith.workbench.bench import Step, back_address, bench

pages = Blueprint("judge", __name__)

ONE = "sentence"
"""In place of a queue, for a sentence that the user picked."""
_QUEUE = f"/judge/<any({RANDOM}, {DOUBTFUL}, {ONE}):queue>"
_AROUND = 3


def _named() -> Question | None:
    values = request.values
    asked = values.get("asked") and parse_label(values["asked"])
    key = parse_id(values["id"])
    page = values.get("page", 0, int)
    return queues.question_about(bench().store, key, page % 2**63, asked or "")


def _surroundings(context: Version, key: bytes) -> tuple[list[str], list[str]]:
    texts = [sentence.text for sentence in context.sentences]
    place = context.keys().index(key)
    return texts[max(place - _AROUND, 0) : place], texts[place + 1 : place + 1 + _AROUND]


def _carried() -> dict[str, Any]:
    """Where the user came from, such as a search or the list of labels."""
    return {"back": request.values["back"]} if request.values.get("back") else {}


def _next_in(queue: str) -> Question | None:
    if queue == RANDOM:
        return queues.next_random(bench().store)
    with bench().index() as index:
        return queues.next_doubtful(bench().store, index)


@pages.get(_QUEUE)
def show(queue: str) -> ResponseReturnValue:
    store = bench().store
    steps = bench().steps[queue]
    question = _named() if queue == ONE or "id" in request.args else None
    if queue == ONE:
        if question is None:
            abort(404, "No document of the store has that sentence any more.")
        steps = [step for step in steps if step.key == question.key]
    question = question or _next_in(queue)
    return render_template(
        "judge.html",
        queue=queue,
        question=question,
        around=question and _surroundings(question.context, question.key),
        judged=count(store, LabelRow, {"queue": queue}),
        last=steps[-1] if steps else None,
        estimate=estimate_precision(store),
        fewest=FEWEST_TO_PUBLISH,
        carried=_carried(),
    )


def _again(queue: str) -> ResponseReturnValue:
    same: dict[str, Any] = {name: request.form.get(name, "") for name in ("id", "page", "asked")}
    same["language"] = request.form.get("language") or None
    return redirect(url_for(".show", queue=queue, **same, **_carried()), 303)


def _onward(queue: str, question: Question | None) -> ResponseReturnValue:
    if request.form.get("back", "").startswith("labels"):
        return redirect(str(back_address()), 303)
    if queue != ONE or question is None:
        return redirect(url_for(".show", queue=RANDOM if queue == ONE else queue), 303)
    name = question.home.document_id
    key = question.key.hex()
    return redirect(
        url_for("read.show", name=name, sentence=key, _anchor="chosen", **_carried()), 303
    )


def _label_given() -> str:
    """Enter in the field sends no label of its own."""
    label = request.form["label"]
    typed = request.form.get("language", "").strip()
    if typed and label in ("", UNKNOWN):
        return typed_label(typed, own_languages(bench().store))
    if not label:
        raise CorpusError("Type a language's name or its code.")
    return parse_label(label)


@pages.post(_QUEUE)
def answer(queue: str) -> ResponseReturnValue:
    shared = bench()
    seen = request.form.get("seen", "")
    with shared.judging:
        question = _named()
        if question is None:
            shared.refuse("That sentence has left the store, so it was not labelled.")
            return _onward(queue, None)
        try:
            label = _label_given()
            queues.refuse_if_changed(question.label, seen)
        except CorpusError as error:
            shared.refuse(error)
            return _again(queue)
        queues.answer(shared.store, question, label, queue)
        sentence = question.found
        shared.steps[queue].append(
            Step(question.key, sentence.page, question.asked, sentence.sentence.text, label, seen)
        )
    return _onward(queue, question)


@pages.post(f"{_QUEUE}/undo")
def undo(queue: str) -> ResponseReturnValue:
    """Take back the very verdict that the page named, and show its sentence again."""
    shared = bench()
    key = parse_id(request.form["id"])
    with shared.judging:
        steps = shared.steps[queue]
        if places := [place for place, step in enumerate(steps) if step.key == key]:
            step = steps.pop(places[-1])
            try:
                queues.relabel(shared.store, key, step.label, step.earlier)
                if step.removed:
                    give_labels(shared.store, [replace(step.removed, pending=True)])
            except CorpusError as error:
                shared.refuse(error)
        else:
            shared.refuse("That verdict has been undone already.")
    if request.form.get("back", "").startswith("labels"):
        return redirect(str(back_address()), 303)
    return _again(queue)
