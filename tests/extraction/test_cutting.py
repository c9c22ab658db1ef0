"""Cutting pages into documents."""

import json
from datetime import UTC, datetime

import pytest
from forum import HOST, Post, post_markup, thread_page
from hypothesis import given
from hypothesis import strategies as st
from scrapy.http import HtmlResponse
from support import GERMAN, SWISS, html

from corpusmith.extraction.documents.cutting import text_of
from corpusmith.extraction.documents.written_dates import DateReader, machine_date
from corpusmith.extraction.gathering import checked
from corpusmith.extraction.html.parsed import ParsedPage
from corpusmith.urls.threads import place_of
from corpusmith.values.documents import Document

NOW = datetime(2020, 6, 30, 12, tzinfo=UTC)
TOPIC = f"{HOST}/topic/walks-7/"
ARTICLE = f"<h1>Eine Reise</h1><p>{' '.join(GERMAN)}</p><p>{' '.join(reversed(GERMAN))}</p>"


def cut(markup, url=TOPIC):
    response = HtmlResponse(url, body=markup.encode(), encoding="utf-8")
    return text_of(ParsedPage(response), NOW).documents


def json_ld(**facts):
    return f'<script type="application/ld+json">{json.dumps({"@type": "NewsArticle", **facts})}</script>'


@pytest.mark.parametrize("count", [1, 2, 3, 12])
def test_a_thread_gives_each_post_without_its_byline_signature_and_quotation(fresh, count):
    posts = [
        Post(n, f"user_{n % 3}", n, " ".join(fresh()), GERMAN[0] * (n == 2))
        for n in range(1, count + 1)
    ]
    assert cut(thread_page(posts)) == [
        Document(
            post.text, "post", "A thread", post.author, f"2019-03-{post.day:02}T14:05",
            link=f"{TOPIC}#m{post.number}", id=post.number, quoted=[post.quotes] if post.quotes else [],
            signature=f"Joined 2 May 2001\nThe signature of {post.author} is under all that they write.",
        )
        for post in posts
    ]  # fmt: skip


def test_a_comment_with_other_markup_than_the_posts_is_not_lost(fresh):
    posts = [Post(n, f"writer{n}", n, " ".join(fresh())) for n in range(1, 4)]
    extra = f'<div class="comments"><p class="comment">{SWISS[0]}</p><hr><h3>Reply</h3><p class="comment">Comments are closed.</p></div>'
    *_, last_post, comment = cut(thread_page(posts).replace("</body>", f"{extra}</body>"))
    assert (last_post.author, comment.text, comment.author) == ("writer3", SWISS[0], None)


def test_a_table_whose_bylines_are_rows_of_their_own(fresh):
    texts = [" ".join(fresh()) for _ in range(4)]
    rows = "".join(
        f"<tr><td class=kopf><b>nutzer{n}</b></td><td class=zeit>{when}</td></tr><tr><td class=inhalt>{text}</td></tr>"
        for n, (when, text) in enumerate(
            zip(
                ["3. Mär 2018", "12.06.2020 08:15", "Gestern, 21:40", "vor 2 Stunden"],
                texts,
                strict=True,
            )
        )
    )
    assert [
        (d.author, d.published, d.text) for d in cut(f"<html lang=de><table>{rows}</table>")
    ] == [
        (f"nutzer{n}", date, texts[n])
        for n, date in enumerate(
            ["2018-03-03", "2020-06-12T08:15", "2020-06-29T21:40", "2020-06-30"]
        )
    ]


def test_a_note_of_an_edit_is_neither_text_nor_date(fresh):
    posts = [Post(n, f"user_{n}", n, " ".join(fresh())) for n in (1, 2)]
    note = "<p>Last edited by a moderator on 9 April 2019, 10:00</p>"
    documents = cut(html(body="".join(post_markup(post, edited=note) for post in posts)))
    assert [(d.text, d.published[:10]) for d in documents] == [
        (p.text, f"2019-03-0{p.day}") for p in posts
    ]


def test_an_article_comes_before_its_comments():
    comments = "".join(
        f'<li class=comment id=comment-{n}><div class=comment-meta><b class=fn>leser_{n}</b> <time datetime="2020-01-0{n + 2}T10:00:00+01:00">x</time></div><div class=comment-content><p>{text}</p></div></li>'
        for n, text in enumerate(SWISS)
    )
    head = json_ld(
        headline="Eine Reise",
        author=[{"name": "Kurt Tucholsky"}],
        datePublished="2020-01-01T08:00:00+01:00",
    )
    article, *rest = cut(
        html(body=f"<article>{ARTICLE}</article><ol class=comments>{comments}</ol>", head=head)
    )
    assert (article.kind, article.author, article.published) == (
        "article",
        "Kurt Tucholsky",
        "2020-01-01T08:00:00+01:00",
    )
    assert SWISS[0] not in article.text
    assert [(d.kind, d.author, d.id, d.text) for d in rest] == [
        ("comment", f"leser_{n}", n, t) for n, t in enumerate(SWISS)
    ]


