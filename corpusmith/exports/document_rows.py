"""The rows of the sentence and document exports."""

from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache

from corpusmith.corpus.read.documents import in_reading_order
from corpusmith.corpus.read.duplicates import NearDuplicates
from corpusmith.corpus.read.replies import Replies
from corpusmith.corpus.read.sentences import KeptSentence, Owners, sentences_of
from corpusmith.corpus.remembered import languages_held
from corpusmith.corpus.tallies import sentence_counts
from corpusmith.dates import iso
from corpusmith.exports.columns import ExportRow
from corpusmith.exports.selection import Selection, index_range
from corpusmith.identity import thread_id
from corpusmith.language.wanted import Wanted
from corpusmith.page import Sentence
from corpusmith.stores.base import Range, Store, chunks_by
from corpusmith.stores.rows import SentenceRow, VersionRow
from corpusmith.stores.versions import Version
from corpusmith.text.identity import sentence_key

_iso, _thread_id = lru_cache(1000)(iso), lru_cache(1000)(thread_id)


def _near_duplicates(store: Store, selection: Selection) -> Collection[int]:
    """The documents that nearly repeat an earlier one of the selection, if those are unwanted."""
    if selection["near_duplicates"]:
        return ()
    with NearDuplicates() as index:
        return {
            home.document
            for homes in chunks_by(store, VersionRow, "earliest", Range(), 200)
            for home in homes
            if selection.takes_credit(home, home.crawl_date)
            and index.original_of(home.document_id, Version.of(home).text)
        }


def sentence_rows(
    store: Store, selection: Selection, with_documents: bool = False
) -> Iterator[ExportRow]:
    """`with_documents` gives them in reading order, each with its document's facts under "of"."""
    copies = _near_duplicates(store, selection)
    owners = Owners(
        store, lambda home, seen: home.document not in copies and selection.takes_credit(home, seen)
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
        "licence": home.licence,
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
    kept = " ".join(each.text for each in version.judged() if not each.rule)
    size, total = (len("".join(text.split())) for text in (kept, version.text))
    return round(min(size / total, 1), 3) if total else 0.0


def _is_mostly_in(wanted: Wanted, version: Version) -> bool:
    """Lines that are too short for a language count half, so that a list of titles is in none."""
    sentences = [each for each in version.judged() if each.is_identified]
    own = sum(len(each.text) for each in sentences if wanted.takes(each.language))
    identified = sum(len(each.text) for each in sentences)
    return 2 * own > identified + max(len(version.text) - identified, 0) / 2


def is_in_language(selection: Selection, language: str | None, text: str) -> bool:
    """Of a document, with its own language."""
    return not selection["language"] or bool(
        language and selection.wanted.takes_text(language, text)
    )


def document_rows(
    store: Store, selection: Selection, mostly_in: Wanted | None = None
) -> Iterator[ExportRow]:
    """Unless a language is asked for, a store with one gives those that hold a kept sentence."""
    copies = _near_duplicates(store, selection)
    replies, owners = Replies(store), Owners(store)
    needs_a_sentence = selection["min_probability"] or selection["new_since"]
    needs_a_sentence = needs_a_sentence or (mostly_in and mostly_in.tags)
    needs_a_sentence = needs_a_sentence or (languages_held(store) and not selection["language"])
    for batch in in_reading_order(store, selection.hosts):
        taken = [
            (home, position)
            for home, position in batch
            if home.document not in copies and selection.takes_credit(home, home.crawl_date)
        ]
        homes = {home.document: home for home, _ in batch}
        is_read = needs_a_sentence or not selection["boilerplate"]
        sentences = sentences_of(store, [home.document for home, _ in taken] if is_read else [])
        for home, position in taken:
            rows, version = sentences.get(home.document, []), Version.of(home)
            counted = [] if selection["boilerplate"] else owners.of(rows)
            own: Sequence[SentenceRow | KeptSentence] = counted or rows
            if mostly_in and mostly_in.tags:
                is_taken = _is_mostly_in(mostly_in, version)
            else:
                is_taken = is_in_language(selection, home.language, version.text)
            if is_taken and (not needs_a_sentence or any(map(selection.takes_stored, own))):
                row = document_export_row(version, position, replies.parent_of(version, homes))
                if not selection["boilerplate"]:
                    row["text"] = _without_boilerplate(version, counted)
                if row["text"] or row["quoted"]:
                    yield row


def _without_boilerplate(version: Version, sentences: Sequence[KeptSentence]) -> str:
    if not (keys := {row.key for row in sentences if row.boilerplate}):
        return version.text

    def shown(piece: Sentence | str) -> str:
        if isinstance(piece, str):
            return piece
        return "" if sentence_key(piece.text) in keys else piece.text

    lines = (" ".join("".join(map(shown, pieces)).split()) for pieces in version.paragraphs())
    return "\n".join(filter(None, lines))
