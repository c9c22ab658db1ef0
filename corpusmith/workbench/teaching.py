"""Train on the labels, show what would change, and rebuild."""

from typing import Any

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from corpusmith.corpus.edit.tallies import sentence_counts
from corpusmith.corpus.runs.crawlers import running
from corpusmith.corpus.runs.models import MODEL
from corpusmith.errors import CorpusError
from corpusmith.review.teaching import FEWEST_LABELS, Lesson, earlier_model, teach
from corpusmith.stores.base import Range, count, recall
from corpusmith.stores.rows import LabelRow, PageRow, SentenceRow
from corpusmith.workbench.bench import Busy, bench

pages = Blueprint("teach", __name__)


def _lesson() -> Lesson | None:
    task = bench().tasks.get("teach")
    return task.result if task else None


@pages.get("/teach")
def show() -> ResponseReturnValue:
    shared = bench()
    store = bench().store
    if task := shared.running("teach"):
        raise Busy("Training, and trying the new model on the corpus", task)
    if task := shared.running("rebuild"):
        done = sum(crawler.pages for crawler in running(store))
        task.report(done / max(count(store, PageRow, {"crawl_date": Range()}), 1))
        raise Busy("Rebuilding the corpus", task)
    lesson = _lesson()
    return render_template(
        "teach.html",
        labels=dict(store.totals(LabelRow, ["label"], [], {})),
        fewest=FEWEST_LABELS,
        training=shared.tasks.get("teach"),
        lesson=lesson,
        is_outdated=lesson and not lesson.is_current(store),
        is_unfinished=recall(store, "unfinished_rebuild", False),
        has_a_way_back=earlier_model(store) is not None,
        rebuild=shared.tasks.get("rebuild"),
        **_changes_of_the_rebuild(),
    )


def _changes_of_the_rebuild() -> dict[str, Any]:
    shared = bench()
    store = bench().store
    if "rebuild" not in shared.tasks:
        return {}
    new = {"added": Range(above=shared.before_rebuild.time)}
    added = count(store, SentenceRow, new)
    now = sum(sentence_counts(store).values())
    return {
        "added": added,
        "removed": shared.before_rebuild.sentences + added - now,
        "examples": [text for (text,) in store.select(SentenceRow, ["text"], new, limit=10)],
    }


@pages.post("/teach")
def train() -> ResponseReturnValue:
    shared = bench()
    if not shared.running("rebuild"):
        shared.tasks.pop("rebuild", None)
        shared.start("teach", lambda store, task: teach(store, shared.settings, task.report))
    return redirect(url_for(".show"), 303)


@pages.post("/teach/apply")
def apply() -> ResponseReturnValue:
    shared = bench()
    lesson = _lesson()
    if lesson is None or request.form.get("lesson") != lesson.name:
        raise CorpusError("That model is no longer at hand. Train again.")
    shared.start_rebuild("-s", f"{MODEL}={lesson.save(shared.store)}")
    return redirect(url_for(".show"), 303)


@pages.post("/teach/undo")
def undo() -> ResponseReturnValue:
    model = earlier_model(bench().store)
    if model is None:
        raise CorpusError("The present model was not taught, so there is nothing to go back from.")
    bench().start_rebuild("-s", f"{MODEL}={model}")
    return redirect(url_for(".show"), 303)


@pages.post("/rebuild")
def finish() -> ResponseReturnValue:
    bench().start_rebuild()
    return redirect(url_for(".show"), 303)
