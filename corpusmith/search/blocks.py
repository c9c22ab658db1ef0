"""The corpus as one long row of numbers, a number for each token.

Any query is a scan of that row, which takes about a tenth of a second for a million sentences.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, groupby
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from corpusmith.search.index import Index
from corpusmith.search.tokens import forms_of, is_word

Numbers = NDArray[np.int64]
Flags = NDArray[np.bool_]

_ID_BITS = 12
"""The sentences whose ids differ only in so many bits share a block."""
_AT_ONCE = 900
_END = ""
"""The form with the number 0, which follows each sentence."""


@dataclass(frozen=True)
class Block:
    """The tokens of some thousand sentences."""

    sentences: Numbers
    """Their ids, in order."""
    documents: Numbers
    sizes: Numbers
    tokens: NDArray[np.int32]

    @classmethod
    def of(cls, row: Sequence[bytes]) -> Self:
        sentences, documents, sizes = np.frombuffer(row[0], "<i8").reshape(3, -1)
        return cls(sentences, documents, sizes, np.frombuffer(row[1], "<i4"))

    def rows_at(self, places: Numbers) -> Numbers:
        """For each of these tokens, its sentence's place in the block."""
        return self.sizes.cumsum().searchsorted(places, "right")

    @property
    def starts(self) -> Numbers:
        """The place of each sentence's first token."""
        starts: Numbers = self.sizes.cumsum() - self.sizes
        return starts

    def words_beside(self, places: Numbers, ends: Numbers, window: int, is_word: Flags) -> Numbers:
        """For each stretch of tokens, a row with the words around it in its sentence, or zeros.

        Signs take up no room in the window.
        """
        kept = np.flatnonzero(is_word.take(self.tokens) | (self.tokens == 0))
        words = np.append(self.tokens[kept], 0)
        steps = np.arange(window)
        before = words[np.maximum(kept.searchsorted(places)[:, None] - 1 - steps, -1)]
        after = words.take(kept.searchsorted(ends)[:, None] + steps, mode="clip")
        return np.hstack([side * (side > 0).cumprod(axis=1) for side in (before, after)])

    def only(self, is_kept: Flags) -> "Block":
        columns = (column[is_kept] for column in (self.sentences, self.documents, self.sizes))
        sentences, documents, sizes = columns
        return Block(sentences, documents, sizes, self.tokens[is_kept.repeat(self.sizes)])


def blocks_of(index: Index) -> Iterator[Block]:
    return map(Block.of, index.execute("SELECT sentences, tokens FROM blocks ORDER BY id"))


def renew_blocks(index: Index, gone: Collection[int], new: Mapping[int, tuple[int, str]]) -> None:
    """`new` has the document and the text of each sentence that is new or has changed."""
    forms = {number: [*forms_of(text), _END] for number, (_, text) in new.items()}
    numbers = _numbers_of(index, set(chain.from_iterable(forms.values())))
    for key, (*ids,) in groupby(sorted({*gone, *new}), lambda number: number >> _ID_BITS):
        parts: dict[int, tuple[int, Any]] = {}
        for row in index.execute("SELECT sentences, tokens FROM blocks WHERE id = ?", [key]):
            old = Block.of(row)
            tokens = np.split(old.tokens, old.sizes.cumsum()[:-1])
            parts = dict(
                zip(old.sentences.tolist(), zip(old.documents, tokens, strict=True), strict=True)
            )
        for number in ids:
            parts.pop(number, None)
            if number in new:
                parts[number] = new[number][0], [numbers[form] for form in forms[number]]
        index.execute("DELETE FROM blocks WHERE id = ?", [key])
        if ordered := sorted(parts.items()):
            facts = np.array(
                [(number, document, len(words)) for number, (document, words) in ordered], "<i8"
            )
            joined = np.concatenate([words for _, (_, words) in ordered]).astype("<i4")
            index.execute(
                "INSERT INTO blocks VALUES (?, ?, ?)", [key, facts.T.tobytes(), joined.tobytes()]
            )


def _numbers_of(index: Index, forms: set[str]) -> dict[str, int]:
    numbers = {_END: 0}
    wanted = list(forms)
    for start in range(0, len(wanted), _AT_ONCE):
        some = wanted[start : start + _AT_ONCE]
        marks = ", ".join("?" * len(some))
        numbers.update(index.execute(f"SELECT form, id FROM forms WHERE form IN ({marks})", some))
    (last,) = index.execute("SELECT coalesce(max(id), 0) FROM forms").fetchone()
    new = {form: n for n, form in enumerate(sorted(forms - numbers.keys()), last + 1)}
    rows = ((number, form, is_word(form)) for form, number in new.items())
    index.executemany("INSERT INTO forms VALUES (?, ?, ?)", rows)
    return numbers | new
