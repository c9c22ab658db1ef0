"""Expand what the user named into files, and read those that are not WARC or ARC."""

import glob
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from fnmatch import fnmatchcase
from pathlib import Path
from urllib.parse import quote

from corpusmith.content_codings import too_large
from corpusmith.dates import moment_of
from corpusmith.errors import CorpusError, describe
from corpusmith.sources.capture import Capture, payload_digest
from corpusmith.sources.cdx import Listed, listed_in_file
from corpusmith.sources.streams import is_remote, list_s3
from corpusmith.sources.warc import Place
from corpusmith.urls import redact, resolve

_ARCHIVES = (".warc", ".arc", ".warc.gz", ".arc.gz")
_RECORD_FILES = (".jsonl", ".ndjson")
_SAVED_PAGES = (".html", ".htm", ".xhtml")


@dataclass(frozen=True)
class InputFile:
    location: str
    name: str = ""
    """Its path within the folder that the user named, if that is how it was found."""

    @property
    def is_record_file(self) -> bool:
        return self.location.lower().endswith(_RECORD_FILES) and not is_remote(self.location)

    @property
    def is_saved_page(self) -> bool:
        return is_saved_page(self.location)


def is_saved_page(location: str) -> bool:
    return location.lower().endswith(_SAVED_PAGES) and not is_remote(location)


def find_inputs(names: Iterable[str]) -> list[InputFile]:
    sources: dict[str, InputFile] = {}
    for name in names:
        if not (found := list(_expand(name))):
            raise CorpusError(
                f"{redact(name)} names no file: no WARC, ARC, record file or saved page."
            )
        sources |= {source.location: source for source in found}
    return list(sources.values())


def _expand(name: str) -> Iterator[InputFile]:
    if name.lower().startswith("s3://") and (name.endswith("/") or "*" in name):
        found = list_s3(re.split(r"\*", name)[0])
        wanted = (
            url
            for url in found
            if fnmatchcase(url, name) or (name.endswith("/") and url.endswith(_ARCHIVES))
        )
        yield from map(InputFile, wanted)
    elif is_remote(name):
        yield InputFile(name)
    elif (path := Path(name).expanduser()).is_file():
        yield InputFile(str(path.resolve()))
    else:
        matches = [str(path)] if path.exists() else glob.glob(str(path), recursive=True)  # noqa: PTH207
        for match in map(Path, sorted(matches)):
            files = sorted(match.rglob("*")) if match.is_dir() else [match]
            for file in files:
                known = file.name.lower().endswith(_ARCHIVES + _RECORD_FILES + _SAVED_PAGES)
                if file.is_file() and not file.name.startswith(".") and (known or file == match):
                    within = file.relative_to(match).as_posix() if file != match else file.name
                    yield InputFile(str(file.resolve()), within)


def saved_page(source: InputFile, url: str, date: datetime | None, largest: int) -> Capture:
    """A URL that ends in "/" is the folder's, and each file's path is added to it."""
    path = Path(source.location)
    own = resolve("./" + quote(source.name), url) if source.name and url.endswith("/") else url
    try:
        status = path.stat()
        oversized = 0 < largest < status.st_size
        body = b"" if oversized else path.read_bytes()
    except OSError as error:
        raise CorpusError(f"Cannot read {path}: {error.strerror}.") from None
    capture = Capture(own or url, date or moment_of(status.st_mtime), payload_digest(body))
    capture.place, capture.headers, capture.body = (
        Place(str(path)).dump(),
        [("Content-Type", "text/html")],
        body,
    )
    capture.fault = too_large(largest) if oversized else ""
    return capture


def record_file(path: str, data_url: str) -> Iterator[Listed | CorpusError]:
    """CmonCrawl's JSON Lines of `domain_record`."""
    with Path(path).open(encoding="utf-8-sig", errors="replace") as lines:
        for number, line in enumerate(lines, 1):
            try:
                if line.strip() and (
                    listed := listed_in_file(json.loads(line)["domain_record"], data_url)
                ):
                    yield listed
            except (ValueError, LookupError, TypeError, AttributeError, CorpusError) as error:
                yield CorpusError(
                    f"{path}, line {number}: not a CmonCrawl domain_record. {describe(error)}"
                )
