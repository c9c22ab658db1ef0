"""Languages that a user has added with `corpusmith train`, and their model file."""

import zipfile
from collections.abc import Sequence
from dataclasses import dataclass, fields
from io import BytesIO
from pathlib import Path
from typing import IO, Self

import numpy as np
from numpy.typing import NDArray

from corpusmith.errors import CorpusError
from corpusmith.files import read_bytes
from corpusmith.language.dialects import Evidence
from corpusmith.language.ngrams import ngram_bags
from corpusmith.language.world import Bags, Matrix, softmax, world_model

FORMAT = 1


@dataclass(frozen=True)
class AddedLanguages:
    """A sentence is in an added language if it beats every rival in two naive Bayes models.

    One model uses py3langid's features, whose large training set protects the languages that
    py3langid knows. The other uses character n-grams, which cover any script and any dialect.
    """

    languages: NDArray[np.str_]
    world_table: Matrix
    """A column of log likelihoods for each added language."""
    ngram_table: Matrix
    """The same, followed by columns for their closest rivals."""
    calibration: Matrix
    """For each added language and each of the two models, a slope and an intercept."""

    def classify(self, sentences: Sequence[str], evidence: Evidence) -> Matrix:
        """Return a probability for each added language. The rest of 1 is for all others."""
        return calibrated(self.margins(ngram_bags(sentences), evidence), self.calibration)

    def margins(self, ngrams: Bags, evidence: Evidence) -> Matrix:
        """Each language's lead over its best rival, by sentence, language and model."""
        rivals = [c not in self.languages for c in world_model().column_languages]
        world = np.hstack([evidence.bags @ self.world_table, evidence.scores[:, rivals]])
        count = len(self.languages)
        leads = [
            _leads(world, count) / np.sqrt(evidence.bags.totals())[:, None],
            _leads(ngrams @ self.ngram_table, count) / np.sqrt(ngrams.totals())[:, None],
        ]
        return np.stack(leads, axis=2)

    def save(self, file: IO[bytes]) -> None:
        arrays = {field.name: getattr(self, field.name) for field in fields(self)}
        np.savez_compressed(file, format=FORMAT, **arrays)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        try:
            arrays = np.load(BytesIO(read_bytes(path)), allow_pickle=False)
            if arrays["format"] > FORMAT:
                raise CorpusError(f"{path} was made by a newer Corpusmith. Upgrade to use it.")
            return cls(*(arrays[field.name] for field in fields(cls)))
        except (ValueError, LookupError, EOFError, zipfile.BadZipFile):
            raise CorpusError(f"{path} is not a model made by `corpusmith train`.") from None


def _leads(scores: Matrix, count: int) -> Matrix:
    others = [np.delete(scores, column, axis=1).max(axis=1) for column in range(count)]
    leads: Matrix = scores[:, :count] - np.stack(others, axis=1)
    return leads


def calibrated(margins: Matrix, calibration: Matrix) -> Matrix:
    logits = (margins * calibration[..., 0] + calibration[..., 1]).min(axis=2)
    return softmax(np.pad(logits, ((0, 0), (0, 1))))[:, :-1]
