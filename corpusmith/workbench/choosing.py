"""Choose the language that the corpus keeps."""

import re
from functools import cache

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from scrapy.settings import Settings

from corpusmith.config.parts import build_part
from corpusmith.corpus.edit.tallies import sentence_counts
from corpusmith.corpus.runs.job import Job
from corpusmith.corpus.runs.remembered import languages_held
from corpusmith.errors import CorpusError
from corpusmith.language.bundled.catalogue import catalogue
from corpusmith.language.codes import language_codes
from corpusmith.language.wanted import Wanted
from corpusmith.workbench import wording
from corpusmith.workbench.bench import bench

pages = Blueprint("language", __name__)

_CHOICE = re.compile(r"(?:[^,()]|\([^()]*\))*\(([\w-]+)\)(?=\s*(?:,|$))")


@cache
def choices() -> list[tuple[str, str]]:
    """Each language as it stands in the field, and how well it is found."""
    return sorted(
        (choice(code), verdict.partition(",")[0]) for code, *_, verdict, _, _ in catalogue()
    )


def choice(code: str) -> str:
    return f"{wording.language(code).replace(',', '')} ({code})"


def settings_for(typed: str) -> tuple[list[str], Settings]:
    """The languages that a field names, if the store's detector knows them."""
    codes = language_codes(_CHOICE.sub(r"\1", typed))
    settings = bench().settings.copy()
    settings.set("CORPUS_LANGUAGE", codes or "all", "cmdline")
    if codes != languages_held(bench().store):
        applied = settings.copy()
        Job.resolve(applied, bench().store, rebuilding=True).apply(applied, False)
        Wanted(codes).check(build_part(applied, "CORPUS_LANGUAGE_DETECTOR", "detect", "languages"))
    return codes, settings


@pages.get("/language")
def show() -> ResponseReturnValue:
    """With a language, it asks whether to rebuild for that."""
    store = bench().store
    typed = request.args.get("language")
    try:
        codes = None if typed is None else settings_for(typed)[0]
    except CorpusError as error:
        bench().refuse(error)
        return render_template("language.html", held=[], codes=None), 400
    counts = sentence_counts(store).items()
    lost = sum(count for label, count in counts if not Wanted(codes or []).takes(label))
    return render_template("language.html", held=languages_held(store), codes=codes, lost=lost)


@pages.post("/language")
def change() -> ResponseReturnValue:
    codes, _ = settings_for(request.form["language"])
    bench().start_rebuild("--language", ",".join(codes) or "all")
    return redirect(url_for("overview.show"), 303)
