"""Layouts: those of the known programs, and a user's own."""

import gc
import json
import re
from datetime import UTC, datetime
from pathlib import Path

import pytest
from engine_pages import BLOGS, FORUMS, MAIL_ARCHIVES
from forum import HOST, archive
from hypothesis import given
from hypothesis import strategies as st
from scrapy.http import HtmlResponse
from selectolax.lexbor import LexborHTMLParser
from support import GERMAN

from corpusmith.errors import CorpusError
from corpusmith.extraction.documents.cutting import text_of
from corpusmith.extraction.html.parsed import ParsedPage
from corpusmith.extraction.html.selectors import may_match, names_in
from corpusmith.extraction.layouts.files import load_layouts, read_layout
from corpusmith.values.layouts import SiteKnowledge, Votes

NOW = datetime(2020, 6, 30, 12, tzinfo=UTC)
ENGINES = Path(__file__).parents[2] / "extractors/engines"


def read(body, path="/walks/", site=None):
    markup = f"<html lang=en><title>Walks</title>{body}</html>"
    parsed = ParsedPage(HtmlResponse(HOST + path, body=markup.encode(), encoding="utf-8"))
    parsed.layouts, parsed.site = load_layouts(None), site or SiteKnowledge()
    return text_of(parsed, NOW).documents, parsed.findings


def filled(markup, **values):
    return re.sub(r"(?<![A-Z])(?:NAME|DAY|TIME|TEXT|QUOTE|POSTS|ARTICLE|N(?![A-Za-z]))", lambda m: str(values[m[0]]), markup)  # fmt: skip


def page_of(engine, posts, article=""):
    boxes = (
        filled(engine.post, N=number, NAME=name, DAY=day, TIME="10:00", TEXT=text, QUOTE=GERMAN[0])
        for number, name, day, text in posts
    )
    return filled(engine.page, POSTS="".join(boxes), ARTICLE=article)


def facts(documents):
    return [(d.id, d.author, d.published and d.published[:10], d.text) for d in documents]


@pytest.fixture
def posts(fresh):
    return [(101, "otter", "2019-03-13", " ".join(fresh())), (102, "mole_3", "2019-03-14", "Yes.")]


def test_every_shipped_layout_has_a_page_here_and_a_row_in_the_manual():
    assert {path.stem for path in ENGINES.iterdir()} == {*FORUMS, *BLOGS, *MAIL_ARCHIVES}
    manual = (ENGINES.parents[1] / "docs/layouts.md").read_text(encoding="utf-8")
    assert [path.name for path in ENGINES.iterdir() if f"`{path.stem}`" not in manual] == []


@pytest.mark.parametrize("count", [1, 2])
@pytest.mark.parametrize("name", FORUMS)
def test_a_known_forum_gives_its_posts_and_its_thread(name, count, posts):
    engine = FORUMS[name]
    documents, findings = read(page_of(engine, posts[:count]), engine.url)
    assert (findings.layout, findings.kind) == (
        read_layout(f"{ENGINES}/{name}.toml").name,
        "thread",
    )
    assert facts(documents) == posts[:count]
    assert {(d.kind, *(text.lstrip("> ") for text in d.quoted)) for d in documents} == {("post", GERMAN[0])}  # fmt: skip
    assert (findings.thread_id and findings.thread_id.split()[-1]) == engine.thread


@pytest.mark.parametrize("name", BLOGS)
def test_a_known_blog_gives_its_article_and_its_comments(name, posts, fresh):
    engine, [text] = BLOGS[name], fresh(1)
    (article, *comments), findings = read(page_of(engine, posts, text), engine.url)
    assert (findings.layout, findings.kind) == (
        read_layout(f"{ENGINES}/{name}.toml").name,
        "article",
    )
    assert (article.title, article.author, article.published[:10]) == (
        "Walks",
        "stoat",
        "2019-03-01",
    )
    assert article.text.removeprefix("Walks\n") == text
    assert [each[1:] for each in facts(comments)] == [post[1:] for post in posts if engine.post]


@pytest.mark.parametrize("name", MAIL_ARCHIVES)
def test_a_known_mail_archive_gives_its_mail_and_the_one_before(name):
    typed = f"&gt; {GERMAN[0]}\n\n{GERMAN[1]}\n\n-- \nJunk"
    [mail], findings = read(filled(MAIL_ARCHIVES[name], NAME="Mole Hill", TEXT=typed), "/2.html")
    assert (mail.author, mail.published) == ("Mole Hill", "2019-03-13T10:08:00+01:00")
    assert (mail.text, mail.quoted, findings.thread_pages) == (GERMAN[1], [GERMAN[0]], [f"{HOST}/1.html"])  # fmt: skip
    assert findings.layout.lower() == name


def test_a_thread_has_one_id_in_every_spelling_and_another_in_another_forum(posts):
    paths = ["/threads/walks.7/", "/index.php?threads/7/page-2", "/chess/threads/walks.7/"]
    first, second, other = (read(page_of(FORUMS["xenforo2"], posts), p)[1].thread_id for p in paths)
    assert first == second != other


