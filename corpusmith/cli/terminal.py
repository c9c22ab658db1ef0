"""Print text that came from the web."""

import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence

_CONTROL = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def printable(text: str) -> str:
    """Escape sequences in a page must not reach the terminal as commands."""
    return _CONTROL.sub("\ufffd", text)


def print_lines(lines: Iterable[str]) -> None:
    for line in lines:
        sys.stdout.buffer.write(f"{printable(line)}\n".encode())
    sys.stdout.buffer.flush()


def tell(message: str) -> None:
    print(printable(message), file=sys.stderr)


def counted(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts.items())


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> Iterator[str]:
    lines = [header, *rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    for line in lines:
        yield "  ".join(
            cell.ljust(width) for cell, width in zip(line, widths, strict=True)
        ).rstrip()
