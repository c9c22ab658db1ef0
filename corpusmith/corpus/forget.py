"""Delete what a URL or a host gave, and keep it out for good."""

import re
import shutil
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from corpusmith.corpus.erasing import Erased, erase
from corpusmith.corpus.lookup import UrlFix, pages_at, redirect_targets
from corpusmith.corpus.remembered import remembered_value
from corpusmith.corpus.sentences import SentenceBook
from corpusmith.corpus.tallies import add_to_tallies
from corpusmith.errors import CorpusError, StoreError
from corpusmith.frontier import following
from corpusmith.frontier.blacklist import Blacklist, ban_target, current_target
from corpusmith.frontier.plan import Plan
from corpusmith.frontier.replan import revise, unplan
from corpusmith.frontier.url_filter import without_noise
from corpusmith.stores.base import Range, Store
from corpusmith.stores.locations import derived_folder
from corpusmith.stores.rows import ArchiveRow, AttemptRow, BanRow, HitRow, Hold, PageRow, VisitRow
from corpusmith.urls import redact, resolve, site_of

_PAGES_A_TRANSACTION = 100


def _url_of(text: str) -> str:
    url = resolve(text if "://" in text else f"http://{text}")
    if url is None or re.search(r"\s", text.strip()):
        raise CorpusError(f"{redact(text)!r} is neither a URL nor a host.")
    if re.fullmatch("[0-9a-f]{32}", text):
        raise CorpusError(
            "That is a sentence. Forget the URLs that `corpusmith explain` lists for it."
        )
    return url


def bans_for(store: Store, text: str, fix: UrlFix = without_noise) -> list[BanRow]:
    """The entries for what the user typed: a host, or a URL and those that it stands for."""
    url, now = _url_of(text), time.time()
    if "/" not in text:
        return [BanRow(site_of(url), now, site_of(url))]
    urls = [url, *redirect_targets(store, url, fix)]
    urls += [page.url for each in urls for page in pages_at(store, each, fix)]
    hosts = {ban_target(each): site_of(each) for each in urls}
    return [BanRow(target, now, host) for target, host in hosts.items()]


def forget(store: Store, bans: Sequence[BanRow]) -> dict[str, Erased]:
    """Return what each entry removed. The entries are stored first, so a kill undoes nothing."""
    store.transact(lambda: store.put(bans))
    return finish_forgetting(store)


def finish_forgetting(store: Store) -> dict[str, Erased]:
    """Erase what the entries cover that are not yet marked as erased. Every command calls this."""
    bans = store.find(BanRow, {"erased": False})
    if not bans:
        return {}
    shutil.rmtree(derived_folder(store, "graph"), ignore_errors=True)
    results = {ban.target: Erased() for ban in bans}
    try:
        for host in {ban.host for ban in bans}:
            for target, ids in _covered(store, host, [ban for ban in bans if ban.host == host]):
                results[target].add(store.transact(partial(_erase_pages, store, ids)))
        store.purge()
        store.transact(lambda: store.update(BanRow, {"target": list(results)}, {"erased": True}))
    except StoreError as error:
        raise StoreError(
            f"{error} What was forgotten is not yet all gone from the store's files. "
            "The next command that opens the store carries on with that."
        ) from None
    return results


def _covered(store: Store, host: str, bans: Sequence[BanRow]) -> Iterator[tuple[str, list[int]]]:
    """Yield entries with some of their pages. No index knows every spelling of a URL."""
    targets = {current_target(ban): ban.target for ban in bans}
    where = {"host": host, "id": Range()}
    while rows := store.select(PageRow, ["id", "url"], where, "id", 5000):
        where["id"] = Range(above=rows[-1][0])
        found: dict[str, list[int]] = {}
        for number, url in rows:
            if target := targets.get(host) or targets.get(ban_target(url)):
                found.setdefault(target, []).append(number)
        for target, ids in found.items():
            for start in range(0, len(ids), _PAGES_A_TRANSACTION):
                yield target, ids[start : start + _PAGES_A_TRANSACTION]


def _erase_pages(store: Store, ids: list[int]) -> Erased:
    """A live page keeps its URL, so that links to it are known to be blacklisted."""
    tallies = Counter[str]()
    book = SentenceBook(store, tallies, remembered_value(store, "CORPUS_BOILERPLATE_PAGES"))
    rows = store.find(PageRow, {"id": ids})
    erased = erase(store, ids, book, tallies)
    erased.counts["page"] = sum(row.crawl_date is not None for row in rows)
    for table in (VisitRow, AttemptRow, HitRow):
        store.delete(table, {"page": ids})
    store.delete(PageRow, {"id": [row.id for row in rows if row.capture_of is not None]})
    store.put([_blanked(row) for row in rows if row.capture_of is None])
    add_to_tallies(store, tallies)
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
    store.delete(BanRow, {"target": listed})
    store.delete(ArchiveRow, {})  # Archives that count as done may hold its captures.
    unplan(store)
    blacklist = Blacklist(store)

    def queue(row: PageRow) -> None:
        if not blacklist.covered([row.url]):
            following.queue(row)

    return revise(store, Plan(started=0), {"host": hosts, "hold": Hold.USER}, queue)
