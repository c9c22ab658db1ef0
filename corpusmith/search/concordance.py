"""The hits of a query, with their context and their counts."""

import heapq
import json
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import NamedTuple, TypedDict

import numpy as np

from corpusmith.dates import iso
from corpusmith.errors import CorpusError
from corpusmith.search.blocks import Block, Flags, Numbers, blocks_of
from corpusmith.search.frequencies import per_million
from corpusmith.search.query import Query
from corpusmith.search.subcorpus import Subcorpus
from corpusmith.search.tokens import TOKEN, words_in

SORTS = ("left", "right")
_MOST_PERIODS = 48


class Hit(TypedDict):
    left: str
    match: str
    right: str
    id: str
    language: str
    probability: float
    url: str
    document: str
    author: str | None
    published: str | None
    crawl_date: str


@dataclass(frozen=True)
class Counts:
    hits: int
    per_million: float
    """Of the words that pass the filters."""
    sentences: int
    authors: int
    hosts: Counter[str]
    """The sentences of each."""
    periods: dict[str, int]
    """The sentences by the month or the year of publication, without gaps."""
    undated: int


class Found(NamedTuple):
    """Some hits, with an entry for each."""

    sentences: Numbers
    documents: Numbers
    starts: Numbers
    """The place of its first token in its sentence."""


class Search:
    def __init__(self, corpus: Subcorpus, query: Query) -> None:
        self.corpus, self._index, self.size = corpus, corpus.index, len(query.terms)
        self._numbers = query.numbers(corpus.index)
        self._takes: list[Flags] = [np.zeros(len(corpus.is_word), np.bool_) for _ in query.terms]
        for takes, numbers in zip(self._takes, self._numbers, strict=True):
            takes[numbers] = True

    def places_in(self, block: Block) -> Numbers:
        """Where hits begin among its tokens. None reaches over the 0 that ends a sentence."""
        tokens, first = block.tokens, self._numbers[0]
        places = np.flatnonzero(
            tokens == first[0] if len(first) == 1 else self._takes[0].take(tokens)
        )
        for step, takes in enumerate(self._takes[1:], 1):
            places = places[takes.take(tokens.take(places + step))]
        return places

    @cached_property
    def _unfiltered(self) -> list[Found]:
        found = []
        for block in blocks_of(self._index) if all(self._numbers) else ():
            if len(places := self.places_in(block)):
                rows = block.rows_at(places)
                starts = places - (block.sizes.cumsum() - block.sizes)[rows]
                found.append(Found(block.sentences[rows], block.documents[rows], starts))
        return found

    def _found(self) -> Iterator[Found]:
        for found in self._unfiltered:
            if not self.corpus.is_whole:
                documents = self.corpus.documents_of(found.sentences)
                found = Found(
                    *(each[documents > 0] for each in found._replace(documents=documents))
                )
            yield found

    def total(self, most_to_filter: float = np.inf) -> int | None:
        """None if more hits than that would have to be tested against the filters."""
        if (
            self.corpus.is_whole
            or sum(len(each.starts) for each in self._unfiltered) <= most_to_filter
        ):
            return sum(len(each.starts) for each in self._found())
        return None

    def hits(
        self, sort: str | None = None, limit: int | None = None, start: int = 0
    ) -> Iterator[Hit]:
        """Unsorted, they come in the order in which the store got them."""
        end = None if limit is None else start + limit
        places: Iterator[tuple[int, ...]] = (
            place
            for each in self._found()
            for place in zip(*(c.tolist() for c in each), strict=True)
        )
        if sort and sort not in SORTS:
            raise CorpusError(f"Hits are sorted by left or right, not by {sort!r}.")
        if sort:
            keyed = ((self._sort_key(place, sort), place) for place in places)
            ordered = sorted(keyed) if end is None else heapq.nsmallest(end, keyed)
            places = (place for _, place in ordered)
        return (self._hit(*place) for place in islice(places, start, end))

    def _parts(self, text: str, start: int) -> tuple[str, str, str]:
        tokens = list(islice(TOKEN.finditer(text), start, start + self.size))
        begin, end = tokens[0].start(), tokens[-1].end()
        return text[:begin], text[begin:end], text[end:]

    def _sort_key(self, place: Sequence[int], sort: str) -> str:
        """The words next to the hit come first. An accented letter sorts with its base letter."""
        (text,) = self._index.execute(
            "SELECT text FROM sentences WHERE id = ?", place[:1]
        ).fetchone()
        left, _, right = self._parts(text, place[2])
        words = words_in(left)[::-1] if sort == "left" else words_in(right)
        return unicodedata.normalize("NFD", " ".join(words[:5]))

    def _hit(self, number: int, credited: int, start: int) -> Hit:
        owner, text, key, language, probability, date, url, document, author, published = (
            self._index.execute(
                "SELECT document, text, s.key, language, probability, crawl_date, url, d.key, "
                "author, published FROM sentences s, documents d WHERE s.id = ? AND d.id = ?",
                [number, credited],
            ).fetchone()
        )
        for kept in self.corpus.owners.of_ids([number] if credited != owner else []):
            date = kept.first_seen
        left, match, right = self._parts(text, start)
        return Hit(
            left=left, match=match, right=right, id=key.hex(),
            language=language, probability=probability, url=url, document=document.hex(),
            author=author, published=published, crawl_date=iso(date),
        )  # fmt: skip

    def counts(self) -> Counts:
        hits, by_document = 0, Counter[int]()
        for found in self._found():
            hits += len(found.starts)
            by_document.update(found.documents[np.diff(found.sentences, prepend=-1) > 0].tolist())
        hosts, months = Counter[str](), Counter[str]()
        query = (
            "SELECT id, host, published FROM documents WHERE id IN (SELECT value FROM json_each(?))"
        )
        for number, host, published in self._index.execute(query, [json.dumps(list(by_document))]):
            hosts[host] += by_document[number]
            months[(published or "")[:7]] += by_document[number]
        writers = set(self.corpus.writers_of(np.array(list(by_document), np.int64)).tolist()) - {0}
        rate, undated = per_million(hits, self.corpus.frequencies.sum()), months.pop("", 0)
        return Counts(
            hits, rate, by_document.total(), len(writers), hosts, _periods(months), undated
        )


def _periods(months: Counter[str]) -> dict[str, int]:
    if not months:
        return {}
    years = range(int(min(months)[:4]), int(max(months)[:4]) + 1)
    names = [f"{year:04}-{month:02}" for year in years for month in range(1, 13)]
    names = [name for name in names if min(months) <= name <= max(months)]
    if len(names) <= _MOST_PERIODS and months.keys() <= set(names):
        return {name: months[name] for name in names}
    totals = dict.fromkeys((f"{year:04}" for year in years), 0)
    for month, count in months.items():
        totals[month[:4]] += count
    return totals
