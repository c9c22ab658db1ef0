"""Regular expressions that cut a value out of a longer text."""

import re
from collections.abc import Iterator, Sequence

from corpusmith import pick
from corpusmith.extraction.documents.date_words import common_months, plain, weekdays_of
from corpusmith.learning.values import NUMBER, amount_of, is_code, key_of

_PART = 0.25
_BY_FORM_ALONE = 0.2
_LONG_CONTEXT = 0.15
_A_TOKEN_AROUND = 0.01
_ONLY_THE_AMOUNT = 0.08
_UNLABELLED_WORDS = 0.3
_WORDS_OF_AN_ADDRESS = 1.5
_ADDRESS = re.compile(r"(?:https?:)?/\S*")
_SEPARATORS = "|•·»–—/,;:()[]-"
_TOKEN = re.compile(rf"{NUMBER}|[^\W\d]+|\s+|.")
_WORD = re.compile(r"[^\W\d]{2}")


def patterns_for(value: str, text: str) -> Iterator[tuple[float, str]]:
    """Each with its cost. The empty one takes the whole text."""
    if key_of(value) == key_of(text):
        yield 0, ""
        if amount_of(value) and (form := _form_of(text)):  # Others may say "£12 per metre".
            yield _ONLY_THE_AMOUNT, f"({form})"
        return
    spaced = r"\s*".join(map(re.escape, "".join(value.split())))
    # 17 must not be found in 2017, nor Lee in Leeds.
    start = r"(?<!\d)(?<!\d[.,])" if value[0].isdigit() else "(?<![a-z])" * value[0].isalpha()
    end = r"(?![.,]?\d)" if value[-1].isdigit() else "(?![a-z])" * value[-1].isalpha()
    if match := re.search(start + spaced + end, text, re.I):
        yield from _patterns_around(match)


def _risk_of(match: re.Match[str], has_a_form: bool) -> float:
    """Words have no form by which a wrong cut would show. An address has them without spaces."""
    if has_a_form:
        return 0
    if _ADDRESS.fullmatch(match.string):
        return _WORDS_OF_AN_ADDRESS
    return 0 if match.string[: match.start()].rstrip().endswith(":") else _UNLABELLED_WORDS


def _patterns_around(match: re.Match[str]) -> Iterator[tuple[float, str]]:
    text = match.string
    before = _TOKEN.findall(text[: match.start()])
    after = _TOKEN.findall(text[match.end() :])
    form = _form_of(match[0])
    risk = _risk_of(match, bool(form)) + _A_TOKEN_AROUND * min(len(before) + len(after), 20)
    for left_cost, left in _contexts(before[::-1], backwards=True):
        left_cost += risk
        if form:
            yield _PART + left_cost, f"{left}({form})"
        for right_cost, right in _contexts(after):
            yield _PART + left_cost + right_cost + 0.05, f"{left}(.+{'?' * (right != '$')}){right}"
    if not before and after and not form:  # As in a title that ends with the site's name.
        yield _PART + risk, f"(.+){''.join(map(_general, after))}$"
    if form:
        yield _PART + _BY_FORM_ALONE + risk, f"({form})"


def has_a_label(pattern: str) -> bool:
    return bool(_WORD.search(re.sub(r"\\.", " ", pattern.replace(pick.NUMBER, ""))))


def pattern_for_list(values: Sequence[str], text: str) -> str | None:
    """For values that one text lists, as in "Tags: wood, handmade"."""
    start = text.find(values[0])
    rest = text[start + len(values[0]) :].strip()
    separator = rest[:1] if rest[:1] in _SEPARATORS else ""
    if start < 0 or not separator:
        return None
    label = escaped(text[:start].strip())
    return f"(?:^{label}|{escaped(separator)})([^{re.escape(separator)}]+)"


def _contexts(tokens: Sequence[str], backwards: bool = False) -> Iterator[tuple[float, str]]:
    """What stands on one side of the value: the text's end, a separator, or a few words."""
    solid = [place for place, token in enumerate(tokens) if not token.isspace()]
    if not solid:
        yield 0, "^" if backwards else "$"
        return
    # Before a value, a label says more than its colon. After one, the separator is enough.
    has_a_label = backwards and tokens[solid[0]] in _SEPARATORS and len(solid) > 1
    for count in (1, 2, 3)[: len(solid)]:
        near = list(map(_general, tokens[: solid[count - 1] + 1]))
        pattern = "".join(reversed(near) if backwards else near)
        yield _LONG_CONTEXT * abs(count - 1 - has_a_label), pattern
    if has_a_label:
        yield _LONG_CONTEXT, f"^.*{''.join(map(_general, reversed(tokens[: solid[0] + 1])))}"


def _form_of(value: str) -> str:
    """Of a number with its unit, or of a code. Words have none."""
    tokens = _TOKEN.findall(value)
    if not any(map(str.isdigit, value)):
        return ""
    has_letters = any(map(str.isalpha, value))
    if value.isdigit() and len(value) > 5:
        return rf"\d{{{len(value) - 2},}}"
    if has_letters and is_code(value) and (not amount_of(value) or value[0].isalpha()):
        return r"\w[\w./-]*\w"
    is_numeric = amount_of(value) or not has_letters
    return "".join(map(_general, tokens)) if is_numeric and len(tokens) <= 9 else ""


def _general(token: str) -> str:
    """What stands in the token's place on other pages."""
    if len(token) > 2 and (plain(token) in common_months() or plain(token) in weekdays_of("")):
        return r"\w+"
    if token[0].isdigit():
        return pick.NUMBER
    if token.lower() in ("am", "pm"):
        return "[aApP][mM]"
    return " " if token.isspace() else escaped(token)


def escaped(text: str) -> str:
    """`re.escape` would also escape spaces and hyphens, which makes a pattern hard to read."""
    return re.sub(r"[][(){}.*+?^$|\\]", r"\\\g<0>", text)
