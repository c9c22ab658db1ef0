"""Commit made-up pages to a real store, in this process."""

import time
from collections import Counter
from datetime import UTC, datetime
from functools import partial

from corpusmith.corpus.commit.committer import Committer
from corpusmith.corpus.commit.entries import pack
from corpusmith.corpus.commit.novelty import Examiner
from corpusmith.corpus.keeping import Keeping
from corpusmith.frontier.decider import YieldDecider
from corpusmith.frontier.plan import Plan
from corpusmith.frontier.seeds import add_seeds
from corpusmith.frontier.tickets import Purpose, Ticket
from corpusmith.page import PLAIN_LINK, Body, Page, Sentence, Status
from corpusmith.stores.base import first
from corpusmith.stores.rows import LeaseRow, PageRow
from corpusmith.urls.parsing import site_of, url_key


def page(url, texts=(), links=(), **fields):
    made = Page(
        url,
        datetime.now(UTC),
        extractor="text",
        results={"text": Status.EXTRACTED},
        body=Body(200, [], b"body"),
    )
    made.text, made.links = "\n".join(texts), dict.fromkeys(links, PLAIN_LINK)
    made.sentences = [Sentence(text, n, n, "eng", 1.0) for n, text in enumerate(texts)]
    for name, value in fields.items():
        setattr(made, name, value)
    return made


class Counting:
    """Counts the calls that would each be a round trip to a server."""

    def __init__(self, store):
        self._store, self.calls = store, Counter()

    def __getattr__(self, name):
        member = getattr(self._store, name)

        def counted(*arguments, **options):
            table = getattr(arguments[0], "TABLE", "") if arguments else ""
            self.calls[name, table] += 1
            return member(*arguments, **options)

        return counted if callable(member) else member


class Crawl:
    def __init__(self, store, seeds, **plan):
        self.store, self.plan = store, Plan(time.time(), **plan)
        examiner = Examiner(lambda visits: list(map(YieldDecider().judge, visits)))
        self.committer = Committer(self.plan, Keeping(), examiner, "me")
        store.transact(lambda: add_seeds(store, self.plan, seeds))
        store.put(
            [LeaseRow(host, "me", time.time() + 999) for host in {site_of(seed) for seed in seeds}]
        )

    def row(self, url):
        return first(self.store, PageRow, {"key": url_key(url)})

    def commit(self, *pages, through=None):
        store = through or self.store
        entries = [
            pack(p, Ticket(0, Purpose.VISIT, self.row(p.url)), store.largest_row) for p in pages
        ]
        return store.transact(partial(self.committer.commit, store, entries))
