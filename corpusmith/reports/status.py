"""A store at a glance."""

import time
from collections import Counter
from dataclasses import asdict
from typing import Any

from corpusmith.corpus.edit.tallies import read_tallies, under
from corpusmith.corpus.labels.precision import Estimate, estimate_precision
from corpusmith.corpus.runs.crawlers import running
from corpusmith.corpus.runs.first_look import mining_totals
from corpusmith.corpus.runs.remembered import earlier_settings, languages_held, remembered_values
from corpusmith.frontier.excluding import excluded_hosts
from corpusmith.stores.base import Range, Store, count, recall
from corpusmith.stores.rows import HitRow, Hold, LabelRow, LaneRow, PageRow, QueryRow
from corpusmith.values.dates import iso
from corpusmith.values.page import Status

TROUBLE = (Status.FAILED, Status.UNKNOWN_SCHEMA, Status.INVALID, Status.BLOCKED)
_REASONS_READ = 2000


def status_of(store: Store) -> dict[str, Any]:
    tallies = read_tallies(store)
    job = recall(store, "job", {})
    pages = dict(store.totals(PageRow, ["status"], [], {}))
    waiting = store.totals(PageRow, ["wanted"], [], {"status": Status.HELD, "hold": Hold.EXTRACTOR})
    crawlers = running(store)
    estimate = estimate_precision(store)
    languages = under(tallies, "sentences")
    records = under(tallies, "records")
    return {
        "store": store.name,
        "language": languages_held(store),
        "scope": job.get("scope"),
        "config": job.get("config"),
        "settings": remembered_values(store),
        "earlier_settings": earlier_settings(store),
        "opt_outs": opt_out_counts(store),
        "unfinished_rebuild": recall(store, "unfinished_rebuild", False),
        "incomplete_copy": bool(recall(store, "incomplete_copy_of")),
        "mined": mining_totals(store),
        "pages": {str(status): pages[status] for status in Status if status in pages},
        "sentences": sum(languages.values()),
        "sentences_by_language": languages,
        "words": tallies["words"],
        "dropped_sentences": under(tallies, "dropped"),
        "labels": count(store, LabelRow, {}),
        "precision": estimate and _precision(estimate),
        "excluded_hosts": excluded_hosts(store),
        "records": sum(records.values()),
        "records_by_extractor": records,
        "statements": tallies["statements"],
        "problems": [
            problem for status in TROUBLE if status in pages for problem in problems(store, status)
        ],
        "missing_extractors": dict(waiting),
        "held_patterns": held_patterns(store),
        "best_queries": best_queries(store),
        "crawlers": [
            {
                "name": crawler.name,
                "spider": crawler.spider,
                "started": iso(crawler.started),
                "pages": crawler.pages,
                "activity": crawler.activity,
            }
            for crawler in crawlers
        ],
    }


def _precision(estimate: Estimate) -> dict[str, Any]:
    return asdict(estimate) | {"is_current": estimate.is_current, "interval": [*estimate.interval]}


def opt_out_counts(store: Store) -> dict[str, int]:
    """The pages that each kind of opt-out keeps out."""
    return dict(store.totals(PageRow, ["opt_out"], [], {"opt_out": Range()}))


def problems(store: Store, status: Status) -> list[dict[str, Any]]:
    """The commonest reasons among the newest pages of a status, each with one of its pages."""
    rows = store.select(PageRow, ["reason", "url"], {"status": status}, "-id", _REASONS_READ)
    examples = dict(rows)
    commonest = Counter(reason for reason, _ in rows).most_common(3)
    return [
        {"status": str(status), "reason": reason, "pages": n, "example": examples[reason]}
        for reason, n in commonest
    ]


def held_patterns(store: Store) -> list[str]:
    lanes = store.find(LaneRow, {"held_until": Range(above=time.time())}, "-requests", 50)
    return [f"{lane.host}{lane.lane}" for lane in lanes]


def best_queries(store: Store, most: int = 10) -> list[dict[str, Any]]:
    searched = [text for (text,) in store.select(QueryRow, ["text"], {"searched": Range()})]
    hits = store.select(HitRow, ["query", "page"], {})
    gains = dict(store.select(PageRow, ["id", "gained"], {"id": list({page for _, page in hits})}))
    urls = Counter(query for query, _ in hits)
    sentences = Counter(dict.fromkeys(searched, 0))
    for query, page in hits:
        sentences[query] += gains.get(page, 0)
    return [
        {"query": query, "urls": urls[query], "sentences": n}
        for query, n in sentences.most_common(most)
    ]
