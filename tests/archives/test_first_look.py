"""A replay for given languages passes over the captures that cannot hold them."""

import itertools
import json
from datetime import UTC, datetime
from html import unescape

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scrapy.settings import Settings
from selectolax.lexbor import LexborHTMLParser
from support import GERMAN, ROOT, SWISS, english, html, record, wet_record

from corpusmith.config.settings import complete
from corpusmith.crawl.first_look.glance import glance
from corpusmith.crawl.first_look.looking import FirstLook
from corpusmith.extraction.fetched import Fetched
from corpusmith.extraction.router import Routing
from corpusmith.language.custom.model_file import save_model
from corpusmith.language.custom.training import train

ARTICLE = GERMAN * 8


def look_for(language, **values):
    complete(settings := Settings({"CORPUS_LANGUAGE": [language]} | values))
    return FirstLook.from_settings(settings)


def promising(look, *bodies, kind="text/html; charset=utf-8"):
    now, routing = datetime.now(UTC), Routing(("text",), "")
    bodies = [body.encode() if isinstance(body, str) else body for body in bodies]
    return look.promising(
        [Fetched("http://a.example/", [("Content-Type", kind)], b, now, routing) for b in bodies]
    )


def test_dialect_is_seen_however_the_page_writes_it():
    text = SWISS[1]
    linked = json.dumps({"@type": "Article", "articleBody": text})
    pages = [
        html([*ARTICLE, text]),
        html([" ".join([*ARTICLE, text, *ARTICLE])]),
        html([*ARTICLE, text.encode("ascii", "xmlcharrefreplace").decode()]),
        html([*ARTICLE, text.encode().decode("cp1252")]),
        html([*ARTICLE, text.replace(" ", "\n  ").replace("kei", "<B>kei</B>")]),
        html([*ARTICLE, f"<3 {text}"], head="<script src='a.js'/><style>a>b{}</style>"),
        html(ARTICLE, head=f'<script type="application/ld+json">{linked}</script>'),
        html([*ARTICLE, text]).encode("utf-16"),
    ]
    assert promising(look_for("gsw"), *pages) == [True] * len(pages)


def test_pages_without_it_are_passed_over_unless_they_opt_out():
    pages = [
        html([*ARTICLE, "von chrigu_77 » Di 15. Mai 2012 9:17"]),
        html(itertools.islice(english(), 30), head=f"<script>var a = '{SWISS[0]}'</script>"),
        html(ARTICLE, head='<META NAME="ROBOTS" CONTENT="NOAI">'),
    ]
    assert promising(look_for("gsw"), *pages) == [False, False, True]


@pytest.mark.parametrize(
    ("language", "sentence"),
    [
        ("eng", "The baker described the narrow bridge during the winter."),
        ("lin", "Bana bakendaka na kelasi ntongo nyonso mpe bazongaka na ndako na mpokwa."),
        ("zho", "这个图书馆每个星期都为学生举办读书会。"),
        (
            "roh-sursilv",
            "Ils affons ein i oz cun lur scolast ella biblioteca ed han legiu bia cudischs.",
        ),
    ],
)
def test_it_works_for_any_language(language, sentence):
    texts = "\n".join([*ARTICLE, sentence]), "\n".join(ARTICLE)
    assert promising(look_for(language), *texts, kind="text/plain") == [True, False]


def test_it_works_for_a_trained_language_and_stands_aside_where_it_cannot(tmp_path):
    invented = [
        s.translate(str.maketrans("aeioutnr", "uoaeiksl")) for s in itertools.islice(english(), 61)
    ]
    with (path := tmp_path / "own.model").open("wb") as file:
        save_model(train({"qaa": invented[1:]})[0], file)
    look = look_for("qaa", CORPUS_LANGUAGE_MODEL=str(path))
    assert promising(look, html([*ARTICLE, invented[0]]), html(ARTICLE)) == [True, False]
    released = str(ROOT / "tests/stores/formats/language-1.model")
    assert look_for("qaa", CORPUS_LANGUAGE_MODEL=released) is None
    assert look_for("und") is None
    assert (
        look_for("deu", CORPUS_LANGUAGE_DETECTOR="corpusmith.language.others.LangidDetector")
        is None
    )


PIECES = [
    "<p>",
    "</p>",
    "<b>",
    "</b>",
    "<div class='a'>",
    "</div>",
    "<br/>",
    "<script>x<y</script>",
    "<!-- c -->",
    " 1 < 2 ",
    " eins ",
    " zwei\n",
    " &auml;h ",
]


@given(st.lists(st.sampled_from(PIECES)))
def test_a_glance_shows_every_word_that_a_parser_does(pieces):
    tree = LexborHTMLParser(markup := "".join(pieces))
    tree.strip_tags(["script"])
    assert unescape(glance(markup.encode()).text.decode()).split() == tree.body.text().split()


def test_a_capture_that_was_passed_over_is_explained_and_can_still_be_reached(work, site):
    unchanged = {"kind": "revisit", "warc": {"WARC-Payload-Digest": "sha1:SAME"}}
    records = [
        record(f"{site.url}/blog", "2020-01-01", html([*ARTICLE, " ".join(SWISS[:2])])),
        record("http://b.example/", "2020-01-01", html(GERMAN[:1]), warc=unchanged["warc"]),
        record("http://b.example/", "2020-02-01", "", **unchanged),
        wet_record(
            "http://c.example/", "Das ist ein ganz anderer Satz über das Wetter von morgen."
        ),
        record("http://d.example/", "2020-01-01", html(GERMAN)),
    ]
    extractor = "URLS = ['http://d.example/']\ndef extract(response):\n    yield {'a': 1}\n"
    work.write("a.warc.gz", b"".join(records))
    summary = work.replay(
        "a.warc.gz", "--language", "gsw", *work.configure({"own": extractor})
    ).stderr
    assert "3 passed over, 2 extracted" in summary
    assert (work.sentences(), work.records()) == (sorted(SWISS[:2]), [{"a": 1}])
    assert "a first look found no gsw" in work.run("explain", "http://c.example/").stdout
    assert "0 pages" in work.replay("a.warc.gz").stderr

    assert work.run("seeds").stdout == "127.0.0.1\t2\n"
    assert work.statuses(site)["/"] == "queued"
    work.crawl(language="gsw", code=None)
    assert site.hits == []  # An archive's word is no reason to trust a private address.

    work.run("rebuild", "--language", "deu", "-s", "CORPUS_WORKERS=1")
    assert len(work.sentences()) == 4


def test_a_later_opt_out_counts_and_another_look_reads_a_file_again(work):
    records = [
        record("http://a.example/", "2020-01-01", html(SWISS)),
        record("http://a.example/", "2021-01-01", html(GERMAN), http={"X-Robots-Tag": "noai"}),
        record("http://b.example/", "2020-01-01", html(GERMAN)),
    ]
    work.replay(work.write("a.warc.gz", b"".join(records)), "--language", "gsw")
    assert (work.sentences(), work.statuses()["http://b.example/"]) == ([], "skipped")
    work.replay("a.warc.gz", "-s", "CORPUS_FIRST_LOOK=False")
    assert work.statuses()["http://b.example/"] == "extracted"
