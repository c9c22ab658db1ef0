"""All use of the store during a crawl: off the event loop, one piece of work after another."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Concatenate, ParamSpec, TypeVar

from corpusmith.stores.base import Store

P = ParamSpec("P")
T = TypeVar("T")


class StoreThread:
    """Each method runs `work(store, *arguments)`."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.shared = store.shared
        self._thread = ThreadPoolExecutor(1, "store")

    async def run(
        self, work: Callable[Concatenate[Store, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        call = partial(work, self._store, *args, **kwargs)
        return await asyncio.get_running_loop().run_in_executor(self._thread, call)

    async def transact(
        self, work: Callable[Concatenate[Store, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        return await self.run(lambda store: store.transact(partial(work, store, *args, **kwargs)))

    def wait(
        self, work: Callable[Concatenate[Store, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Like `run`, for a caller on another thread."""
        return self._thread.submit(partial(work, self._store, *args, **kwargs)).result()

    def close(self) -> None:
        self._thread.shutdown()
