"""A post that a dataset gives in Markdown, with the facts about it in a header."""

import html
import json
import re
from itertools import groupby

from corpusmith.documents import Document
from corpusmith.extraction.documents.markup import fill
from corpusmith.extraction.documents.typed_text import Line
from corpusmith.lines import paragraphs_of

_CODE_BLOCK = re.compile(r"^```.*?(?:^```|\Z)", re.M | re.S)
_LINK = re.compile(r"\[([^][\n]{0,300})\]\((?:[^()\s]|\([^()\s]*\)){1,2000}+(?: \"[^\"\n]*\")?\)")
_IMAGE = re.compile(r"!\[(?:gif|img)\]\([^()\s]{1,2000}\)")
_RAISED = re.compile(r"(?<![\w\\^])\^+(?:\(([^()\n]{1,1000})\)|(?=[^\W_]))")
_EMPHASIS = re.compile(r"(?<![\w\\])(\*{1,3}|_{1,3}|~~|`)(?=\S)(.{1,1000}?)(?<=[^\s\\])\1(?!\w)")
_QUOTED = re.compile(r"^(?: *>(?!!))+ *")
_LINE_START = re.compile(r"^\s*(?:#{1,6} ?|[*+-] +)")
_SPOILER_OR_ESCAPE = re.compile(r">!|!<|\\(?=[^\w\s]|_)")


def post_from(markdown: str, facts: str) -> Document:
    """What it quotes is kept apart from its own text, and code is left out."""
    lines: list[Line] = []
    runs = groupby(_CODE_BLOCK.sub("", markdown).split("\n"), _is_quoted)
    for number, (is_quoted, run) in enumerate(runs, 1):
        texts = (text for line in run for text in paragraphs_of(_plain(_QUOTED.sub("", line))))
        lines += (Line(text, number if is_quoted else 0) for text in texts)
    return fill(Document("", **json.loads(facts)), lines)


def _is_quoted(line: str) -> bool:
    return bool(_QUOTED.match(line))


def _plain(line: str) -> str:
    line = _LINK.sub(r"\1", _IMAGE.sub("", _LINE_START.sub("", line)))
    line = _EMPHASIS.sub(r"\2", _RAISED.sub(r"\1", line))
    return html.unescape(_SPOILER_OR_ESCAPE.sub("", line))
