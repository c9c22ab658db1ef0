"""The sentence filter: a table of named rules, each of which finds one kind of fault."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, Protocol, Self

import regex

from corpusmith.config.patterns import Pattern
from corpusmith.errors import CorpusError, suggest
from corpusmith.text.garbling import is_garbled
from corpusmith.text.typed_ends import ends_with_stand_in

if TYPE_CHECKING:
    from scrapy.settings import BaseSettings

_NOT_LETTERS = regex.compile(r"[^\p{L}\p{M}]+")
_ASCII_NOT_LETTERS = bytes(code for code in range(128) if not chr(code).isalpha())
# Han and kana, then the scripts of Thai, Lao, Tibetan, Burmese and Khmer.
_IDEOGRAPHS = re.compile("[\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff]")
_UNSPACED = re.compile("[\u0e00-\u109f\u1780-\u17ff]")
_BEYOND_SPACES = re.compile("[\u0e00-\u17ff\u3040-\ufaff\U00020000-\U0003ffff]")
_ADDRESS = re.compile(
    r"://|\bwww\.\w|(?<=\w)@[\w-]{1,63}\.\w|(?<=\w)\.(?:com|org|net|info|[a-z]{2})/\w"
)
# What Cloudflare and Joomla show in place of an address until a script has run.
_HIDDEN_ADDRESS = re.compile(r"\[email\sprotected\]|e-?mail.{0,40}spambots", re.I)
_CODE_MARK = re.compile(r"[][{}<&=|_$]")
_MARKUP = r"[{}]|</?[a-zA-Z][^<>]{0,80}>|\[/?(?:url|img|quote|b|i|code)\b[^]]{0,80}\]|&#?\w{2,7};"
_LEFTOVER_MARKUP = re.compile(_MARKUP)
_CODE = re.compile(
    rf"{_MARKUP}|[=!]==?\s.{{0,80}}[;)]$|\w\(\)|\w\([^()]{{0,80}}\);$|\)\s?=>"
    r"|&&|\|\||\w=[\"']|\$\(|\w_\w+(?: ?=|\()"
    r"|^(?:\S+ ){0,3}\S+ = \S+;$"  # A declaration, such as "long delta = 0;".
)
_SEPARATOR = re.compile(r"[|•]|\s[·»›>/]\s")
_LONG_RUN = re.compile(r"([^\d\s!?.])\1{9}")
_MARKUP_RULES = ("heading", "code")
_CUTS = ("[…]", "[...]")
_FINAL_MARKS = tuple(".!?…。！？؟۔।॥።։\"'”“»«)")


class SentenceFilter(Protocol):
    """What `CORPUS_SENTENCE_FILTER` names."""

    def fault(self, sentence: str) -> str | None:
        """Name the reason to drop this sentence, if there is one."""


@dataclass(slots=True)
class SentenceShape:
    """What the rules need to know about a sentence, measured once."""

    text: str
    tokens: list[str]
    letters: int
    words: float

    @classmethod
    def of(cls, text: str) -> Self:
        if ends_with_stand_in(text):
            text = f"{text.rstrip('|:፡ ')}."
        tokens = text.split()
        letters = text.encode(errors="replace").translate(None, _ASCII_NOT_LETTERS)
        if letters.isascii():
            return cls(text, tokens, len(letters), len(tokens))
        rest = letters.decode()
        rest = rest if rest.isalpha() else _NOT_LETTERS.sub("", rest)
        return cls(text, tokens, len(rest), count_words(text))


def count_words(text: str) -> float:
    """Count words, estimating them in scripts that are written without spaces."""
    words = text.count(" ") + 1.0
    if not text.isascii() and _BEYOND_SPACES.search(text):
        words += len(_IDEOGRAPHS.findall(text)) / 2 + len(_UNSPACED.findall(text)) / 5
        words += text.count("፡")
    return words


def _is_short(shape: SentenceShape, limit: float) -> bool:
    # Long words and a final stop are evidence of a sentence too, as in "Kommen Sie herein."
    return shape.words + shape.letters / 25 + shape.text.endswith(_FINAL_MARKS) / 2 < limit


def _is_menu(shape: SentenceShape, limit: float) -> bool:
    if shape.text.endswith(_FINAL_MARKS):
        return shape.text.count("|") >= limit
    return "|" in shape.text[:-1] or len(_SEPARATOR.findall(shape.text)) >= limit


def _is_title(shape: SentenceShape, limit: float) -> bool:
    if shape.text.endswith(_FINAL_MARKS):
        return False
    words = [token for token in shape.tokens if token[0].isalpha() and len(token) > 1]
    return sum(word[0].isupper() for word in words) > limit * len(words)


def _has_address(shape: SentenceShape, limit: float) -> bool:
    text = shape.text
    if "protected]" in text or "Spambots" in text or "spambots" in text:
        return bool(_HIDDEN_ADDRESS.search(text))
    return ("/" in text or "@" in text or "www." in text) and bool(_ADDRESS.search(text))


def _has_code(shape: SentenceShape, limit: float) -> bool:
    text = shape.text
    if not (_CODE_MARK.search(text) or "()" in text or ");" in text):
        return False
    # Chinese and Japanese prose names functions and options in the middle of its sentences.
    is_prose = len(_IDEOGRAPHS.findall(text)) > max(len(text) / 8, 5) and text[-1] not in ";{}"
    return bool((_LEFTOVER_MARKUP if is_prose else _CODE).search(text))


def _repeats(shape: SentenceShape, limit: float) -> bool:
    tokens = shape.tokens
    if len(tokens) >= 4 and len(set(tokens[1:])) + 0.5 < limit * len(tokens):
        return True
    if max(map(len, tokens)) < 12:
        return False
    longest = max(tokens, key=len)
    core = longest.rstrip("。.!?！？")
    periodic = len(tokens) == 1 and 0 < (core + core).find(core, 1) <= len(core) / 4
    return periodic or (len(longest) - len(set(longest)) > 8 and bool(_LONG_RUN.search(longest)))


@dataclass(frozen=True)
class SentenceRule:
    """`broken(shape, limit)` tells whether a sentence has the fault."""

    broken: Callable[[SentenceShape, float], object]
    limit: float = 0


RULES: Mapping[str, SentenceRule] = {
    "too_long": SentenceRule(lambda shape, limit: len(shape.text) > limit, 1000),
    "cut_off": SentenceRule(lambda shape, limit: shape.text.endswith(_CUTS)),
    "garbled": SentenceRule(lambda shape, limit: is_garbled(shape.text)),
    "too_short": SentenceRule(_is_short, 4),
    "address": SentenceRule(_has_address),
    "code": SentenceRule(_has_code),
    "few_letters": SentenceRule(
        lambda shape, limit: shape.letters < limit * (len(shape.text) - len(shape.tokens) + 1), 0.55
    ),
    "menu": SentenceRule(_is_menu, 2),
    "title": SentenceRule(_is_title, 0.8),
    "repetition": SentenceRule(_repeats, 0.4),
}


def markup_rules(changes: Mapping[str, Any]) -> set[str]:
    """The rules that go by a page's markup, unless they are turned off."""
    return {name for name in _MARKUP_RULES if changes.get(name, True) not in (None, False)}


