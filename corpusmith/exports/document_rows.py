"""The rows of the sentence and document exports."""

from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache

from corpusmith.corpus.edit.tallies import sentence_counts
from corpusmith.corpus.read.documents import in_reading_order
from corpusmith.corpus.read.duplicates import NearDuplicates
from corpusmith.corpus.read.replies import Replies
from corpusmith.corpus.read.sentences import KeptSentence, Owners, sentences_of
from corpusmith.corpus.runs.remembered import languages_held
from corpusmith.exports.columns import ExportRow
from corpusmith.exports.selection import Selection, index_range
from corpusmith.identity.evidence import thread_id
from corpusmith.language.wanted import Wanted
from corpusmith.stores.base import Range, Store, chunks_by
from corpusmith.stores.rows import SentenceRow, VersionRow
from corpusmith.stores.versions import Version
from corpusmith.text.identity import sentence_key
from corpusmith.values.dates import iso
from corpusmith.values.documents import PLAIN_FIELDS
from corpusmith.values.page import Sentence

_iso = lru_cache(1000)(iso)
_thread_id = lru_cache(1000)(thread_id)


def _near_duplicates(store: Store, selection: Selection) -> Collection[int]:
    """The documents that nearly repeat an earlier one of the selection, if those are unwanted."""
    if selection["near_duplicates"]:
        return ()
    with NearDuplicates() as index:
        return {
            home.document
            for homes in chunks_by(store, VersionRow, "earliest", Range(), 200)
            for home in homes
            if selection.takes_occurrence(home, home.crawl_date)
            and index.original_of(home.document_id, Version.of(home).text)
        }


def sentence_rows(
    store: Store, selection: Selection, with_documents: bool = False
) -> Iterator[ExportRow]:
    """`with_documents` gives them in reading order, each with its document's facts under "of"."""
    copies = _near_duplicates(store, selection)
    owners = Owners(
        store,
        lambda home, seen: home.document not in copies and selection.takes_occurrence(home, seen),
    )
    # Read along the index that narrows the selection most.
    if with_documents or selection.hosts:
        kept = owners.in_reading_order(selection.hosts)
    elif selection.span.since:
        kept = owners.on_pages_fetched_in(Range(above=index_range(selection.span).above))
    else:
        labels = sorted(filter(selection.wanted.takes, sentence_counts(store)))
        kept = owners.of_languages(labels if selection["language"] else None)
    for row in kept:
        if selection.takes_stored(row):
            home = row.home
            yield {
                "id": row.key.hex(),
                "text": row.text,
                "language": row.language,
                "probability": row.probability,
                "url": home.url,
                "crawl_date": _iso(row.first_seen),
                "occurrences": row.occurrences,
                "boilerplate": row.boilerplate,
                "document": home.document_id,
                "position": row.position,
                "author": home.author,
                "published": home.published,
            } | ({"of": _facts(home)} if with_documents else {})


def _facts(home: VersionRow, position: int | None = None, reply_to: str | None = None) -> ExportRow:
    return {
        "id": home.document_id,
        "kind": home.kind,
        "url": home.url,
        "link": home.link,
        "thread": _thread_id(home.thread or home.own_thread),
        "position": position,
        "reply_to": reply_to,
        "title": home.title,
        "author": home.author,
        **{name: getattr(home, name) for name in PLAIN_FIELDS},
        "published": home.published,
        "crawl_date": _iso(home.crawl_date),
        "language": home.language,
    }


def document_export_row(version: Version, position: int, reply_to: str | None) -> ExportRow:
    return _facts(version.row, position, reply_to) | {
        "text": version.text,
        "quoted": version.quoted,
        "share": _share(version),
    }


def _share(version: Version) -> float:
    """Spaces do not count, since those between two sentences belong to neither."""
    kept = " ".join(sentence.text for sentence in version.judged() if not sentence.rule)
    size, total = (len("".join(text.split())) for text in (kept, version.text))
    return round(min(size / total, 1), 3) if total else 0.0


def _is_mostly_in(wanted: Wanted, version: Version) -> bool:
    """Lines that are too short for a language count half, so that a list of titles is in none."""
    sentences = [sentence for sentence in version.judged() if sentence.is_identified]
    in_language = sum(
        len(sentence.text) for sentence in sentences if wanted.takes(sentence.language)
    )
    identified = sum(len(sentence.text) for sentence in sentences)
    return 2 * in_language > identified + max(len(version.text) - identified, 0) / 2


def is_in_language(selection: Selection, language: str | None, text: str) -> bool:
    """Of a document, with its own language."""
    return not selection["language"] or bool(
        language and selection.wanted.takes_text(language, text)
    )


def document_rows(
    store: Store, selection: Selection, mostly_in: Wanted | None = None
) -> Iterator[ExportRow]:
    """Unless a language is asked for, a store with one gives those that hold a kept sentence."""
    reader = _DocumentReader(store, selection, mostly_in if mostly_in and mostly_in.tags else None)
    for batch in in_reading_order(store, selection.hosts):
        yield from (row for row in reader.rows(batch) if row["text"] or row["quoted"])


class _DocumentReader:
    def __init__(self, store: Store, selection: Selection, mostly_in: Wanted | None) -> None:
        self._store = store
        self._selection = selection
        self._mostly_in = mostly_in
        self._copies = _near_duplicates(store, selection)
        self._replies = Replies(store)
        self._owners = Owners(store)
        has_own_language = languages_held(store) and not selection["language"]
        asks_for_sentences = selection["min_probability"] or selection["new_since"] or mostly_in
        self._needs_a_sentence = bool(asks_for_sentences or has_own_language)
        self._cuts_boilerplate = not selection["boilerplate"]

    def rows(self, batch: Sequence[tuple[VersionRow, int]]) -> Iterator[ExportRow]:
        homes = {home.document: home for home, _ in batch}
        taken = {home.document: position for home, position in batch if self._takes(home)}
        is_read = self._needs_a_sentence or self._cuts_boilerplate
        sentences = sentences_of(self._store, taken if is_read else [])
        for document, position in taken.items():
            yield from self._row(Version.of(homes[document]), position, sentences[document], homes)

    def _takes(self, home: VersionRow) -> bool:
        is_a_copy = home.document in self._copies
        return not is_a_copy and self._selection.takes_occurrence(home, home.crawl_date)

    def _is_in_the_language(self, version: Version) -> bool:
        if self._mostly_in:
            return _is_mostly_in(self._mostly_in, version)
        return is_in_language(self._selection, version.row.language, version.text)

    def _row(
        self, version: Version, position: int, rows: list[SentenceRow], homes: dict[int, VersionRow]
    ) -> Iterator[ExportRow]:
        """Nothing if the document is not wanted."""
        counted = self._owners.of(rows) if self._cuts_boilerplate else []
        sentences: Sequence[SentenceRow | KeptSentence] = counted or rows
        if self._needs_a_sentence and not any(map(self._selection.takes_stored, sentences)):
            return
        if self._is_in_the_language(version):
            row = document_export_row(version, position, self._replies.parent_of(version, homes))
            yield row | {"text": _without_boilerplate(version, counted)}


def _without_boilerplate(version: Version, sentences: Sequence[KeptSentence]) -> str:
    keys = {row.key for row in sentences if row.boilerplate}
    if not keys:
        return version.text

    def shown(piece: Sentence | str) -> str:
        if isinstance(piece, str):
            return piece
        return "" if sentence_key(piece.text) in keys else piece.text

    lines = (" ".join("".join(map(shown, pieces)).split()) for pieces in version.paragraphs())
    return "\n".join(filter(None, lines))
