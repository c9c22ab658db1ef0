"""Add seeds and their sitemaps to the frontier. Call these in a transaction."""

from collections.abc import Sequence

from corpusmith.errors import CorpusError
from corpusmith.frontier import placing
from corpusmith.frontier.decider import Verdict
from corpusmith.frontier.plan import Plan
from corpusmith.frontier.replan import unplan
from corpusmith.frontier.schedule import Schedule
from corpusmith.stores.base import Store, first
from corpusmith.stores.rows import HostRow, PageRow, TextRow, VisitRow
from corpusmith.urls.parsing import resolve, site_of, url_key
from corpusmith.values.page import Outlink, Status, Via

SEEDS_A_TRANSACTION = 5000
_FRUITLESS = (Status.QUEUED, Status.FAILED, Status.BLOCKED)


def add_seeds(store: Store, plan: Plan, urls: Sequence[str], via: Via = Via.SEED) -> list[PageRow]:
    """Only a host that the user named may have a private address."""
    schedule = Schedule(store, plan)
    by_key = {url_key(url): url for url in urls}
    schedule.load({"key": list(by_key)})
    rows = [
        schedule.get(key) or PageRow(0, key, url, site_of(url), via) for key, url in by_key.items()
    ]
    for row in rows:
        if placing.make_seed(row, via):
            schedule.admit_host(row.host, trusted=via == Via.SEED)
            placing.place(row, plan)
            schedule.came_nearer(row)
    schedule.finish()
    return rows


def remove_seed(store: Store, url: str) -> None:
    """What it gave stays. A host without a seed leaves the scope, and is fetched no more."""
    row = first(store, PageRow, {"key": url_key(url), "seed": True})
    if row is None:
        raise CorpusError(f"{url} is not a seed.")
    row.seed = False
    if row.status in _FRUITLESS and not first(store, TextRow, {"id": row.id}):
        store.delete(VisitRow, {"page": row.id})
        store.delete(PageRow, {"id": row.id})
    else:
        store.put([row])
    if not first(store, PageRow, {"host": row.host, "seed": True}):
        store.update(HostRow, {"host": row.host}, {"in_scope": False, "trusted": False})
    unplan(store)


def add_sitemaps(store: Store, plan: Plan, seed: PageRow, links: Sequence[str]) -> None:
    """The sitemaps that a seed's robots.txt names are crawled with it."""
    if not seed.seed or seed.via == Via.SEARCH or plan.sites.has_patterns(seed.url):
        return
    urls = [url for link in links if (url := resolve(link, seed.url))]
    schedule = Schedule(store, plan)
    schedule.load({"key": [url_key(url) for url in urls]})
    schedule.add_links(seed, dict.fromkeys(urls, Outlink(Via.SITEMAP)), Verdict())
    schedule.finish()
