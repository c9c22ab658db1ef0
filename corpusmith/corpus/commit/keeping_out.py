"""Keep what was forgotten, or has opted out, from coming in with a later page."""

from collections.abc import Collection, Sequence

from corpusmith.corpus.commit.entries import BatchEntry
from corpusmith.corpus.forget.opt_outs import take_out_copies
from corpusmith.corpus.forget.redacting import PageTexts
from corpusmith.corpus.forget.takedowns import Takedowns, last_takedown
from corpusmith.frontier.blacklist import Blacklist
from corpusmith.stores.base import Store
from corpusmith.stores.rows import BanRow
from corpusmith.stores.versions import pack_text


def keep_out(
    store: Store, entries: Sequence[BatchEntry], blacklist: Blacklist, opt_outs: Collection[str]
) -> None:
    """Cut it out of the entries."""
    entries = [entry for entry in entries if entry.text or entry.page.body]
    pages = list(map(_texts_of, entries))
    take_out_copies(store, opt_outs, pages)
    if pages and (date := last_takedown(store)):
        _take_out_forgotten(store, blacklist, entries, pages, date)
    for entry, left in zip(entries, pages, strict=True):
        if left.is_redacted:
            page = entry.page
            entry.is_redacted = True
            page.documents = []
            page.title = left.title
            page.body = left.body
            page.text = left.text
            entry.text = entry.text and pack_text(left.text)
            entry.versions = left.versions
            entry.outputs = left.outputs


def _texts_of(entry: BatchEntry) -> PageTexts:
    page = entry.page
    return PageTexts(
        page.url, page.title, page.text, entry.versions, entry.outputs, page.body, page.pager
    )


def _take_out_forgotten(
    store: Store,
    blacklist: Blacklist,
    entries: list[BatchEntry],
    pages: list[PageTexts],
    date: float,
) -> None:
    """A worker's search counts if it knew of the last takedown, which is of this date."""
    for entry, texts in zip(entries, pages, strict=True):
        searched, matches = entry.page.forgotten or (None, None)
        texts.matches = matches if searched == date else None
    takedowns = Takedowns(store, blacklist, pages)
    covered = takedowns.covered()
    # Stored pages may quote a forgotten author's new post. The next command sees to those.
    store.update(BanRow, {"target": list(takedowns.remember(covered))}, {"erased": False})
    takedowns.redact(covered)
