"""A query is a row of terms. Each stands for some of the corpus's word forms."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import regex

from corpusmith.errors import CorpusError
from corpusmith.search.index import Index
from corpusmith.search.tokens import form_of, is_word, plain, token_pattern

_MOST_TERMS, _LONGEST = 50, 1000
_SECONDS = 5
_FORMS_AT_ONCE = 10_000
_ANY = "\ue000"
"""It takes the place of a * that stands for any letters. It is no character of any script."""
_TERM = token_pattern(in_words=_ANY)
_IN_QUOTES = regex.compile(r'\s*["“„«]([^"“”„«»]+)["”“»]\s*')
# So large a count would take gigabytes just to compile.
_HUGE_COUNT = regex.compile(r"\{\d*,?\d{3,}|\}\)*\{|(?:\d\}.*){4}")

Form = tuple[int, str]
"""With its number."""
Term = str | regex.Pattern[str]


@dataclass(frozen=True)
class Query:
    terms: Sequence[Term]

    @classmethod
    def parse(cls, text: str, is_regex: bool = False) -> Self:
        """Words, in which * stands for any letters unless it is escaped. Or regular expressions."""
        if len(text) > _LONGEST:
            raise CorpusError(f"A query can have {_LONGEST:,} characters at most.")
        terms: Sequence[Term]
        if is_regex:
            terms = list(map(_compiled, text.split()))
        else:
            inner = quoted[1] if (quoted := _IN_QUOTES.fullmatch(text)) else text
            inner = "*".join(part.replace("*", _ANY) for part in inner.split("\\*"))
            terms = list(map(form_of, _TERM.findall(inner)))
        if all(isinstance(term, str) and not term.strip(_ANY) for term in terms):
            raise CorpusError("Give a word or a phrase. A * stands for any letters, as in *li.")
        if len(terms) > _MOST_TERMS:
            raise CorpusError(f"A query can have {_MOST_TERMS} words at most.")
        return cls(terms)

    def numbers(self, index: Index) -> list[list[int]]:
        """For each term, those of the forms that it stands for."""
        until, found = time.monotonic() + _SECONDS, [list[Form]() for _ in self.terms]
        patterns = [
            (term, own)
            for term, own in zip(self.terms, found, strict=True)
            if not isinstance(term, str)
        ]
        forms = index.execute("SELECT id, form FROM forms")
        while patterns and (batch := forms.fetchmany(_FORMS_AT_ONCE)):
            for pattern, own in patterns:
                own += _matched(batch, pattern, until)
        return [
            _spelt(index, term) if isinstance(term, str) else _words_or_signs(own)
            for term, own in zip(self.terms, found, strict=True)
        ]


def _compiled(part: str) -> regex.Pattern[str]:
    if _HUGE_COUNT.search(part):
        raise CorpusError(f"The regular expression {part} repeats more than any word can.")
    if sign := regex.search(r"(?<=\w)(?:['’]|\\\*)(?=\w)", part):
        name = "A star" if "*" in sign[0] else "An apostrophe"
        raise CorpusError(f"{name} parts two words, so put spaces around the one in {part}.")
    try:
        return regex.compile(plain(part), regex.I)
    except (regex.error, RecursionError) as error:
        hint = "Each part between spaces must be one by itself."
        raise CorpusError(f"{part} is not a regular expression: {error}. {hint}") from None


def _spelt(index: Index, term: str) -> list[int]:
    # A word has none of the other characters that GLOB knows.
    condition = "form GLOB ? AND is_word" if _ANY in term else "form = ?"
    rows = index.execute(f"SELECT id FROM forms WHERE {condition}", [term.replace(_ANY, "*")])
    return [number for (number,) in rows]


def _matched(forms: list[Form], pattern: regex.Pattern[str], until: float) -> list[Form]:
    match, now = pattern.fullmatch, time.monotonic
    try:
        # The last argument is the time left. Passed by name, it would cost three times as much.
        return [
            each
            for each in forms
            if match(each[1], None, None, False, False, left if (left := until - now()) > 0 else 0)
        ]
    except TimeoutError:
        raise CorpusError(
            f"The regular expression {pattern.pattern} took over {_SECONDS} s. "
            "Look for a repetition within a repetition."
        ) from None


def _words_or_signs(forms: list[Form]) -> list[int]:
    """A pattern that takes words does not take signs too."""
    return [number for number, form in forms if is_word(form)] or [number for number, _ in forms]
