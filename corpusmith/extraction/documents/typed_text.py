"""Text as it is typed in a mail: wrapped at one width, with ">" before what it quotes."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from corpusmith.extraction.files.plain_text import paragraphs_at
from corpusmith.extraction.files.wrapped import is_finished
from corpusmith.lines import unwrap

_WIDTHS = range(55, 81)
_QUOTE_MARKS = re.compile(r"\s{0,3}(?:(?:>|\|(?= [^|]*$)) ?)+")
_SIGNATURE_RULE = re.compile(r"(?:_{10,}|#{20,}|--|-{3,9})$")
_ATTACHMENT = re.compile(r"-+(?: next part |BEGIN PGP SIGNATURE)-+$")
_LONGEST_SIGNATURE = 400
_SEPARATOR = re.compile(r"\s*(?:-{2,}.*-{2,}|_{10,})$")
_FROM = (
    "From|Von|De|De la|Da|Van|Fra|Från|Frá|Od|Lähettäjä|Saatja|No|Nuo|Feladó|Šalje|Kimden|Dari|Từ"
    "|От|Від|Από|מאת|من|از|จาก|差出人|发件人|寄件者|보낸 사람"
)
# Outlook puts the headers of a mail above it, in its user's language, and marks no line of it.
_FORWARDED = re.compile(
    rf"(?=(?s:.*)(?:\w@\w| \S+\.\w+[]>]|\d[:.]\d\d|\d{{4}}|\nSubject:))\*?(?:{_FROM}) ?[:：].+\n"
    r"(?:.*\n)?\*?\w[\w ]{0,15}[:：].+\n(?:.*\n)?\*?\w[\w ]{0,15}[:：]"
)
_BEGINS_WITH_FROM = re.compile(rf"\*?(?:{_FROM}) ?[:：]")
_LINES_OF_HEADERS = 5
_ARMOUR = re.compile(r"-+BEGIN PGP SIGNED MESSAGE-+$|Hash: SHA\d+$")
_OF_AN_ATTRIBUTION = re.compile(
    r"\w@\w| at \S+\.\w|\d:\d\d|\d[./-]\d\d?[./-]\d"
    r"|\b\d\d?\.? \w+\.?,? \d{4}|\w \d\d?, \d{4}"
)
_LONGEST_ATTRIBUTION, _WORDS_OF_A_SHORT_ONE, _WORDS_OF_A_LONG_ONE = 180, 4, 16


class Line(NamedTuple):
    """A paragraph of a document."""

    text: str
    quotation: int = 0
    """0 for the author's own words, and else a number for the quotation that it is in."""
    markup: str = ""
    """One of "heading" and "code", or nothing for prose."""


def _signature_in(lines: Sequence[str]) -> int:
    """The place of the rule that begins it, or else the end. A rule may also be a heading's."""
    size = 0
    found = len(lines)
    for place in reversed(range(1, len(lines))):
        rule, above = lines[place].strip(), lines[place - 1].strip()
        if _ATTACHMENT.match(rule):
            found, size = place, 0
        elif size < _LONGEST_SIGNATURE and _SIGNATURE_RULE.match(rule):
            is_a_heading = 0 < len(above) < 40 and not is_finished(above) and place < 3
            has_prose = rule[0] == "-" and any(
                map(is_finished, filter(None, lines[place + 1 : found]))
            )
            if rule == "--" or not (is_a_heading or has_prose):
                found, size = place, 0
        else:
            size += 0 if rule.startswith(">") else len(rule)
    return found


def is_attribution(line: str, names: Collection[str]) -> bool:
    """Of a line just before a quotation. In any language, it has a name or a date, and a colon."""
    if len(line) > _LONGEST_ATTRIBUTION or not line.rstrip(" ↑").endswith((":", "：")):
        return False
    if not (name := next((each for each in names if each in line), None)):
        return bool(_OF_AN_ATTRIBUTION.search(line)) and len(line.split()) <= _WORDS_OF_A_LONG_ONE
    is_short = len(line.replace(name, "").split()) <= _WORDS_OF_A_SHORT_ONE
    return is_short or bool(_OF_AN_ATTRIBUTION.search(line))


