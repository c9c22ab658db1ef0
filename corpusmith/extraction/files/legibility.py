"""Leave out the lines of a PDF in a script that the file does not let us read rightly.

Some writers name a glyph by the wrong characters or by none, or give vowel signs in the order in
which they are drawn. Only some of the words then look wrong, but none can be trusted.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain

import regex

from corpusmith.extraction.files.page_layout import PrintedLine
from corpusmith.text.garbling import UNREADABLE, is_garbled

_SCRIPTS = (
    "Arabic", "Hebrew", "Syriac", "Thaana", "Nko", "Devanagari", "Bengali", "Gurmukhi", "Gujarati",
    "Oriya", "Tamil", "Telugu", "Kannada", "Malayalam", "Sinhala", "Thai", "Lao", "Tibetan",
    "Myanmar", "Khmer",
)  # fmt: skip
_LETTER = regex.compile("|".join(rf"(?P<{name}>\p{{{name}}})" for name in _SCRIPTS))
_MOST_GARBLED = 0.15
"""The share of a script's lines. Each of those loses its own sentence in any case."""
# A space ends their sentences. Where a writer draws none at a line's end, sentences would merge.
_PARTED_BY_SPACES = ("Thai", "Lao")
_FEWEST_LINES_TO_TELL = 5


def legible(pages: Sequence[Sequence[PrintedLine]]) -> tuple[list[list[PrintedLine]], str]:
    """Return the pages without such lines, and why any were left out."""
    lines = list(chain.from_iterable(pages))
    by_script = defaultdict[str, list[str]](list)
    for line in lines:
        by_script[_script_of(line.text)].append(line.text)
    by_script.pop("", None)
    keeps_spaces = any(line.ends_in_space for line in lines)
    faults = {script: _fault(script, texts, keeps_spaces) for script, texts in by_script.items()}
    kept = [[line for line in page if not faults.get(_script_of(line.text))] for page in pages]
    return kept, ", and ".join(filter(None, faults.values()))


def _fault(script: str, lines: Sequence[str], keeps_spaces: bool) -> str:
    if script in _PARTED_BY_SPACES and not keeps_spaces and len(lines) >= _FEWEST_LINES_TO_TELL:
        return f"its {script} text has lost the spaces at the ends of lines"
    if sum(map(is_garbled, lines)) > _MOST_GARBLED * len(lines):
        return f"its {script} text is garbled"
    return ""


def as_unreadable(line: PrintedLine) -> PrintedLine:
    """For a line whose glyphs could not be placed."""
    return line._replace(text=_LETTER.sub(rf"\g<0>{UNREADABLE}", line.text))


def _script_of(text: str) -> str:
    """That of its first letter in one of the scripts that fonts have to shape."""
    letter = None if text.isascii() else _LETTER.search(text)
    return (letter and letter.lastgroup) or ""
