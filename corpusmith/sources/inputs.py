"""Expand what the user named into files: folders, patterns, and Common Crawl's lists of paths."""

import glob
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field
from datetime import datetime
from fnmatch import fnmatchcase
from pathlib import Path

from corpusmith.errors import CorpusError, describe
from corpusmith.extraction.documents.mailboxes import is_a_mailbox
from corpusmith.http.client import Client
from corpusmith.sources import s3
from corpusmith.sources.cdx import COMMON_CRAWL_DATA, Listed, listed_in_file
from corpusmith.sources.formats.files import Origin
from corpusmith.sources.formats.kinds import KINDS_THAT_WORK, FileKind, kind_by_name
from corpusmith.sources.formats.lines import lines_of
from corpusmith.sources.formats.members import Damaged, unpacked
from corpusmith.sources.places import Unusable
from corpusmith.sources.streams import is_remote, read_blocks
from corpusmith.urls.parsing import redact
from corpusmith.values.dates import Span

_RELATIVE_PATH = re.compile(r"\w[\w=.+-]*(?:/\w[\w=.+-]*)*")


@dataclass(frozen=True)
class InputFile:
    """A file to replay, on disk or remote."""

    location: str
    name: str = ""
    """Its path within the folder that the user named, if that is how it was found."""

    @property
    def is_saved_page(self) -> bool:
        return kind_by_name(self.location) is FileKind.HTML and not is_remote(self.location)


@dataclass(frozen=True)
class Source:
    """A file with the options that it is read with."""

    file: str
    name: str = ""
    url: str = ""
    date: datetime | None = None
    columns: str = ""
    span: Span = Span()  # noqa: RUF009

    @property
    def origin(self) -> Origin:
        return Origin(self.file, self.name, self.url, self.date)

    def dump(self) -> str:
        dates = [
            moment and moment.isoformat()
            for moment in (self.date, self.span.since, self.span.before)
        ]
        options = {"name": self.name, "url": self.url, "columns": self.columns, "dates": dates}
        return json.dumps({"file": self.file} | options)

    @classmethod
    def load(cls, text: str) -> "Source":
        values = json.loads(text)
        date, since, before = (
            moment and datetime.fromisoformat(moment) for moment in values.pop("dates")
        )
        return cls(**values, date=date, span=Span(since, before))


@dataclass
class Inputs:
    """The files to replay, and the number of others that were left out."""

    files: list[InputFile] = field(default_factory=list)
    others: Counter[str] = field(default_factory=Counter)
    """The files of other kinds in the folders, by their suffix."""

    @property
    def left_out(self) -> Counter[str]:
        suffixes = [suffix or "no suffix" for suffix, _ in self.others.most_common(5)]
        label = f"files of unsupported kinds ({', '.join(suffixes)})"
        return +Counter({label: self.others.total()})


def find_inputs(names: Iterable[str]) -> Inputs:
    inputs = Inputs()
    files: dict[str, InputFile] = {}
    for name in names:
        others = Counter[str]()
        input_files = list(_expand(name, others))
        if not input_files:
            what = f"only {next(iter(Inputs([], others).left_out))}" if others else "no file"
            raise CorpusError(f"{redact(name)} names {what}. These work: {KINDS_THAT_WORK}.")
        files |= {file.location: file for file in input_files}
        inputs.others += others
    inputs.files = list(files.values())
    return inputs


def _expand(name: str, others: Counter[str]) -> Iterator[InputFile]:
    """The files that a path, a glob or a URL stands for. `others` counts those of unknown kinds."""
    if name.lower().startswith("s3://") and (name.endswith("/") or "*" in name):
        yield from _in_a_bucket(name, others)
    elif is_remote(name):
        yield InputFile(name)
    elif (path := Path(name).expanduser()).is_file():
        yield InputFile(str(path.resolve()))
    else:
        matches = [str(path)] if path.exists() else glob.glob(str(path), recursive=True)  # noqa: PTH207
        for match in map(Path, sorted(matches)):
            yield from _at(match, others)


def _in_a_bucket(name: str, others: Counter[str]) -> Iterator[InputFile]:
    for url in Client().persist(name, lambda: s3.files_under(name.partition("*")[0])):
        if fnmatchcase(url, name) or (name.endswith("/") and _is_read(url, others)):
            yield InputFile(url)


def _at(match: Path, others: Counter[str]) -> Iterator[InputFile]:
    """The file itself, or those in the folder. Hidden ones are left out."""
    if match.is_file() and not match.name.startswith("."):
        yield InputFile(str(match.resolve()), match.name)
    for file in sorted(match.rglob("*")):
        within = file.relative_to(match)
        is_hidden = any(part.startswith(".") for part in within.parts)
        if (
            file.is_file()
            and not is_hidden
            and (_is_a_mailbox(file) or _is_read(file.name, others))
        ):
            yield InputFile(str(file.resolve()), within.as_posix())


def _is_a_mailbox(file: Path) -> bool:
    """Mail programs give theirs names without a suffix, such as Inbox."""
    if file.suffix:
        return False
    with suppress(OSError), file.open("rb") as opened:
        return is_a_mailbox(opened.read(1000))
    return False


def _is_read(name: str, others: Counter[str]) -> bool:
    """A list of paths that lies in a folder is no reason to download a snapshot."""
    if kind_by_name(name) in (None, FileKind.PATHS):
        others[Path(name).suffix.lower()] += 1
        return False
    return True


def with_listed_files(
    files: Iterable[InputFile], client: Client, data_url: str | None
) -> Iterator[InputFile]:
    """Put the files that a wet.paths.gz or warc.paths.gz names in its place."""
    for file in files:
        if kind_by_name(file.location) is not FileKind.PATHS:
            yield file
            continue
        root, is_listed, _ = file.location.partition("/crawl-data/")
        beside = root if is_listed and is_remote(root) else COMMON_CRAWL_DATA
        for path in _listed_paths(file.location, client):
            yield InputFile(f"{(data_url or beside).rstrip('/')}/{path}")


def _listed_paths(location: str, client: Client) -> list[str]:
    try:
        with closing(read_blocks(location, 0, client)) as blocks:
            lines = list(lines_of(unpacked(blocks), 1000))
    except (Damaged, Unusable) as error:
        raise CorpusError(f"{redact(location)} is damaged: {error}.") from None
    paths = [
        (b"?" if line is None else line).decode("utf-8-sig", "replace").strip() for line in lines
    ]
    for number, path in enumerate(paths, 1):
        if path and not (_RELATIVE_PATH.fullmatch(path) and kind_by_name(path) is FileKind.ARCHIVE):
            raise CorpusError(
                f"{redact(location)}, line {number}: {path[:80]!r} is not the path of a WARC or "
                "WET file. Give a wet.paths.gz or a warc.paths.gz."
            )
    if not any(paths):
        raise CorpusError(f"{redact(location)} lists no file.")
    return list(filter(None, paths))


def is_record_file(start: bytes) -> bool:
    return b'"domain_record"' in start.lstrip().partition(b"\n")[0]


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
