"""Schemas, the data that links carry, and drift."""

import json
import random
from datetime import date, timedelta

import pytest
from committing import Crawl, page
from pydantic import BaseModel, Field
from support import AGAIN, html, record, redirect

from corpusmith.extraction.records import record_data
from corpusmith.reports.breaks import broken_stretches, is_beyond_chance
from corpusmith.values.page import Outlink, Status

PAGED = """
from corpusmith import NextPage

def extract(response):
    parts = response.meta.get("data", {}).get("parts", []) + response.css("p::text").getall()
    if onward := response.css("nav a::attr(href)").get():
        yield NextPage(onward, data={"parts": parts})
    else:
        yield {"parts": parts}
"""
LIST = """
from corpusmith import Link

def extract(response):
    if "data" in response.meta:
        yield response.meta["data"] | {"film": response.css("p::text").get()}
    for role in response.css("li::text").getall():
        yield Link("/old", data={"role": role})
"""
ROWS = """
def extract(response):
    for row in response.css("li"):
        yield {"name": row.css("b::text").get(), "price": row.css("i::text").get()}
"""


class Part(BaseModel):
    size: int


class Thing(BaseModel):
    year: int = Field(validation_alias="Jahr")
    parts: list[Part] = []


def test_a_schema_keeps_the_fields_that_it_does_not_declare():
    item = {"Jahr": "1927", "text": "Kept.", "parts": [{"size": "1", "name": "a"}]}
    assert record_data(item, Thing) == {
        "year": 1927,
        "text": "Kept.",
        "parts": [{"size": 1, "name": "a"}],
    }
    strict = type("Strict", (Thing,), {"model_config": {"extra": "ignore"}})
    assert "text" not in record_data(item, strict)


def test_a_change_on_the_first_of_three_pages_reaches_the_record(work, site):
    site.pages = {"/": html(["a"], ["/2"]), "/2": html(["b"], ["/3"]), "/3": html(["c"])}
    work.crawl(site.url, *work.configure({"x": PAGED}, fallback="x"))
    assert work.records() == [{"parts": ["a", "b", "c"]}]
    site.pages["/"] = html(["A"], ["/2"])
    work.run("rebuild")
    work.crawl(site.url, *AGAIN)
    work.crawl()
    assert work.records() == [{"parts": ["A", "b", "c"]}]


def test_new_data_reaches_a_page_that_this_run_has_fetched_already(store):
    first, second, third = (f"http://a.example/{n}" for n in "123")
    crawl = Crawl(store, [first], revisit_days=30)

    def visit(url, onward=None, load=""):
        made = page(url, extractor="x", results={"x": Status.EXTRACTED})
        made.links = {onward: Outlink(link_data=(load,))} if onward else {}
        crawl.commit(made)

    for step in ((first, second, "1"), (second, third, "1"), (third,), (first, second, "2")):
        visit(*step)
    assert crawl.row(second).status == Status.QUEUED
    visit(second, third, "2")  # Pages that are sent data could keep each other going.
    assert crawl.row(third).due == crawl.row(third).crawl_date
    visit(third)
    assert crawl.row(third).due > crawl.row(third).crawl_date


def test_drift_sees_a_live_page_that_now_gives_nothing(work, site):
    site.pages["/"] = html(body="<li><b>a</b><i>1</i>")
    work.crawl(site.url, *work.configure({"x": ROWS.replace("name", "text")}, fallback="x"))
    site.pages["/"] = html(body="<div><b>a</b><i>1</i>")
    work.crawl(*AGAIN)
    [drift] = json.loads(work.run("drift", "--json").stdout)
    assert [sum(p[name] for p in drift["periods"]) for name in ("pages", "yielding")] == [2, 1]
    assert work.records() == [{"text": "a", "price": "1"}]


def test_each_load_gives_a_record_also_behind_a_redirect(work, site):
    site.pages = {
        "/": html(body="<li>writer<li>director"),
        "/old": redirect("/film", 301),
        "/film": html(["M"]),
    }
    work.crawl(site.url, *work.configure({"x": LIST}, fallback="x"))
    assert work.records() == [{"role": "writer", "film": "M"}, {"role": "director", "film": "M"}]
    work.run("forget", "127.0.0.1")
    assert b"director" not in work.bytes_on_disk()


