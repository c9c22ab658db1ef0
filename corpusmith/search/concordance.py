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

from corpusmith.errors import CorpusError
from corpusmith.search.blocks import Block, Flags, Numbers, blocks_of
from corpusmith.search.compounds import CompoundHits, compound_hits
from corpusmith.search.frequencies import per_million
from corpusmith.search.query import Query
from corpusmith.search.subcorpus import Subcorpus
from corpusmith.search.tokens import TOKEN, words_in
from corpusmith.values.dates import iso

SORTS = ("left", "right")
# How near two words stand: in words on each side, within the sentence.
WINDOW = 3
WIDEST = 10
_MOST_PERIODS = 48
_HASH_FACTOR = 2**31 + 11


class Hit(TypedDict):
    """A row of `concordance`."""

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
    """How often, by whom, where and when a query is found."""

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
    spellings: Counter[str]
    """The hits of a pattern, by how they are written. It is empty for a plain query."""


class BlockHits(NamedTuple):
    """Some hits, with an entry for each."""

    sentences: Numbers
    documents: Numbers
    starts: Numbers
    """The place of its first token in its sentence."""
    sizes: Numbers
    """In tokens."""
    spellings: Numbers
    """A hash of those tokens."""


class Search:
    """The hits of one query in a part of the corpus."""

    def __init__(self, corpus: Subcorpus, query: Query, near: str | None = None) -> None:
        """With `near`, only the hits count that have this word within `WINDOW` words."""
        self.corpus = corpus
        self._index = corpus.index
        self._query = query
        self._near = Query.parse(near).numbers(self._index)[0] if near else None

    @cached_property
    def _numbers(self) -> list[list[int]]:
        return self._query.numbers(self._index)

    @cached_property
    def _takes(self) -> list[Flags]:
        """For each term, whether it stands for each form."""
        return [np.isin(np.arange(len(self.corpus.is_word)), number) for number in self._numbers]

    @cached_property
    def _compounds(self) -> CompoundHits:
        return compound_hits(self._index, self._query.compounds)

    def hits_in(self, block: Block) -> tuple[Numbers, Numbers]:
        """Where hits begin among its tokens, and how many tokens each has."""
        places, sizes = (self._compounds_in if self._query.compounds else self._phrases_in)(block)
        if self._near is None:
            return places, sizes
        beside = block.words_beside(places, places + sizes, WINDOW, self.corpus.is_word)
        is_near = np.isin(beside, self._near).any(axis=1)
        return places[is_near], sizes[is_near]

    def _phrases_in(self, block: Block) -> tuple[Numbers, Numbers]:
        """None reaches over the 0 that ends a sentence."""
        tokens = block.tokens
        first = self._numbers[0]
        places = np.flatnonzero(
            tokens == first[0] if len(first) == 1 else self._takes[0].take(tokens)
        )
        for step in range(1, len(self._numbers)):
            places = places[self._takes[step].take(tokens.take(places + step))]
        return places, np.full(len(places), len(self._numbers))

    def _compounds_in(self, block: Block) -> tuple[Numbers, Numbers]:
        sentences, starts, sizes = self._compounds
        is_here = np.isin(sentences, block.sentences)
        rows = block.sentences.searchsorted(sentences[is_here])
        return block.starts[rows] + starts[is_here], sizes[is_here]

    @cached_property
    def _unfiltered(self) -> list[BlockHits]:
        hits = []
        for block in blocks_of(self._index):
            places, sizes = self.hits_in(block)
            if len(places):
                rows = block.rows_at(places)
                spellings = _hashes(block, places, sizes)
                starts = places - block.starts[rows]
                hits.append(
                    BlockHits(
                        block.sentences[rows], block.documents[rows], starts, sizes, spellings
                    )
                )
        return hits

    def _found(self) -> Iterator[BlockHits]:
        for block_hits in self._unfiltered:
            if not self.corpus.is_whole:
                documents = self.corpus.documents_of(block_hits.sentences)
                block_hits = BlockHits(
                    *(column[documents > 0] for column in block_hits._replace(documents=documents))
                )
            yield block_hits

    def total(self, most_to_filter: float = np.inf) -> int | None:
        """None if more hits than that would have to be tested against the filters."""
        if (
            self.corpus.is_whole
            or sum(len(block_hits.starts) for block_hits in self._unfiltered) <= most_to_filter
        ):
            return sum(len(block_hits.starts) for block_hits in self._found())
        return None

    def hits(
        self, sort: str | None = None, limit: int | None = None, start: int = 0
    ) -> Iterator[Hit]:
        """Unsorted, they come in the order in which the store got them."""
        end = None if limit is None else start + limit
        places: Iterator[tuple[int, ...]] = (
            place
            for block_hits in self._found()
            for place in zip(*(column.tolist() for column in block_hits[:4]), strict=True)
        )
        ordered = self._sorted(places, sort, end) if sort else places
        return (self._hit(*place) for place in islice(ordered, start, end))

    def _sorted(
        self, places: Iterator[tuple[int, ...]], sort: str, most: int | None
    ) -> list[tuple[int, ...]]:
        if sort not in SORTS:
            raise CorpusError(f"Hits are sorted by left or right, not by {sort!r}.")
        keyed = ((self._sort_key(place, sort), place) for place in places)
        ordered = sorted(keyed) if most is None else heapq.nsmallest(most, keyed)
        return [place for _, place in ordered]

    def _text_of(self, sentence: int) -> str:
        row = self._index.execute("SELECT text FROM sentences WHERE id = ?", [sentence]).fetchone()
        return str(row[0])

    def _sort_key(self, place: Sequence[int], sort: str) -> str:
        """The words next to the hit come first. An accented letter sorts with its base letter."""
        sentence, _, start, size = place
        left, _, right = _parts(self._text_of(sentence), start, size)
        words = words_in(left)[::-1] if sort == "left" else words_in(right)
        return unicodedata.normalize("NFD", " ".join(words[:5]))

    def _hit(self, number: int, credited: int, start: int, size: int) -> Hit:
        owner, text, key, language, probability, date, url, document, author, published = (
            self._index.execute(
                "SELECT document, text, s.key, language, probability, crawl_date, url, d.key, "
                "author, published FROM sentences s, documents d WHERE s.id = ? AND d.id = ?",
                [number, credited],
            ).fetchone()
        )
        for kept in self.corpus.owners.of_ids([number] if credited != owner else []):
            date = kept.first_seen
        left, match, right = _parts(text, start, size)
        return Hit(
            left=left, match=match, right=right, id=key.hex(),
            language=language, probability=probability, url=url, document=document.hex(),
            author=author, published=published, crawl_date=iso(date),
        )  # fmt: skip

    def counts(self) -> Counts:
        hits = 0
        by_document = Counter[int]()
        for block_hits in self._found():
            hits += len(block_hits.starts)
            by_document.update(
                block_hits.documents[np.diff(block_hits.sentences, prepend=-1) > 0].tolist()
            )
        hosts = Counter[str]()
        months = Counter[str]()
        query = (
            "SELECT id, host, published FROM documents WHERE id IN (SELECT value FROM json_each(?))"
        )
        for number, host, published in self._index.execute(query, [json.dumps(list(by_document))]):
            hosts[host] += by_document[number]
            months[(published or "")[:7]] += by_document[number]
        writers = set(self.corpus.writers_of(np.array(list(by_document), np.int64)).tolist()) - {0}
        rate = per_million(hits, self.corpus.frequencies.sum())
        undated = months.pop("", 0)
        sentences = by_document.total()
        periods = _periods(months)
        return Counts(
            hits, rate, sentences, len(writers), hosts, periods, undated, self._spellings()
        )

    def _spellings(self) -> Counter[str]:
        """One hit of each shows how it is written."""
        counts = Counter[int]()
        written: dict[int, str] = {}
        if self._query.is_a_pattern:
            for block_hits in self._found():
                counts.update(block_hits.spellings.tolist())
                hashes, firsts = np.unique(block_hits.spellings, return_index=True)
                for spelling, n in zip(hashes.tolist(), firsts.tolist(), strict=True):
                    if spelling not in written:
                        text = self._text_of(int(block_hits.sentences[n]))
                        written[spelling] = _parts(text, block_hits.starts[n], block_hits.sizes[n])[
                            1
                        ].lower()
        return Counter({written[spelling]: count for spelling, count in counts.most_common()})


def _parts(text: str, start: int, size: int) -> tuple[str, str, str]:
    """What stands before these tokens, they themselves, and what follows them."""
    tokens = list(islice(TOKEN.finditer(text), start, start + size))
    begin = tokens[0].start()
    end = tokens[-1].end()
    return text[:begin], text[begin:end], text[end:]


def _hashes(block: Block, places: Numbers, sizes: Numbers) -> Numbers:
    hashes = np.zeros(len(places), np.int64)
    for step in range(sizes.max()):
        goes_on = step < sizes
        hashes[goes_on] = hashes[goes_on] * _HASH_FACTOR + block.tokens[places[goes_on] + step]
    return hashes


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