def paragraphs_typed(lines: Sequence[str], names: Collection[str]) -> tuple[list[Line], str]:
    """The paragraphs and the signature. `names` are of people whom it may quote."""
    lines = [line.replace("\xa0", " ").rstrip() for line in lines if not _ARMOUR.match(line)]
    own = _start_of_forwarded(lines)
    forwarded = [f"> {line}" for line in lines[own:]]
    while forwarded and own and (not lines[own - 1] or _SEPARATOR.match(lines[own - 1])):
        own -= 1
    end = _signature_in(lines[:own])
    # Someone who answers above a quotation may also sign there.
    below = next((n for n in range(end, own) if lines[n].startswith(">")), own)
    marked = [*lines[:end], *lines[below:own], *forwarded]
    found, quote = list[Line](), 0
    for depth, group in groupby(map(_unquoted, marked), lambda line: line[0]):
        texts = list(unwrapped([text for _, text in group]))
        if depth and found and not (found[-1].quotation and depth == 1):
            _drop_attribution(found, names)
        quote += bool(depth) and not (found and found[-1].quotation)
        found += (Line(text, quote if depth else 0) for text in texts)
    return found, "\n".join(unwrapped(lines[end + 1 : below]))


def _start_of_forwarded(lines: Sequence[str]) -> int:
    """The place of the headers of an earlier mail, or else the end."""
    for place, line in enumerate(lines):
        if _BEGINS_WITH_FROM.match(line):
            headers = "\n".join(lines[place : place + _LINES_OF_HEADERS])
            is_announced = place > 0 and _SEPARATOR.match(lines[place - 1])
            if is_announced or _FORWARDED.match(headers):
                return place
    return len(lines)


def with_forwarded_quoted(lines: list[Line]) -> list[Line]:
    """Make a quotation of an earlier mail's headers and all that follows them."""
    start = _start_of_forwarded([line.text for line in lines])
    return lines[:start] + [line._replace(quotation=-1) for line in lines[start:]]


def unflowed(lines: Sequence[str], deletes_space: bool) -> list[str]:
    """Join each line that ends in a space with the next, as format=flowed asks (RFC 3676)."""
    paragraphs: list[list[str]] = []
    open_marks = None
    for line in lines:
        text = line.lstrip(">")
        marks, text = line.removesuffix(text), text.removeprefix(" ")
        if marks != open_marks or text == "-- ":
            paragraphs.append([f"{marks} " if marks else ""])
        is_flowed = text.endswith(" ") and text != "-- "
        paragraphs[-1].append(text[:-1] if is_flowed and deletes_space else text)
        open_marks = marks if is_flowed else None
    return list(map("".join, paragraphs))


def _drop_attribution(found: list[Line], names: Collection[str]) -> None:
    """It may be wrapped, or stand alone without a name that is known."""
    last = found[-1].text
    is_wrapped = len(found) > 1 and len(last.split()) < 3 and not is_finished(found[-2].text)
    if is_wrapped and is_attribution(f"{found[-2].text} {last}", names):
        del found[-2:]
        return
    is_alone = len(found) == 1 and last.endswith(":") and len(last.split()) <= _WORDS_OF_A_SHORT_ONE
    if is_alone or is_attribution(last, names):
        found.pop()


def _unquoted(line: str) -> tuple[int, str]:
    marks = _QUOTE_MARKS.match(line)
    return (len(marks[0].replace(" ", "")), line[marks.end() :]) if marks else (0, line)


def unwrapped(lines: Sequence[str]) -> Iterator[str]:
    """The paragraphs. A few lines are enough to show the width, since mail has its customs."""
    lines = [" ".join(line.split()) for line in lines]
    width = max((len(line) for line in lines if " " in line and "://" not in line), default=0)
    if width in _WIDTHS:
        return paragraphs_at(width, lines)
    return filter(None, unwrap(lines).split("\n"))
