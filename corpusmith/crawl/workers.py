"""Worker processes, in which a crash or a hang costs one job.

Pools that build on multiprocessing import the user's script again in every worker, which would
restart a crawl that has no `__main__` guard. They also cannot start in a daemonic process.
"""

import asyncio
import ctypes
import gc
import os
import pickle
import signal
import socket
import subprocess
import sys
import threading
import time
from typing import Any

from corpusmith.errors import CorpusError, describe
from corpusmith.parts import load_class

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
# glibc would hand each page's buffers back to the kernel, and fault them in again for the next.
_KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(16 << 20), "MALLOC_TRIM_THRESHOLD_": str(32 << 20)}
_PR_SET_PDEATHSIG = 1
_HEADER = 8


class JobFailed(Exception):
    """A job raised, ran out of time or crashed its worker."""


def _frame(message: Any) -> bytes:
    data = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    return len(data).to_bytes(_HEADER) + data


class _Worker:
    def __init__(self, tool: str) -> None:
        self.socket, theirs = socket.socketpair()
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 1 << 20)
        with theirs:
            self.process = subprocess.Popen(
                [
                    sys.executable,
                    "-P",
                    "-m",
                    __name__,
                    tool,
                    str(theirs.fileno()),
                    str(os.getpid()),
                ],
                env=os.environ
                | _ONE_THREAD
                | _KEEP_MEMORY
                | {"PYTHONPATH": os.pathsep.join(sys.path)},
                stdin=subprocess.DEVNULL,
                stdout=2,  # An extractor's print() must not end up in a feed on standard output.
                pass_fds=[theirs.fileno()],
                start_new_session=True,  # Ctrl-C is for the crawl, which then stops its workers.
            )
        self.socket.setblocking(False)
        self.ready = False

    async def ask(self, message: Any) -> tuple[bool, Any]:
        await asyncio.get_running_loop().sock_sendall(self.socket, _frame(message))
        reply: tuple[bool, Any] = pickle.loads(
            await self._read(int.from_bytes(await self._read(_HEADER)))
        )
        return reply

    async def _read(self, size: int) -> bytearray:
        data = bytearray(size)
        rest = memoryview(data)
        while rest:
            if not (count := await asyncio.get_running_loop().sock_recv_into(self.socket, rest)):
                raise ConnectionResetError
            rest = rest[count:]
        return data

    def kill(self) -> int:
        if self.process.returncode is None:
            try:
                os.killpg(self.process.pid, signal.SIGKILL)
            except (ProcessLookupError, PermissionError):
                self.process.kill()
        self.socket.close()
        return self.process.wait()


class Workers:
    """Each worker builds `tool(*arguments)` once, and then runs its methods."""

    def __init__(self, count: int, timeout: float, tool: str) -> None:
        self.count = count or _cores()
        self._timeout, self._tool = timeout, tool
        self._all = [_Worker(tool) for _ in range(self.count)]
        self._idle = asyncio.Queue[int]()

    async def start(self, *arguments: Any) -> None:
        self._arguments = arguments
        for problem in await asyncio.gather(*map(self._prepare, self._all), return_exceptions=True):
            if problem:
                raise problem
        for place in range(self.count):
            self._idle.put_nowait(place)

    async def _prepare(self, worker: _Worker) -> None:
        try:
            worker.ready, problem = await worker.ask(self._arguments)
        except OSError:
            problem = f"A worker process died as it started ({_ending(worker.kill())})."
        if not worker.ready:
            raise CorpusError(problem)

    async def run(self, method: str, *arguments: Any) -> Any:
        place = await self._idle.get()
        try:
            # The worker may have been killed from outside, so a crash gets a second chance.
            for _ in range(2):
                worker = self._all[place]
                if not worker.ready:
                    await self._prepare(worker)
                try:
                    async with asyncio.timeout(self._timeout or None):
                        succeeded, result = await worker.ask((method, arguments))
                except TimeoutError:
                    self._replace(place)
                    raise JobFailed(
                        f"it took over {self._timeout:g} s (CORPUS_EXTRACT_TIMEOUT)"
                    ) from None
                except OSError:
                    succeeded, result = (
                        False,
                        f"it crashed its worker ({_ending(self._replace(place))})",
                    )
                else:
                    break
            if not succeeded:
                raise JobFailed(result)
            return result
        finally:
            self._idle.put_nowait(place)

    def _replace(self, place: int) -> int:
        code = self._all[place].kill()
        self._all[place] = _Worker(self._tool)
        return code

    def close(self) -> None:
        for worker in self._all:
            worker.kill()


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _ending(code: int) -> str:
    return signal.strsignal(-code) or str(code) if code < 0 else f"exit code {code}"


def _die_with(parent: int) -> None:
    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    if sys.platform == "linux":  # This works even while C code holds the interpreter.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    threading.Thread(target=watch, daemon=True).start()


def _serve(tool_path: str, descriptor: int, parent: int) -> None:
    _die_with(parent)
    gc.set_threshold(20_000)
    tool_class, tool = load_class("worker", tool_path), None
    with socket.socket(fileno=descriptor) as channel, channel.makefile("rb") as incoming:
        while header := incoming.read(_HEADER):
            data = incoming.read(int.from_bytes(header))
            try:
                if tool is None:
                    tool, reply = tool_class(*pickle.loads(data)), _frame((True, None))
                    gc.freeze()
                else:
                    method, arguments = pickle.loads(data)
                    reply = _frame((True, getattr(tool, method)(*arguments)))
            except Exception as error:
                reply = _frame(
                    (False, str(error) if isinstance(error, CorpusError) else describe(error))
                )
            channel.sendall(reply)


if __name__ == "__main__":
    _serve(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]))
