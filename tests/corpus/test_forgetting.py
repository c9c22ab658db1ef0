"""Forgetting what someone wrote, with its copies and quotations."""

import itertools
import re
from html import unescape

import pytest
from forum import HOST, Post, archive, thread_page
from hypothesis import given
from hypothesis import strategies as st
from support import GERMAN, Answer, english, html

from corpusmith.corpus.forget.cutter import PassageCutter
from corpusmith.encoding.compression import decompress
from corpusmith.stores.rows import BodyRow, TextRow, VersionRow
from corpusmith.stores.versions import unpack_text
from corpusmith.text.words import words_of
from corpusmith.values.documents import REMOVED

TOPIC, OTHER = "/topic/walks-7/", "/board/other-8/"
SECRET = "Nobody was meant to learn that the treasurer hid the keys under the church organ."


@pytest.fixture
def pages(fresh):
    own = [Post(1, "mole", 1, SECRET), Post(2, "user_2", 2, fresh(1)[0], quotes=SECRET)]
    others = [Post(n, f"user_{n}", n, fresh(1)[0], SECRET[20:]) for n in (3, 4)]
    teaser = f'<meta name=description content="{SECRET[:60]}…">'
    return {
        TOPIC: thread_page(own),
        OTHER: thread_page(others, head=teaser),
        "/recent": thread_page([own[0], own[1]._replace(quotes="")], thread=TOPIC),
        "/about": html(fresh(), body=f"<nav><a href=/>{SECRET[:55]}…</a></nav>"),
    }


def all_text(work):
    with work.store() as store:
        bodies = [decompress(row.compressed).decode("latin-1") for row in store.find(BodyRow, {})]
        contents = [unpack_text(row.compressed) for row in store.find(TextRow, {})]
        contents += [decompress(row.compressed).decode() for row in store.find(VersionRow, {})]
    return str([bodies, contents, *map(work.rows, ("documents", "sentences", "pages"))])


def arguments(work, way):
    post = next(row for row in work.rows("documents") if row["author"] == "mole")
    sentence = next(row for row in work.rows("sentences") if row["text"] == SECRET)
    host = post["url"].split("/")[2]
    return {
        "prefix": ["--prefix", f"{host}/topic/"],
        "thread": ["--thread", post["url"] + "?page=3"],
        "thread id": [post["thread"]],
        "document": ["--document", post["id"]],
        "permalink": [post["link"]],
        "sentence": ["--sentence", SECRET.upper()],
        "sentence id": [sentence["id"]],
        "author": ["--author", "Mole", "--host", host],
    }[way]


@pytest.mark.slow
@pytest.mark.parametrize(
    "way",
    ["prefix", "thread", "thread id", "document", "permalink", "sentence", "sentence id", "author"],
)
def test_every_copy_goes_and_stays_gone(work, pages, way):
    archive(work, pages)
    others = {row["text"] for row in work.rows("sentences") if row["author"] != "mole"}
    if way in ("prefix", "thread", "thread id"):
        others -= {row["text"] for row in work.rows("sentences") if row["author"] == "user_2"}
    assert "Blacklisted" in work.run("forget", *arguments(work, way)).stdout
    for step in (
        lambda: None,
        lambda: work.run("rebuild"),
        lambda: archive(work, pages, "2021-01-01"),
    ):
        step()
        assert "treasurer" not in all_text(work)
        assert set(work.sentences()) == others
    assert b"treasurer" not in work.bytes_on_disk()


def test_a_live_page_that_only_quotes_keeps_a_body_to_rebuild_from(work, site, pages):
    site.pages = {**pages, "/": html(links=list(pages))}
    work.crawl(site.url)
    assert all_text(work).count("treasurer") > 8
    work.run("forget", *arguments(work, "author"))
    assert "treasurer" not in all_text(work)
    work.crawl("-s", "CORPUS_REVISIT_DAYS=0")
    assert "treasurer" not in all_text(work)
    warc = work.run("export", "pages", "-f", "warc").stdout
    assert (OTHER in warc, "user_3" in warc, "mole" in warc) == (True, True, False)


