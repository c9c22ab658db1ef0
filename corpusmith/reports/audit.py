"""How each site was read, and signs in its documents that it was read wrongly."""

import heapq
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import TypedDict

from corpusmith.corpus.commit.site_knowledge import TEXT_EXTRACTOR
from corpusmith.corpus.read.documents import threads_on
from corpusmith.reports.symptoms import HOW_TO_MEND, SYMPTOMS, Sample, Symptom
from corpusmith.stores.base import Range, Store, count
from corpusmith.stores.rows import PageRow, VersionRow
from corpusmith.stores.versions import Version

SAMPLE = 2000
"""Of each host's documents, thread by thread."""
_QUICK_SAMPLE = 500
"""For the warnings that come with something else, such as a crawl's summary."""
_EXAMPLES = 3
_FEWEST = 3
_AUTHORS_SHOWN = 5
_LONGEST_EXAMPLE = 100


class Finding(TypedDict):
    """One warning about a host."""

    kind: str
    message: str
    documents: int
    examples: list[str]
    advice: str


class ExampleDocument(TypedDict):
    """A document for the user to check against its page."""

    url: str
    author: str | None
    published: str | None
    text: str
    """Its beginning."""


class HostAudit(TypedDict):
    """What `audit` says about one host. The counts in it are of the sampled documents."""

    host: str
    documents: int
    with_author: float
    with_date: float
    read_by: dict[str, int]
    authors: dict[str, int]
    examples: list[ExampleDocument]
    warnings: list[Finding]


def audit(store: Store, hosts: Iterable[str] | None = None, most: int = SAMPLE) -> list[HostAudit]:
    """Of these hosts or of all, the one with the most documents first."""
    audits = (_audit_of(store, host, most) for host in (_hosts(store) if hosts is None else hosts))
    return sorted(
        filter(None, audits), key=lambda host_audit: (-host_audit["documents"], host_audit["host"])
    )


def warnings_about(store: Store, hosts: Iterable[str]) -> list[tuple[str, Finding]]:
    audits = audit(store, hosts, _QUICK_SAMPLE)
    return [(audit["host"], warning) for audit in audits for warning in audit["warnings"]]


def richest_hosts(store: Store, most: int) -> list[str]:
    hosts = store.totals(VersionRow, ["host"], [], {"home_of": Range()})
    return [host for host, _ in heapq.nlargest(most, hosts, lambda pair: pair[::-1])]


def _hosts(store: Store) -> Iterator[str]:
    after = ""
    while rows := store.select(VersionRow, ["thread"], {"thread": Range(above=after)}, "thread", 1):
        host = rows[0][0].partition(" ")[0]
        yield host
        after = f"{host}!"


def _audit_of(store: Store, host: str, most: int) -> HostAudit | None:
    where = {"thread": threads_on(host)}
    total = count(store, VersionRow, where)
    if not total:
        return None
    versions = [Version.of(row) for row in store.find(VersionRow, where, "thread", most)]
    pages = store.find(PageRow, {"id": list({version.row.page for version in versions})})
    sample = Sample(versions, {page.id: page for page in pages})
    with_author, with_date = (
        count(store, VersionRow, where | {name: Range()}) / total
        for name in ("author", "published")
    )
    warnings = list(filter(None, (_finding(symptom, sample, total) for symptom in SYMPTOMS)))
    authors = Counter(filter(None, (version.row.author for version in versions)))
    return {
        "host": host,
        "documents": total,
        "with_author": with_author,
        "with_date": with_date,
        "read_by": dict(
            Counter(_reader_of(sample.page_of(version)) for version in versions).most_common()
        ),
        "authors": dict(authors.most_common(_AUTHORS_SHOWN)),
        "examples": list(map(_example, versions[:: len(versions) // _EXAMPLES or 1][:_EXAMPLES])),
        "warnings": warnings,
    }


def _reader_of(page: PageRow) -> str:
    """A layout's name, "guessed", or the extractors that took the page."""
    return page.layout if page.layout and page.extractor == TEXT_EXTRACTOR else page.extractor


def _example(version: Version) -> ExampleDocument:
    row = version.row
    text = version.text.partition("\n")[0][:_LONGEST_EXAMPLE]
    return {"url": row.url, "author": row.author, "published": row.published, "text": text}


def _finding(symptom: Symptom, whole: Sample, total: int) -> Finding | None:
    affected = symptom.find(whole)
    sample = whole.documents
    if len(affected) < max(_FEWEST, symptom.least_share * len(sample)):
        return None
    pages = Counter(version.row.url for version in affected)
    of = "documents" if len(sample) >= total else "sampled documents"
    return {
        "kind": symptom.kind,
        "message": f"{len(affected):,} of {len(sample):,} {of} {symptom.message}.",
        "documents": len(affected),
        "examples": [url for url, _ in pages.most_common(_EXAMPLES)],
        "advice": f"{symptom.advice} {HOW_TO_MEND}",
    }
