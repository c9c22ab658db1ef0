"""One self-contained HTML page about a corpus."""

import heapq
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from corpusmith.corpus.edit.tallies import one_state, read_tallies
from corpusmith.corpus.labels.overruling import BY_LABEL
from corpusmith.corpus.labels.precision import estimate_precision
from corpusmith.corpus.read.pages import newest_contents
from corpusmith.corpus.read.sentences import Owners
from corpusmith.reports import charts
from corpusmith.reports.audit import warnings_about
from corpusmith.reports.explain import fate_of
from corpusmith.reports.status import status_of
from corpusmith.reports.templates import fill
from corpusmith.stores.base import Range, Store, chunks
from corpusmith.stores.rows import PageRow, SentenceRow
from corpusmith.values.dates import iso
from corpusmith.values.page import JUNK, Status

Sample = tuple[str, str, str]

_SAMPLES = 8
_RULES = {
    "address": "has a web or email address",
    "code": "has markup or code",
    "menu": "looks like a menu",
    "title": "looks like a title",
    "language": "in another language",
    "probability": "language too unsure",
    BY_LABEL: "labelled as another language",
    JUNK: "labelled as junk",
    Status.QUEUED: "waiting to be fetched",
    Status.HELD: "links that were not followed",
    Status.BLACKLISTED: "forgotten, or without text in your language",
    Status.BLOCKED: "not allowed, as by the site's robots.txt",
    Status.SKIPPED: "without text, such as redirects and pictures",
    Status.UNKNOWN_SCHEMA: "not in the form that their extractor expects",
    Status.UNROUTED: "meant for no extractor",
}


def in_words(rule: str) -> str:
    """Why a sentence was dropped, or a page not extracted."""
    return _RULES.get(rule, rule.replace("_", " "))


def report(store: Store) -> str:
    with one_state(store):
        return _report(store, time.time())


def _report(store: Store, now: float) -> str:
    status = status_of(store)
    drawn: list[SentenceRow] = []
    weakest: list[SentenceRow] = []
    for rows in chunks(store, SentenceRow, {}, 5000):
        # The random sample begins at the other end, and its sentences are corrected already.
        drawn = heapq.nlargest(_SAMPLES, drawn + rows, lambda row: row.key)
        weakest = heapq.nsmallest(_SAMPLES // 2, weakest + rows, lambda row: row.probability)
    hosts = yield_by_host(store)
    sentences, words = charts.growth(store)
    figures = {name: status[name] for name in ("sentences", "words", "records", "statements")}
    return fill(
        "report.html.jinja",
        name=Path(store.name).name,
        today=iso(now)[:10],
        status=status,
        figures=figures
        | {"pages handled": sum(pages for _, pages, _ in hosts), "hosts": len(hosts)},
        estimate=estimate_precision(store),
        funnel=funnel(store, status),
        hosts=hosts[:15],
        warnings=warnings_about(store, (host for host, *_ in hosts[:50])),
        charts={
            "sentences": sentences,
            "words": words,
            "probabilities": charts.probabilities(store),
            "health": charts.health(store),
        },
        kept=_samples(store, drawn),
        borderline=_samples(store, weakest) + _near_misses(store),
    )


def yield_by_host(store: Store) -> list[tuple[str, int, int]]:
    """Each host with its pages and the sentences that occur first on them, the richest first."""
    by_page = dict(store.totals(SentenceRow, ["page"], [], {}))
    sentences = Counter[str]()
    for number, host in store.select(PageRow, ["id", "host"], {"id": list(by_page)}):
        sentences[host] += by_page[number]
    pages = store.totals(PageRow, ["host"], [], {"crawl_date": Range()})
    hosts = [(host, count, sentences[host]) for host, count in pages]
    return sorted(hosts, key=lambda host: (-host[2], -host[1], host[0]))


def funnel(store: Store, status: Mapping[str, Any]) -> list[tuple[str, int, bool]]:
    """Each row has a label, a count, and whether it is a step rather than a loss."""
    pages = status["pages"]
    dropped = status["dropped_sentences"]
    kept = read_tallies(store)["kept"]
    rows = [("Pages known", sum(pages.values()), True)]
    rows += [
        (in_words(name), count, False) for name, count in pages.items() if name != Status.EXTRACTED
    ]
    rows.append(("Pages extracted", pages.get(Status.EXTRACTED, 0), True))
    rows.append(("Sentences found", kept + sum(dropped.values()), True))
    rows += [(in_words(rule), count, False) for rule, count in dropped.items()]
    if kept > status["sentences"]:
        rows.append(("repeats", kept - status["sentences"], False))
    return [*rows, ("Distinct sentences kept", status["sentences"], True)]


def _samples(store: Store, rows: Sequence[SentenceRow]) -> list[Sample]:
    kept = Owners(store).of(rows)
    return [
        (sentence.text, f"kept: {sentence.language} {sentence.probability:.2f}", sentence.home.url)
        for sentence in kept
    ]


def _near_misses(store: Store) -> list[Sample]:
    """The sentences of the newest pages that came closest to being kept."""
    misses = [
        (sentence, page)
        for page, content in newest_contents(store, 200).items()
        for sentence in content.rejected
        if sentence.rule in ("language", "probability")
    ]
    closest = heapq.nsmallest(_SAMPLES // 2, misses, lambda miss: abs(miss[0].probability - 0.5))
    urls = dict(store.select(PageRow, ["id", "url"], {"id": [page for _, page in closest]}))
    return [(sentence.text, fate_of(sentence), urls[page]) for sentence, page in closest]
