"""Reading the files that users name."""

import os
import zipfile
from pathlib import Path

from w3lib.encoding import html_to_unicode

from corpusmith.errors import CorpusError


def read_bytes(path: str | Path) -> bytes:
    """Read a file, which may lie inside a zipped egg."""
    path = Path(path).expanduser()
    egg = next(
        (parent for parent in path.parents if parent.suffix == ".egg" and parent.is_file()), None
    )
    try:
        source = zipfile.Path(egg, path.relative_to(egg).as_posix()) if egg else path
        return source.read_bytes()
    except OSError as error:
        raise CorpusError(f"Cannot read {path}: {error.strerror or 'no such file'}.") from None


def read_text(path: str | Path, strict: bool = True) -> str:
    """Read a UTF-8 file, with every kind of line ending as a line feed.

    If not `strict`, any byte order mark is followed, and what cannot be read is replaced.
    """
    data = read_bytes(path)
    try:
        text = data.decode("utf-8-sig") if strict else html_to_unicode("charset=utf-8", data)[1]
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise CorpusError(f"{path}, line {line}: not UTF-8. Save the file as UTF-8.") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def cache_folder() -> Path:
    """For what can be made again at any time."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "corpusmith"
