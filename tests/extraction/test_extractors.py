import json

import pytest
from support import FAST, GERMAN, Answer, code_blocks, eventually, html

TITLE = 'def extract(response):\n    yield {"title": response.css("title::text").get()}\n'


def test_the_documented_extractor_validates_turns_pages_and_hands_links_on(work, site, fresh):
    wanted = fresh(2)

    def story(text, more="", title="<h1>T</h1>"):
        return html(body=f'<article class="story">{title}<p>{text}</p></article>{more}')

    site.pages["/news/1"] = story(
        wanted[0],
        '<a class="next" href="/part/2"></a><a class="author" href="/by/7"></a><a href="/news/new"></a>',
    )
    site.pages["/part/2"] = story(wanted[1])
    site.pages["/news/new"] = html(fresh(), ["/news/untitled"])
    site.pages["/news/untitled"] = story(fresh(1)[0], title="")
    site.pages["/by/7"] = html(title="Author")
    work.crawl(
        f"{site.url}/news/1", *work.configure({"news": code_blocks("extractors.md", "python")[0]})
    )
    pages = work.pages(site)
    assert work.sentences() == sorted(wanted)
    assert (pages["/news/new"]["status"], pages["/news/untitled"]["status"]) == (
        "unknown_schema",
        "invalid",
    )
    assert "article.story" in pages["/news/new"]["reason"]
    assert "title" in pages["/news/untitled"]["reason"]
    assert work.status()["missing_extractors"] == {"author": 1}
    assert site.asked("/by") == []
    work.write("extractors/author.py", TITLE)
    work.crawl()
    assert [row["extractor"] for row in work.rows("records")].count("news") == 2
    assert {"title": "Author"} in work.records()


def test_modules_load_in_order_and_import_their_helpers(work, site):
    modules = {
        "__init__": "import builtins\nbuiltins.ORDER = ['init']",
        "a-site.ch": "ORDER.append('a')",
        "common": "WORD = 'shared'",
        "sub/near": "WORD = 'near'",
        "sub/main": "import common, near\nfrom ..common import WORD\nfrom . import near as sibling\nURLS = '.*'\n"
        "def extract(response):\n    return {'got': [*ORDER, common.WORD, WORD, near.WORD, sibling.WORD]}",
        "json": "raise_if_it_hid_the_standard_library = True",
    }
    site.pages["/"] = html()
    work.crawl(site.url, *work.configure(modules))
    assert work.records() == [{"got": ["init", "a", "shared", "shared", "near", "near"]}]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("modules", "config", "named"),
    [
        ({"a": TITLE, "sub/a": TITLE}, {}, "sub/a.py are both named 'a'"),
        ({"a": "\nimport nothing_like_it"}, {}, "a.py, line 2"),
        ({"a": "def extract(:"}, {}, "a.py, line 1"),
        ({"a": f"URLS = ['(']\n{TITLE}"}, {}, "a.py, URLS"),
        ({"a": f"URLS = ['.*']\nSINCE = 'then'\n{TITLE}"}, {}, "a.py, SINCE"),
        ({"a": f"REQUIRES = ['p[']\n{TITLE}"}, {}, "a.py, REQUIRES"),
        (
            {"news": TITLE},
            {"fallback": "nwes"},
            "corpus.json, fallback: there is no extractor 'nwes'. Did you mean 'news'",
        ),
        ({}, {"ontologies": ["corpus.json"]}, "ontology"),
        ({}, {"resource_filters": [{"class": "no.Such"}]}, "resource_filters[0]"),
    ],
)
def test_a_broken_project_is_reported_before_any_request(work, site, modules, config, named):
    assert named in work.refuses("crawl", site.url, *FAST, *work.configure(modules, **config))
    assert site.hits == []


UNRULY = """
import os, sys, time
def extract(response):
    yield {"seen": response.url}
    {"raise": lambda: 1 / 0, "exit": sys.exit, "crash": os.abort, "hang": lambda: time.sleep(99)}.get(response.url.split("/")[-1], int)()
"""


@pytest.mark.slow
def test_an_extractor_that_raises_hangs_or_crashes_costs_one_page(work, site):
    bad = ["/raise", "/exit", "/crash", "/hang"]
    site.fallback = html(links=[*bad, "/good"])
    work.crawl(
        site.url, *work.configure({"x": UNRULY}, fallback="x"), "-s", "CORPUS_EXTRACT_TIMEOUT=3"
    )
    assert work.statuses(site) == dict.fromkeys(bad, "failed") | {
        "/": "extracted",
        "/good": "extracted",
    }
    assert "x.py, line 5" in work.pages(site)["/raise"]["reason"]
    assert len(work.records()) == 2


