"""Keep an unpacked model in the user's cache folder, where all workers share one copy of it."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from shutil import rmtree
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from numpy.typing import NDArray

from corpusmith.files import cache_folder

Arrays = dict[str, NDArray[Any]]


def cached_arrays(name: str, make: Callable[[], Arrays]) -> Arrays:
    """Without a cache that can be written to, every process makes its own."""
    with suppress(OSError, RuntimeError, ValueError, EOFError):
        folder = cache_folder() / name
        keys = (folder / "contents").read_text().split()
        return {key: np.asarray(np.load(folder / f"{key}.npy", mmap_mode="r")) for key in keys}
    arrays = make()
    with suppress(OSError, RuntimeError):  # The latter is for a user without a home folder.
        _save(arrays, cache_folder() / name)
    return arrays


def _save(arrays: Arrays, folder: Path) -> None:
    """The folder appears whole or not at all."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder.parent) as scratch:
        (draft := Path(scratch, folder.name)).mkdir()
        for key, array in arrays.items():
            with (draft / f"{key}.npy").open("wb") as file:
                np.save(file, array)
                file.flush()
                os.fsync(file.fileno())
        (draft / "contents").write_text("\n".join(arrays))
        rmtree(folder, ignore_errors=True)
        draft.rename(folder)