def test_a_sentence_that_only_resembles_a_forgotten_one_stays(work, pages):
    similar = [SECRET.replace("treasurer", "organist"), SECRET.replace("church organ", "doormat")]
    archive(work, {**pages, "/essay": html(similar)})
    work.run("forget", *arguments(work, "author"))
    assert set(similar) <= set(work.sentences())


@pytest.mark.slow
def test_a_forgotten_author_s_later_posts_stay_out_until_pardoned(work, pages, fresh):
    archive(work, pages)
    work.run("forget", *arguments(work, "author"))
    later = "The mole has come back to say that the bell rope is frayed as well."
    archive(
        work,
        {"/topic/a-9/": thread_page([Post(n, f"user_{n}", n, fresh(1)[0], later) for n in (8, 9)])},
    )
    home = {
        "/topic/b-10/": thread_page([Post(5, "mole", 5, later), Post(6, "user_6", 6, fresh(1)[0])])
    }
    archive(work, home)
    work.run("status")
    assert "bell rope" not in all_text(work)
    entry = work.run("blacklist").stdout.split("  ", 1)[1].strip()
    assert entry == "author forum.example mole"
    work.run("blacklist", "--remove", entry)
    archive(work, home, "2022-01-01")
    assert later in work.sentences()


def test_what_cannot_be_found_is_refused_before_anything_is_removed(work, pages):
    archive(work, pages)
    assert "No sentence, document or thread" in work.refuses("forget", HOST + OTHER, "0" * 32)
    assert "go together" in work.refuses("forget", "--author", "mole")
    assert "No document has" in work.refuses("forget", "--document", f"{HOST}{TOPIC}#m99")
    assert work.run("blacklist").stdout == ""


def test_wording_that_was_edited_out_goes_too_and_a_stock_phrase_stays(work, pages, fresh):
    phrase = "Does anyone know how to fix this problem?"
    edited = [Post(1, "mole", 1, phrase), Post(2, "user_2", 2, phrase, quotes=SECRET)]
    archive(work, pages)
    archive(work, {TOPIC: thread_page(edited)}, "2021-01-01")
    assert "Kept 1 sentence" in work.run("forget", "--author", "mole", "--host", HOST).stdout
    assert ("treasurer" in all_text(work), phrase in work.sentences()) == (False, True)


def test_a_thread_goes_with_its_title_and_comes_back_when_pardoned(work, site, pages):
    site.pages = {TOPIC: pages[TOPIC].replace("A thread", "My diagnosis")}
    work.crawl(site.url + TOPIC)
    work.run("forget", "--thread", site.url + TOPIC)
    assert "diagnosis" not in all_text(work)
    work.crawl("-s", "CORPUS_REVISIT_DAYS=0")
    assert "diagnosis" not in all_text(work)
    work.run("blacklist", "--remove", work.run("blacklist").stdout.split("  ", 1)[1].strip())
    work.crawl()
    assert SECRET in work.sentences()


def test_a_stock_phrase_is_no_copy_and_a_passage_is(work, fresh):
    phrase, thanks = (
        "I really do not know why.",
        "Thank you very much for your help and have a nice day.",
    )
    passage = f"{phrase} The rope broke twice last winter. Nobody has mended it since then."
    posts = [
        Post(1, "mole", 1, f"{SECRET} {thanks}</p><p>{passage}"),
        Post(2, "user_2", 2, f"{phrase} {fresh(1)[0]} {thanks}"),
    ]
    strangers = [f"The ferry stopped in the spring and {phrase}", thanks]
    others = {
        "http://news.example/a": html([*strangers, *fresh()]),
        "http://copy.example/a": html([*fresh(), passage, f"They say that {SECRET}"]),
    }
    archive(work, {TOPIC: thread_page(posts), **others})
    said = work.run("forget", "--author", "mole", "--host", HOST).stdout
    assert "Also cut 4 sentences that later documents had copied" in said
    for step in (lambda: None, lambda: archive(work, others, "2021-01-01")):
        step()
        assert {*strangers, phrase} < set(work.sentences())
        assert not any(word in all_text(work) for word in ("treasurer", "rope broke", "mended"))
    assert [row["text"] for row in work.rows("documents") if row["author"]] == [posts[1].text]


