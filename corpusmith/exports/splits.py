"""Deal threads out to a dataset's splits, so that each keeps its split in later releases."""

from collections.abc import Iterable

TRAIN = "train"
_VALIDATION = "validation"
_TEST = "test"
SPLITS = (TRAIN, _VALIDATION, _TEST)
_HELD_OUT = 20
"""One thread in this many goes to validation, and one to test."""


class Splits:
    """A thread's id is a hash, and decides. Only an empty split is filled in another way."""

    def __init__(self, threads: Iterable[str]) -> None:
        """`threads` is read until every split has one."""
        members: dict[str, set[str]] = {split: set() for split in SPLITS}
        for thread in threads:
            members[_by_hash(thread)].add(thread)
            if all(members.values()):
                break
        self.moved: dict[str, str] = {}
        for split in SPLITS:
            largest = max(members.values(), key=len)
            if not members[split] and len(largest) > (split != TRAIN):
                thread = min(largest)
                largest.remove(thread)
                self.moved[thread] = split

    def of(self, thread: str) -> str:
        return self.moved.get(thread) or _by_hash(thread)


def _by_hash(thread: str) -> str:
    return {1: _VALIDATION, 2: _TEST}.get(int(thread[:8], 16) % _HELD_OUT, TRAIN)
