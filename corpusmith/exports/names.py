"""Find members' names in a text. A name that is also a word counts only where it names someone."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from enum import IntEnum
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import regex

from corpusmith.language.bundled.lexicon import lexicon
from corpusmith.language.bundled.tokens import Tokens

Key = tuple[str, ...]

_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_TOKEN = regex.compile(rf"{_UNSPACED}|[[\p{{L}}\p{{M}}]--{_UNSPACED}]+|\p{{N}}+", regex.V1)
_WITHIN_A_NAME = re.compile(r"[^\w\n,;:!?]{0,3}|_+|%20")
_BEFORE_A_NAME = re.compile(
    r"\b(?:h[iy]|hoi|hallo|hello|hey|dear|liebe?[irs]?|sali|sal[uü]t?|ciao|hola|tschau|thanks|"
    r"thank you|danke?|merci|gracias|grazie|gr[uü]e?(?:ss|ß|z)[eil]*(?: vo[mn]?(?: de)?)?|lg|"
    r"regards|cheers|zitat von|quote from|(?:posted|written) by|geschrieben von)[ ,]*\Z"
    r"|(?:\A|\n)(?:by|von) \Z",
    re.I,
)
_AFTER_A_NAME = re.compile(
    r" (?:wrote|writes|said|schrieb|schreibt|hat geschrieben|a écrit|escribió|ha scritto|schreef"
    r"|h[äae]tt? g(?:schrie?be|s[eä]it)|schrii?bt)\b"
)
_AFTER_AN_ARTICLE = re.compile(
    r"\b(?:the|an?|de[rnms]|die|das|eine?[mnrs]?|e[ns]?|les?|la|el) \Z", re.I
)
# As in "einem Marantz" and "Mycroft Holmes", where a thing or someone else is meant.
_AFTER_AN_INDEFINITE_ARTICLE = re.compile(r"\b(?:eine?[mnrs]?|un[ea]?) \Z", re.I)
_AFTER_ANOTHER_NAME = regex.compile(r"\p{Ll},? \p{Lu}\p{Ll}{3,} \Z")
_TIME_OR_YEAR = re.compile(r"\b(?:\d\d?:\d\d|(?:19|20)\d\d)\b")
_LONGEST_BYLINE = 120
_LATIN_ACCENT = re.compile("[\u0300-\u036f]|(?<=[aou])e")
_CAPITAL_WITHIN = regex.compile(r"(?<=\p{Ll})(?=\p{Lu}\p{Ll})")
_OF_A_PROFILE = re.compile(
    r"(?:\b(?:u|user|author|member|profile|people|blog)s?[/=:]|[~@])\Z", re.I
)
_AMID_SMALL_WORDS = regex.compile(r"\b\p{Ll}+,? \Z")
_CAPITAL_NEXT = regex.compile(r" \p{Lu}")
_NOUNS_HAVE_CAPITALS = {"deu", "gsw", "bar", "ltz", "nds", "ksh", "pfl", "swg", "pdc"}
_SHORTEST = 3
# In levels of the lexicon, each of which doubles a word's frequency.
_UNCOMMON, _COMMON, _LEAD_OF_A_WORD = 3, 5, 4
_LANGUAGES_THAT_SHARE_NAMES = 5


class Kind(IntEnum):
    """How a name is told from other text."""

    UNIQUE = 0
    """Such as otter_1: wherever it stands."""
    PERSONAL = 1
    """Such as Rose or Old Sailor: where it has its capitals."""
    UNCOMMON = 2
    """Such as Urs, which may be a word or a local name: also in its member's own threads."""
    WORD = 3
    """Such as Winter: only where someone is addressed or quoted."""


class Name(NamedTuple):
    pseudonym: str
    spelling: str
    kind: Kind


def key_of(name: str) -> Key:
    """So otter_1 is also found as Otter1, and in a URL as otter-1."""
    return tuple(map(_folded, _TOKEN.findall(name)))


@lru_cache(100_000)
def _folded(token: str) -> str:
    """Müller is also written Mueller and Muller."""
    return _LATIN_ACCENT.sub("", unicodedata.normalize("NFD", token.casefold()))


