"""Keep what each host's pages teach, and find the pages that were read before that was known."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from corpusmith.stores.base import Range, Store, Where, first
from corpusmith.stores.rows import PageRow, TemplateRow
from corpusmith.values.layouts import Findings, SiteKnowledge, Votes

TEXT_EXTRACTOR = "text"
_A_BATCH = 50


def knowledge_of(store: Store, host: str) -> SiteKnowledge:
    row = first(store, TemplateRow, {"host": host})
    return Votes.load(row.votes).knowledge if row else SiteKnowledge()


def learn(store: Store, pages: Sequence[tuple[PageRow, Findings]]) -> dict[str, SiteKnowledge]:
    """Count the pages' votes, and note in their rows what they lack. Return the knowledge."""
    by_host = defaultdict[str, list[tuple[PageRow, Findings]]](list)
    for row, findings in pages:
        row.read_with = findings.read_with
        row.has_open_dates = findings.has_open_dates
        row.kind = findings.kind.value
        row.layout = findings.layout
        row.disagreement = findings.disagreement
        by_host[row.host].append((row, findings))
    stored = {row.host: row for row in store.find(TemplateRow, {"host": list(by_host)})}
    knowledge = {}
    changed = []
    for host, of_the_host in by_host.items():
        before = stored.get(host) or TemplateRow(host)
        knowledge[host], after = _with_votes(before, of_the_host)
        if after != before:
            changed.append(after)
    store.put(changed)
    return knowledge


def _with_votes(
    row: TemplateRow, pages: Sequence[tuple[PageRow, Findings]]
) -> tuple[SiteKnowledge, TemplateRow]:
    votes = Votes.load(row.votes)
    before = votes.knowledge
    for _, findings in pages:
        votes.add(findings)
    now = votes.knowledge
    if now != before or any(is_behind(page, now) for page, _ in pages):
        return now, replace(row, votes=votes.dump(), is_applied=False)
    teaches = any(findings.teaches for _, findings in pages)
    return now, replace(row, votes=votes.dump()) if teaches else row


def is_behind(row: PageRow, site: SiteKnowledge) -> bool:
    lacks_a_layout = bool(site.layout.boxes or site.signatures) and row.read_with not in (
        None,
        site.fingerprint,
    )
    return lacks_a_layout or (row.has_open_dates and bool(site.day_first))


def unapplied(store: Store, after: str) -> tuple[str, SiteKnowledge] | None:
    """The next host that may have pages which are behind its knowledge."""
    where: Where = {"host": Range(above=after), "is_applied": False}
    rows = store.find(TemplateRow, where, "host", 1)
    return (rows[0].host, Votes.load(rows[0].votes).knowledge) if rows else None


def read_by_default(store: Store, host: str, after: int) -> list[PageRow]:
    """The next pages that only the default extractor has read, so that nothing else changes."""
    where: Where = {"host": host, "id": Range(above=after), "extractor": TEXT_EXTRACTOR}
    return store.find(PageRow, where, "id", _A_BATCH)


def note_applied(store: Store, host: str, site: SiteKnowledge) -> None:
    if knowledge_of(store, host) == site:
        store.update(TemplateRow, {"host": host}, {"is_applied": True})
