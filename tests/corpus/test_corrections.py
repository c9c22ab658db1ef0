from datetime import date, timedelta

import pytest
from support import FAST, GERMAN, html, record, redirect

from corpusmith.corpus.edit.tallies import read_tallies
from corpusmith.corpus.forget.bans import bans_for
from corpusmith.corpus.forget.forgetting import forget
from corpusmith.reports.html_report import yield_by_host

BOTH = """
from corpusmith import Statement
def extract(response):
    yield {"text": response.css("p::text").getall()}
    yield Statement(response.url, "a:p", "Secret" if "/a" in response.url[8:] else "Public")
"""


@pytest.fixture
def texts(work, site, fresh):
    own, shared, other = fresh(3)
    site.pages = {
        "/a": html([own, shared, GERMAN[0], "Menu"], ["/b"]),
        "/b": html([shared.upper(), other], ["/a"]),
    }
    work.crawl(f"{site.url}/a", *work.configure({"both": BOTH}, fallback="both"))
    work.replay(work.write("a.warc.gz", record(f"{site.url}/a", "2020-01-01", site.pages["/a"])))
    site.hits.clear()
    return own, shared, other


def test_explain_tells_a_page_s_story_and_a_sentence_s_sources(work, site, texts):
    story = work.run("explain", f"{site.url}/a#top").stdout
    for fact in (
        "as a seed",
        "HTTP 200",
        "both, because it is the fallback",
        "follow its links",
        "kept: eng",
        "dropped: language deu 1.00",
        "dropped: too_short",
        "Captured   2020-01-01",
    ):
        assert fact in story
    assert f"by a link on {site.url}/a" in work.run("explain", f"{site.url}/b").stdout
    sources = work.run("explain", texts[1].lower()).stdout
    assert (sources.count(site.url), "2 distinct documents" in sources) == (3, True)
    assert "does not know" in work.refuses("explain", f"{site.url}/c")
    assert "Traceback" not in work.refuses("explain", "~nobody wrote this sentence")
    assert "not in the corpus" in work.refuses("explain", GERMAN[0])


@pytest.mark.slow
def test_a_forgotten_url_leaves_no_trace_and_stays_out_until_pardoned(work, site, texts):
    own, shared, other = texts
    work.run("sparql", "ASK {}")
    assert (
        "2 pages, 1 body, 1 document, 1 sentence, 2 records, 2 statements"
        in work.run("forget", f"{site.url}/a").stdout
    )
    work.crawl(f"{site.url}/a", "-s", "CORPUS_REVISIT_DAYS=0")
    work.replay(
        work.write(
            "b.warc.gz",
            record(f"{site.url}/a".replace("http:", "https:"), "2021-01-01", site.pages["/a"]),
        )
    )
    work.run("requeue", "--status", "blacklisted")
    work.run("rebuild")
    assert site.asked() == ["/b"]
    assert sorted(
        (row["text"].lower(), row["url"], row["occurrences"]) for row in work.rows("sentences")
    ) == sorted((text.lower(), f"{site.url}/b", 1) for text in (shared, other))
    remains = b"".join(
        path.read_bytes() for path in work.folder.glob("corpus.db*") if path.is_file()
    )
    assert own.encode() not in remains
    assert b"Secret" not in remains
    assert not (work.folder / "corpus.db.graph").exists()
    assert f"{site.url[7:]}/a" in work.run("blacklist").stdout
    work.run("blacklist", "--remove", f"{site.url}/a")
    work.replay("a.warc.gz")
    work.crawl()
    assert (own in work.sentences(), len(work.rows("pages"))) == (True, 3)


def test_a_forgotten_host_takes_all_its_counts_with_it(work, site, texts):
    work.run("forget", "127.0.0.1")
    with work.store() as store:
        assert set(read_tallies(store)) == {"changes", "graph changes"}
    assert "blacklisted" in work.crawl(f"{site.url}/new", code=1).stderr
    assert (work.sentences(), work.records(), site.hits) == ([], [], [])


