"""What a search compares: words without their case, and the signs between them."""

import unicodedata
from functools import lru_cache

import regex

from corpusmith.text.words import EMOTICON

UNSPACED = r"[[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー]&&\p{L}]"
# Unicode calls the apostrophes U+02BB and U+02BC letters.
_IN_A_WORD = r"[[\p{L}\p{N}\p{M}\xad\u200c\u200d]--[\u02bb\u02bc]]"
_DIRECTION_MARKS = r"\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069"
# Ethiopic has a mark of its own for the space, and Khmer an invisible one.
_SIGN = rf"[^\s\p{{So}}\u1361\u200b{_DIRECTION_MARKS}{_IN_A_WORD}]"


def token_pattern(in_words: str = "") -> regex.Pattern[str]:
    """`in_words` are further characters that count as a part of a word."""
    letters = rf"[[{_IN_A_WORD}{in_words}]--{UNSPACED}]+"
    word = rf"{letters}(?:[{_DIRECTION_MARKS}]+{letters})*"
    tokens = [EMOTICON, rf"{UNSPACED}\p{{M}}*", word, r"\p{So}[\p{M}\p{Sk}\u200d]*", _SIGN]
    return regex.compile("|".join(tokens), regex.V1)


TOKEN = token_pattern()
_IS_SIGN = regex.compile(_SIGN, regex.V1).fullmatch
_IS_EMOTICON = regex.compile(EMOTICON).fullmatch
# Hebrew and Arabic vowel marks are optional, and the rest changes only a word's looks.
_IGNORED = regex.compile(
    r"[[\u0591-\u05c7\u0610-\u061a\u064b-\u065f\u0670]&&\p{M}]|[\u0640\xad\u200c\u200d\ufe0f]"
    rf"|[{_DIRECTION_MARKS}]|(?<=i)\u0307|(?<=.)\p{{Emoji_Modifier}}",
    regex.V1,
)
_SIGNS_ALIKE = ("'’‘‚‛`´′ʼʻ׳", '"“”„‟«»‹›″״', "-‐‑‒–—−־")
ALIKE = {sign: group[0] for group in _SIGNS_ALIKE for sign in group}
# Ligatures, Arabic letters in their joined shapes, and letters of full or half width.
_TYPOGRAPHIC = regex.compile(r"[[\ufb00-\ufdcf\ufe70-\uffef]&&[\p{L}\p{N}]]+", regex.V1)
_TURKISH = regex.compile("[ıİğĞ]")
_AS_THEIR_LIKES = str.maketrans(ALIKE)


@lru_cache(100_000)
def form_of(token: str) -> str:
    """Accents count, since they tell dialects apart. The shape of an apostrophe does not."""
    if _IS_EMOTICON(token):
        return token
    if _TURKISH.search(token):
        token = token.replace("I", "ı")
    form = ALIKE.get(token) or plain(token.lower()).replace("ς", "σ") or "-"
    return f"{form[:-1]}ς" if form.endswith("σ") else form  # Greek ends a word with that shape.


def comparable(text: str) -> str:
    """A whole text with its signs and letters as their forms have them, but for case."""
    return text.replace("`", "'") if text.isascii() else plain(text).translate(_AS_THEIR_LIKES)


def plain(text: str) -> str:
    text = _TYPOGRAPHIC.sub(lambda letters: unicodedata.normalize("NFKC", letters[0]), text)
    return unicodedata.normalize("NFC", _IGNORED.sub("", text))


def is_word(form: str) -> bool:
    return len(form) > 1 or not _IS_SIGN(form)


def forms_of(text: str) -> list[str]:
    """In scripts without spaces, each character is one."""
    return list(map(form_of, TOKEN.findall(text)))


def words_in(text: str) -> list[str]:
    return list(filter(is_word, forms_of(text)))
