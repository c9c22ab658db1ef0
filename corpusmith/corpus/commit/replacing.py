"""Put a page's new versions in the place of those that it showed before."""

from collections import defaultdict
from collections.abc import Sequence

from corpusmith.corpus.commit.entries import Entry
from corpusmith.corpus.commit.filing import Filing
from corpusmith.corpus.editing import Edit
from corpusmith.corpus.keeping import Keeping
from corpusmith.corpus.threads import join_threads
from corpusmith.frontier.tickets import Purpose
from corpusmith.page import UNKNOWN, Sentence
from corpusmith.stores.base import Where
from corpusmith.stores.rows import VersionRow
from corpusmith.stores.versions import Version

_UNWANTED = ("language", "probability")
"""The rules that drop a sentence which other settings may want."""


def replace_versions(edit: Edit, filing: Filing, entries: Sequence[Entry]) -> None:
    store, versions = edit.store, [(e, version) for e in entries for version in e.versions]
    ids = edit.book.new_ids(len(versions))
    for (entry, version), number in zip(versions, ids, strict=True):
        version.row.id, version.row.page = number, entry.row.id
        filing.file(version)
    if pairs := filing.joined_threads.union(*(entry.joined_threads() for entry in entries)):
        join_threads(store, pairs)
    stored = defaultdict[int, list[VersionRow]](list)
    for row in store.find(VersionRow, wheres) if (wheres := _stored_on(entries)) else ():
        if not edit.is_removed(row):
            stored[row.page].append(row)
    for entry in entries:
        rows = stored[entry.row.id]
        if entry.ticket.purpose is Purpose.REBUILD:
            _revise_earlier_versions(edit, filing, entry, rows)
        _replace(
            edit, filing, entry, [r for r in rows if r.is_current or _is_from_this_body(r, entry)]
        )


def _stored_on(entries: Sequence[Entry]) -> list[Where]:
    """Only a rebuild looks at the earlier versions."""
    visited, rebuilt = (
        [e.row.id for e in entries if e.ticket.purpose is purpose and e.row.crawl_date is not None]
        for purpose in (Purpose.VISIT, Purpose.REBUILD)
    )
    wheres: list[Where] = [{"page": visited, "is_current": True}, {"page": rebuilt}]
    return [where for where in wheres if where["page"]]


def _is_from_this_body(row: VersionRow, entry: Entry) -> bool:
    return row.crawl_date == entry.date and entry.ticket.purpose is Purpose.REBUILD


def _replace(edit: Edit, filing: Filing, entry: Entry, current: Sequence[VersionRow]) -> None:
    """What a visit no longer finds stays as an earlier version. What a rebuild does not, goes."""
    best_last = sorted(current, key=lambda row: (row.is_current, row.standing))
    before, new = {filing.document_of(row): row for row in best_last}, []
    gone = {row.id: row for row in current}
    for version in entry.versions:
        row, old = version.row, before.pop(version.row.document, None)
        reads_the_same = old and (old.wording, old.author) == (row.wording, row.author)
        if old and (reads_the_same or _is_from_this_body(old, entry)):
            row.id, row.name = gone.pop(old.id).id, row.name if row.is_page else old.name
            _backdate(row, old.first_seen)
            edit.put(version, old)
        else:
            new.append(version)
    recut = [row for row in gone.values() if _is_from_this_body(row, entry)]
    for version in new:
        _backdate(version.row, min((row.first_seen for row in recut), default=entry.date))
        edit.put(version)
    for row in gone.values():
        earlier = edit.pending(row)
        earlier.row.is_current = False
        edit.put(earlier, row)
    edit.remove(recut)


def _backdate(row: VersionRow, first_seen: float) -> None:
    if not row.published and row.written >= row.first_seen:
        row.written += first_seen - row.first_seen
    row.first_seen = first_seen


def _revise_earlier_versions(
    edit: Edit, filing: Filing, entry: Entry, stored: Sequence[VersionRow]
) -> None:
    """They have no body to be made from again.

    A sentence that this body had too shares its fate. The others are kept or dropped by the
    language that they have, so that a later rebuild can bring them back.
    """
    if not (earlier := [row for row in stored if not _is_from_this_body(row, entry)]):
        return
    rebuilt = (Version.of(row) for row in stored if _is_from_this_body(row, entry))
    of_this_body = {key for version in rebuilt for key in version.keys()}  # noqa: SIM118
    now = {
        (version.row.document, key): sentence
        for version in entry.versions
        for key, sentence in zip(version.keys(), version.sentences, strict=True)
    }
    for row in earlier:
        version, document, sentences = edit.pending(row), filing.document_of(row), []
        for key, sentence in zip(version.keys(), version.sentences, strict=True):
            if key not in of_this_body:
                sentences.append(_judged_again(sentence, edit.keeping))
            elif same := now.get((document, key)):
                sentences.append(Sentence(*sentence[:3], *same.verdict))
        if version.sentences and not sentences:
            edit.remove([row])
        else:
            version.sentences, version.overruled = sentences, {}
            edit.put(version.pack(), row)


def _judged_again(sentence: Sentence, keeping: Keeping) -> Sentence:
    is_wanted = keeping.is_wanted(sentence.language, sentence.probability, sentence.text)
    if sentence.rule in _UNWANTED and is_wanted and sentence.language != UNKNOWN:
        return sentence._replace(rule="")
    return sentence if sentence.rule or is_wanted else sentence._replace(rule=_UNWANTED[0])
