"""Leave out the lines of a PDF in a script that the file does not let us read rightly.

Some writers name a glyph by the wrong characters or by none, or give vowel signs in the order in
which they are drawn. Only some of the words then look wrong, but none can be trusted.
"""

from collections import Counter
from collections.abc import Sequence

import regex

from corpusmith.extraction.files.page_layout import Line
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


def legible(pages: Sequence[Sequence[Line]]) -> tuple[list[list[Line]], str]:
    """Return the pages without such lines, and why any were left out."""
    lines = [line for page in pages for line in page]
    scripts = {line.text: _script_of(line.text) for line in lines}
    sizes = Counter(scripts[line.text] for line in lines if scripts[line.text])
    garbled = Counter(scripts[each.text] for each in lines if is_garbled(each.text))
    faults = {
        script: f"its {script} text is garbled"
        for script, size in sizes.items()
        if garbled[script] > _MOST_GARBLED * size
    }
    if not any(line.ends_in_space for line in lines):
        for script in _PARTED_BY_SPACES:
            if sizes[script] >= _FEWEST_LINES_TO_TELL:
                faults[script] = f"its {script} text has lost the spaces at the ends of lines"
    kept = [[line for line in page if scripts[line.text] not in faults] for page in pages]
    return kept, ", and ".join(faults.values())


def as_unreadable(line: Line) -> Line:
    """For a line whose glyphs could not be placed."""
    return line._replace(text=_LETTER.sub(rf"\g<0>{UNREADABLE}", line.text))


def _script_of(text: str) -> str:
    """That of its first letter in one of the scripts that fonts have to shape."""
    found = None if text.isascii() else _LETTER.search(text)
    return (found and found.lastgroup) or ""
