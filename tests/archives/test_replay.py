import json

import pytest
import services
from support import BIN, FAST, GERMAN, Answer, eventually, free_port, html, record
from warcio.archiveiterator import ArchiveIterator

from corpusmith.stores.base import count
from corpusmith.stores.rows import ArchiveRow

STORY = 'REQUIRES = ["{}"]\ndef extract(response):\n    yield {{"year": response.meta["crawl_date"].year}}'


def test_captures_are_separate_pages_within_the_dates_and_are_replayed_once(work, site, fresh):
    text = fresh(1)
    work.write(
        "a/1.warc.gz",
        b"".join(
            record(site.url, f"{year}-01-01", html(text, ["/link"]))
            for year in (2012, 2011, 2010, 2013)
        ),
    )
    work.write(
        "a/2.warc.gz",
        record(site.url, "2012-01-01", html(text, ["/link"]))
        + record(site.url + "/x", "2011-06-01", "", status="404 No"),
    )
    for _ in range(2):
        work.replay("a/*.warc.gz", "--since", "2011", "--before", "2013")
    assert sorted((row["crawl_date"][:4], row["status"]) for row in work.rows("pages")) == [
        ("2011", "extracted"),
        ("2011", "skipped"),
        ("2012", "extracted"),
    ]
    assert [(row["crawl_date"][:4], row["occurrences"]) for row in work.rows("sentences")] == [
        ("2011", 1)
    ]
    work.replay("a")
    assert len(work.rows("pages")) == 5
    assert site.hits == []


def test_a_revisit_waits_for_its_original_even_outside_the_dates(work, fresh):
    text, digest = fresh(), {"WARC-Payload-Digest": "sha1:ABC"}
    work.write(
        "revisit.warc.gz",
        record("http://a.example/", "2021-01-01", "", kind="revisit", warc=digest),
    )
    work.write(
        "original.warc.gz", record("http://a.example/", "2019-01-01", html(text), warc=digest)
    )
    assert "1 revisits without their original" in work.replay("revisit.warc.gz").stderr
    work.replay("original.warc.gz", "--since", "2020")
    work.run("rebuild")
    assert [(row["crawl_date"][:4], row["sentences"]) for row in work.rows("pages")] == [
        ("2021", text)
    ]


def test_a_damaged_file_lets_the_others_go_on_and_is_reported_each_time(work, fresh):
    wanted = fresh(2)
    whole = record("http://a.example/1", "2020-01-01", html(wanted[:1]))
    work.write(
        "a.warc.gz", whole + record("http://a.example/2", "2020-01-01", html(fresh(50)))[:-99]
    )
    work.write("b.warc", "this is no archive")
    work.write("c.warc.gz", record("http://a.example/3", "2020-01-01", html(wanted[1:])))
    for _ in range(2):
        message = work.refuses("replay", ".", *FAST)
        assert f"a.warc.gz is damaged at offset {len(whole)}" in message
        assert "b.warc is damaged at offset 0" in message
    assert work.sentences() == sorted(wanted)


@pytest.mark.slow
def test_after_kill_9_a_replay_resumes_within_the_file(work, site, fresh):
    wanted = fresh(1500)
    data = b"".join(
        record(f"http://a.example/{n}", "2020-01-01", html([text])) for n, text in enumerate(wanted)
    )

    def ranged(hit):
        start = int((hit.headers["Range"] or "bytes=0-")[6:-1])
        return Answer(data[start:], 206 if start else 200)

    site.pages["/a.warc.gz"] = ranged
    work.replay(work.write("empty.warc", ""))
    replay = work.start("replay", f"{site.url}/a.warc.gz", *FAST)
    with work.store() as store:
        eventually(lambda: count(store, ArchiveRow, {}) == 2)
    replay.kill()
    work.replay(f"{site.url}/a.warc.gz")
    assert site.hits[-1].headers["Range"]
    assert work.sentences() == sorted(wanted)
    assert len(work.rows("pages")) == 1500


