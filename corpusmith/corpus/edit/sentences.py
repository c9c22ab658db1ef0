"""Keep one row for each distinct sentence that occurs in some document."""

import time
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from operator import attrgetter
from typing import NamedTuple

from corpusmith.corpus.edit.changes import Changes
from corpusmith.stores.base import Store, Where, some_of_each
from corpusmith.stores.rows import LabelRow, OccurrenceRow, SentenceRow, VersionRow
from corpusmith.stores.versions import Version, occurrences_in
from corpusmith.text.rules import count_words
from corpusmith.values.page import Sentence

_READ_AT_ONCE = 5
"""Of a sentence's occurrences. Most have fewer, and then one query finds the first of all."""


class Counted(NamedTuple):
    """Some sentences that count for a document."""

    version: int
    """The id of the version that says how they read."""
    first: VersionRow
    """The version in which they were first seen."""
    sentences: Mapping[bytes, Sentence]


class SentenceTable:
    """The sentences and their occurrences, within one transaction."""

    def __init__(
        self,
        store: Store,
        tallies: Counter[str],
        changes: Changes,
        labels: Mapping[bytes, LabelRow],
    ) -> None:
        self.store = store
        self._tallies = tallies
        self._changes = changes
        self._labels = labels
        self._rows: dict[bytes, SentenceRow] = {}
        self._looked_up: set[bytes] = set()
        self._spare_ids = range(0)
        self.new = Counter[int]()
        """The sentences that entered the corpus, by page."""
        self.removed = 0

    def known(self, keys: Iterable[bytes]) -> set[bytes]:
        """Those of these sentences that the corpus has."""
        wanted = set(keys)
        self._load({"key": list(wanted - self._looked_up)})
        self._looked_up |= wanted
        return wanted & self._rows.keys()

    def new_ids(self, count: int) -> range:
        """It reserves more, for documents and the unknown sentences, to save round trips."""
        if len(self._spare_ids) < count:
            unknown = len(self._looked_up - self._rows.keys())
            self._spare_ids = self.store.reserve_ids(2 * count + unknown + 1)
        ids = self._spare_ids[:count]
        self._spare_ids = self._spare_ids[count:]
        return ids

    def _load(self, where: Where) -> None:
        for row in self.store.find(SentenceRow, where):
            self._rows.setdefault(row.key, row)

    def replace(self, stale: list[Where], counted: Sequence[Counted]) -> None:
        """Put occurrences in the place of the stale ones, and bring their sentences up to date."""
        touched = {number for (number,) in self.store.select(OccurrenceRow, ["sentence"], stale)}
        self.store.delete(OccurrenceRow, stale)
        self._load({"id": list(touched - {row.id for row in self._rows.values()})})
        fresh = self._add_rows(key for group in counted for key in group.sentences)
        occurrences = self._put_occurrences(counted)
        touched.update(occurrence.sentence for occurrence in occurrences)

        occurrences += some_of_each(
            self.store, OccurrenceRow, "sentence", touched - fresh, _READ_AT_ONCE, "written seen"
        )
        in_order = sorted(occurrences, key=attrgetter("written", "seen"), reverse=True)
        firsts = {occurrence.sentence: occurrence for occurrence in in_order}
        self._bring_up_to_date(touched, firsts, counted)
        self.new.update(firsts[number].page for number in fresh)

    def _put_occurrences(self, counted: Sequence[Counted]) -> list[OccurrenceRow]:
        occurrences = []
        for version, first, sentences in counted:
            numbered = ((self._rows[key].id, sentence) for key, sentence in sentences.items())
            occurrences += occurrences_in(first, numbered, version)
        self.store.put(occurrences)
        return occurrences

    def _bring_up_to_date(
        self, ids: set[int], firsts: Mapping[int, OccurrenceRow], counted: Sequence[Counted]
    ) -> None:
        """A sentence without any occurrence leaves the corpus."""
        rows = [row for row in self._rows.values() if row.id in ids]
        self._drop([row for row in rows if row.id not in firsts])
        self._reword([(row, firsts[row.id]) for row in rows if row.id in firsts], counted)
        self._changes.sentences.update(ids)

    def _add_rows(self, keys: Iterable[bytes]) -> set[int]:
        """Give each new sentence a row, which `_reword` fills in. Return their ids."""
        distinct = dict.fromkeys(keys)
        known = self.known(distinct)
        now = time.time()
        new = [key for key in distinct if key not in known]
        self._changes.id, *ids = self.new_ids(len(new) + 1)
        for key, number in zip(new, ids, strict=True):
            row = self._rows[key] = SentenceRow(number, key, "", "", 0, 0, 0, now)
            label = self._labels.get(key)
            if label and label.sentence and label.added:
                row.id = label.sentence
                row.added = label.added
        return {self._rows[key].id for key in new}

    def _drop(self, rows: Sequence[SentenceRow]) -> None:
        self.store.delete(SentenceRow, {"id": [row.id for row in rows]})
        self.removed += len(rows)
        for row in rows:
            self._tally(self._rows.pop(row.key), -1)

    def _reword(
        self, firsts: Sequence[tuple[SentenceRow, OccurrenceRow]], counted: Sequence[Counted]
    ) -> None:
        """Its spelling and its language are those of its first occurrence."""
        shown: dict[int, dict[bytes, Sentence]] = {}
        for version, _, sentences in counted:
            shown.setdefault(version, {}).update(sentences)
        changed = [
            (sentence, occurrence)
            for sentence, occurrence in firsts
            if occurrence.version in shown or occurrence.version != sentence.version
        ]
        missing = list({first.version for _, first in changed} - shown.keys())
        shown |= {
            version.id: Version.of(version).kept
            for version in self.store.find(VersionRow, {"id": missing})
        }
        for row, first in changed:
            self._tally(row, -1)
            sentence = shown[first.version][row.key]
            row.version = first.version
            row.page = first.page
            row.text = sentence.text
            row.language = sentence.language
            row.probability = sentence.probability
            row.words = round(count_words(sentence.text))
            self._tally(row, 1)
        self.store.put([row for row, _ in changed])

    def _tally(self, row: SentenceRow, sign: int) -> None:
        if row.text:
            self._tallies[f"sentences/{row.language}"] += sign
            self._tallies["words"] += sign * row.words
