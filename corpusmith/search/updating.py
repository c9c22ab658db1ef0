"""Bring the index up to date: all rows the first time, and later those in the log of changes."""

import json
import time
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from heapq import nlargest
from operator import attrgetter, itemgetter

from corpusmith.corpus.edit.changes import Changes
from corpusmith.corpus.edit.tallies import CHANGES, read_tallies, sentence_counts
from corpusmith.corpus.read.pages import Content, contents_of
from corpusmith.corpus.read.sentences import Owners
from corpusmith.corpus.runs.keep_settings import keep_settings_of
from corpusmith.language.wanted import Wanted
from corpusmith.search.blocks import renew_blocks
from corpusmith.search.index import Index, open_index
from corpusmith.stores.base import Range, Store, Where, count
from corpusmith.stores.rows import ChangeRow, SentenceRow, TextRow, VersionRow
from corpusmith.text.identity import sentence_key
from corpusmith.values.page import UNKNOWN

_SENTENCES_AT_ONCE = 20_000
_PAGES_AT_ONCE = 500
_CHANGES_AT_ONCE = 50
_LONGEST_TRANSACTION = 600
"""In a shared store, a change with a lower id may be committed up to so many seconds later."""
_row_of = attrgetter(
    "id", "home.document", "occurrences", "language", "probability", "first_seen", "boilerplate",
    "key", "text",
)  # fmt: skip
_LEAST_CHANCE = 0.02
_NEAR_MISSES_A_PAGE = 30


def update_index(store: Store, progress: Callable[[float], None] = lambda share: None) -> None:
    """Each step is a transaction, so that it may be killed, or run by two processes at once."""
    with open_index(store) as index:
        _empty_if_ahead(index, store)
        version = read_tallies(store)[CHANGES]
        if _mark(index, "version") == version:
            return
        updater = _Updater(store, index)
        updater.begin()
        for share in updater.steps():
            progress(min(share, 1))
        updater.finish(version)


def _empty_if_ahead(index: Index, store: Store) -> None:
    """A store that was put back from a backup lacks the last change that the index has seen."""
    with index:
        number = _mark(index, "last change")
        date = _mark(index, "its date")
        if number and store.select(ChangeRow, ["date"], {"id": number}) != [(date,)]:
            tables = index.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
            for (table,) in tables:
                index.execute(f"DELETE FROM {table}")


def _mark(index: Index, name: str) -> int | None:
    row = index.execute("SELECT value FROM marks WHERE name = ?", [name]).fetchone()
    return row[0] if row else None


