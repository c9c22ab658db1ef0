"""Forgetting what someone wrote, with its copies and quotations."""

import pytest
from forum import HOST, Post, archive, thread_page
from support import html

from corpusmith.compression import decompress
from corpusmith.corpus.packing import Content
from corpusmith.stores.rows import BodyRow, ContentRow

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
        bodies = [decompress(row.compressed).decode() for row in store.find(BodyRow, {})]
        contents = [Content.unpack(row.compressed) for row in store.find(ContentRow, {})]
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
