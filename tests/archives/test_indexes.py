"""A real pywb, and local servers that answer as Common Crawl's and the Wayback Machine's docs say."""

import json
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

import pytest
import services
from scrapy.settings import Settings
from support import FAST, Answer, as_json, html, record, redirect

from corpusmith.http.client import Client, Outage
from corpusmith.stores.rows import PageRow

pytestmark = pytest.mark.slow


def query_of(hit):
    return dict(parse_qsl(urlsplit(hit.target).query))


def test_pywb_accepts_our_warc_and_serves_it_back(work, site, fresh):
    site.pages = {"/": html(fresh(), ["/a?x=1"]), "/a?x=1": html(fresh())}
    work.crawl(site.url, "--store", "live.db")
    work.run("export", "pages", "-o", "crawl.warc.gz", "--store", "live.db")
    site.hits.clear()
    with services.pywb(work.folder, "crawl.warc.gz") as index:
        work.replay("--index", index, "--url", f"{site.url}/*", "--before", "2000")
        assert "lists no page" in work.replay("--index", index, "--url", "nothing.example/*").stderr
        assert work.rows("pages") == []
        work.replay("--index", index, "--url", f"{site.url}/*")
    work.replay("crawl.warc.gz")
    assert len(work.rows("pages")) == 2
    assert work.sentences() == work.sentences("live.db")
    assert site.hits == []


@pytest.fixture
def common_crawl(site, fresh):
    """Three captures on two pages of one crawl's index. Every other request meets a 503."""
    site.wanted, site.entries, data = fresh(3), [], b""
    for n, text in enumerate(site.wanted):
        part = record(f"http://a.example/{n}", "2020-02-20", html([text]))
        entry = {
            "url": f"http://a.example/{n}",
            "timestamp": "20200220000000",
            "status": "200",
            "mime": "text/html",
            "digest": f"D{n}",
        }
        site.entries.append(
            entry
            | {
                "filename": "crawl-data/a.warc.gz",
                "offset": str(len(data)),
                "length": str(len(part)),
            }
        )
        data += part

    def index(hit):
        if "showNumPages" in (query := query_of(hit)):
            return as_json({"pages": 2, "pageSize": 5, "blocks": 7})
        lines = [
            site.entries[:2],
            [site.entries[2], site.entries[0] | {"status": "301", "digest": "R"}],
        ][int(query["page"])]
        return "".join(json.dumps(line) + "\n" for line in lines)

    def body(hit):
        start, end = map(int, hit.headers["Range"].removeprefix("bytes=").split("-"))
        return Answer(data[start : end + 1], 206)

    def flaky(answer):
        return lambda hit: (
            Answer("Please reduce your request rate.", 503) if len(site.hits) % 2 else answer(hit)
        )

    crawls = {"CC-MAIN-2020-10": "2020", "CC-MAIN-2020-05": "2020", "CC-MAIN-2013-20": "2013"}
    site.pages["/collinfo.json"] = as_json(
        [
            {
                "id": name,
                "cdx-api": f"{site.url}/{name}-index",
                "from": f"{year}-01-17T00:00:00",
                "to": f"{year}-02-28T00:00:00",
            }
            for name, year in crawls.items()
        ]
    )
    site.pages["/CC-MAIN-2020-10-index?*"] = flaky(index)
    site.pages["/CC-MAIN-2020-05-index?*"] = as_json(
        {"message": "No Captures found for: a.example"}, 404
    )
    site.pages["/crawl-data/a.warc.gz"] = flaky(body)
    return site


def test_common_crawl_is_paged_through_despite_503s(work, common_crawl):
    search = (
        "--index",
        f"{common_crawl.url}/collinfo.json",
        "--url",
        "a.example/*",
        "--since",
        "2020",
    )
    work.replay(*search)
    assert work.sentences() == sorted(common_crawl.wanted)
    assert common_crawl.asked("/CC-MAIN-2013") == []
    common_crawl.hits.clear()
    work.replay(*search)
    assert common_crawl.asked("/crawl-data") == []
    assert "3 pages" in work.run("rebuild").stderr


def test_an_outage_is_an_error_and_never_no_captures(work, common_crawl):
    search = (
        "--index",
        f"{common_crawl.url}/CC-MAIN-2020-10-index",
        "--url",
        "a.example/*",
        "-s",
        "RETRY_TIMES=1",
    )
    for path in ("/CC-MAIN-2020-10-index?*", "/crawl-data/a.warc.gz"):
        working, common_crawl.pages[path] = common_crawl.pages[path], Answer(status=503)
        assert "unavailable: HTTP 503" in work.refuses("replay", *FAST, *search)
        common_crawl.pages[path] = working
    work.replay(*search)
    assert work.sentences() == sorted(common_crawl.wanted)


def test_cmoncrawl_record_files_are_fetched_by_range(work, common_crawl):
    records = [
        {name: entry[name] for name in ("filename", "url", "offset", "length")}
        | {"timestamp": "2020-02-20T00:00:00"}
        for entry in common_crawl.entries
    ]
    lines = [json.dumps({"domain_record": entry, "additional_info": {}}) for entry in records]
    work.write("records.jsonl", "\r\n".join([lines[0], "", "{}", *lines[1:]]))
    message = work.refuses(
        "replay", "records.jsonl", *FAST, "-s", f"CORPUS_COMMON_CRAWL_DATA={common_crawl.url}"
    )
    assert "records.jsonl, line 3" in message
    assert work.sentences() == sorted(common_crawl.wanted)


