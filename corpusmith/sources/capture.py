"""One archived response."""

import re
from base64 import b32encode
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from hashlib import sha1
from typing import Self

from corpusmith.encoding.hashing import digest
from corpusmith.errors import CorpusError
from corpusmith.extraction.policies import POLICY_FILES
from corpusmith.extraction.row_facts import RowFacts
from corpusmith.frontier.tickets import Purpose
from corpusmith.stores.rows import ArchiveRow, PageRow
from corpusmith.urls.parsing import canonical, site_of, target_of, url_hash
from corpusmith.urls.threads import thread_hint
from corpusmith.values.dates import moment_of
from corpusmith.values.page import Page, Via

_NO_DATE = moment_of(0)
_BATCH = 200
_BATCH_BYTES = 3_000_000


@dataclass(slots=True)
class Capture:
    """A page as an archive, a dataset or a file has it."""

    url: str
    date: datetime
    digest: str
    place: str | None = None
    status: int = 200
    headers: list[tuple[str, str]] = field(default_factory=list)
    body: bytes = b""
    fault: str = ""
    """Why its body must not be used."""
    refers_to: str | None = None
    """For a revisit record, the names of the payload that it stands for, parted by spaces."""
    record_id: str = ""
    length_unknown: bool = False
    """Nothing in its record shows that the server had finished when the body ended."""
    is_dated: bool = True
    """If not, `date` is only its file's, which changes with every copy."""
    may_be_original: bool = False
    """A revisit record can refer to it."""
    payload: bytes | None = None
    """What `digest` has yet to be worked out from. Mining spares most captures that."""
    facts: RowFacts | None = None
    """What its file states about it, if it is a row or a mail."""

    def digested(self) -> Self:
        if self.payload is not None:
            self.digest = payload_digest(self.payload)
            self.payload = None
        return self

    @property
    def policy_file(self) -> str | None:
        target = target_of(self.url)
        return target if target in POLICY_FILES else None

    def row(self) -> PageRow:
        row = capture_row(
            self.url, self.date if self.is_dated else _NO_DATE, self.digest, Via.ARCHIVE
        )
        row.crawl_date = self.date.timestamp()
        row.place = self.place
        row.digest = self.refers_to or self.digest
        return row


def capture_row(url: str, date: datetime, payload: str, via: Via) -> PageRow:
    """Captures are the same if their URL, second and payload are, whatever their source."""
    timestamp = date.timestamp()
    key = digest(f"{canonical(url)} {int(timestamp)} {payload}")
    row = PageRow(0, key, url, site_of(url), via, crawl_date=timestamp)
    row.capture_of = url_hash(url)
    row.thread_hint = thread_hint(url)
    return row


def plain_digest(labelled: str | None) -> str:
    """Drop the algorithm's name, and write a hexadecimal SHA-1 in base 32 as most tools do."""
    value = (labelled or "").rpartition(":")[2]
    if re.fullmatch("[0-9a-fA-F]{40}", value):
        return b32encode(bytes.fromhex(value)).decode()
    return value


def payload_digest(payload: bytes) -> str:
    """As WARC files and CDX indexes write it."""
    return b32encode(sha1(payload, usedforsecurity=False).digest()).decode()


@dataclass(frozen=True, slots=True)
class ReplayTask:
    """A capture to send through the crawl."""

    purpose: Purpose
    row: PageRow
    capture: Capture
    keep_body: bool = False


@dataclass(frozen=True, slots=True)
class StoredItem:
    """A page without a body, such as an item of a project's own spider, for the pipelines."""

    row: PageRow
    page: Page


Step = ReplayTask | StoredItem | ArchiveRow | CorpusError
"""An `ArchiveRow` is to be stored once all tasks before it are committed."""


def in_batches(steps: Iterable[Step]) -> Iterator[list[Step]]:
    """A capture that cost a request does not wait. An error that ends the steps comes last."""
    batch: list[Step] = []
    size = 0
    try:
        for step in steps:
            batch.append(step)
            size += len(step.capture.body) if isinstance(step, ReplayTask) else 0
            can_wait = isinstance(step, StoredItem) or (
                isinstance(step, ReplayTask) and not step.keep_body
            )
            if not can_wait or len(batch) >= _BATCH or size >= _BATCH_BYTES:
                yield batch
                batch = []
                size = 0
    except CorpusError as error:
        batch.append(error)
    if batch:
        yield batch
