"""Find the passed-over captures that are needed after all.

A later capture of a thread that gave sentences may show that a post was edited, and then has none
of the language left. Without it, the corpus would keep the old text.
"""

import sqlite3
from array import array
from collections.abc import Iterable, Iterator
from secrets import token_hex

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray

from corpusmith.sources.capture import Capture
from corpusmith.sources.mining import PASSED
from corpusmith.sources.places import FilePlace
from corpusmith.stores.base import Store
from corpusmith.stores.locations import derived_path
from corpusmith.stores.rows import PageRow
from corpusmith.stores.thread import StoreThread
from corpusmith.urls.threads import thread_hint

_UNDER_WAY = 5000
"""More captures than can be between the reader and their commit."""
_SCHEMA = """
CREATE TABLE IF NOT EXISTS notes (start TEXT, passed BLOB);
CREATE TABLE IF NOT EXISTS unfinished_runs (run TEXT PRIMARY KEY);
"""


class PassedOver:
    """The places of passed-over captures, which stay in a file for this replay and later ones.

    After a run that has ended well, only a thread that enters the store later can need them.
    """

    def __init__(self, store: StoreThread) -> None:
        self._store = store
        self._run = token_hex(6)
        self._recent = LRUCache[int, None](_UNDER_WAY)
        self._taken = array("q")
        self._notes: sqlite3.Connection | None = None
        self._unfinished: list[tuple[str]] = []
        """The earlier runs that were stopped before they had looked for all their threads."""

    def take_up(self) -> None:
        """Call this before anything is mined, even if all files are done."""
        if self._notes is None:
            try:
                path = self._store.wait(derived_path, "passed")
                path.parent.mkdir(parents=True, exist_ok=True)
                self._notes = _opened(str(path))
            except (OSError, RuntimeError, sqlite3.Error):
                self._notes = _opened("")  # With MongoDB, a user may have no folder of their own.
            self._unfinished = self._notes.execute("SELECT run FROM unfinished_runs").fetchall()
            self._notes.execute("INSERT INTO unfinished_runs VALUES (?)", [self._run])

    def note_taken(self, captures: Iterable[Capture]) -> None:
        hints = [thread_hint(capture.url) for capture in captures if capture.body]
        self._recent.update(dict.fromkeys(hints))
        self._taken.extend(hints)

    def needed_now(self, start: FilePlace, passed: NDArray[np.void]) -> list[FilePlace]:
        """Those whose thread has gone the full way. The others wait for `needed_in_the_end`."""
        assert self._notes
        is_needed = self._are_known(passed)
        rest = passed[~is_needed]
        if len(rest):
            self._notes.execute("INSERT INTO notes VALUES (?, ?)", [start.dump(), rest.tobytes()])
        return _places(start, passed[is_needed])

    def needed_in_the_end(self) -> Iterator[FilePlace]:
        """Archives need not be in the order of their dates, and nor need they be mined in it."""
        if not (self._notes and (self._taken or self._unfinished)):
            return
        taken = np.unique(self._taken)
        for start, data in self._notes.execute("SELECT start, passed FROM notes"):
            passed = np.frombuffer(data, PASSED)
            is_needed = np.isin(passed["hint"], taken)
            is_needed |= self._are_known(passed) if self._unfinished else False
            yield from _places(FilePlace.load(start), passed[is_needed])

    def settle(self) -> None:
        """Call this once all that was needed is committed."""
        if self._notes:
            runs = [*self._unfinished, (self._run,)]
            self._notes.executemany("DELETE FROM unfinished_runs WHERE run = ?", runs)
            self._notes.close()

    def _are_known(self, passed: NDArray[np.void]) -> NDArray[np.bool_]:
        hints = passed["hint"].tolist()
        known = self._store.wait(_extracted_among, hints) if hints else set()
        return np.array([hint in known or hint in self._recent for hint in hints], np.bool_)


def _opened(path: str) -> sqlite3.Connection:
    notes = sqlite3.connect(path, 60, isolation_level=None, check_same_thread=False)
    notes.executescript(f"PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; {_SCHEMA}")
    return notes


def _extracted_among(store: Store, hints: list[int]) -> set[int]:
    rows = store.select(PageRow, ["thread_hint", "extractor"], {"thread_hint": hints})
    return {hint for hint, extractor in rows if extractor}


def _places(start: FilePlace, passed: NDArray[np.void]) -> list[FilePlace]:
    return [start._replace(offset=offset, within=within) for _, offset, within in passed.tolist()]
