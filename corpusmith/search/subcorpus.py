"""The sentences of the index that pass some filters."""

import json
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np

from corpusmith.corpus.read.sentences import Owners
from corpusmith.exports.selection import Selection
from corpusmith.search.blocks import Block, Flags, Numbers, blocks_of
from corpusmith.search.index import Index
from corpusmith.stores.base import Store
from corpusmith.values.documents import authors_of

# The index has each sentence's earliest document. Only the store knows its others.
_FIRST_WANTED_DOCUMENT = """CASE
    WHEN takes_document(s.crawl_date, d.url, d.kind, d.author, d.published) THEN d.id
    WHEN s.occurrences > 1 THEN other_document(s.id) END"""


class _Sentence(NamedTuple):
    text: str
    language: str
    probability: float
    boilerplate: bool


class _Document(NamedTuple):
    url: str
    kind: str
    author: str | None
    published: str | None


class Subcorpus:
    """All its answers come from one state of the index."""

    def __init__(self, store: Store, index: Index, selection: Selection) -> None:
        self.index = index
        self.owners = Owners(store, selection.takes_occurrence)
        self._selection = selection
        self.is_whole = not selection.given
        if not index.in_transaction:
            index.execute("BEGIN")
        document = "d.id"
        condition = ""
        if selection.asks_about("source", "document"):
            index.create_function("takes_document", 5, lru_cache(1000)(self._takes_document))
            index.create_function("other_document", 1, self._other_document)
            document = _FIRST_WANTED_DOCUMENT
        if selection.asks_about("sentence", "stored"):
            index.create_function("takes", 4, lambda *row: selection.takes_stored(_Sentence(*row)))
            condition = "WHERE takes(s.text, s.language, s.probability, s.boilerplate)"
        # CROSS JOIN keeps SQLite from choosing another order of the tables.
        self._passing = (
            f"SELECT j.key, coalesce({document}, 0) FROM json_each(?) j CROSS JOIN sentences s "
            f"ON s.id = j.value CROSS JOIN documents d ON d.id = s.document {condition}"
        )

    def _takes_document(self, first_seen: float, *facts: Any) -> bool:
        return self._selection.takes_occurrence(_Document(*facts), first_seen)

    def _other_document(self, sentence: int) -> int | None:
        return next((kept.home.document for kept in self.owners.of_ids([sentence])), None)

    def documents_of(self, sentences: Numbers) -> Numbers:
        """For each, the earliest of its documents that passes, or 0 if it is left out."""
        documents = np.zeros(len(sentences), np.int64)
        if rows := self.index.execute(self._passing, [json.dumps(sentences.tolist())]).fetchall():
            places, found = np.array(rows).T
            documents[places] = found
        return documents

    def blocks(self) -> Iterator[Block]:
        for block in blocks_of(self.index):
            if not self.is_whole:
                documents = self.documents_of(block.sentences)
                block = replace(block, documents=documents).only(documents > 0)
            yield block

    @cached_property
    def is_word(self) -> Flags:
        """By the number of the form."""
        (last,) = self.index.execute("SELECT coalesce(max(id), 0) FROM forms").fetchone()
        flags = np.ones(last + 1, np.bool_)
        flags[
            [0, *(n for (n,) in self.index.execute("SELECT id FROM forms WHERE NOT is_word"))]
        ] = 0
        return flags

    @cached_property
    def frequencies(self) -> Numbers:
        """By the number of the form. A sign has none."""
        counts = np.zeros(len(self.is_word), np.int64)
        for block in self.blocks():
            np.add.at(counts, block.tokens, 1)
        return counts * self.is_word

    def forms(self, numbers: Numbers) -> list[str]:
        query = "SELECT form FROM json_each(?) j CROSS JOIN forms ON forms.id = j.value"
        return [form for (form,) in self.index.execute(query, [json.dumps(numbers.tolist())])]

    def writers_of(self, documents: Numbers) -> Numbers:
        """A number for the author of each, and 0 for none. One name on two sites is two people."""
        ids, writers = self._writers
        places = ids.searchsorted(documents)
        known: Numbers = writers[places] * (ids[places] == documents)
        return known

    @cached_property
    def _writers(self) -> tuple[Numbers, Numbers]:
        numbers: dict[object, int] = {}
        query = "SELECT id, host, author FROM documents WHERE author IS NOT NULL ORDER BY id"
        pairs = [
            (number, numbers.setdefault((host, *authors_of(author)), len(numbers) + 1))
            for number, host, author in self.index.execute(query)
        ]
        ids, writers = np.array([*pairs, (1 << 62, 0)], np.int64).T
        return ids.copy(), writers
