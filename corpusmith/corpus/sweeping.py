"""Take forgotten text out of stored pages."""

from collections import Counter
from collections.abc import Collection, Sequence

from corpusmith.corpus.forget.erasing import Erased, erase_documents
from corpusmith.corpus.forget.redacting import Holdings
from corpusmith.corpus.forget.traces import Redactor
from corpusmith.corpus.packing import Content, output_tallies, rewrite_content
from corpusmith.corpus.sentences import SentenceBook
from corpusmith.stores.base import Store
from corpusmith.stores.document_rows import unpack_text
from corpusmith.stores.rows import (
    BodyRow,
    CargoRow,
    ContentRow,
    DocumentRow,
    OccurrenceRow,
    OutputRow,
    PageRow,
    SetAsideRow,
)


def take_off_their_pages(
    store: Store, documents: Sequence[DocumentRow], tallies: Counter[str]
) -> Erased:
    """This also reaches the posts that are too short to leave a trace."""
    pages, erased = list({row.page for row in documents}), Erased()
    emptied = set(pages) - {
        page for (page,) in store.select(DocumentRow, ["page"], {"page": pages})
    }
    for row in store.find(ContentRow, {"id": pages}):
        left = Content.unpack(row.compressed).without([d for d in documents if d.page == row.id])
        rewrite_content(store, row, Content("", [], []) if row.id in emptied else left, tallies)
    store.delete(CargoRow, {"source": pages})
    store.update(PageRow, {"id": list(emptied)}, {"title": ""})
    erased.counts["body"] = store.delete(BodyRow, {"id": pages})
    return erased


def sweep(
    ids: list[int], keys: Collection[bytes], store: Store, book: SentenceBook, tallies: Counter[str]
) -> Erased:
    """Remove from these pages the sentences with these keys, and all that the traces match."""
    contents = {row.id: row for row in store.find(ContentRow, {"id": ids})}
    bodies = dict(store.select(BodyRow, ["id", "compressed"], {"id": ids}))
    holdings = {
        page: Holdings(title, None, [], [], bodies.get(page))
        for page, title in store.select(PageRow, ["id", "title"], {"id": ids})
    }
    for page, content in contents.items():
        holdings[page].content = Content.unpack(content.compressed)
    for output in store.find(OutputRow, {"page": ids}):
        holdings[output.page].outputs.append(output)
    for document in store.find(DocumentRow, {"page": ids}):
        holdings[document.page].documents.append(document)
    occurrences = store.find(OccurrenceRow, {"page": ids})
    sentences = book.by_id(each.sentence for each in occurrences)
    set_aside = store.find(SetAsideRow, {"page": ids})

    texts = [text for each in holdings.values() for text in each.texts()]
    texts += [row.text for row in sentences.values()] + [row.text for row in set_aside]
    redactor, erased = Redactor(store, texts), Erased()
    gone = {n for n, row in sentences.items() if row.key in keys or redactor.finds(row.text)}
    erased.note(book.retract([each for each in occurrences if each.sentence in gone]))
    shelved = [row for row in set_aside if row.key in keys or redactor.finds(row.text)]
    store.delete(SetAsideRow, [{"page": row.page, "key": row.key} for row in shelved])
    for page, each in holdings.items():
        outputs = each.outputs
        if each.redact(redactor, keys):
            store.update(PageRow, {"id": page}, {"title": each.title})
            store.delete(CargoRow, [{"page": page}, {"source": page}])
            if each.content:
                rewrite_content(store, contents[page], each.content, tallies)
            if outputs != each.outputs:
                store.put(each.outputs)
                tallies.subtract(output_tallies(outputs))
                tallies.update({**output_tallies(each.outputs), "graph changes": 1})
            store.put(each.documents)
            emptied = [row.id for row in each.documents if not any(unpack_text(row))]
            erased.add(erase_documents(store, emptied, book))
            if each.body:
                store.update(BodyRow, {"id": page}, {"compressed": each.body})
            else:
                erased.counts["body"] += store.delete(BodyRow, {"id": page})
    return erased
