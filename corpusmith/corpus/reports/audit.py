"""Signs that a site's pages were cut wrongly, found in the documents that they gave."""

import heapq
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import TypedDict

from corpusmith.corpus.read.documents import threads_on
from corpusmith.corpus.reports.symptoms import SYMPTOMS, Symptom
from corpusmith.stores.base import Range, Store, count
from corpusmith.stores.rows import PageRow, VersionRow
from corpusmith.stores.versions import Version

SAMPLE = 2000
"""Of each host's documents, thread by thread."""
_QUICK_SAMPLE = 500
"""For the warnings that come with something else, such as a crawl's summary."""
_EXAMPLES, _FEWEST = 3, 3


class Finding(TypedDict):
    kind: str
    message: str
    documents: int
    examples: list[str]
    advice: str


class HostAudit(TypedDict):
    host: str
    documents: int
    with_author: float
    with_date: float
    warnings: list[Finding]


def audit(store: Store, hosts: Iterable[str] | None = None, most: int = SAMPLE) -> list[HostAudit]:
    """Of these hosts or of all, the one with the most documents first."""
    found = (_audit_of(store, host, most) for host in (_hosts(store) if hosts is None else hosts))
    return sorted(filter(None, found), key=lambda each: (-each["documents"], each["host"]))


def warnings_about(store: Store, hosts: Iterable[str]) -> list[tuple[str, Finding]]:
    audits = audit(store, hosts, _QUICK_SAMPLE)
    return [(each["host"], warning) for each in audits for warning in each["warnings"]]


def richest_hosts(store: Store, most: int) -> list[str]:
    hosts = store.totals(VersionRow, ["host"], [], {"home_of": Range()})
    return [host for host, _ in heapq.nlargest(most, hosts, lambda each: each[::-1])]


def _hosts(store: Store) -> Iterator[str]:
    after = ""
    while rows := store.select(VersionRow, ["thread"], {"thread": Range(above=after)}, "thread", 1):
        yield (host := rows[0][0].partition(" ")[0])
        after = f"{host}!"


def _audit_of(store: Store, host: str, most: int) -> HostAudit | None:
    where = {"thread": threads_on(host)}
    if not (total := count(store, VersionRow, where)):
        return None
    sample = [Version.of(row) for row in store.find(VersionRow, where, "thread", most)]
    untitled = [each.row for each in sample if each.row.author and not each.row.title]
    titles = dict(store.select(PageRow, ["id", "title"], {"id": list({r.page for r in untitled})}))
    for row in untitled:
        row.title = titles.get(row.page)
    with_author, with_date = (
        count(store, VersionRow, where | {name: Range()}) / total
        for name in ("author", "published")
    )
    warnings = [found for symptom in SYMPTOMS if (found := _finding(symptom, sample, total))]
    return {
        "host": host,
        "documents": total,
        "with_author": with_author,
        "with_date": with_date,
        "warnings": warnings,
    }


def _finding(symptom: Symptom, sample: Sequence[Version], total: int) -> Finding | None:
    affected = symptom.find(sample)
    if len(affected) < max(_FEWEST, symptom.least_share * len(sample)):
        return None
    pages = Counter(version.row.url for version in affected)
    of = "documents" if len(sample) >= total else "sampled documents"
    return {
        "kind": symptom.kind,
        "message": f"{len(affected):,} of {len(sample):,} {of} {symptom.message}.",
        "documents": len(affected),
        "examples": [url for url, _ in pages.most_common(_EXAMPLES)],
        "advice": symptom.advice,
    }
