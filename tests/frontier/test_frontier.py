"""The frontier on a real store, with an engine that answers at once."""

import asyncio
import time
from collections import Counter
from itertools import pairwise

import pytest
from committing import Crawl, page

from corpusmith.frontier.frontier import Frontier, Limits
from corpusmith.frontier.pace import AddressPace
from corpusmith.stores.locations import open_store
from corpusmith.stores.rows import LeaseRow
from corpusmith.stores.thread import StoreThread
from corpusmith.values.page import Outcome, Outlink, Via


class Engine:
    def __init__(self, store, seeds, answer, delay=0.0):
        self.crawl, self.answer, self.seconds = Crawl(store, seeds), answer, delay
        self.thread, self.fetched, self.tasks = StoreThread(store), [], []
        self.open, self.most_open = Counter(), 0

    def run(self, **limits):
        async def crawl():
            self.frontier = Frontier(
                self.thread, self.crawl.plan, "me", Limits(**limits), self, AddressPace(0), self
            )
            await asyncio.wait_for(self.frontier.crawl(), 60)
            await asyncio.gather(*self.tasks)

        asyncio.run(crawl())
        return [url for _, url in self.fetched]

    def fetch(self, row):
        self.fetched.append((time.time(), row.url))
        self.open[row.host] += 1
        self.most_open = max(self.most_open, self.open[row.host])
        self.tasks.append(asyncio.create_task(self.finish(row, self.answer(row))))

    async def finish(self, row, answer):
        self.open[row.host] -= 1
        self.frontier.answered(row, answer)
        receipt = await self.thread.run(lambda _: self.crawl.commit(answer))
        self.frontier.committed([row], receipt.hosts, receipt.reordered)

    def may_fetch(self):
        return True

    def commit_soon(self):
        pass

    def delay(self, host):
        return self.seconds

    def concurrency(self, host):
        return 2

    def last_request(self, host):
        return 0


@pytest.fixture
def store(tmp_path):
    yield (opened := open_store(str(tmp_path / "a.db"), create=True))
    opened.close()


def test_every_url_of_many_hosts_and_lanes_is_fetched_once(store, fresh):
    paths = [f"/{a}{b}/1" for a in "abcdefghi" for b in "abcdefghi"]
    hosts = [f"http://h{n}.example" for n in range(3)]
    engine = Engine(
        store,
        [f"{h}/" for h in hosts],
        lambda row: page(row.url, fresh(1), [f"http://{row.host}{p}" for p in paths]),
    )
    assert sorted(engine.run()) == sorted(host + path for host in hosts for path in ["/", *paths])
    assert (engine.most_open, store.find(LeaseRow, {})) == (2, [])


def test_a_host_s_delay_lies_between_its_requests(store, fresh):
    links = [f"http://a.example/{n}" for n in range(4)]
    engine = Engine(store, links[:1], lambda row: page(row.url, fresh(1), links), delay=0.1)
    assert engine.run() == links
    assert min(b - a for (a, _), (b, _) in pairwise(engine.fetched)) > 0.09


def test_next_pages_come_first_and_a_retry_comes_after_the_untried(store, fresh):
    def answer(row):
        made = page(row.url, fresh(1), [f"http://a.example/post/{n}" for n in range(12)])
        if row.url.endswith(("/", "/next/1")):
            made.links[f"http://a.example/next/{1 + ('next' in row.url)}"] = Outlink(Via.NEXT_PAGE)
        if row.url.endswith("/post/0") and not row.failures:
            made.outcome = Outcome.RETRY
        return made

    paths = [
        url.removeprefix("http://a.example")
        for url in Engine(store, ["http://a.example/"], answer, 0.02).run()
    ]
    assert paths[:4] == ["/", "/next/1", "/next/2", "/post/0"]
    assert (len(paths), paths[-1]) == (16, "/post/0")
