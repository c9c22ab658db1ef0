"""A paywall or a holding page does not cost what a page gave, and one bad page costs only itself."""

import pytest
from forum import HOST, Post, archive, thread_page
from support import FAST, Answer, html

AGAIN = "-s", "CORPUS_REVISIT_DAYS=0"
NOINDEX = "<meta name=robots content=noindex>"
HOLDING = html(["Our shop is closed this week."], head=NOINDEX, title="Back on Monday")


@pytest.fixture
def visit(work, site, location):
    work.env["CORPUS_STORE"] = location

    def visited(body):
        site.pages["/news"] = body
        work.crawl(f"{site.url}/news", *AGAIN)
        return set(work.sentences())

    return visited


def test_a_paywall_replaces_neither_the_article_nor_its_body(work, visit, fresh):
    whole = fresh(30)
    visit(html(whole))
    assert visit(html([*whole[:2], "Members can read the whole story."])) == set(whole)
    assert whole[-1] in work.run("export", "pages", "-f", "warc").stdout


def test_a_holding_page_hides_all_until_the_page_is_back(work, site, visit, fresh):
    archived, first, forgotten, later = fresh(8), fresh(8), fresh(1), fresh(8)
    archive(work, {f"{site.url}/news": html(archived)})
    visit(html([*first, *forgotten]))
    assert visit(HOLDING) == set()
    shown = str([work.rows(kind) for kind in ("documents", "pages", "rejected")])
    assert not any(text in shown for text in (*archived, *first))
    work.run("forget", "--sentence", *forgotten)
    assert work.sentences() == []
    assert visit(html(later)) == {*archived, *first, *later}


@pytest.mark.slow
@pytest.mark.parametrize("second", ["holding", "noai", "full page"])
def test_a_confirmed_opt_out_erases(visit, fresh, second):
    first, later = fresh(8), fresh(8)
    visit(html(first))
    answers = {
        "holding": [HOLDING, HOLDING],
        "noai": [HOLDING.replace("noindex", "noindex,noai")],
        "full page": [html(first, head=NOINDEX)],
    }
    assert [visit(body) for body in answers[second]][-1] == set()
    assert visit(html(later)) == set(later)


PICKY_STORE = """
from corpusmith.stores.sqlite import SqliteStore

class Picky(SqliteStore):
    def put(self, rows):
        if any("Poison" in getattr(row, "text", "") for row in rows):
            self.connection.execute("INSERT INTO notes VALUES (NULL, NULL)")
        super().put(rows)
"""


def test_a_page_that_fails_its_commit_costs_only_itself(work, fresh):
    work.write("modules/picky.py", PICKY_STORE)
    texts = fresh(3)
    pages = {f"/{n}": html([text]) for n, text in enumerate(texts)}
    pages["/bad"] = html(["Poison is what this page has for the store."])
    archive(work, pages, options=("-s", "CORPUS_STORE_CLASS=picky.Picky"))
    assert work.sentences() == sorted(texts)
    assert [row["url"] for row in work.rows("pages") if row["status"] == "failed"] == [
        f"{HOST}/bad"
    ]


def test_a_port_is_a_site_of_its_own(work, fresh):
    texts = {port: fresh(2) for port in (8080, 9090)}
    archive(work, {f"{HOST}:{port}/": html(own) for port, own in texts.items()})
    exported = work.run("export", "sentences", "-f", "txt", "--host", "forum.example:9090").stdout
    assert sorted(exported.splitlines()) == sorted(texts[9090])
    work.run("forget", "forum.example:9090")
    archive(work, {f"{HOST}:9090/new": html(fresh())})
    assert work.sentences() == sorted(texts[8080])


def test_forgetting_a_member_takes_her_profile(work, fresh):
    posts = [Post(1, "mole", 1, fresh(1)[0]), Post(2, "stoat", 2, fresh(1)[0])]
    profiles = {"/members/mole.7/": html(fresh()), "/member.php?u=7": html(fresh(), title="View Profile: mole")}  # fmt: skip
    archive(work, {"/t/1": thread_page(posts), "/animals/mole": html(kept := fresh(), title="Mole"), **profiles})  # fmt: skip
    work.run("forget", "--author", "mole", "--host", HOST)
    assert work.sentences() == sorted([posts[1].text, *kept])


def test_forget_cuts_a_body_in_the_charset_that_read_it(work, site):
    gone, kept = "Казначей спрятал ключи под старым церковным органом.", "Сегодня утром поезд опоздал почти на целый час."  # fmt: skip
    site.pages["/"] = Answer(html([gone, kept]).encode("cp1251"))
    config = work.configure(sites=[{"base_url": f"{site.url}/", "charset": "windows-1251"}])
    work.run("crawl", site.url, *config, *FAST)
    work.run("forget", "--sentence", gone)
    work.run("export", "pages", "-o", "pages.warc")
    body = (work.folder / "pages.warc").read_bytes()
    assert [text.encode("cp1251") in body for text in (gone, kept)] == [False, True]


def test_search_follows_a_store_that_was_put_back(work, fresh):
    def add(word):
        archive(work, {f"/{word}": html([f"The old {word} stood behind the barn for years."])})

    add("plough")
    backup = (work.folder / "corpus.db").read_bytes()
    add("harrow")
    assert "harrow" in work.run("concordance", "old").stdout
    (work.folder / "corpus.db").write_bytes(backup)
    add("trailer")
    hits = work.run("concordance", "old").stdout
    assert ("harrow" in hits, "trailer" in hits) == (False, True)
