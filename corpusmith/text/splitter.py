"""Split a paragraph into sentences, in linear time and without altering it."""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Protocol, Self

from corpusmith.text import typed_ends
from corpusmith.text.conventions import conventions_of
from corpusmith.text.quotations import is_reported

if TYPE_CHECKING:
    from scrapy.settings import BaseSettings

_CLOSERS = "\"'”“’‘»«›‹)\\]"
# The second of two Tibetan shads is written after the space, but closes the text before it.
_SHADS = "[།༎](?:[ ]?[།༎])*+"
_PICTURES = rf"(?:[ ]?(?:{typed_ends.SMILEY}|[{typed_ends.EMOJI}]++))"
_BOUNDARY = re.compile(
    rf"""(?:(?P<marks>(?:{_SHADS}|[.!?…‽؟۔।॥።፧։။។៕\u037e])++)|(?P<stand_in>{typed_ends.STAND_IN}))
         (?P<closers>(?:[{_CLOSERS}]|\ [»›](?=\s|$))*+)(?:\ ?[\u200e\u200f])*+(?:\[\d{{1,3}}\])*+
         {_PICTURES}*+(?P<gap>\s*+)
       | (?P<wide>[。！？｡]++|．(?![0-9０-９]))(?P<shut>[」』”’）》】)\]]*+)\s*+
       | (?P<pictures>{_PICTURES}++)\s*+""",
    re.VERBOSE,
)
_MARK = re.compile(f"[.!?…‽؟۔।॥።፧։။។៕།༎\u037e。！？｡．:;|፡=^<{typed_ends.EMOJI}]")
_THAI = re.compile("[\u0e01-\u0e2e]")
_UNAMBIGUOUS = frozenset("؟۔।॥።፧։။។៕།༎\u037e")
_WORD_BEFORE = re.compile(r"[^\s(\[\"“„«»‘/]*$")
_WORD_AFTER = re.compile(r"[-–—\s\"'“„«»‘‚‹›(\[¿¡*]{0,6}(\w[\w'’]{0,30})?")
_NO_WORD_TO_COME = re.compile(r"[^\w\s]{1,3}$|[»!?]\W")
_DOTTED = re.compile(r"(?:[^\W\d]{1,2}\.)+[^\W\d]{1,2}")
_ORDINAL = re.compile(r"(?:\d{1,3}\.?[-–/.])*\d{1,3}|[IVX][IVXivx]{0,4}")
_LIST_NUMBER = re.compile(r"\d{1,2}(?:\.\d{1,2})*|[a-zA-Z]|[IVX]{1,4}")
_CONSONANT = "[b-df-hj-np-tv-xzčďđłľňřśşšťžбвгґджзклмнпрстфхцчшщβγδζθκλμξπρστφχψ]"
_VOWELLESS = re.compile(f"{_CONSONANT}{{2,5}}")
_CLIPPED = re.compile(rf"[^\W\d]{{1,3}}{_CONSONANT}")
_YEAR = re.compile(r"(?:1[5-9]|20)\d\d")
# One letter with its marks is an initial or a title in Arabic and Indic scripts.
_SYLLABLE = re.compile("[\u0621-\u064a]|[\u0904-\u0939](?:\u094d.)?[\u093e-\u094c]?(?<!है)")
_CASELESS_INITIALS = re.compile(r"(?:[\u0900-\u0dff]{1,3}\.)+[\u0900-\u0dff]{1,3}")
_IDEOGRAPH = re.compile("[\u3040-\u9fff]")
_QUOTING_PARTICLES = ("と", "って", "の", "を", "が", "は", "など", "に")
_BEFORE_ANYTHING = frozenset(["bspw", "bzw", "cf", "feat", "inkl", "sog", "vgl", "vs", "zb"])
# These have no vowel, but are written without a stop of their own.
_UNITS = frozenset(["cm", "mg", "ml", "kw", "kwh", "mph", "pm", "tv", "pc", "pdf", "html", "hmm"])
# In characters: how far it looks for a word, and for the rest of a sentence.
_REACH = 40
_LONG_REACH = 200


class Splitter(Protocol):
    """What `CORPUS_SPLITTER` names."""

    def split(self, text: str) -> list[str]:
        """Return the sentences of one paragraph."""