@pytest.mark.slow
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_others_lose_nothing_and_can_be_rebuilt(work, site, fresh, encoding):
    posts = [
        Post(1, "user_1", 1, f"{fresh(1)[0]} {GERMAN[0]}"),
        Post(2, "mole", 2, f"Yes.</p><p><b>{SECRET}</b>"),
    ]
    posts += [
        Post(
            3,
            "user_3",
            3,
            f"Yes.</p><p>{GERMAN[1]}",
            quotes=SECRET.replace("the keys", "the<br>keys"),
        )
    ]
    pages = {
        TOPIC: thread_page(posts),
        OTHER: thread_page([posts[1]._replace(number=5), Post(6, "user_6", 6, GERMAN[2])]),
    }
    site.pages = {
        path: Answer(page.encode(encoding), kind=f"text/html; charset={encoding}")
        for path, page in pages.items()
    }
    work.crawl(site.url + TOPIC, site.url + OTHER)
    work.run("forget", "--author", "mole", "--host", site.url)
    work.run("rebuild", "--language", "eng,deu")
    assert (
        re.findall(
            ".{0,40}(?:treasurer|mole(?!', '(?:crawl_date|duplicate_of))).{0,40}", all_text(work)
        )
        == []
    )
    assert {
        row["text"]: row["author"] for row in work.rows("sentences") if row["language"] == "deu"
    } == dict(zip(GERMAN, ("user_1", "user_3", "user_6"), strict=True))
    assert [row["text"] for row in work.rows("documents") if row["author"] == "user_3"] == [
        f"Yes.\n{GERMAN[1]}"
    ]
    assert not work.status()["unfinished_rebuild"]
    assert "signature of user_3" in all_text(work)


def test_a_signature_goes_from_the_text_of_every_view(work, pages):
    archive(work, {**pages, f"{TOPIC}?post=1": pages[TOPIC].replace('"signature"', '"motto"')})
    assert "signature of mole" in all_text(work)
    work.run("forget", *arguments(work, "author"))
    assert "signature of mole" not in all_text(work)


def test_an_index_that_was_made_through_a_symlink_goes_too(work, pages):
    archive(work, pages)
    (work.folder / "link.db").symlink_to("corpus.db")
    assert "treasurer" in work.run("concordance", "treasurer", "--store", "link.db").stdout
    work.run("forget", *arguments(work, "author"))
    assert not any(
        b"treasurer" in path.read_bytes() for path in work.folder.rglob("*.db*") if path.is_file()
    )


def test_a_forgotten_thread_stays_out_under_the_names_that_it_gets_later(work, fresh):
    def page(first, pager=""):
        posts = [Post(n, f"user_{n}", n, fresh(1)[0]) for n in (first, first + 1)]
        return thread_page(posts).replace("</main>", f"{pager}</main>")

    archive(work, {"/visa?amne=12&sida=2": page(3), "/visa?amne=13": page(7)})
    work.run("forget", "--thread", f"{HOST}/visa?amne=12&sida=2")
    pager = '<a href="/visa?amne=12&sida=2">2</a> <a href="/visa?amne=12&sida=3">3</a>'
    archive(work, {"/visa?amne=12": page(1, pager)})
    archive(work, {"/visa?amne=12&sida=3": page(5)})
    assert [row["author"] for row in work.rows("documents")] == ["user_7", "user_8"]


@given(
    st.permutations(range(6)),
    st.integers(1, 5),
    st.sampled_from(["{}", "<i>{}</i>", "{}<br>\n&gt; ", "{}&nbsp;"]),
)
def test_scissors_cut_a_passage_in_any_markup_and_spare_the_rest(order, count, wrapping):
    sentences = list(itertools.islice(english(), 6))
    gone, kept = sentences[:count], sentences[count:]
    markup = "".join(
        f"<p class=x>{' '.join(map(wrapping.format, sentences[n].split()))}</p>" for n in order
    )
    left = PassageCutter(gone, (), kept).cut_markup(markup)
    assert re.findall("<[^>]*>", left) == re.findall("<[^>]*>", markup)
    words = words_of(
        unescape(re.sub("<br>|</p>", " ", re.sub("<(?!br|/p)[^>]*>", "", left))).replace(
            REMOVED, ""
        )
    )
    assert sorted(words) == sorted(words_of(" ".join(kept)))
