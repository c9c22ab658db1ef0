"""The one way in which text enters the corpus, leaves it and comes back.

The store keeps every version of a document as its page showed it. A commit, a rebuild, a label, an
opt-out and `forget` only put versions or remove them. `Edit.finish` files those under their
documents, and `settle` derives all else.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from corpusmith.corpus.edit.changes import Changes
from corpusmith.corpus.edit.matcher import DocumentMatcher
from corpusmith.corpus.edit.sentences import SentenceTable
from corpusmith.corpus.edit.settling import gathers, settle
from corpusmith.corpus.edit.tallies import add_to_tallies
from corpusmith.corpus.labels.overruling import Labels
from corpusmith.corpus.runs.keep_settings import KeepSettings, keep_settings_of
from corpusmith.stores.base import Store, T
from corpusmith.stores.rows import VersionRow
from corpusmith.stores.versions import Version


class Edit:
    """The changes of one transaction. Nothing is written before `finish`."""

    def __init__(self, store: Store, keep_settings: KeepSettings, writer: str = "") -> None:
        self.store = store
        self.keep_settings = keep_settings
        self._writer = writer
        self.tallies = Counter[str]()
        self.changes = Changes()
        self.labels = Labels(store, keep_settings)
        self.sentence_table = SentenceTable(store, self.tallies, self.changes, self.labels.rows)
        self.matcher = DocumentMatcher(store)
        self._before: dict[int, VersionRow] = {}
        self._after: dict[int, Version] = {}

    def put(self, version: Version, stored: VersionRow | None = None) -> None:
        """`stored` is the row that it replaces. One whose `document` is 0 is yet to be filed."""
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
        return self._after.get(stored.id) or Version.of(stored.copy())

    def is_removed(self, stored: VersionRow) -> bool:
        return stored.id in self._before and stored.id not in self._after

    def finish(self) -> None:
        new_documents = self._file()
        before = list(self._before.values())
        after = list(self._after.values())
        self.labels.overrule(after)
        self.labels.note_places(after)
        for row in before:
            self.tallies.subtract(Version.of(row).tallies())
        for version in after:
            self.tallies.update(version.tallies())
        self.store.delete(VersionRow, {"id": list(self._before.keys() - self._after.keys())})
        homes = settle(
            self.sentence_table, before, after, new_documents, self.matcher.joined_threads
        )
        self.changes.pages.update(
            row.page for row in (*before, *(version.row for version in after), *homes)
        )
        self.changes.log(self.store)
        add_to_tallies(self.store, self.tallies, self._writer)

    def _file(self) -> set[int]:
        """Give each new version its document, and return the documents that are new."""
        self._unfile(self._versions_of(self._loosened()))
        self.matcher.look_up(self._unfiled())
        self._unfile(self.matcher.repeated_by(self._unfiled()))
        rows = self._unfiled()
        self.matcher.look_up(rows)
        outdated = {number for number in self._before if not self._stays(number)}
        groups = self.matcher.groups(rows, outdated)
        merged: dict[int, int] = {}
        new: set[int] = set()
        for group, spare in zip(groups, self.sentence_table.new_ids(len(groups)), strict=True):
            document = min(group.documents, default=spare)
            new |= {document} - {*group.documents}
            merged |= {other: document for other in group.documents if other != document}
            for row in group.versions:
                row.document = document
        for row in self._versions_of(list(merged)):
            self.reconsider([row])
            moved = self._after[row.id].row
            moved.document = merged.get(moved.document, moved.document)
        return new

    def _loosened(self) -> list[int]:
        """The documents that lose a version, which may have been all that linked the others."""
        lost = (row for number, row in self._before.items() if not self._stays(number))
        return list({row.document for row in lost if not (gathers(row) or row.is_unfiled)})

    def _stays(self, number: int) -> bool:
        return number in self._after and bool(self._after[number].row.document)

    def _versions_of(self, documents: list[int]) -> list[VersionRow]:
        stored = self.store.find(VersionRow, {"document": documents})
        return [row for row in stored if not self.is_removed(row)]

    def _unfile(self, stored: Sequence[VersionRow]) -> None:
        for row in stored:
            if not self.is_removed(row):
                self.reconsider([row])
                self._after[row.id].row.document = 0

    def _unfiled(self) -> list[VersionRow]:
        return [version.row for version in self._after.values() if not version.row.document]


def edited(
    store: Store,
    change: Callable[[Edit], T],
    keep_settings: KeepSettings | None = None,
    writer: str = "",
) -> T:
    """Make a change in a transaction, which is one of its own unless one is under way."""

    def work() -> T:
        edit = Edit(store, keep_settings or keep_settings_of(store), writer)
        result = change(edit)
        edit.finish()
        return result

    return store.transact(work)
