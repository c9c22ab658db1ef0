"""Hits with their context, their counts, and the frequencies of words."""

import heapq
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple, TypedDict

from corpusmith.corpus.read.sentences import Credits
from corpusmith.dates import iso
from corpusmith.errors import CorpusError
from corpusmith.exports.selection import Selection
from corpusmith.search.index import Index
from corpusmith.search.tokens import PUNCTUATION, Query, words_in
from corpusmith.stores.base import Store

SORTS = ("left", "right")
WORD_COLUMNS = ("word", "frequency", "sentences")
_MOST_PERIODS = 48
# The index has each sentence's earliest document. Only the store knows its others.
_WITH_FIRST_WANTED_DOCUMENT = """
documents o ON o.id = s.document CROSS JOIN documents d ON d.id = CASE
    WHEN takes_document(s.crawl_date, o.host, o.kind, o.author, o.published) THEN o.id
    WHEN s.occurrences > 1 THEN other_document(s.id) END
"""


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
    """Of the sentences that have a hit."""

    hosts: Counter[str]
    periods: dict[str, int]
    """By the month or the year of publication, without gaps."""
    undated: int


class _Sentence(NamedTuple):
    text: str
    language: str
    probability: float
    boilerplate: bool


class _Document(NamedTuple):
    host: str
    kind: str
    author: str | None
    published: str | None


class Search:
    """The sentences of a selection that match a query, or all of them without one."""

    def __init__(
        self, store: Store, index: Index, selection: Selection, query: Query | None = None
    ) -> None:
        self._index, self._query, self._selection = index, query, selection
        self._credits = Credits(store, selection.takes_credit)
        index.execute("BEGIN")  # All its answers come from one state of the index.
        # CROSS JOIN keeps SQLite from choosing another order of the tables.
        self._tables = "sentences s CROSS JOIN documents d ON d.id = s.document"
        conditions, self._values = [], [query.expression] if query else []
        if selection.asks_about("source", "document"):
            index.create_function("takes_document", 5, lru_cache(1000)(self._takes_document))
            index.create_function("other_document", 1, self._other_document)
            self._tables = f"sentences s CROSS JOIN {_WITH_FIRST_WANTED_DOCUMENT}"
        if query:
            self._tables = f"forms CROSS JOIN {self._tables}"
            conditions.append("forms MATCH ? AND s.id = forms.rowid")
        if selection.asks_about("sentence", "stored"):
            index.create_function("takes", 4, lambda *row: selection.takes_stored(_Sentence(*row)))
            conditions.append("takes(s.text, s.language, s.probability, s.boilerplate)")
        self._where = " AND ".join(conditions) or "1"

    def _takes_document(self, first_seen: float, *facts: Any) -> bool:
        return self._selection.takes_credit(_Document(*facts), first_seen)

    def _other_document(self, sentence: int) -> int | None:
        credit = self._credits.elsewhere([sentence])[sentence]
        return credit and credit.home.document

    def _select(self, columns: str, tail: str = "") -> Iterator[Any]:
        statement = f"SELECT {columns} FROM {self._tables} WHERE {self._where} {tail}"
        return self._index.execute(statement, self._values)

    def hits(self, sort: str | None = None, limit: int | None = None) -> Iterator[Hit]:
        """Unsorted, they stream in the order in which the store got them."""
        assert self._query
        places = (
            ((number, document), text, span)
            for number, document, text in self._select("s.id, d.id, s.text")
            for span in self._query.spans(text)
        )
        if not sort:
            return (self._hit(*ids, span) for ids, _, span in islice(places, limit))
        if sort not in SORTS:
            raise CorpusError(f"Hits are sorted by left or right, not by {sort!r}.")
        keyed = ((_sort_key(text, span, sort), ids, span) for ids, text, span in places)
        ordered = sorted(keyed) if limit is None else heapq.nsmallest(limit, keyed)
        return (self._hit(*ids, span) for _, ids, span in ordered)

    def _hit(self, number: int, credited: int, span: tuple[int, int]) -> Hit:
        owner, text, key, language, probability, date, url, document, author, published = (
            self._index.execute(
                "SELECT document, text, s.key, language, probability, crawl_date, url, d.key, "
                "author, published FROM sentences s, documents d WHERE s.id = ? AND d.id = ?",
                [number, credited],
            ).fetchone()
        )
        if credited != owner and (credit := self._credits.elsewhere([number])[number]):
            date = credit.first_seen
        start, end = span
        return Hit(
            left=text[:start], match=text[start:end], right=text[end:], id=key.hex(),
            language=language, probability=probability, url=url, document=document.hex(),
            author=author, published=published, crawl_date=iso(date),
        )  # fmt: skip

    def has_over(self, count: int) -> bool:
        """Whether the query, without any filter, matches more sentences than this. It is quick."""
        assert self._query
        statement = "SELECT 1 FROM forms WHERE forms MATCH ? LIMIT 1 OFFSET ?"
        return bool(self._index.execute(statement, [self._query.expression, count]).fetchone())

    def counts(self) -> Counts:
        hosts, months = Counter[str](), Counter[str]()
        for host, month, count in self._select(
            "d.host, substr(d.published, 1, 7), count(*)", "GROUP BY 1, 2"
        ):
            hosts[host] += count
            months[month or ""] += count
        undated = months.pop("", 0)
        return Counts(hosts, _periods(months), undated)

    def words(self, limit: int | None = None) -> list[tuple[str, int, int]]:
        """Each word with its frequency and the number of its sentences, the commonest first."""
        if not (self._selection.given or self._query):
            return self._index.execute(
                "SELECT term, cnt, doc FROM vocabulary WHERE term != ? "
                "ORDER BY cnt DESC, term LIMIT ?",
                [PUNCTUATION, -1 if limit is None else limit],
            ).fetchall()
        frequencies, sentences = Counter[str](), Counter[str]()
        for (text,) in self._select("s.text"):
            frequencies.update(words := words_in(text))
            sentences.update(set(words))
        ordered = sorted(frequencies, key=lambda word: (-frequencies[word], word))
        return [(word, frequencies[word], sentences[word]) for word in ordered[:limit]]


def _sort_key(text: str, span: tuple[int, int], sort: str) -> str:
    """The words next to the hit come first. An accented letter sorts with its base letter."""
    words = words_in(text[: span[0]])[::-1] if sort == "left" else words_in(text[span[1] :])
    return unicodedata.normalize("NFD", " ".join(words[:5]))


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
