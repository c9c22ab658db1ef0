"""How well a name stands out from ordinary words, and whether it is a person's at all."""

import re
from collections.abc import Collection, Sequence
from enum import IntEnum
from functools import lru_cache

import numpy as np
import regex

from corpusmith.extraction.documents.date_words import months_of, plain, weekdays_of
from corpusmith.language.bundled.lexicon import lexicon
from corpusmith.language.bundled.tokens import Tokens
from corpusmith.language.codes import bcp47

_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
TOKEN = regex.compile(rf"{_UNSPACED}|[[\p{{L}}\p{{M}}]--{_UNSPACED}]+|\p{{N}}+", regex.V1)
SHORTEST = 3
# In levels of the lexicon, each of which doubles a word's frequency.
_UNCOMMON = 3
_COMMON = 5
_LEAD_OF_A_WORD = 4
_LANGUAGES_THAT_SHARE_NAMES = 5
_LANGUAGES_THAT_KNOW_A_NAME = 15
_ROLE = re.compile(
    r"admin(?:istra(?:tor|teur|dor))?|mod(?:erator)?|webmaster|root|system|support|staff|team|bot"
    r"|editor|redaktion|guest|gast|invité|user|anonym(?:e|ous)?|unknown|test(?:er)?",
    re.I,
)
_OF_A_PUBLICATION = re.compile(
    r"^(?:the|der|die|das|les?|la|el|il) |\b(?:news|times|daily|weekly|post|press|media|radio|tv"
    r"|online|blog|magazine?|journal|gazette|herald|tribune|review|team|staff|redaktion)\b"
    r"|(?:zeitung|anzeiger|blatt|nachrichten)\b",
    re.I,
)


class NameKind(IntEnum):
    """How a name is told from other text."""

    UNIQUE = 0
    """Such as otter_1: wherever it stands."""
    PERSONAL = 1
    """Such as Rose or Old Sailor: where it has its capitals."""
    UNCOMMON = 2
    """Such as Urs, which may be a word or a local name: also in its member's own threads."""
    WORD = 3
    """Such as Winter: where someone is addressed or quoted, or where a capital sets it apart."""
    TERM = 4
    """Such as June or admin, where a capital says nothing: only where someone is addressed."""


def kinds_of(names: Sequence[str], languages: Collection[str]) -> list[NameKind]:
    """A word is far commoner in one language than in others, and a first name is not."""
    tokens, here, abroad = _levels(names, {"eng", *languages})
    is_local = here - abroad[-_LANGUAGES_THAT_SHARE_NAMES] >= _LEAD_OF_A_WORD
    classes = here == 0, is_local & (here >= _UNCOMMON), is_local & (here >= _COMMON)
    counts = (tokens.per_sentence(words).tolist() for words in classes)
    calendar = set[str]().union(*map(_calendar_words, {"eng", *languages}))
    return [
        NameKind.TERM if plain(name) in calendar or _ROLE.fullmatch(name) else _kind(name, *sums)
        for name, *sums in zip(names, *counts, strict=True)
    ]


def is_a_publication(name: str, host: str) -> bool:
    """Whether an author is the site itself. A blog that bears a person's name is not."""
    words = re.findall(r"\w+", plain(name))
    labels = host.replace("-", "").split(".")[:-1]
    if not any(label in words or "".join(words[-2:]) in label for label in labels):
        return False
    _, in_english, abroad = _levels([name], {"eng"})
    are_plain_words = (in_english > 0) & (abroad[-_LANGUAGES_THAT_KNOW_A_NAME] == 0)
    return bool(_OF_A_PUBLICATION.search(name) or (len(words) > 1 and are_plain_words.all()))


def _levels(
    names: Sequence[str], languages: Collection[str]
) -> tuple[Tokens, np.ndarray, np.ndarray]:
    """Their words, with each one's highest level in these languages, and all big ones in order."""
    known = lexicon()
    tokens = Tokens.of(names, known.alphabet)
    levels = known.table(known.find(tokens.keys))
    columns = [known.columns[tag] for tag in languages if tag in known.columns]
    here = levels[:, columns].max(axis=1)
    abroad = np.sort(levels[:, known.big_columns].T, axis=0)
    return tokens, here.astype(int), abroad


@lru_cache(maxsize=200)
def _calendar_words(language: str) -> set[str]:
    """Without their short forms, such as Jan, which are mostly names in running text."""
    words = {*months_of(bcp47(language)), *weekdays_of(bcp47(language))}
    return {word for word in words if not any(other.startswith(word) for other in words - {word})}


def _kind(name: str, rare_words: float, local_words: float, ordinary_words: float) -> NameKind:
    key = TOKEN.findall(name)
    if not any(map(str.isalpha, name)) or len("".join(key)) < SHORTEST:
        return NameKind.WORD
    if rare_words or any(map(str.isdigit, key)) or "_" in name.strip("_"):
        return NameKind.UNIQUE
    if len(key) == 1:
        return _kind_of_one_word(bool(local_words), bool(ordinary_words))
    if regex.match(_UNSPACED, name) or not ordinary_words:
        return NameKind.UNIQUE
    return NameKind.WORD if name.islower() else NameKind.PERSONAL


def _kind_of_one_word(is_local: bool, is_ordinary: bool) -> NameKind:
    if is_ordinary:
        return NameKind.WORD
    return NameKind.UNCOMMON if is_local else NameKind.PERSONAL
