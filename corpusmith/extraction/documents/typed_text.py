"""Text as it is typed in a mail: wrapped at one width, with ">" before what it quotes."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from corpusmith.extraction.files.plain_text import paragraphs_at
from corpusmith.extraction.files.wrapped import is_finished
from corpusmith.values.lines import unwrap

_WIDTHS = range(55, 81)
_QUOTE_MARKS = re.compile(r"\s{0,3}(?:(?:>|\|(?= [^|]*$)) ?)+")
_SIGNATURE_RULE = re.compile(r"(?:_{10,}|#{20,}|--|-{3,9})$")
_ATTACHMENT = re.compile(r"-+(?: next part |BEGIN PGP SIGNATURE)-+$")
_LONGEST_SIGNATURE = 400
_LONGEST_HEADING = 40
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
_LONGEST_ATTRIBUTION = 180
_WORDS_OF_A_SHORT_ONE = 4
_WORDS_OF_A_LONG_ONE = 16


class Line(NamedTuple):
    """A paragraph of a document."""

    text: str
    quotation: int = 0
    """0 for the author's own words, and else a number for the quotation that it is in."""
    markup: str = ""
    """One of "heading" and "code", or nothing for prose."""


def _signature_in(lines: Sequence[str]) -> int:
    """The place of the rule that begins the signature, or else the end."""
    size = 0
    start = len(lines)
    for place in reversed(range(1, len(lines))):
        line = lines[place].strip()
        if _ATTACHMENT.match(line):
            start = place
            size = 0
        elif size < _LONGEST_SIGNATURE and _SIGNATURE_RULE.match(line):
            if line == "--" or not _is_a_rule_within_the_text(lines[:start], place):
                start = place
                size = 0
        elif not line.startswith(">"):
            size += len(line)
    return start


def _is_a_rule_within_the_text(lines: Sequence[str], place: int) -> bool:
    """It underlines a heading, or has prose below it."""
    above = lines[place - 1].strip()
    is_a_heading = 0 < len(above) < _LONGEST_HEADING and not is_finished(above) and place < 3
    has_prose = "-" in lines[place] and any(map(is_finished, lines[place + 1 :]))
    return is_a_heading or has_prose


def is_attribution(line: str, names: Collection[str]) -> bool:
    """Of a line just before a quotation. In any language, it has a name or a date, and a colon."""
    if len(line) > _LONGEST_ATTRIBUTION or not line.rstrip(" ↑").endswith((":", "：")):
        return False
    name = next((known for known in names if known in line), None)
    if not name:
        return bool(_OF_AN_ATTRIBUTION.search(line)) and len(line.split()) <= _WORDS_OF_A_LONG_ONE
    is_short = len(line.replace(name, "").split()) <= _WORDS_OF_A_SHORT_ONE
    return is_short or bool(_OF_AN_ATTRIBUTION.search(line))


def paragraphs_typed(lines: Sequence[str], names: Collection[str]) -> tuple[list[Line], str]:
    """The paragraphs and the signature. `names` are of people whom it may quote."""
    lines = [line.replace("\xa0", " ").rstrip() for line in lines if not _ARMOUR.match(line)]
    reply_end = _start_of_forwarded(lines)
    forwarded = [f"> {line}" for line in lines[reply_end:]]
    while (
        forwarded
        and reply_end
        and (not lines[reply_end - 1] or _SEPARATOR.match(lines[reply_end - 1]))
    ):
        reply_end -= 1
    end = _signature_in(lines[:reply_end])
    # Someone who answers above a quotation may also sign there.
    below = next((n for n in range(end, reply_end) if lines[n].startswith(">")), reply_end)
    paragraphs = _with_quotations([*lines[:end], *lines[below:reply_end], *forwarded], names)
    return paragraphs, "\n".join(unwrapped(lines[end + 1 : below]))


def _with_quotations(lines: Sequence[str], names: Collection[str]) -> list[Line]:
    """Each run of lines with ">" becomes one quotation, without the line that introduces it."""
    paragraphs: list[Line] = []
    quotation = 0
    for depth, group in groupby(map(_unquoted, lines), itemgetter(0)):
        if depth > _ends_in_a_quotation(paragraphs) and paragraphs:
            _drop_attribution(paragraphs, names)
        if depth and not _ends_in_a_quotation(paragraphs):
            quotation += 1
        texts = unwrapped([text for _, text in group])
        paragraphs += (Line(text, quotation if depth else 0) for text in texts)
    return paragraphs


def _ends_in_a_quotation(paragraphs: Sequence[Line]) -> bool:
    return bool(paragraphs and paragraphs[-1].quotation)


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
        marks = line.removesuffix(text)
        text = text.removeprefix(" ")
        if marks != open_marks or text == "-- ":
            paragraphs.append([f"{marks} " if marks else ""])
        is_flowed = text.endswith(" ") and text != "-- "
        paragraphs[-1].append(text[:-1] if is_flowed and deletes_space else text)
        open_marks = marks if is_flowed else None
    return list(map("".join, paragraphs))


def _drop_attribution(paragraphs: list[Line], names: Collection[str]) -> None:
    """It may be wrapped, or stand alone without a name that is known."""
    last = paragraphs[-1].text
    is_wrapped = (
        len(paragraphs) > 1 and len(last.split()) < 3 and not is_finished(paragraphs[-2].text)
    )
    if is_wrapped and is_attribution(f"{paragraphs[-2].text} {last}", names):
        del paragraphs[-2:]
        return
    is_alone = (
        len(paragraphs) == 1 and last.endswith(":") and len(last.split()) <= _WORDS_OF_A_SHORT_ONE
    )
    if is_alone or is_attribution(last, names):
        paragraphs.pop()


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
