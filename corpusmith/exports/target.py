"""Where an export goes: standard output, or a file that appears only when it is complete."""

import bz2
import gzip
import lzma
import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import IO, Any

from corpusmith.encoding.compression import zstd
from corpusmith.errors import CorpusError

_COMPRESSORS: Mapping[str, Callable[[Any], Any]] = {
    ".gz": lambda file: gzip.GzipFile("", "wb", 6, file),
    ".bz2": lambda file: bz2.BZ2File(file, "wb"),
    ".xz": lambda file: lzma.LZMAFile(file, "wb"),  # noqa: SIM115
    ".zst": lambda file: zstd.ZstdFile(file, "wb"),
}


def format_suffix(path: Path) -> str:
    """The ending that tells the format, before any that tells a compression."""
    plain = path.with_suffix("") if path.suffix.lower() in _COMPRESSORS else path
    return plain.suffix.lower()


class NamelessFile:
    """A file that has no name until it is complete, so that a kill leaves no text behind."""

    def __init__(self, folder: Path) -> None:
        try:
            descriptor = os.open(folder, getattr(os, "O_TMPFILE", 0) | os.O_RDWR, 0o666)
            self.file: IO[bytes] = os.fdopen(descriptor, "w+b")
        except OSError:  # Only Linux has such files, and not on every file system.
            self.file = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115

    def name_as(self, path: Path) -> None:
        self.file.flush()
        partial = path.with_name(f"{path.name}.{os.getpid()}.partial")
        try:
            if not self._link(partial):
                self.file.seek(0)
                with partial.open("wb") as copy:
                    shutil.copyfileobj(self.file, copy)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)

    def _link(self, path: Path) -> bool:
        descriptor = self.file.fileno()
        try:
            # With `src_dir_fd` Python calls linkat(), which can follow the link to the open file.
            os.link(f"/proc/self/fd/{descriptor}", path, src_dir_fd=descriptor)
        except OSError:
            return False
        return True

    def close(self) -> None:
        self.file.close()


def is_terminal(path: Path | None) -> bool:
    return (path is None or str(path) == "-") and sys.stdout.isatty()


@contextmanager
def opened(path: Path | None, compress: bool = True) -> Iterator[IO[bytes]]:
    if path is None or str(path) == "-":
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    try:
        with ExitStack() as stack:
            # A device or a pipe cannot be replaced by another file.
            in_place = path.exists() and not path.is_file()
            draft = None if in_place else stack.enter_context(closing(NamelessFile(path.parent)))
            file = draft.file if draft else stack.enter_context(path.open("wb"))
            if compress and (compressor := _COMPRESSORS.get(path.suffix.lower())):
                with compressor(file) as compressed:
                    yield compressed
            else:
                yield file
            if draft:
                draft.name_as(path)
    except OSError as error:
        raise CorpusError(f"Cannot write {path}: {error.strerror}.") from None
