"""Which links a crawl follows, and when it comes back."""

import json

import pytest
from support import AGAIN, Answer, html, redirect

from corpusmith.stores.rows import PageRow, VisitRow

DECIDERS = "CORPUS_DECIDER=corpusmith.frontier.decider."


@pytest.mark.slow
def test_an_index_is_walked_to_its_end_and_a_calendar_is_held(work, site, fresh):
    wanted = fresh(25)
    for n, sentence in enumerate(wanted):
        site.pages[f"/index/{n}"] = html(links=[f"/go/{n}", f"/index/{n + 1}"])
        site.pages[f"/go/{n}"] = redirect(f"/post/{n}")
        site.pages[f"/post/{n}"] = html([sentence])
    site.pages["/calendar?*"] = lambda hit: html(links=[hit.target + "1"])
    site.pages["/"] = html(links=["/calendar?d=1", "/index/0"])
    work.crawl(site.url)
    assert work.sentences() == sorted(wanted)
    assert len(site.asked("/calendar")) <= 9
    assert list(work.statuses().values()).count("held") == 1


def test_only_a_first_visit_that_gave_nothing_and_led_nowhere_is_blacklisted(work, site, fresh):
    site.pages = {
        "/": html(links=["/empty", "/list", "/gone"]),
        "/empty": html(links=["/"]),
        "/seed": html(),
    }
    site.pages |= {"/list": html(links=["/post"]), "/post": html(fresh())}
    work.crawl(site.url, f"{site.url}/seed")
    site.pages["/post"] = html()
    work.crawl(*AGAIN)
    assert work.statuses(site) == dict.fromkeys(["/", "/seed", "/list"], "extracted") | {
        "/post": "skipped",
        "/empty": "blacklisted",
        "/gone": "failed",
    }
    assert site.asked("/empty") == ["/empty"]
    assert len(work.sentences()) == 2


def test_links_past_the_depth_limit_wait_for_a_later_run(work, site, fresh):
    site.pages = {f"/{n}": html(fresh(), [f"/{n + 1}"] * (n < 3)) for n in range(4)}
    work.crawl(f"{site.url}/0", "-s", "DEPTH_LIMIT=1")
    held = work.pages(site)["/2"]
    assert (held["status"], held["depth"], held["parent"]) == ("held", 2, f"{site.url}/1")
    work.run("requeue", "--status", "held")
    work.crawl("-s", "DEPTH_LIMIT=1")
    assert site.asked() == ["/0", "/1"]
    work.crawl()
    assert site.asked() == ["/0", "/1", "/2", "/3"]


@pytest.mark.slow
def test_the_interval_follows_the_yield_and_revisits_are_conditional(work, site, fresh):
    date = "Wed, 01 Jan 2020 00:00:00 GMT"

    def conditional(header, name, value):
        page = Answer(html(fresh()), headers={name: value})
        return lambda hit: Answer(status=304) if hit.headers[header] == value else page

    site.pages["/"] = lambda hit: html(fresh(), ["/tag", "/date"])
    site.pages["/tag"] = conditional("If-None-Match", "ETag", '"v1"')
    site.pages["/date"] = conditional("If-Modified-Since", "Last-Modified", date)
    work.crawl(site.url)
    work.crawl()
    assert len(site.asked()) == 3
    work.crawl(*AGAIN)
    with work.store() as store:
        assert {
            row.url.removeprefix(site.url): row.interval for row in store.find(PageRow, {})
        } == {"/": 3.5, "/tag": 14, "/date": 14}
        assert (
            sorted(visit.http_status for visit in store.find(VisitRow, {})) == [200] * 4 + [304] * 2
        )
    assert len(work.pages(site)["/tag"]["sentences"]) == 2
    work.crawl()
    assert len(site.asked()) == 6


def test_only_new_urls_fetches_no_page_again_but_the_seed(work, site, fresh):
    site.pages = {"/": html(links=["/old"]), "/old": html(fresh()), "/new": html(fresh())}
    work.crawl(site.url)
    site.pages["/"] = html(links=["/old", "/new"])
    work.crawl("-s", f"{DECIDERS}OnlyNewUrls", *AGAIN)
    assert site.asked() == ["/", "/old", "/", "/new"]
    assert set(work.statuses().values()) == {"extracted"}


def test_the_strict_decider_follows_only_after_a_new_sentence(work, site, fresh):
    site.pages = {
        "/": html(links=["/rich", "/poor"]),
        "/rich": html(fresh(), ["/a"]),
        "/poor": html(links=["/b"]),
    }
    site.pages |= {"/a": html(fresh()), "/b": html(fresh())}
    work.crawl(site.url, "-s", f"{DECIDERS}FollowNewSentences")
    assert sorted(site.asked()) == ["/", "/a", "/poor", "/rich"]
    work.crawl()
    assert site.asked("/b") == ["/b"]


