"""Documents in the store: one home each, whatever the order, and what goes out."""

import json
from itertools import permutations
from xml.etree import ElementTree

import conllu
import pyarrow.parquet
import pytest
from forum import HOST, Post, archive, thread_page
from support import Workplace, html

TOPIC = "/topic/walks-7/"
LICENCE = '<link rel=license href="https://creativecommons.org/licenses/by-sa/4.0/">'


@pytest.fixture
def posts(fresh):
    texts = [" ".join(fresh()) for _ in range(6)]
    return [
        Post(n + 1, f"user_{n % 3}", n + 1, text, texts[0] * (n == 4))
        for n, text in enumerate(texts)
    ]


def exported(work, *arguments):
    return list(map(json.loads, work.run("export", *arguments).stdout.splitlines()))


@pytest.mark.slow
def test_a_post_cites_its_home_in_every_order_of_the_crawl(tmp_path, posts):
    teasers = [post._replace(text=post.text[:-25] + "…") for post in posts[1:5]]
    groups = [
        {TOPIC: thread_page(posts[:3]), f"{TOPIC}?page=2": thread_page(posts[3:])},
        {f"{TOPIC}?post=5": thread_page(posts[3:])},
        {"/recent": thread_page(teasers, thread=TOPIC)},
    ]
    results = []
    for number, order in enumerate(list(permutations(groups))[::2]):
        (folder := tmp_path / str(number)).mkdir()
        work = Workplace(folder)
        together = {path: body for group in reversed(order) for path, body in group.items()}
        for pages in order if number else [together]:
            archive(work, pages)
        results.append((work.rows("documents"), sorted(work.rows("sentences"), key=str)))
    documents, sentences = results[0]
    for other_documents, other_sentences in results[1:]:
        assert other_documents == documents
        assert other_sentences == sentences
    assert [(d["position"], d["text"], d["url"]) for d in documents] == [
        (n, post.text, HOST + TOPIC + "?page=2" * (n > 2)) for n, post in enumerate(posts)
    ]
    assert (len(sentences), {row["occurrences"] for row in sentences}) == (12, {1})


def test_a_sentence_belongs_to_the_earliest_post_that_has_it(work, posts):
    late = [
        post._replace(day=post.day + 20, author="parrot", number=post.number + 50)
        for post in posts[:2]
    ]
    archive(work, {"/topic/late-8/": thread_page(late)})
    archive(work, {TOPIC: thread_page(posts)}, "2021-01-01")
    row = next(row for row in work.rows("sentences") if row["text"] in posts[0].text)
    assert (row["author"], row["published"], row["url"], row["occurrences"]) == (
        "user_0",
        "2019-03-01T14:05",
        HOST + TOPIC,
        2,
    )
    assert "post by user_0 of 2019-03-01T14:05" in work.run("explain", HOST + TOPIC).stdout


@pytest.mark.slow
@pytest.mark.parametrize("dates", [("2020-01-01", "2021-01-01"), ("2021-01-01", "2020-01-01")])
def test_an_edit_replaces_a_post_s_text_and_keeps_its_id(work, posts, fresh, dates):
    edited = [posts[0], posts[1]._replace(text=" ".join(fresh()))]
    ids = []
    for date in dates:
        archive(work, {TOPIC: thread_page(edited if date > "2021" else posts[:2])}, date)
        ids.append([row["id"] for row in work.rows("documents")])
    assert ids[0] == ids[1]
    assert [row["text"] for row in work.rows("documents")] == [post.text for post in edited]
    assert all(text in edited[0].text + edited[1].text for text in work.sentences())
    assert len(work.sentences()) == 4


def test_boilerplate_is_what_many_posts_have_and_not_what_many_pages_show(work, fresh):
    motto = "Greetings from the sunny side of the valley to all of you."
    posts = [Post(n, f"user_{n % 3}", n, f"{fresh(1)[0]} {motto}") for n in range(1, 12)]
    archive(work, {f"{TOPIC}?post={n}": thread_page(posts) for n in range(1, 12)})
    assert [row["text"] for row in work.rows("sentences") if row["boilerplate"]] == [motto]
    assert len(exported(work, "sentences", "--no-boilerplate", "--no-near-duplicates")) == 11
    assert [row["text"] for row in exported(work, "documents", "--no-boilerplate")] == [
        post.text.removesuffix(f" {motto}") for post in posts
    ]


def test_a_rebuild_finds_the_posts_of_a_page_that_was_one_document(work, posts):
    whole = "from corpusmith import Text\ndef extract(response):\n    yield Text('\\n'.join(response.css('.msg-text > p::text').getall()))"
    archive(
        work,
        {TOPIC: thread_page(posts)},
        options=work.configure({"whole": whole}, fallback="whole"),
    )
    before = work.rows("sentences")
    assert [row["kind"] for row in work.rows("documents")] == ["article"]
    work.configure(fallback="text")
    assert "Sentences removed" not in work.run("rebuild", "--config", "corpus.json").stderr
    assert [row["author"] for row in work.rows("documents")] == [post.author for post in posts]
    assert [row["id"] for row in work.rows("sentences")] == [row["id"] for row in before]
    assert all(row["author"] and row["occurrences"] == 1 for row in work.rows("sentences"))


