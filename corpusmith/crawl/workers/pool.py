"""Worker processes, in which a crash or a hang costs one task.

Pools that build on multiprocessing import the user's script again in every worker, which would
restart a crawl that has no `__main__` guard. They also cannot start in a daemonic process.
"""

import asyncio
import logging
import os
import pickle
import signal
import socket
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

import psutil

from corpusmith.crawl.workers.launching import launch
from corpusmith.crawl.workers.process import HEADER, frame
from corpusmith.errors import CorpusError

Tool = TypeVar("Tool")
Tool_contra = TypeVar("Tool_contra", contravariant=True)
Result = TypeVar("Result")
Result_co = TypeVar("Result_co", covariant=True)

_TICK = 0.05
_LONGEST_TICK = 1.0


class WorkerTask(Protocol[Tool_contra, Result_co]):
    """A piece of work that is sent to a worker, and done there with its tools."""

    def run(self, tool: Tool_contra) -> Result_co:
        """Runs in a worker."""


class TaskFailed(Exception):
    """A task raised, went past a limit or crashed its worker."""


class _WorkerLost(TaskFailed):
    """The worker may have been killed from outside, or bloated by earlier tasks."""


@dataclass(frozen=True)
class WorkerLimits:
    """For one task. 0 is no limit."""

    seconds: float = 0
    megabytes: int = 0


class _Worker:
    def __init__(self, module: str, limits: WorkerLimits) -> None:
        self._limits = limits
        self._socket, theirs = socket.socketpair()
        self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 1 << 20)
        with theirs:
            self._process = launch(theirs, module)
        self._socket.setblocking(False)
        self.ready = self.is_dead = False
        self._memory_when_ready = 0

    async def prepare(self, build: Callable[[], object]) -> None:
        try:
            self.ready, problem = await self._ask(build)
        except OSError:
            problem = f"A worker process died as it started ({_ending(self.kill())})."
        if not self.ready:
            raise CorpusError(problem)
        self.count_memory_from_here()

    def count_memory_from_here(self) -> None:
        self._memory_when_ready = self._memory()

    async def run(self, task: WorkerTask[Any, Result], is_limited: bool) -> Result:
        """Unless it `is_limited` as a whole, the task says in which parts the limits hold."""
        self._watch = watch = _Watch(self, self._limits)
        watch.switch(is_limited)
        try:
            succeeded, result = await self._ask(task)
        except OSError:
            ending = _ending(self.kill())
            raise watch.verdict or _WorkerLost(f"it crashed its worker ({ending})") from None
        finally:
            watch.switch(False)
        if not succeeded:
            raise TaskFailed(result)
        reply: Result = result
        return reply

    async def _ask(self, message: object) -> tuple[bool, Any]:
        data = frame(message)
        try:
            await asyncio.get_running_loop().sock_sendall(self._socket, data)
            while (reply := await self._receive())[0] is None:
                self._take_note(reply[1])
        except BaseException:
            self.kill()  # Otherwise the next task would get this one's reply.
            raise
        return bool(reply[0]), reply[1]

    def _take_note(self, note: bool | tuple[str, int, str]) -> None:
        if isinstance(note, bool):
            self.count_memory_from_here()
            self._watch.switch(note)
        else:
            name, level, text = note
            logging.getLogger(name).log(level, "%s", text)

    async def _receive(self) -> tuple[bool | None, Any]:
        data = await self._read(int.from_bytes(await self._read(HEADER)))
        try:
            message: tuple[bool | None, Any] = pickle.loads(data)
        except Exception as error:
            return False, f"its result cannot be read: {error}"
        return message

    async def _read(self, size: int) -> bytearray:
        data = bytearray(size)
        rest = memoryview(data)
        while rest:
            count = await asyncio.get_running_loop().sock_recv_into(self._socket, rest)
            if not count:
                raise ConnectionResetError
            rest = rest[count:]
        return data

    def _memory(self) -> int:
        with suppress(psutil.Error):
            return psutil.Process(self._process.pid).memory_info().rss
        return 0

    def grown_megabytes(self) -> float:
        return (self._memory() - self._memory_when_ready) / 1e6

    def stop(self) -> None:
        """End the process, so that whoever waits for its reply finds the channel closed."""
        self.is_dead = True
        if self._process.returncode is None:
            try:
                os.killpg(self._process.pid, signal.SIGKILL)
            except (ProcessLookupError, PermissionError):
                self._process.kill()

    def kill(self) -> int:
        self.stop()
        self._socket.close()
        return self._process.wait()


