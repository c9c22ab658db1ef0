"""Delete what the user wants forgotten, with its copies and quotations, and keep it out."""

import shutil
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice

from corpusmith.corpus.forget.erasing import Erased, erase, erase_documents
from corpusmith.corpus.forget.traces import ban_number, sentences_in, traces_of
from corpusmith.corpus.read.reading_order import documents_on
from corpusmith.corpus.remembered import remembered_value
from corpusmith.corpus.sentences import SentenceBook
from corpusmith.corpus.sweeping import sweep, take_off_their_pages
from corpusmith.errors import CorpusError, StoreError
from corpusmith.frontier import following
from corpusmith.frontier.blacklist import Blacklist, Entries, current_target
from corpusmith.frontier.plan import Plan
from corpusmith.frontier.replan import revise, unplan
from corpusmith.page import Status
from corpusmith.stores.base import Range, Store, Where, chunks, first
from corpusmith.stores.document_rows import unpack_text
from corpusmith.stores.locations import derived_folder
from corpusmith.stores.rows import (
    ArchiveRow,
    AttemptRow,
    BanKind,
    BanRow,
    BodyRow,
    DocumentRow,
    HitRow,
    Hold,
    OccurrenceRow,
    PageRow,
    SentenceRow,
    TraceRow,
    VisitRow,
)
from corpusmith.text.identity import sentence_key

_A_TRANSACTION = 100
"""Pages or documents."""
_TELLING_WORDS = 10
"""Two people can write a shorter sentence without one copying the other."""

Step = Callable[[Store, SentenceBook, Counter[str]], Erased]


def forget(store: Store, bans: Sequence[BanRow], wordings: Sequence[str] = ()) -> dict[str, Erased]:
    """Return what each entry removed. The entries are stored first, so a kill undoes nothing.

    `wordings` are the sentences that the user spelt out, which the corpus may only quote.
    """

    def note() -> None:
        store.put(bans)
        for text in wordings:
            target = f"{BanKind.SENTENCE} {sentence_key(text).hex()}"
            store.put(list(traces_of(sentences_in(text), target)))

    store.transact(note)
    return finish_forgetting(store)


def finish_forgetting(store: Store) -> dict[str, Erased]:
    """Erase what the entries cover that are not yet marked as erased. Every command calls this."""
    bans = store.find(BanRow, {"erased": False})
    if not bans:
        return {}
    _drop_indexes(store)
    results = {ban.target: Erased() for ban in bans}
    try:
        for target, step in _steps(store, bans):
            results[target].add(store.transact(partial(_run, store, step)))
        _drop_indexes(store)  # Another process may have begun one meanwhile.
        store.purge()
        store.transact(lambda: store.update(BanRow, {"target": list(results)}, {"erased": True}))
    except StoreError as error:
        raise StoreError(
            f"{error} What was forgotten is not yet all gone from the store's files. "
            "The next command that opens the store carries on with that."
        ) from None
    return results


def _drop_indexes(store: Store) -> None:
    """An index keeps traces of what is deleted from it, so each is made anew."""
    for name in ("graph", "search"):
        shutil.rmtree(derived_folder(store, name), ignore_errors=True)


def _run(store: Store, step: Step) -> Erased:
    tallies = Counter[str]()
    book = SentenceBook(store, tallies, remembered_value(store, "CORPUS_BOILERPLATE_PAGES"))
    erased = step(store, book, tallies)
    book.close()
    return erased


