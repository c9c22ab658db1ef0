"""Delete all that pages gave, in every version of them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from corpusmith.corpus.packing import Content, output_tallies
from corpusmith.corpus.sentences import SentenceBook
from corpusmith.corpus.tallies import under
from corpusmith.stores.base import Store
from corpusmith.stores.rows import (
    BodyRow,
    CargoRow,
    ContentRow,
    DocumentRow,
    OccurrenceRow,
    OutputRow,
    SentenceRow,
    SetAsideRow,
)


@dataclass
class Erased:
    counts: Counter[str] = field(default_factory=Counter)
    """By noun: page, body, document, sentence, record and statement."""
    shared: set[int] = field(default_factory=set)
    """The sentences that stay, because other pages have them."""
    touched: set[int] = field(default_factory=set)

    def note(self, retracted: Sequence[SentenceRow]) -> None:
        self.touched.update(row.id for row in retracted)
        self.shared.update(row.id for row in retracted if row.occurrences)
        self.counts["sentence"] += sum(not row.occurrences for row in retracted)

    def add(self, later: "Erased") -> None:
        self.counts += later.counts
        self.shared -= later.touched
        self.shared |= later.shared
        self.touched |= later.touched


def erase_documents(store: Store, ids: list[int], book: SentenceBook) -> Erased:
    """Their sentences go too, whichever page showed them, unless other documents have them."""
    erased = Erased()
    erased.note(book.retract(store.find(OccurrenceRow, {"document": ids})))
    erased.counts["document"] = store.delete(DocumentRow, {"id": ids})
    return erased


def erase(store: Store, ids: Sequence[int], book: SentenceBook, tallies: Counter[str]) -> Erased:
    """The pages' own rows are left to the caller."""
    erased, pages = Erased(), list(ids)
    book.changes.pages.update(pages)
    documents = [number for (number,) in store.select(DocumentRow, ["id"], {"page": pages})]
    erased.note(book.retract(store.find(OccurrenceRow, {"page": pages})))
    erased.add(erase_documents(store, documents, book))
    for content in store.find(ContentRow, {"id": pages}):
        tallies.subtract(Content.unpack(content.compressed).tallies())
    outputs = output_tallies(store.find(OutputRow, {"page": pages}))
    erased.counts["record"] = sum(under(outputs, "records").values())
    erased.counts["statement"] = outputs["statements"]
    tallies.subtract(outputs)
    if outputs["statements"]:
        tallies["graph changes"] += 1
    erased.counts["body"] = store.delete(BodyRow, {"id": pages})
    store.delete(ContentRow, {"id": pages})
    store.delete(CargoRow, [{"page": pages}, {"source": pages}])
    for table in (OutputRow, SetAsideRow):
        store.delete(table, {"page": pages})
    return erased
