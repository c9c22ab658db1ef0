"""What a crawl learns about a site, what it says about replies, and the audit of its documents."""

import json
import textwrap

import pytest
from forum import HOST, Post, archive, thread_page
from support import Answer, html

from corpusmith import open_corpus

BOX = "<div class=entry><div class=top>{} ({} 10:08)</div><div class=text>{}</div></div>"


def thread(posts):
    return f"<html lang=en><title>Walks</title><h1>Walks</h1><main>{''.join(BOX.format(*p) for p in posts)}</main></html>"


@pytest.fixture
def posts(fresh):
    names = ["stoat", "otter", "mole", "vole", "otter"]
    return [(name, f"2019-03-1{n}", " ".join(fresh())) for n, name in enumerate(names, 3)]


def exported(work):
    rows = [row for row in work.rows("documents") if "/t/" in row["url"]]
    return sorted((row["author"], (row["published"] or "")[:10], row["text"]) for row in rows)


def test_a_page_that_came_before_the_template_is_read_again_without_a_request(work, site, posts):
    site.pages = {"/t/1": thread(posts[:1]), "/t/2": thread(posts[1:])}
    work.crawl(f"{site.url}/t/1")
    assert work.rows("documents")[0]["kind"] == "article"
    summary = work.crawl(f"{site.url}/t/2").stderr
    assert (exported(work), site.asked()) == (sorted(posts), ["/t/1", "/t/2"])
    assert "1 page in" in summary
    assert "its text in div.text" in work.run("explain", f"{site.url}/t/1").stdout
    assert len(work.sentences()) == 10


@pytest.mark.parametrize("step", [1, -1])
def test_a_replay_gives_the_same_documents_in_either_order(work, posts, step):
    pages = {"/t/1": thread(posts[:1]), "/t/2": thread(posts[1:])}
    archive(work, dict(list(pages.items())[::step]))
    assert exported(work) == sorted(posts)


def test_a_reply_names_the_post_that_it_quotes_on_an_earlier_page(work, fresh):
    first, other, answer = (" ".join(fresh()) for _ in range(3))
    earlier = [Post(1, "mole", 1, first), Post(2, "otter", 2, other)]
    later = [
        Post(3, "vole", 3, answer, quotes=first),
        Post(4, "otter", 4, fresh(1)[0], fresh(1)[0]),
    ]
    archive(
        work,
        {"/topic/walks-7/": thread_page(earlier), "/topic/walks-7/?page=2": thread_page(later)},
    )
    rows = work.rows("documents")
    assert [row["reply_to"] for row in rows] == [None, None, rows[0]["id"], None]


def test_mails_on_pages_of_their_own_form_a_thread(work, posts):
    def mail(number, name, day, text):
        parent = f'<li>In-reply-to: <a href="{number - 1}.html">id</a>' * (number > 0)
        return f"<title>Walks</title><ul><li>From: {name}<li>Date: {day} 10:08{parent}</ul><pre>{text}</pre>"

    archive(work, {f"/t/{n}.html": mail(n, *post) for n, post in reversed(list(enumerate(posts)))})
    rows = work.rows("documents")
    assert (len({row["thread"] for row in rows}), [row["text"] for row in rows]) == (
        1,
        [p[2] for p in posts],
    )
    assert [row["reply_to"] for row in rows] == [None, *(row["id"] for row in rows[:-1])]


def test_a_mailbox_file_gives_the_same_posts_as_their_pages(work, site, posts):
    mail = "From a at example.org  Wed Mar 13 10:08:00 2019\nFrom: a at example.org ({})\nDate: Wed, {} Mar 2019 10:08:00 +0000\nSubject: Walks\n\n{}\n\n"
    mailbox = "".join(mail.format(a, day[-2:], textwrap.fill(text, 70)) for a, day, text in posts)
    name, day, text = posts[0]
    site.pages["/t/march.txt"] = Answer(mailbox, kind="text/plain")
    site.pages["/t/1.html"] = f"<ul><li>From: {name}<li>Date: {day} 10:08 UTC</ul><pre>{text}</pre>"
    work.crawl(f"{site.url}/t/march.txt", f"{site.url}/t/1.html")
    assert exported(work) == sorted(posts)
    assert work.rows("documents")[0]["url"].endswith("/1.html")


FAULTS = {
    "fragments": 'Document(" ".join(texts[2].split()[2:-2]).lower(), "post")',
    "stored_twice": 'Document(" ".join(texts[:2]), "post", id=1, author="mole", published=f"2019-03-0{response.url[-1]}")',
    "authors_are_titles": 'Document(" ".join(texts[2:]), "post", author=response.css("title::text").get())',
    "authors_are_no_names": 'Document(" ".join(texts[2:]), "post", author="3 years ago")',
    "authors_have_a_label": 'Document(" ".join(texts[2:]), "post", author=f"Skriven Otter{response.url[-1]}")',
    "dates_are_the_crawls": 'Document(" ".join(texts[2:]), published=response.meta["crawl_date"])',
    "threads_as_articles": 'Document("\\n".join(f"mole 2019-03-04 10:08\\n{text}" for text in texts[2:]))',
}


@pytest.mark.slow
@pytest.mark.parametrize("fault", FAULTS)
def test_the_audit_names_each_fault_and_spares_a_sound_site(work, fresh, fault):
    work.write(
        "extractors/broken.py",
        f'from corpusmith import Document\nURLS = ["http://broken.example/.*"]\n'
        f'def extract(response):\n    texts = response.css("p::text").getall()\n    yield {FAULTS[fault]}\n',
    )
    work.write("corpus.json", '{"extractors_path": "extractors"}')
    shared = fresh()
    pages = {f"http://broken.example/t/{n}": html([*shared, *fresh()]) for n in range(1, 6)}
    for n in range(1, 6):
        pages[f"{HOST}/t/{n}"] = thread_page(
            [Post(10 * n + k, f"user_{k}", k, " ".join(fresh())) for k in (1, 2, 3)]
        )
    summary = archive(work, pages, options=("--config", "corpus.json")).stderr
    sound, broken = json.loads(work.run("audit", "--json").stdout)
    assert (sound["documents"], sound["with_author"], sound["with_date"], sound["warnings"]) == (
        15,
        1,
        1,
        [],
    )
    warning = next(each for each in broken["warnings"] if each["kind"] == fault)
    assert (len(warning["examples"]), "forget" in warning["advice"]) == (3, False)
    assert (sound["read_by"], sound["authors"]) == (
        {"guessed": 15},
        {f"user_{k}": 5 for k in (1, 2, 3)},
    )
    assert (broken["read_by"], len(sound["examples"])) == ({"broken": 5}, 3)
    with open_corpus(work.folder / "corpus.db") as corpus:
        assert corpus.audit() == [sound, broken]
    if fault == "fragments":
        work.run("report")
        work.run("publish", "dataset")
        files = ((work.folder / name).read_text() for name in ("report.html", "dataset/README.md"))
        assert all(
            warning["message"] in text for text in (summary, work.run("audit").stdout, *files)
        )