class RuleSplitter:
    """Judges each terminator by the word before it and the word after it."""

    def __init__(self, languages: Sequence[str] = ()) -> None:
        self.conventions = conventions_of(languages)
        self._greek = any(language.startswith("ell") for language in languages)

    @classmethod
    def from_settings(cls, settings: "BaseSettings") -> Self:
        return cls(settings.getlist("CORPUS_LANGUAGE"))

    def split(self, text: str) -> list[str]:
        # Unicode normalisation turns the Greek question mark into a semicolon.
        probe = text.replace(";", "\u037e") if self._greek else text
        sentences = []
        start = 0
        for match in _candidates(probe):
            if match.end() < len(text) and self._ends_sentence(probe, start, match):
                sentences.append(text[start : match.end()].strip())
                start = match.end()
        sentences.append(text[start:].strip())
        if not text.isascii() and _THAI.search(text):
            sentences = [
                part for sentence in sentences for part in typed_ends.thai_sentences(sentence)
            ]
        return [sentence for sentence in sentences if sentence]

    def _ends_sentence(self, text: str, start: int, match: re.Match[str]) -> bool:
        """Whether these marks end the sentence that began at `start`."""
        at, end = match.span()
        if text[end] in ",;:，、" or _NO_WORD_TO_COME.match(text, end):
            return False
        so_far = text[max(start, at - _LONG_REACH) : at]
        after = _WORD_AFTER.match(text, end)
        following = (after and after[1]) or ""
        if match["pictures"]:
            known = self.conventions
            return typed_ends.emoji_ends_sentence(
                so_far, match["pictures"], following, known.starters, known.noun_capitals
            )
        if match["wide"]:
            return _wide_stop_ends_sentence(start, match)
        if match["closers"] and _ends_only_a_quotation(so_far, match):
            return False
        return self._marks_end_sentence(start, match, so_far, following)

    def _marks_end_sentence(
        self, start: int, match: re.Match[str], so_far: str, following: str
    ) -> bool:
        text = match.string
        marks = match["marks"]
        end = match.end()
        if match["stand_in"]:
            return _stand_in_ends_sentence(so_far, match["stand_in"], following)
        if marks[-1] in _UNAMBIGUOUS:
            return not (match["closers"] and marks[-1] == "؟")
        if not match["gap"]:
            return self._tight_stop_ends_sentence(so_far, match, text[end : end + 2 * _REACH])
        goes_on_small = following[:1].islower()
        if goes_on_small and _is_in_brackets(start, match):
            return marks == "." and text[start] == "("
        if marks == ".":
            return self._full_stop_ends_sentence(start, match, so_far, following)
        return _other_marks_end_sentence(match, goes_on_small)

    def _full_stop_ends_sentence(
        self, start: int, match: re.Match[str], so_far: str, following: str
    ) -> bool:
        before = _WORD_BEFORE.search(so_far[-_REACH:].rpartition(" ")[2])
        word = before[0] if before else ""
        if match.start() - len(word) == start and _LIST_NUMBER.fullmatch(word):
            return False
        return self._stop_ends_sentence(word, following, informal=match.string[0].islower())

    def _tight_stop_ends_sentence(self, before: str, match: re.Match[str], after: str) -> bool:
        """No space follows the marks."""
        marks = match["marks"]
        if marks[-1] in "!?" and _IDEOGRAPH.match(after):
            return True
        if match["closers"] or not (words := typed_ends.words_around_tight_stop(before, after)):
            return False
        word, following = words
        if marks != ".":
            return following[0].isupper() or marks[-1] in "!?"
        may_end = self._is_a_starter(following) or _are_plain_words(word, following)
        return may_end and self._stop_ends_sentence(word, following, informal=False)

    def _is_a_starter(self, word: str) -> bool:
        """Whether it has a capital, and often begins a sentence."""
        return word[:1].isupper() and word.lower() in self.conventions.starters

    def _stop_ends_sentence(self, word: str, following: str, informal: bool) -> bool:
        """`word` stands before the full stop. In `informal` text, a sentence may begin small."""
        key = word.lower()
        key = re.split("['’]", key)[-1] if key[1:2] in ("'", "’") else key
        ends = self._after_an_abbreviation(word, key, following)
        if ends is not None:
            return ends
        if _is_an_initial(key):
            return self._is_a_starter(following) and len(following) > 1
        if _ORDINAL.fullmatch(word):
            return self._after_an_ordinal(following, informal)
        return self._after_a_word(word, key, following, informal)

    def _after_an_abbreviation(self, word: str, key: str, following: str) -> bool | None:
        """None if no list of the language has the word."""
        known = self.conventions
        if key in known.leading and not _is_an_acronym(word):
            # It may be an ordinary word after all, as in "He lives on Main St. The house is red."
            may_be_a_word = key not in _BEFORE_ANYTHING and "." not in key
            return may_be_a_word and self._is_a_starter(following) and len(following) > 1
        if key in known.numbering and following[:1].isdigit():
            return False
        return self._after_a_trailing_one(key, following) if key in known.trailing else None

    def _after_a_trailing_one(self, key: str, following: str) -> bool:
        """Such as "etc.", which often ends its sentence."""
        needs_a_starter = self.conventions.ordinals or "." in key
        return self._is_a_starter(following) if needs_a_starter else following[:1].isupper()

    def _after_an_ordinal(self, following: str, informal: bool) -> bool:
        if self.conventions.ordinals:
            return self._is_a_starter(following)
        return informal if following[:1].islower() else not following[:1].isdigit()

    def _after_a_word(self, word: str, key: str, following: str, informal: bool) -> bool:
        if key.isdecimal() and following[:1].islower() and not informal:
            return False
        may_be_abbreviated = not (word.isupper() or self._is_a_starter(following))
        if may_be_abbreviated and self._looks_abbreviated(key, following, informal):
            return False
        return not (_SYLLABLE.fullmatch(key) or _CASELESS_INITIALS.fullmatch(key))

    def _looks_abbreviated(self, key: str, following: str, informal: bool) -> bool:
        """An abbreviation that no list has shows by its shape and by what comes next."""
        if following[:1].islower() and informal:
            return False
        if _VOWELLESS.fullmatch(key):
            return not following[:1].isupper() or key not in _UNITS
        is_number = following[:1].isdigit() and not _YEAR.fullmatch(following)
        goes_on = is_number or following[:1].islower()
        return goes_on and not self.conventions.is_complete and bool(_CLIPPED.fullmatch(key))


