"""Find the passed-over captures that are needed after all.

A later capture of a page that gave sentences may show that a post was edited, and then has none
of the language left. Without it, the corpus would keep the old text.
"""

import json
from collections.abc import Iterable, Iterator
from tempfile import TemporaryFile

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray

from corpusmith.sources.capture import Capture
from corpusmith.sources.mining import PASSED
from corpusmith.sources.places import Place
from corpusmith.stores.base import Store
from corpusmith.stores.rows import PageRow
from corpusmith.stores.thread import StoreThread
from corpusmith.urls.parsing import url_hash

_UNDER_WAY = 5000
"""More captures than can be between the reader and their commit."""


class PassedOver:
    """The places of this replay's passed-over captures, which wait in a temporary file."""

    def __init__(self, store: StoreThread) -> None:
        self._store, self._file = store, TemporaryFile()  # noqa: SIM115
        self._recent = LRUCache[int, None](_UNDER_WAY)
        self._has_taken = False

    def note_taken(self, captures: Iterable[Capture]) -> None:
        for capture in captures:
            if capture.body:
                self._recent[url_hash(capture.url)], self._has_taken = None, True

    def needed_now(self, start: Place, passed: NDArray[np.void]) -> list[Place]:
        """Those whose URL has gone the full way. The others wait for `needed_in_the_end`."""
        is_needed = self._are_known(passed)
        if len(rest := passed[~is_needed]):
            self._file.write(json.dumps([start, len(rest)]).encode() + b"\n" + rest.tobytes())
        return _places(start, passed[is_needed])

    def needed_in_the_end(self) -> Iterator[Place]:
        """An archive need not be in the order of its dates."""
        with self._file as file:
            file.seek(0)
            while self._has_taken and (line := file.readline()):
                start, count = json.loads(line)
                passed = np.frombuffer(file.read(count * PASSED.itemsize), PASSED)
                yield from _places(Place(*start), passed[self._are_known(passed)])

    def _are_known(self, passed: NDArray[np.void]) -> NDArray[np.bool_]:
        urls = passed["url"].tolist()
        known = self._store.wait(_extracted_among, urls) if urls else set()
        return np.array([url in known or url in self._recent for url in urls], np.bool_)


def _extracted_among(store: Store, urls: list[int]) -> set[int]:
    rows = store.select(PageRow, ["capture_of", "extractor"], {"capture_of": urls})
    return {url for url, extractor in rows if extractor}


def _places(start: Place, passed: NDArray[np.void]) -> list[Place]:
    return [start._replace(offset=offset, within=within) for _, offset, within in passed.tolist()]
