"""The paragraphs of a post in Reddit's Markdown."""

import html
import re

from corpusmith.extraction.documents.typed_text import Line
from corpusmith.values.lines import paragraphs_of

_CODE_BLOCK = re.compile(r"^```.*?(?:^```|\Z)", re.M | re.S)
_LINK = re.compile(r"\[([^][\n]{0,300})\]\((?:[^()\s]|\([^()\s]*\)){1,2000}+(?: \"[^\"\n]*\")?\)")
_IMAGE = re.compile(r"!\[(?:gif|img)\]\([^()\s]{1,2000}\)")
_RAISED = re.compile(r"(?<![\w\\^])\^+(?:\(([^()\n]{1,1000})\)|(?=[^\W_]))")
_EMPHASIS = re.compile(r"(?<![\w\\])(\*{1,3}|_{1,3}|~~|`)(?=\S)(.{1,1000}?)(?<=[^\s\\])\1(?!\w)")
_QUOTED = re.compile(r"^(?: *>(?!!))+ *")
_LINE_START = re.compile(r"^\s*(?:#{1,6} ?|[*+-] +)")
_ANY_MARK = re.compile(r"[][*_~`^#<>\\&]|^\s*[+-] ")
_SPOILER_OR_ESCAPE = re.compile(r">!|!<|\\(?=[^\w\s]|_)")


def lines_in_markdown(markdown: str) -> list[Line]:
    """Code is left out. A quotation runs on up to the next blank line."""
    lines: list[Line] = []
    quotations = 0
    is_quoted = False
    goes_on = False
    for line in _CODE_BLOCK.sub("", markdown).split("\n"):
        was_quoted = is_quoted
        is_quoted = bool(_QUOTED.match(line) or (goes_on and line.strip()))
        quotations += is_quoted and not was_quoted
        texts = paragraphs_of(_plain(_QUOTED.sub("", line)))
        lines += (Line(text, quotations if is_quoted else 0) for text in texts)
        goes_on = is_quoted and bool(texts)
    return lines


def _plain(line: str) -> str:
    if not _ANY_MARK.search(line):
        return line
    line = _LINK.sub(r"\1", _IMAGE.sub("", _LINE_START.sub("", line)))
    line = _EMPHASIS.sub(r"\2", _RAISED.sub(r"\1", line))
    return html.unescape(_SPOILER_OR_ESCAPE.sub("", line))
