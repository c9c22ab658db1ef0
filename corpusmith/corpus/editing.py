"""The one way in which text enters the corpus, leaves it and comes back.

The store keeps every version of a document as its page showed it. A commit, a rebuild, a label, an
opt-out and `forget` only put versions or remove them. All else follows here from the versions that
are left: each document's home, the sentences that count, their owners, and the totals.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from operator import attrgetter

from corpusmith.corpus.changes import Changes
from corpusmith.corpus.keeping import Keeping, keeping_of
from corpusmith.corpus.labels.overruling import Labels
from corpusmith.corpus.sentences import SentenceBook
from corpusmith.corpus.tallies import add_to_tallies
from corpusmith.corpus.threads import threads_of
from corpusmith.hashing import digest
from corpusmith.identity import Rank, home_among
from corpusmith.page import Sentence
from corpusmith.stores.base import Store, T, some_of_each
from corpusmith.stores.rows import VersionRow
from corpusmith.stores.versions import UNFILED, Version

_VERSIONS_COMPARED = 50
"""A front page can have a million captures, and its home is among the best few."""


class Edit:
    """The changes of one transaction. Nothing is written before `finish`."""

    def __init__(self, store: Store, keeping: Keeping, writer: str = "") -> None:
        self.store, self.keeping, self._writer = store, keeping, writer
        self.tallies, self.changes = Counter[str](), Changes()
        self.labels = Labels(store, keeping)
        self.book = SentenceBook(store, self.tallies, self.changes, keeping, self.labels.rows)
        self._before: dict[int, VersionRow] = {}
        self._after: dict[int, Version] = {}

    def put(self, version: Version, stored: VersionRow | None = None) -> None:
        """`stored` is the row that it replaces, as that is in the store."""
        if stored:
            self.remove([stored])
        self._after[version.row.id] = version

    def remove(self, stored: Iterable[VersionRow]) -> None:
        for row in stored:
            self._before.setdefault(row.id, row)
            self._after.pop(row.id, None)

    def reconsider(self, stored: Iterable[VersionRow]) -> None:
        """Judge the sentences of these versions anew, by the labels as they are now."""
        for row in stored:
            self.put(self.pending(row), row)

    def pending(self, stored: VersionRow) -> Version:
        """A stored version with the changes so far, to be changed further and `put`."""
        return self._after.get(stored.id) or Version.of(replace(stored))

    def is_removed(self, stored: VersionRow) -> bool:
        return stored.id in self._before and stored.id not in self._after

    def finish(self) -> None:
        versions = list(self._after.values())
        self.labels.overrule(versions)
        self.labels.note_places(versions)
        for row in self._before.values():
            self.tallies.subtract(Version.of(row).tallies())
        for version in versions:
            self.tallies.update(version.tallies())
        rows = [*self._before.values(), *(version.row for version in versions)]
        if rows:
            self.changes.pages.update(row.page for row in rows)
            self._settle({row.document for row in rows} - {UNFILED})
        self.changes.log(self.store)
        add_to_tallies(self.store, self.tallies, self._writer)

    def _settle(self, documents: set[int]) -> None:
        # A new document has the id of its first version.
        known = documents - (self._after.keys() - self._before.keys())
        found = self.store.find(VersionRow, {"home_of": list(known)}) if known else []
        old_homes = {row.document: row for row in found}
        homes = self._write(known, old_homes)
        self.changes.pages.update(row.page for row in (*found, *homes.values()))
        versions = {n: v for n, v in self._after.items() if not self._counts_as_before(v.row)}
        unpacked = {d: self._after.get(row.id) or Version.of(row) for d, row in homes.items()}
        if changed := [
            d for d, old in old_homes.items() if _counts_otherwise(old, unpacked.get(d))
        ]:
            for row in self.store.find(VersionRow, {"document": changed}):
                versions[row.id] = self._after.get(row.id) or Version.of(row)
        stored = [row for n, row in self._before.items() if n in versions or n not in self._after]
        stored += [each.row for n, each in versions.items() if n not in self._after]
        filed = (version for version in versions.values() if version.row.document != UNFILED)
        counting = [(each.row, _counting(each, unpacked[each.row.document])) for each in filed]
        self.book.update(stored, counting, documents - known)

    def _counts_as_before(self, row: VersionRow) -> bool:
        facts = attrgetter("compressed", "document", "standing", "first_seen", "written")
        return row.id in self._before and facts(row) == facts(self._before[row.id])

    def _write(self, known: set[int], old_homes: Mapping[int, VersionRow]) -> dict[int, VersionRow]:
        """Write the versions, and return each document's home."""
        store, rows = self.store, [_no_home(version.row) for version in self._after.values()]
        if removed := list(self._before.keys() - self._after.keys()):
            store.delete(VersionRow, {"id": removed})
        demoted = [_no_home(replace(r)) for r in old_homes.values() if r.id not in self._before]
        store.put(
            demoted + [row for row in rows if row.id in self._before or row.document in known]
        )
        rows = [row for row in rows if row.document not in known and row.document != UNFILED]
        order = "-standing -crawl_date"
        best = some_of_each(store, VersionRow, "document", known, _VERSIONS_COMPARED, order)
        by_document = defaultdict[int, list[VersionRow]](list)
        for row in rows + best:
            by_document[row.document].append(row)
        homes = {n: _home(own, old_homes.get(n)) for n, own in by_document.items()}
        threads = threads_of(store, (home.own_thread for home in homes.values()))
        for home in homes.values():
            home.thread = threads[home.own_thread]
        self._keep_keys_apart(list(homes.values()), old_homes)
        store.put(rows + [home for document, home in homes.items() if document in known])
        return homes

    def _keep_keys_apart(self, homes: Sequence[VersionRow], old: Mapping[int, VersionRow]) -> None:
        """A document that has lost its first version can get the name of another."""
        renamed = [h for h in homes if h.document in old and h.key != old[h.document].key]
        if renamed:
            taken = Counter(home.key for home in homes)
            found = self.store.select(VersionRow, ["key"], {"key": [home.key for home in renamed]})
            taken.update(key for (key,) in found)
            for home in renamed:
                if taken[home.key] > 1:
                    home.key = digest(f"{home.name.hex()} {home.document}")


