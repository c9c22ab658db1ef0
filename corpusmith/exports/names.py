"""Find members' names in a text. A name that is also a word counts only where it names someone."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, compress, pairwise
from typing import NamedTuple

import regex

from corpusmith.exports.name_kinds import SHORTEST, TOKEN, NameKind, kinds_of

Key = tuple[str, ...]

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
_NUMBER_APART = re.compile(r"[^\W\d] \d")
_MENTIONS = ("@", "@ ", "/u/")
_CAPITAL_NEXT = regex.compile(r" \p{Lu}")
_NOUNS_HAVE_CAPITALS = {"deu", "gsw", "bar", "ltz", "nds", "ksh", "pfl", "swg", "pdc"}
_NAMES_KEEP_THEIR_FORM = {*_NOUNS_HAVE_CAPITALS, "eng", "fra", "spa", "ita", "por", "cat", "nld"}
_SHORTEST_DECLINED_ALONE = 6
_LONGEST_ENDING = 6


class Name(NamedTuple):
    """A member's name, and what replaces it."""

    pseudonym: str
    spelling: str
    kind: NameKind


def key_of(name: str) -> Key:
    """So otter_1 is also found as Otter1, and in a URL as otter-1."""
    return tuple(map(_folded, TOKEN.findall(name)))


@lru_cache(100_000)
def _folded(token: str) -> str:
    """Müller is also written Mueller and Muller."""
    return _LATIN_ACCENT.sub("", unicodedata.normalize("NFD", token.casefold()))


def _spellings(name: Name) -> Iterator[Name]:
    """Anna Meier is also written as AnnaMeier, and the other way round."""
    tokens = TOKEN.findall(name.spelling)
    if len(tokens) > 1 and "".join(tokens).isalpha():
        yield name._replace(spelling="".join(tokens))
    apart = _CAPITAL_WITHIN.sub(" ", name.spelling)
    if apart != name.spelling:
        yield Name(name.pseudonym, apart, max(name.kind, NameKind.PERSONAL))


class Names:
    """Some members' names, by their words."""

    def __init__(self, names: Iterable[Name]) -> None:
        """Of two names with one key, the first counts."""
        self._names: dict[Key, Name] = {}
        self._sizes = defaultdict[str, set[int]](set)
        self._declinable = defaultdict[Key, list[tuple[Key, Name]]](list)
        names = list(names)
        for name in filter(_may_be_declined, names):
            key = key_of(name.spelling)
            self._declinable[_initials(key[:2])].append((key, name))
        for name in chain(names, *map(_spellings, names)):
            if key := key_of(name.spelling):
                self._names.setdefault(key, name)
                self._sizes[key[0]].add(len(key))
        self.first_words = {*self._sizes, *(f"{word}s" for word in self._sizes)}
        self.first_initials = {initials[0] for initials in self._declinable if initials}

    def at(self, words: Sequence[str], start: int) -> Iterator[tuple[int, Name]]:
        """The names that begin at this word, each with its number of words."""
        first = words[start]
        if first in self.first_words:
            for size in sorted(self._sizes.get(first, ()) or [1], reverse=True):
                *head, last = words[start : start + size]
                if name := self._names.get((*head, last)):
                    yield len(head) + 1, name
                elif last.endswith("s"):
                    name = self._names.get((*head, last[:-1]))
                    if name and name.kind < NameKind.WORD:
                        yield len(head) + 1, name

    def declined_at(self, words: Sequence[str], start: int) -> Iterator[tuple[int, Name]]:
        """The same for names with other endings, as in "Janou Novákovou"."""
        for size in (2, 1):
            for key, name in self._declinable.get(_initials(words[start : start + size]), ()):
                written = words[start : start + len(key)]
                if len(written) == len(key) and all(map(_is_a_form_of, written, key)):
                    yield len(key), name


def _may_be_declined(name: Name) -> bool:
    is_long = len(key_of(name.spelling)) == 2 or len(name.spelling) >= _SHORTEST_DECLINED_ALONE
    return is_long and name.spelling.istitle() and name.kind < NameKind.UNCOMMON


def _initials(words: Sequence[str]) -> Key:
    return tuple(word[:2] for word in words)


def _is_a_form_of(written: str, word: str) -> bool:
    """Its last letters may give way to an ending: Eva becomes Evou, and Korhonen Korhoselle."""
    stem = word[: max(len(word) - 3, min(len(word) - 1, 3))]
    return written.startswith(stem) and len(written) - len(stem) <= _LONGEST_ENDING


class Setting(NamedTuple):
    """Where a text stands."""

    names: Sequence[Names]
    """The nearest first: those of its thread, of its site, and of the other sites."""
    writers: Collection[str]
    """The pseudonyms in its thread."""
    languages: Collection[str]


def _possible_starts(written: Sequence[str], words: Sequence[str], setting: Setting) -> list[int]:
    """The places of the few words with which some name may begin."""
    firsts = set[str]().union(*(names.first_words.intersection(words) for names in setting.names))
    if not _NAMES_KEEP_THEIR_FORM.issuperset(setting.languages):
        capitalized = {_folded(token) for token in written if token[0].isupper()}
        for names in setting.names:
            firsts.update(word for word in capitalized if word[:2] in names.first_initials)
    return list(compress(range(len(words)), map(firsts.__contains__, words)))


