"""Know a forgotten text again, in whole or in part, without keeping it.

The store keeps a hash of each run of five words. A sentence matches a forgotten one if all its runs
are in that, as in a teaser or a trimmed quotation, or if it has all runs of that.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from corpusmith.hashing import digest, short_hash
from corpusmith.stores.base import Store, Where, some_of_each
from corpusmith.stores.rows import BanKind, BanRow, TraceRow
from corpusmith.text.words import words_of

RUN = 5
_FEWEST_WORDS = 3
"""Anyone may write "Thanks!" again."""
_TELLING_WORDS, _TELLING_BYTES = 10, 50
"""Two people can write a shorter passage without one copying the other."""
_MOST_SOURCES = 8
"""Of one run. Posts from a template share their runs with thousands of others."""
_LONGEST_QUOTING = 300
"""In runs. Longer text without a stop is no sentence that quotes another."""
_BETWEEN_SENTENCES = re.compile(r"\n|(?<=[.!?…؟۔।])\s+|(?<=[.!?…][\"'”“»«)])\s+|(?<=[。！？])")


class Match(NamedTuple):
    trace: TraceRow
    has_more: bool
    """The sentence has words of its own beside the forgotten ones."""


Matches = Mapping[str, Sequence[Match]]


def sentences_in(text: str) -> list[str]:
    """A rough cut, which needs no language and is the same for every copy."""
    return _BETWEEN_SENTENCES.split(text)


def is_telling(text: str) -> bool:
    words = words_of(text)
    return len(words) >= _TELLING_WORDS and len("".join(words).encode()) >= _TELLING_BYTES


def is_cut_off(sentence: str) -> bool:
    return sentence.rstrip(" ])").endswith(("…", "..."))


def _runs(sentence: str, step: int = 1) -> list[int]:
    """A teaser may be cut within its last word, so that word does not count."""
    words = words_of(unicodedata.normalize("NFKC", sentence).replace("\xad", ""))
    if len(words) > RUN and is_cut_off(sentence):
        words.pop()
    if len(words) < _FEWEST_WORDS:
        return []
    starts = range(0, max(len(words) - RUN, 0) + 1, step)
    return [short_hash(digest(" ".join(words[start : start + RUN]))) for start in starts]


def _sentence_hash(runs: Collection[int]) -> int:
    return short_hash(digest(str(sorted(set(runs)))))


def is_of_a_page(entry: BanRow | TraceRow) -> bool:
    """A URL was forgotten, and not what someone wrote. Other pages may well have its sentences."""
    return entry.kind in (None, BanKind.PREFIX)


def ban_number(target: str) -> int:
    return short_hash(digest(target))


def leave_traces(
    store: Store, ban: BanRow, written: Mapping[str, float], fingerprints: Iterable[int] = ()
) -> bool:
    """`written` has sentences, each with its date. Return whether any trace is new."""
    number, kind = ban_number(ban.target), ban.kind and str(ban.kind)
    groups = [[TraceRow(each, 0, number, host=ban.host, kind=kind)] for each in set(fingerprints)]
    # Of two spellings of one sentence, the earlier is written last and stays.
    for text in sorted(written, key=written.__getitem__, reverse=True):
        if runs := set(_runs(text)):
            facts = len(runs), is_telling(text), written[text], ban.host, kind
            sentence = _sentence_hash(runs)
            groups.append([TraceRow(run, sentence, number, *facts) for run in runs])
    wheres = [{name: getattr(own[0], name) for name in TraceRow.KEY} for own in groups]
    found = store.select_each(TraceRow, ["written"], wheres, "", 1) if wheres else []
    pairs = zip(groups, found, strict=True)
    new = [row for own, old in pairs if not old or own[0].written < old[0][0] for row in own]
    store.put(new)
    return bool(new)


def forgotten_in(store: Store, texts: Iterable[str]) -> Matches:
    """The sentences of these texts that match forgotten ones."""
    sentences = {sentence for text in set(texts) for sentence in sentences_in(text)}
    # Every fifth run is enough to find the few forgotten sentences that are worth comparing.
    probes = {sentence: _runs(sentence, step=RUN) for sentence in sentences}
    sources = defaultdict[int, list[TraceRow]](list)
    for trace in some_of_each(store, TraceRow, "words", chain(*probes.values()), _MOST_SOURCES):
        sources[trace.words].append(trace)
    found, supposed = defaultdict[str, list[Match]](list), dict[str, Where]()
    for sentence, own in probes.items():
        if any(lists := [sources[run][:_MOST_SOURCES] for run in own]):
            runs = _runs(sentence)
            found[sentence] += (Match(trace, has_more=True) for trace in _within(runs, lists))
            if all(lists):
                supposed[sentence] = {"words": list(set(runs)), "sentence": _around(runs, lists)}
    for sentence, where in supposed.items():
        traces = store.find(TraceRow, where)
        shared = Counter((trace.sentence, trace.ban) for trace in traces)
        whole = {
            (t.sentence, t.ban): t
            for t in traces
            if shared[t.sentence, t.ban] == len(where["words"])
        }
        found[sentence] += (Match(trace, has_more=False) for trace in whole.values())
    return {sentence: own for sentence, own in found.items() if own}


def _within(runs: Sequence[int], sources: Sequence[Sequence[TraceRow]]) -> Iterable[TraceRow]:
    """The shorter forgotten sentences that it has. `sources` are those of every fifth run."""
    by_size = defaultdict[int, list[TraceRow]](list)
    seen = Counter(trace.sentence for trace in chain(*sources))
    unread = sum(len(own) == _MOST_SOURCES for own in sources)
    for trace in chain(*sources):
        if seen[trace.sentence] + unread >= trace.runs // RUN and len(runs) <= _LONGEST_QUOTING:
            by_size[trace.runs].append(trace)
    found: dict[tuple[int, int], TraceRow] = {}
    for size in (size for size in by_size if size < len(runs)):
        parts = {_sentence_hash(runs[at : at + size]) for at in range(len(runs) - size + 1)}
        found |= {(t.sentence, t.ban): t for t in by_size[size] if t.sentence in parts}
    return found.values()


def _around(runs: Sequence[int], sources: Sequence[Sequence[TraceRow]]) -> list[int]:
    """The forgotten sentences that it may be, or be a part of."""
    complete = [own for own in sources if len(own) < _MOST_SOURCES] or sources[:1]
    in_all = set.intersection(*({trace.sentence for trace in own} for own in complete))
    return list({*in_all, _sentence_hash(runs)})
