"""The add-on in a project that has spiders and pipelines of its own."""

import pytest
from support import FAST, GERMAN, Answer, eventually, html

pytestmark = pytest.mark.slow

SETTINGS = """
SPIDER_MODULES = ["shop.spiders", "corpusmith.spiders"]
ADDONS = {"corpusmith.Addon": 100}
CORPUS_LANGUAGE, CORPUS_WORKERS = "eng", 1
ITEM_PIPELINES = {"shop.pipelines.Price": 300, "shop.pipelines.Titles": 400}
TELNETCONSOLE_ENABLED = REMOTE_CONTROL_ENABLED = COOKIES_ENABLED = False
"""
PIPELINES = """
class Price:
    def process_item(self, item):
        return item | {"price": item["price"] * 2}

class Titles:
    corpus_pages = True

    def process_item(self, item):
        if hasattr(item, "title"):
            item.title = "Seen"
        return item
"""
SPIDER = """
import scrapy

class Own(scrapy.Spider):
    name, start_urls = "own", ["URL"]

    def parse(self, response):
        '@url URL'
        yield {"price": 3, "text": response.css("p::text").getall()}
        yield {"price": 5}
"""
SCRIPT = """
from scrapy.crawler import CrawlerProcess
from scrapy.utils.project import get_project_settings

process = CrawlerProcess(get_project_settings())
process.crawl("own")
process.start()
"""
NOISY = """
import logging, warnings

def extract(response):
    warnings.warn("the layout is old")
    logging.getLogger("shop.noisy").warning("no price on %s", response.url)
"""


@pytest.fixture
def shop(work, site):
    work.write("scrapy.cfg", "[settings]\ndefault = shop.settings")
    spider = SPIDER.replace("URL", site.url)
    modules = {"__init__": "", "settings": SETTINGS, "pipelines": PIPELINES, "spiders": spider}
    for name, source in modules.items():
        work.write(f"shop/{name}.py", source)
    return work


def test_items_become_records_once_and_a_rebuild_reaches_their_text(shop, site, fresh):
    texts = [*fresh(1), GERMAN[0]]
    site.pages["/"] = html(texts)
    for _ in range(2):
        shop.shell("python", shop.write("run.py", SCRIPT))
    assert shop.sentences() == texts[:1]
    shop.run("rebuild", "--language", "deu")
    assert shop.sentences() == texts[1:]
    assert sorted(shop.records(), key=len) == [{"price": 10}, {"price": 6, "text": texts}]
    assert {row["extractor"] for row in shop.rows("records")} == {"own"}


def test_only_the_pipelines_that_ask_for_pages_get_them(shop, site, fresh):
    site.pages["/"] = html(wanted := fresh(1))
    shop.shell("scrapy", "crawl", "live", "-a", f"seeds={site.url}", *FAST)
    assert (shop.sentences(), shop.pages(site)["/"]["title"]) == (wanted, "Seen")


@pytest.mark.parametrize(
    "command", ["fetch URL", "parse --spider own --pipelines -c parse URL", "check"]
)
def test_a_trial_leaves_no_store(shop, site, command):
    site.pages["/"] = html()
    shop.shell("scrapy", *command.replace("URL", site.url).split())
    assert (site.asked(), list(shop.folder.glob("*.db*"))) == (["/"], [])


def test_an_extractor_logs_to_the_log_file(work, site):
    site.pages["/"] = html(["Text."])
    config = work.configure({"noisy": NOISY}, fallback="noisy")
    work.crawl(site.url, *config, "-s", "LOG_FILE=crawl.log")
    log = (work.folder / "crawl.log").read_text()
    assert f"[shop.noisy] WARNING: no price on {site.url}" in log
    assert "the layout is old" in log


def test_seeds_reach_the_crawl_that_is_running(work, sites, fresh):
    slow, other, handed_over = sites(), sites(), False
    other.pages["/"] = html(wanted := fresh(1))

    def endless(hit):
        onward = [] if handed_over and other.asked() else [f"/page?{len(slow.hits)}"]
        return Answer(html(fresh(1), onward), wait=0.2)

    slow.pages = {"/": endless, "/page?*": endless}
    first = work.start("crawl", slow.url, "--language", "eng", *FAST)
    eventually(lambda: slow.asked("/page"))
    assert "Another crawl" in work.refuses("crawl")
    said = work.crawl(other.url, "--exclude", "print").stderr
    assert "takes 1 seed more" in said
    assert "with its own URL rules, not" in said
    handed_over = True
    assert first.wait(60) == 0
    assert wanted[0] in work.sentences()
    assert work.status()["crawlers"] == []


def test_an_item_and_a_document_keep_their_bylines_through_a_rebuild(shop, site, fresh):
    story, question, answer = fresh(3)
    site.pages["/"] = html([story])
    items = f"""
        from corpusmith import Document
        yield {{"title": ["Ferry"], "author": ["Wren", "Otter"], "date": "4 March 2020", "text": {f"<p>{story}</p>"!r}}}
        yield Document({question!r}, "post", author="wren_1", id=1, thread="/topic/1")
        yield Document({answer!r}, "post", author="otter_2", id=2, thread="/topic/1", reply_to=1)
"""
    shop.write(
        "shop/spiders.py", SPIDER.replace("URL", site.url).partition("        yield")[0] + items
    )
    shop.write("shop/settings.py", SETTINGS + "ITEM_PIPELINES = {}")
    shop.shell("scrapy", "crawl", "own")
    found = {row["text"]: row for row in shop.rows("documents")}
    assert [found[story][name] for name in ("title", "author", "published")] == [
        "Ferry",
        "Wren; Otter",
        "2020-03-04",
    ]
    assert (found[answer]["author"], found[answer]["reply_to"]) == (
        "otter_2",
        found[question]["id"],
    )
    shop.run("rebuild")
    assert {row["text"]: row for row in shop.rows("documents")} == found
