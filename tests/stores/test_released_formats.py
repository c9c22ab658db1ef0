"""What a release has written opens in every later one."""

import itertools
import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from forum import Post, archive, thread_page
from pyarrow import parquet
from support import FAST, GERMAN, Site, html

from corpusmith.errors import StoreError
from corpusmith.exports.rows import TABLES
from corpusmith.reports.status import status_of
from corpusmith.stores.locations import open_store
from corpusmith.stores.rows import PageRow
from corpusmith.stores.sqlite import SqliteStore
from corpusmith.urls.threads import thread_hint

FORMATS = Path(__file__).with_name("formats")


def restore(work, name):
    with closing(sqlite3.connect(work.folder / "corpus.db")) as db:
        db.executescript((FORMATS / f"{name}.sql").read_text(encoding="utf-8"))
        db.execute("PRAGMA journal_mode = WAL")


def move_to_mongodb(work, uri):
    """Write the rows as the releases did there: without nulls, and with its indexes."""
    import pymongo

    connection = sqlite3.connect(work.folder / "corpus.db", detect_types=sqlite3.PARSE_DECLTYPES)
    with closing(connection) as db, pymongo.MongoClient(uri) as client:
        db.row_factory, target = sqlite3.Row, client.get_default_database()
        for (table,) in db.execute(
            "SELECT name FROM sqlite_master WHERE type = 'table' AND name != 'ids'"
        ).fetchall():
            key = db.execute("SELECT name FROM pragma_table_info(?) WHERE pk ORDER BY pk", [table])
            target[table].create_index([(name, 1) for (name,) in key], unique=True)
            if rows := db.execute(f"SELECT * FROM {table}").fetchall():
                target[table].insert_many(
                    {k: v for k, v in dict(row).items() if v is not None} for row in rows
                )
        target.pages.create_index(
            [("host", 1), ("lane", 1), ("due", 1)],
            partialFilterExpression={"due": {"$exists": True}},
        )
        target.ids.insert_one(
            {"_id": "ids", "ready": True, "next": db.execute("SELECT next FROM ids").fetchone()[0]}
        )
    (work.folder / "corpus.db").unlink()
    work.env["CORPUS_STORE"] = uri


def assert_whole(work):
    """The fixture has what the release exported, of which only a password may be gone."""
    text = (FORMATS / "store-1-crawled.json").read_text(encoding="utf-8")
    then = json.loads(text.replace("me:Sesame42@", ""))
    for kind in ("sentences", "pages", "records"):
        now = [{name: row[name] for name in then[kind][0]} for row in work.rows(kind)]
        assert sorted(now, key=str) == sorted(then[kind], key=str)
    assert work.run("export", "statements").stdout.splitlines() == then["statements"]
    assert work.run("blacklist").stdout.splitlines() == then["blacklist"]


@pytest.mark.slow
@pytest.mark.xdist_group("mongodb")  # Both need the port that the store's URLs have.
@pytest.mark.parametrize("kind", ["sqlite", "mongodb"])
def test_a_crawled_store_of_format_1_opens_whole_and_its_crawl_carries_on(work, request, kind):
    restore(work, "store-1-crawled")
    if kind == "mongodb":
        move_to_mongodb(work, request.getfixturevalue("mongodb"))
    assert "Upgrading" in work.run("status").stderr
    assert_whole(work)
    assert b"Sesame42" not in work.bytes_on_disk()
    assert work.status()["settings"] == {
        "CORPUS_MIN_PROBABILITY": 0.6,
        "CORPUS_SENTENCE_RULES": {"byline": "^Posted by"},
    }
    before, documents = work.sentences(), {row["id"]: row for row in work.rows("documents")}
    assert all(documents[row["document"]]["url"] == row["url"] for row in work.rows("sentences"))
    assert len(documents) == len({row["url"] for row in documents.values()})
    with Site("127.0.9.1", port=8765) as site:
        site.pages["/gone"] = html(
            [new := "The page that was gone has come back today."], ["/private"]
        )
        work.run("crawl", "--config", "", *FAST, "-s", "CORPUS_REVISIT_DAYS=99999")
        site.shutdown()
    assert ("/gone" in site.asked(), "/private" in site.asked()) == (True, False)
    assert work.sentences() == sorted([*before, new])
    work.run("rebuild", "--language", "eng,deu")
    assert GERMAN[0] in work.sentences()


