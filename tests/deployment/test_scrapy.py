"""Corpusmith inside Scrapy projects and scrapyd."""

import json
import shutil

import httpx
import psutil
import pytest
import services
from support import BIN, FAST, ROOT, Answer, eventually, free_port, html

pytestmark = pytest.mark.slow

TITLE = 'URLS = [".*"]\ndef extract(response):\n    yield {"title": response.css("title::text").get(), "text": response.css("p::text").getall()}\n'
SCRIPT = """
import sys
import scrapy
from scrapy.crawler import AsyncCrawlerProcess

class Own(scrapy.Spider):
    name = "own"
    start_urls = [sys.argv[1]]

    def parse(self, response):
        for text in response.css("p::text").getall():
            yield {"text": text}
        yield {"delay": self.settings["DOWNLOAD_DELAY"], "agent": self.settings["USER_AGENT"][:6]}

process = AsyncCrawlerProcess({"ADDONS": {"corpusmith.Addon": 100}, "FEEDS": {"items.json": {"format": "json", "overwrite": True}},
    "TELNETCONSOLE_ENABLED": False, "REMOTE_CONTROL_ENABLED": False})
process.crawl(Own)
process.start()
"""


def test_scrapy_crawl_fills_the_store_and_a_feed_and_tells_the_truth(work, site, fresh):
    wanted = fresh()
    site.pages["/"] = html(wanted)
    work.run("init", "mine")
    work.write("mine/mine/extractors/title.py", TITLE)
    crawl = "scrapy", "crawl", "live", "-a", "store=../corpus.db", *FAST
    work.shell(
        *crawl, "-a", f"seeds={site.url}", "-a", "language=eng", "-o", "../feed.jsonl", cwd="mine"
    )
    row = json.loads((work.folder / "feed.jsonl").read_text())
    assert (row["status"], row["sentences"], row["records"][0]["data"]["title"]) == (
        "extracted",
        wanted,
        "Example",
    )
    assert work.sentences() == sorted(wanted)
    for argument, named in (
        ("language=xqz", "xqz"),
        (f"seeds={site.url}/gone", "HTTP 404"),
        ("seed=x", "'seeds'"),
    ):
        message = work.shell(*crawl, "-a", argument, cwd="mine", code=1).stderr
        assert named in message
        assert "Traceback" not in message
    assert "exists already" in work.refuses("init", "mine")


def test_the_addon_serves_an_unguarded_script_and_changes_neither_items_nor_crawl(
    work, site, fresh
):
    wanted = fresh()
    site.pages["/"] = html(wanted)
    for _ in range(2):
        work.shell("python", work.write("own.py", SCRIPT), site.url)
    items = json.loads((work.folder / "items.json").read_text())
    assert sorted(items, key=str) == sorted(
        [*({"text": text} for text in wanted), {"delay": 0, "agent": "Scrapy"}], key=str
    )
    assert sorted(
        (row["text"], row["url"].rstrip("/"), row["occurrences"]) for row in work.rows("sentences")
    ) == [(text, site.url, 1) for text in sorted(wanted)]
    assert site.asked() == ["/", "/"]


@pytest.fixture
def scrapyd(work):
    services.require_module("scrapyd", "scrapyd_client")
    port = free_port()
    work.write(
        "server/scrapyd.conf",
        f"[scrapyd]\nbind_address=127.0.0.1\nhttp_port={port}\npoll_interval=0.2\n",
    )
    with (
        services.running(
            [BIN / "scrapyd", "--pidfile="], port, work.folder / "server", work.env
        ) as process,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=120) as client,
    ):
        client.process = psutil.Process(process.pid)
        yield client


def deploy(work, scrapyd, project):
    config = work.folder / project / "scrapy.cfg"
    config.write_text(config.read_text().replace("http://localhost:6800/", f"{scrapyd.base_url}/"))
    work.shell("scrapyd-deploy", cwd=project)


def schedule(scrapyd, **job):
    return scrapyd.post(
        "/schedule.json", data={"spider": "live", "setting": list(FAST[1::2]), **job}
    ).json()["jobid"]


def wait_for_jobs(scrapyd, count):
    eventually(lambda: scrapyd.get("/daemonstatus.json").json()["finished"] == count, 200)


def test_extractors_config_and_models_travel_in_the_eggs_of_two_projects(work, scrapyd, site):
    site.pages["/"] = html(["Tho bukol dosclabod kho sullew bladgo dilasg kho waskol."])
    shutil.copytree(
        ROOT,
        work.folder / "clone",
        ignore=shutil.ignore_patterns(".*", "build", "*.egg-info", "tests", "*.db*"),
    )
    work.run("init", "mine")
    for project, package, extractors in (
        ("clone", "project", "extractors"),
        ("mine", "mine", "mine/extractors"),
    ):
        work.write(f"{project}/{extractors}/sub/helper.py", f"WHERE = {project!r}")
        work.write(
            f"{project}/{extractors}/sub/dropped.py",
            "from .helper import WHERE\n"
            + TITLE.partition("\n")[2].replace("{", '{"from": WHERE, '),
        )
        work.write(f"{project}/{package}/corpus.json", '{"fallback": "dropped"}')
        shutil.copy(
            ROOT / "tests/stores/formats/language-1.model",
            work.folder / project / package / "m.model",
        )
        with (work.folder / project / package / "settings.py").open("a") as settings:
            settings.write('CORPUS_LANGUAGE_MODEL = str(Path(__file__).with_name("m.model"))\n')
        deploy(work, scrapyd, project)
    for name in ("corpusmith", "mine"):
        schedule(scrapyd, project=name, seeds=site.url, language="qaa")
    wait_for_jobs(scrapyd, 2)
    for name, project in (("corpusmith", "clone"), ("mine", "mine")):
        assert [
            row["data"]["from"] for row in work.rows("records", f"server/corpus-{name}.db")
        ] == [project]
        assert len(work.sentences(f"server/corpus-{name}.db")) == 1


def test_a_cancelled_job_loses_nothing_and_leaves_no_worker(work, scrapyd, site, fresh):
    wanted = fresh(40)
    site.pages = {
        f"/{n}": Answer(html([text], [f"/{min(n + 1, 39)}"]), wait=0.1)
        for n, text in enumerate(wanted)
    }
    work.run("init", "mine")
    deploy(work, scrapyd, "mine")
    job = schedule(scrapyd, project="mine", seeds=f"{site.url}/0")
    eventually(lambda: site.asked("/3"))
    processes = scrapyd.process.children(recursive=True)
    scrapyd.post("/cancel.json", data={"project": "mine", "job": job})
    wait_for_jobs(scrapyd, 1)
    assert (len(processes), [process for process in processes if process.is_running()]) == (2, [])
    assert len(site.asked()) < 40
    schedule(scrapyd, project="mine")
    wait_for_jobs(scrapyd, 2)
    assert work.sentences("server/corpus-mine.db") == sorted(wanted)
