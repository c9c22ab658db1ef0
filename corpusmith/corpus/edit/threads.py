"""Join the names that different pages have for one thread."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping
from typing import TypeVar

from corpusmith.identity.evidence import is_alias
from corpusmith.stores.base import Store
from corpusmith.stores.rows import ThreadRow, VersionRow

H = TypeVar("H", bound=Hashable)


def connected(pairs: Iterable[tuple[H, H]]) -> list[set[H]]:
    """The groups of things that these pairs link, directly or through others."""
    groups: dict[H, set[H]] = {}
    for pair in pairs:
        small, large = sorted((groups.setdefault(thing, {thing}) for thing in pair), key=len)
        if small is not large:
            large |= small
            groups.update(dict.fromkeys(small, large))
    return list({id(group): group for group in groups.values()}.values())


def threads_of(store: Store, names: Iterable[str]) -> dict[str, str]:
    """The thread that each name stands for."""
    threads = {name: name for name in names}
    return threads | {row.name: row.thread for row in store.find(ThreadRow, {"name": [*threads]})}


def join_threads(
    store: Store, names: Iterable[str], pairs: Collection[tuple[str, str]]
) -> dict[str, str]:
    """Join each pair, and return the thread that each of `names` then stands for.

    A thread goes by its shortest address, which is mostly that of its first page.
    """
    threads = threads_of(store, {*names, *(name for pair in pairs for name in pair)})
    renamed: dict[str, str] = {}
    for group in connected((threads[one], threads[other]) for one, other in pairs):
        first, *others = sorted(group, key=lambda name: (is_alias(name), len(name), name))
        renamed |= dict.fromkeys(others, first)
    _rename(store, renamed)
    return {name: renamed.get(thread, thread) for name, thread in threads.items()}


def _rename(store: Store, renamed: Mapping[str, str]) -> None:
    addresses = [name for name in renamed if not is_alias(name)]
    for table in (ThreadRow, VersionRow):
        in_use = defaultdict[str, list[str]](list)
        for name, _ in store.totals(table, ["thread"], [], {"thread": addresses}):
            in_use[renamed[name]].append(name)
        for thread, others in in_use.items():
            store.update(table, {"thread": others}, {"thread": thread})
    store.put([ThreadRow(name, thread) for name, thread in renamed.items()])