class RuleFilter:
    """Drops a sentence under the name of the first rule that it breaks.

    `changes` maps a rule's name to a new limit or to None, which turns the rule off. It maps a
    new name to a regular expression that no sentence may contain.
    """

    def __init__(self, changes: Mapping[str, Any] | None = None) -> None:
        rules = dict(RULES)
        for name, change in (changes or {}).items():
            if isinstance(change, str):
                rules[name] = SentenceRule(partial(_contains, _compile(name, change)))
            elif name == "heading" and change in (None, False):
                continue  # The filter pipeline applies it.
            elif name not in RULES:
                hint = suggest(name, [*RULES, *_MARKUP_RULES])
                raise CorpusError(f"CORPUS_SENTENCE_RULES: no rule {name!r}.{hint}")
            elif change is None or change is False:
                del rules[name]
            elif isinstance(change, int | float):
                rules[name] = SentenceRule(RULES[name].broken, change)
            else:
                raise CorpusError(f"CORPUS_SENTENCE_RULES: {name} takes a number or null.")
        self.rules = rules
        self._tests = [(name, rule.broken, rule.limit) for name, rule in rules.items()]

    @classmethod
    def from_settings(cls, settings: "BaseSettings") -> Self:
        return cls(settings.getdict("CORPUS_SENTENCE_RULES"))

    def fault(self, sentence: str) -> str | None:
        shape = SentenceShape.of(sentence)
        for name, broken, limit in self._tests:
            if broken(shape, limit):
                return name
        return None


def _compile(name: str, source: str) -> Pattern:
    try:
        return Pattern(source, f"the sentence rule {name}")
    except ValueError as error:
        raise CorpusError(f"CORPUS_SENTENCE_RULES: {name} is a bad pattern: {error}.") from None


def _contains(pattern: Pattern, shape: SentenceShape, limit: float) -> bool:
    return pattern.occurs_in(shape.text)
