"""The rows of a CSV file of any size, as people and spreadsheets save it."""

import csv
import re
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice

from corpusmith.sources.formats.lines import as_utf8, lines_of

_SEPARATORS = "\t,;|"
_MOST_TITLE_LINES = 10
_TOO_LONG = "\0"
"""It stands for a line that is past the limit."""
_ROW_NAME = re.compile(r'"\d+"')
_NO_VALUE = frozenset(["NA", "<NA>", "NaN", "nan", "NaT", "NULL", "\\N"])
"""As R, pandas and databases write an empty cell."""
_UNDECODED = re.compile("[\udc80-\udcff]")

Row = dict[str, str] | str | None
"""Its cells by column, or what is wrong with it, or None if it is too long."""


class CsvRows:
    """Finds the header and the separator, and then reads on row by row."""

    def __init__(self, blocks: Iterator[bytes], longest: int) -> None:
        csv.field_size_limit(max(longest, csv.field_size_limit()))
        self._lines = map(_decoded, lines_of(_with_line_feeds(as_utf8(blocks)), longest))
        self._unread = deque[str]()
        self._separator = ","
        self.line_number = 0
        """Of the last line that was read."""
        self.header: list[str] = []

    def find_header(self, is_header: Callable[[Sequence[str]], bool]) -> None:
        """Pass over title lines. If no line is a header, the first with several cells is taken."""
        lines = list(islice(self._lines, _MOST_TITLE_LINES))
        candidates = [
            (number, separator, [cell.strip() for cell in _cells_of_line(line, separator)])
            for number, line in enumerate(lines, 1)
            for separator in _SEPARATORS
        ]
        headers = [candidate for candidate in candidates if is_header(candidate[2])]
        headers = headers or [candidate for candidate in candidates if candidate[2][1:]][:1]
        if candidates:
            self.line_number, self._separator, header = max(
                headers or candidates, key=lambda candidate: len(candidate[2])
            )
            self.header = _numbered_if_repeated(header)
        self._unread.extend(lines[self.line_number :])
        if self._unread and self._has_a_row_name(self._unread[0]):
            self.header.insert(0, "")

    def _has_a_row_name(self, line: str) -> bool:
        """R's `write.table` numbers the rows, and leaves that column out of the header."""
        is_wider = len(_cells_of_line(line, self._separator)) == len(self.header) + 1
        return is_wider and bool(_ROW_NAME.match(line))

    def rows(self, text_column: str) -> Iterator[tuple[int, Row]]:
        """Each with the number of its first line. Blank ones are left out."""
        for line in self._next_lines():
            number = self.line_number
            cells = self._cells_from(line)
            if line.count(f'"{self._separator}"') >= len(self.header):
                del cells[len(self.header) :]  # All are quoted, so these are no part of the text.
            if any(map(str.strip, cells)):
                yield number, self._row_of(cells, text_column)

    def _next_lines(self) -> Iterator[str]:
        while (line := self._next_line()) is not None:
            self.line_number += 1
            yield line

    def _next_line(self) -> str | None:
        return self._unread.popleft() if self._unread else next(self._lines, None)

    def _cells_from(self, line: str) -> list[str]:
        """A quotation mark that is only part of a text must not swallow the rows below."""
        if '"' not in line:
            return line.split(self._separator)
        further: list[str] = []

        def more_lines() -> Iterator[str]:
            for following in self._next_lines():
                further.append(following)
                yield following + "\n"

        lines = chain([line + "\n"], more_lines())
        try:
            return next(csv.reader(lines, delimiter=self._separator, strict=True))
        except csv.Error:
            self._unread.extendleft(reversed(further))
            self.line_number -= len(further)
            return line.split(self._separator)

    def _row_of(self, cells: list[str], text_column: str) -> Row:
        width = len(self.header)
        if _TOO_LONG in cells:
            return None
        if any(map(_UNDECODED.search, cells)):
            return "it is not UTF-8. Save the file as CSV in UTF-8"
        if any(map(str.strip, cells[width:])):
            if self.header[-1] != text_column:
                return f"it has more cells than columns. Quote each text with {self._separator!r}"
            cells[width - 1 :] = [self._separator.join(cells[width - 1 :])]
        values = ("" if cell in _NO_VALUE else cell for cell in cells)
        return dict(zip(self.header, chain(values, [""] * width), strict=False))


def _numbered_if_repeated(names: Sequence[str]) -> list[str]:
    """As pandas does: the second column that is called Id becomes Id.1."""
    earlier = Counter[str]()
    numbered = []
    for name in names:
        numbered.append(f"{name}.{earlier[name]}" if earlier[name] else name)
        earlier[name] += 1
    return numbered


def _with_line_feeds(blocks: Iterator[bytes]) -> Iterator[bytes]:
    """Old spreadsheets on the Mac end a line with a carriage return alone."""
    head = next(blocks, b"")
    blocks = chain([head], blocks)
    if b"\r" in head and b"\n" not in head:
        return (block.replace(b"\r", b"\n") for block in blocks)
    return blocks


def _decoded(line: bytes | None) -> str:
    return _TOO_LONG if line is None else line.rstrip(b"\r").decode(errors="surrogateescape")


def _cells_of_line(line: str, separator: str) -> list[str]:
    try:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:
        return []
    while cells and not cells[-1].strip():
        cells.pop()
    return cells