@pytest.mark.xdist_group("mongodb")
@pytest.mark.parametrize("kind", ["sqlite", "mongodb"])
def test_a_store_of_format_3_opens_whole_with_what_its_site_had_taught(work, request, kind):
    """It has an edit, a listing, a label, and a forgotten thread and author."""
    restore(work, "store-3")
    if kind == "mongodb":
        move_to_mongodb(work, request.getfixturevalue("mongodb"))
    then = json.loads((FORMATS / "store-3.json").read_text(encoding="utf-8"))
    for name in ("sentences", "documents", "pages", "rejected", "labels"):
        assert work.rows(name) == then[name]
    assert work.run("blacklist").stdout.splitlines() == then["blacklist"]
    rows = map(json.loads, work.run("export", "documents", "--pseudonyms").stdout.splitlines())
    assert sorted({row["author"] or "" for row in rows}) == then["pseudonyms"]

    lone = thread_page([Post(21, "stoat", 21, text := "Nobody has answered this question yet.")])
    secret = thread_page(
        [Post(n, "vole_5", n, f"This is what reply {n} has to say.") for n in (14, 15)]
    )
    archive(
        work, {"/topic/new-10/": lone.replace('href="#m21"', ""), "/topic/secret-9/?page=2": secret}
    )
    new = [row for row in work.rows("documents") if row not in then["documents"]]
    assert [(row["kind"], row["author"], row["text"]) for row in new] == [("post", "stoat", text)]


def assert_format_2_is_whole(work):
    then = json.loads((FORMATS / "store-2.json").read_text(encoding="utf-8"))
    for kind in ("sentences", "documents", "pages", "rejected", "labels"):
        now = [{name: row[name] for name in then[kind][0]} for row in work.rows(kind)]
        assert sorted(now, key=str) == sorted(then[kind], key=str)
    with work.store() as store:
        assert {name: status_of(store)[name] for name in then["totals"]} == then["totals"]
    assert work.run("blacklist").stdout.splitlines() == then["blacklist"]
    return then


@pytest.mark.slow
@pytest.mark.xdist_group("mongodb")
@pytest.mark.parametrize("kind", ["sqlite", "mongodb"])
def test_a_store_of_format_2_opens_whole_and_its_labels_and_takedowns_hold(work, request, kind):
    """It has edits, second views, a listing, a live crawl, labels and three kinds of takedown."""
    restore(work, "store-2")
    if kind == "mongodb":
        move_to_mongodb(work, request.getfixturevalue("mongodb"))
    then = assert_format_2_is_whole(work)
    work.run("publish", "dataset")
    files = (work.folder / "dataset/documents").iterdir()
    authors = {row["author"] for path in files for row in parquet.read_table(path).to_pylist()}
    assert sorted(authors - {None}) == then["pseudonyms"]

    # The forgotten post was too short to leave a trace, and the forgotten thread has new posts.
    known = [row for row in then["documents"] if "boats" in row["url"]]
    boats = [Post(n, row["author"], n, row["text"]) for n, row in enumerate(known, 12)]
    boats.insert(0, Post(11, "newt_8", 11, "I have changed my mind about all of this since."))
    secret = [Post(n, "vole_5", n, f"This is what reply {n} has to say.") for n in (3, 4)]
    pages = {"/topic/boats-8/": thread_page(boats), "/topic/secret-9/": thread_page(secret)}
    archive(work, pages, "2022-01-01")
    # The post that a listing showed under another thread is now known to be the same.
    ids = {row["id"] for row in then["documents"] if not row["url"].endswith("/recent")}
    assert {row["id"] for row in work.rows("documents")} == ids

    labelled = {row["label"]: row["text"] for row in then["labels"]}
    assert labelled["eng"] in work.sentences()
    work.run("label", "--remove", work.write("labels.jsonl", work.run("export", "labels").stdout))
    before = {row["text"] for row in then["sentences"]}
    assert set(work.sentences()) == before | {labelled["junk"], labelled["deu"]}

    work.run("forget", "--author", "otter_1", "--host", "forum.example")
    theirs = [row["text"] for row in then["sentences"] if row["author"] == "otter_1"]
    assert theirs
    assert not any(text in str(list(map(work.rows, TABLES))) for text in theirs)


