"""Work that outlasts a request."""

import logging
import os
import re
import signal
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any

from corpusmith.errors import CorpusError, describe

_BEFORE_THE_SUMMARY = re.compile(r"\A.*\n(?=[\d,]+ pages? in )", re.S)

logger = logging.getLogger(__name__)


class BackgroundTask:
    """Runs `work` on a thread of its own."""

    def __init__(self, work: Callable[["BackgroundTask"], Any]) -> None:
        self.share: float | None = None
        """How much of it is done, if that is known."""
        self.result: Any = None
        self.error = ""
        self.was_stopped = False
        self._process: subprocess.Popen[str] | None = None
        self._thread = threading.Thread(target=self._run, args=[work], daemon=True)
        self._thread.start()

    def _run(self, work: Callable[["BackgroundTask"], Any]) -> None:
        try:
            self.result = work(self)
        except CorpusError as error:
            self.error = str(error)
        except Exception as error:
            logger.exception("A task of the workbench failed.")
            self.error = describe(error)

    def report(self, share: float) -> None:
        self.share = share

    def is_running(self, after_seconds: float = 0) -> bool:
        self._thread.join(after_seconds)
        return self._thread.is_alive()

    def run_command(self, location: str, arguments: Sequence[str]) -> str:
        """Run `corpusmith` on a store, and return its closing summary."""
        self._process = process = subprocess.Popen(
            [sys.executable, "-P", "-m", f"{__package__}.command", str(os.getpid()), *arguments],
            env=os.environ | {"CORPUS_STORE": location, "PYTHONIOENCODING": "utf-8"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            start_new_session=True,  # It gets one signal to stop, from `stop`, and not two.
        )
        with process:
            said = "".join(deque(process.stdout or (), 40)).strip()
        if process.returncode not in (0, 130, -signal.SIGINT):
            raise CorpusError(re.split("^Error: ", said, flags=re.M)[-1] or "It was killed.")
        return _BEFORE_THE_SUMMARY.sub("", said)

    def stop(self) -> None:
        """As Ctrl-C does, which loses nothing."""
        if self._process and self.is_running():
            self.was_stopped = True
            self._process.send_signal(signal.SIGINT)
            self.is_running(10)
