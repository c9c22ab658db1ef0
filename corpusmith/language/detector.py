"""The default language detector."""

from collections.abc import Sequence
from operator import itemgetter
from typing import TYPE_CHECKING

from corpusmith.language.bundled.identifier import BundledDetector
from corpusmith.language.bundled.lexicon import level_of, lexicon
from corpusmith.language.bundled.telltales import Vocabulary
from corpusmith.language.codes import language_codes
from corpusmith.language.custom.added import AddedLanguages
from corpusmith.language.custom.correction import Correction
from corpusmith.language.custom.model_file import load_model
from corpusmith.language.guess import Guess, LanguageDetector
from corpusmith.language.others import FastTextDetector, is_fasttext
from corpusmith.language.wanted import Wanted
from corpusmith.values.page import UNKNOWN

if TYPE_CHECKING:
    from scrapy.settings import BaseSettings

_BATCH = 256


class DefaultDetector:
    """The bundled languages, overlaid with any that the user added, and corrected by labels."""

    def __init__(
        self,
        added: AddedLanguages | None = None,
        wanted: Sequence[str] = (),
        correction: Correction | None = None,
    ) -> None:
        """With `wanted`, dialects and varieties are told apart where that decides what is kept."""
        self.added = added
        self.correction = correction
        self._wanted = Wanted(wanted)
        self._bundled = BundledDetector(self._wanted, is_overlaid=added is not None)
        self.languages = {*self._bundled.languages, *(added.labels if added else ())}

    @classmethod
    def from_settings(cls, settings: "BaseSettings") -> LanguageDetector:
        model = str(settings.get("CORPUS_LANGUAGE_MODEL") or "")
        if model and is_fasttext(model):
            return FastTextDetector(model)
        wanted = language_codes(settings["CORPUS_LANGUAGE"] or [])
        added, correction = load_model(model) if model else (None, None)
        return cls(added, wanted, correction)

    def detect(self, sentences: Sequence[str]) -> list[Guess]:
        guesses: list[Guess] = []
        for start in range(0, len(sentences), _BATCH):
            batch = sentences[start : start + _BATCH]
            bundled = self._bundled.detect(batch)
            bundled = self.added.overlay(batch, bundled, self._wanted) if self.added else bundled
            guesses += self.correction.apply(batch, bundled) if self.correction else bundled
        return guesses

    def scripts(self, label: str) -> Sequence[str]:
        """The scripts that it knows a language in. None are named where that is not on record."""
        return () if self.added and label in self.added.labels else self._bundled.scripts(label)

    def vocabularies(self) -> list[Vocabulary] | None:
        """The words of the wanted languages. None if words cannot show where those are."""
        known = lexicon()
        takes = self._wanted.takes
        added = _added_vocabularies(self.added, self._wanted) if self.added else []
        if takes(UNKNOWN) or added is None:
            return None
        # A variety's sentences are found as its language's first.
        wider = {tag.language for tag in self._wanted.tags} | {host for host, _ in added}
        columns = [column for tag, column in known.columns.items() if takes(tag) or tag in wider]
        return [*map(itemgetter(1), added), *map(known.vocabulary, columns)]


def _added_vocabularies(
    added: "AddedLanguages", wanted: Wanted
) -> list[tuple[str, Vocabulary]] | None:
    """That of each wanted group, with the group's host. None if the model has no words."""
    groups = {
        added.groups[place] for place, label in enumerate(added.labels) if wanted.takes(label)
    }
    if groups and not len(added.words):
        return None
    keys, frequencies = added.vocabulary
    vocabularies = []
    for group in groups:
        levels = level_of(frequencies[:, group].astype(float))
        vocabularies.append((added.hosts[group], (keys[levels > 0], levels[levels > 0])))
    return vocabularies
