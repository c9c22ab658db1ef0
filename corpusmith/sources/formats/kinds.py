"""The kinds of file that a replay reads, by their name or their first bytes."""

import re
from enum import Enum

from corpusmith.extraction.documents.mailboxes import MAILBOX_START

_PACKED = r"(?:\.(?:gz|zst|zstd|xz|bz2))"
_REDDIT_DUMP = r"\br[cs]_(?:v2_)?[\d-]+|_comments|_submissions"


class FileKind(Enum):
    """Each has its name for users, its file's ending, and its first bytes where those tell."""

    ARCHIVE = "WARC, WET, ARC", rf"\.(?:warc|wet|arc){_PACKED}?", rb"\s*(?:WARC/\d|filedesc:)"
    WACZ = "WACZ", r"\.wacz"
    JSON_LINES = (
        "JSON Lines",
        rf"\.(?:jsonl|ndjson){_PACKED}?|(?:\.json|{_REDDIT_DUMP}){_PACKED}",
        rb'(?:\xef\xbb\xbf)?\s*\{ *"',
    )
    CSV = "CSV", rf"\.[ct]sv{_PACKED}?"
    PARQUET = "Parquet", r"\.parquet", rb"PAR1"
    PDF = "PDF", r"\.pdf", rb"%PDF-"
    HTML = "HTML", r"\.(?:html?|xhtml)"
    TEXT = "text (.txt)", rf"\.(?:txt|text){_PACKED}?"
    MAILBOX = "mailboxes (.mbox)", rf"\.(?:mbox|mbx){_PACKED}?", MAILBOX_START
    PATHS = "Common Crawl's .paths.gz", rf"\.paths{_PACKED}?"

    def __init__(self, title: str, ending: str, start: bytes | None = None) -> None:
        self.title = title
        self.ending = re.compile(f"(?:{ending})$")
        self.start = start


KINDS_THAT_WORK = (
    f"{', '.join(kind.title for kind in FileKind)}. "
    "Archives, JSON Lines, CSV, text and mailboxes may be compressed with gzip or Zstandard"
)


def kind_by_name(location: str) -> FileKind | None:
    name = (location.partition("?")[0] if "://" in location else location).lower()
    return next((kind for kind in FileKind if kind.ending.search(name)), None)


def kind_by_start(unpacked: bytes) -> FileKind | None:
    return next((kind for kind in FileKind if kind.start and re.match(kind.start, unpacked)), None)
