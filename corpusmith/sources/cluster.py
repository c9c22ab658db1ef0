"""Spread archive files over a Dask cluster. Each task runs the `replay` spider on one file."""

import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from corpusmith.errors import CorpusError, describe, needs_extra


@dataclass(frozen=True)
class FileReplay:
    """The task that a cluster's worker runs for one file."""

    arguments: list[str]
    folder: str
    store: str = field(repr=False)

    def __call__(self, file: str) -> tuple[str, int, str]:
        # A Twisted reactor runs only once, so each replay needs a process of its own.
        done = subprocess.run(
            [sys.executable, "-m", "corpusmith", "replay", file, *self.arguments],
            env=os.environ | {"CORPUS_STORE": self.store},
            cwd=self.folder if os.access(self.folder, os.X_OK) else None,
            capture_output=True,
            text=True,
            check=False,
        )
        return file, done.returncode, done.stderr.strip()


def replay_on_cluster(
    address: str, files: Sequence[str], task: FileReplay
) -> Iterator[tuple[str, int, str]]:
    """Yield each file with its exit code and messages. Dask runs a lost worker's tasks again."""
    with needs_extra("dask"):
        from distributed import Client, KilledWorker, as_completed
    try:
        client = Client(address, timeout=15, set_as_default=False)
    except (OSError, ValueError) as error:
        raise CorpusError(
            f"Cannot reach the Dask scheduler at {address}: {describe(error)}"
        ) from None
    with client:
        futures = {client.submit(task, file, pure=False): file for file in files}
        for future in as_completed(futures, loop=client.loop):
            try:
                yield future.result()
            except (KilledWorker, OSError, ImportError) as error:
                yield futures[future], 1, describe(error)
