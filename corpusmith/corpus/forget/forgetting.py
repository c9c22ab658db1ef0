"""Delete what the user wants forgotten, with its copies and quotations, and keep it out."""

import shutil
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import filterfalse

from corpusmith.corpus.edit.editing import Edit, edited
from corpusmith.corpus.forget.bans import sentence_ban
from corpusmith.corpus.forget.hiding import erase_pages, hide_pages, reveal_pages
from corpusmith.corpus.forget.redacting import PageTexts, revise_pages
from corpusmith.corpus.forget.takedowns import Covered, Takedowns
from corpusmith.corpus.forget.traces import ban_number, is_of_a_page, leave_traces, sentences_in
from corpusmith.errors import CorpusError, StoreError
from corpusmith.frontier import placing
from corpusmith.frontier.blacklist import Blacklist, Entries, current_target
from corpusmith.frontier.plan import Plan
from corpusmith.frontier.replan import revise, unplan
from corpusmith.identity.evidence import Rank
from corpusmith.stores.base import Store, Where, chunks, count
from corpusmith.stores.locations import derived_path
from corpusmith.stores.rows import (
    ArchiveRow,
    AttemptRow,
    BanKind,
    BanRow,
    BodyRow,
    HitRow,
    Hold,
    OccurrenceRow,
    OutputRow,
    PageRow,
    SentenceRow,
    TraceRow,
    VersionRow,
    VisitRow,
)
from corpusmith.stores.versions import Version

_A_TRANSACTION = 100
"""Pages."""


@dataclass
class Erased:
    """What one entry removed."""

    counts: Counter[str] = field(default_factory=Counter)
    """By noun: page, body, document, sentence, record and statement. "shared" counts the sentences
    that stay because other documents have them, and "copy" those that were cut from others."""
    documents: set[int] = field(default_factory=set)
    sentences: set[int] = field(default_factory=set)
    """The ids of those that it may remove."""


def forget(store: Store, bans: Sequence[BanRow], wordings: Sequence[str] = ()) -> dict[str, Erased]:
    """Return what each entry removed. The entries are stored first, so a kill undoes nothing.

    `wordings` are the sentences as the user named them. One that is spelt out leaves traces, since
    the corpus may only quote it.
    """

    def note() -> None:
        known = {
            row.target: row for row in store.find(BanRow, {"target": [ban.target for ban in bans]})
        }
        for ban in bans:
            ban.id_format = known.get(ban.target, ban).id_format
        store.put(bans)
        for text in wordings:  # An id is one word, which leaves no trace.
            _trace_sentence(store, sentence_ban(text), text)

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
        _with_hidden_pages(store, reveal_pages)
        _erase(store, bans, results)
        _with_hidden_pages(store, hide_pages)
        _drop_indexes(store)  # Another process may have begun one meanwhile.
        store.purge()
        store.transact(lambda: store.update(BanRow, {"target": list(results)}, {"erased": True}))
    except StoreError as error:
        raise StoreError(
            f"{error} What was forgotten is not yet all gone from the store's files. "
            "The next command that opens the store carries on with that."
        ) from None
    return results


def _with_hidden_pages(store: Store, change: Callable[[Edit, list[int]], None]) -> None:
    for pages in chunks(store, PageRow, {"opt_out": "noindex", "is_hidden": True}, _A_TRANSACTION):
        edited(store, partial(change, ids=[page.id for page in pages]))  # type: ignore[call-arg]


def _drop_indexes(store: Store) -> None:
    """An index keeps traces of what is deleted from it, so each is made anew."""
    for name in ("graph", "search"):
        # An earlier release put the index beside a symlink to the store.
        for folder in (derived_path(store, name), f"{store.name}.{name}"):
            shutil.rmtree(folder, ignore_errors=True)


def _erase(store: Store, bans: Sequence[BanRow], results: Mapping[str, Erased]) -> None:
    """All traces are left before anything goes, so that the order of the pages does not matter."""
    hosts = sorted({ban.host for ban in bans} - {""})
    for ban in bans:
        if ban.kind is BanKind.SENTENCE:
            _trace_kept_sentence(store, ban, results[ban.target])
    for host in hosts:
        for pages in _pages(store, {"host": host}):
            store.transact(partial(_trace_documents, store, pages, results))
    for host in hosts:
        _erase_named_pages(store, host, bans, results)
    _sweep_for_copies(store, bans, results)
    for erased in results.values():
        _count_what_went(store, erased)


