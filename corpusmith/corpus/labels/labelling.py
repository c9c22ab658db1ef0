"""Give labels and take them back, and change the stored corpus to match."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

from corpusmith.corpus.keeping import keeping_of
from corpusmith.corpus.labels.overruling import BY_LABEL, overruled, unlabelled
from corpusmith.corpus.marking import place_on_page
from corpusmith.corpus.packing import Content, rewrite_content
from corpusmith.corpus.read.finding import Found, find_labelled
from corpusmith.corpus.sentences import SentenceBook, Sighting
from corpusmith.errors import CorpusError
from corpusmith.language.codes import parse_tag
from corpusmith.page import JUNK, UNKNOWN, Sentence
from corpusmith.stores.base import Range, Store, first
from corpusmith.stores.document_rows import main_language
from corpusmith.stores.rows import (
    ContentRow,
    DocumentRow,
    LabelRow,
    OccurrenceRow,
    PageRow,
    SentenceRow,
    SetAsideRow,
)
from corpusmith.text.identity import sentence_key

Judge = Callable[[Sentence, LabelRow], Sentence]

_A_TRANSACTION = 50
_MAY_BE_WANTED_LATER = (BY_LABEL, "language", "probability")


def parse_label(text: str) -> str:
    if text.strip().lower() == JUNK:
        return JUNK
    try:
        return parse_tag(text).label
    except CorpusError:
        raise CorpusError(
            f"{text[:60]!r} is neither a language, such as gsw or German, nor junk."
        ) from None


def new_label(key: bytes, label: str, found: Found) -> LabelRow:
    language, probability, rule = found.sentence[3:]
    return LabelRow(key, label, time.time(), found.page, language, probability, rule)


def give_labels(store: Store, labels: Sequence[LabelRow]) -> None:
    """All are stored at once, so a kill leaves either none of them or all.

    A sentence that has a label already keeps its place in its queue's sample.
    """

    def note() -> None:
        earlier = store.find(LabelRow, {"key": [row.key for row in labels]})
        rows = {row.key: row for row in labels}
        for row in earlier:
            label = rows[row.key].label
            date = row.date if label == row.label else time.time()
            rows[row.key] = replace(row, label=label, date=date, pending=True)
        store.put(list(rows.values()))

    store.transact(note)
    finish_labelling(store)


def finish_labelling(store: Store) -> None:
    """Apply the labels that are not applied yet. Every command calls this."""

    def apply_some() -> None:
        labels = store.find(LabelRow, {"pending": Range()}, limit=_A_TRANSACTION)
        keeping = keeping_of(store)
        _revise(store, labels, lambda s, label: overruled(unlabelled(s, label), label, keeping))
        store.update(LabelRow, {"key": [row.key for row in labels]}, {"pending": None})

    while first(store, LabelRow, {"pending": Range()}):
        store.transact(apply_some)


def remove_labels(store: Store, keys: Sequence[bytes]) -> int:
    def remove() -> int:
        _revise(store, store.find(LabelRow, {"key": list(keys)}), unlabelled)
        return store.delete(LabelRow, {"key": list(keys)})

    return store.transact(remove)


def _revise(store: Store, labels: Sequence[LabelRow], judge: Judge) -> None:
    tallies, found = Counter[str](), find_labelled(store, labels)
    book = SentenceBook(store, tallies, keeping_of(store).boilerplate_pages)
    for label in labels:
        if label.key in found:
            revision = _Revision(store, book, label)
            revision.rewrite_pages(judge, tallies)
            revision.settle(judge(found[label.key].sentence, label))
    book.close()


class _Revision:
    """All the places that hold one sentence."""

    def __init__(self, store: Store, book: SentenceBook, label: LabelRow) -> None:
        self._store, self._book, self._label = store, book, label
        self._key, self._page = label.key, label.page
        ids = [number for (number,) in store.select(SentenceRow, ["id"], {"key": label.key})]
        self._row = next(iter(book.by_id(ids).values()), None)
        self._occurrences = store.find(OccurrenceRow, {"sentence": ids})
        self._set_aside = store.find(SetAsideRow, {"key": label.key})
        self._pages = {
            label.page,
            *(o.page for o in self._occurrences),
            *(s.page for s in self._set_aside),
        }

    def rewrite_pages(self, judge: Judge, tallies: Counter[str]) -> None:
        self._book.changes.pages |= self._pages
        for page in self._pages:
            for row in self._store.find(ContentRow, {"id": page}):
                old = Content.unpack(row.compressed)
                new = [
                    judge(s, self._label) if sentence_key(s.text) == self._key else s
                    for s in old.in_order()
                ]
                rewrite_content(self._store, row, Content.of(old.text, new), tallies)

    def settle(self, sentence: Sentence) -> None:
        """Make the corpus agree with this verdict."""
        self._store.delete(SetAsideRow, {"key": self._key})
        if sentence.rule:
            self._take_out(sentence)
        elif self._row:
            self._book.relabel(self._row, sentence.language, sentence.probability)
        else:
            self._book.add_to_gains(self._book.add(self._sightings(sentence)))
        for page in self._pages:
            if place := place_on_page(self._store, page, self._key):
                language = main_language(place[0].sentences)
                self._store.update(
                    DocumentRow, {"id": place[0].document.id}, {"language": language}
                )

    def _take_out(self, sentence: Sentence) -> None:
        """Its places are kept, so that another label or another language can bring it back."""
        may_return = sentence.rule in _MAY_BE_WANTED_LATER and sentence.language != UNKNOWN
        verdict = sentence.language if may_return else JUNK, sentence.probability
        places = [(s.page, s.crawl_date, s.document, s.position) for s in self._set_aside]
        if row := self._row:
            pages = {"id": [each.page for each in self._occurrences]}
            dates = dict(self._store.select(PageRow, ["id", "crawl_date"], pages))
            dates[row.page] = row.crawl_date
            places += [(o.page, dates[o.page], o.document, o.position) for o in self._occurrences]
            self._book.add_to_gains({row.page: -1})
            self._book.retract(self._occurrences)
        rows = {
            page: SetAsideRow(page, self._key, sentence.text, *verdict, date, document, position)
            for page, date, document, position in places
        }
        self._store.put(list(rows.values()))

    def _sightings(self, sentence: Sentence) -> list[Sighting]:
        places = [(s.document, s.page, s.crawl_date, s.position) for s in self._set_aside]
        if not places and (place := place_on_page(self._store, self._page, self._key)):
            home = place[0].document
            places = [(home.id, home.page, home.crawl_date, place[1])]
        found = self._store.find(DocumentRow, {"id": [place[0] for place in places]})
        documents = {row.id: row for row in found}
        return [
            Sighting(
                documents[number], page, date, {self._key: sentence._replace(position=position)}
            )
            for number, page, date, position in places
            if number in documents
        ]
