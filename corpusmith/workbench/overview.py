"""What the store holds, how its crawl goes, and its hosts."""

import time
from collections.abc import Mapping
from typing import Any

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from corpusmith.corpus.forget.bans import bans_for, host_named
from corpusmith.corpus.forget.forgetting import forget, pardon
from corpusmith.corpus.labels.precision import estimate_precision
from corpusmith.corpus.read.documents import threads_on
from corpusmith.corpus.read.sentences import count_only_on
from corpusmith.corpus.runs.crawlers import running
from corpusmith.corpus.runs.models import MODEL
from corpusmith.errors import CorpusError
from corpusmith.exports.datasets import publications, with_forgotten_text
from corpusmith.frontier.excluding import excluded_hosts, set_excluded
from corpusmith.language.bundled.measured import cautions
from corpusmith.reports import charts
from corpusmith.reports.audit import richest_hosts, warnings_about
from corpusmith.reports.html_report import funnel, yield_by_host
from corpusmith.reports.status import TROUBLE, status_of
from corpusmith.stores.base import Range, Store, count, first
from corpusmith.stores.rows import BanRow, HostRow, PageRow, TextRow, VersionRow
from corpusmith.values.page import Status
from corpusmith.workbench.bench import bench
from corpusmith.workbench.tasks import BackgroundTask

pages = Blueprint("overview", __name__)

_HOSTS_SHOWN = 15


def _facts() -> dict[str, Any]:
    store = bench().store
    wanted = request.args.get("host", "").strip().lower()
    # The task is looked at first, so that the figures of one that has ended are its last.
    is_ours = bool(bench().running("crawl"))
    is_rebuilding = bool(bench().running("rebuild"))
    status = status_of(store)
    hosts = yield_by_host(store)
    bans = store.select(BanRow, ["host", "target"], {}, "-date")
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
        "is_busy": is_ours or is_rebuilding or bool(status["crawlers"]),
        "crawl": bench().tasks.get("crawl"),
        "is_rebuilding": is_rebuilding,
        "rebuild": bench().tasks.get("rebuild"),
        "forgotten": [host for host, target in bans if host == target],
        "cautions": [] if MODEL in status["settings"] else list(cautions(status["language"])),
        "has_seeds": bool(first(store, HostRow, {"in_scope": True})),
        "is_new": not first(store, TextRow, {}),
    }


def _why_pages_wait(store: Store, status: Mapping[str, Any]) -> str:
    """After a crawl has ended by itself."""
    waiting = status["pages"].get(Status.QUEUED, 0)
    if not waiting:
        return ""
    of_excluded = {"status": Status.QUEUED, "host": status["excluded_hosts"]}
    if count(store, PageRow, of_excluded) == waiting:
        return "The pages that wait are on hosts that you have excluded."
    if first(store, HostRow, {"rest_until": Range(above=time.time())}):
        return "Pages wait because their site did not answer or asked for a pause. Crawl on later."
    return "Pages wait because a limit ended the crawl, or they are to be tried again. Crawl on."


def _outcome_of_the_crawl(store: Store, status: Mapping[str, Any]) -> dict[str, Any]:
    if "crawl" not in bench().tasks or bench().running("crawl"):
        return {}
    seeds = dict(store.totals(PageRow, ["status"], [], {"seed": True}))
    return {
        "seed_count": sum(seeds.values()),
        "failed_seeds": sum(seeds.get(trouble, 0) for trouble in TROUBLE),
        "why_pages_wait": _why_pages_wait(store, status),
    }


def page(refusal: str = "") -> str:
    """`refusal` is of the form for seeds, which then shows again what was typed."""
    facts = _facts()
    store = bench().store
    facts["outcome"] = _outcome_of_the_crawl(store, facts["status"])
    facts["stale"] = with_forgotten_text(store)
    return render_template("overview.html", refusal=refusal, **facts)


@pages.get("/")
def show() -> ResponseReturnValue:
    return page()


@pages.get("/warnings")
def warnings() -> ResponseReturnValue:
    store = bench().store
    by_host = warnings_about(store, richest_hosts(store, _HOSTS_SHOWN))
    return render_template("warnings.html", warnings=by_host)


@pages.get("/charts")
def drawn() -> ResponseReturnValue:
    store = bench().store
    return render_template(
        "charts.html", growth=charts.growth(store)[0], spread=charts.probabilities(store)
    )


def _back(notice: str) -> ResponseReturnValue:
    bench().tell(notice)
    return redirect(url_for(".show"), 303)


@pages.post("/exclude")
def exclude() -> ResponseReturnValue:
    host = host_named(request.form["host"])
    is_excluded = "undo" not in request.form
    set_excluded(bench().store, host, is_excluded)
    if is_excluded:
        return _back(f"Nothing more is fetched from {host}. What it gave stays.")
    return _back(f"{host} may be fetched again.")


@pages.get("/forget")
def ask_to_forget() -> ResponseReturnValue:
    store = bench().store
    host = host_named(request.args["host"])
    page_count = count(store, PageRow, {"host": host, "crawl_date": Range()})
    sentences = count_only_on(store, host)
    documents = count(store, VersionRow, {"thread": threads_on(host)})
    return render_template(
        "forget.html",
        host=host,
        pages=page_count,
        sentences=sentences,
        documents=documents,
        datasets=[dataset for dataset in publications(store) if dataset.may_hold(host)],
    )


@pages.post("/forget")
def forget_host() -> ResponseReturnValue:
    shared = bench()
    host = host_named(request.form["host"])
    if request.form.get("confirmed") != host:
        return redirect(url_for(".ask_to_forget", host=host), 303)

    def work(store: Store, task: BackgroundTask) -> None:
        try:
            counts = forget(store, bans_for(store, host))[host].counts
        except CorpusError as error:
            shared.refuse(error)
        else:
            shared.tell(
                f"{host} is forgotten. Pages removed: {counts['page']:,}. "
                f"Sentences removed: {counts['sentence']:,}."
            )

    # These quote its sentences, or count them.
    shared.steps.clear()
    for name in ("teach", "publish", *([] if shared.running("crawl") else ["crawl"])):
        shared.tasks.pop(name, None)
    shared.start("forget", work)
    return redirect(url_for(".show"), 303)


@pages.post("/allow")
def allow() -> ResponseReturnValue:
    store = bench().store
    host = host_named(request.form["host"])
    if running(store) or bench().running("crawl"):
        raise CorpusError("A host cannot be allowed again during a crawl. Stop the crawl first.")
    pardon(store, bans_for(store, host))
    if host in excluded_hosts(store):
        return _back(f"{host} is allowed again, but still excluded. Include it to have it fetched.")
    if not first(store, PageRow, {"host": host, "seed": True}):
        return _back(f"{host} is allowed again. It has no seed, so add one to have it fetched.")
    return _back(f"{host} is allowed again, and the next crawl fetches it anew.")