def test_a_listing_gives_copies_whose_teasers_end_in_a_cut(fresh):
    items = "".join(
        f'<article class=hentry id=post-{n}><h2><a href="/2020/story-{n}/">Story {n}</a></h2><div class=entry-content><p>{" ".join(fresh())} And then the… <a href="/2020/story-{n}/">Read more</a></p></div><footer><time datetime="2020-01-0{n}">x</time></footer></article>'
        for n in (1, 2, 3)
    )
    documents = cut(html(body=f"<main><h1>Tag</h1>{items}</main>"), f"{HOST}/tag/walks/")
    assert [(d.is_copy, d.link, d.title, d.text[-16:]) for d in documents] == [
        (True, f"{HOST}/2020/story-{n}/", f"Story {n}", "And then the […]") for n in (1, 2, 3)
    ]


def test_a_talk_page_is_cut_at_its_signatures():
    signed = [
        f'<p>{text} --<a href="/wiki/Benutzer:Wiki_{n}">Wiki_{n}</a> (<a href="/wiki/Benutzer_Diskussion:Wiki_{n}">Diskussion</a>) 09:1{n}, {n + 1}. Jan. 2012 (CET)</p>'
        for n, text in enumerate(SWISS)
    ]
    documents = cut(f"<html lang=de><main><h2>Quelle</h2>{''.join(signed)}</main>")
    assert [(d.kind, d.title, d.author, d.published, d.text) for d in documents] == [
        ("comment", "Quelle", f"Wiki_{n}", f"2012-01-0{n + 1}T09:1{n}+01:00", text)
        for n, text in enumerate(SWISS)
    ]


@pytest.mark.parametrize(
    ("head", "field", "value"),
    [
        ('<meta property=og:title content="Eine Reise | Tagblatt"><meta property=og:site_name content=Tagblatt>', "title", "Eine Reise"),
        (json_ld(headline="Bern - Paris in vier Stunden"), "title", "Bern - Paris in vier Stunden"),
        (json_ld(author={"givenName": "Kurt", "familyName": "Tucholsky"}), "author", "Kurt Tucholsky"),
        ('<meta name=author content="Von Erika Mann und Klaus Mann">', "author", "Erika Mann; Klaus Mann"),
        ('<meta property=article:author content="https://social.example/me">', "author", None),
        ('<meta name=date content="2020-06-30T12:00:03Z">', "published", None),
        ('<meta name=date content="2020-06-30T14:00:03">', "published", None),
        (json_ld(dateModified="2019-01-01"), "published", None),
        (json_ld(datePublished="0001-01-01T00:00:00Z"), "published", None),
        (json_ld(datePublished="2019-05"), "published", "2019-05"),
        ("<link rel=license href=/terms>", "licence", f"{HOST}/terms"),
        ('<script type="application/ld+json">{"@type": 5, broken</script>', "author", None),
    ],
)  # fmt: skip
def test_an_article_has_what_its_page_states_and_no_more(head, field, value):
    (article,) = cut(html(body=f"<article>{ARTICLE}</article>", head=head))
    assert getattr(article, field) == value


@pytest.mark.parametrize(
    ("language", "text", "value"),
    [
        ("en", "Posted Tue Mar 05, 2019 3:07 pm", "2019-03-05T15:07"),
        ("fr", "le 1er février 2018 à 9h30", "2018-02-01T09:30"),
        ("de-AT", "7. Jänner 2011", "2011-01-07"),
        ("ru", "5 мая 2017, 10:15", "2017-05-05T10:15"),
        ("ja", "2016年3月9日 18:00", "2016-03-09T18:00"),
        ("en-US", "03/04/2019", "2019-03-04"),
        ("en-GB", "03/04/2019", "2019-04-03"),
        ("en", "03/04/2019", None),
        ("en", "2 years ago", "2018"),
        ("es", "hace 3 días", "2020-06-27"),
        ("en", "Dec 24", "2019-12-24"),
        ("en", "5 May 2031", None),
        ("ar", "١٢ مارس ٢٠٢٠", "2020-03-12"),
        ("en", "Mon Jan 6 10:15:00 CET 2014", "2014-01-06T10:15:00+01:00"),
        ("en", "8 Mar 2011 16:11:00 +0200", "2011-03-08T16:11:00+02:00"),
        ("fa", "۱ فروردین ۱۳۹۸", "2019-03-21"),
        ("ar", "1 رمضان 1440", "2019-05-06"),
        ("th", "14 มีนาคม 2562", "2019-03-14"),
        ("ja", "令和元年10月16日", "2019-10-16"),
        ("sr-Latn", "12. avgust 2019", "2019-08-12"),
        ("zh", "3天前", "2020-06-27"),
        ("tl", "5 Mayo 2019", "2019-05-05"),
        ("en", "3 years, 2 months ago", "2017-04"),
    ],
)
def test_a_written_date_is_as_exact_as_its_text(language, text, value):
    assert DateReader(language, NOW).find(text).value == value


