"""A worker's side of the pool: build a tool from the first message, then run tasks."""

import ctypes
import gc
import logging
import os
import pickle
import signal
import socket
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from importlib import import_module
from typing import Any

from corpusmith.config.memory import expect_many_pages
from corpusmith.errors import CorpusError, describe

HEADER = 8
_PR_SET_PDEATHSIG = 1


def frame(message: Any) -> bytes:
    data = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    return len(data).to_bytes(HEADER) + data


def end_with(parent: int, number: signal.Signals) -> None:
    """Have this process get a signal when its parent is gone."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os.kill(os.getpid(), number)

    if sys.platform == "linux":  # This works even while C code holds the interpreter.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, number)
    if sys.platform != "linux" or os.getppid() != parent:
        threading.Thread(target=watch, daemon=True).start()


class _LogForwarder(logging.Handler):
    """Each record goes at once, so that those of a task that hangs or crashes are not lost."""

    def __init__(self, channel: socket.socket) -> None:
        super().__init__()
        self._channel = channel

    def emit(self, record: logging.LogRecord) -> None:
        self.send((None, (record.name, record.levelno, self.format(record))))

    def send(self, message: Any) -> None:
        data = frame(message)
        with self.lock or nullcontext():
            self._channel.sendall(data)


@contextmanager
def within_limits() -> Iterator[None]:
    """Have the limits of time and memory hold for this part of a task that has none."""
    outgoing = [handler for handler in logging.root.handlers if isinstance(handler, _LogForwarder)]
    for channel in outgoing:
        channel.send((None, True))
    try:
        yield
    finally:
        for channel in outgoing:
            channel.send((None, False))


def serve(descriptor: int, parent: int) -> None:
    """Each reply is whether the message succeeded, and its result or the reason.

    Log records and what `within_limits` says come before it, with None in place of success.
    """
    end_with(parent, signal.SIGKILL)
    expect_many_pages()
    tool = None
    with socket.socket(fileno=descriptor) as channel, channel.makefile("rb") as incoming:
        outgoing = _LogForwarder(channel)
        logging.root.addHandler(outgoing)
        while header := incoming.read(HEADER):
            data = incoming.read(int.from_bytes(header))
            try:
                if tool is None:
                    tool = pickle.loads(data)()
                    outgoing.send((True, None))
                    gc.freeze()
                else:
                    outgoing.send((True, pickle.loads(data).run(tool)))
            except Exception as error:
                reason = str(error) if isinstance(error, CorpusError) else describe(error)
                outgoing.send((False, reason))


if __name__ == "__main__":
    import_module(sys.argv[3])  # This takes the longest, and need not wait for the first message.
    serve(int(sys.argv[1]), int(sys.argv[2]))