def test_the_wayback_machine_is_resumed_by_key_and_never_left(work, sites, fresh):
    wayback, origin, wanted = sites(), sites(), fresh(2)
    header = ["urlkey", "timestamp", "original", "mimetype", "statuscode", "digest", "length"]
    rows = [
        ["key", f"200{n}0101000000", f"{origin.url}/", "text/html", "200", f"D{n}", "9"]
        for n in range(3)
    ]
    pages = {None: [header, rows[0], [], ["key%2C+2000%21"]], "key, 2000!": [header, *rows[1:]]}
    wayback.pages["/cdx/search/cdx?*"] = lambda hit: as_json(pages[query_of(hit).get("resumeKey")])
    for row, answer in zip(
        rows, [html(wanted[:1]), html(wanted[1:]), redirect(origin.url)], strict=True
    ):
        wayback.pages[f"/web/{row[1]}id_/{origin.url}/"] = answer
    work.replay(
        "--index", f"{wayback.url}/cdx/search/cdx", "--url", "a.example", "--before", "2010"
    )
    assert {row["text"]: row["crawl_date"][:4] for row in work.rows("sentences")} == dict(
        zip(wanted, ["2000", "2001"], strict=True)
    )
    assert query_of(wayback.hits[0])["to"] == "20091231235959"
    assert origin.hits == []


def test_a_bad_wayback_capture_costs_itself_and_one_digest_is_fetched_once(work, site, fresh):
    texts, memento = fresh(3), {"Memento-Datetime": "Sat, 01 Jan 2005 00:00:00 GMT"}
    captures = [
        ("20000800241623", "a", "A", Answer(html(fresh()))),
        ("20050101000001", "b", "B", Answer("Back soon", 503, memento)),
        ("20050101000002", "c", "C", Answer(status=503)),
        ("20050101000003", "d", "D", Answer(html(texts[:1]), headers={"Content-Encoding": "gzip"})),
        ("20050101000004", "e", "E", Answer(html(texts[1:]))),
        ("20060101000000", "e", "E", None),
    ]
    rows = [["timestamp", "original", "mimetype", "statuscode", "digest"]]
    for time, name, digest, answer in captures:
        rows.append([time, f"http://a.example/{name}", "Text/HTML", "200", digest * 32])
        site.pages[f"/web/{time}id_/http://a.example/{name}"] = answer
    site.pages["/cdx/search/cdx?*"] = lambda hit: as_json(rows)
    search = (
        "--index",
        f"{site.url}/cdx/search/cdx",
        "--url",
        "a.example/*",
        "-s",
        "RETRY_TIMES=0",
    )
    assert "a.example/c is unavailable" in work.refuses("replay", *FAST, *search)
    assert work.sentences() == sorted(texts)
    rows[3:] = [["20070101000000", *rows[-1][1:]]]
    work.replay(*search)
    assert [target[-1] for target in site.asked("/web")] == list("bcde")
    assert [row["url"][-1] for row in work.rows("pages") if row["sentences"]] == list("deee")


def test_common_crawl_s_403_is_waited_out(work, common_crawl):
    path = "/crawl-data/a.warc.gz"
    working, refusals = common_crawl.pages[path], iter([Answer(status=403)])
    common_crawl.pages[path] = lambda hit: next(refusals, None) or working(hit)
    work.replay("--index", f"{common_crawl.url}/CC-MAIN-2020-10-index", "--url", "a.example/*")
    assert work.sentences() == sorted(common_crawl.wanted)


def test_an_archive_is_given_minutes_to_recover(site, monkeypatch):
    waits = []
    monkeypatch.setattr("tenacity.nap.time", SimpleNamespace(sleep=waits.append))
    monkeypatch.setattr(Client, "_keep_the_delay", lambda *_: None)
    site.fallback = Answer(status=503)
    with pytest.raises(Outage):
        Client.for_archives(Settings()).get(site.url, print)
    assert waits == [2, 20, 60, 180, 420]


@pytest.mark.parametrize(
    ("year", "end", "kept"), [(2014, None, 2), (2014, -40, 0), (2022, None, 0)]
)
def test_a_page_that_common_crawl_wrongly_called_truncated_is_read(work, fresh, year, end, kept):
    flagged = record(
        "http://a.example/", f"{year}-08-02", html(fresh())[:end], warc={"WARC-Truncated": "length"}
    )
    work.replay(work.write("a.warc.gz", flagged))
    assert len(work.sentences()) == kept


def test_a_rebuild_reads_a_capture_that_was_once_taken_for_incomplete(work, fresh):
    work.replay(
        work.write("a.warc.gz", record("http://a.example/", "2014-08-02", html(texts := fresh())))
    )
    with work.store() as store:
        store.update(PageRow, {}, {"status": "failed", "digest": "287"})
    assert "1 page" in work.run("rebuild", "--status", "failed").stderr
    assert work.pages()["http://a.example/"]["status"] == "extracted"
    assert work.sentences() == sorted(texts)
