"""An answer that is cut off, blank or an error costs nothing that was stored, and nothing later."""

import gzip
import signal
import subprocess
import zlib

import brotli
import psutil
import pytest
from support import AGAIN, FAST, Answer, eventually, html, record, redirect

from corpusmith.encoding.compression import zstd

OUTAGES = {
    "blank": " ",
    "skeleton": "<html><body></body></html>",
    "shell": "<title>Example</title><div id=app></div>",
    "known": "<title>503 Service Unavailable</title><meta name=robots content=noindex><p>Back soon.",
    "unknown": "<title>Pardon</title><p>Back shortly",
}
CODINGS = {
    "gzip": gzip.compress,
    "deflate": zlib.compress,
    "br": brotli.compress,
    "zstd": zstd.compress,
}


@pytest.mark.slow
@pytest.mark.parametrize("outage", OUTAGES)
def test_an_outage_sent_as_200_replaces_nothing_and_blacklists_nothing(work, site, fresh, outage):
    old, new = fresh(), fresh(25)
    posts = {f"/post/{n}": html([text]) for n, text in enumerate(new)}
    site.pages = {"/": html(links=["/old", *posts]), "/old": html(old)}
    site.pages |= dict.fromkeys(posts, OUTAGES[outage])
    work.crawl(site.url)
    site.pages |= {"/old": OUTAGES[outage], **posts}
    work.crawl(*AGAIN)
    work.run("rebuild")
    assert work.sentences() == sorted(old + new)
    assert work.pages(site)["/old"]["sentences"] == old
    assert old[0] in work.run("export", "pages", "-f", "warc").stdout


def test_a_page_that_really_got_shorter_is_replaced(work, site, fresh):
    site.pages["/"] = html(fresh(9))
    work.crawl(site.url)
    site.pages["/"] = html(now := fresh(1))
    work.crawl(*AGAIN)
    assert work.pages(site)["/"]["sentences"] == now


def test_a_page_in_which_a_user_s_extractor_found_nothing_is_not_blacklisted(work, site):
    site.fallback = html(links=["/", "/a"])
    work.crawl(
        site.url, *work.configure({"x": "def extract(response):\n    return None"}, fallback="x")
    )
    assert work.statuses(site) == {"/": "extracted", "/a": "extracted"}


def test_a_compressed_body_that_is_cut_off_fails_and_a_whole_one_is_read(work, site, fresh):
    wanted = []
    for name, compress in CODINGS.items():
        wanted += (texts := fresh())
        headers = {"Content-Encoding": name}
        site.pages[f"/whole/{name}"] = Answer(compress(html(texts).encode()), headers=headers)
        site.pages[f"/cut/{name}"] = Answer(
            compress(html(fresh(60)).encode())[:-90], headers=headers
        )
    work.crawl(*(site.url + target for target in site.pages), "-s", "RETRY_TIMES=0")
    assert work.sentences() == sorted(wanted)
    assert {work.pages(site)[f"/cut/{name}"]["reason"] for name in CODINGS} == {
        "its body is cut off"
    }


def test_a_body_without_a_length_loses_its_loose_end_and_replaces_no_longer_one(work, site, fresh):
    def cut(texts):
        body = html(texts)
        return Answer(
            body[: body.index(texts[-1]) + len(texts[-1]) - 6], headers={"Content-Length": None}
        )

    first, second, plain = fresh(3), fresh(3), fresh(1)
    site.pages = {"/a": cut(first), "/b": html(second)}
    site.pages["/c"] = Answer(f"<html><body><p>{plain[0]}", headers={"Content-Length": None})
    work.crawl(*(site.url + target for target in site.pages))
    site.pages["/b"] = cut(second)
    work.crawl(*AGAIN)
    work.run("rebuild")
    assert work.sentences() == sorted(first[:2] + second + plain)
    assert work.pages(site)["/b"]["sentences"] == second