def test_a_broken_download_is_taken_up_again(work, site, fresh):
    wanted = fresh(30)
    data = b"".join(
        record(f"http://a.example/{n}", "2020-01-01", html([text])) for n, text in enumerate(wanted)
    )
    answers = iter([Answer(status=503), Answer(data[:3000], headers={"Content-Length": len(data)})])
    site.pages["/a.warc.gz"] = lambda hit: next(answers, Answer(data))
    work.replay(f"{site.url}/a.warc.gz")
    assert work.sentences() == sorted(wanted)


@pytest.mark.slow
def test_archives_are_read_from_s3(work, fresh):
    services.require_module("moto", "boto3")
    wanted, port = fresh(), free_port()
    work.env |= {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}",
        "AWS_ACCESS_KEY_ID": "a",
        "AWS_SECRET_ACCESS_KEY": "b",
    }
    work.env |= {"AWS_DEFAULT_REGION": "us-east-1", "AWS_EC2_METADATA_DISABLED": "true"}
    work.write("a.warc.gz", record("http://a.example/", "2020-01-01", html(wanted)))
    upload = "import boto3; s = boto3.client('s3'); s.create_bucket(Bucket='b00'); s.upload_file('a.warc.gz', 'b00', 'x/a.warc.gz')"
    with services.running([BIN / "moto_server", "-H", "127.0.0.1", "-p", port], port, work.folder):
        work.shell("python", "-c", upload)
        work.replay("s3://b00/x/")
        assert "missing.warc" in work.refuses("replay", "s3://b00/missing.warc")
    assert work.sentences() == sorted(wanted)


def test_saved_pages_take_their_url_and_date_from_the_options(work, fresh):
    work.write("saved/a b.html", html(fresh()))
    work.write("saved/sub/c.htm", html(fresh()))
    assert "--url" in work.refuses("replay", "saved")
    work.replay("saved", "--url", "http://a.example/old/", "--date", "2001-02-03")
    assert "2 pages" in work.run("rebuild").stderr
    assert {url: row["crawl_date"][:10] for url, row in work.pages().items()} == dict.fromkeys(
        ["http://a.example/old/a%20b.html", "http://a.example/old/sub/c.htm"], "2001-02-03"
    )


def test_drift_names_the_date_of_a_redesign_and_a_rebuild_mends_it(work):
    layouts = {year: "<b></b>" if year < 2014 else "<i></i>" for year in range(2010, 2018)}
    work.write(
        "a.warc.gz",
        b"".join(
            record("http://a.example/", f"{year}-03-01", body) for year, body in layouts.items()
        ),
    )
    extractors = {"news": STORY.format("b"), "news_new": STORY.format("i")}
    work.replay("a.warc.gz", *work.configure(extractors, fallback="news"))
    printed = work.run("drift").stdout
    assert "broke on 2014-03-01" in printed
    periods = json.loads(printed.split('"extractors":')[1])
    work.run(
        "rebuild",
        *work.configure(extractors, routes=[{"regexes": [".*"], "extractors": periods}]),
        "--status",
        "unknown_schema",
    )
    assert sorted(data["year"] for data in work.records()) == list(layouts)
    assert "broke" not in work.run("drift").stdout


@pytest.mark.slow
def test_a_rebuild_changes_the_language_offline_and_counts_missing_bodies(work, site, fresh):
    live, archived = fresh(), fresh()
    site.pages = {"/": html(live, ["/german"]), "/german": html(GERMAN)}
    work.crawl(site.url)
    work.replay(work.write("a.warc.gz", record("http://a.example/", "2020-01-01", html(archived))))
    work.write("a.warc.gz", record("http://a.example/", "2020-01-01", html(fresh())))
    site.hits.clear()
    assert "1 bodies not at hand" in work.run("rebuild", "--language", "deu").stderr
    assert work.sentences() == sorted(GERMAN + archived)
    assert work.statuses(site)["/german"] == "extracted"
    assert work.status()["sentences_by_language"] == {"deu": 3, "eng": 2}
    assert site.hits == []


