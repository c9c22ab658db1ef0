"""An opt-out takes back what the page gave before, in its live version and in its captures."""

import json
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from operator import attrgetter

from corpusmith.corpus.commit.entries import BatchEntry
from corpusmith.corpus.edit.editing import Edit, edited
from corpusmith.corpus.forget.hiding import erase_pages, hide_pages, reveal_pages
from corpusmith.corpus.forget.redacting import PageTexts, revise_pages
from corpusmith.corpus.runs.keep_settings import KeepSettings
from corpusmith.encoding.hashing import digest
from corpusmith.extraction.policies import PolicyRule, opt_outs_for
from corpusmith.identity.evidence import Rank, address_of_original
from corpusmith.stores.base import Range, Store, Where, chunks, first
from corpusmith.stores.rows import HiddenRow, OptOutRow, PageRow, PolicyRow, TextRow, VersionRow
from corpusmith.stores.versions import Version, unpack_text
from corpusmith.urls.parsing import origin_of, site_of, url_hash, url_key
from corpusmith.values.page import OptOut, Status

_LONGEST_NOTICE = 300
"""In characters."""
_UNAPPLIED = -1e18
"""The date of a policy that has not yet been applied to all stored pages."""


@dataclass
class Withdrawn:
    """What some opt-outs have taken out of the store."""

    kinds: Counter[str] = field(default_factory=Counter)
    """The number of pages by kind of opt-out."""
    sentences: int = 0


def apply_opt_outs(
    store: Store, entries: Sequence[BatchEntry], keep_settings: KeepSettings, writer: str
) -> Withdrawn:
    """Keep out every version of a URL up to its latest opt-out, whatever order they come in.

    The result counts only the pages that are not among the entries.
    """
    _confirm_or_end_hiding(store, entries, keep_settings, writer)
    latest = _note_opt_outs(store, entries, keep_settings.opt_outs)
    for entry in entries:
        _keep_out_if_earlier(entry, latest.get(url_hash(entry.ticket.row.url)))
    opted_out = [entry for entry in entries if entry.page.opt_out]
    if not opted_out:
        return Withdrawn()
    pages, unstored = _affected_by(store, opted_out, latest)
    withdrawn = _withdraw(store, pages, keep_settings, unstored, writer)
    in_the_batch = {entry.ticket.row.key for entry in entries}
    withdrawn.kinds -= Counter(opt_out.kind for row, opt_out in pages if row.key in in_the_batch)
    return withdrawn


def _keep_out_if_earlier(entry: BatchEntry, last: OptOutRow | None) -> None:
    if last and (entry.text or entry.page.body) and entry.date <= last.date:
        entry.page.withdraw(OptOut(last.kind, last.signal))
        entry.discard_output()


def _affected_by(
    store: Store, entries: Sequence[BatchEntry], latest: Mapping[int, OptOutRow]
) -> tuple[list[tuple[PageRow, OptOut]], list[tuple[str, OptOut]]]:
    """The stored pages, and the URLs whose copies go. A doubtful opt-out only hides its pages."""
    doubted = {
        url_hash(entry.page.url) for entry in entries if _may_be_a_holding_page(store, entry)
    }
    pages = []
    for row in _stored_up_to(store, entries, latest):
        said = latest[url_hash(row.url)]
        row.is_hidden = url_hash(row.url) in doubted
        pages.append((row, OptOut(said.kind, said.signal)))
    certain = (entry.page for entry in entries if url_hash(entry.page.url) not in doubted)
    return pages, [(page.url, page.opt_out) for page in certain if page.opt_out]


def _note_opt_outs(
    store: Store, entries: Sequence[BatchEntry], honoured: Collection[str]
) -> dict[int, OptOutRow]:
    """Return the latest one of each of their URLs."""
    urls = [url_hash(entry.ticket.row.url) for entry in entries]
    stored = [row for row in store.find(OptOutRow, {"url": urls}) if row.kind in honoured]
    said = zip(urls, entries, strict=True)
    new = [
        OptOutRow(url, entry.date, *entry.page.opt_out) for url, entry in said if entry.page.opt_out
    ]
    latest = {row.url: row for row in sorted([*new, *stored], key=attrgetter("date"))}
    store.put([latest[row.url] for row in new])
    return latest


def _stored_up_to(
    store: Store, entries: Sequence[BatchEntry], latest: Mapping[int, OptOutRow]
) -> list[PageRow]:
    """Their own pages, and the live pages and captures of their URLs from before the opt-out."""
    wheres: list[Where] = []
    for entry in entries:
        url = url_hash(entry.ticket.row.url)
        until = {"crawl_date": Range(at_most=latest[url].date), "opt_out": None}
        wheres += [{"capture_of": url, **until}, {"key": url_key(entry.page.url), **until}]
        wheres.append({"key": entry.ticket.row.key, "crawl_date": Range(), "opt_out": None})
    return list({row.id: row for row in store.find(PageRow, wheres)}.values())


def _may_be_a_holding_page(store: Store, entry: BatchEntry) -> bool:
    """Whether a visit has found `noindex` on much less than the stored page has."""
    withheld = entry.page.withheld
    row = entry.ticket.row
    if not (entry.is_visit and withheld and (stored := first(store, TextRow, {"id": row.id}))):
        return False
    is_a_notice = withheld.characters < _LONGEST_NOTICE and withheld.title_digest != digest(
        row.title
    )
    return is_a_notice or 2 * withheld.characters < len(unpack_text(stored.compressed))


