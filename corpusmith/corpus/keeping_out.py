"""Keep what was forgotten from coming back with a later page."""

from collections.abc import Collection, Sequence

from corpusmith.corpus.commit.entries import Entry
from corpusmith.corpus.forget.redacting import Holdings
from corpusmith.corpus.forget.traces import Redactor, sentences_in, traces_of
from corpusmith.corpus.packing import Content
from corpusmith.corpus.showings import Showing
from corpusmith.frontier.blacklist import Blacklist
from corpusmith.stores.base import Store, first
from corpusmith.stores.document_rows import unpack_text
from corpusmith.stores.rows import BanKind, BanRow, SentenceRow, TraceRow
from corpusmith.text.identity import sentence_key


def keep_out_the_forgotten(store: Store, entries: Sequence[Entry], blacklist: Blacklist) -> None:
    entries = [entry for entry in entries if entry.content or entry.page.body]
    by_host = blacklist.on(entry.row.host for entry in entries)
    banned = {
        id(showing): (showing, ban)
        for entry in entries
        for showing in entry.showings
        if (ban := by_host[entry.row.host].of_document(showing.row))
    }
    if not (banned or first(store, TraceRow, {})):
        return
    _learn(store, list(banned.values()))
    holdings = [_holdings(entry, banned.keys()) for entry in entries]
    redactor = Redactor(store, (text for each in holdings for text in each.texts()))
    keys = {key for entry in entries for showing in entry.showings for key in showing.sentences}
    targets = [f"{BanKind.SENTENCE} {key.hex()}" for key in keys]
    named = {bytes.fromhex(ban.value) for ban in store.find(BanRow, {"target": targets})}
    for entry, each in zip(entries, holdings, strict=True):
        if each.redact(redactor, named) or len(each.documents) < len(entry.showings):
            entry.showings = [showing for showing in entry.showings if id(showing) not in banned]
            _take_over(entry, each)


def _learn(store: Store, banned: Sequence[tuple[Showing, BanRow]]) -> None:
    """Note the words of a forgotten author's new post, and have stored quotations of it removed."""
    texts = [(ban, sentences_in(unpack_text(showing.row)[0])) for showing, ban in banned]
    keys = [sentence_key(text) for _, sentences in texts for text in sentences]
    of_others = {key for (key,) in store.select(SentenceRow, ["key"], {"key": keys})}
    redactor = Redactor(store, (text for _, sentences in texts for text in sentences))
    for ban, sentences in texts:
        new = [s for s in sentences if not (redactor.finds(s) or sentence_key(s) in of_others)]
        if traces := list(traces_of(new, ban.target)):
            store.put(traces)
            store.update(BanRow, {"target": ban.target}, {"erased": False})


def _holdings(entry: Entry, banned: Collection[int]) -> Holdings:
    page = entry.page
    content = Content(page.text, page.sentences, page.rejected) if entry.content else None
    documents = [showing.row for showing in entry.showings if id(showing) not in banned]
    body = page.body.compressed if page.body else None
    if content and (gone := [each.row for each in entry.showings if id(each) in banned]):
        if not documents:
            return Holdings("", Content("", [], []), entry.outputs, [], None)
        content, body = content.without(gone), None
    return Holdings(page.title, content, entry.outputs, documents, body)


def _take_over(entry: Entry, holdings: Holdings) -> None:
    page = entry.page
    page.title, entry.outputs = holdings.title, holdings.outputs
    page.body = (
        page.body._replace(compressed=holdings.body) if page.body and holdings.body else None
    )
    entry.has_lost_its_body = page.body is None
    if content := holdings.content:
        page.text, page.sentences, page.rejected = content.text, content.sentences, content.rejected
        entry.content, left = content.pack(), set(content.sentences)
        for showing, row in zip(entry.showings, holdings.documents, strict=True):
            showing.row = row
            showing.sentences = {key: s for key, s in showing.sentences.items() if s in left}
        entry.showings = [each for each in entry.showings if any(unpack_text(each.row))]
