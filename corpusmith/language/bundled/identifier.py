"""Identify a sentence with the bundled models: the clear cases first, and then the ranker."""

from collections.abc import Sequence

import numpy as np

from corpusmith.language.bundled.candidates import candidates, word_weights
from corpusmith.language.bundled.clear_cases import OPEN, ClearCases
from corpusmith.language.bundled.lexicon import lexicon
from corpusmith.language.bundled.ranker import ranker
from corpusmith.language.bundled.tokens import Indices, Tokens
from corpusmith.language.bundled.world import WorldEvidence, softmax
from corpusmith.language.guess import Guess
from corpusmith.language.wanted import Wanted
from corpusmith.values.page import UNKNOWN

NO_LANGUAGE = (UNKNOWN, "zxx")
_WORTH_NAMING = 3e-4
# A level is worth log(2). The words of a sentence are not independent, so they count for less.
_VARIETY_SHARPNESS = 0.35


class BundledDetector:
    """The detector for the languages that ship with Corpusmith."""

    def __init__(self, wanted: Wanted, is_overlaid: bool = False) -> None:
        """Under added languages, any label may decide what is kept."""

        def matters(language: str) -> bool:
            return is_overlaid or (bool(wanted.tags) and wanted.takes(language))

        self._lexicon = lexicon()
        self._clear_cases = ClearCases(lexicon(), matters)
        tags = self._lexicon.tags
        self._labels = [UNKNOWN if tag in NO_LANGUAGE else tag for tag in tags]
        self.languages = set(self._labels)
        self._varieties: dict[str, list[int]] = {}
        for column, tag in enumerate(tags):
            language, _, variety = tag.partition("-")
            if variety and any(tag.language == language and tag.variety for tag in wanted.tags):
                self._varieties.setdefault(language, []).append(column)

    def scripts(self, label: str) -> Sequence[str]:
        return self._lexicon.entries[self._labels.index(label)].scripts

    def detect(self, sentences: Sequence[str]) -> list[Guess]:
        distinct = list(dict.fromkeys(sentences))  # Pages repeat many of their lines.
        guesses = dict(zip(distinct, self._guesses(distinct), strict=True))
        return [guesses[sentence] for sentence in sentences]

    def _guesses(self, sentences: Sequence[str]) -> list[dict[str, float]]:
        tokens = Tokens.of(sentences, self._lexicon.alphabet)
        ids = self._lexicon.find(tokens.keys)
        clear = self._clear_cases.columns(tokens, ids)
        guesses = [{UNKNOWN if n == OPEN else self._labels[n]: 1.0} for n in clear.tolist()]
        is_open = (clear == OPEN) & (np.bincount(tokens.rows, minlength=tokens.size) > 0)
        if rows := np.flatnonzero(is_open).tolist():
            open_tokens, words = tokens.only(is_open)
            judged = self._judged([sentences[row] for row in rows], open_tokens, ids[words])
            for row, guess in zip(rows, judged, strict=True):
                guesses[row] = guess
        for language, columns in self._varieties.items():
            self._tell_varieties(language, columns, tokens, guesses)
        return guesses

    def _judged(
        self, sentences: Sequence[str], tokens: Tokens, ids: Indices
    ) -> list[dict[str, float]]:
        leanings = WorldEvidence.gather(sentences).leanings
        ranking = ranker().rank(candidates(self._lexicon, tokens, ids, leanings))
        guesses = [
            {self._labels[n]: p for n, p in zip(columns, row, strict=True) if p > _WORTH_NAMING}
            for columns, row in zip(
                ranking.columns.tolist(), ranking.probabilities.tolist(), strict=True
            )
        ]
        for guess in guesses:
            guess.pop(UNKNOWN, None)
            rest = 1 - sum(guess.values())
            if rest > _WORTH_NAMING:
                guess[UNKNOWN] = rest
        return guesses

    def _tell_varieties(
        self, language: str, columns: list[int], tokens: Tokens, guesses: list[dict[str, float]]
    ) -> None:
        if not any(language in guess for guess in guesses):
            return
        ids = self._lexicon.find(tokens.keys)
        weights = word_weights(tokens)
        levels = (self._lexicon.highest(ids, [column]) for column in columns)
        scores = np.array([tokens.per_sentence(level * weights) for level in levels], np.float32)
        shares = softmax(scores.T * _VARIETY_SHARPNESS).tolist()
        for guess, of_varieties in zip(guesses, shares, strict=True):
            if whole := guess.pop(language, 0):
                guess |= {
                    self._labels[n]: whole * p for n, p in zip(columns, of_varieties, strict=True)
                }
