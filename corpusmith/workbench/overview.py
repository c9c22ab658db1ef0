"""What the store holds, the running crawl, seeds and hosts."""

import time
from typing import Any

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from corpusmith.corpus.crawlers import running
from corpusmith.corpus.forget.bans import bans_for, host_named
from corpusmith.corpus.forget.forgetting import forget
from corpusmith.corpus.job import Job
from corpusmith.corpus.labels.precision import estimate_precision
from corpusmith.corpus.read.documents import threads_on
from corpusmith.corpus.reports.audit import richest_hosts, warnings_about
from corpusmith.corpus.reports.status import status_of
from corpusmith.errors import CorpusError
from corpusmith.exports import charts
from corpusmith.exports.report import funnel, yield_by_host
from corpusmith.frontier.excluding import excluded_hosts, set_excluded
from corpusmith.frontier.plan import Plan
from corpusmith.frontier.replan import unplan
from corpusmith.frontier.seeds import SEEDS_A_TRANSACTION, add_seeds
from corpusmith.language.codes import language_codes
from corpusmith.page import Status
from corpusmith.stores.base import Range, Store, count, first
from corpusmith.stores.rows import HostRow, PageRow, TextRow, VersionRow
from corpusmith.urls.parsing import redact, resolve, site_of
from corpusmith.workbench.bench import bench
from corpusmith.workbench.tasks import Task

pages = Blueprint("overview", __name__)

_HOSTS_SHOWN = 15


def _facts() -> dict[str, Any]:
    store, wanted = bench().store, request.args.get("host", "").strip().lower()
    # The task is looked at first, so that the figures of one that has ended are its last.
    is_ours = bool(bench().running("crawl"))
    status, hosts = status_of(store), yield_by_host(store)
    known = {host for host, _, _ in hosts}
    rows = [*((host, 0, 0) for host in status["excluded_hosts"] if host not in known), *hosts]
    rows = [row for row in rows if wanted in row[0]]
    return {
        "status": status,
        "estimate": estimate_precision(store),
        "funnel": funnel(store, status),
        "host_count": len(hosts),
        "hosts": rows[:_HOSTS_SHOWN],
        "more_hosts": max(len(rows) - _HOSTS_SHOWN, 0),
        "is_ours": is_ours,
        "is_busy": is_ours or bool(status["crawlers"]),
        "crawl": bench().tasks.get("crawl"),
        "has_seeds": bool(first(store, HostRow, {"in_scope": True})),
        "is_new": not first(store, TextRow, {}),
    }


@pages.get("/")
def show() -> ResponseReturnValue:
    return render_template("overview.html", **_facts())


@pages.get("/warnings")
def warnings() -> ResponseReturnValue:
    store = bench().store
    found = warnings_about(store, richest_hosts(store, _HOSTS_SHOWN))
    return render_template("warnings.html", warnings=found)


@pages.get("/charts")
def drawn() -> ResponseReturnValue:
    store = bench().store
    return render_template(
        "charts.html", growth=charts.growth(store)[0], spread=charts.probabilities(store)
    )


def _back(notice: str = "") -> ResponseReturnValue:
    bench().notice = notice
    return redirect(url_for(".show"), 303)


def _seed(text: str) -> str:
    url = resolve(text if "://" in text else f"https://{text}")
    if not url or ("://" not in text and "." not in text):
        raise CorpusError(f"{redact(text)[:100]!r} is not a web address. No seed was added.")
    if "@" in text.split("://")[-1].partition("/")[0]:
        raise CorpusError("A password is never stored, so give that seed to `corpusmith crawl`.")
    return url


@pages.post("/seeds")
def seeds() -> ResponseReturnValue:
    """A crawl that is running takes them up. Otherwise they wait, unless one is asked for."""
    store = bench().store
    urls = [_seed(word.strip(",;")) for word in request.form.get("seeds", "").split()]
    languages = language_codes(request.form.get("language", ""))
    if not 0 < len(urls) <= SEEDS_A_TRANSACTION:
        raise CorpusError(
            f"Give between 1 and {SEEDS_A_TRANSACTION:,} addresses, one on each line."
        )

    def add() -> list[PageRow]:
        if languages:
            settings = bench().settings.copy()
            settings.set("CORPUS_LANGUAGE", languages, "cmdline")
            Job.resolve(settings, store).remember(store, rebuilding=False)
        unplan(store)  # The next crawl places them under its own settings.
        return add_seeds(store, Plan(time.time()), urls)

    queued = sum(row.status == Status.QUEUED for row in store.transact(add))
    if "start" in request.form:
        _start_crawl(store)
    rest = " The others are fetched already, or forgotten." if queued < len(set(urls)) else ""
    if excluded := set(map(site_of, urls)) & set(excluded_hosts(store)):
        rest += f" Those on {', '.join(sorted(excluded))} wait until you include the host again."
    return _back(f"Queued {queued:,} of {len(set(urls)):,} seeds.{rest}")


def _start_crawl(store: Store) -> None:
    if not (running(store) or bench().running("rebuild")):
        bench().start_command("crawl")


@pages.post("/crawl")
def crawl() -> ResponseReturnValue:
    if "stop" not in request.form:
        _start_crawl(bench().store)
    elif task := bench().running("crawl"):
        task.stop()
    return _back()


@pages.post("/exclude")
def exclude() -> ResponseReturnValue:
    host, is_excluded = host_named(request.form["host"]), "undo" not in request.form
    set_excluded(bench().store, host, is_excluded)
    if is_excluded:
        return _back(f"Nothing more is fetched from {host}. What it gave stays.")
    return _back(f"{host} may be fetched again.")


@pages.get("/forget")
def ask_to_forget() -> ResponseReturnValue:
    store, host = bench().store, host_named(request.args["host"])
    totals = store.totals(PageRow, [], ["gained"], {"host": host, "crawl_date": Range()})
    page_count, sentences = totals[0] if totals else (0, 0)
    documents = count(store, VersionRow, {"thread": threads_on(host)})
    return render_template(
        "forget.html", host=host, pages=page_count, sentences=sentences, documents=documents
    )


@pages.post("/forget")
def forget_host() -> ResponseReturnValue:
    own, host = bench(), host_named(request.form["host"])
    if request.form.get("confirmed") != host:
        return redirect(url_for(".ask_to_forget", host=host), 303)

    def work(store: Store, task: Task) -> None:
        try:
            counts = forget(store, bans_for(store, host))[host].counts
        except CorpusError as error:
            own.notice = str(error)
        else:
            own.notice = (
                f"{host} is forgotten. Pages removed: {counts['page']:,}. "
                f"Sentences removed: {counts['sentence']:,}."
            )

    own.tasks.pop("teach", None)  # Its result quotes sentences.
    own.start("forget", work)
    return redirect(url_for(".show"), 303)
