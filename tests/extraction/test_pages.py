"""Kinds of fault in single pages, from the bytes to the sentences."""

from datetime import UTC, datetime

import pytest
from corpusmith.pipelines.filter import FilterPipeline
from corpusmith.pipelines.normalize import NormalizePipeline
from corpusmith.pipelines.split import SplitPipeline
from hypothesis import given
from hypothesis import strategies as st
from scrapy.settings import Settings
from support import GERMAN, SWISS, html

from corpusmith.config.defaults import DEFAULTS
from corpusmith.extraction.extract import Extraction
from corpusmith.extraction.fetched import Fetched
from corpusmith.extraction.loader import load_extractors
from corpusmith.extraction.router import Routing

URL = "http://a.example/dir/page"
EXTRACTION = Extraction(load_extractors(None))
STAGES = [NormalizePipeline(), SplitPipeline(), FilterPipeline()]
for stage in STAGES:
    stage.setup(Settings(dict(DEFAULTS)))
NOISE = "Dieser Satz gehört nicht zum Text der Seite und muss draussen bleiben."


def extract(body, kind="text/html; charset=utf-8", extractor="text"):
    body = body.encode(errors="replace") if isinstance(body, str) else body
    return EXTRACTION.page_of(
        Fetched(
            URL, [("Content-Type", kind)], body, datetime.now(UTC), Routing((extractor,), "", True)
        )
    )


def sentences(*arguments):
    draft = extract(*arguments).draft()
    for stage in STAGES:
        stage.process_text(draft)
    return [sentence.text for sentence in draft.sentences]


@pytest.mark.parametrize(
    ("encoding", "kind", "head"),
    [
        ("utf-8-sig", "text/html; charset=koi8-r", ""),
        ("utf-16", "text/html", ""),
        ("cp1252", "text/html; charset=iso-8859-1", ""),
        ("cp1252", "text/html", '<meta charset="windows-1252">'),
        ("utf-8", "text/html; charset=iso-8859-1", ""),
        ("utf-8", "", ""),
        ("utf-8", "application/xhtml+xml", ""),
    ],
)
def test_text_arrives_whole_in_any_encoding(encoding, kind, head):
    texts = [*GERMAN, "Das kostet 12 € für zwei Leute."]
    assert sentences(html(texts, head=head).encode(encoding), kind) == texts


def test_a_wrong_charset_lets_no_garbled_sentence_through():
    assert sentences(html(GERMAN).encode("cp1252")) == GERMAN[2:]
    assert (
        sentences(
            html(["Завтра мы поедем на озеро вместе."]).encode("cp1251"),
            "text/html; charset=latin1",
        )
        == []
    )


@pytest.mark.parametrize(
    "noise",
    [
        '<div id="CybotCookiebotDialog"><p>{}</p></div>',
        '<section class="cookie-notice">{}</section>',
        '<div class="cc-window">{}</div>',
        '<div id="cookiehinweis">{}</div>',
        "<dialog>{}</dialog>",
        '<div class="sr-only">{}</div>',
        '<div role="dialog"><p>{}</p></div>',
        "<noscript><p>{}</p></noscript>",
        '<div class="no-js-warning">{}</div>',
        '<p style="display: none">{}</p>',
        "<p hidden>{}</p>",
        "<template><p>{}</p></template>",
        "<script>var a = '{}';</script>",
        "<!-- {} -->",
        "<footer>{}</footer>",
        "<select><option>{}</option></select>",
    ],
)
def test_what_is_not_text_stays_out(noise):
    assert sentences(html(GERMAN).replace("<main>", noise.format(NOISE) + "<main>")) == GERMAN


@pytest.mark.parametrize(
    "markup",
    [
        "Wir <nobr>fahren</nobr> <x-word>morgen</x-word> <b>an</b> den <a href='/x'>See</a>.",
        "Wir fah&shy;ren mor<wbr>gen\n   an den See.<sup><a href='#n1'>[1]</a></sup>",
        "Wir fahren <ruby>morgen<rp>(</rp><rt>früh</rt><rp>)</rp></ruby> an den See.",
        "<x-word>Wir</x-word> fahren <del>heute</del> morgen<a hidden>hin</a> an<img>den See.<sup>2</sup>",
        "<blockquote><div><cite>Gast hat geschrieben:</cite>Wir fahren morgen an den See.</div></blockquote>",
        "Wir fahren<span class='sr-only'> (Link)</span> morgen\0 an den See.",
    ],
)
def test_inline_markup_leaves_a_sentence_whole(markup):
    assert sentences(html([markup])) == ["Wir fahren morgen an den See."]


