"""Find the document that a post answers: its parent, or else the post that it quotes first."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

from cachetools import LRUCache

from corpusmith.corpus.read.documents import homes_of, positions_in
from corpusmith.identity.evidence import reference
from corpusmith.stores.base import Store
from corpusmith.stores.rows import VersionRow
from corpusmith.stores.versions import Version
from corpusmith.text.words import words_of

_LOOK_BACK = 2000
"""In posts. It keeps the work linear in a thread of any length."""
_OPENING = 12
"""A quotation is known by its first words, since it may skip some later ones."""


class PageOfOnePost(NamedTuple):
    """A page that shows only one post. A mail names its parent there."""

    crawl_date: float
    url: str
    document: int
    answers: int | None


class Replies:
    """Finds the parents of posts. It keeps a few threads in memory, so ask thread by thread."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._threads = LRUCache[str, Thread](4)

    def parent_of(self, version: Version, at_hand: Mapping[int, VersionRow]) -> str | None:
        """The id of that document. `at_hand` has homes that need not be read again."""
        row = version.row
        if row.is_page:
            return None
        name = row.thread or row.own_thread
        if name not in self._threads:
            self._threads[name] = self._read(name, at_hand)
        return self._threads[name].parent_of(version)

    def _read(self, thread: str, at_hand: Mapping[int, VersionRow]) -> "Thread":
        documents = positions_in(self._store, [thread])
        missing = homes_of(self._store, (number for number in documents if number not in at_hand))
        homes = [at_hand.get(number) or missing[number] for number in documents]
        posts = [home.document for home in homes if not home.is_page]
        alone = {"document": posts, "is_alone": True}
        pages = self._store.select(VersionRow, PageOfOnePost._fields, alone)
        return Thread(homes, map(PageOfOnePost._make, pages))


class Thread:
    """The documents of one thread. Their texts are read only if a post has to be found by them."""

    def __init__(self, homes: Sequence[VersionRow], pages: Iterable[PageOfOnePost] = ()) -> None:
        self._homes = homes
        self._pages = sorted(pages, key=attrgetter("crawl_date", "url"))
        self._ids = {home.document: home.document_id for home in homes}
        self._places = {home.document_id: place for place, home in enumerate(homes)}
        self._answers = {page.document: page.answers for page in self._pages if page.answers}

    def parent_of(self, version: Version) -> str | None:
        own_id = version.row.document_id
        if answers := version.row.answers or self._answers.get(version.row.document):
            parent = self._by_number.get(answers) or self._by_address_or_text.get(answers)
            if parent and parent != own_id:
                return parent
        return self._quoted_by(version) if version.quoted else None

    @cached_property
    def _by_number(self) -> dict[int, str]:
        numbered = (home for home in reversed(self._homes) if home.has_id)
        return {reference(str(home.number)): home.document_id for home in numbered}

    @cached_property
    def _by_address_or_text(self) -> dict[int, str]:
        referred: dict[int, str] = {}
        for home in self._homes:
            page = not home.place_on_page and home.url
            text = "" if home.has_id else Version.of(home).page_text
            for name in filter(None, (home.link, page, text)):
                referred.setdefault(reference(name), home.document_id)
        return referred | {reference(page.url): self._ids[page.document] for page in self._pages}

    @cached_property
    def _texts(self) -> list[str]:
        return [_padded(words_of(Version.of(home).text)) for home in self._homes]

    def _quoted_by(self, version: Version) -> str | None:
        place = self._places.get(version.row.document_id, 0)
        earlier = range(place - 1, max(place - _LOOK_BACK, 0) - 1, -1)
        for words in filter(None, _openings_of(version.quoted[0])):
            opening = _padded(words)
            holders = [number for number in earlier if opening in self._texts[number]]
            if len(holders) == 1 or (holders and len(words) == _OPENING):
                return self._homes[holders[-1]].document_id
        return None


def _openings_of(quotation: str) -> list[list[str]]:
    """Those of its last paragraphs. The first ones may be what the quoted post itself quotes."""
    lines = quotation.split("\n")
    telling = [line for line in lines[::-1] if line.count(" ") > 1][:3] or lines[-1:]
    return [words_of(line)[:_OPENING] for line in telling]


def _padded(words: Sequence[str]) -> str:
    return f" {' '.join(words)} "