def test_a_tooltip_beats_a_relative_date(fresh):
    box = '<div class=post id=p{0}><p class=by><b class=author>user_{0}</b> <a href="/log" title="See the log at 2004-01-1{0} 10:08">16 years ago</a></p><div class=content>{1}</div></div>'
    documents = cut("".join(box.format(n, " ".join(fresh())) for n in (1, 2, 3)))
    assert [each.published for each in documents] == [f"2004-01-1{n}T10:08" for n in (1, 2, 3)]


def test_a_byline_among_the_text_is_no_sentence_and_an_update_is_no_date():
    (article,) = cut(
        html(body=f"<article><p>Erstellt von Otter am 3. März 2019</p>{ARTICLE}</article>")
    )
    assert (article.author, article.published, "Erstellt" in article.text) == (
        "Otter",
        "2019-03-03",
        False,
    )
    (article,) = cut(
        html(
            body=f'<article><p>Updated <time datetime="2019-03-03">3 March</time></p>{ARTICLE}</article>'
        )
    )
    assert article.published is None


def test_a_marked_byline_beats_the_themes_maker_in_a_meta_tag():
    body = f'<article><p>By <a class=author rel=author href="/by/otter">otter</a></p>{ARTICLE}</article>'
    assert (
        cut(html(body=body, head='<meta name=author content="Theme Works">'))[0].author == "otter"
    )


def test_a_title_loses_the_site_and_its_section():
    assert (
        cut(html(body=ARTICLE, title="Blatt NEWS | Ausland | Eine Reise"))[0].title == "Eine Reise"
    )


@given(st.text("0123456789 .:/-,TZ+MayJunago", max_size=30), st.sampled_from(["", "en", "de", "x"]))
def test_whatever_is_read_as_a_date_is_iso_8601(text, language):
    written = DateReader(language, NOW).find(text)
    for value in filter(None, [written and written.value, machine_date(text)]):
        assert checked(Document("", published=value), str).published == value


@pytest.mark.parametrize(
    "urls",
    [
        ["/viewtopic.php?f=2&t=9", "/viewtopic.php?t=9&start=15", "/viewtopic.php?t=9&p=77#p77"],
        ["/threads/walks.9/", "/threads/walks.9/page-2", "/threads/walks.9/post-77"],
        ["/2020/walks/", "/2020/walks/comment-page-2/", "/2020/walks/?replytocom=5"],
        ["/index.php?topic=9.0", "/index.php?topic=9.15", "/index.php?topic=9.msg77"],
    ],
)
def test_the_pages_of_a_thread_share_it_and_no_other_does(urls):
    threads = {place_of(HOST + url).thread for url in urls}
    other = place_of(HOST + urls[0].replace("9", "8").replace("2020", "2021")).thread
    assert (len(threads), other in threads) == (1, False)


@pytest.mark.parametrize(
    "wrapper",
    [
        "<div class=js-selectToQuote>{}</div>",
        "<div class=quotable>{}</div>",
        "<blockquote>{}</blockquote>",
    ],
)
def test_what_wraps_every_post_is_no_quotation(fresh, wrapper):
    posts = [Post(n, f"user_{n}", n, " ".join(fresh())) for n in (1, 2, 3)]
    page = thread_page(posts)
    for post in posts:
        page = page.replace(f"<p>{post.text}</p>", wrapper.format(f"<p>{post.text}</p>"))
    assert [(d.text, d.quoted) for d in cut(page)] == [(post.text, []) for post in posts]


@pytest.mark.parametrize(
    ("markup", "own", "quoted"),
    [
        (f"<div class=citation><p>{GERMAN[0]}</p></div>", "", [GERMAN[0]]),
        ("<p>Sent from my phone using an app</p>", "", []),
        ("<p>Sent from my office, the parcel took weeks.</p>", "\nSent from my office, the parcel took weeks.", []),
        ("<p>Last edited photos are on my desk and go out tomorrow.</p>", "\nLast edited photos are on my desk and go out tomorrow.", []),
    ],
)  # fmt: skip
def test_only_what_the_site_or_others_wrote_leaves_a_post(fresh, markup, own, quoted):
    posts = [Post(n, f"user_{n}", n, " ".join(fresh())) for n in (1, 2, 3)]
    page = html(body="".join(post_markup(p, edited=markup * (p.number == 2)) for p in posts))
    assert (cut(page)[1].text, cut(page)[1].quoted) == (posts[1].text + own, quoted)


def test_an_unsigned_comment_is_not_given_to_the_one_who_answers_it():
    reply = f'<dl><dd>{SWISS[1]} <a href="/wiki/User:Cy">Cy</a> 09:10, 1 May 2012 (UTC)</dd></dl>'
    assert [d.text for d in cut(f"<html lang=en><p>{SWISS[0]}</p>{reply}") if d.author] == [
        SWISS[1]
    ]
