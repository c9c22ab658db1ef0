"""Kept sentences, each with the earliest of its documents that the reader wants."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import chain, groupby
from operator import attrgetter, itemgetter
from typing import NamedTuple

from cachetools import LRUCache

from corpusmith.corpus.read.documents import homes_of, in_reading_order
from corpusmith.corpus.runs.keep_settings import keep_settings_of
from corpusmith.stores.base import Range, Store, chunks, chunks_by
from corpusmith.stores.rows import OccurrenceRow, PageRow, SentenceRow, VersionRow

_SENTENCES_AT_ONCE = 5000
_DOCUMENTS_AT_ONCE = 100
_CANDIDATES_AT_ONCE = 200

Wanted = Callable[[VersionRow, float], bool]
"""Takes a document's home, and when a sentence was first seen in that document."""


class KeptSentence(NamedTuple):
    """A sentence of the corpus, with the document that it belongs to."""

    id: int
    key: bytes
    text: str
    language: str
    probability: float
    words: int
    added: float
    home: VersionRow
    first_seen: float
    position: int
    written: float
    occurrences: int
    """The number of documents that have it."""
    boilerplate: bool


class _Sighting(NamedTuple):
    """A sentence in one document."""

    document: int
    site: int
    written: float
    first_seen: float
    position: int


class Owners:
    """Finds the document that each sentence belongs to: the earliest that is wanted."""

    def __init__(self, store: Store, is_wanted: Wanted = lambda home, first_seen: True) -> None:
        self._store = store
        self._is_wanted = is_wanted
        self._boilerplate_pages = keep_settings_of(store).boilerplate_pages
        self._shared = LRUCache[int, KeptSentence | None](2 * _SENTENCES_AT_ONCE)

    def of_languages(self, languages: Sequence[str] | None = None) -> Iterator[KeptSentence]:
        """None stands for all."""
        for where in (
            [{}] if languages is None else [{"language": language} for language in languages]
        ):
            for rows in chunks(self._store, SentenceRow, where, _SENTENCES_AT_ONCE):
                yield from self.of(rows)

    def in_reading_order(self, hosts: Sequence[str]) -> Iterator[KeptSentence]:
        for batch in in_reading_order(self._store, hosts):
            yield from self._of_documents([home.document for home, _ in batch])

    def on_pages_fetched_in(self, span: Range) -> Iterator[KeptSentence]:
        done: set[int] = set()
        for pages in chunks_by(self._store, PageRow, "crawl_date", span):
            documents = _documents_on(self._store, pages) - done
            done |= documents
            yield from self._of_documents(sorted(documents))

    def _of_documents(self, documents: Sequence[int]) -> Iterator[KeptSentence]:
        """Those that belong to them, in their order."""
        for start in range(0, len(documents), _DOCUMENTS_AT_ONCE):
            order = {
                document: place
                for place, document in enumerate(documents[start : start + _DOCUMENTS_AT_ONCE])
            }
            rows = {
                sentence.id: sentence
                for sentences in sentences_of(self._store, order).values()
                for sentence in sentences
            }
            kept = (
                sentence for sentence in self.of(rows.values()) if sentence.home.document in order
            )
            yield from sorted(
                kept,
                key=lambda sentence: (
                    order[sentence.home.document],
                    sentence.position,
                    sentence.id,
                ),
            )

    def of_ids(self, ids: Iterable[int]) -> list[KeptSentence]:
        return self.of(self._store.find(SentenceRow, {"id": list(ids)}))

    def of(self, rows: Collection[SentenceRow]) -> list[KeptSentence]:
        """Those of these that a wanted document has."""
        by_id = {row.id: self._shared[row.id] for row in rows if row.id in self._shared}
        sightings = self._sightings([row.id for row in rows if row.id not in by_id])
        owners = self._first_wanted(sightings)
        for row in rows:
            if documents := sightings.get(row.id):
                by_id[row.id] = (
                    self._kept(row, documents, *owners[row.id]) if row.id in owners else None
                )
                if len(documents) > 1:
                    self._shared[row.id] = by_id[row.id]
        return [kept for row in rows if (kept := by_id.get(row.id))]

    def _sightings(self, ids: list[int]) -> dict[int, list[_Sighting]]:
        """The documents of each sentence, from the earliest on."""
        columns = ["sentence", "document", "seen", "site", "written", "position"]
        rows = sorted(self._store.select(OccurrenceRow, columns, {"sentence": ids}))
        by_sentence = defaultdict[int, list[_Sighting]](list)
        for (sentence, document), group in groupby(rows, itemgetter(0, 1)):
            # An article has one for each version.
            _, _, seen, site, written, position = zip(*group, strict=True)
            sighting = _Sighting(document, site[0], min(written), seen[0], position[-1])
            by_sentence[sentence].append(sighting)
        for sightings in by_sentence.values():
            sightings.sort(key=attrgetter("written", "first_seen"))
        return by_sentence

    def _first_wanted(
        self, waiting: dict[int, list[_Sighting]]
    ) -> dict[int, tuple[VersionRow, _Sighting]]:
        """The first document is mostly wanted, so the others are read only if it is not."""
        owners: dict[int, tuple[VersionRow, _Sighting]] = {}
        start = 0
        end = 1
        while waiting:
            owners |= self._wanted_among(
                {number: left[start:end] for number, left in waiting.items()}
            )
            waiting = {
                number: left
                for number, left in waiting.items()
                if len(left) > end and number not in owners
            }
            start = end
            end = end + _CANDIDATES_AT_ONCE
        return owners

    def _wanted_among(
        self, tried: dict[int, list[_Sighting]]
    ) -> dict[int, tuple[VersionRow, _Sighting]]:
        homes = homes_of(self._store, (sighting.document for sighting in chain(*tried.values())))
        owners = {}
        for number, sightings in tried.items():
            for sighting in sightings:
                home = homes.get(sighting.document)
                if home and self._is_wanted(home, sighting.first_seen):
                    owners[number] = home, sighting
                    break
        return owners

    def _kept(
        self, row: SentenceRow, sightings: list[_Sighting], home: VersionRow, in_its_home: _Sighting
    ) -> KeptSentence:
        """It is boilerplate if enough documents of one site have it."""
        least = self._boilerplate_pages
        is_frequent = 0 < least <= len(sightings)
        is_boilerplate = (
            is_frequent and max(Counter(sighting.site for sighting in sightings).values()) >= least
        )
        return KeptSentence(
            row.id, row.key, row.text, row.language, row.probability, row.words, row.added,
            home, in_its_home.first_seen, in_its_home.position, in_its_home.written,
            len(sightings), is_boilerplate,
        )  # fmt: skip


