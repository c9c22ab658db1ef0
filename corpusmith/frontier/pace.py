"""How often each host may be asked."""

import asyncio
import time
from dataclasses import dataclass, field
from typing import Protocol

from cachetools import LRUCache

_FAILURES_TO_GIVE_UP = 6
_REMEMBERED = 10_000
_LONGEST_QUEUE = 4


class Slots(Protocol):
    """The downloader's queue for each host."""

    def delay(self, host: str) -> float: ...

    def concurrency(self, host: str) -> int: ...

    def last_request(self, host: str) -> float:
        """When it last sent a request: now if one is waiting, and 0 for never."""

    def use_delay(self, host: str, delay: float) -> None:
        """Take this delay, unless the user has set one for the host's slot."""


class AddressPace:
    """Spaces the requests to one IP address, however many host names share it."""

    def __init__(self, delay: float) -> None:
        self.delay = delay
        self._queues = LRUCache[str, _Queue](_REMEMBERED)
        self._queue_of_host = LRUCache[str, _Queue](_REMEMBERED)

    async def wait_for_turn(self, host: str, address: str) -> None:
        queue = self._queue_of_host[host] = self._queues.setdefault(address, _Queue())
        queue.waiting += 1
        try:
            async with queue.lock:
                await asyncio.sleep(queue.last + self.delay - time.monotonic())
                queue.last = time.monotonic()
        finally:
            queue.waiting -= 1

    def is_crowded(self, host: str) -> bool:
        """Whether a further request would only wait, and hold a place that others could use."""
        queue = self._queue_of_host.get(host)
        return queue is not None and queue.waiting >= _LONGEST_QUEUE


@dataclass(slots=True)
class _Queue:
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    last: float = float("-inf")
    waiting: int = 0


@dataclass(slots=True)
class Backoff:
    """The rest that a host needs after failures, and whether to leave it for a later run."""

    until: float = 0
    streak: int = 0
    outage: int = 0

    def succeeded(self) -> None:
        self.streak = self.outage = 0

    def failed(self, attempts: int, asked_for: float, whole_host: bool) -> None:
        now = time.time()
        # Requests that were under way together fail together, and count once.
        if now >= self.until and attempts == 0:
            self.streak += 1
            self.outage += whole_host
        rest = 0.5 * 2 ** min(max(self.streak - 1, attempts), 4 if whole_host else 2)
        self.until = max(self.until, now + max(rest, asked_for))

    @property
    def given_up(self) -> bool:
        return self.outage >= _FAILURES_TO_GIVE_UP
