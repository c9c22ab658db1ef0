import signal
import time
from contextlib import closing

import pytest
import services
from support import FAST, GERMAN, Answer, as_json, eventually, free_port, html, record

from corpusmith.corpus.edit.tallies import add_to_tallies, read_tallies
from corpusmith.errors import StoreError
from corpusmith.stores.locations import open_store
from corpusmith.stores.rows import TABLES, CrawlerRow, LeaseRow

pytestmark = pytest.mark.slow

BOTH = """
from corpusmith import Statement
def extract(response):
    yield {"text": response.css("p::text").getall(), "$where": {"a.b": 1}}
    yield Statement(response.url, "https://schema.org/name", "N")
"""


@pytest.fixture
def shared(work, mongodb):
    work.env["CORPUS_STORE"] = mongodb
    open_store(mongodb, create=True).close()
    return work


def test_every_command_works_and_a_copy_comes_back_the_same(shared, site, fresh):
    work = shared
    site.pages = {"/": html(fresh(30) + GERMAN, ["/a", "/gone"]), "/a": html(fresh())}
    site.pages["/search?*"] = as_json({"results": [{"url": f"{site.url}/found"}]})
    work.crawl(site.url, *work.configure({"both": BOTH}, fallback="both"))
    work.replay(work.write("a.warc.gz", record("http://a.example/", "2020-01-01", html(fresh()))))
    for command in (
        "status",
        "drift",
        "queries -n 1",
        f"search --searxng {site.url}",
        "report",
        "publish out",
        f"explain {site.url}",
        "requeue --status failed",
        "export pages -o a.warc",
        f"forget {site.url}/a",
        "blacklist",
    ):
        work.run(*command.split())
    assert work.run(
        "sparql", "SELECT (COUNT(*) AS ?n) { ?s ?p ?o }", "-f", "csv"
    ).stdout.split() == ["n", "2"]
    work.run("copy", work.env["CORPUS_STORE"], "local.db")
    assert work.rows("pages", "local.db") == work.rows("pages")
    other = work.env["CORPUS_STORE"].replace("?", "b?")
    work.run("copy", "local.db", other)
    assert "already holds" in work.refuses("copy", "local.db", other)
    with work.store() as original, closing(open_store(other)) as copied:
        for table in (table for table in TABLES if table.TABLE != "notes"):
            assert sorted(map(repr, copied.find(table, {}))) == sorted(
                map(repr, original.find(table, {}))
            )
    work.env["CORPUS_STORE"] = other
    work.run("rebuild", "--language", "deu")
    assert work.sentences() == sorted(GERMAN)
    assert work.records()[0]["$where"] == {"a.b": 1}


def test_crawlers_share_hosts_politely_and_take_over_from_a_frozen_one(shared, sites, fresh):
    work, hosts, wanted = shared, [sites(), sites()], []
    for site in hosts:
        for n in range(40):
            wanted += (text := fresh(1))
            site.pages[f"/{n}"] = html(text, [f"/{k}" for k in range(40)])
    crawl = (
        "crawl",
        *(f"{site.url}/0" for site in hosts),
        "-s",
        "DOWNLOAD_DELAY=0.5",
        "-s",
        "CORPUS_WORKERS=1",
    )
    frozen, survivor = work.start(*crawl), work.start(*crawl)
    with work.store() as store:
        eventually(lambda: len({lease.crawler for lease in store.find(LeaseRow, {})}) == 2)
    assert len(work.status()["crawlers"]) == 2
    frozen.send_signal(signal.SIGSTOP)
    assert survivor.wait(400) == 0
    assert work.sentences() == sorted(wanted)
    before, requests = work.rows("pages"), [len(site.hits) for site in hosts]
    frozen.send_signal(signal.SIGCONT)
    assert frozen.wait(120) == 0
    assert work.rows("pages") == before
    for site, count in zip(hosts, requests, strict=True):
        assert len(site.hits) <= count + 1
        assert min(site.gaps()[: count - 1]) > 0.25


