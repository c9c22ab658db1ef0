"""The versions of a record, on a live site and from a project's own spider."""

import json

import pytest
from support import AGAIN, GERMAN, Answer, html

from corpusmith.corpus.edit.outputs import versions_in
from corpusmith.stores.rows import OutputRow

pytestmark = pytest.mark.slow

ROWS = """
def extract(response):
    for row in response.css("li"):
        yield {"name": row.css("b::text").get(), "price": row.css("i::text").get()}
"""
SPIDER = f"""
import sys, scrapy
from scrapy.crawler import CrawlerProcess
{ROWS}
class Own(scrapy.Spider):
    name, start_urls = "own", sys.argv[1:]

    def parse(self, response):
        yield from extract(response)

process = CrawlerProcess({{"ADDONS": {{"corpusmith.Addon": 100}}, "DOWNLOAD_DELAY": 0}})
process.crawl(Own)
process.start()
"""


def by_crawl(work, url):
    work.crawl(url, *work.configure({"x": ROWS}, fallback="x"), *AGAIN)


def by_own_spider(work, url):
    work.shell("python", work.write("script.py", SPIDER), url)


def listing(**prices):
    return html(body="".join(f"<li><b>{name}</b><i>{price}</i>" for name, price in prices.items()))


def history(work, *options):
    lines = work.run("export", "records", "--history", *options).stdout.splitlines()
    return ["{name} {price}".format(**json.loads(line)["data"]) for line in lines]


@pytest.mark.parametrize("visit", [by_crawl, by_own_spider])
def test_each_record_of_a_page_has_its_own_versions(work, location, site, visit):
    work.env["CORPUS_STORE"] = location
    for page in (listing(a=10, b=5), listing(a=12, b=5), listing(a=10, b=5, c=1)):
        site.pages["/"] = page
        visit(work, site.url)
    expected = ["a 10", "b 5", "a 12", "a 10", "c 1"]
    assert sorted(f"{r['name']} {r['price']}" for r in work.records()) == ["a 10", "b 5", "c 1"]
    assert history(work) == expected
    assert sum(work.status()["records_by_extractor"].values()) == 3
    before = work.run("export", "records", "--history").stdout
    work.run("rebuild")
    assert work.run("export", "records", "--history").stdout == before
    work.run("forget", site.url + "/")
    assert history(work) == []


@pytest.mark.parametrize("visit", [by_crawl, by_own_spider])
def test_an_opt_out_removes_every_version(work, site, visit):
    for answer in (
        listing(a=1),
        listing(a=2),
        Answer(listing(a=1), headers={"X-Robots-Tag": "noindex"}),
    ):
        site.pages["/"] = answer
        visit(work, site.url)
    assert history(work) == []


def test_a_forgotten_sentence_leaves_the_past_versions_too(work, site):
    for price in (1, 2):
        site.pages["/"] = html(body=f"<li><b>{GERMAN[0]}</b><i>{price}</i>")
        config = work.configure({"x": ROWS}, fallback="x", text_fields=["name"])
        work.crawl(site.url, *config, *AGAIN, language="deu")
    work.run("forget", "--sentence", GERMAN[0])
    assert history(work) == [" 1", " 2"]
    assert GERMAN[0].encode() not in work.bytes_on_disk()


def test_a_page_that_is_unchanged_is_seen_again_and_one_that_is_gone_is_history(work, site):
    def last_seen():
        with work.store() as store:
            return [
                each.last_seen for row in store.find(OutputRow, {}) for each in versions_in(row)
            ]

    site.pages["/"] = Answer(listing(a=1), headers={"ETag": '"1"'})
    by_crawl(work, site.url)
    [first] = last_seen()
    site.pages["/"] = Answer("", status=304)
    by_crawl(work, site.url)
    assert last_seen()[0] > first
    site.pages["/"] = Answer("", status=410)
    work.crawl(*AGAIN)
    assert (work.records(), history(work)) == ([], ["a 1"])
    assert history(work, "--before", "2020-01-01") == []