class _Updater:
    def __init__(self, store: Store, index: Index) -> None:
        self._store = store
        self._index = index
        self._wanted = [tag.label for tag in Wanted(keep_settings_of(store).languages).tags]

    def _set(self, name: str, value: float) -> None:
        self._index.execute("REPLACE INTO marks VALUES (?, ?)", [name, value])

    def _lock(self) -> Index:
        """Rows are read under the index's lock, so that an older state never replaces a newer."""
        self._index.execute("BEGIN IMMEDIATE")
        return self._index

    def _unapplied(self) -> list[int]:
        later = {"id": Range(above=_mark(self._index, "floor") or 0)}
        ids = {number for (number,) in self._store.select(ChangeRow, ["id"], later)}
        return sorted(ids - {number for (number,) in self._index.execute("SELECT id FROM applied")})

    def _note_applied(self, ids: Sequence[int]) -> None:
        rows = [(number, time.time()) for number in ids]
        self._index.executemany("INSERT OR IGNORE INTO applied VALUES (?, ?)", rows)
        for number, date in self._store.select(ChangeRow, ["id", "date"], {"id": list(ids[-1:])}):
            self._set("last change", number)
            self._set("its date", date)

    def begin(self) -> None:
        """A new index reads all rows, which covers the changes so far."""
        with self._lock():
            if _mark(self._index, "floor") is None:
                self._note_applied(self._unapplied())
                for name in ("floor", SentenceRow.TABLE, TextRow.TABLE):
                    self._set(name, 0)

    def steps(self) -> Iterator[float]:
        if _mark(self._index, "version") is None:
            yield from self._read_all()
        changes = self._unapplied()
        for start in range(0, len(changes), _CHANGES_AT_ONCE):
            with self._lock():
                ids = changes[start : start + _CHANGES_AT_ONCE]
                logged = list(map(Changes.of, self._store.find(ChangeRow, {"id": ids})))
                self._renew_sentences(set().union(*(changes.sentences for changes in logged)))
                self._renew_pages(set().union(*(changes.pages for changes in logged)))
                self._note_applied(ids)
            yield start / len(changes)

    def _read_all(self) -> Iterator[float]:
        (done,) = self._index.execute("SELECT count(*) FROM sentences").fetchone()
        total = sum(sentence_counts(self._store).values()) + count(self._store, TextRow, {}) * 5
        for table, size, renew, weight in (
            (SentenceRow, _SENTENCES_AT_ONCE, self._renew_sentences, 1),
            (TextRow, _PAGES_AT_ONCE, self._renew_pages, 5),
        ):
            while True:
                with self._lock():
                    onward = {"id": Range(above=_mark(self._index, table.TABLE))}
                    ids = [n for (n,) in self._store.select(table, ["id"], onward, "id", size)]
                    if not ids:
                        break
                    renew(ids)
                    self._set(table.TABLE, ids[-1])
                done += len(ids) * weight
                yield done / max(total, 1)

    def finish(self, version: int) -> None:
        settled = time.time() - (_LONGEST_TRANSACTION if self._store.shared else 0)
        with self._lock() as index:
            (floor,) = index.execute(
                "SELECT max(id) FROM applied WHERE date <= ?", [settled]
            ).fetchone()
            if floor:
                self._set("floor", floor)
                index.execute("DELETE FROM applied WHERE id <= ?", [floor])
            self._set("version", version)

    def _renew_sentences(self, ids: Collection[int]) -> None:
        index = self._index
        listed = [json.dumps(list(ids))]
        among = "FROM sentences WHERE id IN (SELECT value FROM json_each(?))"
        rows = list(map(_row_of, Owners(self._store).of_ids(ids)))
        before = set(index.execute(f"SELECT id, document, text {among}", listed))
        after = {(row[0], row[1], row[-1]) for row in rows}
        new = {number: (document, text) for number, document, text in after - before}
        renew_blocks(index, [number for number, _, _ in before - after], new)
        owners = {document for _, document, _ in before}
        index.execute(f"DELETE {among}", listed)
        index.executemany("INSERT INTO sentences VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
        index.executemany("DELETE FROM documents WHERE id = ?", [(n,) for n in owners])
        self._renew_documents({"home_of": list(owners | {row[1] for row in rows})})

    def _renew_documents(self, where: Where) -> None:
        fields = ["home_of", "host", "kind", "published", "author", "key", "url"]
        homes = (row for row in self._store.select(VersionRow, fields, where) if row[0])
        self._index.executemany("REPLACE INTO documents VALUES (?, ?, ?, ?, ?, ?, ?)", homes)

    def _renew_pages(self, ids: Collection[int]) -> None:
        self._renew_documents({"page": list(ids)})
        self._index.executemany("DELETE FROM near_misses WHERE page = ?", [(n,) for n in ids])
        for page, content in contents_of(self._store, ids).items():
            misses = nlargest(
                _NEAR_MISSES_A_PAGE, _near_misses(content, self._wanted), itemgetter(2)
            )
            rows = [(page, sentence_key(text), *rest) for text, *rest in misses]
            self._index.executemany("REPLACE INTO near_misses VALUES (?, ?, ?, ?)", rows)


def _near_misses(content: Content, wanted: Sequence[str]) -> Iterator[tuple[str, str, float]]:
    """The dropped sentences that may be wanted after all: in which language, and how likely.

    Only the likeliest language is stored. The rest of the probability is taken to be the wanted
    language's as far as the page is in that.
    """
    kept = Counter(sentence.language for sentence in content.sentences)
    language = max(kept, key=kept.__getitem__, default=next(iter(wanted), ""))
    others = [sentence for sentence in content.rejected if sentence.rule == "language"]
    share = kept.total() / max(kept.total() + len(others), 1)
    for sentence in content.rejected:
        if sentence.rule == "probability":
            yield sentence.text, sentence.language, sentence.probability
    if language:
        for sentence in others:
            doubt = max(1 - sentence.probability, 0.2 if sentence.language == UNKNOWN else 0.05)
            chance = doubt * (0.1 + 0.9 * share)
            if chance >= _LEAST_CHANCE:
                yield sentence.text, language, chance
