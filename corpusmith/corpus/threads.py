"""Join the names that different pages have for one thread."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from corpusmith.stores.base import Store
from corpusmith.stores.rows import ThreadRow, VersionRow


def threads_of(store: Store, names: Iterable[str]) -> dict[str, str]:
    """The thread that each name stands for."""
    threads = {name: name for name in names}
    found = store.find(ThreadRow, {"name": list(threads)}) if threads else []
    return threads | {row.name: row.thread for row in found}


def join_threads(store: Store, pairs: Collection[tuple[str, str]]) -> None:
    """A thread goes by the shortest of its names, which is mostly that of its first page."""
    threads = threads_of(store, (name for pair in pairs for name in pair))
    groups = {thread: {thread} for thread in threads.values()}
    for one, other in pairs:
        small, large = sorted((groups[threads[one]], groups[threads[other]]), key=len)
        if small is not large:
            large |= small
            groups.update(dict.fromkeys(small, large))
    renamed = defaultdict[str, list[str]](list)
    for group in {id(group): group for group in groups.values() if len(group) > 1}.values():
        shortest, *others = sorted(group, key=lambda name: (len(name), name))
        renamed[shortest] = others
    for thread, others in renamed.items():
        for table in (ThreadRow, VersionRow):
            store.update(table, {"thread": others}, {"thread": thread})
    store.put([ThreadRow(name, thread) for thread, others in renamed.items() for name in others])