@pytest.mark.parametrize(
    "layout",
    [
        "<div>{}</div><div>{}</div>",
        "<ul><li>{}<li>{}</ul>",
        "<table><tr><td>{}<td>{}</table>",
        "<p>{}<br>{}</p>",
        "{}<hr>{}",
        "<span style='display: block'>{}</span><span class='d-block'>{}</span>",
        "<div style='white-space: pre-wrap'>{}\n{}</div>",
        "<pre>{}\n{}</pre>",
        "<x-post>{}</x-post><x-post>{}</x-post>",
    ],
)
def test_neighbouring_blocks_are_never_glued(layout):
    posts = ["mir gönd hüt zäme id stadt", "chunnsch au mit eus go ässe"]
    assert sentences(html(body=layout.format(*posts))) == posts


def test_a_line_break_that_only_wraps_does_not_cut_a_sentence():
    assert sentences(html([GERMAN[0].replace(" fast ", "<br>fast ")])) == GERMAN[:1]


def test_exponents_and_wrapped_japanese_keep_their_meaning():
    assert sentences(html(["Es sind 10<sup>6</sup> Teile CO<sub>2</sub> in der Luft."])) == [
        "Es sind 10⁶ Teile CO₂ in der Luft."
    ]
    assert sentences(html(["今日は家\n  族と公園へ行きました。"])) == [
        "今日は家族と公園へ行きました。"
    ]


@pytest.mark.parametrize(
    "wrapper",
    [
        'class="no-js cookies-not-set"',
        'class="cookie-recipe"',
        'id="age-of-consent"',
        'style="display:none"',
    ],
)
def test_a_wrapper_that_only_sounds_like_a_notice_keeps_its_text(wrapper):
    assert (
        sentences(html(body=f"<div {wrapper}><p>{' '.join(GERMAN)}</p></div>", links=["/a"]))
        == GERMAN
    )


def test_a_plain_page_and_an_unfamiliar_thread_never_come_out_empty():
    assert sentences(GERMAN[0]) == GERMAN[:1]
    rows = "".join(
        f"<tr><td class='u'><a href='/u'>Gast {n}</a></td><td class='zz'>{post}</td></tr>"
        for n, post in enumerate(SWISS)
    )
    assert sentences(f"<table>{rows}</table>") == SWISS


def test_a_plain_list_of_links_is_no_text():
    links = "".join(f'<li><a href="/{n}">Thema {n} vom Velo am Berg</a>' for n in range(22))
    assert extract(f"<title>Forum</title><ul>{links}</ul>").text == ""
    assert SWISS[0] in extract(f"<p>{SWISS[0]}</p><ul>{links}</ul>").text


def test_an_elaborate_page_gives_its_article_and_comments_without_its_furniture():
    def links(name):
        return (
            f"<ul class='{name}'>"
            + "".join(
                f"<li class='i{n}'><a href='/{n}'>Mehr zum Thema {name} Nummer {n}</a></li>"
                for n in range(12)
            )
            + "</ul>"
        )

    article = "".join(f"<p>{' '.join(GERMAN[n:] + GERMAN[:n])}</p>" for n in range(3))
    comments = "".join(
        f"<li class='comment'><div class='comment-meta'>Gast am 1. Mai</div><p>{text}</p></li>"
        for text in SWISS
    )
    page = (
        f"<header>{links('menu')}</header><article><h1>Reise</h1>{article}</article><ol id='comments'>{comments}</ol>"
        f"<aside>{links('related')}</aside><footer><p>{NOISE}</p>{links('legal')}</footer>"
    )
    assert set(sentences(page)) == {*GERMAN, *SWISS}


def test_a_forum_that_serves_its_posts_in_noscript_is_read():
    assert (
        sentences(f"<body><div id='app'></div><noscript>{html(GERMAN + SWISS)}</noscript>")
        == GERMAN + SWISS
    )


