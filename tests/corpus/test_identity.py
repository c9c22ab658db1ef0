"""Which posts are one, which pages are one thread, and whose a sentence is."""

import json
from contextlib import closing
from itertools import permutations

import pytest
from committing import exports, replay
from forum import HOST, Post, archive, thread_page
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support import FAST, english, html

from corpusmith.corpus.edit.editing import edited
from corpusmith.exports.rows import TABLES
from corpusmith.exports.selection import Selection
from corpusmith.stores.locations import open_store
from corpusmith.stores.rows import VersionRow
from corpusmith.values.paragraphs import NO_DOCUMENT, Paragraph, after_edit

TOPIC = f"{HOST}/topic/walks-7/"


def plain_post(author, when, text, number=None):
    named = "" if number is None else f' id="p{number}"'
    return f'<div class=post{named}><p class=by><a class=username href="/u/{author}">{author}</a> <time datetime="{when}">{when}</time></p><div class=content><p>{text}</p></div></div>'


def plain_thread(posts, title="Walks", pager=()):
    links = " ".join(f'<a href="{href}">{label}</a>' for label, href in pager)
    return f"<html lang=en><title>{title}</title><h1>{title}</h1>{''.join(posts)}<nav>{links}</nav></html>"


@pytest.fixture
def talk(fresh):
    def posts(authors, first=None, day=2):
        return [
            plain_post(name, f"2018-06-0{day}T1{n}:00", " ".join(fresh()), first and first + n)
            for n, name in enumerate(authors.split())
        ]

    return posts


@pytest.fixture
def in_any_order(tmp_path):
    """The exports of some (URL, HTML), which are captured a year apart."""

    def replayed(*pages):
        captures = [(url, f"202{n}-01-01", markup) for n, (url, markup) in enumerate(pages)]
        results = []
        for order in permutations(captures):
            name = f"{len(list(tmp_path.glob('*.db')))}.db"
            with closing(open_store(str(tmp_path / name), create=True)) as store:
                for batch in ([each] for each in order) if results else [order]:
                    replay(store, batch)
                results.append(exports(store))
        assert all(result == results[0] for result in results)
        return results[0]

    return replayed


def threads(result):
    return len({row["thread"] for row in result["documents"]})


@pytest.mark.parametrize("when", ["2018-06-02", "2018-06-02T10:00"])
def test_ids_that_start_anew_on_each_page_name_other_posts(in_any_order, fresh, when):
    def page():
        return plain_thread(
            [plain_post(f"user_{n}", when, " ".join(fresh()), n) for n in (1, 2, 3)]
        )

    result = in_any_order((TOPIC, page()), (f"{TOPIC}?page=2", page()))
    assert (len(result["documents"]), len(result["sentences"]), threads(result)) == (6, 12, 1)


def test_a_counted_post_that_moves_up_does_not_replace_the_deleted_one(in_any_order, fresh):
    posts = [(f"user_{n % 2}", f"2018-06-02T1{n}:00", " ".join(fresh())) for n in range(5)]
    before, after = (
        plain_thread([plain_post(*post, n) for n, post in enumerate(own, 1)])
        for own in (posts, posts[:1] + posts[3:])
    )
    result = in_any_order((TOPIC, before), (TOPIC, after))
    assert sorted(row["text"] for row in result["documents"]) == sorted(post[2] for post in posts)


def test_two_guests_in_one_minute_are_two_and_an_edit_without_an_id_is_one(
    in_any_order, talk, fresh
):
    guests = [plain_post("Guest", "2018-06-02T15:30", " ".join(fresh())) for _ in range(3)]
    first, second = talk("otter_1 heron_2 vole_5"), talk("newt_8 otter_1 vole_5", day=3)
    result = in_any_order(
        (TOPIC, plain_thread([*first, guests[0]])),
        (f"{TOPIC}?page=2", plain_thread([guests[1], *second])),
        (TOPIC, plain_thread([*first, guests[2]])),
    )
    texts = [row["text"] for row in result["documents"] if row["author"] == "Guest"]
    assert [any(text in post for text in texts) for post in guests] == [False, True, True]


