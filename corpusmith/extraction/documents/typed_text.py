"""Text as it is typed in a mail: wrapped at one width, with ">" before what it quotes."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from corpusmith.extraction.documents.earlier_mails import (
    SEPARATOR,
    is_an_introduction,
    start_of_an_earlier_mail,
    with_introductions_joined,
)
from corpusmith.extraction.files.plain_text import paragraphs_at
from corpusmith.extraction.files.wrapped import is_finished
from corpusmith.text.garbling import UNREADABLE
from corpusmith.values.lines import unwrap

_WIDTHS = range(55, 81)
_FULL_FOR_A_LONGER_LINE = 5
"""A wrapped mail may have a few lines that were pasted in whole."""
_QUOTE_MARKS = re.compile(r"\s{0,4}[A-Z]\w{1,11}>(?: |$)|\s{0,3}(?:(?:>|\|(?= [^|]*$)) ?)+")
"""Some programs put the name or the initials of the quoted person before the mark."""
_SIGNATURE_RULE = re.compile(r"(?:_{10,}|#{20,}|--|-{3,9})$")
_ATTACHMENT = re.compile(r"-+(?: next part |BEGIN PGP SIGNATURE)-+$")
_LONGEST_SIGNATURE = 400
_PROPER_RULE = "-- "
"""With its space, as RFC 3676 has it."""
_LONGEST_UNDER_A_PROPER_RULE = 1200
_LONGEST_HEADING = 40
_BY_A_PROGRAM = re.compile(
    r"""^-+BEGIN\ PGP\ SIGNED\ MESSAGE-+$ | ^Hash:\ SHA\d+$
      | ^[ \t]*\[{1,2}[^][\n]{0,30}(?:HTML|[Nn]on-text)[^][\n]{0,50}(?:deleted|removed)\]{1,2}$
      | ^\[(?:image:\ |cid:)[^][\n]{1,100}\]$
      # Outlook writes a link's target right behind its label.
      | (?<=[^\s<])<(?:https?://|mailto:)[^<>\s]{1,2000}>
      # Pipermail's notice of an attachment that it has taken out, in the list's language.
      | ^(?:-{6,}\ .{3,30}\ -{6,}\n)?.{1,100}\n(?:[^\n:]{1,25}:.*\n){0,5}?
            U(?:RL|rl)\ *:\s{1,3}\S*/attachments/\d{8}/\S*""",
    re.M | re.X,
)
_GAP_IN_A_WORD = r"(?<![^\s('\"-])[A-Za-z]{0,30}(?:\?{1,2}[a-z]{1,30}){1,6}\??(?![\w=:/]|\.\w)"
_WORD_WITH_A_GAP = re.compile(_GAP_IN_A_WORD)
_MAY_BE_A_LOST_LETTER = re.compile(rf"{_GAP_IN_A_WORD}|\?(?=,|\s[a-z])")
_WRAP_IN_CJK = re.compile("\n(?=[\u3041-\u9fff])(?:(?<=[、，]\n)|(?<=.{27}[\u3041-\u9fff]\n))")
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
        elif _SIGNATURE_RULE.match(line):
            if _begins_a_signature(lines, place, start, size):
                start = place
                size = 0
        elif not line.startswith(">"):
            size += len(line)
    return start


def _begins_a_signature(lines: Sequence[str], place: int, end: int, size: int) -> bool:
    """Of a rule with `size` characters below it. Others underline a heading or part the prose."""
    if lines[place] == _PROPER_RULE:
        return size < _LONGEST_UNDER_A_PROPER_RULE
    if size >= _LONGEST_SIGNATURE:
        return False
    if lines[place].strip() == "--":
        below = lines[place + 1 : min(place + 3, end)]
        return len(below) < 2 or bool(below[0]) or not is_finished(below[1])
    above = lines[place - 1].strip()
    is_a_heading = 0 < len(above) < _LONGEST_HEADING and not is_finished(above) and place < 3
    has_prose = "-" in lines[place] and any(map(is_finished, lines[place + 1 : end]))
    return not (is_a_heading or has_prose)


def is_attribution(line: str, names: Collection[str]) -> bool:
    """Of a line just before a quotation. In any language, it has a name or a date, and a colon."""
    if is_an_introduction(line):
        return True
    if len(line) > _LONGEST_ATTRIBUTION or not line.rstrip(" ↑").endswith((":", "：")):
        return False
    name = next((known for known in names if known in line), None)
    if not name:
        return bool(_OF_AN_ATTRIBUTION.search(line)) and len(line.split()) <= _WORDS_OF_A_LONG_ONE
    is_short = len(line.replace(name, "").split()) <= _WORDS_OF_A_SHORT_ONE
    return is_short or bool(_OF_AN_ATTRIBUTION.search(line))


def paragraphs_typed(lines: Sequence[str], names: Collection[str]) -> tuple[list[Line], str]:
    """The paragraphs and the signature. `names` are of people whom it may quote."""
    text = "\n".join(map(_trimmed, lines))
    text = _with_lost_letters_marked(_BY_A_PROGRAM.sub("", text))
    lines = with_introductions_joined(text.split("\n"))
    reply_end = start_of_an_earlier_mail(lines)
    forwarded = [f"> {line}" for line in lines[reply_end:]]
    while forwarded and reply_end and _is_blank_or_a_rule(lines[reply_end - 1]):
        reply_end -= 1
    end = _signature_in(lines[:reply_end])
    # Someone who answers above a quotation may also sign there.
    below = next((n for n in range(end, reply_end) if lines[n].startswith(">")), reply_end)
    paragraphs = _with_quotations([*lines[:end], *lines[below:reply_end], *forwarded], names)
    return paragraphs, "\n".join(unwrapped(lines[end + 1 : below]))


def _with_lost_letters_marked(text: str) -> str:
    """Archives that keep only ASCII write "zur?ck". The mark shows such text to be garbled."""
    if not (text.isascii() and _WORD_WITH_A_GAP.search(text)):
        return text
    return _MAY_BE_A_LOST_LETTER.sub(lambda gap: gap[0].replace("?", UNREADABLE), text)


def _trimmed(line: str) -> str:
    line = line.replace("\xa0", " ").lstrip("\ufeff")
    return line if line == _PROPER_RULE else line.rstrip()


def _is_blank_or_a_rule(line: str) -> bool:
    return not line or bool(SEPARATOR.match(line))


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


def with_typed_quotations(lines: list[Line]) -> list[Line]:
    """A run of paragraphs that begin with ">" is a quotation. Such runs count down from -1."""
    marked: list[Line] = []
    for place, line in enumerate(lines):
        if line.text.startswith("> ") and not (line.quotation or line.markup):
            goes_on = place and marked[-1].quotation < 0
            line = line._replace(quotation=marked[-1].quotation if goes_on else -place - 1)
        marked.append(line)
    return marked


def with_forwarded_quoted(lines: list[Line]) -> list[Line]:
    """Make a quotation of an earlier mail's headers and all that follows them."""
    start = start_of_an_earlier_mail(_as_typed(lines))
    return lines[:start] + [line._replace(quotation=-1) for line in lines[start:]]


def without_signature(lines: list[Line]) -> tuple[list[Line], str]:
    """The paragraphs of a mail in HTML, and its signature."""
    start = _signature_in(_as_typed(lines))
    quoted = [line for line in lines[start:] if line.quotation]
    signature = "\n".join(line.text for line in lines[start + 1 :] if not line.quotation)
    return lines[:start] + quoted, signature


def _as_typed(lines: Sequence[Line]) -> list[str]:
    return [f"> {line.text}" if line.quotation else line.text for line in lines]


def unflowed(lines: Sequence[str], deletes_space: bool) -> list[str]:
    """Join each line that ends in a space with the next, as format=flowed asks (RFC 3676)."""
    paragraphs: list[list[str]] = []
    open_marks = None
    for line in lines:
        text = line.lstrip(">")
        marks = line.removesuffix(text)
        text = text.removeprefix(" ")
        if marks != open_marks or text == _PROPER_RULE:
            paragraphs.append([f"{marks} " if marks else ""])
        is_flowed = text.endswith(" ") and text != _PROPER_RULE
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
    text = "\n".join(" ".join(line.split()) for line in lines)
    lines = _WRAP_IN_CJK.sub("", text).split("\n")
    prose = [line for line in lines if " " in line and "://" not in line]
    full = [len(line) for line in prose if len(line) in _WIDTHS]
    longer = sum(len(line) > _WIDTHS[-1] and not is_an_introduction(line) for line in prose)
    if full and len(full) >= _FULL_FOR_A_LONGER_LINE * longer:
        return paragraphs_at(max(full), lines)
    return filter(None, unwrap(lines).split("\n"))
