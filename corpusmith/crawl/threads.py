"""Iterate over a blocking generator without blocking the reactor."""

import asyncio
import threading
from collections.abc import AsyncIterator, Iterable
from contextlib import suppress
from typing import Any, TypeVar

T = TypeVar("T")

_END = object()


async def in_thread(items: Iterable[T], ahead: int) -> AsyncIterator[T]:
    """The thread is a daemon, so that Ctrl-C need not wait for a download or a back-off."""
    loop = asyncio.get_running_loop()
    room = threading.Semaphore(ahead)
    queue = asyncio.Queue[tuple[Any, Exception | None]]()

    def produce() -> None:
        ending = None
        try:
            for item in items:
                room.acquire()
                loop.call_soon_threadsafe(queue.put_nowait, (item, None))
        except Exception as error:
            ending = error
        with suppress(RuntimeError):  # The loop has closed.
            loop.call_soon_threadsafe(queue.put_nowait, (_END, ending))

    threading.Thread(target=produce, daemon=True).start()
    while True:
        item, error = await queue.get()
        if error:
            raise error
        if item is _END:
            return
        room.release()
        yield item
