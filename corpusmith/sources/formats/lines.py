"""Cut a stream into lines, or into parts of whole paragraphs, of bounded size."""

import codecs
from collections.abc import Iterator
from itertools import chain

from w3lib.encoding import read_bom

PART = 200_000
"""The most bytes in one part of a long text."""
_ENDS = (b"\n\n", b"\n\r\n", b"\n", b"\r", b" ")


def lines_of(blocks: Iterator[bytes], longest: int) -> Iterator[bytes | None]:
    """None stands for a line that is longer than `longest`."""
    pieces: list[bytes] = []
    size = 0
    for block in chain(blocks, [b"\n"]):
        *ended, rest = block.split(b"\n")
        for end in ended:
            yield b"".join([*pieces, end]) if size + len(end) <= longest else None
            pieces = []
            size = 0
        size += len(rest)
        pieces = [*pieces, rest] if size <= longest else []


def parts_of(blocks: Iterator[bytes]) -> Iterator[bytes]:
    """A part ends at a blank line if it can, or else at a line or a word.

    `blocks` must have been through `as_utf8`.
    """
    rest = b""
    for block in blocks:
        rest += block
        while len(rest) > PART:
            cuts = (rest.rfind(end, PART // 2, PART) for end in _ENDS)
            cut = next((at + 1 for at in cuts if at >= 0), 0) or _start_of_character(rest, PART)
            yield rest[:cut]
            rest = rest[cut:]
    if rest.strip():
        yield rest


def as_utf8(blocks: Iterator[bytes]) -> Iterator[bytes]:
    """A text with a byte order mark becomes UTF-8, since UTF-16 cannot be cut at any line feed."""
    head = next(blocks, b"")
    encoding, mark = read_bom(head)
    if not (encoding and mark):
        return chain([head], blocks)
    return map(
        str.encode, codecs.iterdecode(chain([head[len(mark) :]], blocks), encoding, "replace")
    )


def _start_of_character(data: bytes, at: int) -> int:
    return next((n for n in range(at, at - 4, -1) if data[n] & 0xC0 != 0x80), at)
