"""Each assumption of `scrapy_internals`, checked in a plain Scrapy crawl."""

import json

import pytest
from scrapy.http import Headers
from support import Answer, Site, Workplace, html

from corpusmith.http.headers import kept_headers

SCRIPT = """
import asyncio, json, sys, time
import scrapy
from scrapy.commands.crawl import Command
from scrapy.crawler import AsyncCrawlerProcess
from corpusmith.crawl import scrapy_internals as internals

facts, url = {}, sys.argv[1]

class First:
    def process_item(self, item):
        facts["item"] = item

class Second: pass

class Probe(scrapy.Spider):
    name = "probe"

    def stop(self):
        self.stopping = asyncio.ensure_future(self.crawler.stop_async())
        asyncio.get_running_loop().call_soon(lambda: facts.update(stopping=internals.is_stopping(self.crawler)))

    async def start(self):
        crawler = self.crawler
        slots = internals.DownloadSlots(crawler)

        async def get(path, host="a"):
            began = time.monotonic()
            await crawler.engine.download_async(scrapy.Request(url + path, meta={"download_slot": host}))
            return time.monotonic() - began

        facts["pipelines"] = [type(each).__name__ for each in internals.item_pipelines(crawler)]
        await internals.process_item(crawler, {"a": 1})
        facts["running"] = not internals.is_stopping(crawler)
        facts["key"] = slots.key_of(scrapy.Request(url, meta={"download_slot": "a"}))
        facts["configured"] = [slots.delay("b"), slots.concurrency("b"), slots.last_request("b")]
        await get("/")
        facts["last request"] = time.time() - slots.last_request("a")
        slots.slow_down("a", 0.5)
        slots.slow_down("a", 0.1)
        facts["live slot"] = await get("/") + facts["last request"]
        slots.use_delay("c", 0.5)
        facts["new slot"] = await get("/", "c") + await get("/", "c")
        slots.slow_down("d", 600)
        await get("/", "d")
        facts["hopeless"] = [slots.skip_a_hopeless_wait("a"), slots.skip_a_hopeless_wait("d")]
        await asyncio.wait_for(get("/", "d"), 30)
        direct = internals.download_directly(crawler, scrapy.Request(url + "/direct", meta={"download_slot": "d"}))
        facts["direct"] = (await asyncio.wait_for(direct, 30)).status
        download = asyncio.ensure_future(get("/slow"))
        await asyncio.sleep(0.05)
        facts["active"] = len(crawler.engine.downloader.active)
        await download
        asyncio.get_running_loop().call_soon(self.stop)
        await asyncio.sleep(9)
        return
        yield

command = Command()
command.crawler_process = AsyncCrawlerProcess({
    "ITEM_PIPELINES": {Second: 2, First: 1}, "DOWNLOAD_SLOTS": {"www.b": {"delay": 3, "concurrency": 5}},
    "TELNETCONSOLE_ENABLED": False, "REMOTE_CONTROL_ENABLED": False, "COOKIES_ENABLED": False, "CORPUS_MAX_WAIT": 120})
command.crawler_process.crawl(internals.crawler_for(command, Probe))
command.crawler_process.start()
facts["could not start"] = internals.could_not_start(command)
print(json.dumps(facts))
"""
pytestmark = pytest.mark.xdist_group("internals")


@pytest.fixture(scope="module")
def facts(tmp_path_factory):
    work = Workplace(tmp_path_factory.mktemp("internals"))
    with Site("127.0.0.1") as site:
        site.pages = {"/": html(), "/slow": Answer(wait=1)}
        done = work.shell("python", work.write("probe.py", SCRIPT), site.url)
        site.shutdown()
    return json.loads(done.stdout)


@pytest.mark.slow
def test_the_pipelines_come_in_order(facts):
    assert facts["pipelines"] == ["First", "Second"]


def test_a_stop_shows_before_the_crawl_has_drained(facts):
    assert (facts["running"], facts["stopping"]) == (True, True)


def test_a_slot_goes_by_its_meta_key_and_its_settings(facts):
    assert (facts["key"], facts["configured"]) == ("a", [3, 5, 0])


def test_a_slot_tells_the_time_of_its_last_request(facts):
    assert 0 <= facts["last request"] < 30


def test_a_delay_holds_for_a_live_slot_and_for_a_new_one(facts):
    assert min(facts["live slot"], facts["new slot"]) > 0.45


def test_a_hopeless_wait_can_be_skipped(facts):
    assert facts["hopeless"] == [False, True]


def test_a_direct_download_passes_by_the_slots(facts):
    assert facts["direct"] == 404


def test_the_downloader_counts_a_request_as_active(facts):
    assert facts["active"] == 1


def test_a_command_makes_a_crawler_and_knows_whether_it_started(facts):
    assert facts["could not start"] is False


def test_an_item_can_be_sent_through_the_pipelines_without_a_response(facts):
    assert facts["item"] == {"a": 1}


def test_a_cookie_is_not_stored_in_any_spelling():
    sent = Headers({"set-cookie": "login=secret", "ETag": "1", "content-LENGTH": "5"})
    assert kept_headers(sent) == [("Etag", "1")]
