"""Counter-examples for `corpusmith train`: strings of words in over a hundred languages."""

import json
from collections import Counter
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from io import BytesIO

import numpy as np

from corpusmith.language.bundled.world import Matrix
from corpusmith.language.ngrams import ngram_totals, overlap


class Background:
    """Word frequencies by language, split into a part to learn from and a part to test with."""

    def __init__(self, without: Sequence[str]) -> None:
        tables = word_frequencies()
        self._random = np.random.default_rng(0)
        self._learning = {}
        self._testing = {}
        for code in sorted(tables.keys() - set(without)):
            tokens = self._random.permutation(list(tables[code].elements()))
            self._testing[code], self._learning[code] = np.split(tokens, [len(tokens) // 4])
        self.languages = list(self._learning)

    def totals(self, language: str) -> Matrix:
        tokens = self._learning[language]
        lines = [" ".join(tokens[at : at + 15]) for at in range(0, len(tokens), 15)]
        return ngram_totals(lines)

    def closest(self, sentences: Sequence[str]) -> list[str]:
        """The languages, with those first whose n-grams are most like these sentences'."""
        ours = ngram_totals(sentences)
        return sorted(self.languages, key=lambda code: -overlap(ours, self.totals(code)))

    def vocabulary(self, languages: Sequence[str]) -> set[str]:
        return {word for language in languages for word in self._learning[language].tolist()}

    def draw(self, language: str, count: int, loans: Sequence[str] = ()) -> list[str]:
        """Make up sentences. Half of them borrow a few words from `loans`."""
        random = self._random
        sentences = []
        for number, length in enumerate(random.integers(4, 16, count)):
            words = random.choice(self._testing[language], length).tolist()
            if loans and number % 2:
                for place in random.permutation(length)[: length // 6]:
                    words[place] = loans[int(random.integers(len(loans)))]
            sentences.append(" ".join(words).capitalize() + ".")
        return sentences


@cache
def word_frequencies() -> dict[str, Counter[str]]:
    arrays = np.load(BytesIO((files(__package__) / "background.npz").read_bytes()))
    return {code: Counter(words) for code, words in json.loads(arrays["words"].tobytes()).items()}
