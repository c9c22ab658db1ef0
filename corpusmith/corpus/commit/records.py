"""Put new records in the place of old ones, and keep each version's first and last sighting."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from corpusmith.corpus.commit.entries import BatchEntry
from corpusmith.corpus.edit.outputs import RecordVersion, count_outputs, versions_in
from corpusmith.stores.base import Range, Store, Where
from corpusmith.stores.rows import OutputRow, PastOutputRow
from corpusmith.values.page import Outcome, Status, Via


def replace_outputs(
    store: Store,
    replacing: Sequence[BatchEntry],
    batch: Sequence[BatchEntry],
    stored: Collection[int],
    tallies: Counter[str],
) -> None:
    """`replacing` are those of the batch whose output takes the place of any `stored` page's."""
    known = {
        entry.row.id: entry for entry in replacing if entry.row.id in stored or entry.is_rebuild
    }
    confirmed_at = {entry.row.id: entry.date for entry in filter(_confirms_its_output, batch)}
    old = store.find(OutputRow, {"page": [*known, *confirmed_at]})
    stale: list[OutputRow] = []
    confirmed: list[OutputRow] = []
    for row in old:
        if row.page in confirmed_at:
            confirmed.append(replace(row, last_seen=confirmed_at[row.page]))
        elif _is_stale(row, known[row.page]):
            stale.append(row)
    fresh = _fresh_outputs(replacing)
    past = list(_succeed(stale, fresh, known))
    _delete(store, (row for row in stale if (row.page, row.extractor) not in fresh))
    store.put([*fresh.values(), *confirmed])
    store.put(past)
    count_outputs(tallies, stale, list(fresh.values()))


def _confirms_its_output(entry: BatchEntry) -> bool:
    return entry.page.outcome is Outcome.UNCHANGED and bool(entry.row.digest)


def _fresh_outputs(entries: Sequence[BatchEntry]) -> dict[tuple[int, str], OutputRow]:
    """By page and extractor."""
    rows = (_placed(output, entry) for entry in entries for output in entry.outputs)
    return {(row.page, row.extractor): row for row in rows}


def _succeed(
    stale: Sequence[OutputRow],
    fresh: Mapping[tuple[int, str], OutputRow],
    entries: Mapping[int, BatchEntry],
) -> Iterator[PastOutputRow]:
    """Pass the sightings on to the fresh outputs, and yield the records that have ended."""
    for row in stale:
        entry = entries[row.page]
        new = fresh.get((row.page, row.extractor))
        if entry.is_rebuild:
            if new and row.date == entry.date:
                _read_again(row, new)
        elif missed := _carry_over(row, new):
            yield _past(row, missed, entry.date)


def _placed(output: OutputRow, entry: BatchEntry) -> OutputRow:
    if entry.row.via == Via.ITEM:
        return replace(
            output, page=entry.row.id, item_of=entry.row.capture_of, last_seen=entry.date
        )
    return replace(output, page=entry.row.id)


def _is_stale(output: OutputRow, entry: BatchEntry) -> bool:
    """An output outlasts its extractor's failure, unless its own body is now found wanting."""
    result = entry.page.results.get(output.extractor, Status.EXTRACTED)
    is_of_this_body = entry.is_rebuild and output.date == entry.date
    return result == Status.EXTRACTED or (result != Status.FAILED and is_of_this_body)


def _carry_over(old: OutputRow, new: OutputRow | None) -> list[RecordVersion]:
    """A record that is seen again keeps its first sighting. Return those that are not."""
    waiting = defaultdict[str, list[RecordVersion]](list)
    for version in versions_in(old):
        waiting[json.dumps(version.data, sort_keys=True)].append(version)
    if new:
        same = (waiting[json.dumps(fresh.data, sort_keys=True)] for fresh in versions_in(new))
        new.first_seen = json.dumps(
            [earlier.pop(0).first_seen if earlier else new.date for earlier in same]
        )
    return [version for versions in waiting.values() for version in versions]


def _read_again(old: OutputRow, new: OutputRow) -> None:
    """A rebuild sees nothing new on the page, so it makes no new version of a record."""
    if new.record_count == old.record_count:
        new.first_seen = old.first_seen
    else:
        _carry_over(old, new)
    new.last_seen = old.last_seen


def _past(row: OutputRow, missed: Sequence[RecordVersion], ended: float) -> PastOutputRow:
    records = json.dumps([version.data for version in missed], ensure_ascii=False)
    firsts = json.dumps([version.first_seen for version in missed])
    last = missed[0].last_seen
    return PastOutputRow(
        row.page, row.extractor, last, len(missed), 0, records, "", firsts, last, row.item_of, ended
    )


def _delete(store: Store, rows: Iterable[OutputRow]) -> None:
    store.delete(OutputRow, [{"page": row.page, "extractor": row.extractor} for row in rows])


def note_items(
    store: Store, items: Sequence[BatchEntry], known: Sequence[BatchEntry], tallies: Counter[str]
) -> None:
    """Each item of a project's own spider is a page, so its versions are pages of one URL.

    `known` are the items that the store had before, which have now been seen again.
    """
    if known:
        _see_again(store, known, tallies)
    wheres: dict[tuple[int | None, str], Where] = {}
    for entry in sorted(items, key=lambda entry: entry.page.visit_began or 0):
        if began := entry.page.visit_began:
            url = entry.row.capture_of
            name = entry.page.extractor
            earlier = Range(at_most=began - 1e-6)
            wheres[url, name] = {"item_of": url, "extractor": name, "last_seen": earlier}
    if missed := store.find(OutputRow, list(wheres.values())):
        _delete(store, missed)
        ends = (wheres[row.item_of, row.extractor]["last_seen"].at_most for row in missed)
        store.put(
            [_past(row, versions_in(row), end) for row, end in zip(missed, ends, strict=True)]
        )
        count_outputs(tallies, missed, [])


def _see_again(store: Store, known: Sequence[BatchEntry], tallies: Counter[str]) -> None:
    """An item comes back as it is stored, since `forget` may have cut something out of it."""
    latest = {entry.row.id: entry for entry in known}
    current = {row.page: row for row in store.find(OutputRow, {"page": list(latest)})}
    gone = store.find(PastOutputRow, {"page": list(latest.keys() - current.keys())}, "page date")
    back = []
    for past in {row.page: row for row in gone}.values():
        entry = latest[past.page]
        first_seen = json.dumps([entry.date])
        # The other items of its page came first in this very visit, so it was never away.
        if past.ended > (entry.page.visit_began or entry.date) - 1e-3:
            first_seen = past.first_seen or first_seen
            store.delete(PastOutputRow, {"page": past.page, "date": past.date})
        date = entry.row.crawl_date or 0
        url = past.item_of
        back.append(
            OutputRow(
                past.page, past.extractor, date, 1, 0, past.records, "", first_seen, None, url
            )
        )
    store.put(
        [
            replace(output, last_seen=latest[output.page].date)
            for output in (*current.values(), *back)
        ]
    )
    count_outputs(tallies, [], back)
