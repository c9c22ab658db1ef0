"""Delete what a URL or a host gave, and keep it out for good."""

import re
import shutil
import time
from collections import Counter
from collections.abc import Iterator
from functools import partial

from corpusmith.corpus.packing import Content, output_tallies
from corpusmith.corpus.sentences import SentenceBook
from corpusmith.corpus.tallies import add_to_tallies, under
from corpusmith.errors import CorpusError
from corpusmith.frontier.blacklist import ban_target, banned
from corpusmith.frontier.plan import Plan
from corpusmith.frontier.replan import revise, unplan
from corpusmith.frontier.schedule import forbid
from corpusmith.page import Status
from corpusmith.stores import derived_folder, recall
from corpusmith.stores.base import Store, Where, chunks
from corpusmith.stores.rows import (
    ArchiveRow,
    AttemptRow,
    BanRow,
    BodyRow,
    ContentRow,
    HitRow,
    Hold,
    OutputRow,
    PageRow,
    ShelfRow,
    VisitRow,
)
from corpusmith.urls import resolve, site_of, url_hash, url_key


def target_of(text: str) -> str:
    """The blacklist's entry for what the user typed: a host has no "/" in it, and a URL has."""
    url = resolve(text if "://" in text else f"http://{text}")
    if url is None or re.search(r"\s", text.strip()):
        raise CorpusError(f"{text!r} is neither a URL nor a host.")
    if re.fullmatch("[0-9a-f]{32}", text):
        raise CorpusError(
            "That is a sentence. Forget the URLs that `corpusmith explain` lists for it."
        )
    return ban_target(url) if "/" in text else site_of(url)


def _places(target: str) -> Iterator[Where]:
    if "/" not in target:
        yield {"host": target}
    else:
        urls = [f"{scheme}://{www}{target}" for scheme in ("http", "https") for www in ("", "www.")]
        yield {"key": [url_key(url) for url in urls]}
        yield {"capture_of": [url_hash(url) for url in urls]}


def forget(store: Store, target: str) -> Counter[str]:
    """Blacklist first and delete after, so that an interrupted call can simply be repeated."""
    store.transact(lambda: store.put([BanRow(target, time.time())]))
    removed, shared = Counter[str](), set[int]()
    for where in _places(target):
        for rows in chunks(store, PageRow, where, 100):
            removed += store.transact(partial(_erase, store, [row.id for row in rows], shared))
    removed["shared"] = len(shared)
    shutil.rmtree(derived_folder(store, "graph"), ignore_errors=True)
    return removed


def _erase(store: Store, ids: list[int], shared: set[int]) -> Counter[str]:
    tallies, removed = Counter[str](), Counter[str]()
    book = SentenceBook(
        store, tallies, int(recall(store, "settings", {}).get("CORPUS_BOILERPLATE_PAGES", 10))
    )
    rows = store.find(PageRow, {"id": ids})
    for row in rows:
        removed["pages"] += row.crawl_date is not None
        sentences = book.of_page(row)
        removed["sentences"] += book.retract(row, sentences)
        shared.difference_update(sentence.id for sentence in sentences)
        shared.update(sentence.id for sentence in sentences if sentence.occurrences)
    for content in store.find(ContentRow, {"id": ids}):
        tallies.subtract(Content.unpack(content.compressed).tallies())
    outputs = output_tallies(store.find(OutputRow, {"page": ids}))
    removed.update(
        records=sum(under(outputs, "records").values()), statements=outputs["statements"]
    )
    tallies.subtract(outputs)
    tallies["graph changes"] += 1
    removed["bodies"] += store.delete(BodyRow, {"id": ids})
    store.delete(ContentRow, {"id": ids})
    for table in (OutputRow, VisitRow, AttemptRow, HitRow, ShelfRow):
        store.delete(table, {"page": ids})
    store.delete(PageRow, {"id": [row.id for row in rows if row.capture_of is not None]})
    blanks = [
        PageRow(
            row.id,
            row.key,
            row.url,
            row.host,
            row.via,
            seed=row.seed,
            parent=row.parent,
            depth=row.depth,
        )
        for row in rows
        if row.capture_of is None
    ]
    for blank in blanks:
        forbid(blank)
    store.put(blanks)
    add_to_tallies(store, tallies)
    return removed


def pardon(store: Store, target: str) -> int:
    """Take an entry off the blacklist, and return how many URLs that queues again."""

    def queue(row: PageRow) -> None:
        if not banned(store, [row.url]):
            row.status, row.reason, row.hold, row.due = Status.QUEUED, "", None, 0.0

    if not store.delete(BanRow, {"target": target}):
        raise CorpusError(f"{target} is not on the blacklist. `corpusmith blacklist` lists it.")
    store.delete(ArchiveRow, {})  # Archives that count as done may hold its captures.
    unplan(store)
    return sum(
        revise(store, Plan(started=0), {**where, "hold": Hold.USER}, queue)
        for where in _places(target)
    )
