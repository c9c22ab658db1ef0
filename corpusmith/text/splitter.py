"""Split a paragraph into sentences, in linear time and without altering it."""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Protocol, Self

from corpusmith.text.conventions import conventions_of

if TYPE_CHECKING:
    from scrapy.settings import BaseSettings

_CLOSERS = "\"'”“’‘»«›‹)\\]"
_SMILEYS = r"(?: ?(?:[:;]-?[)(DP]+(?!\w)|[\u2600-\u27bf\U0001f300-\U0001faff\ufe0f\u200d]+))*+"
_BOUNDARY = re.compile(
    rf"""(?P<marks>[.!?…‽؟۔।॥።፧։။។៕།\u037e]++)
         (?P<closers>(?:[{_CLOSERS}]|\ [»›](?=\s|$))*+)(?:\[\d{{1,3}}\])*+
         {_SMILEYS.replace(" ", "[ ]")}(?P<gap>\s*+)
       | (?P<wide>[。！？｡]++|．(?![0-9０-９]))(?P<shut>[」』”’）》】)\]]*+)\s*+
       | (?<=[ ])(?P<smiley>[:;]-?[)(D]++)[ ]++""",
    re.VERBOSE,
)
_MARK = re.compile("[.!?…‽؟۔।॥።፧։။។៕།\u037e。！？｡．:;]")
_UNAMBIGUOUS = frozenset("؟۔।॥።፧։။។៕།\u037e")
_WORD_BEFORE = re.compile(r"[^\s(\[\"“„«»‘/]*$")
_WORD_AFTER = re.compile(r"[-–—\s\"'“„«»‘‚‹›(\[¿¡*]{0,6}(\w[\w'’]{0,30})?")
_NO_WORD_TO_COME = re.compile(r"[^\w\s]{1,3}$|[»!?]\W")
_DOTTED = re.compile(r"(?:[^\W\d]{1,2}\.)+[^\W\d]{1,2}")
_ORDINAL = re.compile(r"(?:\d{1,3}\.?[-–/.])*\d{1,3}|[IVX][IVXivx]{0,4}")
_LIST_NUMBER = re.compile(r"\d{1,2}(?:\.\d{1,2})*|[a-zA-Z]|[IVX]{1,4}")
_VOWELLESS = re.compile(r"[b-df-hj-np-tv-xz]{2,4}")
# One letter with its marks is an initial or a title in Arabic and Indic scripts.
_SYLLABLE = re.compile("[\u0621-\u064a]|[\u0904-\u0939](?:\u094d.)?[\u093e-\u094c]?(?<!है)")
_IDEOGRAPH = re.compile("[\u3040-\u9fff]")
_QUOTING_PARTICLES = ("と", "って", "の", "を", "が", "は", "など", "に")
_BEFORE_ANYTHING = frozenset(["bspw", "bzw", "cf", "feat", "inkl", "sog", "vgl", "vs", "zb"])
_REACH = 40


class Splitter(Protocol):
    def split(self, text: str) -> list[str]:
        """Return the sentences of one paragraph."""


class RuleSplitter:
    """Judges each terminator by the word before it and the word after it."""

    def __init__(self, languages: Sequence[str] = ()) -> None:
        self.conventions = conventions_of(languages)
        self._greek = "ell" in languages

    @classmethod
    def from_settings(cls, settings: "BaseSettings") -> Self:
        return cls(settings.getlist("CORPUS_LANGUAGE"))

    def split(self, text: str) -> list[str]:
        # Unicode normalisation turns the Greek question mark into a semicolon.
        probe = text.replace(";", "\u037e") if self._greek else text
        sentences, start = [], 0
        for match in _candidates(probe):
            if match.end() < len(text) and self._ends_sentence(probe, start, match):
                sentences.append(text[start : match.end()].strip())
                start = match.end()
        sentences.append(text[start:].strip())
        return [sentence for sentence in sentences if sentence]

    def _ends_sentence(self, text: str, start: int, match: re.Match[str]) -> bool:
        at, end = match.span()
        if text[end] in ",;:，、" or _NO_WORD_TO_COME.match(text, end):
            return False
        if match["smiley"]:
            return text[end].isupper() and at - start > _REACH / 2
        if match["wide"]:
            quoted = match["shut"] and text.startswith(_QUOTING_PARTICLES, end)
            return not quoted and not _is_open(text, start, end, "「」")
        marks = match["marks"]
        if marks[-1] in _UNAMBIGUOUS:
            return not (match["closers"] and marks[-1] == "؟")
        if not match["gap"]:
            return marks[-1] in "!?" and bool(_IDEOGRAPH.match(text, end))
        before = _WORD_BEFORE.search(text[max(start, at - _REACH) : at].rpartition(" ")[2])
        after = _WORD_AFTER.match(text, end)
        word, following = before[0] if before else "", (after and after[1]) or ""
        lower = following[:1].islower()
        if lower and (_is_open(text, start, end, "()") or match["closers"].endswith(")")):
            return marks == "." and text[start] == "("
        if marks == ".":
            if at - len(word) == start and _LIST_NUMBER.fullmatch(word):
                return False
            return self._stop_ends_sentence(word, following, informal=text[0].islower())
        if marks[-1] in ".…" and marks[0] not in "!?":
            return not lower and not match["closers"].startswith((")", "]"))
        return not (lower and (match["closers"] or text[end] in "-–—"))

    def _stop_ends_sentence(self, word: str, following: str, informal: bool) -> bool:
        known, key = self.conventions, word.lower()
        key = re.split("['’]", key)[-1] if key[1:2] in ("'", "’") else key
        capital, lower = following[:1].isupper(), following[:1].islower()
        starts = capital and following.lower() in known.starters
        if key in known.leading and not (len(word) > 1 and word.isupper() and "." not in word):
            # It may be an ordinary word after all, as in "He lives on Main St. The house is red."
            return starts and len(following) > 1 and key not in _BEFORE_ANYTHING and "." not in key
        if key in known.numbering and following[:1].isdigit():
            return False
        if key in known.trailing:
            return starts if known.ordinals or "." in key else capital
        if (len(key) == 1 and key.isalpha() and key.upper() != key) or (
            _DOTTED.fullmatch(key) and key.upper() != key
        ):
            return starts and len(following) > 1
        if _ORDINAL.fullmatch(word):
            if known.ordinals:
                return starts
            return capital or (informal and lower) or not (lower or following[:1].isdigit())
        if lower and not informal:
            return not (_VOWELLESS.fullmatch(key) or key.isdecimal())
        return not _SYLLABLE.fullmatch(key)


def _candidates(text: str) -> Iterator[re.Match[str]]:
    """As `_BOUNDARY.finditer`, but a search for one class of characters is much faster."""
    at = 0
    while mark := _MARK.search(text, at):
        match = _BOUNDARY.match(text, mark.start())
        at = (match or mark).end()
        if match:
            yield match


def _is_open(text: str, start: int, end: int, pair: str) -> bool:
    """Whether a bracket opened shortly before `end` closes shortly after it."""
    opener, closer = pair[0], pair[1]
    start = max(start, end - 3 * _REACH)
    opened = text.rfind(opener, start, end) > text.rfind(closer, start, end)
    return opened and text.find(closer, end, end + 3 * _REACH) >= 0
