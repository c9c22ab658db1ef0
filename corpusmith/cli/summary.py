"""The end of a run's summary: what needs attention, and where the store stands."""

from collections.abc import Iterator, Mapping

from corpusmith.cli.options import plural
from corpusmith.cli.terminal import UNFINISHED_REBUILD, setting_lines
from corpusmith.corpus.remembered import remembered_values
from corpusmith.corpus.reports.status import TROUBLE, held_patterns, problems
from corpusmith.corpus.tallies import sentence_counts
from corpusmith.dates import iso
from corpusmith.frontier.excluding import excluded_hosts
from corpusmith.page import Status
from corpusmith.stores.base import Range, Store, count, first
from corpusmith.stores.notes import recall
from corpusmith.stores.rows import HostRow, PageRow


def closing_lines(store: Store, pages: Mapping[str, int], live: bool) -> Iterator[str]:
    """`pages` counts the statuses that this run gave."""
    for status in (status for status in TROUBLE if status in pages):
        for problem in problems(store, status)[:1]:
            yield f"  Most often {status}: {problem['reason']} ({problem['example']})"
    if config := recall(store, "job", {}).get("config"):
        yield f"  Config: {config}"
    if settings := setting_lines(remembered_values(store)):
        yield f"  Settings that the store remembers: {' '.join(settings)}"
    if recall(store, "unfinished_rebuild"):
        yield f"  {UNFINISHED_REBUILD}"
    if live and (patterns := held_patterns(store)):
        yield f"  Patterns held because they give nothing: {'  '.join(patterns[:10])}"
    if live and (excluded := excluded_hosts(store)):
        yield f"  Excluded hosts: {', '.join(excluded[:10])} (see `corpusmith exclude`)"
    open_hosts = {"due": Range(), "excluded": False}
    if live and not pages and (host := first(store, HostRow, open_hosts, "due")):
        when = iso(max(host.due or 0, host.rest_until))
        yield f"  Nothing is due before {when}. -s CORPUS_REVISIT_DAYS=0 fetches all pages again."
    total = sum(sentence_counts(store).values())
    waiting = {
        status: count(store, PageRow, {"status": status}) for status in (Status.QUEUED, Status.HELD)
    }
    rest = "".join(
        f", {plural(number, 'URL')} {status}" for status, number in waiting.items() if number
    )
    yield f"{store.name} holds {plural(total, 'sentence')}{rest}."
