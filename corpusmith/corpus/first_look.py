"""Captures that a replay's first look found nothing in. Each costs one row."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from corpusmith.frontier.blacklist import Blacklist
from corpusmith.page import Status
from corpusmith.stores.base import Store
from corpusmith.stores.rows import Hold, PageRow

_REASON = "a first look found no "


@dataclass(frozen=True)
class Look:
    """What the captures are looked through for."""

    languages: Sequence[str]
    signature: str
    """It changes with the settings that could change what the look finds."""

    @property
    def reason(self) -> str:
        return f"{_REASON}{' or '.join(self.languages)}"


def was_passed_over(row: PageRow) -> bool:
    return row.status == Status.SKIPPED and row.reason.startswith(_REASON)


def is_unread(row: PageRow) -> bool:
    """The store knows the capture, but has none of its text."""
    return was_passed_over(row) or row.hold == Hold.ORIGINAL or row.status == Status.FAILED


def needs_another_look(row: PageRow, look: Look | None) -> bool:
    return was_passed_over(row) and not (look and row.route == look.signature)


def pass_over(store: Store, rows: Sequence[PageRow], look: Look) -> int:
    """Call this in a transaction. Return how many of the captures were not stored as pages yet."""
    by_key = {row.key: replace(row) for row in rows}
    for known in store.find(PageRow, {"key": list(by_key)}):
        if is_unread(known):
            by_key[known.key].id = known.id
        else:
            del by_key[known.key]
    forbidden = Blacklist(store).covered(row.url for row in by_key.values())
    kept = [row for row in by_key.values() if row.url not in forbidden]
    if new := [row for row in kept if not row.id]:
        for row, number in zip(new, store.reserve_ids(len(new)), strict=True):
            row.id = number
    for row in kept:
        row.status, row.reason, row.route = Status.SKIPPED, look.reason, look.signature
    store.put(kept)
    return len(kept)
