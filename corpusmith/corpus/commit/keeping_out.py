"""Keep what was forgotten, or has opted out, from coming in with a later page."""

from collections.abc import Collection, Sequence

from corpusmith.corpus.commit.entries import Entry
from corpusmith.corpus.forget.opt_outs import take_out_copies
from corpusmith.corpus.forget.redacting import Holdings
from corpusmith.corpus.forget.takedowns import Takedowns, last_takedown
from corpusmith.frontier.blacklist import Blacklist
from corpusmith.stores.base import Store
from corpusmith.stores.rows import BanRow
from corpusmith.stores.versions import pack_text


def keep_out(
    store: Store, entries: Sequence[Entry], blacklist: Blacklist, opt_outs: Collection[str]
) -> None:
    entries = [entry for entry in entries if entry.text or entry.page.body]
    pages = [
        Holdings(
            e.page.url, e.page.title, e.page.text, e.versions, e.outputs, e.page.body, e.page.pager
        )
        for e in entries
    ]
    take_out_copies(store, opt_outs, pages)
    if pages and (date := last_takedown(store)):
        for entry, held in zip(entries, pages, strict=True):
            if entry.page.forgotten and entry.page.forgotten[0] == date:
                held.matches = entry.page.forgotten[1]
        takedowns = Takedowns(store, blacklist, pages)
        covered = takedowns.covered()
        # Stored pages may quote a forgotten author's new post. The next command sees to those.
        if targets := takedowns.remember(covered):
            store.update(BanRow, {"target": list(targets)}, {"erased": False})
        takedowns.redact(covered)
    for entry, left in zip(entries, pages, strict=True):
        if left.is_redacted:
            page, entry.is_redacted = entry.page, True
            page.documents, page.title, page.body = [], left.title, left.body
            page.text, entry.text = left.text, entry.text and pack_text(left.text)
            entry.versions, entry.outputs = left.versions, left.outputs
