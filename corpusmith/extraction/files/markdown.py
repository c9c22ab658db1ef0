"""A post that a dataset gives in Markdown, with the facts about it in a header."""

import html
import json
import re

from corpusmith.documents import Document
from corpusmith.extraction.documents.post_text import own_and_quoted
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
    lines = [
        (text, int(bool(_QUOTED.match(line))))
        for line in _CODE_BLOCK.sub("", markdown).split("\n")
        for text in paragraphs_of(_plain(_QUOTED.sub("", line)))
    ]
    text, quoted = own_and_quoted(lines)
    return Document(text, quoted=quoted, **json.loads(facts))


def _plain(line: str) -> str:
    line = _LINK.sub(r"\1", _IMAGE.sub("", _LINE_START.sub("", line)))
    line = _EMPHASIS.sub(r"\2", _RAISED.sub(r"\1", line))
    return html.unescape(_SPOILER_OR_ESCAPE.sub("", line))