def _spellings(name: Name) -> Iterator[Name]:
    """Anna Meier is also written as AnnaMeier, and the other way round."""
    tokens = _TOKEN.findall(name.spelling)
    if len(tokens) > 1 and "".join(tokens).isalpha():
        yield name._replace(spelling="".join(tokens))
    if (apart := _CAPITAL_WITHIN.sub(" ", name.spelling)) != name.spelling:
        yield Name(name.pseudonym, apart, max(name.kind, Kind.PERSONAL))


def kinds_of(names: Sequence[str], languages: Collection[str]) -> list[Kind]:
    """A word is far commoner in one language than in others, and a first name is not."""
    known = lexicon()
    tokens = Tokens.of(names, known.alphabet)
    ids = known.find(tokens.keys)
    columns = [known.columns[tag] for tag in {"eng", *languages} if tag in known.columns]
    here = known.highest(ids, columns).astype(int)
    abroad = np.sort([known.highest(ids, [column]) for column in known.big_columns], axis=0)
    is_local = here - abroad[-_LANGUAGES_THAT_SHARE_NAMES] >= _LEAD_OF_A_WORD
    classes = here == 0, is_local & (here >= _UNCOMMON), is_local & (here >= _COMMON)
    counts = (tokens.per_sentence(each).tolist() for each in classes)
    return list(map(_kind, names, *counts))


def _kind(name: str, rare_words: float, local_words: float, ordinary_words: float) -> Kind:
    key, letters = _TOKEN.findall(name), sum(map(str.isalpha, name))
    is_unspaced = len(key) > 1 and bool(regex.match(_UNSPACED, name))
    if not letters or len("".join(key)) < _SHORTEST:
        return Kind.WORD
    if rare_words or is_unspaced or any(map(str.isdigit, key)) or "_" in name.strip("_"):
        return Kind.UNIQUE
    if len(key) > 1 and not ordinary_words:
        return Kind.UNIQUE
    if len(key) > 1:
        return Kind.WORD if name.islower() else Kind.PERSONAL
    return Kind.WORD if ordinary_words else Kind.UNCOMMON if local_words else Kind.PERSONAL


class Names:
    def __init__(self, names: Iterable[Name]) -> None:
        """Of two names with one key, the first counts."""
        self._names: dict[Key, Name] = {}
        self._sizes = defaultdict[str, set[int]](set)
        own = list(names)
        for name in [*own, *(other for each in own for other in _spellings(each))]:
            if key := key_of(name.spelling):
                self._names.setdefault(key, name)
                self._sizes[key[0]].add(len(key))

    def at(self, words: Sequence[str], start: int) -> Iterator[tuple[int, Name]]:
        """The names that begin at this word, each with its number of words."""
        if (first := words[start]) in self._sizes or first.removesuffix("s") in self._sizes:
            for size in sorted(self._sizes.get(first, ()) or [1], reverse=True):
                *head, last = words[start : start + size]
                if name := self._names.get((*head, last)):
                    yield len(head) + 1, name
                elif (name := self._names.get((*head, last[:-1]))) and last.endswith("s"):
                    yield from [(len(head) + 1, name)] if name.kind < Kind.WORD else ()


class Setting(NamedTuple):
    """Where a text stands."""

    names: Sequence[Names]
    """The nearest first: those of its thread, of its site, and of the other sites."""
    writers: Collection[str]
    """The pseudonyms in its thread."""
    languages: Collection[str]


def replaced(text: str, setting: Setting, is_url: bool = False) -> str:
    tokens = list(_TOKEN.finditer(text))
    words, parts, done = [_folded(token[0]) for token in tokens], [], 0
    for number, token in enumerate(tokens):
        found = [pair for names in setting.names for pair in names.at(words, number)]
        for size, name in sorted(found, key=lambda pair: -pair[0]) if token.start() >= done else ():
            own = tokens[number : number + size]
            start, end = _with_ornaments(name, text, token.start(), own[-1].end())
            gaps = (text[a.end() : b.start()] for a, b in pairwise(own))
            is_name = (
                _is_in_a_path(name, text[:start])
                if is_url
                else _names(name, text, start, end, setting)
            )
            if is_name and all(map(_WITHIN_A_NAME.fullmatch, gaps)):
                parts += [text[done:start], name.pseudonym]
                done = end
                break
    return "".join([*parts, text[done:]])


