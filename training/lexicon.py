"""Make the lexicon's tables from word lists."""

import json
import sys
import unicodedata
from collections import Counter
from dataclasses import dataclass
from functools import cache

import numpy as np
import regex
import wordfreq.chinese
from numpy.typing import NDArray
from word_lists import Lists, WordList, script_of

from corpusmith.language.bundled import tokens as flags
from corpusmith.language.bundled.array_cache import Arrays
from corpusmith.language.bundled.lexicon import (
    SPELLING_BUCKETS,
    Entry,
    Levels,
    level_of,
    spelling_buckets,
)
from corpusmith.language.bundled.tokens import Codes, Tokens, spans
from corpusmith.language.bundled.world import world_model

CODE_POINTS = 0x32400
RAREST_TRIGRAM = 1e-5
# A rarer fourgram is left out, or a long list would fill every bucket.
RAREST_FOURGRAM = 1e-5
COMMON_LEVEL = 11
RAREST_LETTER = 1e-5
# How many words a language keeps: of a short list from a Bible, and of all its lists.
FEW_WORDS = 2800
MANY_WORDS = 18_000
# A big language needs its rarer words, or they would count for the small ones that share them.
MOST_WORDS = {"eng": 40_000, "deu": 60_000, "ara": 60_000, "gsw": 24_000} | dict.fromkeys(
    ("fas", "fra", "hin", "ind", "ita", "msa", "nld", "rus", "spa", "tur"), 32_000
)
HABITS = 8

_LETTER = regex.compile(r"(?![\u02b9-\u02bf\ua78b\ua78c\ufe00-\ufe0f])[\p{L}\p{M}]")
_ALONE = regex.compile(
    r"(?=\p{L})[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
)
_SILENT = regex.compile("[\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u0640\u064b-\u0652\u0670\u200d]")
# Letters that keyboards and word lists swap freely.
_SAME = str.maketrans("İςşţёيىك", "iσșțеییک")


@cache
def alphabet() -> Codes:
    entries = np.zeros(CODE_POINTS, np.uint32)
    for code, character in enumerate(map(chr, range(CODE_POINTS))):
        if _SILENT.match(character):
            entries[code] = flags.SILENT
        elif _LETTER.match(character):
            # Chinese is one language in both its forms of writing.
            plain = wordfreq.chinese.simplify_chinese(character) if code > 0x3000 else character
            entries[code] = ord(plain.translate(_SAME).lower().translate(_SAME)[0])
            entries[code] |= flags.CAPITAL if character.isupper() else 0
            entries[code] |= flags.ALONE if _ALONE.match(character) else 0
        elif character in "0123456789_@#=\\":
            entries[code] = flags.CODE
    return entries


@dataclass
class Column:
    entry: Entry
    keys: Codes
    levels: Levels
    spelling: Levels
    habits: list[float]
    words: list[str]
    frequencies: NDArray[np.float64]
    """Of `words`, which include those that the column leaves out."""


def _mixed(lists: list[WordList]) -> tuple[dict[str, float], list[str]]:
    """Average the lists. Each script of a language has a whole share of its own."""
    scripts = [script_of(" ".join(list(found.frequencies)[:200])) for found in lists]
    weights = Counter[str]()
    mixed = Counter[str]()
    for found, script in zip(lists, scripts, strict=True):
        weights[script] += found.weight
    for found, script in zip(lists, scripts, strict=True):
        share = found.weight / weights[script]
        for word, frequency in found.frequencies.items():
            mixed[word] += frequency * share
    return mixed, sorted(weights)


def _is_whole(found: WordList) -> bool:
    """Unilex's usual lists are cut short to save room. Their rare words are the Bible's names."""
    return found.source != "Unilex" or len(found.frequencies) > 4000


