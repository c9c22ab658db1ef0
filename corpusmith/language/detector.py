"""The default language detector."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from corpusmith.language.added import AddedLanguages
from corpusmith.language.dialects import DIALECTS, Evidence, dialect_model
from corpusmith.language.guess import LANGUAGES_A_GUESS, Guess, LanguageDetector
from corpusmith.language.others import FastTextDetector, is_fasttext
from corpusmith.language.world import Matrix, world_model

if TYPE_CHECKING:
    from scrapy.settings import BaseSettings

_BATCH = 256


class DefaultDetector:
    """py3langid, overlaid with the bundled dialects and with any languages that the user added."""

    def __init__(self, added: AddedLanguages | None = None, wanted: Sequence[str] = ()) -> None:
        """With `wanted`, dialects are told apart only where that decides what is kept."""
        self._wanted = wanted if set(wanted) <= set(world_model().languages) else ()
        self._added = added
        own: list[str] = added.languages.tolist() if added else []
        self.languages = list(dict.fromkeys([*world_model().languages, *DIALECTS, *own]))
        self._added_columns = [self.languages.index(code) for code in own]
        self._dialect_columns = [self.languages.index(code) for code in DIALECTS]

    @classmethod
    def from_settings(cls, settings: "BaseSettings") -> LanguageDetector:
        if not (model := str(settings.get("CORPUS_LANGUAGE_MODEL") or "")):
            return cls(wanted=settings.getlist("CORPUS_LANGUAGE"))
        return FastTextDetector(model) if is_fasttext(model) else cls(AddedLanguages.load(model))

    def detect(self, sentences: Sequence[str]) -> list[Guess]:
        guesses: list[Guess] = []
        for start in range(0, len(sentences), _BATCH):
            probabilities = self._probabilities(sentences[start : start + _BATCH])
            top = np.argpartition(-probabilities, LANGUAGES_A_GUESS)[:, :LANGUAGES_A_GUESS]
            values = np.take_along_axis(probabilities, top, axis=1).tolist()
            guesses += [
                {self.languages[c]: p for c, p in zip(columns, row, strict=True) if p > 1e-5}
                for columns, row in zip(top.tolist(), values, strict=True)
            ]
        return guesses

    def _probabilities(self, sentences: Sequence[str]) -> Matrix:
        evidence = Evidence.gather(sentences)
        probabilities = np.zeros((len(sentences), len(self.languages)), np.float32)
        probabilities[:, : evidence.probabilities.shape[1]] = evidence.probabilities
        if len(rows := evidence.candidates(self._wanted)):
            chosen = [sentences[row] for row in rows]
            classes = dialect_model().classify(chosen, evidence.features()[rows])
            probabilities[rows] = self._overlay(probabilities[rows], classes)
        probabilities[np.diff(evidence.bags.bounds) == 0] = 0
        if self._added:
            added = self._added.classify(sentences, evidence)
            probabilities *= 1 - added.sum(axis=1, keepdims=True)
            probabilities[:, self._added_columns] += added
        return probabilities

    def _overlay(self, world: Matrix, classes: Matrix) -> Matrix:
        """Give the dialects their share, and leave the rest to py3langid's own ranking."""
        dialects = classes[:, : len(DIALECTS)]
        joined: Matrix = world * (1 - dialects.sum(axis=1, keepdims=True))
        joined[:, self._dialect_columns] = dialects
        return joined