@pytest.mark.slow
@pytest.mark.parametrize(
    "dead",
    [
        Answer(status=404),
        Answer(status=410),
        html(links=["/"], title="Page not found"),
        redirect("/"),
    ],
    ids=["404", "410", "soft", "home"],
)
def test_dead_links_at_the_top_of_a_sitemap_hold_nothing_back(work, site, fresh, dead):
    wanted = fresh(10)
    site.pages = {f"/post/{n}": dead for n in range(120)} | {"/": html()}
    site.pages |= {f"/post/{120 + n}": html([text]) for n, text in enumerate(wanted)}
    entries = "".join(f"<url><loc>{site.url}/post/{n}</loc></url>" for n in range(130))
    site.pages["/sitemap.xml"] = Answer(f"<urlset>{entries}</urlset>", kind="text/xml")
    work.crawl(f"{site.url}/sitemap.xml")
    assert work.sentences() == sorted(wanted)


def test_a_page_that_takes_too_much_memory_fails_alone(work, site, fresh):
    bomb = "<p>" + "".join(f"<font size={n}>" for n in range(3000)) + "</p>" + "<p>text</p>" * 3000
    site.pages = {"/": html(wanted := fresh(), ["/bomb"]), "/bomb": bomb}
    work.crawl(site.url, "-s", "CORPUS_WORKER_MEMORY=100")
    assert "CORPUS_WORKER_MEMORY" in work.pages(site)["/bomb"]["reason"]
    assert work.sentences() == sorted(wanted)


def test_a_route_that_backtracks_costs_one_url_and_is_named(work, site, fresh):
    slow = "/" + "a" * 60 + "!"
    site.pages = {"/": html(wanted := fresh(), [slow]), slow: html()}
    routes = [{"regexes": [".*/(a|aa)+$"], "extractors": [{"name": "text"}]}]
    assert ".*/(a|aa)+$ in routes[0]" in work.crawl(site.url, *work.configure(routes=routes)).stderr
    assert (work.statuses(site)[slow], work.sentences()) == ("failed", sorted(wanted))


def test_a_second_replay_mends_the_captures_that_failed(work, fresh):
    flaky = 'import os\ndef extract(response):\n    assert os.path.exists("mended") or "1" not in response.url\n    yield {"text": response.css("p::text").get()}'
    wanted = fresh(3)
    work.write(
        "a.warc.gz",
        b"".join(
            record(f"http://a.example/{n}", "2020-01-01", html([t])) for n, t in enumerate(wanted)
        ),
    )
    work.replay("a.warc.gz", *work.configure({"x": flaky}, fallback="x"))
    assert len(work.sentences()) == 2
    work.write("mended", "")
    assert "1 page in" in work.replay("a.warc.gz").stderr
    assert work.sentences() == sorted(wanted)
    assert "done before" in work.replay("a.warc.gz").stderr


@pytest.mark.slow
def test_a_suspended_crawl_fails_no_page(work, site, fresh):
    slow = 'import time\ndef extract(response):\n    open("began", "w").close()\n    for _ in range(5): time.sleep(0.1)\n    yield {"a": 1}'
    site.pages["/"] = html()
    crawl = work.start(
        "crawl",
        site.url,
        *FAST,
        *work.configure({"x": slow}, fallback="x"),
        "-s",
        "CORPUS_EXTRACT_TIMEOUT=3",
    )
    eventually((work.folder / "began").exists)
    processes = [psutil.Process(crawl.pid), *psutil.Process(crawl.pid).children()]
    for process in processes:
        process.send_signal(signal.SIGSTOP)
    with pytest.raises(subprocess.TimeoutExpired):
        crawl.wait(4)
    for process in processes:
        process.send_signal(signal.SIGCONT)
    assert (crawl.wait(60), work.records()) == (0, [{"a": 1}])


def test_a_store_that_is_deleted_stops_the_crawl(work, site, fresh):
    site.pages["/"] = lambda hit: (work.folder / "corpus.db").unlink() or html(fresh())
    assert "was deleted" in work.crawl(site.url, code=1).stderr