def test_each_extractor_of_a_page_fails_by_itself_and_a_failure_keeps_the_old_records(work, site):
    strict = f"REQUIRES = ['b']\n{TITLE}"
    entities = [{"pattern": "/", "extractors": ["easy", "strict"]}]
    site.pages["/"] = html(body="<b></b>", title="old")
    work.crawl(
        *work.configure(
            {"easy": TITLE, "strict": strict}, sites=[{"base_url": site.url, "entities": entities}]
        )
    )
    site.pages["/"] = html(title="new")
    work.crawl("-s", "CORPUS_REVISIT_DAYS=0")
    assert work.records() == [{"title": "new"}, {"title": "old"}]
    assert work.pages(site)["/"]["reason"].startswith("strict:")
    site.pages["/"] = Answer(status=404)
    work.crawl("-s", "CORPUS_REVISIT_DAYS=0", code=1)
    assert len(work.records()) == 2


THREAD = """
from corpusmith import NextPage
URLS = [".*/thread/0"]
def extract(response):
    yield {"page": response.url[-1]}
    yield NextPage(response.css("i::attr(data-next)").get())
"""


@pytest.mark.slow
def test_next_pages_come_first_in_order_and_survive_a_crash(work, site, fresh):
    others = [f"/other/{n}" for n in range(10)]
    site.fallback = lambda hit: html(fresh())
    site.pages = {
        f"/thread/{n}": Answer(
            html(links=others, body=f'<i data-next="{(n + 1) % 8}"></i>'), wait=0.1
        )
        for n in range(8)
    }
    crawl = work.start("crawl", f"{site.url}/thread/0", *work.configure({"thread": THREAD}), *FAST)
    eventually(lambda: site.asked("/thread/3"))
    crawl.kill()
    work.run("crawl", *FAST)
    assert list(dict.fromkeys(site.asked()))[:8] == list(site.pages)
    assert [record["page"] for record in work.records()] == list("01234567")


def test_without_a_fallback_a_page_is_unrouted_and_its_links_are_followed(work, site, fresh):
    site.pages = {"/": html(fresh(), ["/a"]), "/a": html()}
    work.crawl(site.url, *work.configure(fallback=None))
    assert work.statuses(site) == {"/": "unrouted", "/a": "unrouted"}


CMONCRAWL = """
from cmoncrawl.processor.pipeline.extractor import PageExtractor

NAME = "cmon"
extractor = PageExtractor(
    content_css_dict={"content": "p"},
    content_extract_dict={"content": lambda tag: tag.text},
    css_selectors_must_exist=["p"],
)
"""


@pytest.mark.parametrize(
    ("encoding", "kind"), [("utf-8", "text/html"), ("cp1252", "text/html; charset=windows-1252")]
)
def test_a_cmoncrawl_project_runs_unchanged(work, site, encoding, kind):
    site.pages = {
        "/": Answer(html(GERMAN[:1], ["/none"]).encode(encoding), kind=kind),
        "/none": html(links=["/x"]),
    }
    routes = [
        {
            "regexes": [".*"],
            "extractors": [{"name": "cmon", "since": "2009-01-01T00:00:00", "to": None}],
        }
    ]
    work.crawl(
        site.url,
        *work.configure({"module": CMONCRAWL}, routes=routes, text_fields=["content"]),
        language="deu",
    )
    (record,) = work.records()
    assert (record["content"], record["domain_record"]["url"]) == (GERMAN[0], f"{site.url}/")
    assert work.sentences() == GERMAN[:1]
    assert work.statuses(site)["/none"] == "extracted"


@pytest.mark.slow
def test_extract_explains_the_route_and_saves_a_fixture_that_pytest_replays(work, site):
    routes = [{"regexes": [".*/news"], "extractors": [{"name": "title", "to": "2010"}]}]
    config = work.configure({"title": TITLE}, routes=routes)
    site.pages["/news"] = html(title="Hello")
    assert (
        "routes[0] matches, but not on" in work.run("extract", f"{site.url}/news", *config).stderr
    )
    page = work.write("page.html", html(title="Hello"))
    done = work.run(
        "extract",
        page,
        "--url",
        "http://a.example/news",
        "--date",
        "2009",
        *config,
        "--save",
        "tests/pages",
    )
    assert "goes to title, because routes[0]" in done.stderr
    assert json.loads(done.stdout)["records"] == [{"title": "Hello"}]
    work.write("tests/test_pages.py", code_blocks("extractors.md", "python")[1])
    assert "1 passed" in work.shell("pytest", "-q").stdout
    work.write("extractors/title.py", TITLE.replace('"title":', '"renamed":'))
    assert "1 failed" in work.shell("pytest", "-q", code=1).stdout


@pytest.mark.parametrize(("count", "byline"), [(1, ("wren", "2020-03-04")), (2, (None, None))])
def test_a_page_s_only_record_with_text_gives_it_a_byline(work, site, fresh, count, byline):
    site.pages["/"] = html(fresh(count))
    source = (
        "URLS = ['.*']\ndef extract(response):\n    for text in response.css('p::text').getall():\n"
        "        yield {'text': text, 'author': 'wren', 'published': '4 March 2020'}\n"
    )
    work.crawl(site.url, *work.configure({"notes": source}))
    [document] = work.rows("documents")
    assert (document["author"], document["published"]) == byline
