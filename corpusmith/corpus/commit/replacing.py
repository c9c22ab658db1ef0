"""Put a page's new versions in the place of those that it showed before."""

from collections import defaultdict
from collections.abc import Sequence
from operator import attrgetter

from corpusmith.corpus.commit.entries import BatchEntry
from corpusmith.corpus.edit.editing import Edit
from corpusmith.corpus.runs.keep_settings import KeepSettings
from corpusmith.stores.base import Store, Where
from corpusmith.stores.rows import VersionRow
from corpusmith.stores.versions import Version
from corpusmith.values.page import UNKNOWN, Sentence

_UNWANTED = ("language", "probability")
"""The rules that drop a sentence which other settings may want."""
_filed_by = attrgetter("wording", "series", "own_thread")


def replace_versions(edit: Edit, entries: Sequence[BatchEntry]) -> None:
    versions = [(entry, version) for entry in entries for version in entry.versions]
    for (entry, version), number in zip(
        versions, edit.sentence_table.new_ids(len(versions)), strict=True
    ):
        version.row.id = number
        version.row.page = entry.row.id
        version.row.document = 0
    stored = _stored_versions(edit.store, entries)
    for entry in entries:
        edit.matcher.joined_threads.update(entry.joined_threads())
        (_read_again if entry.is_rebuild else _see_again)(edit, entry, stored[entry.row.id])


def _stored_versions(store: Store, entries: Sequence[BatchEntry]) -> dict[int, list[VersionRow]]:
    """By page: the current ones of a page that is visited, and all of one that is rebuilt."""
    read_before = [entry for entry in entries if entry.row.crawl_date is not None]
    wheres: list[Where] = [
        {"page": [entry.row.id for entry in read_before if entry.is_visit], "is_current": True},
        {"page": [entry.row.id for entry in read_before if entry.is_rebuild]},
    ]
    stored = defaultdict[int, list[VersionRow]](list)
    for row in store.find(VersionRow, wheres):
        stored[row.page].append(row)
    return stored


def _see_again(edit: Edit, entry: BatchEntry, current: Sequence[VersionRow]) -> None:
    """What a visit no longer finds stays as an earlier version."""
    _retire(edit, current)
    unchanged = {(_counterpart(row), row.wording): row for row in current}
    for version in entry.versions:
        row = version.row
        if old := unchanged.pop((_counterpart(row), row.wording), None):
            row.id = old.id
            row.name = old.name
            row.document = old.document
            _backdate(row, old.first_seen)
        edit.put(version, old)


def _read_again(edit: Edit, entry: BatchEntry, stored: Sequence[VersionRow]) -> None:
    """What a rebuild no longer finds in the same body goes."""
    recut = [row for row in stored if row.crawl_date == entry.date]
    earlier = [row for row in stored if row.crawl_date != entry.date]
    _retire(edit, [row for row in earlier if row.is_current])
    _revise(edit, earlier, recut, entry.versions)
    edit.remove(recut)
    _take_their_places(edit, entry, recut)


def _take_their_places(edit: Edit, entry: BatchEntry, recut: Sequence[VersionRow]) -> None:
    """Put the entry's versions, each with the id and first sighting of the one that it was."""
    before = {(_counterpart(row), row.published): row for row in recut}
    first_seen = min((row.first_seen for row in recut), default=entry.date)
    for version in entry.versions:
        row = version.row
        if old := before.pop((_counterpart(row), row.published), None):
            row.id = old.id
            row.name = old.name
            row.document = old.document if _filed_by(row) == _filed_by(old) and old.by_place else 0
        _backdate(row, old.first_seen if old else first_seen)
        edit.put(version, old)


def _counterpart(row: VersionRow) -> tuple[object, ...]:
    """What a document has in common with itself on another reading of its page."""
    if row.is_page:
        return row.standing, row.author, row.name
    return row.standing, row.author, row.number if row.has_id else row.wording


def _retire(edit: Edit, rows: Sequence[VersionRow]) -> None:
    for row in rows:
        edit.reconsider([row])
        edit.pending(row).row.is_current = False


def _backdate(row: VersionRow, first_seen: float) -> None:
    if not row.published and row.written >= row.first_seen:
        row.written += first_seen - row.first_seen
    row.first_seen = first_seen


def _revise(
    edit: Edit, earlier: Sequence[VersionRow], recut: Sequence[VersionRow], new: Sequence[Version]
) -> None:
    """Judge the earlier versions anew, which have no body to be made from again.

    A sentence that this body had too shares its fate. The others are kept or dropped by the
    language that they have, so that a later rebuild can bring them back.
    """
    if not earlier:
        return
    of_this_body = set[bytes]().union(*(Version.of(row).keys() for row in recut))
    now = {
        key: sentence
        for version in new
        for key, sentence in zip(version.keys(), version.sentences, strict=True)
    }
    for row in earlier:
        version = edit.pending(row)
        sentences = []
        for key, sentence in zip(version.keys(), version.sentences, strict=True):
            if key not in of_this_body:
                sentences.append(_judged_again(sentence, edit.keep_settings))
            elif same := now.get(key):
                sentences.append(Sentence(*sentence[:3], *same.verdict))
        if version.sentences and not sentences:
            edit.remove([row])
        else:
            version.sentences = sentences
            version.overruled = {}
            edit.put(version.pack(), row)


def _judged_again(sentence: Sentence, keep_settings: KeepSettings) -> Sentence:
    is_wanted = keep_settings.is_wanted(sentence.language, sentence.probability, sentence.text)
    if sentence.rule in _UNWANTED and is_wanted and sentence.language != UNKNOWN:
        return sentence._replace(rule="")
    return sentence if sentence.rule or is_wanted else sentence._replace(rule=_UNWANTED[0])
