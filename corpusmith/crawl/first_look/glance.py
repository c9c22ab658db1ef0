"""A page's visible text at a glance: all of it, roughly, in a fifth of the time of a parse.

It may show more than a browser would, but must not show less.
"""

import re
from dataclasses import dataclass
from string import ascii_lowercase, digits

import numpy as np
from numpy.typing import NDArray

_ALPHABET = ascii_lowercase + digits + "!?"
_BASE = len(_ALPHABET) + 1
_DIGIT = np.zeros(256, np.intp)
for _number, _character in enumerate(_ALPHABET, 1):
    _DIGIT[[ord(_character), ord(_character.upper())]] = _number

# A tag is known by the first three characters of its name.
_BLOCK, _INLINE, _HIDING, _META = range(4)
_NAMES = {
    _INLINE: "a b i q s u em tt abbr bdi big cite code del font img ins kbd mark small span strong "
    "sub sup time var wbr",
    _HIDING: "script style",
    _META: "meta",
}
_KINDS = np.zeros(_BASE**3, np.uint8)
for _kind, _names in _NAMES.items():
    for _name in _names.split():
        _KINDS[np.dot(_DIGIT[list(_name.ljust(3).encode()[:3])], [_BASE**2, _BASE, 1])] = _kind

_HIDING_TAG = re.compile(rb"<(/?)(script|style)[\s>/]", re.I)
_SPACING = bytes.maketrans(b">\n\r\t", b"\n   ")
_PADDING = b"<html>"


@dataclass(frozen=True)
class Glance:
    text: bytes
    """In the page's encoding, with its character references, and a line for each block."""
    meta_tags: bytes
    linked_data: list[bytes]
    """The scripts that hold JSON-LD."""


def glance(html: bytes) -> Glance:
    """The encoding must be one in which < and > are the bytes that ASCII has for them."""
    html = b"".join((_PADDING, html, _PADDING))
    data = np.frombuffer(html, np.uint8)
    brackets = np.flatnonzero(data | 2 == ord(">"))  # "<" differs from ">" in that one bit.
    places = np.flatnonzero(data.take(brackets) == ord("<"))
    opens = brackets.take(places)
    names = opens + 1 + (data.take(opens + 1) == ord("/"))
    first, second, third = (_DIGIT.take(data.take(names + n)) for n in range(3))
    kinds = _KINDS.take((first * _BASE + second) * _BASE + third * (second > 0))
    is_tag = (first > 0) & ((first <= len(ascii_lowercase)) | (first >= _BASE - 2))  # Not "<3".
    opens, kinds, ends = opens[is_tag], kinds[is_tag], brackets.take(places[is_tag] + 1)
    # The text after a block's tag begins with that tag's ">", which becomes a line feed.
    starts = ends[:-1] + (kinds[:-1] == _INLINE)
    lengths = np.maximum(opens[1:] - starts, 0)
    linked_data = []
    for begin, end in _hidden(html, opens, ends, np.flatnonzero(kinds == _HIDING)):
        lengths[begin:end] = 0
        if b"ld+json" in html[opens[begin] : ends[begin]]:
            linked_data.append(html[ends[begin] : opens[end]])
    text = data.take(
        np.repeat(starts - (lengths.cumsum() - lengths), lengths) + np.arange(lengths.sum())
    )
    metas = np.flatnonzero(kinds == _META)
    spans = zip(opens[metas].tolist(), ends[metas].tolist(), strict=True)
    return Glance(
        _squeezed(text), b">".join([html[start:end] for start, end in spans]), linked_data
    )


def _hidden(
    html: bytes, opens: NDArray[np.intp], ends: NDArray[np.intp], tags: NDArray[np.intp]
) -> list[tuple[int, int]]:
    """The ranges of tags from which a script or a style sheet runs."""
    ranges, begin, name = [], 0, b""
    for tag, at, end in zip(tags.tolist(), opens[tags].tolist(), ends[tags].tolist(), strict=True):
        if not (match := _HIDING_TAG.match(html, at)):
            continue
        if match[1] and match[2].lower() == name:
            ranges.append((begin, tag))
            name = b""
        elif not (match[1] or name or html[end - 1] == ord("/")):
            begin, name = tag, match[2].lower()
    return ranges


def _squeezed(text: NDArray[np.uint8]) -> bytes:
    """Most of it is indentation."""
    is_blank = (text <= ord(" ")) | (text == ord(">"))
    is_kept = (text > ord(" ")) | ~np.roll(is_blank, 1)
    return bytes(text[is_kept].data).translate(_SPACING)