def test_a_known_listing_gives_links_and_no_text():
    rows = '<ul class="topiclist forums"><li><a class=forumtitle href="viewforum.php?f=2">Outdoors</a><p>All about walking in the hills.<li><a class=topictitle href="viewtopic.php?t=7">Walks</a></ul><div class=pagination><li class=next><a href="?start=25">Next</a></div>'
    documents, findings = read(f"<body id=phpbb>{rows}", "/")
    assert (documents, findings.kind, findings.next_page) == ([], "listing", f"{HOST}/?start=25")
    assert list(findings.thread_links) == [f"{HOST}/viewtopic.php?t=7"]
    assert findings.list_links == [f"{HOST}/viewforum.php?f=2"]


def test_a_blogger_listing_gives_each_post_once_with_the_heading_of_its_day(fresh):
    texts = fresh(3)
    first, second, third = (
        f'<div class=post-outer><h3 class=post-title><a href="/{n}.html">Walk {n}</a></h3><div class=post-body>{text}</div></div>'
        for n, text in enumerate(texts)
    )
    days = f"<div class=date-outer><h2 class=date-header>2 March 2019</h2>{first}</div><div class=date-outer>{second}{third}</div>"
    documents, _ = read(f'<div class="widget Blog">{days}</div>', "/")
    assert [document.text for document in documents] == texts
    assert [document.published for document in documents] == ["2019-03-02", None, None]


def test_a_members_history_only_repeats_her_posts(posts):
    post = FORUMS["bbpress"].post.replace("</span></div><div class=reply>", '</span><a class=bbp-reply-permalink href="/topic/7/#post-N">#</a></div><div class=reply>')  # fmt: skip
    history = FORUMS["bbpress"]._replace(page="<div id=bbp-user-wrapper>POSTS</div>", post=post)
    documents, findings = read(page_of(history, posts), "/users/otter/replies/")
    assert (facts(documents), findings.kind) == (posts, "listing")
    assert [document.is_copy for document in documents] == [True, True]


@pytest.mark.parametrize(
    "byline",
    ["<p class=author><strong>DAY</strong></p><b class=nick>NAME</b>", "<b class=nick>NAME</b><p class=when>DAY"],
)  # fmt: skip
def test_the_general_method_takes_a_field_that_a_theme_has_moved(posts, byline):
    post = f"<div class=post id=pN><div class=postbody>{byline}<div class=content>TEXT</div></div></div>"
    documents, findings = read(page_of(FORUMS["phpbb3"]._replace(post=post), posts))
    assert (facts(documents), findings.layout) == (posts, "phpBB 3")


def test_a_theme_without_the_layouts_boxes_is_left_to_the_general_method(posts):
    post = "<div class=entry id=mN><b class=nick>NAME</b> DAY<div class=text>TEXT</div></div>"
    posts[1] = (*posts[1][:3], GERMAN[1])
    documents, findings = read(page_of(FORUMS["phpbb3"]._replace(post=post), posts))
    assert (facts(documents), findings.layout) == (posts, "guessed")


def test_the_order_of_day_and_month_belongs_to_a_layout(posts):
    def page(name, day):
        return page_of(FORUMS[name], [(*post[:2], day, post[3]) for post in posts])

    votes = Votes.load("")
    votes.add(read(page("mybb", "03-23-2019"))[1])
    votes.add(read(page("smf", "23-03-2019"))[1])
    site = Votes.load(votes.dump()).knowledge
    days = [read(page(name, "03-04-2019"), site=site)[0][0].published for name in ("mybb", "smf", "phpbb3")]  # fmt: skip
    assert days == ["2019-03-04T10:00", "2019-04-03T10:00", None]


def test_a_signature_without_markup_is_known_from_the_sites_other_pages(work, fresh):
    texts, [motto] = fresh(3), fresh(1)
    posts = [(101 + n, "otter", f"2019-03-1{n}", f"{text}<br><br>{motto}") for n, text in enumerate(texts)]  # fmt: skip
    lone = page_of(FORUMS["phorum"], posts[:1]).replace("3,7", "3,6")
    archive(work, {"/read.php?3,6": lone})
    archive(work, {"/read.php?3,7": page_of(FORUMS["phorum"], posts[1:])})
    assert work.sentences() == sorted(texts)


OWN = """name = "Club board"
mark = ".club"

[post]
box = ".note"
text = ".words"
author = "::attr(data-by)"
date = ".stamp::re(written (.+))"
"""
CLUB = "<div class=club><div class=note data-by=otter><span class=stamp>read 2020-01-01, written 2019-03-13</span><div class=words>{}</div></div></div>"


@pytest.mark.parametrize("name", ["club.toml", "engines/club.toml"])
def test_a_users_layout_is_dropped_in_tried_and_used(work, fresh, name):
    [text] = fresh(1)
    work.write(f"own/{name}", "\ufeff" + OWN.replace("\n", "\r\n"))
    work.write("own/settings.toml", "retries = 3")
    options = "--config", work.write("corpus.json", '{"extractors_path": "own"}')
    shown = json.loads(
        work.run("extract", work.write("a.html", CLUB.format(text)), *options).stdout
    )
    assert (shown["layout"], shown["kind"], shown["documents"][0]["author"]) == ("Club board", "thread", "otter")  # fmt: skip
    archive(work, {"/7": CLUB.format(text)}, options=options)
    [row] = work.rows("documents")
    assert (row["author"], row["published"], row["text"]) == ("otter", "2019-03-13", text)
    assert "Read by: Club board (1)" in work.run("audit").stdout


