"""A query is a row of terms. Each stands for some of the corpus's word forms."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import regex

from corpusmith.errors import CorpusError
from corpusmith.search.index import Index
from corpusmith.search.tokens import ALIKE, UNSPACED, form_of, is_word, plain, token_pattern

_MOST_TERMS = 50
_LONGEST = 1000
_SECONDS = 5
_FORMS_AT_ONCE = 10_000
_ANY = "\ue000"
"""It takes the place of a * that stands for any letters. It is no character of any script."""
_TERM = token_pattern(in_words=_ANY)
_IN_QUOTES = regex.compile(r'\s*["“„«]([^"“”„«»]+)["”“»]\s*')
# So large a count would take gigabytes just to compile.
_HUGE_COUNT = regex.compile(r"\{\d*,?\d{3,}|[\d,]\}\)*\{|(?:\d\}.*){4}")
_CANNOT_MATCH = {
    r"\s": "words have no spaces. Type a space between them",
    r"\p{Lu}": "case does not count",
}
_CODE_POINT = regex.compile(r"\\u(20[01][0-9a-fA-F]|02[bB][bBcC])")
"""Those of the joiners, dashes and apostrophes, which count as they do when they are typed."""
_SPELT_EITHER_WAY = str.maketrans(
    {letter: f"[{pair}]" for pair in ("σς", "كک", "يی") for letter in pair} | {_ANY: "*"}
)
"""Arabic and Persian keyboards have letters of their own for kaf and yeh."""
_SIGN_WITH_LIKES = regex.compile(rf"\\?([{''.join(s for s in ALIKE if s != ALIKE[s])}])")
# A regular expression made of just these names no sign and no script without spaces.
_WITHIN_ONE_WORD = regex.compile(
    rf"""(?: \\[wdbB1-9] | \\[pP]\{{(?!Han|Hira|Kata|Thai|Lao|Khmer|Myanmar|[PS].?\}})\w+\}}
           | \{{[\d,]*\}} | \(\?<?[:=!] | (?<=\w)-(?=\w[^\[\]]*\])
           | [[\w\p{{M}}]--{UNSPACED}] | [.*+?|()\[\]^$] )*+""",
    regex.V1 | regex.X,
)

Form = tuple[int, str]
"""With its number."""


@dataclass(frozen=True)
class WordPattern:
    """The regular expression for one part of a query, between two spaces."""

    compiled: regex.Pattern[str]
    may_span: bool
    """It may match several tokens that stand together, such as those of e-bike."""

    @classmethod
    def parse(cls, part: str) -> Self:
        if _HUGE_COUNT.search(part):
            raise CorpusError(f"The regular expression {part} repeats more than any word can.")
        for pattern, why in _CANNOT_MATCH.items():
            if pattern in part:
                raise CorpusError(f"{part} cannot be searched for, since {why}.")
        source = _CODE_POINT.sub(lambda code: regex.escape(chr(int(code[1], 16))), part)
        source = _SIGN_WITH_LIKES.sub(lambda sign: f"\\{ALIKE[sign[1]]}", plain(source))
        source = regex.sub(r"^\^|(?<!\\)\$$", "", source)  # It must match as a whole anyway.
        try:
            return cls(regex.compile(source, regex.I), not _WITHIN_ONE_WORD.fullmatch(source))
        except (regex.error, RecursionError) as error:
            hint = "Each part between spaces must be one by itself."
            raise CorpusError(f"{part} is not a regular expression: {error}. {hint}") from None

    def matches(self, text: str, seconds: float = _SECONDS) -> bool:
        return self._run(self.compiled.fullmatch, text, seconds)

    def occurs_in(self, text: str) -> bool:
        return self._run(self.compiled.search, text, _SECONDS)

    def _run(self, method: Callable[..., object], text: str, seconds: float) -> bool:
        try:
            # Passed by name, the time limit would cost three times as much.
            return method(text, None, None, False, False, seconds if seconds > 0 else 0) is not None
        except TimeoutError:
            raise CorpusError(
                f"The regular expression {self.compiled.pattern} took over {_SECONDS} s. "
                "Look for a repetition within a repetition."
            ) from None


Term = str | WordPattern


@dataclass(frozen=True)
class Query:
    """What to search for: a term for each word."""

    terms: Sequence[Term]

    @classmethod
    def parse(cls, text: str, is_regex: bool = False) -> Self:
        """Words, in which * stands for any letters unless it is escaped. Or regular expressions."""
        if len(text) > _LONGEST:
            raise CorpusError(f"A query can have {_LONGEST:,} characters at most.")
        terms: Sequence[Term]
        if is_regex:
            terms = list(map(WordPattern.parse, filter(plain, text.split())))
        else:
            quoted = _IN_QUOTES.fullmatch(text)
            inner = quoted[1] if quoted else text
            inner = "*".join(part.replace("*", _ANY) for part in inner.split("\\*"))
            terms = list(map(form_of, _TERM.findall(inner)))
        if all(isinstance(term, str) and not term.strip(_ANY) for term in terms):
            raise CorpusError("Give a word or a phrase. A * stands for any letters, as in *li.")
        if len(terms) > _MOST_TERMS:
            raise CorpusError(f"A query can have {_MOST_TERMS} words at most.")
        return cls(terms)

    @property
    def is_a_pattern(self) -> bool:
        """Whether its hits may be spelt in several ways."""
        return any(isinstance(term, WordPattern) or _ANY in term for term in self.terms)

    @property
    def compounds(self) -> list[WordPattern]:
        """Its terms, if one of them may span several tokens. Otherwise nothing."""
        patterns = [term for term in self.terms if isinstance(term, WordPattern)]
        return patterns if any(pattern.may_span for pattern in patterns) else []

    def numbers(self, index: Index) -> list[list[int]]:
        """For each term, those of the forms that it stands for."""
        until = time.monotonic() + _SECONDS
        by_term = [list[Form]() for _ in self.terms]
        patterns = [
            (term, matching)
            for term, matching in zip(self.terms, by_term, strict=True)
            if not isinstance(term, str)
        ]
        forms = index.execute("SELECT id, form FROM forms")
        while patterns and (batch := forms.fetchmany(_FORMS_AT_ONCE)):
            for pattern, matching in patterns:
                matching += (
                    form for form in batch if pattern.matches(form[1], until - time.monotonic())
                )
        return [
            _spelt(index, term) if isinstance(term, str) else _words_or_signs(matching)
            for term, matching in zip(self.terms, by_term, strict=True)
        ]


def _spelt(index: Index, term: str) -> list[int]:
    # A word has none of the other characters that GLOB knows.
    pattern = term.translate(_SPELT_EITHER_WAY)
    if pattern != term:
        rows = index.execute("SELECT id FROM forms WHERE form GLOB ? AND is_word", [pattern])
    else:
        rows = index.execute("SELECT id FROM forms WHERE form = ?", [term])
    return [number for (number,) in rows]


def _words_or_signs(forms: list[Form]) -> list[int]:
    """A pattern that takes words does not take signs too."""
    return [number for number, form in forms if is_word(form)] or [number for number, _ in forms]
