"""Store each document once, as the page with the best claim to be its home shows it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from corpusmith.corpus.commit.entries import Entry
from corpusmith.corpus.sentences import Sighting
from corpusmith.corpus.showings import Showing
from corpusmith.dates import DAY
from corpusmith.documents import Rank
from corpusmith.frontier.tickets import Purpose
from corpusmith.hashing import digest
from corpusmith.lines import paragraphs_of
from corpusmith.page import Sentence
from corpusmith.stores.base import Store
from corpusmith.stores.document_rows import unpack_text
from corpusmith.stores.rows import DocumentRow, OccurrenceRow

_LONGEST_EDITS = 50_000


class Homes:
    """The documents of one batch of pages."""

    def __init__(self, store: Store, entries: Sequence[Entry]) -> None:
        self._store = store
        showings = [showing for entry in entries for showing in entry.showings]
        self._rows = self._stored(showings)
        self._rows |= self._stored(self._tell_apart(showings))
        self._sightings: dict[int, list[Sighting]] = {}
        self._replaced: set[int] = set()
        self._rehomed: set[int] = set()

    def _stored(self, showings: Sequence[Showing]) -> dict[bytes, DocumentRow]:
        keys = list({showing.row.key for showing in showings})
        return (
            {row.key: row for row in self._store.find(DocumentRow, {"key": keys})} if keys else {}
        )

    def _tell_apart(self, showings: Sequence[Showing]) -> list[Showing]:
        """Some sites number the posts anew on each page. Give a namesake a key of its own."""
        first_seen, namesakes = dict(self._rows), []
        for showing in showings:
            row = showing.row
            if not showing.accumulates and _are_two(row, first_seen.setdefault(row.key, row)):
                showing.row = replace(
                    row, key=digest(f"{row.key.hex()} {row.author} {row.published}")
                )
                namesakes.append(showing)
        return namesakes

    def counting(self, entry: Entry) -> dict[bytes, Sentence]:
        """The page's sentences, without those of documents that have a better home."""
        sentences: dict[bytes, Sentence] = {}
        for showing in entry.showings:
            if not _is_outranked(showing, self._rows.get(showing.row.key)):
                sentences |= showing.sentences
        return sentences

    def coming_home(self, entry: Entry) -> set[bytes]:
        """The sentences of those of its documents that only a listing has shown so far."""
        return {
            key
            for showing in entry.showings
            if (stored := self._rows.get(showing.row.key))
            and stored.rank == Rank.COPY < showing.row.rank
            for key in showing.sentences
        }

    def settle(self, entries: Sequence[Entry]) -> list[Sighting]:
        """Write the documents, and return the sightings of their sentences that count."""
        before = dict(self._rows)
        new = len({s.row.key for entry in entries for s in entry.showings} - before.keys())
        ids = iter(self._store.reserve_ids(new) if new else ())
        for entry in entries:
            for showing in entry.showings:
                stored = self._rows.get(showing.row.key)
                shown = replace(showing.row, id=stored.id if stored else next(ids))
                shown.page = entry.row.id
                sentences = self._take(shown, stored, showing) if stored else showing.sentences
                row = self._rows.setdefault(shown.key, shown)
                if sentences:
                    relabel = entry.ticket.purpose is Purpose.REBUILD
                    sighting = Sighting(
                        row, shown.page, entry.date, sentences, showing.first_position, relabel
                    )
                    self._sightings.setdefault(row.id, []).append(sighting)
        self._store.put([row for key, row in self._rows.items() if row != before.get(key)])
        return [
            sighting._replace(
                document=self._rows[sighting.document.key], is_new_home=number in self._rehomed
            )
            for number, sightings in self._sightings.items()
            for sighting in sightings
        ]

    def _take(
        self, shown: DocumentRow, stored: DocumentRow, showing: Showing
    ) -> Mapping[bytes, Sentence]:
        """Weigh a showing against the stored document, and return its sentences that count."""
        is_same_page = shown.page == stored.page and shown.crawl_date >= stored.crawl_date
        if _is_outranked(showing, stored) and not is_same_page:
            return {}
        is_edited = shown.compressed != stored.compressed
        has_versions = showing.accumulates and Rank.COPY not in (shown.rank, stored.rank)
        wins = is_same_page or _claim(shown, is_edited) > _claim(stored, is_edited)
        row = self._rows[shown.key] = shown if wins else replace(stored)
        if not showing.accumulates and Rank.COPY not in (shown.rank, stored.rank):
            row.edited_out = _edited_out(row, shown, stored) if is_edited else stored.edited_out
        if not (shown.published or stored.published):
            row.written = min(shown.written, stored.written)
        if wins and not has_versions and (is_edited or shown.rank != stored.rank):
            self._replaced.add(row.id)
            if shown.rank != stored.rank:
                self._rehomed.add(row.id)
            self._sightings[row.id] = [
                earlier._replace(
                    sentences={k: s for k, s in earlier.sentences.items() if k in showing.sentences}
                )
                for earlier in self._sightings.get(row.id, [])
                if shown.rank == stored.rank
            ]
        if wins or has_versions or not is_edited:
            return showing.sentences
        text, _ = unpack_text(stored)
        return {key: each for key, each in showing.sentences.items() if each.text in text}

    def outdated(self, sentence_ids: Mapping[bytes, int]) -> list[OccurrenceRow]:
        """The stored occurrences that an edit or a better home has replaced."""
        if not self._replaced:
            return []
        sightings = [each for number in self._replaced for each in self._sightings[number]]
        current = {
            (sentence_ids[k], each.document.id) for each in sightings for k in each.sentences
        }
        homes = {(each.document.id, each.page) for each in sightings}
        return [
            each
            for each in self._store.find(OccurrenceRow, {"document": list(self._replaced)})
            if (each.sentence, each.document) not in current
            or (each.document in self._rehomed and (each.document, each.page) not in homes)
        ]


def _are_two(one: DocumentRow, other: DocumentRow) -> bool:
    """An edit keeps the author and the date. A member's new name keeps the date."""
    if one.compressed == other.compressed or one.published == other.published:
        return False
    if one.author and other.author and one.author != other.author:
        return True
    are_exact = min(len(one.published or ""), len(other.published or "")) >= len("2000-01-01")
    return are_exact and abs(one.written - other.written) > 2 * DAY


def _edited_out(winner: DocumentRow, *versions: DocumentRow) -> str | None:
    texts = (f"{unpack_text(row)[0]}\n{row.edited_out or ''}" for row in versions)
    lines = {line for text in texts for line in paragraphs_of(text)}
    gone = sorted(lines.difference(paragraphs_of(unpack_text(winner)[0])))
    return "\n".join(gone)[:_LONGEST_EDITS] or None


def _is_outranked(showing: Showing, stored: DocumentRow | None) -> bool:
    """Another view of an article still counts, since it may show more than the home does."""
    if showing.accumulates and showing.row.rank == Rank.VIEW:
        return False
    return stored is not None and stored.rank > showing.row.rank


def _claim(row: DocumentRow, is_edited: bool) -> tuple[object, ...]:
    """The newer text wins. Between pages with the same text, no date may decide."""
    date = row.crawl_date
    return row.rank, date if is_edited else 0, -row.page_number, -len(row.url), row.url, date