@pytest.mark.slow
def test_a_rebuild_keeps_the_sentences_that_have_left_their_page(work, site, fresh):
    site.pages["/"] = lambda hit: html(fresh())
    work.crawl(site.url)
    work.crawl("-s", "CORPUS_REVISIT_DAYS=0")
    before = work.rows("sentences")
    work.run("rebuild")
    assert (len(before), work.rows("sentences")) == (4, before)
    assert "Sentences removed: 4" in work.run("rebuild", "--language", "deu").stderr
    work.run("rebuild", "--language", "eng")
    assert sorted(work.rows("sentences"), key=str) == sorted(before, key=str)
    work.run("rebuild", "-s", 'CORPUS_SENTENCE_RULES={"too_short": 99}')
    assert work.sentences() == sorted(row["text"] for row in before[:2])


@pytest.mark.slow
def test_an_interrupted_rebuild_leaves_a_usable_store(work, fresh):
    work.write(
        "a.warc.gz",
        b"".join(
            record(f"http://a.example/{n}", "2020-01-01", html(fresh(1) + GERMAN))
            for n in range(800)
        ),
    )
    work.replay("a.warc.gz", "--language", "eng")
    rebuild = work.start("rebuild", "--language", "deu", *FAST)
    eventually(lambda: GERMAN[0] in work.sentences())
    rebuild.kill()
    status = work.status()
    assert (status["unfinished_rebuild"], status["sentences"]) == (True, len(work.sentences()))
    work.run("rebuild")
    assert (work.sentences(), work.status()["unfinished_rebuild"]) == (sorted(GERMAN), False)


def test_a_crawl_exported_as_warc_replays_to_the_same_corpus(work, site, fresh):
    site.pages = {"/": html(fresh(), ["/a"]), "/a": html(fresh())}
    work.crawl(site.url)
    work.run("export", "pages", "-o", "crawl.warc.gz")
    with (work.folder / "crawl.warc.gz").open("rb") as file:
        bodies = [
            r.content_stream().read().decode()
            for r in ArchiveIterator(file, check_digests="raise")
            if r.rec_type == "response"
        ]
    assert bodies == list(site.pages.values())
    work.replay("crawl.warc.gz", "--store", "again.db")
    assert work.rows("sentences", "again.db") == work.rows("sentences")


@pytest.mark.slow
def test_a_moved_archive_is_found_again_and_is_safe_from_exports(work, fresh):
    work.write(
        "a.warc.gz",
        record(
            "http://a.example/",
            "2020-01-01",
            html(wanted := fresh(40)),
            warc={"WARC-Payload-Digest": "sha1:A"},
        ),
    )
    work.replay("a.warc.gz", "-s", "DOWNLOAD_MAXSIZE=500")
    assert list(work.statuses().values()) == ["failed"]
    work.replay("a.warc.gz")
    (work.folder / "a.warc.gz").rename(work.folder / "b.warc.gz")
    work.replay("b.warc.gz")
    assert "1 page in" in work.run("rebuild").stderr
    assert "an archive" in work.refuses("export", "pages", "-o", "b.warc.gz")
    assert work.sentences() == sorted(wanted)


def test_a_rebuild_drops_the_output_that_no_longer_passes_its_checks(work):
    work.write("a.warc.gz", record("http://a.example/", "2020-01-01", "<b></b>"))
    work.replay("a.warc.gz", *work.configure({"news": STORY.format("b")}, fallback="news"))
    work.write("extractors/news.py", "def extract(response):\n    1 / 0")
    assert "ZeroDivisionError" in work.run("rebuild").stderr
    assert work.records() == [{"year": 2020}]
    work.write("extractors/news.py", STORY.format("section"))
    work.run("rebuild")
    assert (work.records(), work.status()["records"]) == ([], 0)


def test_the_summary_counts_a_revisit_record_once(work, fresh):
    digest = {"WARC-Payload-Digest": "sha1:ABC"}
    original = record("http://a.example/", "2019-01-01", html(fresh()), warc=digest)
    revisit = record("http://a.example/", "2021-01-01", "", kind="revisit", warc=digest)
    summary = work.replay(work.write("a.warc.gz", original + revisit)).stderr
    assert ("2 pages in" in summary, "held" in summary) == (True, False)
