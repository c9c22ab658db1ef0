"""Run queries, and queue their results as seeds."""

import time
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice

from scrapy.settings import BaseSettings

from corpusmith.discovery.engines import SearchEngine
from corpusmith.frontier.blacklist import Blacklist
from corpusmith.frontier.links import LinkGate
from corpusmith.frontier.plan import Plan
from corpusmith.frontier.seeds import add_seeds
from corpusmith.stores.base import Store, first
from corpusmith.stores.rows import HitRow, QueryRow
from corpusmith.urls.parsing import resolve
from corpusmith.values.page import Status, Via


def unused_queries(store: Store) -> list[str]:
    return [text for (text,) in store.select(QueryRow, ["text"], {"searched": None}, "created")]


def search(
    store: Store, engine: SearchEngine, queries: Sequence[str], settings: BaseSettings
) -> Iterator[tuple[str, int, int]]:
    """Yield each query with its number of URLs, and how many of those are queued.

    A query counts as used only once its results are stored, so an outage loses none.
    """
    gate = LinkGate.from_settings(settings)
    for query in queries:
        results = islice(engine.search(query), settings.getint("CORPUS_SEARCH_RESULTS"))
        urls = [
            fixed for result in results if (url := resolve(result)) and (fixed := gate.fix(url))
        ]
        yield query, *store.transact(partial(_queue, store, query, urls))


def _queue(store: Store, query: str, urls: list[str]) -> tuple[int, int]:
    forbidden = Blacklist(store).covered(urls)
    now = time.time()
    rows = add_seeds(
        store, Plan(now, scope="web"), [url for url in urls if url not in forbidden], Via.SEARCH
    )
    known = first(store, QueryRow, {"text": query})
    store.put([QueryRow(query, known.created if known else now, now)])
    store.put([HitRow(query, row.id) for row in rows if row.crawl_date is None])
    return len(rows), sum(row.status == Status.QUEUED for row in rows)