@pytest.mark.parametrize(
    ("days", "stretches"),
    [
        ("##########", []),
        ("####.#####", []),
        ("###...####...", [range(3, 6), range(10, 13)]),
        ("...#######", [range(3)]),
        ("#.#.#.#.#.#.#.#.", []),
    ],
)
def test_every_broken_stretch_is_found_and_chance_is_not_one(days, stretches):
    assert broken_stretches([(day == "#", 1) for day in days]) == stretches


def test_drift_sees_silent_breaks_and_fails_a_check(work):
    good, priceless = "<li><b>a</b><i>1</i>" * 8, "<li><b>a</b>" * 8
    bodies = [good, "<p>none", good, priceless, good, "<li><b>a</b><i>1</i>", good]
    days = [str(date(2020, 1, 1) + timedelta(n)) for n in range(len(bodies))]
    captures = (
        record(f"http://a.example/{n}", day, html(body=body))
        for day, body in zip(days, bodies, strict=True)
        for n in range(6)
    )
    config = work.configure({"rows": ROWS}, fallback="rows")
    work.replay(work.write("a.warc.gz", b"".join(captures)), *config)
    [drift] = json.loads(work.run("drift", "--json").stdout)
    assert [(each["fault"], each["since"], each["to"]) for each in drift["broken"]] == [
        ("it gives nothing", days[1], days[2]),
        ("the field price is empty", days[3], days[4]),
        ("it gives far fewer records", days[5], days[6]),
    ]
    assert "rows" in work.refuses("drift", "--check")
    work.run("drift", "--check", "--since", days[6])


@pytest.mark.parametrize("share", [0.1, 0.3, 0.5, 0.8])
def test_a_field_that_pages_have_by_chance_is_seldom_called_broken(share):
    chance, alarms = random.Random(0), 0
    for _ in range(300):
        days = [(chance.random() < share, 1) for _ in range(40)]
        alarms += bool(stretches := broken_stretches(days)) and is_beyond_chance(days, stretches)
    assert alarms <= 6


STORY = """
def extract(response):
    yield {"title": response.css("h1::text").get(), "Story (kind)": "news", "day": response.css("i::text").get()}
"""


def drift_of(work, stories):
    """Each story is a host, a URL's path, a day's number and a body."""
    captures = (
        record(f"http://{host}/{path}", str(date(2020, 1, 1) + timedelta(day)), html(body=body))
        for host, path, day, body in stories
    )
    config = work.configure({"story": STORY}, fallback="story")
    work.replay(work.write("a.warc.gz", b"".join(captures)), *config)
    [drift] = json.loads(work.run("drift", "--json").stdout)
    return [(each["host"], each["field"], each["since"]) for each in drift["broken"]]


def test_drift_names_the_host_whose_titles_became_one_and_a_field_can_be_waived(work):
    def title(host, n):
        return "<h1>The Herald</h1>" if host == "b.example" and n >= 10 else f"<h1>Story {n}</h1>"

    hosts = ["a.example", "b.example", "c.example"]
    stories = [(host, n, n, title(host, n)) for host in hosts for n in range(16)]
    assert drift_of(work, stories) == [("b.example", "title", "2020-01-11")]
    assert "b.example: The layout broke" in work.run("drift", "--check", code=1).stdout
    work.run("drift", "--check", "--waive", "story.title")
    assert "Did you mean 'title'" in work.refuses("drift", "--waive", "titel")


def test_drift_judges_a_field_whose_name_has_spaces(work):
    drift_of(work, [("a.example", n, n, f"<h1>Story {n}</h1>") for n in range(3)])
    [drift] = json.loads(work.run("drift", "--json", "--waive", "Story (kind)").stdout)
    assert sum(period["filled"]["Story (kind)"] for period in drift["periods"]) == 3


def test_repeats_that_are_no_fault_pass_the_check(work):
    stories = [("a.example", n, n, f"<h1>Story {n}</h1><i>2020-01-{n + 10}</i>") for n in range(12)]
    stories += [
        ("a.example", f"x{n}", 12, f"<h1>Extra {n}</h1><i>2020-01-22</i>") for n in range(8)
    ]
    stories += [("a.example", "", n, "<h1>Front page</h1><i>2020-02-01</i>") for n in range(13, 24)]
    stories += [("b.example", n, 30 + n, f"<h1>Undated {n}</h1>") for n in range(12)]
    assert drift_of(work, stories) == []
