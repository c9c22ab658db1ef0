"""The commit, in process and on both stores."""

import re

import pytest
from committing import Counting, Crawl, page

from corpusmith.exports.rows import TABLES
from corpusmith.exports.selection import Selection
from corpusmith.frontier.lanes import Demand, draw
from corpusmith.reports.status import status_of
from corpusmith.stores.locations import open_store
from corpusmith.values.page import Record

HOSTS = [f"http://h{n}.example" for n in range(50)]
SIGNATURE = "Kind regards from the north of the country."


def test_a_commit_and_a_refill_take_few_calls_for_50_hosts(store, fresh):
    def pages(path, *links):
        records = [Record("x", {"a": path})]
        return [
            page(h + path, [*fresh(3), SIGNATURE], [h + link for link in links], records=records)
            for h in HOSTS
        ]

    crawl = Crawl(store, [f"{host}/" for host in HOSTS])
    crawl.commit(
        *(page(f"{h}/", links=[f"{h}/forum/1", f"{h}/about", f"{h}/tag/a"]) for h in HOSTS)
    )
    crawl.commit(*(page(f"{h}/forum/1", links=[f"{h}/thread/1"]) for h in HOSTS))
    first_visits, revisits, refill = Counting(store), Counting(store), Counting(store)
    receipt = crawl.commit(*pages("/thread/1", "/", "/thread/2", "/news/7"), through=first_visits)
    assert (receipt.new_sentences, receipt.new_links) == (151, 100)
    crawl.commit(*pages("/thread/1", "/thread/3"), through=revisits)
    demands = [Demand(host[7:], 8, set(), {}) for host in HOSTS]
    supplies = refill.transact(lambda: draw(refill, crawl.plan, demands))
    assert {len(supply.turns) for supply in supplies} == {5}
    for counting, most in ((first_visits, 32), (revisits, 42), (refill, 30)):
        assert counting.calls.total() <= most, str(counting.calls)


def test_a_commit_that_fails_leaves_nothing_and_can_be_run_again(store, fresh):
    class Failing(Counting):
        def add(self, rows, field):
            raise ZeroDivisionError

    crawl, made = Crawl(store, [HOSTS[0] + "/"]), page(HOSTS[0] + "/", fresh(2), [HOSTS[0] + "/a"])
    with pytest.raises(ZeroDivisionError):
        crawl.commit(made, through=Failing(store))
    assert (status_of(store)["pages"], status_of(store)["sentences"]) == ({"queued": 1}, 0)
    crawl.commit(made)
    assert (status_of(store)["pages"], status_of(store)["sentences"]) == (
        {"queued": 1, "extracted": 1},
        2,
    )


@pytest.mark.parametrize("kind", [kind for kind in TABLES if kind != "labels"])
@pytest.mark.parametrize(
    "selection",
    [
        Selection(host=["h1.example"]),
        Selection(since="2020"),
        Selection(language=["eng"]),
    ],
    ids=["host", "date", "language"],
)
def test_a_filter_uses_an_index(tmp_path, fresh, kind, selection):
    if selection["language"] and kind != "sentences":
        selection = Selection(language=["eng"], host=["h1.example"])
    store, statements = open_store(str(tmp_path / "a.db"), create=True), []
    Crawl(store, [HOSTS[1] + "/"]).commit(page(HOSTS[1] + "/", fresh()))
    store.connection.set_trace_callback(statements.append)
    list(TABLES[kind].rows(store, selection))
    store.connection.set_trace_callback(None)
    plans = [
        row[3]
        for sql in statements
        for row in store.connection.execute(f"EXPLAIN QUERY PLAN {sql}")
    ]
    plans = [plan for plan in plans if not re.search("notes|tallies|GROUP BY", plan)]
    assert re.search("USING (COVERING )?INDEX", plans[0])
    assert [plan for plan in plans if plan.startswith("SCAN")] == []
    store.close()
