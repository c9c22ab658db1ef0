"""Find the document that a post answers: its parent, or else the post that it quotes first."""

from collections.abc import Iterable, Sequence
from operator import attrgetter

from cachetools import LRUCache

from corpusmith.corpus.read.documents import homes_of, positions_in
from corpusmith.identity import reference
from corpusmith.stores.base import Store
from corpusmith.stores.rows import VersionRow
from corpusmith.stores.versions import Version
from corpusmith.text.words import words_of

_LOOK_BACK = 2000
"""In posts. It keeps the work linear in a thread of any length."""
_OPENING = 12
"""A quotation is known by its first words, since it may skip some later ones."""


class Replies:
    """It keeps the last few threads in memory, so ask thread by thread."""

    def __init__(self, store: Store) -> None:
        self._store, self._threads = store, LRUCache[str, Thread](4)

    def parent_of(self, version: Version) -> str | None:
        """The id of that document."""
        if (row := version.row).is_page:
            return None
        if (name := row.thread or row.own_thread) not in self._threads:
            positions = positions_in(self._store, [name])
            homes = homes_of(self._store, positions)
            posts = [number for number, home in homes.items() if not home.is_page]
            apart = self._store.find(VersionRow, {"document": posts, "is_alone": True})
            self._threads[name] = Thread((Version.of(homes[n]) for n in positions), apart)
        return self._threads[name].parent_of(version)


class Thread:
    def __init__(self, in_order: Iterable[Version], apart: Iterable[VersionRow] = ()) -> None:
        """`apart` has versions on pages of their own, where a mail shows its parent."""
        self._ids, self._texts, ids = list[str](), list[str](), dict[int, str]()
        self._referred: dict[int, str] = {}
        for version in in_order:
            self._ids.append((home := version.row).document_id)
            text, ids[home.document] = version.as_extracted or version.text, home.document_id
            self._texts.append(_padded(words_of(version.text)))
            page = not home.place_on_page and home.url
            number = home.has_id and str(home.number)
            for name in filter(None, (number, home.link, page, not home.has_id and text)):
                self._referred.setdefault(reference(name), home.document_id)
        self._places = {name: place for place, name in enumerate(self._ids)}
        apart = sorted(apart, key=attrgetter("crawl_date", "url"))
        self._referred |= {reference(row.url): ids[row.document] for row in apart}
        self._answers = {ids[row.document]: row.answers for row in apart if row.answers}

    def parent_of(self, version: Version) -> str | None:
        own = version.row.document_id
        answers = version.row.answers or self._answers.get(own, 0)
        if (parent := self._referred.get(answers, own)) != own:
            return parent
        place = self._places.get(own, 0)
        earlier = range(place - 1, max(place - _LOOK_BACK, 0) - 1, -1)
        # The first paragraphs of a quotation may be what the quoted post itself quotes.
        lines = version.quoted[0].split("\n") if version.quoted else []
        for line in [each for each in lines[::-1] if each.count(" ") > 1][:3] or lines[-1:]:
            if words := words_of(line)[:_OPENING]:
                opening = _padded(words)
                found = [number for number in earlier if opening in self._texts[number]]
                if len(found) == 1 or (found and len(words) == _OPENING):
                    return self._ids[found[-1]]
        return None


def _padded(words: Sequence[str]) -> str:
    return f" {' '.join(words)} "
