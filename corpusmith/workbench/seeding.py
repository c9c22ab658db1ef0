"""Add, list and remove seeds, and start and stop a crawl."""

import time

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from corpusmith.corpus.job import Job
from corpusmith.corpus.remembered import languages_held
from corpusmith.corpus.reports.status import TROUBLE
from corpusmith.errors import CorpusError
from corpusmith.frontier.excluding import excluded_hosts
from corpusmith.frontier.plan import Plan
from corpusmith.frontier.replan import unplan
from corpusmith.frontier.seeds import SEEDS_A_TRANSACTION, add_seeds, remove_seed
from corpusmith.page import Status
from corpusmith.stores.base import first
from corpusmith.stores.rows import HostRow, PageRow
from corpusmith.urls.parsing import redact, resolve, site_of
from corpusmith.workbench.bench import bench
from corpusmith.workbench.choosing import settings_for

pages = Blueprint("seeds", __name__)

_FEW, _MANY = 8, 1000


def _home() -> ResponseReturnValue:
    return redirect(url_for("overview.show"), 303)


@pages.get("/seeds")
def show() -> ResponseReturnValue:
    """Those in trouble come first."""
    rows = bench().store.find(PageRow, {"seed": True}, "-id", 10 * _MANY)
    rows.sort(key=lambda row: row.status not in (*TROUBLE, Status.BLACKLISTED))
    most = _FEW if "few" in request.args else _MANY
    return render_template("seeds.html", seeds=rows[:most], more=max(len(rows) - most, 0))


def _seed(text: str) -> str:
    url = resolve(text if "://" in text else f"https://{text}")
    if not url or ("://" not in text and "." not in text.partition("/")[0].strip(".")):
        raise CorpusError(f"{redact(text)[:100]!r} is not a web address. No seed was added.")
    if "@" in text.split("://")[-1].partition("/")[0]:
        raise CorpusError("A password is never stored, so give that seed to `corpusmith crawl`.")
    return url


@pages.post("/seeds")
def add() -> ResponseReturnValue:
    """A crawl that is running takes them up. Otherwise they wait, unless one is asked for."""
    own, store = bench(), bench().store
    urls = [_seed(word.strip(",;")) for word in request.form.get("seeds", "").split()]
    has_seeds = urls or first(store, HostRow, {"in_scope": True})
    if not has_seeds or len(urls) > SEEDS_A_TRANSACTION:
        raise CorpusError(
            f"Give between 1 and {SEEDS_A_TRANSACTION:,} addresses, one on each line."
        )
    job = None
    if "language" in request.form:
        codes, settings = settings_for(request.form["language"])
        job = Job.resolve(settings, store) if codes != languages_held(store) else None
        if job and bench().is_crawling():
            raise CorpusError("The language cannot change during a crawl. Stop the crawl first.")

    def note() -> list[PageRow]:
        if job:
            job.remember(store, rebuilding=False)
        if urls:
            unplan(store)  # The next crawl places them under its own settings.
        return add_seeds(store, Plan(time.time()), urls)

    if rows := store.transact(note):
        _report(rows)
    if "start" in request.form and not bench().is_crawling():
        own.start_command("crawl")
    return _home()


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
    store, url = bench().store, request.form["url"]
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