def test_a_users_layout_replaces_the_shipped_one_of_its_name_and_outlasts_the_switch(tmp_path):
    (tmp_path / "smf.toml").write_text(OWN)
    names = [layout.name for layout in load_layouts(tmp_path)]
    assert (names[0], "Simple Machines Forum" in names, "MyBB" in names) == (
        "Club board",
        False,
        True,
    )
    assert [layout.name for layout in load_layouts(tmp_path, shipped=False)] == ["Club board"]


def test_the_shipped_layouts_can_be_turned_off(work, posts):
    archive(work, {"/7": page_of(FORUMS["mybb"], posts)}, options=("-s", "CORPUS_LAYOUTS=False"))
    assert "by the general method" in work.run("explain", f"{HOST}/7").stdout


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('".note"', '".note >"', "line 5: box has '.note >', which is not a CSS selector"),
        ("author =", "autor =", "line 7: there is no key 'autor'. Did you mean"),
        ('".words"', "“.words”", "line 6: this is not TOML"),
        ('".words"', "7", "line 6: text must be a selector"),
        ('".words"', '".words::attr(id)"', "line 6: text takes whole elements"),
        ("(.+))", "(.+)))", "line 8: date has a bad pattern"),
        ('mark = ".club"', "", "line 1: it needs a mark"),
        ("[post]", "[posts]", "line 4: there is no key 'posts'"),
        ("[post]", "[teaser]", "line 4: [teaser] needs a link"),
        ("[post]", "", "line 5: box must stand in a table such as [post]"),
        ("[post]", "[post]\nnext_page = 'a'", "line 5: next_page must stand above the first table"),
        ("[post]", "thread_id = 't=7'\n[post]", "line 4: thread_id must have a group"),
    ],
)
def test_a_faulty_layout_is_refused_with_its_line_and_cause(tmp_path, old, new, message):
    (path := tmp_path / "club.toml").write_text(OWN.replace(old, new), encoding="utf-8")
    with pytest.raises(CorpusError, match=re.escape(f"{path}, {message}")):
        read_layout(str(path))


def test_a_faulty_layout_stops_a_crawl_before_any_request(work, site):
    work.write("own/engines/club.toml", OWN.replace("box", "bocks"))
    config = work.write("corpus.json", '{"extractors_path": "own"}')
    assert "club.toml, line 5" in work.refuses("crawl", site.url, "--config", config)
    assert site.asked() == []


_NAMES = st.sampled_from(["a", "b-c", "D", "e_1"])
_STEP = st.builds("{}{}{}".format, st.sampled_from(["", "p", "div"]), st.sampled_from(".#"), _NAMES)
_SELECTOR = st.builds(str.format, st.sampled_from(["{}", "{} {}", "{}, {}", "{}:not({})", ":is({}, {})"]), _STEP, _STEP)  # fmt: skip
_ELEMENT = st.builds("<{} {}={}>".format, st.sampled_from(["p", "div"]), st.sampled_from(["class", "ID", "id "]), st.builds(str.format, st.sampled_from(["{}", "'{}'", '"x {}"']), _NAMES))  # fmt: skip


@given(_SELECTOR, st.lists(_ELEMENT, max_size=5).map("".join))
def test_the_quick_test_for_a_selector_never_misses_a_match(css, markup):
    assert may_match(css, names_in(markup)) or not LexborHTMLParser(markup).css(css)


def test_a_page_is_freed_without_the_garbage_collector():
    """A cycle would keep each DOM in memory until the next collection."""
    markup = f"<div class=post><b>wren</b> <i>03/04/2020</i><p>{GERMAN[0]}</p></div>" * 3
    gc.collect()
    gc.disable()
    try:
        read(markup)
        assert not any(isinstance(thing, ParsedPage) for thing in gc.get_objects())
    finally:
        gc.enable()


@pytest.mark.parametrize("comment", ["", GERMAN[1]])
def test_an_article_that_a_layout_explains_needs_no_classifier(comment):
    markup = (
        "<meta name=generator content=WordPress><body class=single-post><div class='hentry post'>"
        "<span class=author><i class=fn>Wren</i></span><time class=published>3 May 2020</time>"
        f"<div class=entry-content><p>{GERMAN[0]}</div></div>"
        f"<div id=comments><h3>Thoughts on this walk</h3><p>{comment}</div>"
    )
    parsed = ParsedPage(HtmlResponse(f"{HOST}/walks/", body=markup.encode(), encoding="utf-8"))
    parsed.layouts = load_layouts(None)
    article, *comments = text_of(parsed, NOW).documents
    assert (article.text, article.author, article.published) == (GERMAN[0], "Wren", "2020-05-03")
    assert [document.text for document in comments] == ([comment] if comment else [])
    assert ("main" in vars(parsed)) == bool(comment)
