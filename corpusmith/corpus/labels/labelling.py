"""Give labels and take them back, and change the stored corpus to match."""

import time
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial

from corpusmith.corpus.edit.editing import Edit, edited
from corpusmith.corpus.read.finding import FoundSentence
from corpusmith.errors import CorpusError
from corpusmith.identity.evidence import Rank
from corpusmith.language.codes import parse_tag
from corpusmith.stores.base import Range, Store, Where
from corpusmith.stores.rows import LabelledRow, LabelRow, OccurrenceRow, SentenceRow, VersionRow
from corpusmith.values.page import JUNK

_A_TRANSACTION = 200
"""Versions."""


def parse_label(text: str) -> str:
    if text.strip().lower() == JUNK:
        return JUNK
    try:
        return parse_tag(text).label
    except CorpusError:
        raise CorpusError(
            f"{text[:60]!r} is neither a language, such as gsw or German, nor junk."
        ) from None


def new_label(key: bytes, label: str, sentence: FoundSentence) -> LabelRow:
    return LabelRow(key, label, time.time(), sentence.page, *sentence.sentence.verdict)


def give_labels(store: Store, labels: Sequence[LabelRow]) -> None:
    """All are stored at once, so a kill leaves either none of them or all.

    A sentence that has a label already keeps its place in its queue's sample.
    """

    def note() -> None:
        rows = {row.key: replace(row) for row in labels}
        for row in store.find(LabelRow, {"key": list(rows)}):
            label = rows[row.key].label
            date = row.date if label == row.label else time.time()
            rows[row.key] = replace(row, label=label, date=date, pending=True)
        for key, number, added in store.select(
            SentenceRow, ["key", "id", "added"], {"key": list(rows)}
        ):
            rows[key].sentence = number
            rows[key].added = added
        store.put(list(rows.values()))

    store.transact(note)
    finish_labelling(store)


def remove_labels(store: Store, keys: Sequence[bytes]) -> int:
    withdrawn = {"label": "", "pending": True, "date": time.time()}
    count = store.transact(lambda: store.update(LabelRow, {"key": list(keys)}, withdrawn))
    finish_labelling(store)
    return count


def finish_labelling(store: Store) -> None:
    """Apply the labels that are not applied yet. Every command calls this."""
    labels = store.find(LabelRow, {"pending": Range()})
    if not labels:
        return
    ids = sorted(_versions_with(store, labels))
    for start in range(0, len(ids), _A_TRANSACTION):
        edited(store, partial(_reconsider, ids[start : start + _A_TRANSACTION]))

    def close() -> None:
        # Another process may have changed one of them meanwhile, which then stays pending.
        until = Range(at_most=max(label.date for label in labels))
        applied = {"key": [label.key for label in labels], "date": until}
        withdrawn = [key for (key,) in store.select(LabelRow, ["key"], applied | {"label": ""})]
        for table in (LabelledRow, LabelRow):
            store.delete(table, {"key": withdrawn})
        store.update(LabelRow, applied, {"pending": None})

    store.transact(close)


def _reconsider(ids: list[int], edit: Edit) -> None:
    edit.reconsider(edit.store.find(VersionRow, {"id": ids}))


def _versions_with(store: Store, labels: Collection[LabelRow]) -> set[int]:
    """No index knows a dropped sentence, so that is looked for only on its label's page."""
    keys = {"key": [label.key for label in labels]}
    sentences = [number for (number,) in store.select(SentenceRow, ["id"], keys)]
    ids = store.select(OccurrenceRow, ["version"], {"sentence": sentences})
    ids += store.select(LabelledRow, ["version"], keys)
    wheres: list[Where] = [
        {"id": list({number for (number,) in ids})},
        {"page": list({label.page for label in labels if label.rule}), "is_current": True},
    ]
    versions = store.select(VersionRow, ["id", "document", "page"], wheres)
    # These show the sentence too, though it does not count there.
    documents = list({document for _, document, _ in versions if document > 0})
    wheres = [
        {"document": documents, "kind": ["post", "comment"]},
        {"document": documents, "rank": int(Rank.COPY)},
        {"page": list({page for *_, page in versions}), "document": Range(at_most=0)},
    ]
    return {number for number, *_ in versions + store.select(VersionRow, ["id"], wheres)}