def _with_ornaments(name: Name, text: str, start: int, end: int) -> tuple[int, int]:
    """The stars of ★Luna★ belong to the name."""
    before, found, after = name.spelling.partition(text[start:end])
    is_whole = found and text.endswith(before, 0, start) and text.startswith(after, end)
    return (start - len(before), end + len(after)) if is_whole else (start, end)


def _is_in_a_path(name: Name, before: str) -> bool:
    is_long = name.kind is Kind.PERSONAL and " " in name.spelling
    return name.kind is Kind.UNIQUE or is_long or bool(_OF_A_PROFILE.search(before[-20:]))


def _names(name: Name, text: str, start: int, end: int, setting: Setting) -> bool:
    """Whether the words at that place mean the member."""
    written, before, after = text[start:end], text[max(start - 30, 0) : start], text[end : end + 30]
    if name.kind is Kind.UNIQUE or before.endswith(("@", "@ ", "/u/")):
        return True
    if written == name.spelling and regex.search(r"\p{So}", written):
        return True
    spelling = regex.sub(r"^\W+|\W+$", "", name.spelling)
    is_a_writer = name.pseudonym in setting.writers
    spellings = [name.spelling, spelling, spelling.title(), *[f"{spelling}s"] * is_a_writer]
    is_as_spelt = written in spellings
    is_a_label = before[-1:] in ("", "\n") and after[:1] in ("", "\n", ":")
    is_addressed = is_a_label or _BEFORE_A_NAME.search(before) or _AFTER_A_NAME.match(after)
    is_the_name = name.kind is Kind.PERSONAL and key_of(written) == key_of(spelling)
    if is_addressed and (is_as_spelt or is_the_name):
        return True
    if is_as_spelt and _is_in_a_byline(text, start):
        return True
    capitals_tell = _NOUNS_HAVE_CAPITALS.isdisjoint(setting.languages)
    if name.kind is Kind.PERSONAL and " " in written:
        return is_as_spelt or written.isupper()
    if _AFTER_AN_INDEFINITE_ARTICLE.search(before) or (
        capitals_tell and _AFTER_ANOTHER_NAME.search(before)
    ):
        return False
    if name.kind is Kind.PERSONAL:
        # Two of three signs must agree. Some dialects put an article before a name.
        signs = not written.islower(), not _AFTER_AN_ARTICLE.search(before), is_a_writer
        return is_as_spelt and sum(signs) >= 2
    is_amid_small_words = _AMID_SMALL_WORDS.search(before) and not _CAPITAL_NEXT.match(after)
    stands_out = (capitals_tell and is_amid_small_words) or name.kind is Kind.UNCOMMON
    return bool(is_a_writer and written[0].isupper() and stands_out)


def _is_in_a_byline(text: str, place: int) -> bool:
    """A short line with a date, which does not end as a sentence does."""
    before = text[max(place - _LONGEST_BYLINE, 0) : place].rpartition("\n")[2]
    line = before + text[place : place + _LONGEST_BYLINE].partition("\n")[0]
    is_short = len(line) < _LONGEST_BYLINE
    return is_short and not line.endswith((".", "!", "?")) and bool(_TIME_OR_YEAR.search(line))


def short_forms(names: Iterable[Name], languages: Collection[str]) -> Iterator[Name]:
    """People call Anna Meier just Anna, and chrigu_77 Chrigu."""
    parts = [
        (part.title(), name.pseudonym)
        for name in names
        if len(tokens := _TOKEN.findall(name.spelling)) > 1
        for part in tokens
        if part.isalpha() and len(part) >= _SHORTEST
    ]
    kinds = kinds_of([part for part, _ in parts], languages) if parts else []
    for (part, pseudonym), kind in zip(parts, kinds, strict=True):
        if kind < Kind.WORD:
            yield Name(pseudonym, part, Kind.PERSONAL)
