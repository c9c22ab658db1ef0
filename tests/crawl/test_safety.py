"""Whatever goes wrong, nothing is lost and every page is accounted for."""

import json
import signal
import sqlite3
from contextlib import closing

import psutil
import pytest
from support import FAST, Answer, eventually, html

from corpusmith.stores.rows import BodyRow


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.slow
def test_kill_9_loses_and_duplicates_nothing_and_leaves_no_worker(work, site, fresh):
    wanted = fresh(400)
    for n, sentence in enumerate(wanted):
        site.pages[f"/{n}"] = Answer(
            html([sentence], [f"/{k}" for k in (2 * n + 1, 2 * n + 2) if k < 400]), wait=0.01
        )
    for requests in (30, 200):
        crawl = work.start("crawl", f"{site.url}/0", *FAST)
        eventually(lambda requests=requests: len(site.hits) > requests)
        workers = psutil.Process(crawl.pid).children()
        crawl.kill()
        assert workers
        eventually(lambda workers=workers: all(map(is_gone, workers)))
    work.run("crawl", *FAST)
    assert work.sentences() == sorted(wanted)
    assert {row["occurrences"] for row in work.rows("sentences")} == {1}
    assert work.status()["sentences"] == 400
    assert len(site.asked()) < 400 + 2 * 200


@pytest.mark.slow
def test_ctrl_c_does_not_wait_for_a_stalled_host_or_a_hung_extractor(work, sites, fresh):
    stalled, hung = sites(), sites()
    stalled.pages = {"/": html(fresh(), ["/slow"]), "/slow": Answer(wait=300)}
    hung.pages["/hang"] = html()
    config = work.configure(
        {"hang": 'import time\nURLS = [".*/hang"]\ndef extract(response):\n    time.sleep(300)'}
    )
    limits = (
        "-s",
        "CORPUS_EXTRACT_TIMEOUT=0",
        "-s",
        "DOWNLOAD_TIMEOUT=300",
        "-s",
        "DOWNLOAD_DELAY=0",
        "-s",
        "CORPUS_WORKERS=2",
    )
    crawl = work.start("crawl", stalled.url, f"{hung.url}/hang", *config, *limits)
    eventually(lambda: stalled.asked("/slow") and hung.asked())
    assert "Another crawl" in work.refuses("crawl")
    assert psutil.CONN_LISTEN not in {
        c.status for c in psutil.Process(crawl.pid).net_connections("tcp")
    }
    crawl.send_signal(signal.SIGINT)
    assert crawl.wait(60) == 130
    assert sorted(work.statuses().values()) == ["extracted", "queued", "queued"]


@pytest.mark.slow
def test_a_worker_killed_from_outside_costs_no_page(work, site, fresh):
    site.pages = {
        f"/{n}": Answer(html(fresh(), [f"/{min(n + 1, 9)}"]), wait=0.1) for n in range(10)
    }
    crawl = work.start("crawl", f"{site.url}/0", *FAST)
    eventually(lambda: len(site.asked()) > 2)
    psutil.Process(crawl.pid).children()[0].kill()
    assert crawl.wait(60) == 0
    assert len(work.sentences()) == 20


def test_a_store_that_cannot_write_stops_the_crawl(work, site, fresh):
    site.pages = {"/": html(fresh()), "/more": html(fresh())}
    work.crawl(site.url)
    with closing(sqlite3.connect(work.folder / "corpus.db")) as db:
        db.execute(
            # An operational error, as from a full disk. A broken constraint costs only its page.
            "CREATE TRIGGER full BEFORE INSERT ON bodies BEGIN DELETE FROM full_disk; END"
        )
    assert "full_disk" in work.refuses("crawl", f"{site.url}/more", *FAST)
    assert work.statuses(site) == {"/": "extracted", "/more": "queued"}
    assert len(work.sentences()) == 2


