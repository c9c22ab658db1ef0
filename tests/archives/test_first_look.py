"""A replay for given languages passes over the captures that cannot hold them."""

import itertools
import json
import random
import re
from datetime import UTC, datetime
from html import unescape

import pytest
from forum import Post, thread_page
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
from corpusmith.sources import mining
from corpusmith.sources.formats.files import Origin
from corpusmith.sources.formats.kinds import FileKind
from corpusmith.sources.places import FilePlace
from corpusmith.values.dates import Span

ARTICLE = GERMAN * 8


def look_for(language, **values):
    complete(settings := Settings({"CORPUS_LANGUAGE": [language]} | values))
    return FirstLook.from_settings(settings)


def promising(look, *bodies, kind="text/html; charset=utf-8"):
    now, routing = datetime.now(UTC), Routing(("text",), "")
    bodies = [body.encode() if isinstance(body, str) else body for body in bodies]
    pages = [
        Fetched("http://a.example/", [("Content-Type", kind)], b, now, routing) for b in bodies
    ]
    suspects = look.suspects_in(pages)
    return [each is None or look.weigh([each])[0] > 0 for each in suspects]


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
        html([*ARTICLE, "<!-- <script> -->", text, "<script>x</script>"]),
        html([*ARTICLE, '<a title="<script>">x</a>', text, "<script>x</script>"]),
        html([*ARTICLE, '<a title="<b>a</b><script>">x</a>', text, "<script>x</script>"]),
        html([*ARTICLE, "<textarea><script></textarea>", text, "<script>x</script>"]),
        html(
            [*ARTICLE, text],
            head="<title>a</title><!-- it's --><script>f('<script>')</script>",
        ),
        html([*ARTICLE, " ".join(f"<nobr>{word}</nobr>" for word in text.split())]),
        html([*ARTICLE, text.replace(" ", " <!-- a note -->")]),
        html([*ARTICLE, "\u200b".join(text)]),
        html([*ARTICLE, f"<scroll-view>{text}</scroll-view><script>x</script>"]),
        html([*ARTICLE, f"<style-box>{text}</style-box>"]),
        html([*ARTICLE, "<svg><style/></svg>", text, "<style>a{}</style>"]),
        html([*ARTICLE, '<svg><script href="a.js" /></svg>', text, "<script>x</script>"]),
    ]
    assert promising(look_for("gsw"), *pages) == [True] * len(pages)


@pytest.mark.parametrize(
    ("language", "text"), [("gsw", "Gib em Hund e Wurscht."), ("nds", "Dat Water is to koolt.")]
)
def test_a_lone_sentence_of_short_words_is_not_taken_for_a_big_language(language, text):
    assert promising(look_for(language), text, kind="text/plain; charset=utf-8") == [True]


def test_pages_without_it_are_passed_over_unless_they_opt_out():
    pages = [
        html([*ARTICLE, "von chrigu_77 » Di 15. Mai 2012 9:17"]),
        html(itertools.islice(english(), 30), head=f"<script>var a = '{SWISS[0]}'</script>"),
        html(
            ARTICLE, head=f"<script>a = '{SWISS[0]}'; write('<script src=x><\\/script>')</script>"
        ),
        html(ARTICLE, head='<META NAME="ROBOTS" CONTENT="NOAI">'),
    ]
    assert promising(look_for("gsw"), *pages) == [False, False, False, True]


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


@pytest.mark.slow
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
    "<!-- <i>c</i> > d -->",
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


def test_a_page_has_the_same_suspects_alone_as_among_others():
    texts = [*ARTICLE, "", f"Grüße aus 東京. {SWISS[1]}", "كَتَبَ", f"{SWISS[0]}\n{ARTICLE[0]}", "."]
    telltales = look_for("gsw").telltales
    alone = [telltales.suspects([text])[0] for text in texts]
    assert alone[-4][0] == SWISS[1]
    assert telltales.suspects(texts * 200) == alone * 200


@pytest.mark.slow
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
    assert "2 passed over, 2 extracted" in summary
    assert (work.sentences(), work.records()) == (sorted(SWISS[:2]), [{"a": 1}])
    assert "http://c.example/" not in work.statuses()
    explained = work.run("explain", "http://c.example/", code=None).stdout
    assert re.search(r"a\.warc\.gz.*gsw", explained)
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
    assert (work.sentences(), work.statuses().get("http://b.example/")) == ([], None)
    work.replay("a.warc.gz", "-s", "CORPUS_FIRST_LOOK=False")
    assert work.statuses()["http://b.example/"] == "extracted"


