from itertools import islice
from urllib.parse import parse_qsl, urlsplit

import pytest
from scrapy.settings import Settings
from support import FAST, GERMAN, SWISS, Answer, as_json, html

from corpusmith.discovery.engines import Brave, SearXNG
from corpusmith.discovery.queries import DistinctiveWords
from corpusmith.errors import CorpusError
from corpusmith.http.client import Client


def query_of(hit):
    return dict(parse_qsl(urlsplit(hit.target).query))


def results(*urls):
    return {"results": [{"url": url} for url in urls]}


def test_queries_prefer_dialect_words_and_leave_out_names_and_numbers():
    sentences = [
        f"Mir sind am {n}. Mai in Winterthur gsi und die Chind händ nöd gschlafe."
        for n in range(20)
    ]
    (query,) = islice(DistinctiveWords(["gsw"]).queries(sentences), 1)
    assert len(query.split()) == 3
    assert set(query.split()) <= {"gsi", "händ", "nöd", "gschlafe"}


def test_queries_from_a_file_are_never_repeated(work):
    work.write("sentences.txt", "\r\n".join(SWISS * 3))
    first, second = (
        work.run("queries", "--from", "sentences.txt", "-n", "3", "-l", "gsw").stdout.splitlines()
        for _ in range(2)
    )
    assert len({*first, *second}) == 6


def test_rounds_close_the_loop_and_results_pass_the_filter_blacklist_and_guard(work, sites, fresh):
    site, engine, private = sites(), sites(), sites()
    wanted = fresh(3)
    site.pages = {"/": html(fresh(40)), "/found": html(wanted + GERMAN)}
    urls = [
        f"{site.url}/found?utm_source=x",
        f"{site.url}/a.zip",
        f"{site.url}/banned",
        f"{private.url}/",
        "ftp://a.example/",
    ]
    engine.pages["/search?*"] = as_json(results(*urls))
    work.crawl(site.url)
    work.run("forget", f"{site.url}/banned")
    work.crawl("--rounds", "3", "--queries", "1", "--searxng", engine.url)
    assert site.asked() == ["/", "/found"]
    assert (private.hits, work.statuses()[f"{private.url}/"]) == ([], "blocked")
    assert [(query["urls"], query["sentences"]) for query in work.status()["best_queries"]] == [
        (2, 3),
        (0, 0),
    ]


def test_a_query_that_meets_an_outage_stays_unused(work, site):
    work.run("queries", "--from", work.write("s.txt", SWISS[0]), "-n", "1")
    for status, message in ((503, "Try again later"), (429, "limiter")):
        site.pages["/search?*"] = Answer(status=status)
        assert message in work.refuses(
            "search", "--searxng", site.url, *FAST, "-s", "RETRY_TIMES=1"
        )
    site.pages["/search?*"] = as_json(results(f"{site.url}/x"))
    work.run("search", "--searxng", site.url, *FAST)
    assert work.statuses(site) == {"/x": "queued"}
    assert "no unused queries" in work.refuses("search", "--searxng", site.url)


def test_searxng_is_paged_and_tells_how_to_enable_json(site):
    site.pages["/search?*"] = lambda hit: as_json(
        results(f"http://a.example/{min(int(query_of(hit)['pageno']), 2)}")
    )
    engine = SearXNG(site.url, Client())
    assert list(engine.search("a&b")) == ["http://a.example/1", "http://a.example/2"]
    assert query_of(site.hits[0])["q"] == "a&b"
    site.pages["/search?*"] = Answer(status=403)
    with pytest.raises(CorpusError, match="formats"):
        list(engine.search("a"))


def test_brave_is_paged_and_its_rate_limits_are_told_apart(site, caplog):
    def limited(remaining):
        return Answer(
            status=429,
            headers={"X-RateLimit-Remaining": remaining, "X-RateLimit-Reset": "1, 1419704"},
        )

    def page(number, more):
        return as_json(
            {
                "query": {"more_results_available": more},
                "web": results(f"http://a.example/{number}"),
            }
        )

    answers = iter(
        [page(0, True), limited("0, 900"), page(1, False), limited("1, 0"), Answer(status=401)]
    )
    site.pages["/?*"] = lambda hit: next(answers)
    engine = Brave("secret-key", Client())
    engine.URL = f"{site.url}/"
    assert list(engine.search("q")) == ["http://a.example/0", "http://a.example/1"]
    assert [query_of(hit)["offset"] for hit in site.hits] == ["0", "1", "1"]
    assert site.gaps()[1] > 0.9
    assert site.hits[0].headers["X-Subscription-Token"] == "secret-key"
    for message in ("rate limit", "refused the key"):
        with pytest.raises(CorpusError, match=message) as caught:
            list(engine.search("q"))
        assert "secret-key" not in f"{caught.value}{caplog.text}"


def test_a_query_without_results_is_done_though_some_engine_is_suspended(work, site):
    site.pages["/search?*"] = as_json({"results": [], "unresponsive_engines": [["a", "CAPTCHA"]]})
    assert "did not answer" in work.run("search", "a b", "--searxng", site.url, *FAST).stderr
    assert "no unused queries" in work.refuses("search", "--searxng", site.url)
    assert site.hits[0].headers["Accept-Language"]


@pytest.mark.parametrize(
    ("given", "sent"),
    [
        ({"CORPUS_LANGUAGE": "gsw"}, {"search_lang": "de", "country": "CH"}),
        ({"CORPUS_LANGUAGE": "ja"}, {"search_lang": "jp", "country": "ALL"}),
        (
            {"CORPUS_SEARCH_LANGUAGE": "it", "CORPUS_SEARCH_COUNTRY": "ch"},
            {"search_lang": "it", "country": "CH"},
        ),
    ],
)
def test_brave_is_asked_for_the_corpus_s_language_on_an_uncapped_plan(
    site, monkeypatch, given, sent
):
    limits = {"Limit": "50, 0", "Remaining": "0, 0", "Reset": "0.1, 1419704"}
    answers = iter(
        [
            Answer(status=429, headers={f"X-RateLimit-{n}": v for n, v in limits.items()}),
            as_json({}),
        ]
    )
    site.pages["/?*"] = lambda hit: next(answers)
    monkeypatch.setenv("BRAVE_API_KEY", "key")
    engine = Brave.from_settings(Settings({**given, "DOWNLOAD_DELAY": 0}))
    engine.URL = f"{site.url}/"
    assert list(engine.search("q")) == []
    assert sent.items() <= query_of(site.hits[1]).items()