def _trace_kept_sentence(store: Store, ban: BanRow, erased: Erased) -> None:
    for row in store.find(SentenceRow, {"key": bytes.fromhex(ban.value)}):
        erased.sentences.add(row.id)
        store.transact(partial(_trace_sentence, store, ban, row.text))


def _erase_named_pages(
    store: Store, host: str, bans: Sequence[BanRow], results: Mapping[str, Erased]
) -> None:
    entries = Entries(ban for ban in bans if ban.host == host)
    for pages in chunks(store, PageRow, {"host": host}, _A_TRANSACTION):
        named = defaultdict[str, list[int]](list)
        for row in pages:
            if ban := entries.of_url(row.url):
                named[ban.target].append(row.id)
        for target, ids in named.items():
            results[target].counts += edited(store, partial(_erase_pages, ids, results[target]))


def _sweep_for_copies(store: Store, bans: Sequence[BanRow], results: Mapping[str, Erased]) -> None:
    """What someone wrote can be quoted anywhere. A URL's text is looked for on its own site."""
    sweeps: dict[str, tuple[BanRow, Where]] = {
        ban.host: (ban, {"host": ban.host}) for ban in bans if not ban.names_a_host
    }
    of_a_person = next(filterfalse(is_of_a_page, bans), None)
    for ban, where in [(of_a_person, {})] if of_a_person else sweeps.values():
        for pages in _pages(store, where):
            results[ban.target].counts["copy"] += edited(store, partial(_sweep, pages))


def _count_what_went(store: Store, erased: Erased) -> None:
    shared = count(store, SentenceRow, {"id": list(erased.sentences)})
    left = count(store, VersionRow, {"home_of": list(erased.documents)})
    erased.counts.update(
        document=len(erased.documents) - left,
        sentence=len(erased.sentences) - shared,
        shared=shared,
    )


def _pages(store: Store, where: Where) -> Iterator[list[PageRow]]:
    for pages in chunks(store, PageRow, where, _A_TRANSACTION):
        if read := [page for page in pages if page.crawl_date is not None]:
            yield read


def _trace_sentence(store: Store, ban: BanRow, text: str) -> None:
    leave_traces(store, ban, dict.fromkeys([text, *sentences_in(text)], 0))


def _trace_documents(store: Store, pages: Sequence[PageRow], results: Mapping[str, Erased]) -> None:
    """Each version of a forgotten document leaves traces, also one under another name."""
    texts = {page.id: PageTexts(page.url, "", "", [], [], None) for page in pages}
    for row in store.find(VersionRow, {"page": list(texts)}):
        texts[row.page].versions.append(Version.of(row))
    takedowns = Takedowns(store, Blacklist(store), list(texts.values()))
    covered = [(version, ban) for version, ban in takedowns.covered() if ban.target in results]
    covered = _with_their_other_versions(store, covered, _newly_covered(covered, results))
    takedowns.remember(covered)
    by_target = defaultdict[str, list[VersionRow]](list)
    for version, ban in covered:
        by_target[ban.target].append(version.row)
    for target, rows in by_target.items():
        _note(store, results[target], rows)


def _newly_covered(covered: Covered, results: Mapping[str, Erased]) -> dict[int, BanRow]:
    """By document. A listing's copy of a forgotten page says nothing about its other pages."""
    rows = ((version.row, ban) for version, ban in covered if version.row.document > 0)
    bans = {row.document: ban for row, ban in rows if ban.kind or not _only_repeats(row)}
    return {
        number: ban for number, ban in bans.items() if number not in results[ban.target].documents
    }


