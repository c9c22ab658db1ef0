"""What a release has written opens in every later one."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from corpusmith.stores.migrations import FORMAT

FORMATS = Path(__file__).with_name("formats")


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_a_released_store_opens_whole(work, version):
    with closing(sqlite3.connect(work.folder / "corpus.db")) as db:
        db.executescript((FORMATS / f"store-{version}.sql").read_text(encoding="utf-8"))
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
