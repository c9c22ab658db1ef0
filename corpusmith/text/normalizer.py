"""Clean text without changing its meaning or spelling."""

import re
import unicodedata
from typing import TYPE_CHECKING, Protocol, Self

import regex

if TYPE_CHECKING:
    from scrapy.settings import BaseSettings

# A terminal's colour codes, controls, soft hyphens, and invisible marks that no script needs. The
# joiners U+200C and U+200D are spelling in Persian and Indic scripts, and stay.
_INVISIBLE = re.compile(
    "\x1b\\[[0-9;]{0,30}[mK]|"
    "[\0-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\xad\u202a-\u202e\u2060\u2066-\u2069\ufeff]"
)
# A zero-width space parts words in these scripts. Elsewhere it only offers a line break.
_IDLE_BREAK = re.compile("(?<![\u0e00-\u109f\u1780-\u17ff])\u200b")
# UTF-8 read as a one-byte encoding always has two non-ASCII characters in a row, or a lost space.
_MAYBE_MOJIBAKE = re.compile("[\x80-\u2122](?:[\x80-\u2122]|(?<=[\x80-\x9f])|(?<=[ÃÂ]) )")
# Such as “AMANHÃ”, whose last two characters happen to be the UTF-8 of Ô.
_WORD_IN_CAPITALS = re.compile("[A-ZÇ]{2}[ÃÂ](?:[”»’…–—](?![A-Z])| )")
_EMOJI = regex.compile(
    r"[#*0-9]\ufe0f?\u20e3|(?:\p{Emoji_Presentation}|\p{Extended_Pictographic}\ufe0f)"
    r"(?:[\ufe0f\U000e0020-\U000e007f]|\u200d\p{Extended_Pictographic})*"
)
_STRAIGHT_QUOTES = str.maketrans(dict.fromkeys("“”„‟«»", '"') | dict.fromkeys("‘’‚‛‹›", "'"))


class Normalizer(Protocol):
    """What `CORPUS_NORMALIZER` names."""

    def normalize(self, text: str) -> str:
        """Return a cleaned paragraph."""


class DefaultNormalizer:
    """Mends encodings and evens out spaces and invisible characters."""

    def __init__(self, straighten_quotes: bool = False, remove_emoji: bool = False) -> None:
        self.straighten_quotes = straighten_quotes
        self.remove_emoji = remove_emoji

    @classmethod
    def from_settings(cls, settings: "BaseSettings") -> Self:
        return cls(
            settings.getbool("CORPUS_STRAIGHTEN_QUOTES"), settings.getbool("CORPUS_REMOVE_EMOJI")
        )

    def normalize(self, text: str) -> str:
        # ftfy.fix_text and NFKC both rewrite clean text: they turn 10⁶ into 106, for one.
        suspect = not text.isascii() and _MAYBE_MOJIBAKE.search(text)
        if suspect and _MAYBE_MOJIBAKE.search(_WORD_IN_CAPITALS.sub("", text)):
            import ftfy  # It is slow to load, and few texts need it.

            text = ftfy.fix_encoding(text)
        if not text.isprintable():
            text = _IDLE_BREAK.sub("", _INVISIBLE.sub("", text))
        if self.straighten_quotes:
            text = text.translate(_STRAIGHT_QUOTES)
        if self.remove_emoji:
            text = _EMOJI.sub(" ", text)
        return " ".join(unicodedata.normalize("NFC", text).split())
