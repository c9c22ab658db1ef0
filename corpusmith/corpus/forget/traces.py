"""Know a forgotten text again, in whole or in part, without keeping it.

The store keeps a hash of each run of five words. A sentence is a copy if all its runs are those of
one forgotten sentence, as in a teaser or a trimmed quotation, or if it has all runs of one.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator

from corpusmith.hashing import digest, short_hash
from corpusmith.stores.base import Store
from corpusmith.stores.rows import TraceRow
from corpusmith.text.words import words_of

_RUN = 5
_FEWEST_WORDS = 3
"""Anyone may write "Thanks!" again."""
_BETWEEN_SENTENCES = re.compile(r"(\n|(?<=[.!?…؟۔।])\s+|(?<=[.!?…][\"'”“»«)])\s+|(?<=[。！？]))")


def ban_number(target: str) -> int:
    return short_hash(digest(target))


def _runs(sentence: str, step: int = 1) -> set[int]:
    """A teaser may be cut within its last word, so that word does not count."""
    words = words_of(unicodedata.normalize("NFKC", sentence).replace("\xad", ""))
    if len(words) > _RUN and sentence.rstrip(" ])").endswith(("…", "...")):
        words.pop()
    if len(words) < _FEWEST_WORDS:
        return set()
    last = max(len(words) - _RUN, 0)
    starts = {*range(0, last, step), last}
    return {short_hash(digest(" ".join(words[start : start + _RUN]))) for start in starts}


def sentences_in(text: str) -> list[str]:
    """A rough cut, which needs no language and is the same for every copy."""
    return _BETWEEN_SENTENCES.split(text)[::2]


def traces_of(sentences: Iterable[str], target: str) -> Iterator[TraceRow]:
    ban = ban_number(target)
    for runs in map(_runs, sentences):
        sentence = short_hash(digest(str(sorted(runs))))
        yield from (TraceRow(run, ban, sentence, len(runs)) for run in runs)


class Redactor:
    """Finds forgotten sentences in some texts, with two queries for all of them."""

    def __init__(self, store: Store, texts: Iterable[str]) -> None:
        sentences = {sentence for text in set(texts) for sentence in sentences_in(text)}
        probes = {sentence: _runs(sentence, step=_RUN) for sentence in sentences}
        known = _sources(store, probes.values())
        suspects = {s: _runs(s) for s, own in probes.items() if not own.isdisjoint(known)}
        known = _sources(store, suspects.values())
        self._forgotten = set[str]()
        for sentence, runs in suspects.items():
            shared = Counter(source for run in runs for source in known.get(run, ()))
            if any(count in (len(runs), size) for (_, size), count in shared.items()):
                self._forgotten.add(sentence)

    def finds(self, text: str) -> bool:
        return bool(self._forgotten) and not self._forgotten.isdisjoint(sentences_in(text))

    def cleaned(self, text: str) -> str:
        if not self.finds(text):
            return text
        parts = _BETWEEN_SENTENCES.split(text)
        parts[::2] = ("" if part in self._forgotten else part for part in parts[::2])
        lines = (" ".join(line.split()) for line in "".join(parts).split("\n"))
        return "\n".join(filter(None, lines))


def _sources(store: Store, runs: Iterable[set[int]]) -> dict[int, set[tuple[int, int]]]:
    """For each of the runs that is a trace: the sentences that have it, and their sizes."""
    sources: dict[int, set[tuple[int, int]]] = {}
    for trace in store.find(TraceRow, {"words": list(set[int]().union(*runs))}):
        sources.setdefault(trace.words, set()).add((trace.sentence, trace.runs))
    return sources
