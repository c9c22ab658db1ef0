"""Print text that came from the web."""

import json
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence

from corpusmith.encoding.controls import printable

UNFINISHED_REBUILD = "The last rebuild is unfinished: some pages still have the earlier settings."


def setting_lines(values: Mapping[str, object]) -> list[str]:
    return [
        f"{name}={value if isinstance(value, str) else json.dumps(value)}"
        for name, value in values.items()
    ]


def print_lines(lines: Iterable[str]) -> None:
    for line in lines:
        sys.stdout.buffer.write(f"{printable(line)}\n".encode())
    sys.stdout.buffer.flush()


def tell(message: str) -> None:
    print(printable(message), file=sys.stderr)


def plural(count: int, noun: str) -> str:
    several = f"{noun[:-1]}ies" if noun.endswith("y") else f"{noun}s"
    return f"{count:,} {noun if count == 1 else several}"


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
