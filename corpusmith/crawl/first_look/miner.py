"""A worker's side of mining: read a slice of a file, and keep the captures that may yield."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple, Self

import numpy as np
from scrapy.settings import BaseSettings

from corpusmith.config.file import Config
from corpusmith.crawl.first_look.looking import BEYOND_DOUBT, FirstLook, Suspects
from corpusmith.crawl.workers.process import within_limits
from corpusmith.errors import CorpusError
from corpusmith.extraction.fetched import Fetched
from corpusmith.extraction.loader import Extractor
from corpusmith.extraction.router import Router
from corpusmith.http.client import Client
from corpusmith.http.headers import HTML_TYPES, PLAIN_TEXT, media_type
from corpusmith.sources.capture import Capture
from corpusmith.sources.mining import PASSED, Part, Slice
from corpusmith.sources.places import Damage, FilePlace
from corpusmith.sources.reading import Reader
from corpusmith.urls.logins import Logins
from corpusmith.urls.threads import thread_hint

Gives = Callable[[Fetched], bool]
"""Whether the full way would keep a sentence of a page."""

_SECONDS_A_SLICE = 0.5
"""Pages that wait for extraction get their turn between two slices."""
_MOST_HELD_BYTES = 8_000_000
# Each step is done for a whole batch, which keeps its code in the processor's cache.
_BATCH = 200
_BATCH_BYTES = 12_000_000


class _Held(NamedTuple):
    """An item that waits for the end of its slice: the detector is quicker on many sentences."""

    item: Capture | Damage
    page: Fetched | None = None
    """Without it, the item goes the full way."""
    suspects: Suspects = Suspects()


@dataclass(frozen=True)
class Orders:
    """What a worker needs to know before it can mine."""

    config: Config
    logins: Logins
    miners: int


class Miner:
    """Reads files slice by slice, within one worker."""

    def __init__(self, look: FirstLook, router: Router, reader: Reader, gives: Gives) -> None:
        self._look = look
        self._router = router
        self._reader = reader
        self._gives = gives
        self._onward: FilePlace | None = None
        self._items: Iterator[Capture | Damage] = iter(())
        self._next: list[Capture | Damage] = []
        """The item at `_onward`, which has been read already."""

    @classmethod
    def of(
        cls,
        settings: BaseSettings,
        orders: Orders,
        extractors: Mapping[str, Extractor],
        gives: Gives,
    ) -> Self | None:
        look = FirstLook.from_settings(settings)
        if look is None:
            return None
        client = Client.for_archives(settings, among=orders.miners)
        client.logins = orders.logins
        reader = Reader(client, settings.getint("DOWNLOAD_MAXSIZE"))
        return cls(look, Router(orders.config, extractors), reader, gives)

    def mine(self, part: Part, looks: bool = True) -> Slice:
        """The stream stays open for the next slice, since most cannot be taken up cheaply."""
        if part.start != self._onward:
            self._items = self._reader.without_digests(part.kind, part.start, part.origin)
            self._next = []
        piece = Slice()
        passed: list[tuple[int, int, int]] = []

        def pass_over(capture: Capture) -> None:
            if capture.date in part.span:
                passed.append(
                    (thread_hint(capture.url), *FilePlace.load(capture.place or "").position)
                )
            else:
                piece.counts["outside the dates"] += 1

        self._onward = None
        held = self._read_a_slice(part, piece, looks, pass_over)
        for (item, *_), is_promising in zip(held, self._judge(held), strict=True):
            if isinstance(item, Damage):
                piece.items.append(item)
            elif is_promising:
                piece.items.append(item.digested())
            else:
                pass_over(item)
        piece.passed = np.sort(np.array(passed, PASSED), order=("offset", "within"))
        piece.counts += self._reader.counts
        self._reader.counts.clear()
        self._onward = piece.onward
        return piece

    def _read_a_slice(
        self, part: Part, piece: Slice, looks: bool, pass_over: Callable[[Capture], None]
    ) -> list[_Held]:
        """Read until the time or the room is used up. Return what the detector has to judge."""
        held: list[_Held] = []
        size = 0
        until = time.monotonic() + _SECONDS_A_SLICE
        while not (piece.onward or piece.error) and (batch := self._read_a_batch(part, piece)):
            size += _hold(self._look_at(batch) if looks else map(_Held, batch), held, pass_over)
            if self._next and (size >= _MOST_HELD_BYTES or time.monotonic() > until):
                piece.onward = _place_of(self._next[0])
        return held

    def are_promising(self, captures: Sequence[Capture]) -> list[bool]:
        return self._judge(self._look_at(captures))

    def _read_a_batch(self, part: Part, piece: Slice) -> list[Capture | Damage]:
        """The end of the part and an error are noted in `piece`."""
        waiting = self._next
        self._next = []
        batch: list[Capture | Damage] = []
        size = 0
        try:
            for item in chain(waiting, self._items):
                if part.end and (place := _place_of(item)).offset >= part.end:
                    piece.onward = place
                if piece.onward or len(batch) >= _BATCH or size >= _BATCH_BYTES:
                    self._next = [item]
                    break
                batch.append(item)
                size += _size_of(item)
        except CorpusError as error:
            piece.error = error
        return batch

    def _look_at(self, items: Sequence[Capture | Damage]) -> list[_Held]:
        pages = [self._view_of(item) if isinstance(item, Capture) else None for item in items]
        with within_limits():
            suspects = iter(self._look.suspects_in([page for page in pages if page]))
        return [
            _Held(item, page, picked) if page and (picked := next(suspects)) else _Held(item)
            for item, page in zip(items, pages, strict=True)
        ]

    def _judge(self, held: Sequence[_Held]) -> list[bool]:
        """Most pages with one doubtful sentence give nothing, and are not worth a row."""
        with within_limits():
            weights = self._look.weigh([waiting.suspects for waiting in held])
            return [
                not page or weight >= BEYOND_DOUBT or bool(weight and self._gives(page))
                for (_, page, _), weight in zip(held, weights, strict=True)
            ]

    def _view_of(self, capture: Capture) -> Fetched | None:
        """Only a whole page that the `text` extractor alone would get is looked at."""
        is_page = capture.status in (200, 203) and capture.body and not capture.policy_file
        if not is_page or media_type(capture.headers) not in (*HTML_TYPES, PLAIN_TEXT):
            return None
        try:
            routing = self._router.route(capture.url, capture.date)
        except CorpusError:
            return None
        if routing.extractors != ("text",):
            return None
        return Fetched(
            capture.url,
            capture.headers,
            capture.body,
            capture.date,
            routing,
            charset=self._router.charset(capture.url),
            facts=capture.facts,
        )


def _size_of(item: Capture | Damage) -> int:
    return len(item.body) if isinstance(item, Capture) else 0


def _place_of(item: Capture | Damage) -> FilePlace:
    return item.place if isinstance(item, Damage) else FilePlace.load(item.place or "")


def _hold(seen: Iterable[_Held], held: list[_Held], pass_over: Callable[[Capture], None]) -> int:
    """Pass over the pages without any suspect sentence. Return the size of the others."""
    size = 0
    for looked_at in seen:
        item = looked_at.item
        if isinstance(item, Capture) and looked_at.page and not looked_at.suspects.sentences:
            pass_over(item)
        else:
            held.append(looked_at)
            size += _size_of(item)
    return size
