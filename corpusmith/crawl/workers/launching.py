"""Start a worker process: as a copy of this one where that is safe, and otherwise afresh."""

import logging
import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

import psutil

from corpusmith.crawl.workers import process

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class Fork:
    """A copy has all modules loaded, which saves a second. It offers as much as `Popen` must."""

    def __init__(self, channel: socket.socket) -> None:
        parent = os.getpid()
        self.pid = os.fork()
        self.returncode: int | None = None
        if not self.pid:
            try:
                _leave_the_crawl(channel.fileno())
                process.serve(channel.fileno(), parent)
            finally:
                os._exit(0)

    def kill(self) -> None:
        os.kill(self.pid, signal.SIGKILL)

    def wait(self) -> int:
        if self.returncode is None:
            self.returncode = os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])
        return self.returncode


def launch(channel: socket.socket, module: str) -> Fork | subprocess.Popen[bytes]:
    # Another thread might hold a lock, which nothing would release in the copy.
    if sys.platform == "linux" and psutil.Process().num_threads() == 1:
        return Fork(channel)
    arguments = [str(channel.fileno()), str(os.getpid()), module]
    return subprocess.Popen(
        [sys.executable, "-P", "-m", process.__name__, *arguments],
        env=os.environ | _ONE_THREAD | {"PYTHONPATH": os.pathsep.join(sys.path)},
        stdin=subprocess.DEVNULL,
        stdout=2,  # An extractor's print() must not end up in a feed on standard output.
        pass_fds=[channel.fileno()],
        start_new_session=True,  # Ctrl-C is for the crawl, which then stops its workers.
    )


def _leave_the_crawl(channel: int) -> None:
    """Make a copy as separate from the crawl as a fresh process is."""
    os.setsid()
    os.environ.update(_ONE_THREAD)
    signal.set_wakeup_fd(-1)
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGCHLD):
        signal.signal(number, signal.SIG_DFL)
    logging.root.handlers.clear()
    # A number that was closed could be given out again, while an old object still writes to it.
    nothing = os.open(os.devnull, os.O_RDWR)
    inherited = {int(entry.name) for entry in Path("/proc/self/fd").iterdir()}
    for descriptor in inherited - {2, channel, nothing}:
        os.dup2(2 if descriptor == 1 else nothing, descriptor)
