"""The paragraphs of a plain text, whether each has one line or is wrapped."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from corpusmith.extraction.files.wrapped import (
    Joiner,
    begins_list_item,
    first_word,
    is_finished,
    is_hyphenated,
)

_WORD = r"[^\s\u0e00-\u17ff\u3000-\ud7ff]{1,20}+"
_MENU = re.compile(rf"^(?:{_WORD}(?: {_WORD}){{0,2}}+(?<![.!?…])\n){{3,}}+", re.M)
_WIDTHS = range(30, 133)
_LEAST_FULL = 0.3
_SLACK = 0.85
"""People and programs that wrap text do not always fill the line."""


class NoText(Exception):
    """A file has no text that can be read. The message says why."""


def without_menus(text: str) -> str:
    """Drop each run of lines that have three short words at most, and no final stop."""
    return _MENU.sub("", text)


def unwrapped(text: str) -> str:
    """One paragraph a line."""
    lines = text.replace("\r\n", "\n").replace("\r", "\n").replace("\f", "\n").split("\n")
    width = _wrapping_width(lines)
    if not width:
        return "\n".join(lines)
    return "\n".join(paragraphs_at(width, lines))


def paragraphs_at(width: int, lines: Sequence[str]) -> Iterator[str]:
    return map(Joiner(lines).join, _paragraphs(lines, width))


def _wrapping_width(lines: Sequence[str]) -> int:
    """0 unless many lines are equally long and break off in mid-sentence."""
    lengths = sorted(filter(None, map(len, lines)))
    width = lengths[len(lengths) * 19 // 20] if lengths else 0
    if width not in _WIDTHS:
        return 0
    full = [
        (line.rstrip(), following.strip())
        for line, following in pairwise(lines)
        if len(line) >= _SLACK * width and following.strip()
    ]
    if len(full) < _LEAST_FULL * len(lengths):
        return 0
    broken_off = sum(not (is_finished(line) or following[0].isupper()) for line, following in full)
    return width if broken_off > len(full) / 3 else 0


def _paragraphs(lines: Sequence[str], width: int) -> Iterator[list[str]]:
    paragraph: list[str] = []
    previous = ""
    for raw in lines:
        line = raw.strip()
        if paragraph and not (line and _runs_on(previous, line, width)):
            yield paragraph
            paragraph = []
        if line:
            paragraph.append(line)
        previous = raw.rstrip()
    if paragraph:
        yield paragraph


def _runs_on(previous: str, line: str, width: int) -> bool:
    is_full = len(previous) + 1 + len(first_word(line)) > _SLACK * width
    is_broken_off = line[0].islower() and not is_finished(previous) and len(previous) > width / 2
    return is_hyphenated(previous) or (
        (is_full or is_broken_off) and not begins_list_item(previous, line)
    )
