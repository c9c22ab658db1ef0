"""An article's author, day and prose on sites that no layout knows."""

from datetime import UTC, datetime

import pytest
from forum import HOST, Post, archive, thread_page
from scrapy.http import HtmlResponse
from support import GERMAN, html

from corpusmith.extraction.documents.cutting import text_of
from corpusmith.extraction.documents.written_dates import DateReader
from corpusmith.extraction.html.parsed import ParsedPage
from corpusmith.text.rules import RuleFilter

NOW = datetime(2026, 6, 30, 12, tzinfo=UTC)
PROSE = "".join(f"<p>{text}</p>" for text in GERMAN)


def cut(markup, path="/walks/"):
    response = HtmlResponse(HOST + path, body=markup.encode(), encoding="utf-8")
    return text_of(ParsedPage(response), NOW).documents


def article(byline="", head="", path="/walks/", beside=""):
    body = f"{beside}<article><h1>Walks</h1>{byline}{PROSE}</article>"
    [found] = cut(f"<html lang=en><title>Walks</title>{head}<body>{body}", path)
    return found


@pytest.mark.parametrize(
    "byline",
    [
        '<span class=author><span class=screen-reader-text>Autor</span>Mole Hill</span>',
        "<span class=entry-author>av Mole Hill</span>",
        "<span class=byline>napsal Mole Hill</span>",
        "<span class=author>by Mole Hill 1 year ago</span>",
        "<p>Posted on 3 March 2019 by Mole Hill</p>",
        '<p class=author-category>in Outdoors</p><div class=author><span class=avatar>M</span><a rel=author>Mole Hill</a></div>',
    ],
)  # fmt: skip
def test_an_author_is_the_name_alone(byline):
    assert article(byline).author == "Mole Hill"


def test_a_byline_beats_the_sites_name_and_a_templates_leftover_is_no_name():
    head = "<meta name=author content=Burrow><meta property=og:site_name content=Burrow>"
    facts = "<div class=sidebar><ul><li>author: <a>mole.hill</a></ul></div>"
    assert (article(head=head, beside=facts).author, article(head=head).author) == ("mole.hill", "Burrow")  # fmt: skip
    assert article(head='<meta name=author content="map[name:Mole Hill]">').author is None
    assert article("<p>Photo by Mole Hill</p>").author is None


@pytest.mark.parametrize(
    ("byline", "path", "day"),
    [
        ("", "/2019/03/04/walks/", "2019-03-04"),
        ("", "/2019/03/walks.html", "2019-03"),
        ("", "/2019/03/page/2/", None),
        ("", "/2031/03/04/walks/", None),
        ("<span>04.03.2019, 21:58</span>", "/walks/", "2019-03-04T21:58"),
        ('<div><span title="2019-03-04 00:00:00 +0000 UTC">long ago</span></div>', "/walks/", "2019-03-04T00:00:00Z"),
        ("<p><time>4 March 2019</time><time>5 May 2020</time></p>", "/walks/", "2019-03-04"),
        ("<p><time>04.03.19</time><time>20.05.20</time></p>", "/walks/", "2019-03-04"),
        ("<p>The war had ended on 8 May 1985 already.</p>", "/walks/", None),
    ],
)  # fmt: skip
def test_an_articles_day_comes_from_its_byline_or_its_address(byline, path, day):
    assert article(byline, path=path).published == day


@pytest.mark.parametrize(
    ("language", "text", "value"),
    [
        ("ar", "12 تشرين الأول 2020", "2020-10-12"),
        ("ar", "3 آذار 2020", "2020-03-03"),
        ("fa", "۱۴۰۲/۰۵/۱۲ ق.ظ ۱۰:۱۵", "2023-08-03T10:15"),
        ("fa", "۱۴۰۲/۰۵/۱۲ ۱۰:۱۵ ب.ظ", "2023-08-03T22:15"),
        ("eu", "2025(e)ko uztailaren 20a", "2025-07-20"),
        ("en", "Sun, 05/07/2015", "2015-07-05"),
        ("en", "Thu, 05/07/2015", "2015-05-07"),
    ],
)
def test_dates_are_read_in_more_spellings(language, text, value):
    assert DateReader(language, NOW).find(text).value == value


def test_a_short_article_is_not_replaced_by_its_sidebar_or_joined_by_a_banner():
    body = f"<p>This blog is no longer kept up.</p><h1>Walks</h1><div class=post-content><p>Back soon.</div><div><h3>About me</h3>{PROSE}</div>"
    [found] = cut(f"<title>Walks</title>{body}")
    assert found.text.removeprefix("Walks\n") == "Back soon."


