"""The end of a run's summary: what needs attention, and where the store stands."""

from collections.abc import Iterator, Mapping, Sequence

from corpusmith.corpus.edit.tallies import sentence_counts
from corpusmith.corpus.runs.remembered import remembered_values
from corpusmith.frontier.excluding import excluded_hosts
from corpusmith.reports.audit import HostAudit, richest_hosts, warnings_about
from corpusmith.reports.status import TROUBLE, held_patterns, problems
from corpusmith.reports.terminal import UNFINISHED_REBUILD, plural, setting_lines, table
from corpusmith.stores.base import Range, Store, count, first, recall
from corpusmith.stores.rows import HostRow, PageRow
from corpusmith.values.dates import iso
from corpusmith.values.page import Status

_HOSTS_AUDITED = 10
_WARNINGS_SHOWN = 5


def audit_lines(hosts: Sequence[HostAudit]) -> Iterator[str]:
    rows = (
        [
            audited["host"],
            f"{audited['documents']:,}",
            f"{audited['with_author']:.0%}",
            f"{audited['with_date']:.0%}",
            str(len(audited["warnings"]) or "none"),
        ]
        for audited in hosts
    )
    header = ["Host", "Documents", "With an author", "With a date", "Warnings"]
    yield from table(header, rows) if hosts else ["The store holds no documents."]
    for host in hosts:
        yield from _how_it_was_read(host)
        for warning in host["warnings"]:
            yield ""
            yield f"{host['host']}: {warning['message']}"
            yield from (f"  For example {url}" for url in warning["examples"])
            yield f"  {warning['advice']}"


def _how_it_was_read(host: HostAudit) -> Iterator[str]:
    def counted(counts: Mapping[str, int]) -> str:
        return ", ".join(f"{name} ({count:,})" for name, count in counts.items()) or "none"

    yield ""
    yield host["host"]
    yield f"  Read by: {counted(host['read_by'])}"
    yield f"  Commonest authors: {counted(host['authors'])}"
    for example in host["examples"]:
        yield f"  {example['url']}"
        byline = f"{example['author'] or 'No author'}, {example['published'] or 'no date'}"
        yield f"    {byline}: {example['text']}"


def closing_lines(store: Store, pages: Mapping[str, int], live: bool) -> Iterator[str]:
    """`pages` counts the statuses that this run gave."""
    yield from _troubles(store, pages)
    yield from _what_the_store_remembers(store)
    if live:
        yield from _what_is_not_fetched(store, fetched_nothing=not pages)
    yield _totals(store)


def _troubles(store: Store, pages: Mapping[str, int]) -> Iterator[str]:
    richest = richest_hosts(store, _HOSTS_AUDITED) if Status.EXTRACTED in pages else []
    warnings = warnings_about(store, richest)
    for name, warning in warnings[:_WARNINGS_SHOWN]:
        yield f"  Warning for {name}: {warning['message']} ({warning['examples'][0]})"
    if warnings:
        yield "  `corpusmith audit` says what to do, and checks every host."
    for status in TROUBLE:
        if status in pages:
            for problem in problems(store, status)[:1]:
                yield f"  Most often {status}: {problem['reason']} ({problem['example']})"


def _what_the_store_remembers(store: Store) -> Iterator[str]:
    if config := recall(store, "job", {}).get("config"):
        yield f"  Config: {config}"
    if settings := setting_lines(remembered_values(store)):
        yield f"  Settings that the store remembers: {' '.join(settings)}"
    if recall(store, "unfinished_rebuild"):
        yield f"  {UNFINISHED_REBUILD}"


def _what_is_not_fetched(store: Store, fetched_nothing: bool) -> Iterator[str]:
    if patterns := held_patterns(store):
        yield f"  Patterns held because they give nothing: {'  '.join(patterns[:10])}"
    if excluded := excluded_hosts(store):
        yield f"  Excluded hosts: {', '.join(excluded[:10])} (see `corpusmith exclude`)"
    open_hosts = {"due": Range(), "excluded": False}
    if fetched_nothing and (host := first(store, HostRow, open_hosts, "due")):
        when = iso(max(host.due or 0, host.rest_until))
        yield f"  Nothing is due before {when}. -s CORPUS_REVISIT_DAYS=0 fetches all pages again."


def _totals(store: Store) -> str:
    total = sum(sentence_counts(store).values())
    waiting = {
        status: count(store, PageRow, {"status": status}) for status in (Status.QUEUED, Status.HELD)
    }
    rest = "".join(
        f", {plural(number, 'URL')} {status}" for status, number in waiting.items() if number
    )
    return f"{store.name} holds {plural(total, 'sentence')}{rest}."
