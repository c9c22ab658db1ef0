"""The following policy, one event at a time."""

import pytest
from committing import Crawl, page
from hypothesis import given
from hypothesis import strategies as st

from corpusmith.config.file import Config
from corpusmith.config.sites import Sites
from corpusmith.frontier import following, lane_policy, placing, visiting
from corpusmith.frontier.decider import Verdict, Visit
from corpusmith.frontier.lanes import Demand, draw
from corpusmith.frontier.plan import Plan
from corpusmith.stores.rows import Hold, LaneRow, PageRow
from corpusmith.values.dates import DAY
from corpusmith.values.page import PLAIN_LINK, Doubt, Outcome, Outlink, Status, Via

SITE, NOW = "http://a.example", 1e9
FOLLOW, DO_NOT = Verdict(), Verdict(follow=False, distance=4, reason="too far")


def plan(**settings):
    return Plan(NOW, scope_sites={"a.example"}, **settings)


def parent(**fields):
    return PageRow(1, b"parent", f"{SITE}/", "a.example", Via.SEED, **fields)


def found(verdict=FOLLOW, link=PLAIN_LINK, url=f"{SITE}/post/1", **settings):
    return following.discover(url, link, parent(depth=1), verdict, plan(**settings))


def test_a_link_is_queued_or_held_by_whoever_objects():
    rows = [
        found(),
        found(DO_NOT),
        found(depth_limit=1),
        found(url="http://b.example/"),
        found(link=Outlink(extractor="x")),
    ]
    assert [(row.status, row.hold, row.due) for row in rows] == [
        ("queued", None, 0),
        ("held", Hold.DECIDER, NOW + 90 * DAY),
        ("held", Hold.DEPTH, None),
        ("held", Hold.SCOPE, None),
        ("held", Hold.EXTRACTOR, None),
    ]


def test_the_end_of_a_hold_does_not_lift_a_limit():
    row = found(DO_NOT, depth_limit=1)
    assert row.due is None
    placing.place(row, plan())
    assert (row.hold, row.due) == (Hold.DECIDER, NOW + 90 * DAY)


def test_a_held_link_is_released_by_a_better_link_or_a_parent_that_yields():
    linked, child = found(DO_NOT), found(DO_NOT)
    assert not following.come_nearer(linked, PLAIN_LINK, parent(depth=1), DO_NOT, plan())
    assert following.come_nearer(linked, PLAIN_LINK, parent(), FOLLOW, plan())
    assert following.follow_parent(child, parent(fruitful=True), plan())
    assert [(row.status, row.due, row.distance) for row in (linked, child)] == [
        ("queued", 0, 0)
    ] * 2


def test_a_retry_counts_its_attempts_and_stays_due():
    row = found()
    for _ in range(2):
        visiting.put_off(row, page(row.url, outcome=Outcome.RETRY), plan(), NOW)
    assert (row.status, row.due, row.failures) == ("queued", 0, 2)


def test_a_newer_date_in_a_sitemap_makes_a_page_due():
    row = found()
    row.status, row.crawl_date, row.interval = Status.EXTRACTED, NOW - 5, 7
    following.heed(row, Outlink(modified=NOW - 9), parent(), plan())
    assert row.status == "extracted"
    assert following.heed(row, Outlink(modified=NOW - 1), parent(), plan())
    assert (row.status, row.due) == ("queued", 0)


@pytest.mark.parametrize(
    ("fields", "listed", "miss"),
    [
        ({}, None, 1),
        ({"status": Status.FAILED, "reason": "HTTP 404", "results": {}}, None, 0),
        (
            {"status": Status.SKIPPED, "reason": "it is an error page sent as 200", "results": {}},
            None,
            0,
        ),
        ({"doubt": Doubt.THIN}, None, 0),
        ({"redirects_to": f"{SITE}/"}, None, 1),
        ({"redirects_to": f"{SITE}/"}, 0, 0),
    ],
)
def test_only_a_real_answer_counts_against_a_lane(fields, listed, miss):
    row = found(link=Outlink(modified=listed))
    assert lane_policy.miss_of(row, page(row.url, **fields), Visit(row.url), False) == miss


def test_four_hits_buy_a_lane_one_more_miss():
    lane = LaneRow("a.example", "/post/#")
    for _ in range(4):
        lane_policy.count_hit(lane)
    lane_policy.count_miss(lane, 2, False, plan())
    assert lane.held_until is None
    lane_policy.count_miss(lane, 1, False, plan())
    assert lane.held_until == NOW + 30 * DAY


def test_a_site_pattern_that_backtracks_holds_one_url_and_is_named():
    sites = Config.model_validate(
        {"sites": [{"base_url": SITE, "entities": [{"pattern": "/(a|aa)+"}]}]}
    ).sites
    slow, quick = (
        found(url=f"{SITE}/{path}", sites=Sites(sites)) for path in ("a" * 60 + "!", "aaa")
    )
    assert (slow.status, quick.status) == ("held", "queued")
    assert "/(a|aa)+" in slow.reason


@given(
    st.lists(
        st.sampled_from(
            ["link", "refuse", "decline", "retry", "visit", "blacklist", "queue", "lane"]
        ),
        max_size=8,
    )
)
def test_whatever_happens_a_url_comes_due_again(events):
    row = found(DO_NOT)
    for event in events:
        if event in ("link", "refuse"):
            following.come_nearer(
                row, PLAIN_LINK, parent(), FOLLOW if event == "link" else DO_NOT, plan()
            )
        elif event in ("decline", "retry"):
            outcome = Outcome.RETRY if event == "retry" else Outcome.DECLINED
            visiting.put_off(row, page(row.url, outcome=outcome, reason="why"), plan(), NOW)
        elif event == "queue":
            placing.queue(row)
        elif event == "lane":
            lane_policy.hold_with_lane(row, LaneRow(row.host, row.lane, held_until=NOW + 1))
        else:
            row.status = Status.EXTRACTED
            visiting.finish_visit(
                row, page(row.url), Verdict(blacklist=event == "blacklist"), row, plan()
            )
        assert row.due is not None
        assert (row.status == Status.HELD) == (row.hold is not None)


def test_a_held_pattern_gets_a_new_trial_after_a_month(store):
    def due():
        (supply,) = store.transact(
            lambda: draw(store, crawl.plan, [Demand("a.example", 20, set(), {})])
        )
        return [turn.row.url for turn in supply.turns]

    crawl = Crawl(store, [f"{SITE}/"])
    crawl.commit(page(f"{SITE}/", links=[f"{SITE}/tag/{n}" for n in range(70)]))
    for _ in range(2):
        crawl.commit(*map(page, trial := due()))
        assert (len(trial), due(), crawl.row(f"{SITE}/tag/69").hold) == (2, [], Hold.PATTERN)
        crawl.plan.started += 31 * DAY
        store.update(PageRow, {"url": f"{SITE}/"}, {"due": None})