@pytest.mark.parametrize("first", [None, 5, 52_000])
def test_a_renamed_member_keeps_their_posts(in_any_order, talk, first):
    page = plain_thread(talk("mole_3 heron_2 vole_5 newt_8", first))
    result = in_any_order((TOPIC, page), (TOPIC, page.replace("mole_3", "gardener_9")))
    authors = sorted(row["author"] for row in result["documents"])
    assert authors == ["gardener_9", "heron_2", "newt_8", "vole_5"]


def test_a_post_that_was_taken_for_an_article_is_one_document(in_any_order, fresh, talk):
    own = " ".join(fresh(3))
    whole = plain_thread(
        [plain_post("mole_3", "2018-06-01T09:00", own, 700), *talk("a_1 b_2", 701)]
    )
    result = in_any_order((TOPIC, html([own])), (TOPIC, html([own])), (TOPIC, whole))
    assert sorted(row["author"] for row in result["documents"]) == ["a_1", "b_2", "mole_3"]
    assert {row["occurrences"] for row in result["sentences"]} == {1}


def test_a_page_that_was_one_article_of_many_posts_loses_none_of_them(in_any_order, fresh, talk):
    own, deleted = " ".join(fresh(3)), fresh(8)
    whole = plain_thread(
        [plain_post("mole_3", "2018-06-01T09:00", own, 700), *talk("a_1 b_2", 701)]
    )
    result = in_any_order((TOPIC, html([own, *deleted])), (TOPIC, whole))
    assert set(deleted) < {row["text"] for row in result["sentences"]}


def test_an_archive_view_is_the_same_thread_and_no_home(in_any_order, fresh):
    posts = [(f"user_{n}", f"2018-06-02T1{n}:00", " ".join(fresh())) for n in range(5)]
    result = in_any_order(
        (f"{HOST}/showthread.php?tid=5", plain_thread(plain_post(*p, n) for n, p in enumerate(posts[:4], 40))),
        (f"{HOST}/archive/index.php?thread-5.html", plain_thread((plain_post(*p) for p in posts), "Forum - Walks")),
    )  # fmt: skip
    assert (len(result["documents"]), threads(result)) == (5, 1)
    assert sum("showthread" in row["url"] for row in result["documents"]) == 4


def test_a_list_of_recent_posts_joins_no_threads(in_any_order, talk):
    one, other = talk("a_1 b_2 c_3 d_4", 100), talk("a_1 b_2 c_3 d_4", 200, day=3)
    result = in_any_order(
        (f"{HOST}/t/41", plain_thread(one, "Walks")),
        (f"{HOST}/t/42", plain_thread(other, "Boats")),
        (f"{HOST}/latest", plain_thread([other[0], *one[:3]], "Latest")),
    )
    assert len(result["documents"]) == 8
    assert not {row["thread"] for row in result["documents"] if "41" in row["url"]} & {
        row["thread"] for row in result["documents"] if "42" in row["url"]
    }


@pytest.mark.slow
@pytest.mark.parametrize(
    "paths",
    [
        ["/visa?amne=12", "/visa?amne=12&sida=2", "/visa?amne=12&sida=3"],
        ["/thread-12-1-1.html", "/thread-12-2-1.html", "/thread-12-3-1.html"],
        ["/walks-t12.html", "/walks-t12-s15.html", "/walks-t12-s30.html"],
        ["/viewtopic.php?id=12", "/viewtopic.php?id=12&p=2", "/viewtopic.php?id=12&p=3"],
    ],
)
def test_a_pager_joins_a_thread_however_its_urls_are_spelt(in_any_order, talk, paths):
    pager = [*enumerate(paths, 1), (13, paths[0].replace("12", "13"))]
    pages = [(HOST + path, plain_thread(talk("a_1 b_2 c_3", 10 * n, n), pager=pager[: 3 * (n == 1)])) for n, path in enumerate(paths, 1)]  # fmt: skip
    result = in_any_order(*pages, (HOST + pager[-1][1], plain_thread(talk("a_1 b_2 c_3", 90))))
    assert (len(result["documents"]), threads(result)) == (12, 2)