def test_a_teaser_under_a_link_without_a_label_is_a_copy_and_gives_no_cut_sentence(fresh):
    item = '<article class=entry><h2>Walk {0}</h2><p>{1} And then we</p><footer>3 May 2019</footer><a href="/walk-{0}/"></a></article>'
    documents = cut("".join(item.format(name, fresh(1)[0]) for name in ("up", "down")), "/tags/a/")
    assert [(d.is_copy, d.link, d.text[-15:]) for d in documents] == [
        (True, f"{HOST}/walk-{name}/", "And then we […]") for name in ("up", "down")
    ]


def test_two_dashes_do_not_end_a_post_and_a_short_question_keeps_its_author(fresh):
    posts = [
        Post(n, f"user_{n}", n + 1, f"{fresh(1)[0]}<p>--<p>{GERMAN[n - 1]}") for n in (1, 2, 3)
    ]
    question = '<section><p>by <a rel=author>stoat</a>, <time datetime="2019-03-01">then</time><p>Which way is it?</section>'
    first, *answers = cut(thread_page(posts).replace("</h1>", f"</h1>{question}"))
    assert (first.author, first.text.endswith("Which way is it?")) == ("stoat", True)
    assert [answer.text.split("\n")[-1] for answer in answers] == GERMAN[:3]


def test_comments_without_dates_keep_their_authors(fresh):
    said = [(name, fresh(1)[0]) for name in ("otter", "vole")]
    boxes = "".join(f"<div class=comment><b class=author>{a}</b><div class=text><p>{b}</div></div>" for a, b in said)  # fmt: skip
    _, *comments = cut(f"<title>Walks</title><h1>Walks</h1>{PROSE}<div id=comments>{boxes}</div>")
    assert [(comment.author, comment.text) for comment in comments] == said


HEADING, LISTING = "Why we walk in the rain", "Print the names of all the walks"
MARKED = f"<h2>{HEADING}</h2><h2>Is it far from here?</h2><pre><code>{LISTING}</code></pre><pre>We set off at dawn and came home late.</pre>"


def test_headings_and_code_stay_in_the_text_and_give_no_sentences(work, fresh):
    archive(work, {"/walks/": html(prose := fresh(4), body=MARKED)})
    rules = {row["text"]: row["rule"] for row in work.rows("rejected")}
    assert (rules[HEADING], rules[LISTING]) == ("heading", "code")
    assert set(work.sentences()) == {*prose, "Is it far from here?", "We set off at dawn and came home late."}  # fmt: skip
    assert f"{HEADING}\nIs it far from here?\n{LISTING}" in work.rows("documents")[0]["text"]
    work.run("rebuild", "-s", 'CORPUS_SENTENCE_RULES={"heading": null, "code": null}')
    assert {HEADING, LISTING} < set(work.sentences())


def test_the_code_rule_spares_chinese_prose_that_names_a_function():
    fault = RuleFilter().fault
    assert fault("这个程序在启动的时候会先调用 main() 函数来读取配置文件。") is None
    assert fault('if (名字 == "张三") { 打印你好这个世界(); }') == "code"


def test_a_title_names_no_author_and_the_day_of_a_copy_is_no_date():
    [found] = cut(f"<html lang=en><title>Walks by the Sea</title><h1>Walks By The Sea</h1><p>Archived on 15 May 2025</p>{PROSE}")  # fmt: skip
    assert (found.author, found.published) == (None, None)


def undated(rows):
    boxes = "".join(f"<div class=row><div class=user_name>{name}</div><div class=content>{text}</div></div>" for name, text in rows)  # fmt: skip
    return cut(f"<html lang=de><title>Walks</title><h1>Walks</h1>{boxes}")


def test_posts_without_dates_are_cut_by_their_names(fresh):
    posts = [(name, " ".join(fresh(3))) for name in ("otter", "mole", "stoat", "otter")]
    assert [(post.author, post.text) for post in undated(posts)] == posts


def test_a_list_of_threads_is_no_thread(fresh):
    rows = [(name, f'<a href="/{name}">{fresh(1)[0]}</a> {fresh(1)[0]}') for name in ("otter", "mole", "stoat", "vole")]  # fmt: skip
    assert [document for document in undated(rows) if document.kind == "post"] == []