def test_an_extractor_s_document_reaches_every_export(work, fresh):
    source = """from datetime import date
from corpusmith import Document
def extract(response):
    for n, text in enumerate(response.css("p::text").getall()):
        yield Document(text, "post", author=["A & <B>", "C"], published=date(2001, 2, 3 - n), id=n, link=f"#{n}")"""
    texts = fresh()
    archive(work, {"/": html(texts)}, options=work.configure({"mine": source}, fallback="mine"))
    facts = [("A & <B>; C", "2001-02-03"), ("A & <B>; C", "2001-02-02")]
    for kind in ("sentences", "documents"):
        assert [(row["author"], row["published"]) for row in work.rows(kind)] == facts
    vertical = ElementTree.fromstring(
        f"<all>{work.run('export', 'sentences', '-f', 'vertical').stdout}</all>"
    )
    assert [(doc.get("author"), doc.get("published")) for doc in vertical] == facts
    trees = conllu.parse(work.run("export", "sentences", "-f", "conllu").stdout)
    assert [(t.metadata["meta::author"], t.metadata["published"]) for t in trees] == facts
    assert [t.metadata["newdoc id"] for t in trees] == [row["id"] for row in work.rows("documents")]


def test_a_document_with_an_unclear_date_fails_its_page_with_the_reason(work, fresh):
    source = "from corpusmith import Document\ndef extract(response):\n    yield Document('Text', published='3/4/19')"
    archive(work, {"/": html(fresh())}, options=work.configure({"mine": source}, fallback="mine"))
    assert "'3/4/19' is not a clear date" in work.rows("pages")[0]["reason"]


def test_the_filters_agree_on_sentences_and_documents(work, posts, fresh):
    archive(work, {TOPIC: thread_page(posts), "/essay": html(fresh(), head=LICENCE)})
    for options, count in {
        "--author USER_1": 2,
        "--kind articles": 1,
        "--published-since 2019-03-02 --published-before 2019-03-05": 3,
        "--published-before 2030": 6,
        "--licence cc-by-sa": 1,
        "--licence CC-BY": 0,
        "--licence any --kind post": 0,
    }.items():
        documents = {row["id"] for row in exported(work, "documents", *options.split())}
        assert len(documents) == count, options
        assert {
            row["document"] for row in exported(work, "sentences", *options.split())
        } == documents
    assert "no kind 'reply'" in work.refuses("export", "documents", "--kind", "reply")
    assert "--author does not apply" in work.refuses("export", "pages", "--author", "x")


def test_publish_keeps_threads_whole_and_authors_secret(work, fresh):
    def thread(n):
        texts = [f"{fresh(1)[0]} Write to me at me{n}{m}@mail.example please." for m in range(3)]
        return thread_page(
            [Post(m + 1, f"user_{m}", m + 1, texts[m]) for m in range(3)], head=LICENCE * (n < 2)
        )

    def published(name, table):
        files = (work.folder / name / table).iterdir()
        return [
            row | {"split": p.stem}
            for p in sorted(files)
            for row in pyarrow.parquet.read_table(p).to_pylist()
        ]

    archive(work, {f"/topic/walks-{n}/": thread(n) for n in range(6)})
    for arguments in (["a"], ["b"], ["named", "--no-pseudonyms"]):
        work.run("publish", *arguments)
    documents, sentences = published("a", "documents"), published("a", "data")
    assert documents == published("b", "documents")
    assert len({(row["thread"], row["split"]) for row in documents}) == 6
    assert len({row["split"] for row in documents}) == 3
    facts = {row["id"]: (row["split"], row["author"]) for row in documents}
    assert all(facts[row["document"]] == (row["split"], row["author"]) for row in sentences)
    assert len({row["author"] for row in documents}) == 3
    card = (work.folder / "a/README.md").read_text()
    assert not any(word in str([documents, sentences, card]) for word in ("user_", "mail.example"))
    assert "| `CC BY-SA 4.0` | 6 |" in card
    assert published("named", "documents")[0]["author"] == "user_0"


def test_posts_that_are_numbered_anew_on_each_page_are_no_edits(work, posts):
    later = [post._replace(number=post.number - 3, quotes="") for post in posts[3:]]
    pages = {TOPIC: thread_page(posts[:3]), f"{TOPIC}?page=2": thread_page(later)}
    for date in ("2020-01-01", "2021-01-01"):
        archive(work, pages, date)
        assert [row["text"] for row in work.rows("documents")] == [post.text for post in posts]
    assert len(work.sentences()) == 12