def test_forget_finds_a_url_under_every_spelling_and_behind_its_redirect(work, site, fresh):
    front, session = fresh(), "sid=" + "a1" * 16
    site.pages = {
        "/": html(front, [f"/t?id=7&{session}", "/old", "/dead"]),
        "/old": redirect("/new"),
        "/dead": redirect("/"),
    }
    site.pages |= {"/t?id=7": html(fresh()), "/new": html(fresh())}
    work.crawl(site.url)
    captures = record(f"{site.url}/t?id=7&sid={'b2' * 16}", "2020-01-01", html(fresh()))
    captures += record(
        "http://a.example/old", "2020-01-01", "", status="301 Moved", http={"Location": "/new"}
    )
    work.replay(
        work.write(
            "a.warc.gz", captures + record("http://a.example/new", "2020-01-01", html(fresh()))
        )
    )
    urls = (
        f"{site.url}/t?utm_source=x&id=7&{session}",
        f"{site.url}/old",
        f"{site.url}/dead",
        "https://www.a.example/old",
    )
    assert "Nothing matched" not in work.run("forget", *urls).stdout
    assert work.sentences() == sorted(front)
    assert "Nothing matched" in work.run("forget", f"{site.url}/unknown").stdout


@pytest.mark.slow
def test_forgotten_text_leaves_the_files_while_another_process_has_them_open(work, fresh):
    texts = fresh(3000)
    records = (
        record(
            f"http://h{n % 3}.example/{n}",
            "2020-01-01",
            html([*texts[n::300], *texts[n % 3 : 90 : 3]]),
        )
        for n in range(300)
    )
    work.replay(work.write("empty.warc", ""))
    with work.store():
        work.replay(work.write("a.warc.gz", b"".join(records)))
        work.run("forget", "h0.example", "h1.example")
        remains = work.bytes_on_disk()
    assert [text for text in texts if text.encode() in remains] == texts[2::3]


@pytest.mark.slow
@pytest.mark.parametrize("transactions", [1, 2, 3])
def test_the_next_command_finishes_a_forget_that_was_killed(work, fresh, transactions):
    texts = fresh(150)
    work.replay(
        work.write(
            "a.warc.gz",
            b"".join(
                record(f"http://a.example/{n}", "2020-01-01", html([t]))
                for n, t in enumerate(texts)
            ),
        )
    )
    assert work.killed(transactions, "forget", "a.example")
    assert work.run("export", "sentences").stdout == ""
    assert not any(text.encode() in work.bytes_on_disk() for text in texts)


@pytest.mark.slow
def test_a_resumed_copy_leaves_out_what_was_forgotten_meanwhile(work, site, texts):
    assert work.killed(12, "copy", "corpus.db", "copy.db")
    assert texts[0].encode() in work.bytes_on_disk("copy.db")
    assert "incomplete copy" in work.refuses("crawl", "--store", "copy.db")
    work.run("forget", f"{site.url}/a")
    work.run("copy", "corpus.db", "copy.db")
    assert work.rows("sentences", "copy.db") == work.rows("sentences")
    assert texts[0].encode() not in work.bytes_on_disk("copy.db")


@pytest.mark.slow
def test_the_work_of_forgetting_grows_with_the_number_of_captures(work, fresh):
    def steps(captures):
        name, texts = f"{captures}.db", fresh(5)
        days = (date(2000, 1, 1) + timedelta(n) for n in range(captures))
        work.replay(
            work.write(
                "a.warc.gz", b"".join(record("http://a.example/", d, html(texts)) for d in days)
            ),
            "--store",
            name,
        )
        with work.store(name) as store:
            counted = []
            store.connection.set_progress_handler(lambda: counted.append(1), 100)
            forget(store, bans_for(store, "a.example/"))
        assert work.sentences(name) == []
        return len(counted)

    assert steps(1500) < 6 * steps(300)


def test_the_yield_by_host_adds_up_after_a_rebuild(work, fresh):
    texts = [*fresh(2), *GERMAN]
    captures = (
        record(f"http://{host}.example/{n}", f"2020-01-0{n}", html([*texts, *fresh(1)]))
        for n, host in enumerate("ab", 1)
    )
    work.replay(work.write("a.warc.gz", b"".join(captures)), "-s", "CONCURRENT_REQUESTS=1")
    work.run("rebuild", "--language", "eng", *FAST, "-s", "CONCURRENT_REQUESTS=1")
    with work.store() as store:
        assert yield_by_host(store) == [("a.example", 1, 3), ("b.example", 1, 1)]