def test_mining_can_find_the_captures_of_an_upgraded_store_by_their_thread(work):
    restore(work, "store-2")
    with closing(open_store(str(work.folder / "corpus.db"))) as store:
        captures = store.find(PageRow, {"via": "archive", "status": "extracted"})
    assert captures
    assert [row.thread_hint for row in captures] == [thread_hint(row.url) for row in captures]


def test_a_page_that_lost_its_body_to_a_takedown_of_format_2_can_be_rebuilt(work):
    restore(work, "store-2")
    before = work.sentences()
    work.run("rebuild", "--config", "", "--language", "eng,deu")
    assert set(before) < set(work.sentences())
    assert any("Bremen" in text for text in work.sentences())


def test_too_old_a_sqlite_is_refused_before_anything_changes(work, monkeypatch):
    restore(work, "store-1")
    before = work.bytes_on_disk()
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 31, 1))
    with pytest.raises(StoreError, match=r"needs SQLite 3\.35"):
        open_store(str(work.folder / "corpus.db"))
    assert work.bytes_on_disk() == before


@pytest.mark.slow
@pytest.mark.parametrize("name", ["store-1-crawled", "store-2"])
def test_a_migration_that_is_killed_again_and_again_loses_nothing(work, name):
    restore(work, name)
    shutil.copy(work.folder / "corpus.db", work.folder / "unharmed.db")
    work.run("status", "--store", "unharmed.db")
    kills = next(n for n in itertools.count() if not work.killed(1 + 5 * n, "status"))
    assert kills > 5
    assert [work.rows(kind) for kind in TABLES] == [
        work.rows(kind, "unharmed.db") for kind in TABLES
    ]


def test_a_read_only_store_of_an_older_format_says_what_to_do(work):
    class ReadOnly(SqliteStore):
        def prepare(self, create):
            super().prepare(create)
            self.connection.execute("PRAGMA query_only = ON")  # File modes do not bind root.

    restore(work, "store-1")
    with pytest.raises(StoreError, match=r"older format.*open a copy"):
        open_store(str(work.folder / "corpus.db"), store_class=ReadOnly)
    assert len(work.sentences()) == 2


def test_a_store_of_format_1_can_be_explained_and_rebuilt(work):
    restore(work, "store-1")
    before = work.rows("sentences")
    assert [row["language"] for row in before] == ["gsw", "gsw"]
    assert work.records() == [{"title": "Gruess"}]
    assert '"Gruess"' in work.run("export", "statements").stdout
    assert "dropped: language deu" in work.run("explain", before[0]["url"]).stdout
    work.run("rebuild", "--config", "")
    assert [row["id"] for row in work.rows("sentences")] == [row["id"] for row in before]


def test_a_released_language_model_still_identifies_its_language(work):
    sentences = "Tho bukol dosclabod kho sullew bladgo dilasg kho waskol.\nThe baker described the narrow bridge.\n"
    assert work.run(
        "identify", "--model", FORMATS / "language-1.model", stdin=sentences
    ).stdout.split()[::2] == ["qaa", "eng"]


def test_a_file_that_is_no_store_is_left_alone(work, site):
    with closing(sqlite3.connect(work.folder / "other.db")) as db:
        db.execute("CREATE TABLE mine (a)")
    work.write("notes.db", "my notes")
    for name in ("other.db", "notes.db"):
        before = (work.folder / name).read_bytes()
        assert name in work.refuses("crawl", site.url, "--store", name)
        assert (work.folder / name).read_bytes() == before
