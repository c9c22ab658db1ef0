"""File versions under their documents. A document is all versions that are linked as the same."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from operator import attrgetter
from typing import NamedTuple

from corpusmith.corpus.edit.threads import connected
from corpusmith.encoding.hashing import short_hash
from corpusmith.identity.comparing import has_only_its_text, is_same_post, open_one_thread
from corpusmith.stores.base import Store, some_of_each
from corpusmith.stores.rows import VersionRow
from corpusmith.stores.versions import Version

_MOST_CANDIDATES = 20
"""Under one hash. A front page can have a million captures, and any few of them will do."""
_LONGEST_BYLINE = 200
"""In characters, with a title and a signature."""

Mark = tuple[str, int]
"""A column of the versions, and a hash in it."""
Pair = tuple[VersionRow, VersionRow]


class DocumentVersions(NamedTuple):
    """What makes up one document."""

    versions: list[VersionRow]
    """Those that were to be filed."""
    documents: list[int]
    """The stored documents that they turned out to be."""


class DocumentMatcher:
    """Finds the versions that are the same as others, within one transaction."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._stored: dict[Mark, list[VersionRow]] = {}
        self._sizes: dict[bytes, dict[bytes, int]] = {}
        self.joined_threads: set[tuple[str, str]] = set()

    def look_up(self, rows: Iterable[VersionRow]) -> None:
        """Read the stored versions that may be of the same documents."""
        unread = defaultdict[str, list[int]](list)
        for mark in {mark for row in rows for mark in _wanted_by(row)} - self._stored.keys():
            unread[mark[0]].append(mark[1])
            self._stored[mark] = []
        for column, values in unread.items():
            for row in some_of_each(self._store, VersionRow, column, values, _MOST_CANDIDATES):
                self._stored[column, getattr(row, column)].append(row)

    def best_rank(self, version: Version) -> int:
        """Among the stored versions of its document, or 0 if there are none. Look it up first."""
        row = version.row
        stored = (other for mark in _wanted_by(row) for other in self._stored[mark])
        return max((other.rank for other in stored if self._are_same(row, other)), default=0)

    def repeated_by(self, rows: Sequence[VersionRow]) -> list[VersionRow]:
        """The stored articles that turn out to show only one of these posts."""
        return [
            other
            for row in rows
            for mark in (() if row.is_page else _wanted_by(row))
            for other in self._stored[mark]
            if other.is_page and self._repeats(other, row)
        ]

    def groups(self, rows: Sequence[VersionRow], outdated: set[int]) -> list[DocumentVersions]:
        """Part these versions into documents. Stored ones with `outdated` ids are left out."""
        unfiled = {row.id: row for row in rows}
        links = self._links(rows, outdated)
        self._note_threads(links)

        def node(row: VersionRow) -> tuple[bool, int]:
            return (True, row.id) if row.id in unfiled else (False, row.document)

        return [
            DocumentVersions(
                [unfiled[number] for is_version, number in group if is_version],
                [number for is_version, number in group if not is_version],
            )
            for group in connected((node(one), node(other)) for one, other in links)
        ]

    def _links(self, rows: Sequence[VersionRow], outdated: set[int]) -> list[Pair]:
        """Each of these versions with itself, and with the others that are the same."""
        candidates = partial(self._candidates, _by_mark(rows), outdated)
        links = [(row, row) for row in rows]
        for article in filter(attrgetter("is_page"), rows):
            posts = filter(partial(self._repeats, article), candidates(article))
            if post := min(posts, key=attrgetter("name"), default=None):
                # Only this version goes with the post, and not all that its URL ever showed.
                article.by_place = None
                links.append((article, post))
        for row in rows:
            links += ((row, other) for other in candidates(row) if self._are_alike(row, other))
        return links

    def _candidates(
        self, unfiled: dict[Mark, list[VersionRow]], outdated: set[int], row: VersionRow
    ) -> Iterator[VersionRow]:
        for mark in _wanted_by(row):
            yield from unfiled[mark][:_MOST_CANDIDATES]
            yield from (other for other in self._stored[mark] if other.id not in outdated)

    def _note_threads(self, links: Iterable[Pair]) -> None:
        for one, other in links:
            if one.own_thread != other.own_thread and open_one_thread(one, other):
                self.joined_threads.add((one.own_thread, other.own_thread))

    def _are_same(self, one: VersionRow, other: VersionRow) -> bool:
        return self._are_alike(one, other) or self._repeats(one, other) or self._repeats(other, one)

    def _are_alike(self, one: VersionRow, other: VersionRow) -> bool:
        """Whether they are two versions of one post, or two of one article."""
        if one is other or one.is_page != other.is_page or not (one.by_place and other.by_place):
            return False
        if not one.is_page:
            return is_same_post(one, other)
        originals = ({row.by_place, row.stands_for} - {None} for row in (one, other))
        are_views = not set.isdisjoint(*originals)
        return one.by_place == other.by_place or (are_views and self._share_their_text(one, other))

    def _repeats(self, article: VersionRow, post: VersionRow) -> bool:
        """Whether it is a page that showed only this post, or a teaser of the post's page."""
        if post.is_page or post.is_copy or not article.is_page:
            return False
        if post.opens_its_page and post.stands_for == short_hash(article.name):
            return article.is_copy or self._share_their_text(article, post)
        return has_only_its_text(article, post)

    def _share_their_text(self, article: VersionRow, other: VersionRow) -> bool:
        """Most of the shorter one's sentences are in the longer.

        A post takes the place of an article, so that must not have much else, such as other posts.
        """
        ours = self._sentence_sizes(article)
        theirs = self._sentence_sizes(other)
        shared = sum(size for key, size in ours.items() if key in theirs)
        if not other.is_page and sum(ours.values()) - shared > max(shared / 2, _LONGEST_BYLINE):
            return False
        return 2 * shared > min(sum(ours.values()), sum(theirs.values()))

    def _sentence_sizes(self, row: VersionRow) -> dict[bytes, int]:
        if row.compressed not in self._sizes:
            version = Version.of(row)
            sizes = (len(sentence.text) for sentence in version.sentences)
            self._sizes[row.compressed] = dict(zip(version.keys(), sizes, strict=True))
        return self._sizes[row.compressed]


def _by_mark(rows: Sequence[VersionRow]) -> dict[Mark, list[VersionRow]]:
    marked = defaultdict[Mark, list[VersionRow]](list)
    for row in rows:
        if row.is_page:  # It has lost this if it was filed with a post before.
            row.by_place = short_hash(row.name)
        for column in ("by_place", "by_text", "stands_for"):
            marked[column, getattr(row, column)].append(row)
    return marked


def _wanted_by(row: VersionRow) -> list[Mark]:
    """Where the versions stand that may be the same as this one."""
    place = short_hash(row.name) if row.is_page else row.by_place
    marks = [("by_place", place), ("by_text", row.by_text)]
    if row.is_page or row.opens_its_page:
        marks.append(("by_place", row.stands_for))  # The page that it is a view of, or opens.
    if row.is_page:
        marks.append(("stands_for", place))  # Its views, and the post that opens its page.
    if row.is_page and row.only_repeats:
        marks.append(("stands_for", row.stands_for))  # The other views of a page that is missing.
    return [(column, value) for column, value in marks if value]
