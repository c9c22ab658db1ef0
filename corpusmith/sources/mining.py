"""Have the workers read files, so that only the captures which may yield reach the main process.

Several parts are mined at once, but come out in the order of their files.
"""

import threading
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from queue import SimpleQueue
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from corpusmith.errors import CorpusError
from corpusmith.sources.capture import Capture
from corpusmith.sources.formats.files import Origin
from corpusmith.sources.formats.kinds import FileKind
from corpusmith.sources.formats.warc import start_of_a_member
from corpusmith.sources.places import Damage, FilePlace
from corpusmith.sources.streams import IN_ZIP, is_remote, local_file, read_blocks
from corpusmith.values.dates import Span

T = TypeVar("T")

PASSED = np.dtype([("hint", np.int64), ("offset", np.int64), ("within", np.int64)])
"""All that the main process learns of a passed-over capture: its place and `thread_hint`."""
PART_BYTES = 16 << 20
_MOST_WAITING_BYTES = 3_000_000


class Part(NamedTuple):
    """A file, or a range of one."""

    kind: FileKind
    origin: Origin
    span: Span
    start: FilePlace
    end: int | None = None
    """The offset at which the next part begins."""


@dataclass
class Slice:
    """What one stretch of reading gave."""

    items: list[Capture | Damage] = field(default_factory=list)
    passed: NDArray[np.void] = field(default_factory=lambda: np.zeros(0, PASSED))
    counts: Counter[str] = field(default_factory=Counter)
    onward: FilePlace | None = None
    """Where the file goes on, unless it has ended."""
    error: CorpusError | None = None

    @property
    def size(self) -> int:
        return sum(len(item.body) for item in self.items if isinstance(item, Capture))


def parts_of(whole: Part) -> Iterator[Part]:
    """An archive on disk that is gzipped by record can be cut. Any other file is one part."""
    file = whole.start.file
    start = whole.start
    if (
        whole.kind is FileKind.ARCHIVE
        and file.lower().endswith(".gz")
        and not (is_remote(file) or IN_ZIP in file)
    ):
        for offset in range(start.offset + PART_BYTES, local_file(file).stat().st_size, PART_BYTES):
            with closing(read_blocks(file, offset, None)) as blocks:
                cut = start_of_a_member(blocks, offset)
            if cut:
                yield whole._replace(start=start, end=cut)
                start = FilePlace(file, cut)
    yield whole._replace(start=start)


class _Mined:
    """The slices of one part, on their way from its miner to the reader."""

    def __init__(self, part: Part) -> None:
        self.part = part
        self._slices = deque[Slice | Exception | None]()
        self._size = 0
        self._changed = threading.Condition()

    def put(self, item: Slice | Exception | None) -> None:
        with self._changed:
            self._slices.append(item)
            self._size += item.size if isinstance(item, Slice) else 0
            self._changed.notify_all()
            self._changed.wait_for(lambda: self._size < _MOST_WAITING_BYTES)

    def __iter__(self) -> Iterator[Slice]:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._slices)
                item = self._slices.popleft()
                self._size -= item.size if isinstance(item, Slice) else 0
                self._changed.notify_all()
            if isinstance(item, Exception):
                raise item
            if item is None:
                return
            yield item


@dataclass(frozen=True)
class Miners:
    """Hands the parts of files to the workers, and takes their slices in order."""

    mine: Callable[[Part, int], Slice]
    """Has the worker with that number mine the first slice of a part."""
    count: int

    def mined(self, items: Iterable[tuple[T, Part | None]]) -> Iterator[tuple[T, Iterable[Slice]]]:
        """Each item with its part's slices, which must all be read before the next is asked for."""
        jobs = SimpleQueue[_Mined | None]()
        waiting = deque[tuple[T, Iterable[Slice]]]()
        for number in range(self.count):
            # As daemons, they do not make Ctrl-C wait for a download.
            threading.Thread(target=self._work, args=(jobs, number), daemon=True).start()
        try:
            for item, part in items:
                if mined := part and _Mined(part):
                    jobs.put(mined)
                waiting.append((item, mined or ()))
                if len(waiting) > 2 * self.count:
                    yield waiting.popleft()
            yield from waiting
        finally:
            for _ in range(self.count):
                jobs.put(None)

    def _work(self, jobs: "SimpleQueue[_Mined | None]", number: int) -> None:
        while mined := jobs.get():
            part = mined.part
            try:
                while True:
                    piece = self.mine(part, number)
                    mined.put(piece)
                    if piece.onward is None or (part.end and piece.onward.offset >= part.end):
                        break
                    part = part._replace(start=piece.onward)
                mined.put(None)
            except Exception as error:
                mined.put(error)