def _steps(store: Store, bans: Sequence[BanRow]) -> Iterator[tuple[str, Step]]:
    """Each step is one transaction, and counts for the entry that it comes with."""
    for ban in bans:
        if ban.kind is BanKind.SENTENCE:
            yield ban.target, partial(_note_sentence, ban)
    for host in sorted({ban.host for ban in bans} - {""}):
        entries = Entries(ban for ban in bans if ban.host == host)
        documents = ((entries.of_document(row), row.id) for row in documents_on(store, host))
        for ban, ids in _batches(documents):
            yield ban.target, partial(_erase_documents, ban, ids)
        for ban, ids in _batches((entries.of_url(url), n) for n, url in _pages_on(store, host)):
            yield ban.target, partial(_erase_pages, ids)
    # What someone wrote can be quoted anywhere. A URL's text is looked for on its own site.
    named = [ban for ban in bans if ban.kind not in (None, BanKind.PREFIX)]
    keys = {bytes.fromhex(ban.value) for ban in named if ban.kind is BanKind.SENTENCE}
    sweeps: dict[str, tuple[str, Where]] = {
        ban.host: (ban.target, {"host": ban.host}) for ban in bans if ban.target != ban.host
    }
    for target, where in [(named[0].target, {})] if named else sweeps.values():
        for pages in chunks(store, PageRow, where, _A_TRANSACTION // 2):
            if ids := [page.id for page in pages if page.crawl_date is not None]:
                yield target, partial(sweep, ids, keys)


def _pages_on(store: Store, host: str) -> Iterator[tuple[int, str]]:
    """No index knows every spelling of a URL."""
    where = {"host": host, "id": Range()}
    while rows := store.select(PageRow, ["id", "url"], where, "id", 5000):
        where["id"] = Range(above=rows[-1][0])
        yield from rows


def _batches(pairs: Iterable[tuple[BanRow | None, int]]) -> Iterator[tuple[BanRow, list[int]]]:
    covered = ((ban, number) for ban, number in pairs if ban)
    while batch := list(islice(covered, _A_TRANSACTION)):
        for ban in {ban.target: ban for ban, _ in batch}.values():
            yield ban, [number for own, number in batch if own is ban]


def _note_sentence(ban: BanRow, store: Store, book: SentenceBook, tallies: Counter[str]) -> Erased:
    row = first(store, SentenceRow, {"key": bytes.fromhex(ban.value)})
    # The entry itself is a trace, for a sentence that is too short to leave one.
    store.put([TraceRow(0, ban_number(ban.target))])
    store.put(list(traces_of(sentences_in(row.text if row else ""), ban.target)))
    return Erased()


def _erase_documents(
    ban: BanRow, ids: list[int], store: Store, book: SentenceBook, tallies: Counter[str]
) -> Erased:
    """Keep traces of their own words, by which `sweep` finds the copies.

    A sentence that an earlier document has is not theirs. If a page is forgotten, and not what
    someone wrote, then a sentence stays wherever any other document has it.
    """
    rows = store.find(DocumentRow, {"id": ids})
    numbers = store.select(OccurrenceRow, ["sentence"], {"document": ids})
    sentences = book.by_id(number for (number,) in numbers).values()
    owned = {row.id for row in sentences if row.document in ids and row.words >= _TELLING_WORDS}
    erased = erase_documents(store, ids, book)
    is_of_a_page = ban.kind in (None, BanKind.PREFIX)
    staying = erased.shared if is_of_a_page else erased.shared - owned
    if ban.target != ban.host:
        texts = [text for row in rows for text in (unpack_text(row)[0], row.edited_out or "")]
        texts += [row.text for row in sentences]
        spared = {
            sentence_key(part)
            for row in sentences
            if row.id in staying
            for part in sentences_in(row.text)
        }
        own = {s for text in texts for s in sentences_in(text) if sentence_key(s) not in spared}
        store.put(list(traces_of(own, ban.target)))
    if not is_of_a_page:
        erased.add(take_off_their_pages(store, rows, tallies))
    return erased


def _erase_pages(ids: list[int], store: Store, book: SentenceBook, tallies: Counter[str]) -> Erased:
    """A live page keeps its URL, so that links to it are known to be blacklisted."""
    rows = store.find(PageRow, {"id": ids})
    erased = erase(store, ids, book, tallies)
    erased.counts["page"] = sum(row.crawl_date is not None for row in rows)
    for table in (VisitRow, AttemptRow, HitRow):
        store.delete(table, {"page": ids})
    store.delete(PageRow, {"id": [row.id for row in rows if row.capture_of is not None]})
    store.put([_blanked(row) for row in rows if row.capture_of is None])
    return erased


def _blanked(row: PageRow) -> PageRow:
    blank = PageRow(row.id, row.key, row.url, row.host, row.via)
    blank.seed, blank.parent, blank.depth = row.seed, row.parent, row.depth
    blank.redirects_to = row.redirects_to
    following.forbid(blank)
    return blank


def pardon(store: Store, bans: Iterable[BanRow]) -> int:
    """Take entries off the blacklist, and return how many URLs that queues again."""
    wanted = {ban.target: ban.host for ban in bans}
    hosts = list(set(wanted.values()))
    listed = [b.target for b in store.find(BanRow, {"host": hosts}) if current_target(b) in wanted]
    if not listed:
        raise CorpusError(
            f"{next(iter(wanted))} is not on the blacklist. `corpusmith blacklist` lists it."
        )
    store.delete(TraceRow, {"ban": list(map(ban_number, listed))})
    store.delete(BanRow, {"target": listed})
    store.delete(ArchiveRow, {})  # Archives that count as done may hold its captures.
    unplan(store)
    blacklist = Blacklist(store)

    def queue(row: PageRow) -> None:
        if not blacklist.covered([row.url]):
            following.queue(row)

    def queue_if_redacted(row: PageRow) -> None:
        if row.extractor and not store.select(BodyRow, ["id"], {"id": row.id}):
            following.queue(row)

    queued = revise(store, Plan(started=0), {"host": hosts, "hold": Hold.USER}, queue)
    if any(BanRow(target, 0).kind not in (None, BanKind.PREFIX) for target in listed):
        where = {"host": hosts, "status": Status.EXTRACTED}
        queued += revise(store, Plan(started=0), where, queue_if_redacted)
    return queued
