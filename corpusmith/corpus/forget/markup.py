"""Take sentences out of a stored body, and leave the rest of its HTML as it is."""

import html
import re
from collections.abc import Callable, Iterator

_INLINE = "a|abbr|b|code|em|font|i|mark|small|span|strong|u"
_BETWEEN_BLOCKS = re.compile(
    rf"(<script\b.*?(?:</script>|\Z)|<(?!/?(?:{_INLINE})\b)[^<>]*>)", re.I | re.S
)
_TAG = re.compile(r"<[^<>]*>")
_STRING = re.compile(r'"([^"]*)"')
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|[nrt]|(.))")


def _shown(markup: str) -> str:
    return html.unescape(" ".join(_TAG.sub("", markup).split()))


def _meant(string: str) -> str:
    """Of an attribute's value, or of a string in a script. Either may hold HTML."""
    plain = _ESCAPE.sub(lambda m: chr(int(m[1], 16)) if m[1] else m[2] or "\n", string)
    return _TAG.sub("\n", html.unescape(plain))


def texts_in(markup: str) -> Iterator[str]:
    """Sidebars, descriptions and JSON-LD included."""
    parts = _BETWEEN_BLOCKS.split(markup)
    yield from map(_shown, parts[::2])
    yield from (_meant(s) for part in parts for s in _STRING.findall(part) if " " in s)


def without_sentences(markup: str, cleaned: Callable[[str], str]) -> str:
    def string(match: re.Match[str]) -> str:
        text = _meant(match[1]) if " " in match[1] else ""
        return match[0] if cleaned(text) == text else '""'

    parts = _BETWEEN_BLOCKS.split(markup)
    for number in range(0, len(parts), 2):
        if (left := cleaned(text := _shown(parts[number]))) != text:
            parts[number] = html.escape(left, quote=False)
    return "".join(_STRING.sub(string, part) for part in parts)
