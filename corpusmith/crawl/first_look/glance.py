"""A page's visible text at a glance: all of it, roughly, in a tenth of the time of a parse.

It may show more than a browser would, but must not show less.
"""

import re
from dataclasses import dataclass
from string import ascii_lowercase, digits

import numpy as np
from numpy.typing import NDArray

from corpusmith.extraction.html.blocks import BLOCK_TAGS

Places = NDArray[np.intp]

_NO_TAG, _INLINE, _BLOCK, _META, _SCRIPT, _STYLE, _COMMENT = range(7)
_SPACING = bytes.maketrans(b">\n\r\t", b"\n   ")
_PADDING = b"<html>"
# It has no capturing group: within a possessive repeat, one can raise SystemError in Python 3.11.
_WHOLE_TAGS = re.compile(
    rb"""(?:[^<]++|<(?![a-z])|<title\b.*?</title|<textarea\b.*?</textarea
    |<(?!title|textarea)(?:[^>"']++|"[^"]*+"|'[^']*+')*+>)*+""",
    re.I | re.S | re.X,
)
# A tag such as <scroll-view> only begins like one of these, and in SVG they may close themselves.
_OPENS_CODE = re.compile(rb"<(?:script|style)(?:\s[^>]*+)?(?<!/)>", re.I)
_ALPHABET = ascii_lowercase + digits + "!-"
_BITS = 6
_LONGEST_SCRIPT_TAG = 300
_COUNTING = np.arange(1 << 18)
_DIGIT = np.zeros(256, np.uint32)
for _number, _character in enumerate(_ALPHABET, 1):
    _DIGIT[[ord(_character), ord(_character.upper())]] = _number
# The first two characters of a name as one number, by their two bytes.
_PAIR = (_DIGIT[None, :] << 2 * _BITS | _DIGIT[:, None] << _BITS).ravel()


def _kinds_of_tags() -> NDArray[np.uint8]:
    """A tag is known by the first three characters of its name. Most unknown ones are inline."""
    kinds = np.full((1 << _BITS,) * 3, _NO_TAG, np.uint8)
    kinds[_DIGIT[list(f"{ascii_lowercase}!".encode())]] = _INLINE
    names = dict.fromkeys([*BLOCK_TAGS, "br", "title", "option", "button"], _BLOCK)
    for name, kind in (
        names | {"meta": _META, "script": _SCRIPT, "style": _STYLE, "!--": _COMMENT}
    ).items():
        first, second, third = _DIGIT[list(name.ljust(3).encode()[:3])]
        kinds[first, second, third if second else slice(None)] = kind
    return kinds.ravel()


_KINDS = _kinds_of_tags()


@dataclass(frozen=True)
class Glance:
    """A page's text, meta tags and JSON-LD, as bytes."""

    text: bytes
    """In the page's encoding, with its character references, and a line for each block."""
    meta_tags: bytes
    linked_data: list[bytes]
    """The scripts that hold JSON-LD."""


def glance(html: bytes) -> Glance:
    """The encoding must be one in which < and > are the bytes that ASCII has for them."""
    html = b"".join((_PADDING, html, _PADDING, bytes(7)))
    data = np.frombuffer(html, np.uint8)
    brackets = _brackets_in(data)
    places = np.flatnonzero(data.take(brackets) == ord("<"))
    opens = brackets.take(places)
    quads = np.ndarray(len(html) - 4, "<u4", html, 1, (1,))  # The four bytes after each place.
    heads = quads[opens]
    is_end = (heads & 0xFF) == ord("/")
    heads >>= is_end.view(np.uint8) << 3
    kinds = _KINDS.take(_PAIR.take(heads & 0xFFFF) | _DIGIT.take(heads >> 16 & 0xFF))
    if not kinds.all():  # As in "<3".
        places, opens, is_end, kinds = (
            column[kinds > 0] for column in (places, opens, is_end, kinds)
        )
    ends = brackets.take(places + 1)
    # Most comments hold no tag, and can be passed over as one.
    comments = np.flatnonzero(kinds == _COMMENT)
    last_bytes = quads[ends[comments] - 4] >> 8
    kinds[comments[last_bytes == int.from_bytes(b"-->", "little")]] = _INLINE
    # The text after a block's tag begins with that tag's ">", which becomes a line feed.
    starts = ends[:-1] + (kinds[:-1] != _BLOCK)
    linked_data = []
    for first, last, start, end, kind in _hidden(html, opens, ends, kinds, is_end):
        starts[first:last] = len(html)
        if kind == _COMMENT:
            starts[last] = end
        elif html.find(b"ld+json", start, start + _LONGEST_SCRIPT_TAG) >= 0:
            linked_data.append(html[start:end])
    metas = np.flatnonzero(kinds == _META)
    spans = zip(opens[metas].tolist(), ends[metas].tolist(), strict=True)
    meta_tags = b">".join([*(html[start:end] for start, end in spans), b""])
    return Glance(_text_between(data, starts, opens[1:]), meta_tags, linked_data)