def _with_their_other_versions(
    store: Store, covered: Covered, bans: Mapping[int, BanRow]
) -> Covered:
    others = store.find(VersionRow, {"document": list(bans)})
    of_pages = [row for row in others if is_of_a_page(bans[row.document])]
    spared = _at_home_elsewhere(store, of_pages, covered)
    seen = {version.row.id for version, _ in covered}
    more = [(Version.of(row), bans[row.document]) for row in others if row.id not in seen]
    return [(version, ban) for version, ban in covered + more if version.row.document not in spared]


def _at_home_elsewhere(store: Store, rows: Sequence[VersionRow], covered: Covered) -> set[int]:
    """A forgotten URL, such as a list of recent posts, may show the posts of other threads."""
    banned = Blacklist(store).covered({row.url for row in rows})
    threads = {version.row.series for version, _ in covered}
    posts = (row for row in rows if row.rank == Rank.HOME and not row.is_page)
    return {row.document for row in posts if row.url not in banned and row.series not in threads}


def _only_repeats(row: VersionRow) -> bool:
    return row.rank == Rank.COPY or (row.is_page and row.rank == Rank.VIEW)


def _note(store: Store, erased: Erased, versions: Sequence[VersionRow]) -> None:
    erased.documents |= {row.document for row in versions if not row.is_unfiled}
    wheres: list[Where] = [{"document": row.document, "version": row.id} for row in versions]
    erased.sentences.update(
        number for (number,) in store.select(OccurrenceRow, ["sentence"], wheres)
    )


def _sweep(pages: Sequence[PageRow], edit: Edit) -> int:
    """Return how many sentences were cut from the documents that stay."""
    cut = 0

    def redact(texts: list[PageTexts]) -> None:
        nonlocal cut
        takedowns = Takedowns(edit.store, Blacklist(edit.store), texts)
        cut = takedowns.redact(takedowns.covered())

    revise_pages(edit, [page.id for page in pages], redact)
    return cut


def _erase_pages(ids: list[int], erased: Erased, edit: Edit) -> Counter[str]:
    """A live page keeps its URL, so that links to it are known to be blacklisted."""
    store = edit.store
    counts = Counter[str]()
    rows = store.find(PageRow, {"id": ids})
    _note(store, erased, store.find(VersionRow, {"page": ids}))
    for output in store.find(OutputRow, {"page": ids}):
        counts.update(record=output.record_count, statement=output.statement_count)
    counts.update(body=count(store, BodyRow, {"id": ids}))
    counts.update(page=sum(row.crawl_date is not None for row in rows))
    erase_pages(edit, ids)
    for table in (VisitRow, AttemptRow, HitRow):
        store.delete(table, {"page": ids})
    store.delete(PageRow, {"id": [row.id for row in rows if row.capture_of is not None]})
    store.put([_blanked(row) for row in rows if row.capture_of is None])
    return counts


def _blanked(row: PageRow) -> PageRow:
    blank = PageRow(row.id, row.key, row.url, row.host, row.via)
    blank.seed = row.seed
    blank.parent = row.parent
    blank.depth = row.depth
    blank.redirects_to = row.redirects_to
    placing.forbid(blank)
    return blank


def pardon(store: Store, bans: Iterable[BanRow]) -> int:
    """Take entries off the blacklist, and return how many URLs that queues again."""
    wanted = {ban.target: ban.host for ban in bans}
    hosts = list(set(wanted.values()))
    listed = [
        ban.target for ban in store.find(BanRow, {"host": hosts}) if current_target(ban) in wanted
    ]
    if not listed:
        raise CorpusError(
            f"{next(iter(wanted))} is not on the blacklist. `corpusmith blacklist` lists it."
        )
    store.delete(TraceRow, {"ban": list(map(ban_number, listed))})
    store.delete(BanRow, {"target": listed})
    store.update(ArchiveRow, {}, {"place": ""})  # Those that count as done may hold its captures.
    unplan(store)
    blacklist = Blacklist(store)

    def queue(row: PageRow) -> None:
        if not blacklist.covered([row.url]):
            placing.queue(row)

    queued = revise(store, Plan(started=0), {"host": hosts, "hold": Hold.USER}, queue)
    anywhere = "" in hosts  # A sentence has no host.
    where: Where = {"redacted": True} if anywhere else {"host": hosts, "redacted": True}
    return queued + revise(store, Plan(started=0), where, queue)
