"""Words as they are compared between two texts."""

import re

WORD = re.compile(r"[\u0e00-\u109f\u3040-\u9fff]|\w+")
EMOTICON = (
    r"(?:[:;=][-'^]?(?:\)+|\(+(?!\w))|[:;]-?(?:D+|[PpOo|]|/(?!/))(?!\w)"
    r"|(?<!\w)(?:[xX]D+|<3+|\^_*\^|-_+-|[oO]_[oO])(?!\w))"
)
"""A pattern for faces such as :-) and xD, each of which is one token."""


def words_of(text: str) -> list[str]:
    """In lower case. In scripts without spaces, each character counts as a word."""
    return WORD.findall(text.lower())
