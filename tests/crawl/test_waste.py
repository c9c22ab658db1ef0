"""Requests go to pages that can hold new text."""

import re
from datetime import UTC, datetime
from itertools import pairwise

import pytest
from forum import Post, thread_page
from support import Answer, as_json, html

from corpusmith.extraction.fetched import Fetched
from corpusmith.extraction.router import Routing
from corpusmith.frontier.url_rules import UrlRules


@pytest.mark.parametrize(
    ("rule", "targets"),
    {
        "action": "/ratethread.php?tid=5&rating=3 /misc.php?action=markread&my_post_key=0a1b2c3d /index.php?action=vote;topic=5 /index.php?topic=5.0;e3b0c44298=0123456789abcdef0123456789abcdef /posts/5/upvote /?add-to-cart=5 /index.php?do=delete_all&token=9f8e7d6c5b",
        "profile": "/user/ann /u/7/ann/ /users/ann/posts",
        "tool": "/calendar.php?year=2031 /forumdisplay.php?fid=2&sortby=views /timeline?from=2020 /ticket/1?format=csv",
        "edit": "/index.php?title=A&action=edit /wp-admin/post.php /editpost.php?p=5",
        "history": "/w/index.php?title=A&diff=5&oldid=4 /index.php?title=A&action=history",
        "special_page": "/wiki/Special:Random /index.php?title=Sp%C3%A9cial:Pages_li%C3%A9es/A",
        "login": "/wp-login.php?redirect_to=x /ucp.php?mode=login /login/ /index.php?action=register",
        "reply": "/a/?replytocom=5 /posting.php?mode=quote&p=5 /newreply.php?p=5 /threads/a.5/reply?quote=7 /index.php?action=post;quote=7",
        "print": "/viewtopic.php?t=5&view=print /printthread.php?t=5 /index.php?action=printpage;topic=5.0 /t/a/5/print",
        "member": "/memberlist.php?u=5 /member.php?5-a /members/a.5/ /u/a/summary /index.php?action=profile;u=5",
        "search": "/search.php?author_id=5&sr=posts /whats-new/posts/5/",
        "post_link": "/viewtopic.php?p=7 /showthread.php?t=5&p=7 /threads/a.5/post-7 /index.php?topic=5.msg7",
        None: "/ /?p=7 /wiki/Talk:A /wiki/Special_relativity /viewtopic.php?f=2&t=5&start=15 /showthread.php?t=5&page=2"
        " /threads/a.5/page-2 /t/a/5?page=2 /index.php?topic=5.15 /2020/how-to-register/ /posts/2021/report-from-berlin/"
        " /whats-new/ /whats-new/opening-hours/ /viewtopic.php?id=5&p=2 /?p=7&cpage=2 /2020/like/ /news/2020/vote/ /wiki.php?action=show&t=Switzerland /election/vote.php /recipes/2019/raw /?key=a1b2c3d4e5"
        " /news/members/5-new-ones /index.php?title=Spezial:Alle_Seiten&from=B /print/history /posts/7",
    }.items(),
)  # fmt: skip
def test_the_rules_know_the_common_engines_and_spare_their_text(rule, targets):
    rules = UrlRules()
    assert {
        t: rules.rule_against(f"http://a.example{t}", None) for t in targets.split()
    } == dict.fromkeys(targets.split(), rule)


def test_a_link_under_a_rule_is_held_by_name_until_the_rule_is_off(work, site, fresh):
    body = "<a rel=nofollow href=/sorted>x</a><a rel=nofollow href=/both>x</a><a rel=nofollow href='/?page=2'>x</a>"
    site.pages = {"/": html(fresh(), ["/wp-login.php", "/a"], body), "/a": html(fresh(), ["/both"])}
    work.crawl(site.url)
    assert sorted(site.asked()) == ["/", "/?page=2", "/a", "/both"]
    assert "held: the URL rule login" in work.run("explain", f"{site.url}/wp-login.php").stdout
    work.crawl("-s", 'CORPUS_URL_RULES={"nofollow": null}')
    assert site.asked()[4:] == ["/sorted"]
    assert "Did you mean" in work.refuses("crawl", "-s", 'CORPUS_URL_RULES={"logn": null}')


def test_the_permalinks_of_a_page_s_own_posts_are_not_fetched(work, site, fresh):
    page = thread_page([Post(n, f"user_{n}", n, fresh(1)[0]) for n in (1, 2)])
    site.pages["/walks-7"] = page.replace('href="#m', 'href="/show?p=')
    work.crawl(f"{site.url}/walks-7")
    assert site.asked("/show") == []
    assert "the URL rule permalink" in work.run("explain", f"{site.url}/show?p=1").stdout