THREAD = "http://a.example/viewtopic.php?t=1"


def before_and_after_an_edit(later_url=THREAD):
    def capture(url, date, text):
        posts = [
            Post(1, "anna", 1, text),
            Post(2, "beat", 2, GERMAN[1]),
            Post(3, "cla", 3, GERMAN[2]),
        ]
        return record(url, date, thread_page(posts))

    return [
        capture(THREAD, "2020-01-01", " ".join(SWISS[:2])),
        capture(later_url, "2021-01-01", GERMAN[0]),
    ]


@pytest.mark.parametrize("order", [1, -1])
def test_a_post_that_was_edited_away_leaves_the_corpus_in_any_order(work, order):
    records = before_and_after_an_edit()
    work.replay(work.write("a.warc.gz", b"".join(records[::order])), "--language", "gsw")
    assert work.sentences() == []
    assert len(work.rows("pages")) == 2


def test_an_edit_counts_in_a_later_replay_under_another_spelling_of_the_url(work):
    url = f"https://www.a.example/viewtopic.php?t=1&start=0&sid={'a1' * 16}"
    for number, capture in enumerate(before_and_after_an_edit(url)):
        work.replay(work.write(f"{number}.warc.gz", capture), "--language", "gsw")
        assert work.sentences() == [sorted(SWISS[:2]), []][number]


def test_an_edit_that_was_passed_over_counts_when_a_replay_carries_on(work):
    before, after = before_and_after_an_edit()
    work.write("in/1.warc.gz", after)
    work.write("in/2.warc.gz", before[:-40])
    work.run("replay", "in", "--language", "gsw", code=1)

    work.write("in/2.warc.gz", before)
    work.replay("in/1.warc.gz", "in/2.warc.gz", "--language", "gsw")
    assert (work.sentences(), len(work.rows("pages"))) == ([], 2)


def test_an_edit_counts_if_its_archive_was_mined_first(work):
    for number, capture in enumerate(reversed(before_and_after_an_edit())):
        work.replay(work.write(f"{number}.warc.gz", capture), "--language", "gsw")
    assert (work.sentences(), len(work.rows("pages"))) == ([], 2)


@pytest.mark.slow
def test_a_file_that_is_mined_for_other_dates_counts_once(work):
    records = [record("http://a.example/", f"{year}-01-01", html(GERMAN)) for year in (2019, 2021)]
    work.write("a.warc.gz", b"".join(records))
    for dates in (["--since", "2020-01-01"], []):
        work.replay("a.warc.gz", "--language", "gsw", *dates)
    status = json.loads(work.run("status", "--json").stdout)
    assert status["mined"] == {"gsw": {"files": 1, "passed_over": 2}}
    assert len(work.run("explain", "a.warc.gz").stdout.splitlines()) == 1


def mixed_archive(pages):
    return b"".join(
        wet_record(f"http://s{n}.example/", "\n".join([*GERMAN, *SWISS[n // 9 :][: n % 9 == 0]]))
        for n in range(pages)
    )


@pytest.mark.slow
@pytest.mark.parametrize("transactions", range(2, 6))
def test_a_replay_that_is_killed_ends_with_the_same_corpus(work, transactions):
    for number in range(3):
        work.write(f"in/{number}.warc.wet.gz", mixed_archive(9 * (number + 1)))
    assert work.killed(transactions, "replay", "in", "--language", "gsw")
    work.replay("in", "--language", "gsw")
    assert work.sentences() == sorted(SWISS[:3])


def test_the_parts_of_an_archive_hold_each_record_once(tmp_path, monkeypatch):
    rng = random.Random(1)
    inner = mixed_archive(20)  # Its members stand unchanged within the outer record.
    records = [
        record(f"http://s{n}.example/", "2020-01-01", rng.randbytes(30_000) + inner * (n % 2))
        for n in range(80)
    ]
    (path := tmp_path / "a.warc.gz").write_bytes(b"".join(records))
    monkeypatch.setattr(mining, "PART_BYTES", 300_000)
    parts = list(
        mining.parts_of(
            mining.Part(FileKind.ARCHIVE, Origin(str(path)), Span(), FilePlace(str(path)))
        )
    )
    assert len(parts) > 4
    assert {part.start.offset for part in parts} <= {0, *itertools.accumulate(map(len, records))}
    assert [part.end for part in parts] == [*(part.start.offset for part in parts[1:]), None]
