"""File each version of a batch under its document, as `corpusmith.identity` decides."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from corpusmith.corpus.editing import Edit
from corpusmith.hashing import short_hash
from corpusmith.identity import Rank, is_same_post, is_same_thread, marks, only_shows_the_post
from corpusmith.stores.base import some_of_each
from corpusmith.stores.rows import VersionRow
from corpusmith.stores.versions import Version

_MOST_CANDIDATES = 20
_LONGEST_BYLINE = 200
"""In characters, with a title and a signature."""


class Filing:
    def __init__(self, edit: Edit, versions: Sequence[Version]) -> None:
        """Read the stored versions that may be of the same documents."""
        self._edit, store = edit, edit.store
        rows = [version.row for version in versions]
        names = {name for row in rows for name in (row.name, row.original) if name}
        found = store.find(VersionRow, {"key": list(names)}) if names else []
        self._named = {row.key: row for row in found}
        # A thread may have been taken for an article in several captures, each of which moves.
        opened = {row.original for row in rows if not row.is_page}
        for field, values in (
            ("document", [row.document for row in found if row.key in opened]),
            ("by_place", (mark for row in rows for mark in marks(row))),
            ("by_text", (row.by_text for row in rows if row.by_text)),
            ("stands_for", (short_hash(row.name) for row in rows if _is_home_of_article(row))),
        ):
            found += some_of_each(store, VersionRow, field, values, _MOST_CANDIDATES)
        self._by_mark = defaultdict[int, list[VersionRow]](list)
        for row in {row.id: row for row in found}.values():
            self._note(row)
        self._new: dict[int, Version] = {}
        self._moved: dict[int, VersionRow] = {}
        self._articles = {key: row.document for key, row in self._named.items() if row.is_page}
        self.joined_threads: set[tuple[str, str]] = set()

    def _note(self, row: VersionRow) -> None:
        for mark in {short_hash(row.name), row.by_place, row.by_text, row.stands_for}:
            if mark and len(self._by_mark[mark]) < 2 * _MOST_CANDIDATES:
                self._by_mark[mark].append(row)

    def _version(self, row: VersionRow) -> Version:
        return self._new.get(row.id) or self._edit.pending(row)

    def _same_as(self, version: Version) -> Iterator[VersionRow]:
        row = version.row
        names = (short_hash(name) for name in (row.name, row.original) if name)
        own = filter(None, [*names, *marks(row), row.by_text])
        if named := self._named.get(row.name):
            yield named
        for other in {each.id: each for mark in own for each in self._by_mark[mark]}.values():
            if row.original == other.name or other.original == row.name:
                is_its_teaser = any(
                    each.is_page and each.rank == Rank.COPY for each in (row, other)
                )
                if is_its_teaser or _share_their_text(version, self._version(other)):
                    yield other
            elif row.is_page or other.is_page:
                yield from [other] if only_shows_the_post(row, other) else ()
            elif is_same_post(row, other):
                yield other

    def best_rank(self, version: Version) -> int:
        """Among the stored versions of its document, or 0 if there are none."""
        return max((other.rank for other in self._same_as(version)), default=0)

    def file(self, version: Version) -> None:
        """Set its `document`. If it shows that several documents are one, they become one."""
        row, same = version.row, list(self._same_as(version))
        of_posts = {self.document_of(other) for other in same if not other.is_page}
        articles = [other for other in same if other.is_page]
        if not row.is_page:
            row.document = min(of_posts, default=row.id)
            self._named.setdefault(row.name, row)
            self._move([*articles, *self._versions_of(of_posts - {row.document})], row.document)
        else:
            originals = {self.document_of(o) for o in articles if o.name == row.original}
            elsewhere = min(of_posts or originals, default=None)
            row.document = elsewhere or self._articles.setdefault(row.name, row.id)
            self._move([other for other in articles if other.original == row.name], row.document)
        self.joined_threads |= {
            (row.own_thread, other.own_thread)
            for other in same
            if row.own_thread != other.own_thread and is_same_thread(row, other)
        }
        self._new[row.id] = version
        self._note(row)

    def document_of(self, row: VersionRow) -> int:
        return self._moved.get(row.id, row).document

    def _versions_of(self, documents: set[int]) -> list[VersionRow]:
        if not documents:
            return []
        rows = self._edit.store.find(VersionRow, {"document": list(documents)})
        rows += [*self._moved.values(), *(version.row for version in self._new.values())]
        return [row for row in rows if self.document_of(row) in documents]

    def _move(self, rows: Sequence[VersionRow], document: int) -> None:
        for row in rows:
            if row.id in self._new:
                row.document = document
            elif self.document_of(row) != document and not self._edit.is_removed(row):
                version = self._edit.pending(row)
                version.row.document, self._moved[row.id] = document, version.row
                self._edit.put(version, row)


def _is_home_of_article(row: VersionRow) -> bool:
    return row.is_page and row.rank == Rank.HOME


def _share_their_text(one: Version, other: Version) -> bool:
    """Most of the shorter one's sentences are in the longer.

    A post takes the place of an article, so that must not have much else, such as other posts.
    """
    sizes = [
        dict(zip(v.keys(), (len(s.text) for s in v.sentences), strict=True)) for v in (one, other)
    ]
    shared = sum(size for key, size in sizes[0].items() if key in sizes[1])
    totals = [sum(own.values()) for own in sizes]
    if one.row.is_page != other.row.is_page:
        article = totals[0] if one.row.is_page else totals[1]
        if article - shared > max(shared / 2, _LONGEST_BYLINE):
            return False
    return 2 * shared > min(totals)