def test_exclude_and_include_are_remembered_and_can_be_lifted(work, site, fresh):
    paths = ["/blog/a", "/blog/grüße", "/blog/aaa", "/shop/a"]
    site.pages = {"/": html(fresh(), paths), "/blog/a": html(fresh(), ["/shop/b"])}
    work.crawl(site.url, "--include", "/blog/", "--exclude", "a{2,3}", "--exclude", "grüße")
    work.crawl()
    assert site.asked() == ["/", "/blog/a"]
    assert "matches no --include" in work.run("explain", f"{site.url}/shop/b").stdout
    work.crawl("--include", "")
    assert sorted(site.asked()[2:]) == ["/shop/a", "/shop/b"]
    assert "not a valid regular expression" in work.refuses("crawl", "--exclude", "(")


def test_a_variant_is_sampled_and_then_held_or_released(work, site, fresh):
    for n in range(30):
        site.pages[f"/a/{n}"] = site.pages[f"/a/{n}?skin=dark"] = html(fresh(), ["?skin=dark"])
        site.pages[f"/a/{n}?tab=answers"] = html(fresh(3))
    site.pages["/"] = html(fresh(), [path for path in site.pages if "skin" not in path])
    work.crawl(site.url)
    assert 1 <= sum("skin" in target for target in site.asked()) <= 3
    assert len(work.sentences()) == 2 + 30 * 5


def test_galleries_with_one_text_do_not_cost_the_later_pages_of_a_thread(work, site, fresh):
    for n in range(4):
        gallery = html(fresh(), [f"?page={page}" for page in range(2, 5)])
        site.pages |= {
            f"/photos/{n}{query}": gallery for query in ("", "?page=2", "?page=3", "?page=4")
        }
    site.pages["/"] = html(fresh(), [*site.pages, "/on"])
    site.pages |= {"/on": html(fresh(), ["/t/1"]), "/t/1": html(fresh(), ["?page=2", "?cpage=2"])}
    site.pages |= {"/t/1?page=2": html(second := fresh()), "/t/1?cpage=2": html(third := fresh())}
    work.crawl(site.url, "-s", "DOWNLOAD_DELAY=0.02")
    assert {*second, *third} <= set(work.sentences())


def test_text_many_clicks_from_the_front_page_is_reached_unless_the_hops_are_set(work, site, fresh):
    paths = ["/", *(f"/{name}/" for name in "abcdefg")]
    site.pages = {path: html([], [onward]) for path, onward in pairwise(paths)}
    site.pages[paths[-1]] = html(wanted := fresh())
    work.crawl(site.url, "-s", "CORPUS_HOPS=2", "--store", "near.db")
    assert site.asked() == paths[:3]
    work.crawl(site.url)
    assert work.sentences() == sorted(wanted)


def test_what_only_a_byline_links_to_is_sampled(work, site, fresh):
    page = thread_page([Post(n, f"user_{n}", n, fresh(1)[0]) for n in range(1, 21)])
    site.pages["/walks-7"] = re.sub(r'href="#m(\d+)"', r'href="/log?at=x\1y"', page)
    site.pages |= {f"/log?at=x{n}y": html() for n in range(21)}
    work.crawl(f"{site.url}/walks-7")
    assert 1 <= len(site.asked("/log")) <= 3


def test_a_sample_keeps_its_few_new_sentences_and_confirms_the_rule(work, site, fresh):
    members = {f"/user/{name}": html(fresh(1)) for name in ("ann", "bob", "eve")}
    site.pages = {"/": html(fresh(), list(members)), **members}
    work.crawl(site.url)
    assert (len(site.asked("/user")), len(work.sentences())) == (1, 3)


def test_a_page_without_length_or_end_keeps_its_last_link():
    body = b"<html><body><p>A whole paragraph.</p><a href='/choir'>Cho"
    fetched = Fetched(
        "http://a.example/", [], body, datetime.now(UTC), Routing((), ""), length_unknown=True
    )
    assert fetched.without_loose_end().body.endswith(b"paragraph.<a href='/choir'></a>")


def test_a_json_feed_leads_to_its_posts(work, site, fresh):
    feed = {"version": "https://jsonfeed.org/version/1.1", "items": [{"id": "1", "url": "/boats"}]}
    site.pages = {"/feed.json": as_json(feed), "/boats": html(wanted := fresh())}
    work.crawl(f"{site.url}/feed.json")
    assert work.sentences() == sorted(wanted)


def test_a_site_s_feed_is_found_and_read_on_every_run(work, site, fresh):
    def feed(*paths):
        items = "".join(f"<item><link>{site.url}{path}</link></item>" for path in paths)
        return Answer(f"<rss version='2.0'><channel>{items}</channel></rss>")

    link = "<link rel=alternate type=application/rss+xml href={}>".format
    site.pages = {"/": html(fresh(), ["/walks/"], head=link("/feed/")), "/feed/": feed("/walks/")}
    site.pages["/walks/"] = html(fresh(), head=link("/feed/") + link("/walks/feed/"))
    work.crawl(site.url)
    site.pages |= {"/feed/": feed("/walks/", "/new/"), "/new/": html(new := fresh())}
    work.crawl()
    assert (sorted(site.asked()[:3]), site.asked()[3:]) == (
        ["/", "/feed/", "/walks/"],
        ["/feed/", "/new/"],
    )
    assert set(new) <= set(work.sentences())
