"""What a rebuild does to the sentences that a page gave before."""

from collections.abc import Callable, Collection

from corpusmith.corpus.packing import Content
from corpusmith.corpus.sentences import SentenceBook
from corpusmith.page import Sentence
from corpusmith.stores.base import Store
from corpusmith.stores.rows import PageRow, ShelfRow
from corpusmith.text.identity import sentence_key


def revise_sentences(
    store: Store,
    book: SentenceBook,
    page: PageRow,
    before: Content | None,
    now: Collection[bytes],
    is_wanted: Callable[[str, float], bool],
) -> int:
    """Retract what the page's body gave `before` and no longer gives. Return how many are gone.

    Sentences from earlier versions of the page have no body to be made from again. Those whose
    language or probability is not wanted go on a shelf, until a later rebuild wants them back.
    """
    of_this_body = {sentence_key(sentence.text) for sentence in before.sentences} if before else ()
    missing = [row for row in book.of_page(page) if row.key not in now]
    outdated = [row for row in missing if row.key in of_this_body]
    unwanted = [
        r for r in missing if r.key not in of_this_body and not is_wanted(r.language, r.probability)
    ]
    wanted_back = [
        r for r in store.find(ShelfRow, {"page": page.id}) if is_wanted(r.language, r.probability)
    ]
    store.put(
        [
            ShelfRow(page.id, r.key, r.text, r.language, r.probability, r.crawl_date)
            for r in unwanted
        ]
    )
    store.delete(ShelfRow, {"page": page.id, "key": [row.key for row in wanted_back]})
    for row in wanted_back:
        sentence = Sentence(row.text, language=row.language, probability=row.probability)
        page.gained += book.add([(page, row.crawl_date, {row.key: sentence})], set()).total()
    removed = book.retract(page, outdated + unwanted)
    page.gained = max(page.gained - removed, 0)
    return removed
