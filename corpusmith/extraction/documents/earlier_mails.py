"""Find an earlier mail that a reply or a forward repeats without ">" before its lines."""

import re
from collections.abc import Sequence

SEPARATOR = re.compile(r"\s*(?:-{2,}.*-{2,}|_{10,})$")
_FROM = (
    "From|Von|De|De la|Da|Van|Fra|Från|Frá|Od|Lähettäjä|Saatja|No|Nuo|Feladó|Šalje|Kimden|Dari|Từ"
    "|От|Від|Από|מאת|من|از|จาก|差出人|发件人|寄件者|보낸 사람"
)
_SENDER = rf"\*?(?:{_FROM}) ?[:：]"
_HEADER = r"\*?\w[\w ]{0,15}[:：]"
_TIME = r"\d[:.]\d\d"
_DAY = r"\d{4}|\d[./-]\d\d?[./-]\d\d"
_BRACKETED_ADDRESS = r"[<(]\s?[\w.+-]+(?:@| \w{1,3} )[\w.-]+\.\w+\s?[<>)]"
_ANYWHERE = "(?s:.*)"

_BEGINS_WITH_THE_SENDER = re.compile(_SENDER)
# Outlook puts the headers of a mail above it, in its user's language.
_HEADERS = re.compile(
    rf"(?={_ANYWHERE}(?:\w@\w| \S+\.\w+[]>]|{_TIME}|\nSubject:))"
    rf"{_SENDER}.+\n(?:.*\n)?{_HEADER}.+\n(?:.*\n)?{_HEADER}"
)
# As in "---- Forwarded message ----", in any language and with the headers in any order.
_TITLE_AND_HEADERS = re.compile(
    rf"\s*-{{2,}} ?\w.{{3,50}}?--+(?={_ANYWHERE}{_TIME})"
    rf"(?={_ANYWHERE}(?:{_BRACKETED_ADDRESS}|\n{_SENDER}))\s*{_HEADER}"
)
# As in "On 3 May 2021 at 10:00, Wren <wren@post.example> wrote:", which may be wrapped.
_INTRODUCTION = re.compile(rf"(?!>)(?=.*{_TIME})(?=.*(?:{_DAY}))(?:.+\n){{0,2}}?.*[:：](?:\n|\Z)")
_HAS_AN_ADDRESS = re.compile(_BRACKETED_ADDRESS)
_MAY_BEGIN_ONE = re.compile(rf"{_SENDER}|\s*--|.{{0,200}}?{_TIME}")
_LINES_OF_HEADERS = 7
_LONGEST_HEADERS = 1000
_LONGEST_INTRODUCTION = 250
_INDENTED = re.compile("^ {4}")


def with_introductions_joined(lines: Sequence[str]) -> list[str]:
    """Each introduction of a quotation gets one line, and an indented quotation gets its ">"."""
    joined = []
    is_indented = False
    place = 0
    while place < len(lines):
        size = _lines_of_an_introduction(lines, place)
        line = " ".join(lines[place : place + (size or 1)])
        joined.append(_INDENTED.sub("> ", line) if is_indented else line)
        place += size or 1
        if size and _INDENTED.match(_next_text(lines, place)):
            is_indented = True
    return joined


def is_an_introduction(line: str) -> bool:
    """Whether a mail program wrote it to say whose mail follows."""
    return bool(_lines_of_an_introduction([line], 0))


def start_of_an_earlier_mail(lines: Sequence[str]) -> int:
    """The place of its headers or of its introduction, or else the end."""
    for place, line in enumerate(lines):
        if _MAY_BEGIN_ONE.match(line) and _begins_a_mail(lines, place):
            return place
    return len(lines)


def _begins_a_mail(lines: Sequence[str], place: int) -> bool:
    headers = "\n".join(lines[place : place + _LINES_OF_HEADERS])[:_LONGEST_HEADERS]
    if _BEGINS_WITH_THE_SENDER.match(headers):
        is_announced = place > 0 and SEPARATOR.match(lines[place - 1])
        return bool(is_announced or _HEADERS.match(headers))
    if is_an_introduction(lines[place]):
        # Without an answer above it, the answer is somewhere below.
        return not _next_text(lines, place + 1).lstrip().startswith(">") and any(lines[:place])
    return bool(_TITLE_AND_HEADERS.match(headers))


def _lines_of_an_introduction(lines: Sequence[str], place: int) -> int:
    """0 if none begins there."""
    match = _INTRODUCTION.match("\n".join(lines[place : place + 3])[: _LONGEST_INTRODUCTION + 1])
    if match and _HAS_AN_ADDRESS.search(match[0]):
        return len(match[0].splitlines())
    return 0


def _next_text(lines: Sequence[str], start: int) -> str:
    return next((lines[place] for place in range(start, len(lines)) if lines[place]), "")
