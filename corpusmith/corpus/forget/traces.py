"""Know a forgotten text again, in whole or in part, without keeping it.

The store keeps a hash of each run of five words. A sentence matches a forgotten one if all its runs
are in that, as in a teaser or a trimmed quotation, or if it has all runs of that.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache
from itertools import chain
from typing import NamedTuple

from corpusmith.encoding.hashing import digest, short_hash
from corpusmith.stores.base import Store, some_of_each
from corpusmith.stores.rows import BanKind, BanRow, TraceRow
from corpusmith.text.words import words_of

RUN = 5
_FEWEST_WORDS = 3
"""Anyone may write "Thanks!" again."""
# Two people can write a shorter passage without one copying the other.
_TELLING_WORDS = 10
_TELLING_BYTES = 50
_MOST_SOURCES = 8
"""Of one run. Posts from a template share their runs with thousands of others."""
_LONGEST_QUOTING = 300
"""In runs. Longer text without a stop is no sentence that quotes another."""
_BETWEEN_SENTENCES = re.compile(r"\n|(?<=[.!?…؟۔।])\s+|(?<=[.!?…][\"'”“»«)])\s+|(?<=[。！？])")


class Match(NamedTuple):
    """A forgotten sentence that another one has, or is a part of."""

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
    number = ban_number(ban.target)
    kind = ban.kind and str(ban.kind)
    groups = [
        [TraceRow(fingerprint, 0, number, host=ban.host, kind=kind)]
        for fingerprint in set(fingerprints)
    ]
    # Of two spellings of one sentence, the earlier is written last and stays.
    for text in sorted(written, key=written.__getitem__, reverse=True):
        if runs := set(_runs(text)):
            facts = len(runs), is_telling(text), written[text], ban.host, kind
            sentence = _sentence_hash(runs)
            groups.append([TraceRow(run, sentence, number, *facts) for run in runs])
    new = _new_or_earlier(store, groups)
    store.put(new)
    return bool(new)


def _new_or_earlier(store: Store, groups: Sequence[list[TraceRow]]) -> list[TraceRow]:
    """Each group is of one sentence, so its first row speaks for it."""
    wheres = [{name: getattr(rows[0], name) for name in TraceRow.KEY} for rows in groups]
    stored = store.select_each(TraceRow, ["written"], wheres, "", 1)
    pairs = zip(groups, stored, strict=True)
    return [row for rows, old in pairs if not old or rows[0].written < old[0][0] for row in rows]


def forgotten_in(store: Store, texts: Iterable[str]) -> Matches:
    """The sentences of these texts that match forgotten ones."""
    sentences = set(chain.from_iterable(map(sentences_in, set(texts))))
    # Every fifth run is enough to find the few forgotten sentences that are worth comparing.
    probes = {sentence: _runs(sentence, step=RUN) for sentence in sentences}
    by_run = defaultdict[int, list[TraceRow]](list)
    for trace in some_of_each(store, TraceRow, "words", chain(*probes.values()), _MOST_SOURCES):
        by_run[trace.words].append(trace)
    matches = {}
    for sentence, runs in probes.items():
        sources = [by_run[run][:_MOST_SOURCES] for run in runs]
        if any(sources) and (forgotten := _matches_of(store, _runs(sentence), sources)):
            matches[sentence] = forgotten
    return matches


def _matches_of(store: Store, runs: list[int], sources: list[list[TraceRow]]) -> list[Match]:
    """`sources` are those of every fifth run."""
    matches = [Match(trace, has_more=True) for trace in _within(runs, sources)]
    if all(sources):
        distinct = list(set(runs))
        traces = store.find(TraceRow, {"words": distinct, "sentence": _around(runs, sources)})
        shared = Counter(map(_origin, traces))
        whole = {
            _origin(trace): trace for trace in traces if shared[_origin(trace)] == len(distinct)
        }
        matches += (Match(trace, has_more=False) for trace in whole.values())
    return matches


def _origin(trace: TraceRow) -> tuple[int, int]:
    return trace.sentence, trace.ban


def _within(runs: Sequence[int], sources: Sequence[Sequence[TraceRow]]) -> Iterable[TraceRow]:
    """The shorter forgotten sentences that it has."""
    if len(runs) > _LONGEST_QUOTING:
        return ()
    seen = Counter(trace.sentence for trace in chain(*sources))
    unread = sum(len(traces) == _MOST_SOURCES for traces in sources)

    @cache
    def parts_of(size: int) -> set[int]:
        return {_sentence_hash(runs[at : at + size]) for at in range(len(runs) - size + 1)}

    shorter = (trace for trace in chain(*sources) if trace.runs < len(runs))
    likely = (trace for trace in shorter if seen[trace.sentence] + unread >= trace.runs // RUN)
    return {
        _origin(trace): trace for trace in likely if trace.sentence in parts_of(trace.runs)
    }.values()


def _around(runs: Sequence[int], sources: Sequence[Sequence[TraceRow]]) -> list[int]:
    """The forgotten sentences that it may be, or be a part of."""
    complete = [source for source in sources if len(source) < _MOST_SOURCES] or sources[:1]
    in_all = set.intersection(*({trace.sentence for trace in traces} for traces in complete))
    return list({*in_all, _sentence_hash(runs)})