def test_a_crawler_that_lost_its_lease_cannot_commit(shared, site, fresh):
    work = shared

    def steal_the_lease(hit):
        site.pages["/"] = html(fresh(), title="newer")
        with work.store() as store:
            store.put([LeaseRow("127.0.0.1", "another crawler", time.time() + 8)])
        return html(fresh(), title="stale")

    site.pages["/"] = steal_the_lease
    work.crawl(site.url)
    assert [row["title"] for row in work.rows("pages")] == ["newer"]
    assert len(work.sentences()) == 2


def test_a_short_outage_is_ridden_out(shared, mongodb_server, site, fresh):
    wanted = fresh(20)
    site.pages = {
        f"/{n}": Answer(html([text], [f"/{min(n + 1, 19)}"])) for n, text in enumerate(wanted)
    }
    shared.env["CORPUS_STORE"] += "&socketTimeoutMS=3000&serverSelectionTimeoutMS=3000"
    crawl = shared.start("crawl", f"{site.url}/0", *FAST)
    eventually(lambda: site.asked("/3"))
    mongodb_server[0].send_signal(signal.SIGSTOP)
    time.sleep(15)
    mongodb_server[0].send_signal(signal.SIGCONT)
    assert crawl.wait(400) == 0
    assert shared.sentences() == sorted(wanted)


def test_a_page_too_large_for_the_store_fails_alone(shared, site):
    site.fallback = html(links=["/huge"])
    extractor = 'def extract(response):\n    yield {"data": "x" * (17_000_000 if "huge" in response.url else 1)}'
    shared.crawl(site.url, *shared.configure({"x": extractor}, fallback="x"))
    assert shared.statuses(site) == {"/": "extracted", "/huge": "failed"}


def test_passwords_reach_no_message(work, mongodb, site):
    closed = f"mongodb://user:{{}}@127.0.0.1:{free_port()}/db?serverSelectionTimeoutMS=200"
    for uri in (
        mongodb.replace("//", "//user:hunter2@"),
        closed.format("hunter2"),
        closed.format("hun@ter2/x?y"),
    ):
        message = work.refuses("crawl", site.url, "--store", uri, "-s", "LOG_LEVEL=DEBUG")
        assert "mongodb://127.0.0.1" in message
        assert "ter2" not in message


def test_a_standalone_mongodb_is_refused_with_the_fix(work, tmp_path_factory):
    with services.mongod(tmp_path_factory.mktemp("standalone"), replica_set=False) as (_, uri):
        assert "--replSet" in work.refuses("status", "--store", uri.format("db"))


def test_a_rebuild_and_a_crawl_do_not_run_side_by_side(shared, site):
    for alone, refused in ((False, ["rebuild", "--language", "deu"]), (True, ["crawl", site.url])):
        with shared.store() as store:
            store.put([CrawlerRow("other", "live", 0, time.time() + 999, 0, "", alone)])
        assert "a rebuild needs the store to itself" in shared.refuses(*refused, *FAST)
    assert (shared.status()["language"], site.hits) == ([], [])


def test_a_commit_whose_answer_is_lost_is_not_applied_twice(mongodb, monkeypatch):
    from pymongo.client_session import ClientSession
    from pymongo.errors import AutoReconnect

    commit, losses = ClientSession.commit_transaction, iter(range(2))

    def commit_and_lose_the_answer(session):
        commit(session)
        if next(losses, None) is not None:
            raise AutoReconnect("lost", {"errorLabels": ["UnknownTransactionCommitResult"]})

    with closing(open_store(mongodb, create=True)) as store:
        monkeypatch.setattr(ClientSession, "commit_transaction", commit_and_lose_the_answer)
        store.transact(lambda: add_to_tallies(store, {"words": 1}))
        # Now the driver has no time left to ask again, and the error reaches the store.
        losses = iter(range(1))
        monkeypatch.setattr(
            "pymongo.synchronous.client_session._within_time_limit", lambda *_: False
        )
        with pytest.raises(StoreError):
            store.transact(lambda: add_to_tallies(store, {"words": 10}))
        assert read_tallies(store)["words"] == 11
