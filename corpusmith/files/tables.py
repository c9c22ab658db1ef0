"""Read a table as a person or a spreadsheet saves it."""

import csv
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import filterfalse
from pathlib import Path

from corpusmith.errors import CorpusError
from corpusmith.files.reading import read_text

_SEPARATORS = "\t;,|"
_SPREADSHEETS = (".xlsx", ".xls", ".ods", ".numbers")
_MOST_TITLE_LINES = 10
_MOST_LINES_A_ROW = 200


@dataclass(frozen=True)
class Form:
    """What a kind of table holds."""

    columns: Mapping[str, Collection[str]]
    """The columns that are needed, each with the headers that it goes by, in lower case."""
    is_row: Callable[[Sequence[str]], bool]
    """Whether these cells look like data, and not like a title or the rest of a quoted cell."""
    may_be_a_list: bool = False
    """A plain list of values is fine too, so a comma alone does not make a table."""
    takes_any_encoding: bool = False
    """The needed columns are ASCII, so it does not matter if the others are misread."""


@dataclass(frozen=True)
class TableRow:
    """One row of a user's table, with the number of its line."""

    line: int
    cells: list[str]
    text: str
    """Its first line as it stands in the file."""


@dataclass(frozen=True)
class Table:
    """A user's table, and where its known columns are."""

    path: Path
    rows: list[TableRow]
    separator: str
    header: Sequence[str] = ()
    places: Mapping[str, int] = field(default_factory=dict)
    """Where each needed column is, if the file has a header."""
    names: Sequence[str] = ()
    """The header with its capitals."""

    def with_header(self, *columns: str) -> "Table":
        """Name the columns of a table that has no header."""
        return replace(self, header=columns, places={column: n for n, column in enumerate(columns)})

    def cell(self, row: TableRow, column: str) -> str:
        """In the last column, a comma or semicolon that was not quoted is part of the text."""
        place = self.places[column]
        last = len(self.header) - 1
        if len(row.cells) > len(self.header) and self.separator != "\t":
            if last not in self.places.values():
                problem = (
                    f"more cells than columns. Put quotes around a text with {self.separator!r}"
                )
                raise self.error(row, problem)
            if place == last:
                return self.separator.join(row.cells[last:]).strip()
        return row.cells[place].strip() if place < len(row.cells) else ""

    def error(self, row: TableRow, problem: str) -> CorpusError:
        return CorpusError(f"{self.path}, line {row.line}: {problem.rstrip('.')}.")


def read_table(path: Path, form: Form) -> Table:
    """Leave out titles, the header, blank rows and lines that start with #."""
    if path.suffix.lower() in _SPREADSHEETS:
        raise CorpusError(f"{path} is a spreadsheet's own file. Save it as CSV in UTF-8.")
    lines = read_text(path, strict=not form.takes_any_encoding).split("\n")
    head = [n for n, line in enumerate(lines[:1000]) if not _is_blank(line)][:_MOST_TITLE_LINES]
    for number in head:
        if table := _below_a_header(path, lines, number, form) or _from_a_row(
            path, lines, number, form
        ):
            return table
    return Table(path, list(_rows(lines, 0, "\t", form)), "\t")


def _below_a_header(path: Path, lines: list[str], number: int, form: Form) -> Table | None:
    for separator in _separators_for(lines[number], path):
        names = [cell.strip() for cell in _split(lines[number], separator)]
        header = [name.lower() for name in names]
        if places := _places(header, form):
            is_list = len(header) == 1 and path.suffix.lower() != ".csv"
            separator = "\t" if is_list else separator
            rows = _rows(lines, number + 1, separator, form)
            return Table(path, list(rows), separator, header, places, names)
    return None


def _from_a_row(path: Path, lines: list[str], number: int, form: Form) -> Table | None:
    """For a table without a known header."""
    for separator in _separators_for(lines[number], path):
        if form.is_row(_split(lines[number], separator)):
            titles = filterfalse(_is_blank, lines[:number])
            is_table = path.suffix.lower() == ".csv" or any(separator in line for line in titles)
            separator = separator if is_table or not form.may_be_a_list else "\t"
            return Table(path, list(_rows(lines, number, separator, form)), separator)
    return None


def _is_blank(line: str) -> bool:
    return not line.strip(f'{_SEPARATORS} "\u200b\ufeff') or line.lstrip().startswith(("#", "//"))


def _separators_for(line: str, path: Path) -> list[str]:
    """Those in the line, outside quotes, a tab first and the others as they come."""
    bare = re.sub(r'"[^"]*"', "", line)
    by_count = sorted(
        (mark for mark in _SEPARATORS if mark in bare),
        key=lambda mark: (mark != "\t", bare.index(mark)),
    )
    return by_count or ["," if path.suffix.lower() == ".csv" else "\t"]


def _places(header: Sequence[str], form: Form) -> dict[str, int]:
    places = {
        column: next((place for place, name in enumerate(header) if name in names), -1)
        for column, names in form.columns.items()
    }
    return {} if -1 in places.values() else places


def _split(line: str, separator: str) -> list[str]:
    return _parse([line], separator) or _trimmed(line.split(separator))


def _parse(lines: Iterable[str], separator: str) -> list[str] | None:
    """One row, or None if its quotes are not those of a spreadsheet."""
    try:
        return _trimmed(next(csv.reader(lines, delimiter=separator, strict=True), []))
    except csv.Error:
        return None


def _trimmed(cells: list[str]) -> list[str]:
    while cells and not cells[-1].strip():
        cells.pop()
    return cells


def _rows(lines: Sequence[str], start: int, separator: str, form: Form) -> Iterator[TableRow]:
    end = start

    def row_lines(first: int) -> Iterator[str]:
        """A quotation mark that is never closed must not swallow the rows below."""
        nonlocal end
        for number in range(first, min(first + _MOST_LINES_A_ROW, len(lines))):
            line = lines[number]
            if (
                number > first
                and '"' not in line
                and separator in line
                and form.is_row(_split(line, separator))
            ):
                return
            end = number + 1
            yield line + "\n"

    while (number := end) < len(lines):
        end = number + 1
        if not _is_blank(lines[number]):
            cells = _parse(row_lines(number), separator)
            if cells is None:
                cells = _trimmed(lines[number].split(separator))
                end = number + 1
            yield TableRow(number + 1, cells, lines[number].strip())
