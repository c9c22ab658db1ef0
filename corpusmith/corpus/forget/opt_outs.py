"""An opt-out takes back what the page gave before, in its live version and in its captures."""

import json
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import partial

from corpusmith.corpus.commit.entries import Entry
from corpusmith.corpus.forget.erasing import erase
from corpusmith.corpus.keeping import Keeping
from corpusmith.corpus.sentences import SentenceBook
from corpusmith.extraction.policies import Rule, opt_outs_for
from corpusmith.page import OptOut, Status
from corpusmith.stores.base import Range, Store, Where, chunks, first
from corpusmith.stores.rows import OptOutRow, PageRow, PolicyRow
from corpusmith.urls.parsing import origin_of, site_of, url_hash, url_key

_UNAPPLIED = -1e18
"""The date of a policy that has not yet been applied to all stored pages."""


@dataclass
class Withdrawn:
    kinds: Counter[str] = field(default_factory=Counter)
    """The number of pages by kind of opt-out."""
    sentences: int = 0


def apply_opt_outs(
    store: Store,
    entries: Sequence[Entry],
    honoured: Collection[str],
    book: SentenceBook,
    tallies: Counter[str],
) -> Withdrawn:
    """Keep out every version of a URL up to its latest opt-out, whatever order they come in.

    The result counts only the pages that are not among the entries.
    """
    urls = [url_hash(entry.ticket.row.url) for entry in entries]
    latest = {row.url: row for row in store.find(OptOutRow, {"url": urls}) if row.kind in honoured}
    new: dict[int, OptOutRow] = {}
    earlier: list[Where] = []
    for entry, url in zip(entries, urls, strict=True):
        if opt_out := entry.page.opt_out:
            if url not in latest or latest[url].date < entry.date:
                latest[url] = new[url] = OptOutRow(url, entry.date, *opt_out)
                until = {"crawl_date": Range(at_most=entry.date)}
                earlier += [{"capture_of": url, **until}, {"key": url_key(entry.page.url), **until}]
            earlier.append({"key": entry.ticket.row.key})
    for entry, url in zip(entries, urls, strict=True):
        has_text = entry.content or entry.page.body
        if has_text and (row := latest.get(url)) and entry.date <= row.date:
            entry.page.withdraw(OptOut(row.kind, row.signal))
            entry.discard_output()
            earlier.append({"key": entry.ticket.row.key})
    if not earlier:
        return Withdrawn()
    store.put(list(new.values()))
    found = store.find(PageRow, [{**where, "opt_out": None} for where in earlier])
    rows = {row.id: row for row in found if row.crawl_date is not None}
    pages = [(row, latest[url_hash(row.url)]) for row in rows.values()]
    withdrawn = _withdraw(
        store, [(row, OptOut(o.kind, o.signal)) for row, o in pages], book, tallies
    )
    own = {entry.ticket.row.key for entry in entries}
    withdrawn.kinds -= Counter(opt_out.kind for row, opt_out in pages if row.key in own)
    return withdrawn


def _withdraw(
    store: Store, pages: Sequence[tuple[PageRow, OptOut]], book: SentenceBook, tallies: Counter[str]
) -> Withdrawn:
    if not pages:
        return Withdrawn()
    erased = erase(store, [row.id for row, _ in pages], book, tallies)
    for row, opt_out in pages:
        row.status, row.reason, row.opt_out = Status.SKIPPED, opt_out.reason, opt_out.kind
        row.title, row.gained, row.etag, row.last_modified = "", 0, None, None
        if row.capture_of is None:
            row.digest = None
    store.put([row for row, _ in pages])
    return Withdrawn(Counter(opt_out.kind for _, opt_out in pages), erased.counts["sentence"])


def stored_rules(store: Store, origin: str) -> list[Rule]:
    rows = store.find(PolicyRow, {"origin": origin})
    return [Rule(*rule) for row in rows for rule in json.loads(row.rules)]


def note_policy(
    store: Store, origin: str, file: str, date: float, rules: Sequence[Rule], keeping: Keeping
) -> Withdrawn:
    """Keep a site's newest policy file, and withdraw the stored pages that it covers."""
    known = first(store, PolicyRow, {"origin": origin, "file": file})
    row, total = PolicyRow(origin, file, date, json.dumps(rules)), Withdrawn()
    if (known and known.date > date) or not (known or rules):
        return total
    if rules and (known is None or known.rules != row.rules or known.date == _UNAPPLIED):
        store.transact(lambda: store.put([PolicyRow(origin, file, _UNAPPLIED, row.rules)]))
        for batch in chunks(store, PageRow, {"host": site_of(origin), "opt_out": None}, 100):
            ids = [page.id for page in batch if origin_of(page.url) == origin and page.crawl_date]
            withdrawn = store.transact(partial(_apply_policy, store, ids, rules, keeping))
            total.kinds += withdrawn.kinds
            total.sentences += withdrawn.sentences
    store.transact(lambda: store.put([row]))
    return total


def _apply_policy(
    store: Store, ids: list[int], rules: Sequence[Rule], keeping: Keeping
) -> Withdrawn:
    pages = []
    for row in store.find(PageRow, {"id": ids}):
        kinds = set(keeping.opt_outs) - ({"tdm"} if row.tdm_allowed else set())
        covering = [opt_out for opt_out in opt_outs_for(row.url, rules) if opt_out.kind in kinds]
        if covering and not (row.listing or row.redirects_to):
            pages.append((row, covering[0]))
    tallies = Counter[str]()
    book = SentenceBook(store, tallies, keeping.boilerplate_pages)
    withdrawn = _withdraw(store, pages, book, tallies)
    book.close()
    return withdrawn
