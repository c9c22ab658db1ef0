"""Opt-outs are honoured in crawls, replays and the add-on, whenever they come."""

import json

import pytest
from support import AGAIN, Answer, html, record

from corpusmith.extraction.policies import ROBOTS_TXT, TDMREP_JSON, opt_outs_for, read_rules

WAYS = {
    "meta noindex": ("noindex", {"head": "<meta name=robots content=noindex>"}),
    "meta noai": ("noai", {"head": "<meta name=robots content='noai, noimageai'>"}),
    "meta tdm": ("tdm", {"head": "<meta name=TDM-Reservation content=1>"}),
    "header tdm": ("tdm", {"headers": {"TDM-Reservation": "1"}}),
    "header usage": ("noai", {"headers": {"Content-Usage": "search=y, train-ai=n"}}),
    "file tdm": ("tdm", {TDMREP_JSON: '[{"location": "/a", "tdm-reservation": 1}]'}),
    "robots usage": ("noai", {ROBOTS_TXT: "User-agent: *\nContent-Usage: /a train-ai=n"}),
    "robots signal": (
        "noai",
        {ROBOTS_TXT: "User-agent: *\nContent-Signal: /a search=yes, ai-train=no"},
    ),
}
SPIDER = """
import sys, scrapy
from scrapy.crawler import AsyncCrawlerProcess
class Own(scrapy.Spider):
    name, start_urls = "own", sys.argv[1:]
    def parse(self, response):
        yield {"text": response.css("p::text").getall()}
process = AsyncCrawlerProcess({"ADDONS": {"corpusmith.Addon": 100}, "TELNETCONSOLE_ENABLED": False, "REMOTE_CONTROL_ENABLED": False, "CORPUS_WORKERS": 1})
process.crawl(Own)
process.start()
"""


def opt_out(site, way, texts):
    how = dict(WAYS[way][1])
    site.pages["/a"] = Answer(html(texts, head=how.pop("head", "")), headers=how.pop("headers", {}))
    site.pages |= {file: Answer(text, kind="text/plain") for file, text in how.items()}


@pytest.mark.slow
@pytest.mark.parametrize("way", WAYS)
def test_a_later_opt_out_takes_back_every_version_for_good(work, site, fresh, way):
    front, theirs = fresh(), fresh(3)
    site.pages = {"/": html(front, ["/a"]), "/a": html([theirs[0], front[0]])}
    work.crawl(site.url)
    work.replay(work.write("a.warc.gz", record(f"{site.url}/a", "2020-01-01", html(theirs[1:2]))))
    opt_out(site, way, theirs)
    summary = work.crawl(*AGAIN).stderr
    assert f" {WAYS[way][0]} (see CORPUS_OPT_OUTS)" in summary
    work.replay(work.write("b.warc.gz", record(f"{site.url}/a", "2021-01-01", html(theirs[2:]))))
    work.run("rebuild")
    assert work.sentences() == sorted(front)
    assert [row["text"] for row in work.rows("pages") if row["url"].endswith("/a")] == [""] * 3


@pytest.mark.slow
@pytest.mark.parametrize("way", WAYS)
def test_a_replay_honours_what_its_archive_holds_in_any_order(work, site, fresh, way):
    kept = fresh()
    site.pages["/b"] = Answer(html(kept))
    opt_out(site, way, fresh())
    records = [
        record(
            f"http://a.example{t}", "2020-01-01", a.body, http={"Content-Type": a.kind} | a.headers
        )
        for t, a in site.pages.items()
    ]
    for name, ordered in (("late.db", records), ("early.db", records[::-1])):
        summary = work.replay(work.write("a.warc.gz", b"".join(ordered)), "--store", name).stderr
        assert (work.sentences(name), f"1 {WAYS[way][0]}" in summary) == (sorted(kept), True)


@pytest.mark.slow
def test_the_addon_honours_opt_outs(work, sites, fresh):
    hosts, kept = [sites() for _ in WAYS], fresh()
    for site, way in zip(hosts, WAYS, strict=True):
        opt_out(site, way, fresh())
    hosts[-1].pages["/b"] = html(kept)
    work.shell(
        "python",
        work.write("own.py", SPIDER),
        *(f"{site.url}/a" for site in hosts),
        f"{hosts[-1].url}/b",
    )
    assert work.sentences() == sorted(kept)


@pytest.mark.slow
def test_a_kind_can_be_waived_and_the_card_says_so(work, site, fresh):
    opt_out(site, "file tdm", wanted := fresh())
    work.crawl(f"{site.url}/a", "-s", "CORPUS_OPT_OUTS=noindex,NoAI")
    work.crawl(*AGAIN)
    assert (work.sentences(), TDMREP_JSON in [hit.target for hit in site.hits]) == (
        sorted(wanted),
        False,
    )
    work.run("publish", "out")
    card = (work.folder / "out/README.md").read_text()
    assert ("| noai | yes" in card, "| tdm | no" in card) == (True, True)
    assert "There are: noindex, noai, tdm" in work.refuses("crawl", "-s", "CORPUS_OPT_OUTS=ai")


def test_a_page_overrides_its_site_s_tdm_reservation_and_a_304_can_add_one(work, site, fresh):
    allowed = fresh()
    site.pages["/a"] = Answer(
        html(allowed, head="<meta name=tdm-reservation content=0>"),
        headers={"tdm-reservation": "1"},
    )
    site.pages["/b"] = Answer(html(fresh()), headers={"ETag": '"1"'})
    work.crawl(f"{site.url}/a", f"{site.url}/b")
    site.pages[TDMREP_JSON] = '[{"location": "/a", "tdm-reservation": 1}]'
    site.pages["/b"] = Answer(status=304, headers={"tdm-reservation": "1"})
    work.crawl(*AGAIN)
    assert work.sentences() == sorted(allowed)


@pytest.mark.parametrize(
    ("text", "reserved"),
    [
        (
            "User-agent: *\nContent-Usage: train-ai=n\nContent-Usage: /open train-ai=y",
            ["/", "/a.pdf", "/ü"],
        ),
        ("User-agent: other\nContent-Usage: train-ai=n\nUser-agent: *\nAllow: /", []),
        (
            "User-agent: *\nContent-Signal: ai-train=no\n\nUser-agent: x\nUser-agent: Corpusmith\nAllow: /",
            [],
        ),
        ("\ufeffUSER-AGENT: *\r\ncontent-usage: /*.pdf$ train-ai=n # no\r\n", ["/a.pdf"]),
        ("User-agent: *\nContent-Signal: ai-train=yes, search=no", []),
        (
            json.dumps(
                [
                    {"location": "/open/*", "tdm-reservation": 0},
                    {"location": "/", "tdm-reservation": 1},
                ]
            ),
            ["/", "/a.pdf", "/ü"],
        ),
        (json.dumps([{"location": "/%C3%BC", "tdm-reservation": "1"}, 7, {}]), ["/ü"]),
        ("[not json", []),
    ],
)
def test_policy_files_are_read_as_their_specifications_say(text, reserved):
    rules = read_rules(
        TDMREP_JSON if text.startswith("[") else ROBOTS_TXT, text.encode(), "corpusmith"
    )
    assert [
        p for p in ("/", "/open/x", "/a.pdf", "/ü") if opt_outs_for(f"http://a.example{p}", rules)
    ] == reserved