def _brackets_in(data: NDArray[np.uint8]) -> Places:
    """Finding the blocks of eight bytes that hold one comes first, which is a little faster."""
    folded = data[: len(data) & -8] | 2  # "<" differs from ">" in that one bit.
    blocks = np.equal(folded, ord(">"), out=folded.view(bool)).view(np.uint64)
    numbers = np.flatnonzero(blocks != 0)
    places = np.flatnonzero(blocks.take(numbers).view(bool))
    return numbers.take(places >> 3) << 3 | places & 7


def _hidden(
    html: bytes, opens: Places, ends: Places, kinds: NDArray[np.uint8], is_end: NDArray[np.bool_]
) -> list[tuple[int, int, int, int, int]]:
    """For each script, style sheet and comment: its first and last tag, its span and its kind."""
    tags = np.flatnonzero(kinds >= _SCRIPT)
    # In an attribute, a "<" comes before the tag that it stands in has ended.
    is_in_a_tag = ends.take(tags - 1) == opens.take(tags)
    columns = (tags, opens.take(tags), kinds.take(tags), is_end.take(tags), is_in_a_tag)
    ranges = []
    reached = 0
    begun = 0
    begun_at = 0
    begun_kind = _NO_TAG
    for tag, at, kind, closes, is_quoted in zip(
        *(column.tolist() for column in columns), strict=True
    ):
        if at < reached:
            continue
        if closes:
            if kind == begun_kind:
                if _OPENS_CODE.match(html, begun_at):
                    ranges.append((begun, tag, begun_at, at, kind))
                begun_kind = _NO_TAG
                reached = at
        elif is_quoted:
            continue
        elif kind != _COMMENT:
            # One that has begun already either quotes this one, or was itself only quoted.
            if not (begun_kind and _WHOLE_TAGS.fullmatch(html, reached, begun_at)):
                begun = tag
                begun_at = at
                begun_kind = kind
            else:
                reached = begun_at
        elif not begun_kind:
            end = html.find(b"-->", at + 2)
            if end < 0:
                break
            if html.rfind(b"<!--", at, end) == at:
                reached = end + 3
                last = tag if opens[tag + 1] > end else int(opens.searchsorted(end)) - 1
                ranges.append((tag, last, at, reached, kind))
    return ranges


def _text_between(data: NDArray[np.uint8], starts: Places, stops: Places) -> bytes:
    lengths = stops - starts
    shown = np.flatnonzero(lengths > 0)
    starts = starts.take(shown)
    lengths = lengths.take(shown)
    totals = lengths.cumsum()
    indices = np.repeat(starts + lengths - totals, lengths)
    size = len(indices)
    indices += _COUNTING[:size] if size <= len(_COUNTING) else np.arange(size)
    text = data.take(indices, mode="wrap")
    # Most of it is indentation.
    is_kept = text > ord(" ")
    is_kept[1:] |= is_kept[:-1] & (text[:-1] != ord(">"))
    return bytes(text.compress(is_kept).data).translate(_SPACING)
