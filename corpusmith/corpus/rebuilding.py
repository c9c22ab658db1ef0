"""What a rebuild does to the sentences and documents that its pages gave before."""

from collections import Counter
from collections.abc import Mapping, Sequence

from corpusmith.corpus.commit.entries import Entry
from corpusmith.corpus.keeping import Keeping
from corpusmith.corpus.packing import Content
from corpusmith.corpus.sentences import SentenceBook, Sighting
from corpusmith.page import Sentence
from corpusmith.stores.base import Store
from corpusmith.stores.document_rows import pack_text
from corpusmith.stores.rows import DocumentRow, OccurrenceRow, SetAsideRow
from corpusmith.text.identity import sentence_key


def revise(
    store: Store,
    book: SentenceBook,
    entries: Sequence[Entry],
    sightings: Sequence[Sighting],
    before: Mapping[int, Content],
    keeping: Keeping,
) -> int:
    """Retract what each page's body gave `before` and no longer gives. Return how many are gone.

    Sentences from earlier versions of a page have no body to be made from again. Those whose
    language or probability is not wanted are set aside, until a later rebuild wants them back.
    """
    if not entries:
        return 0
    pages = {entry.row.id: entry for entry in entries}
    of_this_body = {
        (page, sentence_key(sentence.text))
        for page, content in before.items()
        for sentence in content.sentences
    }
    given = {(each.page, each.document.id, key) for each in sightings for key in each.sentences}
    occurrences = store.find(OccurrenceRow, {"page": list(pages)})
    rows = book.by_id(each.sentence for each in occurrences)
    gone, set_aside = [], []
    for each in occurrences:
        row = rows[each.sentence]
        if (each.page, each.document, row.key) in given:
            continue
        if (each.page, row.key) in of_this_body:
            gone.append(each)
        elif not keeping.is_wanted(row.language, row.probability, row.text):
            gone.append(each)
            kept = row.key, row.text, row.language, row.probability, row.crawl_date
            set_aside.append(SetAsideRow(each.page, *kept, each.document, each.position))
    removed = _retract(store, book, gone, pages)
    _bring_back(store, book, pages, keeping)
    store.put(set_aside)
    _drop_documents(store, book, [pages[page] for page in before])
    return removed


def _retract(
    store: Store, book: SentenceBook, gone: Sequence[OccurrenceRow], pages: Mapping[int, Entry]
) -> int:
    """A sentence counts for the page that it cites. Return how many have no page left."""
    gains = Counter[int]()
    gains.subtract(row.page for row in book.by_id(each.sentence for each in gone).values())
    rows = book.retract(gone)
    gains.update(row.page for row in rows if row.occurrences)
    for page in gains.keys() & pages.keys():
        pages[page].row.gained = max(pages[page].row.gained + gains.pop(page), 0)
    book.add_to_gains(gains)
    return sum(not row.occurrences for row in rows)


def _bring_back(
    store: Store, book: SentenceBook, pages: Mapping[int, Entry], keeping: Keeping
) -> None:
    rows = store.find(SetAsideRow, {"page": list(pages)})
    rows = [row for row in rows if keeping.is_wanted(row.language, row.probability, row.text)]
    store.delete(SetAsideRow, [{"page": row.page, "key": row.key} for row in rows])
    documents = {d.id: d for d in store.find(DocumentRow, {"id": [r.document for r in rows]})}
    sightings = []
    for row in rows:
        if document := documents.get(row.document):
            sentence = Sentence(row.text, 0, row.position, row.language, row.probability)
            sightings.append(Sighting(document, row.page, row.crawl_date, {row.key: sentence}))
    for page, gained in book.add(sightings).items():
        pages[page].row.gained += gained


def _drop_documents(store: Store, book: SentenceBook, entries: Sequence[Entry]) -> None:
    """Remove the documents that were found in these very bodies, and are not found now.

    One that has sentences from earlier versions stays, with just these as its text.
    """
    dates = {entry.row.id: entry.date for entry in entries}
    shown = {showing.row.key for entry in entries for showing in entry.showings}
    stale = {
        row.id: row
        for row in store.find(DocumentRow, {"page": list(dates)})
        if row.key not in shown and row.crawl_date == dates[row.page]
    }
    if not stale:
        return
    left = store.find(OccurrenceRow, {"document": list(stale)}, "sentence")
    sentences = book.by_id(each.sentence for each in left)
    texts: dict[int, dict[str, None]] = {}
    for each in left:
        texts.setdefault(each.document, {})[sentences[each.sentence].text] = None
    for (document,) in store.select(SetAsideRow, ["document"], {"page": list(dates)}):
        texts.setdefault(document, {})
    for number in stale.keys() & texts.keys():
        stale[number].compressed = pack_text("\n".join(texts[number]), [])
    store.put([row for number, row in stale.items() if number in texts])
    store.delete(DocumentRow, {"id": list(stale.keys() - texts.keys())})