def _wide_stop_ends_sentence(start: int, match: re.Match[str]) -> bool:
    """Of Chinese or Japanese."""
    text = match.string
    end = match.end()
    is_quoted = match["shut"] and text.startswith(_QUOTING_PARTICLES, end)
    return not is_quoted and not _is_open(text, start, end, "「」")


def _ends_only_a_quotation(so_far: str, match: re.Match[str]) -> bool:
    """In a script without capitals, only the words after it show that."""
    after = match.string[match.end() : match.end() + _LONG_REACH]
    is_caseless = after[0].isalpha() and after[0].upper() == after[0].lower()
    is_quoted = is_caseless and bool(match["closers"].strip(")]"))
    return is_quoted and is_reported(so_far, after, match["marks"] or match["stand_in"])


def _stand_in_ends_sentence(so_far: str, mark: str, following: str) -> bool:
    """Bars also part the items of a menu, and a colon may be just that."""
    item = so_far.rpartition("|")[2].strip()
    is_menu = mark[0] == "|" and not typed_ends.is_sentence_long(item)
    return not (following[:1].islower() or (is_menu and so_far.endswith(" ")))


def _other_marks_end_sentence(match: re.Match[str], goes_on_small: bool) -> bool:
    """An ellipsis, or marks for a question or an exclamation."""
    marks = match["marks"]
    closers = match["closers"]
    if marks[-1] in ".…" and marks[0] not in "!?":
        return not goes_on_small and not closers.startswith((")", "]"))
    return not (goes_on_small and (closers or match.string[match.end()] in "-–—"))


def _is_in_brackets(start: int, match: re.Match[str]) -> bool:
    return match["closers"].endswith(")") or _is_open(match.string, start, match.end(), "()")


def _are_plain_words(word: str, following: str) -> bool:
    return word.isalpha() and min(len(word), len(following)) >= 3 and not following.islower()


def _is_an_acronym(word: str) -> bool:
    return len(word) > 1 and word.isupper() and "." not in word


def _is_an_initial(key: str) -> bool:
    """One letter, or a few with stops between them, in a script that has capitals."""
    is_short = (len(key) == 1 and key.isalpha()) or _DOTTED.fullmatch(key)
    return bool(is_short) and key.upper() != key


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
    opener = pair[0]
    closer = pair[1]
    start = max(start, end - 3 * _REACH)
    opened = text.rfind(opener, start, end) > text.rfind(closer, start, end)
    return opened and text.find(closer, end, end + 3 * _REACH) >= 0