def in_other_documents(
    store: Store, keys: Iterable[bytes], documents: Collection[int]
) -> list[KeptSentence]:
    """Those of these sentences that some other document may have.

    Two look-ups spare reading all occurrences of what only one article has, in a million captures.
    """
    rows = store.find(SentenceRow, {"key": list(keys)})
    wheres = [{"sentence": row.id} for row in rows]
    firsts, lasts = (
        store.select_each(OccurrenceRow, ["document"], wheres, order, 1)
        for order in ("site document", "-site -document")
    )
    ends = zip(rows, firsts, lasts, strict=True)
    return Owners(store).of(
        [row for row, first, last in ends if first != last or first[0][0] not in documents]
    )


def _documents_on(store: Store, pages: Sequence[PageRow]) -> set[int]:
    shown = store.select(VersionRow, ["document"], {"page": [page.id for page in pages]})
    return {number for (number,) in shown}


def count_only_on(store: Store, host: str) -> int:
    """The kept sentences that no document of another host has."""
    ids: set[int] = set()
    for pages in chunks(store, PageRow, {"host": host}):
        documents = {"document": list(_documents_on(store, pages))}
        ids.update(number for (number,) in store.select(OccurrenceRow, ["sentence"], documents))
    places = store.totals(OccurrenceRow, ["sentence", "site"], [], {"sentence": list(ids)})
    return list(Counter(sentence for sentence, *_ in places).values()).count(1)


def sentences_of(store: Store, documents: Iterable[int]) -> dict[int, list[SentenceRow]]:
    """The kept sentences that each of these documents has."""
    pairs = store.totals(OccurrenceRow, ["document", "sentence"], [], {"document": list(documents)})
    rows = {row.id: row for row in store.find(SentenceRow, {"id": list({n for _, n, _ in pairs})})}
    sentences = defaultdict[int, list[SentenceRow]](list)
    for document, number, _ in pairs:
        sentences[document].append(rows[number])
    return sentences