def replaced(text: str, setting: Setting, is_url: bool = False) -> str:
    """The text with a pseudonym for each member's name in it."""
    written = TOKEN.findall(text)
    words = list(map(_folded, written))
    starts = _possible_starts(written, words, setting)
    if not starts:
        return text
    tokens = list(TOKEN.finditer(text))
    parts = []
    done = 0
    for number in starts:
        token = tokens[number]
        candidates = _candidates(tokens, words, number, setting) if token.start() >= done else ()
        for size, name, is_declined in candidates:
            of_the_name = tokens[number : number + size]
            start, end = _with_ornaments(name, text, token.start(), of_the_name[-1].end())
            gaps = (text[before.end() : after.start()] for before, after in pairwise(of_the_name))
            if is_url:
                is_name = _is_in_a_path(name, text[:start])
            else:
                is_name = is_declined or _means_the_member(name, text, start, end, setting)
            if is_name and all(map(_WITHIN_A_NAME.fullmatch, gaps)):
                parts += [text[done:start], name.pseudonym]
                done = end
                break
    return "".join([*parts, text[done:]])


def _candidates(
    tokens: Sequence[regex.Match[str]], words: Sequence[str], start: int, setting: Setting
) -> list[tuple[int, Name, bool]]:
    """Each name that may begin there with its number of words, and whether it is declined."""
    candidates = [(*pair, False) for names in setting.names for pair in names.at(words, start)]
    if tokens[start][0][0].isupper() and not _NAMES_KEEP_THEIR_FORM.issuperset(setting.languages):
        for size, name in (
            match for names in setting.names for match in names.declined_at(words, start)
        ):
            # A single word may be another member's name, or a plain word, outside her threads.
            is_sure = size > 1 or name.pseudonym in setting.writers
            if is_sure and tokens[start + size - 1][0][0].isupper():
                candidates.append((size, name, True))
    return sorted(candidates, key=lambda candidate: -candidate[0])


def _with_ornaments(name: Name, text: str, start: int, end: int) -> tuple[int, int]:
    """The stars of ★Luna★ belong to the name."""
    before, letters, after = name.spelling.partition(text[start:end])
    is_whole = letters and text.endswith(before, 0, start) and text.startswith(after, end)
    return (start - len(before), end + len(after)) if is_whole else (start, end)


def _is_in_a_path(name: Name, before: str) -> bool:
    is_long = name.kind is NameKind.PERSONAL and " " in name.spelling
    return name.kind is NameKind.UNIQUE or is_long or bool(_OF_A_PROFILE.search(before[-20:]))


def _means_the_member(name: Name, text: str, start: int, end: int, setting: Setting) -> bool:
    """Whether the words at that place do."""
    written = text[start:end]
    before = text[max(start - 30, 0) : start]
    after = text[end : end + 30]
    if _is_unmistakable(name, written) or before.endswith(_MENTIONS):
        return True
    spelling = regex.sub(r"^\W+|\W+$", "", name.spelling)
    is_a_writer = name.pseudonym in setting.writers
    spellings = [name.spelling, spelling, spelling.title()]
    if is_a_writer:
        spellings.append(f"{spelling}s")
    is_as_spelt = written in spellings
    if _is_addressed(before, after):
        is_the_name = name.kind <= NameKind.PERSONAL and key_of(written) == key_of(spelling)
        return is_as_spelt or is_the_name
    if is_as_spelt and name.kind is not NameKind.TERM and _is_in_a_byline(text, start):
        return True
    return _stands_out(name, written, before, after, setting, is_as_spelt)


def _is_unmistakable(name: Name, written: str) -> bool:
    # A member may be called windows10, and "Windows 10" is still the thing.
    is_a_product = _NUMBER_APART.search(written) and name.spelling.isalnum()
    is_ornate = written == name.spelling and regex.search(r"\p{So}", written)
    return bool((name.kind is NameKind.UNIQUE and not is_a_product) or is_ornate)


def _is_addressed(before: str, after: str) -> bool:
    is_a_label = before[-1:] in ("", "\n") and after[:1] in ("", "\n", ":")
    return bool(is_a_label or _BEFORE_A_NAME.search(before) or _AFTER_A_NAME.match(after))


def _stands_out(
    name: Name, written: str, before: str, after: str, setting: Setting, is_as_spelt: bool
) -> bool:
    """Whether its capitals and the words around it show that it is a name in running text."""
    is_a_writer = name.pseudonym in setting.writers
    capitals_tell = _NOUNS_HAVE_CAPITALS.isdisjoint(setting.languages)
    if name.kind is NameKind.PERSONAL and " " in written:
        return is_as_spelt or written.isupper()
    is_someone_else = capitals_tell and _AFTER_ANOTHER_NAME.search(before)
    if is_someone_else or _AFTER_AN_INDEFINITE_ARTICLE.search(before):
        return False
    if name.kind is NameKind.PERSONAL:
        # Two of three signs must agree. Some dialects put an article before a name.
        signs = not written.islower(), not _AFTER_AN_ARTICLE.search(before), is_a_writer
        return is_as_spelt and sum(signs) >= 2
    has_its_capital = is_a_writer and written[0].isupper()
    return has_its_capital and _capital_tells(name.kind, before, after, capitals_tell)


def _capital_tells(kind: NameKind, before: str, after: str, nouns_are_small: bool) -> bool:
    """Whether a capital shows that a word is the name of someone who writes in the thread."""
    if kind is NameKind.WORD and nouns_are_small:
        return bool(_AMID_SMALL_WORDS.search(before)) and not _CAPITAL_NEXT.match(after)
    return kind is NameKind.UNCOMMON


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
        if len(tokens := TOKEN.findall(name.spelling)) > 1
        for part in tokens
        if part.isalpha() and len(part) >= SHORTEST
    ]
    kinds = kinds_of([part for part, _ in parts], languages) if parts else []
    for (part, pseudonym), kind in zip(parts, kinds, strict=True):
        if kind < NameKind.WORD:
            yield Name(pseudonym, part, NameKind.PERSONAL)
