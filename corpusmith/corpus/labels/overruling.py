"""A person's label overrides what the pipelines make of a sentence, on every page that has it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from corpusmith.corpus.runs.keep_settings import KeepSettings
from corpusmith.language.wanted import is_within
from corpusmith.stores.base import Store, first
from corpusmith.stores.rows import LabelledRow, LabelRow
from corpusmith.stores.versions import Version
from corpusmith.text.identity import sentence_key
from corpusmith.values.page import JUNK, UNKNOWN, Sentence

BY_LABEL = "label"
"""The rule of a sentence that is dropped because its label names an unwanted language."""


def overruled(sentence: Sentence, label: LabelRow, keep_settings: KeepSettings) -> Sentence:
    """An answer to "Is this X?" says no more than was asked.

    So `und` leaves the other languages open, and a yes for Quechua leaves which Quechua it is.
    """
    if label.label == JUNK:
        return sentence._replace(rule=JUNK)
    if label.asked and is_within(sentence.language, label.asked):
        label = replace(label, label=sentence.language) if label.label == label.asked else label
    elif label.asked and label.label == UNKNOWN:
        return sentence
    is_named = label.label != UNKNOWN or UNKNOWN in keep_settings.languages
    is_kept = is_named and keep_settings.is_wanted(label.label, 1, sentence.text)
    return sentence._replace(
        language=label.label, probability=1.0, rule="" if is_kept else BY_LABEL
    )


class Labels:
    """Applies labels to versions. It reads each once, so keep it for one transaction at most."""

    def __init__(self, store: Store, keep_settings: KeepSettings) -> None:
        self._store = store
        self._keep_settings = keep_settings
        self._looked_up: set[bytes] = set()
        self.rows: dict[bytes, LabelRow] = {}

    @cached_property
    def _exist(self) -> bool:
        return first(self._store, LabelRow, {}) is not None

    def overrule(self, versions: Sequence[Version]) -> None:
        if not (versions and self._exist):
            return
        keys = [version.keys() for version in versions]
        self._look_up(set[bytes]().union(*keys))
        for version, version_keys in zip(versions, keys, strict=True):
            verdicts = {
                place: overruled(version.sentences[place], label, self._keep_settings).verdict
                for place, key in enumerate(version_keys)
                if (label := self.rows.get(key)) and label.label
            }
            if verdicts != version.overruled:
                version.overruled = verdicts
                version.pack()

    def _look_up(self, keys: set[bytes]) -> None:
        rows = self._store.find(LabelRow, {"key": list(keys - self._looked_up)})
        self.rows.update((row.key, row) for row in rows)
        self._looked_up |= keys

    def note_places(self, versions: Sequence[Version]) -> None:
        """So that a label can be taken back, and knows what the crawl makes of its sentence."""
        places = []
        for version in versions:
            for sentence in map(version.sentences.__getitem__, version.overruled):
                label = self.rows[sentence_key(sentence.text)]
                places.append(LabelledRow(label.key, version.row.id))
                is_its_page = label.page == version.row.page and version.row.is_current
                if is_its_page and sentence.verdict != (
                    label.language,
                    label.probability,
                    label.rule,
                ):
                    label.language, label.probability, label.rule = sentence.verdict
                    self._store.put([label])
        self._store.put(places)
