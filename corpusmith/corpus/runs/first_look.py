"""What the store keeps of a replay's first look: counts for each file, and no captures."""

from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter

from corpusmith.stores.base import Range, Store, chunks
from corpusmith.stores.rows import ArchiveRow, Hold, PageRow
from corpusmith.values.page import Status


@dataclass(frozen=True)
class Look:
    """What the captures are looked through for."""

    languages: Sequence[str]
    signature: str
    """It changes with the settings that could change what the look finds."""


def is_unread(row: PageRow) -> bool:
    """The store knows the capture, but has none of its text."""
    return row.passed_over or row.hold == Hold.ORIGINAL or row.status == Status.FAILED


def mined_files(store: Store) -> list[ArchiveRow]:
    """Those in which captures were passed over, once for each look."""
    where = {"passed_over": Range(above=0)}
    return [row for rows in chunks(store, ArchiveRow, where) for row in rows]


def widest_looks(store: Store) -> list[ArchiveRow]:
    """One for each file and language. A file is mined anew for other dates or other settings."""
    rows = sorted(mined_files(store), key=attrgetter("passed_over"))
    widest = {(row.file, row.sought): row for row in rows}
    return [widest[look] for look in sorted(widest)]


def mining_totals(store: Store) -> dict[str, dict[str, int]]:
    """By the languages that were sought."""
    totals: dict[str, dict[str, int]] = {}
    for row in sorted(widest_looks(store), key=attrgetter("sought")):
        counts = totals.setdefault(row.sought, {"files": 0, "passed_over": 0})
        counts["files"] += 1
        counts["passed_over"] += row.passed_over
    return totals
