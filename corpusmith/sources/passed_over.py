"""Find the passed-over captures that are needed after all.

A later capture of a thread that gave sentences may show that a post was edited, and then has none
of the language left. Without it, the corpus would keep the old text.
"""

import json
from array import array
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from secrets import token_hex
from tempfile import TemporaryDirectory, TemporaryFile

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray

from corpusmith.hashing import digest
from corpusmith.sources.capture import Capture
from corpusmith.sources.mining import PASSED
from corpusmith.sources.places import Place
from corpusmith.stores.base import Store
from corpusmith.stores.locations import derived_folder
from corpusmith.stores.rows import PageRow
from corpusmith.stores.thread import StoreThread
from corpusmith.urls.threads import thread_hint

_SETTLED = ".settled"
_UNDER_WAY = 5000
"""More captures than can be between the reader and their commit."""


class PassedOver:
    """The places of passed-over captures, which stay on disk for this replay and later ones.

    Each run keeps a note for each of its files. Those of a run that has ended well are settled:
    only a thread that enters the store later can need their captures.
    """

    def __init__(self, store: StoreThread) -> None:
        self._store, self._run = store, token_hex(6)
        self._folder: Path | None = None
        self._unsettled: dict[Path, None] = {}
        self._recent = LRUCache[int, None](_UNDER_WAY)
        self._taken = array("q")
        self._is_carrying_on = False

    def take_up(self) -> None:
        """Call this before anything is mined, even if all files are done."""
        if self._folder is None:
            self._folder = self._writable_folder()
            left = (note for note in self._folder.iterdir() if note.suffix != _SETTLED)
            self._unsettled = dict.fromkeys(sorted(left))
            self._is_carrying_on = bool(self._unsettled)

    def _writable_folder(self) -> Path:
        try:
            folder = self._store.wait(derived_folder, "passed")
            folder.mkdir(parents=True, exist_ok=True)
            TemporaryFile(dir=folder).close()
        except (OSError, RuntimeError):  # With MongoDB, a user may have no folder of their own.
            self._scratch = TemporaryDirectory()
            return Path(self._scratch.name)
        return folder

    def note_taken(self, captures: Iterable[Capture]) -> None:
        assert self._folder
        hints = [thread_hint(capture.url) for capture in captures if capture.body]
        if hints and not self._taken:
            # After a kill, this tells the next run that some threads have not been looked for.
            (mark := self._folder / self._run).touch()
            self._unsettled[mark] = None
        self._recent.update(dict.fromkeys(hints))
        self._taken.extend(hints)

    def needed_now(self, start: Place, passed: NDArray[np.void]) -> list[Place]:
        """Those whose thread has gone the full way. The others wait for `needed_in_the_end`."""
        assert self._folder
        is_needed = self._are_known(passed)
        if len(rest := passed[~is_needed]):
            note = self._folder / f"{digest(start.file).hex()}.{self._run}"
            self._unsettled[note] = None
            with note.open("ab") as file:
                file.write(json.dumps([start, len(rest)]).encode() + b"\n" + rest.tobytes())
        return _places(start, passed[is_needed])

    def needed_in_the_end(self) -> Iterator[Place]:
        """Archives need not be in the order of their dates, and nor need they be mined in it."""
        if not (self._folder and (self._taken or self._is_carrying_on)):
            return
        taken = np.unique(self._taken)
        for note in sorted(self._folder.iterdir()):
            for start, passed in _noted_in(note):
                is_needed = np.isin(passed["hint"], taken)
                is_needed |= self._are_known(passed) if self._is_carrying_on else False
                yield from _places(start, passed[is_needed])

    def settle(self) -> None:
        """Call this once all that was needed is committed."""
        for note in self._unsettled:
            with suppress(FileNotFoundError):  # Another replay of a shared store has done it.
                if note.stat().st_size:
                    note.rename(f"{note}{_SETTLED}")
                else:
                    note.unlink()

    def _are_known(self, passed: NDArray[np.void]) -> NDArray[np.bool_]:
        hints = passed["hint"].tolist()
        known = self._store.wait(_extracted_among, hints) if hints else set()
        return np.array([hint in known or hint in self._recent for hint in hints], np.bool_)


def _noted_in(note: Path) -> Iterator[tuple[Place, NDArray[np.void]]]:
    """A kill may have cut its end off. The next run has then read those captures again."""
    with suppress(FileNotFoundError), note.open("rb") as file:
        while (line := file.readline()).endswith(b"\n"):
            start, count = json.loads(line)
            if len(data := file.read(count * PASSED.itemsize)) == count * PASSED.itemsize:
                yield Place(*start), np.frombuffer(data, PASSED)


def _extracted_among(store: Store, hints: list[int]) -> set[int]:
    rows = store.select(PageRow, ["thread_hint", "extractor"], {"thread_hint": hints})
    return {hint for hint, extractor in rows if extractor}


def _places(start: Place, passed: NDArray[np.void]) -> list[Place]:
    return [start._replace(offset=offset, within=within) for _, offset, within in passed.tolist()]
