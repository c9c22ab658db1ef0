"""What every store must do."""

from contextlib import closing

import pytest

from corpusmith.errors import StoreError
from corpusmith.stores.base import Range, chunks, count, first
from corpusmith.stores.locations import open_store
from corpusmith.stores.migrations import FORMAT
from corpusmith.stores.notes import remember
from corpusmith.stores.rows import HitRow, LaneRow, PageRow


@pytest.fixture(params=["sqlite", "mongodb"])
def location(request, tmp_path):
    return (
        str(tmp_path / "a.db") if request.param == "sqlite" else request.getfixturevalue("mongodb")
    )


@pytest.fixture
def store(location):
    with closing(open_store(location, create=True)) as opened:
        yield opened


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