@pytest.mark.parametrize(
    "path", ["/p/{}", "/blog2/?p={}", "/2019/?p={}", "/index.php?page={}", "/page/{}", "/seite/{}"]
)
def test_a_number_that_is_all_an_article_has_is_no_page_number(in_any_order, fresh, path):
    assert threads(in_any_order(*((HOST + path.format(n), html(fresh())) for n in (2, 3)))) == 2


def test_a_canonical_link_counts_only_where_the_text_agrees(in_any_order, fresh):
    story, head = fresh(4), f'<link rel=canonical href="{HOST}/news/boats/">'
    result = in_any_order(
        (f"{HOST}/news/boats/", html(story, head=head)),
        (f"{HOST}/amp/4711", html(story[:3], head=head)),
        (f"{HOST}/news/trains/", html(fresh(4), head=head)),
    )
    assert sorted(row["url"] for row in result["documents"]) == [
        f"{HOST}/news/boats/",
        f"{HOST}/news/trains/",
    ]
    assert {row["occurrences"] for row in result["sentences"]} == {1}


@pytest.mark.parametrize("date", ["", "2018-06-02"])
def test_an_article_comes_before_a_comment_that_repeats_it(in_any_order, fresh, talk, date):
    own, head = fresh(6), f'<meta name=author content=editor_1><meta name=date content="{date}">'
    comments = [plain_post("mole_3", "2018-06-02T09:00", own[0], 1), *talk("a_1 b_2", 2)]
    body = f"<section id=comments>{''.join(comments)}</section>"
    result = in_any_order((f"{HOST}/the-ferry/", html(own, body=body, head=head)))
    assert [
        (r["author"], r["occurrences"]) for r in result["sentences"] if r["text"] == own[0]
    ] == [("editor_1", 2)]


def test_an_opt_out_reaches_the_copies_of_its_page(in_any_order, fresh):
    stories = {n: " ".join(fresh(3)) for n in (1, 2, 3)}
    items = "".join(
        f'<article class=post id=post-{n}><h2><a href="/notes/walk-{n}/">Walk {n}</a></h2><time datetime="2018-06-0{n}">x</time><div class=content><p>{text}</p></div></article>'
        for n, text in stories.items()
    )
    result = in_any_order(
        (f"{HOST}/tag/walks/", html(body=items)),
        (
            f"{HOST}/amp/2",
            html([stories[2]], head=f'<link rel=canonical href="{HOST}/notes/walk-2/">'),
        ),
        (f"{HOST}/notes/walk-2/", html([stories[2]], head="<meta name=tdm-reservation content=1>")),
    )
    assert [text in str(result) for text in stories.values()] == [True, False, True]


def test_the_rows_of_a_dataset_are_documents_and_a_long_file_is_one_thread(work, fresh):
    urls = [f"{TOPIC}#reply1", f"{TOPIC}#reply2", TOPIC, TOPIC]
    rows = "".join(json.dumps({"url": url, "text": " ".join(fresh())}) + "\n" for url in urls)
    work.replay(work.write("rows.jsonl", rows), work.write("long.txt", f"{fresh(1)[0]}\n\n" * 8000))
    documents = work.rows("documents")
    assert sorted(row["link"] or "" for row in documents if row["url"] == TOPIC) == [
        "",
        "",
        *urls[:2],
    ]
    parts = [row for row in documents if "long.txt" in row["url"]]
    assert (len(parts) > 1, len({row["thread"] for row in parts})) == (True, 1)


