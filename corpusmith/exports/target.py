"""Where an export goes: standard output, or a file that appears only when it is complete."""

import bz2
import gzip
import lzma
import os
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import zstandard

from corpusmith.errors import CorpusError

_COMPRESSORS: Mapping[str, Callable[[Any], Any]] = {
    ".gz": lambda file: gzip.GzipFile("", "wb", 6, file),
    ".bz2": lambda file: bz2.BZ2File(file, "wb"),
    ".xz": lambda file: lzma.LZMAFile(file, "wb"),  # noqa: SIM115
    ".zst": lambda file: zstandard.ZstdCompressor().stream_writer(file, closefd=False),
}


def format_suffix(path: Path) -> str:
    """The ending that tells the format, before any that tells a compression."""
    plain = path.with_suffix("") if path.suffix.lower() in _COMPRESSORS else path
    return plain.suffix.lower()


@contextmanager
def opened(path: Path | None, compress: bool = True) -> Iterator[IO[bytes]]:
    if path is None or str(path) == "-":
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    # A device or a pipe cannot be replaced by another file.
    in_place = path.exists() and not path.is_file()
    partial = path if in_place else path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        with partial.open("wb") as file:
            if compress and (compressor := _COMPRESSORS.get(path.suffix.lower())):
                with compressor(file) as compressed:
                    yield compressed
            else:
                yield file
        if not in_place:
            partial.replace(path)
    except OSError as error:
        raise CorpusError(f"Cannot write {path}: {error.strerror}.") from None
    finally:
        if not in_place and partial.parent.is_dir():
            partial.unlink(missing_ok=True)
