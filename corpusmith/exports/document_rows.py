"""The rows of the sentence and document exports."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from corpusmith.corpus.read.duplicates import NearDuplicates
from corpusmith.corpus.read.reading_order import in_reading_order
from corpusmith.corpus.remembered import languages_held
from corpusmith.corpus.tallies import sentence_counts
from corpusmith.dates import Span, iso
from corpusmith.documents import thread_id
from corpusmith.exports.selection import ExportRow, Selection, index_range
from corpusmith.lines import paragraphs_of
from corpusmith.stores.base import Range, Store, chunks, chunks_by
from corpusmith.stores.document_rows import unpack_text
from corpusmith.stores.rows import DocumentRow, OccurrenceRow, SentenceRow

Batch = tuple[list[SentenceRow], Mapping[int, DocumentRow]]


def _near_duplicates(store: Store, selection: Selection) -> Collection[int]:
    """The documents that nearly repeat an earlier one of the selection, if those are unwanted."""
    if selection.near_duplicates:
        return ()
    with NearDuplicates() as index:
        return {
            row.id
            for rows in chunks_by(store, DocumentRow, "written", Range(), 200)
            for row in rows
            if selection.takes_document(row)
            and (selection.takes_page(row.host, row.crawl_date))
            and index.original_of(row.key.hex(), unpack_text(row)[0])
        }


def _only_in(store: Store, rows: Sequence[SentenceRow], copies: Collection[int]) -> set[int]:
    ids = {row.id for row in rows if row.document in copies}
    sources = store.select(OccurrenceRow, ["sentence", "document"], {"sentence": list(ids)})
    return ids - {sentence for sentence, document in sources if document not in copies}


def _by_index(store: Store, selection: Selection) -> Iterator[Batch]:
    """Read along the index that narrows the selection most."""
    batches: Iterator[list[SentenceRow]]
    if selection.span != Span():
        batches = chunks_by(store, SentenceRow, "crawl_date", index_range(selection.span), 5000)
    else:
        labels = sorted(filter(selection.wanted.takes, sentence_counts(store)))
        wheres = [{"language": label} for label in labels] if selection.languages else [{}]
        batches = (rows for where in wheres for rows in chunks(store, SentenceRow, where, 5000))
    for rows in batches:
        found = store.find(DocumentRow, {"id": list({row.document for row in rows})})
        yield rows, {row.id: row for row in found}


def _by_document(store: Store, selection: Selection) -> Iterator[Batch]:
    for batch in in_reading_order(store, selection.hosts):
        for start in range(0, len(batch), 100):
            documents = {row.id: row for row, _ in batch[start : start + 100]}
            order = {number: place for place, number in enumerate(documents)}
            rows = store.find(SentenceRow, {"document": list(documents)})
            rows.sort(key=lambda row: (order[row.document], row.position, row.id))
            yield rows, documents


def sentence_rows(
    store: Store, selection: Selection, with_documents: bool = False
) -> Iterator[ExportRow]:
    """`with_documents` gives them in reading order, each with its document's facts under "of"."""
    copies = _near_duplicates(store, selection)
    read = _by_document if with_documents or selection.hosts else _by_index
    for rows, documents in read(store, selection):
        taken = {n: _facts(row) for n, row in documents.items() if selection.takes_document(row)}
        dates = {date: iso(date) for date in {row.crawl_date for row in rows}}
        repeated = _only_in(store, rows, copies)
        for row in rows:
            if (
                (facts := taken.get(row.document))
                and row.id not in repeated
                and selection.takes_stored(row)
                and selection.takes_page(documents[row.document].host, row.crawl_date)
            ):
                yield {
                    "id": row.key.hex(),
                    "text": row.text,
                    "language": row.language,
                    "probability": row.probability,
                    "url": facts["url"],
                    "crawl_date": dates[row.crawl_date],
                    "occurrences": row.occurrences,
                    "boilerplate": row.boilerplate,
                    "document": facts["id"],
                    "position": row.position,
                    "author": facts["author"],
                    "published": facts["published"],
                } | ({"of": facts} if with_documents else {})


def _facts(row: DocumentRow, position: int | None = None) -> ExportRow:
    return {
        "id": row.key.hex(),
        "kind": row.kind,
        "url": row.url,
        "link": row.link,
        "thread": thread_id(row.thread),
        "position": position,
        "title": row.title,
        "author": row.author,
        "licence": row.licence,
        "published": row.published,
        "crawl_date": iso(row.crawl_date),
        "language": row.language,
    }


def document_export_row(row: DocumentRow, position: int) -> ExportRow:
    text, quoted = unpack_text(row)
    return _facts(row, position) | {"text": text, "quoted": quoted}


def document_rows(store: Store, selection: Selection) -> Iterator[ExportRow]:
    """With a language, the store's or the selection's, only those that hold a sentence in it."""
    copies = _near_duplicates(store, selection)
    asks_for_sentences = selection.languages or selection.min_probability or selection.new_since
    needs_a_sentence = bool(asks_for_sentences or languages_held(store))
    for batch in in_reading_order(store, selection.hosts):
        taken = [
            (row, position)
            for row, position in batch
            if row.id not in copies
            and selection.takes_document(row)
            and selection.takes_page(row.host, row.crawl_date)
        ]
        is_read = needs_a_sentence or not selection.boilerplate
        sentences = _sentences_of(store, [row.id for row, _ in taken] if is_read else [])
        for row, position in taken:
            own, exported = sentences.get(row.id, []), document_export_row(row, position)
            if not selection.boilerplate:
                repeated = [each.text for each in own if each.boilerplate]
                exported["text"] = _without(exported["text"], repeated)
            has_text = exported["text"] or exported["quoted"]
            if any(map(selection.takes_stored, own)) if needs_a_sentence else has_text:
                yield exported


def _sentences_of(store: Store, documents: list[int]) -> dict[int, list[SentenceRow]]:
    pairs = set(store.select(OccurrenceRow, ["document", "sentence"], {"document": documents}))
    rows = {row.id: row for row in store.find(SentenceRow, {"id": list({n for _, n in pairs})})}
    sentences: dict[int, list[SentenceRow]] = {}
    for document, number in pairs:
        sentences.setdefault(document, []).append(rows[number])
    return sentences


def _without(text: str, sentences: Sequence[str]) -> str:
    for sentence in sentences:
        text = text.replace(sentence, "")
    return "\n".join(" ".join(line.split()) for line in paragraphs_of(text)) if sentences else text
