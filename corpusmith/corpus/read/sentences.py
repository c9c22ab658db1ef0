"""Kept sentences, each with the earliest of its documents that the reader wants."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from cachetools import LRUCache

from corpusmith.corpus.read.documents import homes_of, in_reading_order
from corpusmith.stores.base import Range, Store, chunks, chunks_by
from corpusmith.stores.rows import OccurrenceRow, PageRow, SentenceRow, VersionRow

_SENTENCES_AT_ONCE, _DOCUMENTS_AT_ONCE, _OCCURRENCES_AT_ONCE = 5000, 100, 200

Wanted = Callable[[VersionRow, float], bool]
"""Takes a document's home, and when a sentence was first seen in that document."""


class Credit(NamedTuple):
    home: VersionRow
    first_seen: float
    position: int


Credited = Iterator[tuple[SentenceRow, Credit]]


class Credits:
    def __init__(self, store: Store, is_wanted: Wanted) -> None:
        self._store, self._is_wanted = store, is_wanted
        self._found = LRUCache[int, Credit | None](2 * _SENTENCES_AT_ONCE)

    def of_languages(self, languages: Sequence[str] | None) -> Credited:
        """None stands for all."""
        for where in [{}] if languages is None else [{"language": each} for each in languages]:
            for rows in chunks(self._store, SentenceRow, where, _SENTENCES_AT_ONCE):
                yield from self._of(rows)

    def first_seen_in(self, span: Range) -> Credited:
        """A sentence from outside the span may have come into another document within it."""
        for rows in chunks_by(self._store, SentenceRow, "crawl_date", span, _SENTENCES_AT_ONCE):
            yield from self._of(rows)
        shared = chunks_by(self._store, SentenceRow, "occurrences", Range(1), _SENTENCES_AT_ONCE)
        for rows in shared:
            yield from self._of([row for row in rows if row.crawl_date not in span])

    def in_reading_order(self, hosts: Sequence[str]) -> Credited:
        for batch in in_reading_order(self._store, hosts):
            for start in range(0, len(batch), _DOCUMENTS_AT_ONCE):
                homes = batch[start : start + _DOCUMENTS_AT_ONCE]
                order = {home.document: place for place, (home, _) in enumerate(homes)}
                rows = {r.id: r for own in sentences_of(self._store, order).values() for r in own}
                pairs = [pair for pair in self._of(rows.values()) if pair[1].home.document in order]
                yield from sorted(
                    pairs, key=lambda p: (order[p[1].home.document], p[1].position, p[0].id)
                )

    def _of(self, rows: Collection[SentenceRow]) -> Credited:
        homes = homes_of(self._store, (row.document for row in rows))
        own = {r.id: Credit(homes[r.document], r.crawl_date, r.position) for r in rows}
        credits = {
            n: each for n, each in own.items() if self._is_wanted(each.home, each.first_seen)
        }
        others = self.elsewhere([r.id for r in rows if r.id not in credits and r.occurrences > 1])
        return ((row, each) for row in rows if (each := credits.get(row.id) or others.get(row.id)))

    def elsewhere(self, ids: Sequence[int]) -> dict[int, Credit | None]:
        """Go through the documents of each of these sentences, from the earliest on."""
        found = {number: self._found[number] for number in ids if number in self._found}
        onward = {number: Range() for number in ids if number not in found}
        while onward:
            wheres = [{"sentence": number, "written": span} for number, span in onward.items()]
            columns = ["document", "seen", "position", "written"]
            answers = self._store.select_each(
                OccurrenceRow, columns, wheres, "written seen", _OCCURRENCES_AT_ONCE
            )
            homes = homes_of(self._store, (row[0] for rows in answers for row in rows))
            for number, rows in zip(list(onward), answers, strict=True):
                positions = {document: position for document, _, position, _ in rows}
                seen = {document: date for document, date, *_ in sorted(rows, reverse=True)}
                credits = (Credit(homes[n], seen[n], position) for n, position in positions.items())
                credit = next((c for c in credits if self._is_wanted(c.home, c.first_seen)), None)
                if credit or len(rows) < _OCCURRENCES_AT_ONCE:
                    found[number] = self._found[number] = credit
                    del onward[number]
                else:
                    onward[number] = Range(above=rows[-1][-1])
        return found


def count_only_on(store: Store, host: str) -> int:
    """The kept sentences that no document of another host has."""
    counts, documents = Counter[int](), set[int]()
    for pages in chunks(store, PageRow, {"host": host}):
        shown = store.select(VersionRow, ["document"], {"page": [page.id for page in pages]})
        new = {number for (number,) in shown} - documents
        pairs = store.totals(OccurrenceRow, ["document", "sentence"], [], {"document": list(new)})
        counts.update(sentence for _, sentence, _ in pairs)
        documents |= new
    totals = store.select(SentenceRow, ["id", "occurrences"], {"id": list(counts)})
    return sum(counts[number] >= occurrences for number, occurrences in totals)


def sentences_of(store: Store, documents: Iterable[int]) -> dict[int, list[SentenceRow]]:
    """The kept sentences that each of these documents has."""
    pairs = store.totals(OccurrenceRow, ["document", "sentence"], [], {"document": list(documents)})
    rows = {row.id: row for row in store.find(SentenceRow, {"id": list({n for _, n, _ in pairs})})}
    sentences = defaultdict[int, list[SentenceRow]](list)
    for document, number, _ in pairs:
        sentences[document].append(rows[number])
    return sentences
