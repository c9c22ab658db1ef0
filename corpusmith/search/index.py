"""The index's file. It can be deleted at any time, and is then made anew."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from corpusmith.encoding.hashing import digest
from corpusmith.errors import CorpusError
from corpusmith.stores.base import Store, recall
from corpusmith.stores.locations import derived_path
from corpusmith.stores.rows import BanRow

Index = sqlite3.Connection

SURE = 0.99
"""A kept sentence of this probability is not doubtful."""
_TABLES = f"""
CREATE TABLE IF NOT EXISTS forms (id INTEGER PRIMARY KEY, form TEXT UNIQUE, is_word);
CREATE INDEX IF NOT EXISTS signs ON forms (id) WHERE NOT is_word;
CREATE TABLE IF NOT EXISTS blocks (id INTEGER PRIMARY KEY, sentences, tokens);
CREATE TABLE IF NOT EXISTS sentences (
    id INTEGER PRIMARY KEY, document, occurrences, language, probability, crawl_date, boilerplate,
    key, text);
CREATE INDEX IF NOT EXISTS unsure ON sentences (probability) WHERE probability < {SURE};
CREATE TABLE IF NOT EXISTS documents (
    id INTEGER PRIMARY KEY, host, kind, published, author, key, url);
CREATE TABLE IF NOT EXISTS near_misses (
    page, key, language, chance, PRIMARY KEY (page, key)) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS nearest ON near_misses (chance);
CREATE TABLE IF NOT EXISTS applied (id INTEGER PRIMARY KEY, date);
CREATE TABLE IF NOT EXISTS marks (name PRIMARY KEY, value);
"""
_VERSION = 6
"""Raise this when the tables or the tokens change."""


def index_path(store: Store) -> Path:
    """A `forget` changes the name, so that another machine's index of a shared store goes too."""
    bans = store.select(BanRow, ["date"], {"erased": True}, "-date", 1)
    name = digest(repr((_VERSION, recall(store, "identity"), bans))).hex()
    return derived_path(store, "search") / f"{name}.db"


@contextmanager
def open_index(store: Store) -> Iterator[Index]:
    path = index_path(store)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        for other in path.parent.iterdir():
            if not other.name.startswith(path.name):
                other.unlink(missing_ok=True)
        # Arrow and DuckDB read a stream of rows from threads of their own, one at a time.
        with closing(sqlite3.connect(path, 60, check_same_thread=False)) as index:
            if not index.execute("SELECT 1 FROM sqlite_master WHERE name = 'marks'").fetchone():
                index.executescript("PRAGMA page_size = 16384; PRAGMA journal_mode = WAL")
                index.executescript(f"BEGIN IMMEDIATE; {_TABLES} COMMIT")
            index.executescript("PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON")
            yield index
    except BrokenPipeError:
        raise
    except (OSError, sqlite3.Error) as error:
        raise CorpusError(
            f"Cannot use the search index in {path.parent}: {error}. If it is damaged, delete it."
        ) from None
