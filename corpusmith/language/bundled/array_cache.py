"""Keep an unpacked model in the user's cache folder, where all workers share one copy of it."""

import os
from collections.abc import Callable
from contextlib import suppress
from importlib.resources import files
from io import BytesIO
from pathlib import Path
from shutil import rmtree
from tempfile import TemporaryDirectory
from typing import Any
from zipfile import ZipFile

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray

from corpusmith.encoding.hashing import digest
from corpusmith.files.reading import cache_folder

Arrays = dict[str, NDArray[Any]]
# The second is for a user without a home folder, and the last two for a damaged file.
_NO_CACHE = (OSError, RuntimeError, ValueError, EOFError)


def cached_arrays(name: str, make: Callable[[], Arrays]) -> Arrays:
    """Without a cache that can be written to, every process makes its own."""
    with suppress(*_NO_CACHE):
        return _load(cache_folder() / name)
    with suppress(*_NO_CACHE):
        folder = cache_folder() / name
        folder.parent.mkdir(parents=True, exist_ok=True)
        # Workers start together. One unpacks the model, and the others wait for it.
        with FileLock(f"{folder}.lock"):
            with suppress(*_NO_CACHE):
                return _load(folder)
            _save(make(), folder)
        return _load(folder)
    return make()


def _load(folder: Path) -> Arrays:
    keys = (folder / "contents").read_text().split()
    return {key: np.asarray(np.load(folder / f"{key}.npy", mmap_mode="r")) for key in keys}


def _save(arrays: Arrays, folder: Path) -> None:
    """The folder appears whole or not at all."""
    with TemporaryDirectory(dir=folder.parent) as scratch:
        draft = Path(scratch, folder.name)
        draft.mkdir()
        for key, array in arrays.items():
            with (draft / f"{key}.npy").open("wb") as file:
                np.save(file, array)
                file.flush()
                os.fsync(file.fileno())
        (draft / "contents").write_text("\n".join(arrays))
        rmtree(folder, ignore_errors=True)
        draft.rename(folder)


def bundled_file(name: str) -> Arrays:
    return dict(np.load(BytesIO((files(__package__) / f"{name}.npz").read_bytes())))


def bundled_arrays(name: str, unpack: Callable[[Arrays], Arrays]) -> Arrays:
    """Unpack one of this package's models. Each edition of it has a cache of its own."""
    return cached_arrays(f"{name}-{edition_of(name)}", lambda: unpack(bundled_file(name)))


def edition_of(name: str) -> str:
    with (files(__package__) / f"{name}.npz").open("rb") as file, ZipFile(file) as archive:
        return digest(str([member.CRC for member in archive.infolist()])).hex()[:12]