MEDDLERS = """
from scrapy.exceptions import DropItem, IgnoreRequest
from corpusmith.frontier.decider import YieldDecider

class Downloader:
    def process_request(self, request):
        if request.url.endswith("ignored"):
            raise IgnoreRequest

class Spider:
    async def process_spider_output(self, response, result):
        async for page in result:
            if page.url.endswith("broken"):
                raise ValueError("a spider middleware's bug")
            if not page.url.endswith("swallowed"):
                yield page

class Pipeline:
    def process_item(self, page):
        if page.url.endswith("dropped"):
            raise DropItem("not wanted")
        if page.url.endswith("raised"):
            raise ValueError("a pipeline's bug")
        if page.url.endswith("junk"):
            page.sentences.append(object())
        return page

class Decider(YieldDecider):
    def judge(self, visit):
        return 1 / 0 if visit.url.endswith("judged") else super().judge(visit)
"""


def test_every_page_ends_in_a_status_whatever_other_components_do(work, site, fresh):
    expected = dict.fromkeys(["/ignored", "/swallowed", "/dropped"], "skipped")
    expected |= dict.fromkeys(["/broken", "/raised", "/junk", "/judged"], "failed")
    site.fallback = lambda hit: html(fresh())
    site.pages["/"] = html(fresh(), [*expected, "/" + "x" * 3000])
    work.write("modules/meddlers.py", MEDDLERS)
    components = {
        "DOWNLOADER_MIDDLEWARES": "Downloader",
        "SPIDER_MIDDLEWARES": "Spider",
        "ITEM_PIPELINES": "Pipeline",
    }
    options = [
        f"--set={name}={json.dumps({f'meddlers.{cls}': 500})}" for name, cls in components.items()
    ]
    work.crawl(site.url, *options, "-s", "CORPUS_DECIDER=meddlers.Decider")
    assert work.statuses(site) == expected | {"/": "extracted"}
    assert all(work.pages(site)[target]["reason"] for target in expected)
    assert len(work.sentences()) == 2


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["--language", "xqz"], "xqz"),
        (["--scope", "world"], "world"),
        (["missing.txt"], "missing.txt"),
        (["-s", "DOWNLOAD_DELAY=soon"], "DOWNLOAD_DELAY"),
        (["-s", "CORPUS_MIN_PROBABILTY=1"], "CORPUS_MIN_PROBABILITY"),
        (["-s", "CORPUS_SPLITTER=no.Such"], "CORPUS_SPLITTER"),
        (["-s", "CORPUS_DECIDER=pathlib.Path"], "should_crawl"),
        (["-s", 'ITEM_PIPELINES={"no.Such": 1}'], "no.Such"),
        (["--store", "no/such/folder.db"], "folder.db"),
        (["--store", "postgres://user:secret@127.0.0.1/db"], "postgres://127.0.0.1/db"),
        (["--config", "missing.json"], "missing.json"),
    ],
)
def test_a_mistake_is_named_before_any_request(work, site, arguments, named):
    assert named in work.refuses("crawl", site.url, *FAST, *arguments)
    assert site.hits == []


def test_the_store_remembers_its_job_and_refuses_another_language(work, site, fresh):
    assert "seed" in work.refuses("crawl")
    assert not (work.folder / "corpus.db").exists()
    site.pages["/"] = html(fresh())
    work.crawl(site.url, "--scope", "web", *work.configure(), "-s", "CORPUS_KEEP_BODIES=False")
    work.run(
        "crawl", "--store", "../corpus.db", cwd=(work.folder / work.write("below/file", "")).parent
    )
    status = work.status()
    assert (status["language"], status["scope"], status["config"]) == (
        ["eng"],
        "web",
        str(work.folder / "corpus.json"),
    )
    assert "rebuild" in work.refuses("crawl", "--language", "deu")
    with work.store() as store:
        assert store.find(BodyRow, {}) == []


def test_page_text_cannot_drive_the_terminal(work, site, fresh):
    site.pages["/"] = html(fresh(), title="A\x1b]0;owned\x07B")
    work.crawl(site.url)
    printed = work.run("explain", site.url).stdout
    assert "owned" in printed
    assert "\x1b" not in printed