def test_filters_go_by_every_document_that_has_a_sentence(work, fresh):
    [same] = fresh(1)
    for host, year, day in (("a", 2020, 1), ("b", 2021, 5)):
        posts = [
            Post(1, f"{host}_1", day, f"{same} {fresh(1)[0]}"),
            Post(2, "other", day, fresh(1)[0]),
        ]
        archive(work, {f"http://{host}.example/t/7": thread_page(posts)}, f"{year}-01-01")
    for options in (
        "--author b_1",
        "--host b.example",
        "--since 2021",
        "--published-since 2019-03-04",
    ):
        for command in (["export", "sentences"], ["concordance", same[:-1], "-f", "jsonl"]):
            rows = map(json.loads, work.run(*command, *options.split()).stdout.splitlines())
            found = [
                (r["author"], r["crawl_date"][:4])
                for r in rows
                if same[:-1] in (r.get("match"), r.get("text", "")[:-1])
            ]
            assert found == [("b_1", "2021")], (command, options)


def test_a_date_filter_goes_by_the_date_that_is_shown(store, fresh):
    head = '<meta property=article:published_time content="2019-01-01T00:30:00+01:00">'
    replay(store, [(TOPIC, "2020-01-01", html(fresh(), head=head))])

    def count(**filters):
        return len(list(TABLES["documents"].rows(store, Selection(**filters))))

    assert (count(published_since="2019"), count(published_before="2019")) == (1, 0)
    assert count(published_before="2018-12-31T23:45Z") == 1


PIPELINES = """
from corpusmith import TextPipeline

class InWorker(TextPipeline):
    def process_text(self, draft):
        draft.paragraphs = [" ".join(text.split()[:0:-1]) for text in draft.paragraphs if "Hello" not in text]

class OnText:
    def process_item(self, page):
        page.text = page.text.upper().replace("HELLO TO ALL OF YOU HERE.", "")
        return page

class OnParagraphs:
    def process_item(self, page):
        page.paragraphs = [text.upper() for text in page.paragraphs if "Hello" not in text]
        return page
"""


@pytest.mark.parametrize(
    ("name", "order"), [("InWorker", 1150), ("OnText", 1000), ("OnParagraphs", 1150)]
)
def test_a_pipeline_that_rewrites_and_drops_paragraphs_keeps_the_authors(work, fresh, name, order):
    work.write("modules/mine.py", PIPELINES)
    texts = [" ".join(fresh()) for _ in range(3)]
    posts = [Post(n, f"user_{n}", n, text + "</p><p>Hello to all of you here." * (n == 1)) for n, text in enumerate(texts, 1)]  # fmt: skip
    options = "-s", f'ITEM_PIPELINES={{"mine.{name}": {order}}}'
    work.replay(work.write("page.html", thread_page(posts)), "--url", TOPIC, *FAST, *options)
    changed = [
        " ".join(text.split()[:0:-1]) if name == "InWorker" else text.upper() for text in texts
    ]
    assert [(row["author"], row["text"]) for row in work.rows("documents")] == [
        (post.author, text) for post, text in zip(posts, changed, strict=True)
    ]


@given(st.lists(st.integers(1, 4), min_size=2, max_size=6), st.data())
def test_an_edit_of_a_whole_page_never_gives_a_paragraph_to_another_document(sizes, data):
    letters = iter("abcdefghijklmnopqrstuvwxyz")
    before = [
        Paragraph(next(letters) * 9, owner) for owner, size in enumerate(sizes) for _ in range(size)
    ]
    fates = [data.draw(st.sampled_from(["kept", "dropped", "rewritten"])) for _ in before]
    left = [(p, fate) for p, fate in zip(before, fates, strict=True) if fate != "dropped"]
    after = after_edit(
        before, [f"«{p.text}»" if fate == "kept" else f"{p.text}2" for p, fate in left]
    )
    for (old, fate), new in zip(left, after, strict=True):
        assert new.document in ([old.document] if fate == "kept" else [old.document, NO_DOCUMENT])


