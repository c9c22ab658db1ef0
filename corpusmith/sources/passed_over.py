"""Find the passed-over captures that are needed after all.

A later capture of a page that gave sentences may show that a post was edited, and then has none
of the language left. Without it, the corpus would keep the old text.
"""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from glob import escape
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
from corpusmith.urls.parsing import url_hash

_UNDER_WAY = 5000
"""More captures than can be between the reader and their commit."""


class PassedOver:
    """The places of a replay's passed-over captures. They wait in files until it has ended well.

    Each run writes a file of its own, so a replay that was killed finds those of its earlier runs.
    """

    def __init__(self, store: StoreThread, replay_name: str) -> None:
        self._store = store
        try:
            beside = store.wait(derived_folder, "passed")
            beside.parent.mkdir(parents=True, exist_ok=True)
            TemporaryFile(dir=beside.parent).close()
        except (OSError, RuntimeError):  # With MongoDB, a user may have no folder of their own.
            self._scratch = TemporaryDirectory()
            beside = Path(self._scratch.name, "passed")
        prefix = f"{beside.name}-{digest(replay_name).hex()[:12]}-"
        self._earlier = sorted(beside.parent.glob(f"{escape(prefix)}*"))
        self._own = beside.with_name(prefix + token_hex(6))
        self._recent = LRUCache[int, None](_UNDER_WAY)
        self._has_taken = bool(self._earlier)

    def note_taken(self, captures: Iterable[Capture]) -> None:
        for capture in captures:
            if capture.body:
                self._recent[url_hash(capture.url)], self._has_taken = None, True

    def needed_now(self, start: Place, passed: NDArray[np.void]) -> list[Place]:
        """Those whose URL has gone the full way. The others wait for `needed_in_the_end`."""
        is_needed = self._are_known(passed)
        if len(rest := passed[~is_needed]):
            with self._own.open("ab") as file:
                file.write(json.dumps([start, len(rest)]).encode() + b"\n" + rest.tobytes())
        return _places(start, passed[is_needed])

    def needed_in_the_end(self) -> Iterator[Place]:
        """An archive need not be in the order of its dates."""
        for path in [*self._earlier, self._own] if self._has_taken else ():
            for start, passed in _noted_in(path):
                yield from _places(start, passed[self._are_known(passed)])

    def discard(self) -> None:
        """Call this once all that was needed is committed."""
        for path in [*self._earlier, self._own]:
            path.unlink(missing_ok=True)

    def _are_known(self, passed: NDArray[np.void]) -> NDArray[np.bool_]:
        urls = passed["url"].tolist()
        known = self._store.wait(_extracted_among, urls) if urls else set()
        return np.array([url in known or url in self._recent for url in urls], np.bool_)


def _noted_in(path: Path) -> Iterator[tuple[Place, NDArray[np.void]]]:
    """A kill may have cut the last note short. The next run has then read those captures again."""
    with suppress(FileNotFoundError), path.open("rb") as file:
        while (line := file.readline()).endswith(b"\n"):
            start, count = json.loads(line)
            if len(data := file.read(count * PASSED.itemsize)) == count * PASSED.itemsize:
                yield Place(*start), np.frombuffer(data, PASSED)


def _extracted_among(store: Store, urls: list[int]) -> set[int]:
    rows = store.select(PageRow, ["capture_of", "extractor"], {"capture_of": urls})
    return {url for url, extractor in rows if extractor}


def _places(start: Place, passed: NDArray[np.void]) -> list[Place]:
    return [start._replace(offset=offset, within=within) for _, offset, within in passed.tolist()]
