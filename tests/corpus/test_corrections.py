import pytest
from support import GERMAN, html, record

from corpusmith.corpus.tallies import read_tallies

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
    assert (sources.count(site.url), "2 distinct URLs" in sources) == (3, True)
    assert "does not know" in work.refuses("explain", f"{site.url}/c")
    assert "not in the corpus" in work.refuses("explain", GERMAN[0])


def test_a_forgotten_url_leaves_no_trace_and_stays_out_until_pardoned(work, site, texts):
    own, shared, other = texts
    work.run("sparql", "ASK {}")
    assert (
        "2 pages, 1 body, 1 sentence, 2 records, 2 statements"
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