def test_a_daily_thread_with_the_same_opener_is_a_new_thread(in_any_order, fresh):
    opener = " ".join(fresh())

    def chat(day):
        posts = [("moderator", opener), ("user_2", " ".join(fresh())), ("user_3", fresh(1)[0])]
        marked = [plain_post(a, f"2018-06-0{day}", text, n) for n, (a, text) in enumerate(posts, 1)]
        return f"{HOST}/t/daily-chat/4{day}", plain_thread(marked, "Daily chat")

    result = in_any_order(chat(2), chat(3))
    assert (len(result["documents"]), threads(result)) == (6, 2)


@pytest.mark.parametrize("path", ["/groups/12/post/{}", "/de/my-forum/?p={}"])
def test_a_url_is_no_permalink_unless_its_page_has_that_post(in_any_order, talk, path):
    pages = [(HOST + path.format(n), plain_thread(talk("ann bea cla", 1))) for n in (17, 27)]
    result = in_any_order(*pages)
    assert (len(result["documents"]), threads(result)) == (6, 2)


def test_counted_posts_with_days_alone_move_up_without_loss(in_any_order, fresh):
    posts = [(name, f"2018-06-0{n}", " ".join(fresh())) for n, name in enumerate("abbc", 1)]
    before, after = (
        plain_thread([plain_post(f"user_{a}", *rest, n) for n, (a, *rest) in enumerate(own, 1)])
        for own in (posts, posts[:1] + posts[2:])
    )
    result = in_any_order((TOPIC, before), (TOPIC, after))
    assert sorted(row["text"] for row in result["documents"]) == sorted(post[2] for post in posts)


def test_an_opt_out_takes_a_pages_views_and_not_all_that_call_it_canonical(work, fresh):
    own, other, claim = fresh(6), fresh(6), f'<link rel=canonical href="{HOST}/en/">'
    archive(work, {"/en/amp": html(own, head=claim), "/en/story-1": html(other, head=claim)})
    archive(work, {"/en/": html(own, head='<meta name=robots content="noai">')}, "2021-01-01")
    assert work.sentences() == sorted(other)


def test_a_forgotten_list_of_posts_leaves_them_in_their_threads(work, talk):
    one, other = talk("ann bea cla"), talk("dora eva fay", day=3)
    pages = {"/t/one/1": one, "/t/other/2": other, "/recent": [other[2], one[2], other[1]]}
    archive(work, {path: plain_thread(own, path) for path, own in pages.items()})
    work.run("forget", f"{HOST}/recent")
    assert len(work.rows("documents")) == 6


def test_the_amp_page_of_a_forgotten_article_stays_out(work, fresh):
    urls = {f"{HOST}/2018/ferry-{n}": fresh(6) for n in range(6)}
    archive(work, {url: html(own) for url, own in urls.items()})
    work.run("forget", *urls)
    claim = '<link rel=canonical href="{}">'.format
    archive(work, {f"{url}/amp": html(own, head=claim(url)) for url, own in urls.items()})
    assert work.sentences() == []


def test_a_permalink_may_have_the_posts_number_under_any_name(in_any_order, talk):
    posts = [
        post.replace("</time>", f'</time> <a href="?r={n}#p{n}">#</a>')
        for n, post in enumerate(talk("ann bea cla", 110), 110)
    ]
    result = in_any_order(
        (f"{HOST}/topics/109", plain_thread(posts)),
        (f"{HOST}/topics/109?r=111", plain_thread(posts[1:])),
    )
    assert ([row["url"] for row in result["documents"]], threads(result)) == (
        [f"{HOST}/topics/109"] * 3,
        1,
    )


def test_a_page_with_just_the_text_of_a_post_is_that_post(in_any_order, fresh):
    texts = [" ".join(fresh()) for _ in range(3)]
    posts = [plain_post(f"user_{n}", f"2018-06-02T1{n}:00", text) for n, text in enumerate(texts)]
    result = in_any_order((TOPIC, plain_thread(posts)), (f"{HOST}/message/abc", html([texts[1]])))
    assert [row["url"] for row in result["documents"]] == [TOPIC] * 3