def _confirm_or_end_hiding(
    store: Store, entries: Sequence[BatchEntry], keep_settings: KeepSettings, writer: str
) -> None:
    """A second opt-out erases what was hidden, and a page without one brings it back."""
    for entry in entries:
        if entry.is_visit and entry.ticket.row.is_hidden:
            url = url_hash(entry.ticket.row.url)
            pages: list[Where] = [{"key": entry.ticket.row.key}, {"capture_of": url}]
            ids = [row.id for row in store.find(PageRow, pages) if row.is_hidden]
            if entry.page.opt_out:
                store.delete(HiddenRow, {"page": ids})
                store.update(PageRow, {"id": ids}, {"is_hidden": False})
            elif entry.text:
                edited(store, partial(reveal_pages, ids=ids), keep_settings, writer)
                store.delete(OptOutRow, {"url": url})
                shown = {
                    "is_hidden": False,
                    "opt_out": None,
                    "status": Status.EXTRACTED,
                    "reason": "",
                }
                store.update(PageRow, {"id": ids}, shown)


def _withdraw(
    store: Store,
    pages: Sequence[tuple[PageRow, OptOut]],
    keep_settings: KeepSettings,
    unstored: Sequence[tuple[str, OptOut]] = (),
    writer: str = "",
) -> Withdrawn:
    """Their copies on other pages go too, and those of the `unstored` URLs."""
    erased = [(row, opt_out) for row, opt_out in pages if not row.is_hidden]
    ids = [row.id for row, _ in erased]
    others = _pages_with_copies(
        store, [*((page.url, said) for page, said in erased), *unstored], ids
    )
    for row, opt_out in pages:
        _mark_as_opted_out(row, opt_out)
    store.put([row for row, _ in pages])

    def erase(edit: Edit) -> Edit:
        hide_pages(edit, [row.id for row, _ in pages if row.is_hidden])
        erase_pages(edit, ids)
        revise_pages(edit, others, partial(take_out_copies, store, keep_settings.opt_outs))
        return edit

    removed = 0
    if pages or others:
        removed = edited(store, erase, keep_settings, writer).sentence_table.removed
    return Withdrawn(Counter(opt_out.kind for _, opt_out in pages), removed)


def _mark_as_opted_out(row: PageRow, opt_out: OptOut) -> None:
    row.status = Status.SKIPPED
    row.reason = opt_out.reason
    row.opt_out = opt_out.kind
    row.title = ""
    row.etag = None
    row.last_modified = None
    if row.capture_of is None:
        row.digest = None


def _pages_with_copies(
    store: Store, urls: Sequence[tuple[str, OptOut]], stored: list[int]
) -> list[int]:
    """Note that these URLs have opted out, and find the other pages that repeat them."""
    originals = {number: said for url, said in urls if (number := address_of_original(url))}
    store.put([OptOutRow(number, 0, *opt_out) for number, opt_out in originals.items()])
    copies = store.find(VersionRow, {"stands_for": list(originals)})
    # Those that share a page's text are its views, however their URLs are spelt.
    documents = set(store.select(VersionRow, ["document"], {"page": stored}))
    twins = [row.id for row in copies if row.rank < Rank.HOME and (row.document,) in documents]
    store.update(VersionRow, {"id": twins}, {"only_repeats": True})
    return list({row.page for row in copies if row.only_repeats or row.id in twins} - set(stored))


def take_out_copies(store: Store, honoured: Collection[str], pages: Sequence[PageTexts]) -> None:
    """Cut the copies of pages that have opted out. A listing does not repeat their word."""
    originals = {_original_of(version) for page in pages for version in page.versions} - {None}
    rows = store.find(OptOutRow, {"url": list(originals), "kind": list(honoured)})
    withdrawn = {row.url for row in rows}
    for page in pages:
        if gone := [version for version in page.versions if _original_of(version) in withdrawn]:
            page.redact(gone)


def _original_of(version: Version) -> int | None:
    return version.row.stands_for if version.row.only_repeats else None


def stored_rules(store: Store, origin: str) -> list[PolicyRule]:
    rows = store.find(PolicyRow, {"origin": origin})
    return [PolicyRule(*rule) for row in rows for rule in json.loads(row.rules)]


def note_policy(
    store: Store,
    origin: str,
    file: str,
    date: float,
    rules: Sequence[PolicyRule],
    keep_settings: KeepSettings,
) -> Withdrawn:
    """Keep a site's newest policy file, and withdraw the stored pages that it covers."""
    known = first(store, PolicyRow, {"origin": origin, "file": file})
    row = PolicyRow(origin, file, date, json.dumps(rules))
    total = Withdrawn()
    if (known and known.date > date) or not (known or rules):
        return total
    if rules and (known is None or known.rules != row.rules or known.date == _UNAPPLIED):
        store.transact(lambda: store.put([PolicyRow(origin, file, _UNAPPLIED, row.rules)]))
        for ids in _fetched_from(store, origin):
            withdrawn = store.transact(partial(_apply_policy, store, ids, rules, keep_settings))
            total.kinds += withdrawn.kinds
            total.sentences += withdrawn.sentences
    store.transact(lambda: store.put([row]))
    return total


def _fetched_from(store: Store, origin: str) -> Iterator[list[int]]:
    for batch in chunks(store, PageRow, {"host": site_of(origin), "opt_out": None}, 100):
        yield [page.id for page in batch if origin_of(page.url) == origin and page.crawl_date]


def _apply_policy(
    store: Store, ids: list[int], rules: Sequence[PolicyRule], keep_settings: KeepSettings
) -> Withdrawn:
    pages = []
    for row in store.find(PageRow, {"id": ids}):
        kinds = set(keep_settings.opt_outs) - ({"tdm"} if row.tdm_allowed else set())
        covering = [opt_out for opt_out in opt_outs_for(row.url, rules) if opt_out.kind in kinds]
        if covering and not (row.listing or row.redirects_to):
            pages.append((row, covering[0]))
    return _withdraw(store, pages, keep_settings)
