"""Seed creators: sentences in, search queries out."""

import math
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, filterfalse, islice
from typing import TYPE_CHECKING, Protocol, Self

import regex

from corpusmith.corpus.read.sentences import Owners
from corpusmith.language.custom.background import word_frequencies
from corpusmith.language.wanted import Wanted
from corpusmith.stores.base import Store
from corpusmith.stores.rows import QueryRow, SentenceRow

if TYPE_CHECKING:
    from scrapy.settings import BaseSettings

_WORD = regex.compile(r"(?<![\w'’-])[\p{L}\p{M}]+(?![\w'’-])")
_NEWEST_SENTENCES = 50_000


class SeedCreator(Protocol):
    """What `CORPUS_SEED_CREATOR` names."""

    def queries(self, sentences: Sequence[str]) -> Iterable[str]:
        """Yield queries, the most promising first. Stored ones are passed over."""


class DistinctiveWords:
    """Takes words that are frequent in the sentences and rare in every other language.

    The words of a query come from one sentence, so they are known to occur together.
    """

    def __init__(self, languages: Sequence[str] = (), words: int = 3) -> None:
        self.languages = languages
        self.words = words

    @classmethod
    def from_settings(cls, settings: "BaseSettings") -> Self:
        return cls(settings.getlist("CORPUS_LANGUAGE"))

    def queries(self, sentences: Sequence[str]) -> Iterator[str]:
        scores = self._scores(sentences)
        candidates = [
            sorted(
                {word for word in _words(sentence.lower()) if word in scores},
                key=lambda word: (-scores[word], word),
            )
            for sentence in sentences
        ]
        candidates = [words[: self.words + 2] for words in candidates if len(words) >= self.words]
        candidates.sort(key=lambda words: -sum(scores[word] for word in words[: self.words]))
        uses = Counter[str]()
        # Each pass lets a word be used more often, so that early queries differ the most.
        for most in (1, 2, 4, 16, math.inf):
            for words in candidates:
                for chosen in combinations(words, self.words):
                    if all(uses[word] < most for word in chosen):
                        uses.update(chosen)
                        yield " ".join(sorted(chosen))

    def _scores(self, sentences: Sequence[str]) -> dict[str, float]:
        counts = _counts_without_names(sentences)
        elsewhere = _most_elsewhere(counts, self.languages)
        return {
            word: math.log(count + 1) * math.log(count / (elsewhere[word] + 0.5))
            for word, count in counts.items()
            if count > 2 * elsewhere[word] and len(word) >= (2 if max(word) >= "\u0e00" else 3)
        }


def _words(sentence: str) -> list[str]:
    words: list[str] = _WORD.findall(sentence)
    if max(sentence, default="") >= "\u0e00":  # Without spaces, a short run stands in for a word.
        words = [
            part
            for word in words
            for part in (regex.findall(r"\X{1,4}", word) if len(word) > 12 else [word])
        ]
    return words


def newest_sentences(store: Store) -> list[str]:
    newest = Owners(store).of(store.find(SentenceRow, {}, "-id", _NEWEST_SENTENCES))
    return [sentence.text for sentence in newest if not sentence.boilerplate]


def make_queries(
    store: Store, creator: SeedCreator, sentences: Sequence[str], count: int
) -> list[str]:
    """Store and return up to `count` queries whose words differ from those of every stored one."""
    used = {frozenset(text.lower().split()) for (text,) in store.select(QueryRow, ["text"], {})}

    def unused() -> Iterator[str]:
        for query in creator.queries(sentences):
            words = frozenset(query.lower().split())
            if words and words not in used:
                used.add(words)
                yield query

    queries = list(islice(unused(), count))
    store.transact(lambda: store.put([QueryRow(query, time.time()) for query in queries]))
    return queries


def _counts_without_names(sentences: Sequence[str]) -> Counter[str]:
    """A word that is never written in lower case is taken for a name."""
    written = Counter(word for sentence in sentences for word in _words(sentence))
    small = (word for word in written if word == word.lower())
    return Counter({word: sum(map(written.__getitem__, {word, word.title()})) for word in small})


def _most_elsewhere(counts: Counter[str], languages: Sequence[str]) -> Counter[str]:
    """How often each word would stand in as much text of the other language that uses it most."""
    rates = {
        code: {word: table[word] / size for word in counts.keys() & table.keys()}
        for code, table in word_frequencies().items()
        if (size := table.total())
    }

    def closeness(code: str) -> float:
        return sum(math.sqrt(counts[word] * rate) for word, rate in rates[code].items())

    elsewhere = Counter[str]()
    total = counts.total()
    for code in filterfalse(Wanted(languages or [max(rates, key=closeness)]).takes, rates):
        elsewhere |= Counter({word: round(rate * total) or 1 for word, rate in rates[code].items()})
    return elsewhere
