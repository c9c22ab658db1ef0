"""Lists of words: the commonest, and those that are typical of a part of the corpus."""

from typing import Any, TypedDict

import numpy as np
from numpy.typing import NDArray

from corpusmith.errors import CorpusError
from corpusmith.search.blocks import Numbers, blocks_of
from corpusmith.search.subcorpus import Subcorpus

_PAIRS_BEFORE_A_MERGE = 4_000_000


class Frequency(TypedDict):
    """A row of `words`."""

    word: str
    frequency: int
    sentences: int
    per_million: float
    authors: int


class Keyword(TypedDict):
    """A row of `keywords`."""

    word: str
    score: float
    frequency: int
    per_million: float
    per_million_elsewhere: float
    authors: int


def per_million(count: Any, words: Any) -> float:
    return round(1e6 * int(count) / max(int(words), 1), 2)


def best(
    corpus: Subcorpus, scores: NDArray[Any], counts: Numbers, limit: int | None
) -> tuple[Numbers, list[str]]:
    """The forms that have a count: by score, then by count, and then by the alphabet."""
    numbers = np.flatnonzero(counts)
    if limit and len(numbers) > limit:
        numbers = numbers[scores[numbers] >= np.partition(scores[numbers], -limit)[-limit]]
    columns = (-scores[numbers]).tolist(), (-counts[numbers]).tolist(), corpus.forms(numbers)
    rows = sorted(zip(*columns, numbers.tolist(), strict=True))[:limit]
    return np.array([row[3] for row in rows], np.int64), [row[2] for row in rows]


def frequencies(corpus: Subcorpus, limit: int | None = None) -> list[Frequency]:
    counts = corpus.frequencies
    total = corpus.frequencies.sum()
    numbers, words = best(corpus, counts, counts, limit)
    columns = words, counts[numbers].tolist(), *_spread(corpus, numbers)
    return [
        Frequency(
            word=word,
            frequency=count,
            sentences=sentences,
            per_million=per_million(count, total),
            authors=authors,
        )
        for word, count, sentences, authors in zip(*columns, strict=True)
    ]


def keywords(corpus: Subcorpus, limit: int | None = None) -> list[Keyword]:
    """The score is the ratio of the two rates per million, each plus 1 (Kilgarriff 2009)."""
    if corpus.is_whole:
        raise CorpusError("Keywords compare a part with the rest. Choose the part with a filter.")
    counts = corpus.frequencies
    rest = -corpus.frequencies
    for block in blocks_of(corpus.index):
        np.add.at(rest, block.tokens, 1)
    rest *= corpus.is_word
    total = counts.sum()
    others = rest.sum()
    if not others:
        raise CorpusError("These filters select the whole corpus, so there is no rest to compare.")
    scores = (1e6 * counts / max(total, 1) + 1) / (1e6 * rest / others + 1)
    numbers, words = best(corpus, scores, counts * (scores > 1), limit)
    return [
        Keyword(
            word=word,
            score=round(float(scores[number]), 2),
            frequency=int(counts[number]),
            per_million=per_million(counts[number], total),
            per_million_elsewhere=per_million(rest[number], others),
            authors=authors,
        )
        for number, word, authors in zip(numbers, words, _spread(corpus, numbers)[1], strict=True)
    ]


def _spread(corpus: Subcorpus, numbers: Numbers) -> tuple[list[int], list[int]]:
    """For each of these forms, the number of its sentences and that of its authors."""
    is_listed = np.zeros_like(corpus.is_word)
    sentences = np.zeros(len(corpus.is_word), np.int64)
    is_listed[numbers] = True
    merged = np.zeros(0, np.int64)
    waiting: list[Numbers] = []
    for block in corpus.blocks():
        chosen = is_listed.take(block.tokens)
        rows = np.arange(len(block.sizes)).repeat(block.sizes)[chosen]
        pairs = _distinct(block.tokens[chosen].astype(np.int64) << 32 | rows)
        forms = pairs >> 32
        np.add.at(sentences, forms, 1)
        writers = corpus.writers_of(block.documents)[pairs & 0xFFFFFFFF]
        waiting.append(_distinct((forms << 32 | writers)[writers > 0]))
        if sum(map(len, waiting)) > max(_PAIRS_BEFORE_A_MERGE, len(merged)):
            merged = _distinct(np.concatenate([merged, *waiting]))
            waiting = []
    authors = np.bincount(_distinct(np.concatenate([merged, *waiting])) >> 32, None, len(is_listed))
    return sentences[numbers].tolist(), authors[numbers].tolist()


def _distinct(values: Numbers) -> Numbers:
    """`np.unique` hashes, which is many times slower than sorting."""
    values.sort()
    distinct: Numbers = values[np.diff(values, prepend=-1) > 0]
    return distinct
