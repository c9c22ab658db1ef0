"""Words as they are compared between two texts."""

import re

WORD = re.compile(r"[\u0e00-\u109f\u3040-\u9fff]|\w+")


def words_of(text: str) -> list[str]:
    """In lower case. In scripts without spaces, each character counts as a word."""
    return WORD.findall(text.lower())
