"""Find regular expressions that reach over several tokens, such as e-bike, d'orange or 美国.

The index's row of tokens does not show where spaces stand, so these read the sentences' texts.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from corpusmith.search.blocks import Numbers
from corpusmith.search.index import Index
from corpusmith.search.query import WordPattern
from corpusmith.search.tokens import TOKEN, comparable, form_of


class CompoundHits(NamedTuple):
    """An entry for each hit, in the order of the sentences' ids."""

    sentences: Numbers
    starts: Numbers
    sizes: Numbers
    """Both count tokens."""


def compound_hits(index: Index, patterns: Sequence[WordPattern]) -> CompoundHits:
    telling = next(pattern for pattern in patterns if pattern.may_span)
    hits = [
        (number, start, size)
        for number, text in index.execute("SELECT id, text FROM sentences ORDER BY id")
        if telling.occurs_in(comparable(text))
        for start, size in _Sentence(text).hits(patterns)
    ]
    return CompoundHits(*np.array(hits, np.int64).reshape(-1, 3).T)


class _Sentence:
    def __init__(self, text: str) -> None:
        tokens = list(TOKEN.finditer(text))
        self._forms = [form_of(token[0]) for token in tokens]
        self._ends_of_runs = list(range(1, len(tokens) + 1))
        """For each token, where the run of tokens ends that follow it without a space."""
        for place in reversed(range(len(tokens) - 1)):
            gap = text[tokens[place].end() : tokens[place + 1].start()]
            if not any(map(str.isspace, gap)):
                self._ends_of_runs[place] = self._ends_of_runs[place + 1]

    def hits(self, patterns: Sequence[WordPattern]) -> Iterator[tuple[int, int]]:
        """The start and the size of each. They do not overlap."""
        start = 0
        while start < len(self._forms):
            end = self._end_of_match(patterns, start)
            if end:
                yield start, end - start
            start = end or start + 1

    def _end_of_match(self, patterns: Sequence[WordPattern], start: int) -> int | None:
        """Each pattern takes as many tokens as it can."""
        if not patterns:
            return start
        if start == len(self._forms):
            return None
        pattern, *later = patterns
        last = self._ends_of_runs[start] if pattern.may_span else start + 1
        for end in range(last, start, -1):
            is_a_match = pattern.matches("".join(self._forms[start:end]))
            if is_a_match and (whole := self._end_of_match(later, end)):
                return whole
        return None
