"""An opt-out takes back what the page gave before, in its live version and in its captures."""

import json
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import partial

from corpusmith.corpus.commit.entries import Entry
from corpusmith.corpus.editing import Edit, edited
from corpusmith.corpus.forget.redacting import Holdings, erase_pages, revise_pages
from corpusmith.corpus.keeping import Keeping
from corpusmith.extraction.policies import Rule, opt_outs_for
from corpusmith.identity import Rank, address_of_original
from corpusmith.page import OptOut, Status
from corpusmith.stores.base import Range, Store, Where, chunks, first
from corpusmith.stores.rows import OptOutRow, PageRow, PolicyRow, VersionRow
from corpusmith.urls.parsing import origin_of, site_of, url_hash, url_key

_UNAPPLIED = -1e18
"""The date of a policy that has not yet been applied to all stored pages."""


@dataclass
class Withdrawn:
    kinds: Counter[str] = field(default_factory=Counter)
    """The number of pages by kind of opt-out."""
    sentences: int = 0


def apply_opt_outs(
    store: Store, entries: Sequence[Entry], keeping: Keeping, writer: str
) -> Withdrawn:
    """Keep out every version of a URL up to its latest opt-out, whatever order they come in.

    The result counts only the pages that are not among the entries.
    """
    urls = [url_hash(entry.ticket.row.url) for entry in entries]
    latest = {
        row.url: row for row in store.find(OptOutRow, {"url": urls}) if row.kind in keeping.opt_outs
    }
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
        has_text = entry.text or entry.page.body
        if has_text and (row := latest.get(url)) and entry.date <= row.date:
            entry.page.withdraw(OptOut(row.kind, row.signal))
            entry.discard_output()
            earlier.append({"key": entry.ticket.row.key})
    if not earlier:
        return Withdrawn()
    found = store.find(PageRow, [{**where, "opt_out": None} for where in earlier])
    rows = {row.id: row for row in found if row.crawl_date is not None}
    pages = [
        (row, OptOut((o := latest[url_hash(row.url)]).kind, o.signal)) for row in rows.values()
    ]
    store.put(list(new.values()))
    unstored = [(entry.page.url, entry.page.opt_out) for entry in entries if entry.page.opt_out]
    withdrawn = _withdraw(store, pages, keeping, unstored, writer)
    own = {entry.ticket.row.key for entry in entries}
    withdrawn.kinds -= Counter(opt_out.kind for row, opt_out in pages if row.key in own)
    return withdrawn


def _withdraw(
    store: Store,
    pages: Sequence[tuple[PageRow, OptOut]],
    keeping: Keeping,
    unstored: Sequence[tuple[str, OptOut]] = (),
    writer: str = "",
) -> Withdrawn:
    """Their copies on other pages go too, and those of the `unstored` URLs."""
    urls = [*((row.url, opt_out) for row, opt_out in pages), *unstored]
    originals = {number: each for url, each in urls if (number := address_of_original(url))}
    store.put([OptOutRow(number, 0, *opt_out) for number, opt_out in originals.items()])
    copies = store.find(VersionRow, {"stands_for": list(originals)})
    # Those that share a page's text are its views, however their URLs are spelt.
    own = set(store.select(VersionRow, ["document"], {"page": [row.id for row, _ in pages]}))
    twins = [row.id for row in copies if row.rank < Rank.HOME and (row.document,) in own]
    store.update(VersionRow, {"id": twins}, {"only_repeats": True})
    others = {row.page for row in copies if row.only_repeats or row.id in twins}
    others -= {row.id for row, _ in pages}
    for row, opt_out in pages:
        row.status, row.reason, row.opt_out = Status.SKIPPED, opt_out.reason, opt_out.kind
        row.title, row.etag, row.last_modified = "", None, None
        if row.capture_of is None:
            row.digest = None
    store.put([row for row, _ in pages])

    def erase(edit: Edit) -> Edit:
        erase_pages(edit, [row.id for row, _ in pages])
        revise_pages(edit, list(others), partial(take_out_copies, store, keeping.opt_outs))
        return edit

    removed = edited(store, erase, keeping, writer).book.removed if pages or others else 0
    return Withdrawn(Counter(opt_out.kind for _, opt_out in pages), removed)


def take_out_copies(store: Store, honoured: Collection[str], pages: Sequence[Holdings]) -> None:
    """Those of pages that have opted out. A listing does not repeat their word."""
    copies = [[v for v in page.versions if v.row.only_repeats] for page in pages]
    if not (originals := list({v.row.stands_for for own in copies for v in own})):
        return
    withdrawn = {
        row.url for row in store.find(OptOutRow, {"url": originals}) if row.kind in honoured
    }
    for page, own in zip(pages, copies, strict=True):
        if gone := [version for version in own if version.row.stands_for in withdrawn]:
            page.redact(gone)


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
    return _withdraw(store, pages, keeping)