class _Watch:
    """Stops a worker whose task goes past a limit."""

    def __init__(self, worker: _Worker, limits: WorkerLimits) -> None:
        self._worker = worker
        self._limits = limits
        self._spent = 0.0
        self.verdict: TaskFailed | None = None
        self._timer: asyncio.TimerHandle | None = None

    def switch(self, on: bool) -> None:
        """The time counts anew whenever it is switched on."""
        if self._timer:
            self._timer.cancel()
        if on:
            self._spent = 0
            self._schedule()

    def _schedule(self) -> None:
        self._timer = asyncio.get_running_loop().call_later(_TICK, self._check, time.monotonic())

    def _check(self, since: float) -> None:
        # A very late tick means that the process was suspended, which is not the task's doing.
        self._spent += min(time.monotonic() - since, _LONGEST_TICK)
        seconds = self._limits.seconds
        megabytes = self._limits.megabytes
        if 0 < seconds < self._spent:
            self.verdict = TaskFailed(f"it took over {seconds:g} s (CORPUS_EXTRACT_TIMEOUT)")
        elif 0 < megabytes < self._worker.grown_megabytes():
            self.verdict = _WorkerLost(f"it took over {megabytes} MB (CORPUS_WORKER_MEMORY)")
        if self.verdict:
            self._worker.stop()
        else:
            self._schedule()


class Workers(Generic[Tool]):
    """Each worker builds a tool once, and then runs tasks with it."""

    def __init__(self, count: int, limits: WorkerLimits, module: str) -> None:
        """The processes start at once, and import `module` while the crawl gets ready."""
        self.count = count or _cores()
        self._limits = limits
        self._module = module
        self._all = [_Worker(module, limits) for _ in range(self.count)]
        self._idle: list[int] = []
        self._waiting = deque[tuple[int | None, asyncio.Future[int]]]()

    async def start(self, build: Callable[[], Tool]) -> None:
        self._build = build
        starts = (worker.prepare(build) for worker in self._all)
        for problem in await asyncio.gather(*starts, return_exceptions=True):
            if problem:
                raise problem
        self._idle += range(self.count)
        self._hand_out()

    async def run(self, task: WorkerTask[Tool, Result]) -> Result:
        return await self._run(None, task, is_limited=True)

    async def run_on(self, number: int, task: WorkerTask[Tool, Result]) -> Result:
        """For a task that leaves a stream open in its worker.

        It may wait long for a download, and a file may need 2 GB to unpack. So the limits hold
        only where it asks for them, with `within_limits`.
        """
        result = await self._run(number, task, is_limited=False)
        self._all[number].count_memory_from_here()
        return result

    async def _run(
        self, wanted: int | None, task: WorkerTask[Tool, Result], is_limited: bool
    ) -> Result:
        turn = asyncio.get_running_loop().create_future()
        self._waiting.append((wanted, turn))
        self._hand_out()
        try:
            place = await turn
            with suppress(_WorkerLost):  # That gets a second chance, in a new worker.
                return await self._run_at(place, task, is_limited)
            return await self._run_at(place, task, is_limited)
        finally:
            if turn.done() and not turn.cancelled():
                self._idle.append(turn.result())
                self._hand_out()

    def _hand_out(self) -> None:
        """Each idle worker goes to the task that has waited longest for it."""
        for place in list(self._idle):
            for number, (wanted, turn) in enumerate(self._waiting):
                if wanted in (None, place) and not turn.cancelled():
                    del self._waiting[number]
                    self._idle.remove(place)
                    turn.set_result(place)
                    break

    async def _run_at(self, place: int, task: WorkerTask[Tool, Result], is_limited: bool) -> Result:
        if self._all[place].is_dead:
            self._all[place].kill()
            self._all[place] = _Worker(self._module, self._limits)
        if not self._all[place].ready:
            await self._all[place].prepare(self._build)
        return await self._all[place].run(task, is_limited)

    def close(self) -> None:
        for worker in self._all:
            worker.kill()


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _ending(code: int) -> str:
    return signal.strsignal(-code) or str(code) if code < 0 else f"exit code {code}"