def _no_home(row: VersionRow) -> VersionRow:
    row.key = row.home_of = row.thread = row.earliest = None
    return row


def _home(versions: Sequence[VersionRow], old: VersionRow | None) -> VersionRow:
    """A document keeps the name of its first version, so that its id outlasts an edit."""
    home = first = versions[0]
    if len(versions) > 1:
        home = home_among(versions, attrgetter("crawl_date"))
        first = min(versions, key=lambda row: (-row.standing, row.first_seen, row.name))
    home.home_of, home.key = home.document, first.name
    home.earliest = min(row.written for row in versions)
    if old and old.earliest is not None and len(versions) >= _VERSIONS_COMPARED:
        home.key = old.key if old.standing == home.standing else home.key
        home.earliest = min(home.earliest, old.earliest)
    return home


def _counting(version: Version, home: Version) -> Mapping[bytes, Sentence]:
    """An article keeps the sentences of all its versions, since a front page is new every day.

    An edit replaces those of a post, and a copy counts only until a better page is seen.
    """
    if version is home or (_gathers(home.row) and version.row.rank > Rank.COPY):
        return version.kept
    if version.row.standing < home.row.standing:
        return {}
    return {key: sentence for key, sentence in version.kept.items() if key in home.kept}


def _gathers(home: VersionRow) -> bool:
    return home.is_page and home.rank > Rank.COPY


def _counts_otherwise(old: VersionRow, new: Version | None) -> bool:
    """Whether a new home changes which sentences of the other versions count."""
    if new is None or (_gathers(old) and _gathers(new.row)):
        return False
    if old.standing != new.row.standing:
        return True
    return old.compressed != new.row.compressed and Version.of(old).kept.keys() != new.kept.keys()


def edited(
    store: Store, change: Callable[[Edit], T], keeping: Keeping | None = None, writer: str = ""
) -> T:
    """Make a change in a transaction, which is one of its own unless one is under way."""

    def work() -> T:
        result = change(edit := Edit(store, keeping or keeping_of(store), writer))
        edit.finish()
        edit.book.save_gains()
        return result

    return store.transact(work)
