"""Add, list and remove seeds, and start and stop a crawl."""

import time

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from corpusmith.corpus.runs.job import Job
from corpusmith.corpus.runs.remembered import languages_held
from corpusmith.errors import CorpusError
from corpusmith.frontier.excluding import excluded_hosts
from corpusmith.frontier.plan import Plan
from corpusmith.frontier.replan import unplan
from corpusmith.frontier.seeds import SEEDS_A_TRANSACTION, add_seeds, remove_seed
from corpusmith.reports.status import TROUBLE
from corpusmith.sources.seeds import pasted_seeds
from corpusmith.stores.base import first
from corpusmith.stores.rows import HostRow, PageRow
from corpusmith.urls.parsing import site_of
from corpusmith.values.page import Status
from corpusmith.workbench import overview
from corpusmith.workbench.bench import bench
from corpusmith.workbench.choosing import settings_for

pages = Blueprint("seeds", __name__)

_FEW = 8
_MANY = 1000


def _home() -> ResponseReturnValue:
    return redirect(url_for("overview.show"), 303)


@pages.get("/seeds")
def show() -> ResponseReturnValue:
    """Those in trouble come first."""
    rows = bench().store.find(PageRow, {"seed": True}, "-id", 10 * _MANY)
    rows.sort(key=lambda row: row.status not in (*TROUBLE, Status.BLACKLISTED))
    most = _FEW if "few" in request.args else _MANY
    return render_template(
        "seeds.html",
        seeds=rows[:most],
        more=max(len(rows) - most, 0),
        is_crawling=bench().is_crawling(),
        excluded=excluded_hosts(bench().store),
    )


@pages.post("/seeds")
def add() -> ResponseReturnValue:
    """A crawl that is running takes them up. Otherwise they wait, unless one is asked for."""
    try:
        rows = _add(pasted_seeds(request.form.get("seeds", "")))
    except CorpusError as error:
        return overview.page(refusal=f"{error}\nNo seed was added."), 400
    if rows:
        _report(rows)
    if "start" in request.form and not bench().is_crawling():
        bench().start_command("crawl")
    return _home()


def _add(urls: list[str]) -> list[PageRow]:
    store = bench().store
    has_seeds = urls or first(store, HostRow, {"in_scope": True})
    if not has_seeds or len(urls) > SEEDS_A_TRANSACTION:
        raise CorpusError(
            f"Give between 1 and {SEEDS_A_TRANSACTION:,} addresses, one on each line."
        )
    job = _job_with_a_new_language()

    def note() -> list[PageRow]:
        if job:
            job.remember(store, rebuilding=False)
        if urls:
            unplan(store)  # The next crawl places them under its own settings.
        return add_seeds(store, Plan(time.time()), urls)

    return store.transact(note)


def _job_with_a_new_language() -> Job | None:
    if "language" not in request.form:
        return None
    codes, settings = settings_for(request.form["language"])
    if codes == languages_held(bench().store):
        return None
    if bench().is_crawling():
        raise CorpusError("The language cannot change during a crawl. Stop the crawl first.")
    return Job.resolve(settings, bench().store)


def _report(rows: list[PageRow]) -> None:
    excluded = set(excluded_hosts(bench().store))
    faults = [f"{row.url} is forgotten." for row in rows if row.status == Status.BLACKLISTED]
    faults += [
        f"{row.url} waits until you include its host."
        for row in rows
        if site_of(row.url) in excluded
    ]
    if faults:
        bench().refuse("\n".join(faults[:_FEW]))
    elif known := sum(row.status != Status.QUEUED for row in rows):
        bench().tell(f"Seeds added: {len(rows) - known:,}. Fetched already: {known:,}.")


@pages.post("/seeds/remove")
def remove() -> ResponseReturnValue:
    store = bench().store
    url = request.form["url"]
    if bench().is_crawling():
        raise CorpusError("A seed cannot be removed during a crawl. Stop it, or exclude the host.")
    store.transact(lambda: remove_seed(store, url))
    bench().tasks.pop("crawl", None)  # Its complaint may be about this seed.
    bench().tell(f"{url} is no longer a seed. What it gave stays.")
    return _home()


@pages.post("/stop")
def stop() -> ResponseReturnValue:
    if task := bench().running("crawl"):
        task.stop()
    return _home()
