"""What a rebuild does to the sentences that its pages gave before."""

from collections.abc import Mapping, Sequence

from corpusmith.corpus.entries import Entry
from corpusmith.corpus.keeping import Keeping
from corpusmith.corpus.packing import Content
from corpusmith.corpus.sentences import SentenceBook, Sighting
from corpusmith.page import Sentence
from corpusmith.stores.base import Store
from corpusmith.stores.rows import OccurrenceRow, SetAsideRow
from corpusmith.text.identity import sentence_key


def revise_sentences(
    store: Store,
    book: SentenceBook,
    entries: Sequence[Entry],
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
    occurrences = store.find(OccurrenceRow, {"page": list(pages)})
    rows = book.by_id(each.sentence for each in occurrences)
    gone, set_aside = [], []
    for each in occurrences:
        row = rows[each.sentence]
        if row.key in pages[each.page].sentences:
            continue
        if (each.page, row.key) in of_this_body:
            gone.append(each)
        elif not keeping.is_wanted(row.language, row.probability):
            gone.append(each)
            set_aside.append(
                SetAsideRow(
                    each.page, row.key, row.text, row.language, row.probability, row.crawl_date
                )
            )
    removed = [row for row in book.retract(gone) if not row.occurrences]
    for row in removed:
        if entry := pages.get(row.page):
            entry.row.gained = max(entry.row.gained - 1, 0)
    _bring_back(store, book, pages, keeping)
    store.put(set_aside)
    return len(removed)


def _bring_back(
    store: Store, book: SentenceBook, pages: Mapping[int, Entry], keeping: Keeping
) -> None:
    rows = store.find(SetAsideRow, {"page": list(pages)})
    rows = [row for row in rows if keeping.is_wanted(row.language, row.probability)]
    store.delete(SetAsideRow, [{"page": row.page, "key": row.key} for row in rows])
    sightings = []
    for row in rows:
        sentence = Sentence(row.text, language=row.language, probability=row.probability)
        sightings.append(Sighting(pages[row.page].row, row.crawl_date, {row.key: sentence}))
    for page, gained in book.add(sightings).items():
        pages[page].row.gained += gained
