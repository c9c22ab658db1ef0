"""Fill a store through the same code that commits a crawl's pages."""

import os
import time
from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime
from functools import partial
from itertools import islice

from corpusmith.config.memory import expect_many_pages
from corpusmith.corpus.commit.committer import Committer
from corpusmith.corpus.commit.entries import pack
from corpusmith.corpus.commit.novelty import NoveltyCheck
from corpusmith.corpus.runs.keep_settings import KeepSettings
from corpusmith.frontier.decider import YieldDecider
from corpusmith.frontier.plan import Plan
from corpusmith.frontier.seeds import add_seeds
from corpusmith.frontier.tickets import Purpose, Ticket
from corpusmith.stores.base import Store
from corpusmith.stores.rows import PageRow
from corpusmith.urls.parsing import url_key
from corpusmith.values.page import Body, Page, Status

BATCH = 50


def plant(store: Store, seeds: Sequence[str]) -> Plan:
    expect_many_pages()  # As a crawl does.
    plan = Plan(time.time())
    store.transact(lambda: add_seeds(store, plan, seeds))
    return plan


def visit(
    store: Store, plan: Plan, urls: Iterable[str], fill: Callable[[Page], None], body: int = 0
) -> float:
    """Commit a page for each known URL, and return the CPU seconds that the store took."""
    urls = iter(urls)
    spent = 0.0
    novelty_check = NoveltyCheck(lambda visits: list(map(YieldDecider().judge, visits)))
    committer = Committer(plan, KeepSettings(), novelty_check)
    while batch := list(islice(urls, BATCH)):
        pages = [
            Page(url, datetime.now(UTC), extractor="text", results={"text": Status.EXTRACTED})
            for url in batch
        ]
        for page in pages:
            page.body = Body(200, [], os.urandom(body)) if body else None
            fill(page)
        began = time.process_time()
        rows = {
            row.url: row for row in store.find(PageRow, {"key": [url_key(url) for url in batch]})
        }
        entries = [
            pack(page, Ticket(0, Purpose.VISIT, rows[page.url]), store.largest_row)
            for page in pages
        ]
        store.transact(partial(committer.commit, store, entries))
        spent += time.process_time() - began
    return spent
