"""Control characters in a page must not reach a terminal as commands."""

import re

_CONTROL = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff]|\r(?!\n)")
_UNESCAPED = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028\u2029]")


def printable(text: str) -> str:
    """Replace them, for a format that has no escapes."""
    return _CONTROL.sub("\ufffd", text)


def escaped(text: str) -> str:
    """Escape them in JSON or RDF, with the characters at which some readers end a line."""
    return _UNESCAPED.sub(lambda match: f"\\u{ord(match[0]):04X}", text)
