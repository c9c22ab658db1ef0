"""What a release has written opens in every later one."""

import itertools
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from support import FAST, GERMAN, Site, html

from corpusmith.errors import StoreError
from corpusmith.stores.locations import open_store
from corpusmith.stores.sqlite import SqliteStore

FORMATS = Path(__file__).with_name("formats")


def restore(work, name):
    with closing(sqlite3.connect(work.folder / "corpus.db")) as db:
        db.executescript((FORMATS / f"{name}.sql").read_text(encoding="utf-8"))
        db.execute("PRAGMA journal_mode = WAL")


def move_to_mongodb(work, uri):
    """Write the rows as format 1 did there: without nulls, and with its indexes."""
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


def test_a_migration_that_is_killed_again_and_again_loses_nothing(work):
    restore(work, "store-1-crawled")
    kills = next(n for n in itertools.count() if not work.killed(1 + 5 * n, "status"))
    assert kills > 5
    assert_whole(work)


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
