"""Commit made-up pages to a real store, in this process."""

import pickle
import time
from collections import Counter
from datetime import UTC, datetime
from functools import cache, partial

from scrapy.settings import Settings

from corpusmith.config.settings import complete, plain_values
from corpusmith.corpus.commit.committer import Committer
from corpusmith.corpus.commit.entries import pack
from corpusmith.corpus.commit.novelty import NoveltyCheck
from corpusmith.corpus.runs.keep_settings import KeepSettings
from corpusmith.crawl.addon import TEXT_PIPELINES
from corpusmith.crawl.workers.toolbox import ProcessText, Toolbox
from corpusmith.encoding.hashing import digest
from corpusmith.exports.rows import TABLES
from corpusmith.exports.selection import Selection
from corpusmith.extraction.fetched import Fetched
from corpusmith.extraction.router import Routing
from corpusmith.frontier.decider import YieldDecider
from corpusmith.frontier.plan import Plan
from corpusmith.frontier.seeds import add_seeds
from corpusmith.frontier.tickets import Purpose, Ticket
from corpusmith.reports.status import status_of
from corpusmith.sources.capture import capture_row
from corpusmith.stores.base import alternatives, first, remember
from corpusmith.stores.rows import LeaseRow, PageRow
from corpusmith.urls.parsing import site_of, url_key
from corpusmith.values.dates import parse_date
from corpusmith.values.page import PLAIN_LINK, Body, Page, Sentence, Status, Via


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


@cache
def _toolbox():
    settings = Settings({"CORPUS_LANGUAGE": ["eng"]})
    complete(settings)
    return Toolbox(plain_values(settings), None, ["text"], list(TEXT_PIPELINES))


@cache
def _extracted(url, day, markup):
    date, routing = parse_date(day), Routing(("text",), "", by_fallback=True)
    fetched = Fetched(
        url,
        [("Content-Type", "text/html; charset=utf-8")],
        markup.encode(),
        date,
        routing,
        keep_body=True,
    )
    made = _toolbox().extraction.page_of(fetched)
    made.take(ProcessText(range(len(TEXT_PIPELINES)), made.draft()).run(_toolbox()))
    return pickle.dumps(made)


def replay(store, captures):
    """Extract each (URL, day, HTML) as a replay for English would, and commit them together."""
    remember(store, job={"languages": ["eng"]})
    entries = []
    for url, day, markup in captures:
        row = capture_row(url, parse_date(day), digest(markup).hex(), Via.ARCHIVE)
        made = pickle.loads(_extracted(url, day, markup))
        entries.append(pack(made, Ticket(0, Purpose.CAPTURE, row), store.largest_row))
    committer = Committer(Plan(time.time()), KeepSettings(["eng"], 0.5), NoveltyCheck(list))
    return store.transact(partial(committer.commit, store, entries))


def exports(store):
    """All that a user can get out, in an order that does not depend on the store's."""
    rows = {
        kind: sorted(TABLES[kind].rows(store, Selection()), key=str)
        for kind in ("sentences", "documents", "pages", "rejected")
    }
    for row in rows["pages"]:
        del row[
            "duplicate_of"
        ]  # Of two pages from one second, it names the one that was stored first.
    names = ("sentences_by_language", "words", "dropped_sentences")
    return rows | {"totals": [status_of(store)[name] for name in names]}


class Counting:
    """Counts the calls that would each be a round trip to a server."""

    def __init__(self, store):
        self._store, self.calls = store, Counter()

    def __getattr__(self, name):
        member = getattr(self._store, name)

        def counted(*arguments, **options):
            table = getattr(arguments[0], "TABLE", "") if arguments else ""
            # No store sends an empty list of rows, or conditions that nothing can match.
            place = {"select": 2, "select_each": 2, "totals": 3}.get(name, 1)
            is_empty = not alternatives(arguments[place]) if table else arguments[:1] == ([],)
            self.calls[name, table] += not is_empty
            return member(*arguments, **options)

        return counted if callable(member) else member


class Crawl:
    def __init__(self, store, seeds, **plan):
        self.store, self.plan = store, Plan(time.time(), **plan)
        novelty_check = NoveltyCheck(lambda visits: list(map(YieldDecider().judge, visits)))
        self.committer = Committer(self.plan, KeepSettings(), novelty_check, "me")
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