def column_of(tag: str, lists: list[WordList]) -> Column:
    mixed, scripts = _mixed(lists)
    words = [unicodedata.normalize("NFC", word) for word in mixed]
    given = np.array(list(mixed.values()))
    tokens = Tokens.of(words, alphabet())
    # A word with an apostrophe, or in a script without spaces, is several tokens.
    each = given[tokens.rows] / max(1, given[tokens.rows].sum() / given.sum())
    keys, first, which = np.unique(tokens.keys, return_index=True, return_inverse=True)
    frequencies = np.bincount(which, each)
    most = sum(len(found.frequencies) if _is_whole(found) else FEW_WORDS for found in lists)
    most = MOST_WORDS.get(tag, min(most, MANY_WORDS * len(scripts)))
    kept = np.sort(np.argsort(-frequencies, kind="stable")[:most])
    levels = level_of(frequencies[kept])

    # The words that a lexicon lacks are spelt like its rare ones, so the common ones count less.
    places = spans(tokens.starts[first], tokens.lengths[first])
    weights = np.repeat(frequencies**0.5, tokens.lengths[first])
    weights *= len(scripts) / weights.sum()
    trigrams, fourgrams, letters = spelling_buckets(tokens, places)
    spelling = level_of(np.bincount(trigrams, weights, SPELLING_BUCKETS), RAREST_TRIGRAM)
    for buckets, rarest, least in (
        (fourgrams, RAREST_FOURGRAM, RAREST_FOURGRAM),
        (letters, RAREST_LETTER, 20 * RAREST_LETTER),
    ):
        shares = np.bincount(buckets, weights, SPELLING_BUCKETS)
        spelling += level_of(shares * (shares > least), rarest)

    shares = frequencies[kept] / len(scripts)
    counted = sum(found.tokens for found in lists)
    habits = [
        shares.sum(),
        shares @ levels / 10,
        shares[levels >= COMMON_LEVEL].sum(),
        weights @ spelling[trigrams] / weights.sum() / 10,
        weights @ spelling[fourgrams] / weights.sum() / 10,
        np.log(counted / len(scripts)) / 5 - 2.5,
        np.log1p(sum(found.tokens for found in lists if found.is_modern) / 1000) / 4,
        np.log(len(kept) / len(scripts)) / 2 - 4,
    ]
    sources = sorted({found.source for found in lists})
    entry = Entry(tag, scripts, len(kept), counted, sources)
    return Column(entry, keys[kept], levels, spelling, habits, words, given)


def empty_column(tag: str) -> Column:
    """For a language that only py3langid knows."""
    spelling = np.zeros(SPELLING_BUCKETS, np.uint8)
    entry = Entry(tag, [], 0, 0, [])
    return Column(entry, np.uint32([]), np.uint8([]), spelling, [0] * HABITS, [], np.zeros(0))


def columns_of(lists: Lists) -> dict[str, Column]:
    print(f"Counting the words of {len(lists)} languages", file=sys.stderr)
    return {tag: column_of(tag, found) for tag, found in lists.items()}


def _prior(entry: Entry) -> float:
    """The ranker learns from about as many examples of each language, and the web is not so."""
    is_common = "wordfreq" in entry.sources or entry.tag in ("hrv", "srp", "gsw")
    return np.log(2 if is_common else 1.5 if entry.tag == "bos" else 1)


def packed(columns: dict[str, Column]) -> Arrays:
    """The languages come first, and then the varieties."""
    theirs = world_model().languages
    tags = sorted(columns.keys() | set(theirs), key=lambda tag: ("-" in tag, tag))
    ordered = [columns.get(tag) or empty_column(tag) for tag in tags]
    for column in ordered:
        if column.entry.tag in theirs and "py3langid" not in column.entry.sources:
            column.entry.sources.append("py3langid")
    keys = np.concatenate([column.keys for column in ordered])
    levels = np.concatenate([column.levels for column in ordered])
    sizes = [len(column.keys) for column in ordered]
    numbers = np.repeat(np.arange(len(ordered), dtype="<u2"), sizes)
    order = np.lexsort((numbers, -levels.astype(int), keys))
    gaps = np.diff(keys[order] + 1, prepend=0).astype("<u4")
    entries = json.dumps([column.entry for column in ordered]).encode()
    return {
        "gaps": gaps.view(np.uint8).reshape(-1, 4).T.copy(),
        "columns": numbers[order].view(np.uint8).reshape(-1, 2).T.copy(),
        "levels": levels[order],
        "alphabet": np.diff(alphabet(), prepend=np.uint32(0)),
        "spelling": np.stack([column.spelling for column in ordered]),
        "habits": np.array([column.habits for column in ordered], np.float32),
        "priors": np.array([_prior(column.entry) for column in ordered], np.float32),
        "py3langid": np.array([tags.index(code) for code in theirs]),
        "entries": np.frombuffer(entries, np.uint8),
    }
