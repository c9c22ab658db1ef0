"""The settings that decide what a commit keeps."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

from corpusmith.corpus.runs.remembered import remembered_value
from corpusmith.language.wanted import Wanted
from corpusmith.stores.base import Store, recall
from corpusmith.values.page import JUNK, OPT_OUT_KINDS


@dataclass(frozen=True)
class KeepSettings:
    """The languages, thresholds and opt-outs of a run."""

    languages: Sequence[str] = ()
    min_probability: float = 0
    boilerplate_pages: int = 10
    opt_outs: Collection[str] = OPT_OUT_KINDS

    @cached_property
    def _wanted(self) -> Wanted:
        return Wanted(self.languages)

    def is_wanted(self, language: str, probability: float, text: str) -> bool:
        is_sure = probability >= self.min_probability and language != JUNK
        return is_sure and self._wanted.takes_text(language, text)


def keep_settings_of(store: Store) -> KeepSettings:
    """That of the store's last run."""
    return KeepSettings(
        recall(store, "job", {}).get("languages", []),
        remembered_value(store, "CORPUS_MIN_PROBABILITY"),
        remembered_value(store, "CORPUS_BOILERPLATE_PAGES"),
        remembered_value(store, "CORPUS_OPT_OUTS"),
    )
