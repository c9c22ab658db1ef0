"""What every store must do."""

from contextlib import closing
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

import pytest

from corpusmith.corpus.edit.tallies import one_state
from corpusmith.errors import StoreError
from corpusmith.stores.base import Range, chunks, chunks_by, count, first, remember
from corpusmith.stores.locations import open_store
from corpusmith.stores.rows import FORMAT, HitRow, Index, LaneRow, PageRow, Row, TallyRow


def test_rows_come_back_as_they_went_in_and_text_stays_data(store):
    nasty = ["$set", "a.b", "'); DROP TABLE pages; --", '{"$ne": null}', "\0", "007", "😀"]
    rows = [
        PageRow(n, bytes([n]), text, text, "seed", title=text, due=1.5, capture_of=-(2**63))
        for n, text in enumerate(nasty, 1)
    ]
    store.put(rows)
    assert store.find(PageRow, {}, "id") == rows
    assert [first(store, PageRow, {"host": text}) for text in nasty] == rows
    store.update(PageRow, {"id": 1}, {"title": "$url", "due": None})
    assert store.select(PageRow, ["title", "due"], {"id": 1}) == [("$url", None)]


def test_conditions_order_and_totals(store):
    store.put(
        [
            LaneRow("a", "1", 0.0, 1),
            LaneRow("a", "2", 5.0, 2),
            LaneRow("b", "3", None, 4),
            LaneRow("b", "4", 9.0, 8),
        ]
    )
    store.put([LaneRow("b", "4", 9.0, 16, held_until=1)])

    def lanes(where, order="lane", limit=0):
        return "".join(row.lane for row in store.find(LaneRow, where, order, limit))

    assert [
        lanes({"due": test})
        for test in (None, Range(), Range(at_most=5), Range(above=0), [0.0, 9.0], [])
    ] == ["3", "124", "12", "24", "14", ""]
    assert (lanes({}, "-requests", 2), lanes({"held_until": 1, "host": "b"})) == ("43", "4")
    assert sorted(store.totals(LaneRow, ["host"], ["requests"], {})) == [("a", 2, 3), ("b", 2, 20)]
    assert (
        store.update(LaneRow, {"host": "a"}, {"hits": 1}),
        store.delete(LaneRow, {"hits": 1}),
        count(store, LaneRow, {"host": "a"}),
    ) == (2, 2, 0)
    assert lanes({"lane": [str(n) for n in range(40_000)]}) == "34"


def test_a_transaction_is_all_or_nothing_and_ids_only_grow(store):
    def failing():
        store.put([HitRow("q", 1)])
        assert count(store, HitRow, {}) == 1
        raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        store.transact(failing)
    assert count(store, HitRow, {}) == 0
    one, two = store.reserve_ids(3), store.transact(lambda: store.reserve_ids(2))
    assert 0 < one[0] < one[2] < two[0]
    rows = [HitRow(query, page) for query in "abc" for page in range(5)]
    store.put(rows)
    assert sorted((r.query, r.page) for chunk in chunks(store, HitRow, {}, 4) for r in chunk) == [
        (r.query, r.page) for r in rows
    ]


def test_a_missing_store_and_a_newer_format_are_refused(location):
    with pytest.raises(StoreError, match="no store"):
        open_store(location)
    with closing(open_store(location, create=True)) as store:
        remember(store, format=FORMAT + 1)
    with pytest.raises(StoreError, match="newer"):
        open_store(location)


def test_several_conditions_and_queries_go_in_one_call(store):
    store.put([LaneRow(host, str(n), float(n % 2), n) for host in "ab" for n in range(4)])
    either = [{"host": "a", "lane": ["0", "1"]}, {"host": "b", "lane": "3"}, {"host": []}]
    assert sorted(store.select(LaneRow, ["host", "lane"], either)) == [
        ("a", "0"),
        ("a", "1"),
        ("b", "3"),
    ]
    each = [{"host": "b"}, {"host": "c"}, {"host": "a", "due": 1.0}] * 100
    assert (
        store.select_each(LaneRow, ["lane"], each, "due -requests", 2)
        == [[("2",), ("0",)], [], [("3",), ("1",)]] * 100
    )
    assert store.select_each(HitRow, ["page"], [{"query": "q"}], "", 1) == [[]]
    assert (
        store.delete(LaneRow, either),
        store.delete(LaneRow, []),
        count(store, LaneRow, {}),
    ) == (3, 0, 5)
    for _ in range(2):
        store.add([TallyRow("", "pages", 3)], "total")
    assert store.find(TallyRow, {}) == [TallyRow("", "pages", 6)]


def test_rows_stream_in_the_order_of_a_field_with_many_ties(store):
    store.put([PageRow(n, bytes([n]), "", "", "", crawl_date=float(n % 3)) for n in range(1, 20)])
    found = [
        row.id
        for rows in chunks_by(store, PageRow, "crawl_date", Range(above=0), 4)
        for row in rows
    ]
    assert found == [*range(1, 20, 3), *range(2, 20, 3)]


def test_a_snapshot_does_not_see_later_writes(location, store):
    store.put([HitRow("q", 1)])
    with one_state(store), closing(open_store(location)) as other:
        other.transact(lambda: other.put([HitRow("q", 2)]))
        assert count(store, HitRow, {}) == 1
    assert count(store, HitRow, {}) == 2


def test_a_table_gains_and_loses_columns_and_indexes(store):
    @dataclass
    class Before(Row):
        TABLE, INDEXES = "things", (Index(("old",), unique=True),)
        id: int
        old: str

    @dataclass
    class After(Row):
        TABLE, INDEXES = "things", (Index(("size",)),)
        id: int
        size: int = 7
        seen: bool = False

    store.reshape(Before)
    store.put([Before(1, "a"), Before(2, "b")])
    for prune in (False, False, True, True):
        store.reshape(After, prune)
    store.put([After(3, 8, True)])
    assert store.find(After, {"size": 7, "seen": False}, "id") == [After(1), After(2)]
    store.drop(After)
    store.reshape(After)
    assert store.find(After, {}) == []


def test_a_store_that_was_deleted_takes_no_more_writes(location, store):
    if location.startswith("mongodb"):
        with import_module("pymongo").MongoClient(location) as client:
            client.drop_database(client.get_default_database())
    else:
        Path(location).unlink()
    with pytest.raises(StoreError, match="deleted"):
        store.transact(lambda: store.put([HitRow("q", 1)]))