URLS = ["/board?f={}&t=5", "/list.php?cat=2&page={}", "/p/{}", "/start?goto=part{}", "/{}/t/7", "/diary/page/{}"]  # fmt: skip


@settings(max_examples=25, suppress_health_check=list(HealthCheck))
@given(st.data())
def test_pages_with_other_titles_and_posts_stay_apart_in_any_order(tmp_path_factory, data):
    url, first = data.draw(st.sampled_from(URLS)), data.draw(st.sampled_from([None, 1, 500, 31001]))
    sentences, pages = english(), []
    for number, title in enumerate(["Oars", "Sails", "Ropes"], 2):
        texts = [f"{next(sentences)} {next(sentences)}" for _ in range(3)]
        posts = [plain_post(f"user_{n}", f"2018-06-02T1{n}:00", text, first and first + n) for n, text in enumerate(texts)]  # fmt: skip
        markup = (
            plain_thread(posts, title) if data.draw(st.booleans()) else html(texts, title=title)
        )
        pages.append((HOST + url.format(number), "2020-01-01", markup))
    results = []
    for order in pages, data.draw(st.permutations(pages)):
        with closing(open_store(str(tmp_path_factory.mktemp("s") / "a.db"), create=True)) as store:
            for page in order:
                replay(store, [page])
            results.append(exports(store))
    assert (len(results[0]["sentences"]), threads(results[0])) == (18, 3)
    assert results[0] == results[1]


@settings(max_examples=60, suppress_health_check=list(HealthCheck))
@given(st.data())
def test_no_pages_make_a_commit_fail_and_settling_again_changes_nothing(tmp_path_factory, data):
    """A few texts stand on a few URLs as articles, posts and copies, in any mixture."""
    sentences = english()
    texts = [f"{next(sentences)} {next(sentences)}" for _ in range(3)]
    paths = st.sampled_from(["/a/", "/b/", "/a/?print=1", "/2019/03/"])
    chosen = st.lists(st.sampled_from(range(3)), min_size=1, max_size=3, unique=True)
    pages = []
    for year, (path, own, form) in enumerate(data.draw(st.lists(st.tuples(paths, chosen, st.integers(0, 2)), min_size=2, max_size=5))):  # fmt: skip
        posts = [Post(n + 1, f"user_{n}", n + 1, texts[n]) for n in own]
        forms = html([texts[n] for n in own]), thread_page(posts), thread_page(posts, thread="/b/")
        pages.append((HOST + path, f"202{year}-01-01", forms[form]))
    results = []
    for order in pages, data.draw(st.permutations(pages)):
        with closing(open_store(str(tmp_path_factory.mktemp("s") / "a.db"), create=True)) as store:
            for page in order:
                replay(store, [page])
            results.append(exports(store))
            edited(store, lambda edit: edit.reconsider(edit.store.find(VersionRow, {})))
            assert exports(store) == results[-1]
    ids = [row["id"] for row in results[0]["documents"]]
    assert len(ids) == len(set(ids))
    assert results[0] == results[1]


@pytest.mark.parametrize("copy", ["http://m.forum.example/news/boats.html", f"{HOST}/news/boats.amp.html"])  # fmt: skip
def test_a_copy_for_phones_counts_once(in_any_order, fresh, copy):
    page = html(fresh(4), head=f'<link rel=canonical href="{HOST}/news/boats.html">')
    result = in_any_order((f"{HOST}/news/boats.html", page), (copy, page))
    assert [row["url"] for row in result["documents"]] == [f"{HOST}/news/boats.html"]


def test_what_a_paywall_leaves_does_not_replace_an_archived_article(in_any_order, fresh):
    whole = fresh(20)
    result = in_any_order((TOPIC, html(whole)), (TOPIC, html([whole[0], "Log in to read on."])))
    assert [whole[-1] in row["text"] for row in result["documents"]] == [True]