def test_redirects_are_filed_under_their_target_and_loops_end(work, site, fresh):
    token = "?sid=" + "a1" * 16
    site.pages = {
        "/": html(links=["/old", "/loop", "/ping", "/forum", "/endless?n"]),
        "/old": redirect("/new"),
    }
    site.pages |= {
        "/new": html(fresh()),
        "/loop": redirect("/loop"),
        "/ping": redirect("/pong"),
        "/pong": redirect("/ping"),
    }
    site.pages |= {"/forum": redirect(f"/forum{token}"), f"/forum{token}": html(fresh())}
    site.pages["/endless?*"] = lambda hit: redirect(hit.target + "n")
    work.crawl(site.url)
    assert {row["url"] for row in work.rows("sentences")} == {
        f"{site.url}/new",
        f"{site.url}/forum{token}",
    }
    assert site.asked("/new") == ["/new"]
    assert work.statuses(site)["/loop"] == "failed"
    assert len(site.asked("/endless")) == 21


@pytest.mark.slow
def test_a_pattern_that_keeps_giving_nothing_is_held_and_named(work, site, fresh):
    wanted = fresh(60)
    for n, sentence in enumerate(wanted):
        site.pages[f"/thread/{n}"] = html(
            [sentence], [f"/thread/{n}/print", *(f"/person.php?u={n}{k}" for k in range(5))]
        )
        site.pages[f"/thread/{n}/print"] = html([sentence])
    site.pages["/person.php?*"] = html(links=["/"])
    site.pages["/"] = html(links=[f"/thread/{n}" for n in range(60)])
    summary = work.crawl(site.url).stderr
    assert work.sentences() == sorted(wanted)
    assert "/person.php?u" in summary
    assert len(site.asked("/person")) < 100
    work.crawl("-s", "CORPUS_FOLLOW_YIELD=False")
    assert len(site.asked("/person")) == len({f"{n}{k}" for n in range(60) for k in range(5)})


@pytest.mark.slow
def test_a_page_budget_goes_to_the_rich_host(work, sites, fresh):
    rich, *poor = (sites() for _ in range(5))
    for site in (rich, *poor):
        for n in range(250):
            site.pages[f"/{n}"] = html(
                fresh(5 if site is rich else n % 2), [f"/{k}" for k in range(n, min(n + 20, 250))]
            )
    work.crawl(*(f"{site.url}/0" for site in (rich, *poor)), "-s", "CLOSESPIDER_PAGECOUNT=200")
    assert len(rich.asked()) > 110
    assert all(len(site.asked()) >= 4 for site in poor)
    assert "queued" in json.dumps(work.statuses())


def test_an_index_whose_first_posts_are_known_is_still_walked_and_never_blacklisted(
    work, site, fresh
):
    wanted = fresh(30)
    for n, sentence in enumerate(wanted):
        site.pages[f"/post/{n}"] = html([sentence])
        site.pages[f"/index/{n}"] = html(
            links=[f"/post/{n}", "/post/0", f"/index/{min(n + 1, 29)}"]
        )
    site.pages["/news"] = html(links=["/post/0"])
    site.pages["/calendar?*"] = lambda hit: html(links=[hit.target + "1", "/post/0", "/post/1"])
    site.pages["/"] = html(
        links=["/index/0", "/news", "/calendar?d", *(f"/post/{n}" for n in range(12))]
    )
    work.crawl(site.url)
    assert work.sentences() == sorted(wanted)
    assert work.statuses(site)["/news"] == "extracted"
    assert len(site.asked("/calendar")) < 15


@pytest.mark.slow
def test_a_pattern_two_levels_above_the_text_is_not_held(work, site, fresh):
    wanted = fresh(80)
    for n, sentence in enumerate(wanted):
        site.pages |= {
            f"/region/{n}": html(links=[f"/town/{n}"]),
            f"/town/{n}": html(links=[f"/story/{n}"]),
            f"/story/{n}": html([sentence]),
        }
    site.pages["/"] = html(links=[f"/region/{n}" for n in range(80)])
    work.crawl(site.url)
    assert work.sentences() == sorted(wanted)


def test_a_calendar_with_one_numbered_sentence_ends(work, site):
    def year(hit):
        number = int(hit.target.partition("?")[2])
        return html(
            [f"There are no events planned for the year {number}."], [f"/year?{number + 1}"]
        )

    site.pages["/year?*"] = year
    work.crawl(f"{site.url}/year?2000", "-s", "CLOSESPIDER_PAGECOUNT=100")
    assert len(site.asked()) < 40


def test_a_page_that_moved_for_good_takes_its_records_along(work, site):
    site.pages = {
        "/": html(links=["/a"], title="Home"),
        "/a": html(title="Old"),
        "/b": html(title="New"),
    }
    extractor = 'def extract(response):\n    yield {"title": response.css("title::text").get()}'
    work.crawl(site.url, *work.configure({"x": extractor}, fallback="x"))
    site.pages["/a"] = redirect("/b", 301)
    work.crawl(*AGAIN)
    work.run("rebuild")
    assert [record["title"] for record in work.records()] == ["Home", "New"]