@pytest.mark.parametrize(
    "title",
    [
        "404",
        "Error 404 - Not Found | Shop",
        "Seite nicht gefunden – Dorfzeitung",
        "Oops! That page can’t be found.",
        "Page introuvable",
        "The page you requested could not be found « Blog",
        "404错误",
        "503 Service Unavailable",
    ],
)
def test_an_error_page_sent_as_200_gives_nothing(title):
    for page in (html(GERMAN, title=title), html(body=f"<h1>{title}</h1><p>{NOISE}</p>")):
        assert (extract(page).status, extract(page).text) == ("skipped", "")


@pytest.mark.parametrize(
    "title",
    [
        "How to fix a 404 error",
        "Missing hiker not found after a week",
        "Bus 404 fährt wieder",
        "Wartungsarbeiten: Hallenbad bleibt zu",
        "Fiat Forum | 500",
    ],
)
def test_an_article_about_errors_is_no_error_page(title):
    assert sentences(html(GERMAN, title=title)) == GERMAN


def test_links_follow_the_base_and_survive_a_bad_one():
    head = f"<style>{'a{}' * 3000}</style><base href='/base/'><meta http-equiv=Refresh content='9; URL=later'>"
    head += (
        "<noscript><meta http-equiv=refresh content='0;url=/nojs'></noscript><link rel=next href=2>"
    )
    page = extract(
        html(
            GERMAN, links=["\n a ", "http://[bad", "mailto:a@b.example", "#top", "/b#c"], head=head
        )
    )
    assert sorted(page.links) == [
        f"http://a.example/{path}" for path in ("b", "base/2", "base/a", "base/later")
    ]


@given(
    st.lists(
        st.sampled_from(
            [
                "<p>",
                "</p>",
                "<div hidden>",
                "</div>",
                "<a href=x>",
                "</a>",
                "<br>",
                "<pre>",
                "<table>",
                "<td>",
                "<noscript>",
                "<svg>",
                "<frameset>",
                " ",
                "\r",
                "Ein Satz.",
            ]
        )
        | st.text(max_size=5)
    )
)
def test_any_markup_can_be_extracted(parts):
    page = extract("".join(parts))
    assert page.status == "extracted" or page.reason == "it is blank", page.reason


def test_article_gives_title_author_date_licence_and_text():
    head = '<meta name="author" content="Kurt Tucholsky"><meta property="article:published_time" content="2020-03-04T10:00:00Z">'
    head += '<meta property="og:title" content="Eine Reise"><link rel="license" href="https://creativecommons.org/licenses/by/4.0/">'
    head += (
        '<meta name=description content="Vom Reisen."><meta name=keywords content="Reise, Bahn">'
    )
    head += '<meta property=article:section content=Feuilleton><link rel=canonical href="http://a.example/reise">'
    (record,) = extract(
        html(body=f"<article><p>{' '.join(GERMAN)}</p></article>", head=head), extractor="article"
    ).records
    licence = "https://creativecommons.org/licenses/by/4.0/"
    assert record.data == {
        "title": "Eine Reise",
        "author": "Kurt Tucholsky",
        "date": "2020-03-04",
        "published": "2020-03-04T10:00:00Z",
        "summary": "Vom Reisen.",
        "section": "Feuilleton",
        "keywords": ["Reise", "Bahn"],
        "canonical": "http://a.example/reise",
        "licence": licence,
        "text": " ".join(GERMAN),
    }


def test_metadata_reads_three_syntaxes_and_survives_a_broken_script():
    head = '<meta property="og:title" content="Graph"><script type="application/ld+json">{broken</script>'
    head += '<script type="application/ld+json">{"@context": "http://schema.org", "@id": "#a b", "name": "LD"}</script>'
    page = extract(
        html(
            body='<div itemscope itemtype="https://schema.org/Thing"><b itemprop="name">Micro</b></div>',
            head=head,
        ),
        extractor="metadata",
    )
    data = page.records[0].data
    assert (
        data["json-ld"][0]["name"],
        data["microdata"][0]["name"],
        data["opengraph"][0]["og:title"],
    ) == ("LD", "Micro", "Graph")
    assert page.statements[0][1:] == (f"<{URL}#a%20b>", "<https://schema.org/name>", '"LD"')
    assert [triple.object for triple in page.statements[1:]] == [
        "<https://schema.org/Thing>",
        '"Micro"',
    ]
