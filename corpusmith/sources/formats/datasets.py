"""Datasets with a text in each row: JSON Lines, CSV and Parquet."""

import json
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from functools import partial
from itertools import islice
from typing import IO, Any

from corpusmith.errors import describe, needs_extra
from corpusmith.http.content_codings import size_limit, too_large
from corpusmith.http.headers import UTF8_TEXT
from corpusmith.sources.capture import Capture, payload_digest
from corpusmith.sources.formats import reddit
from corpusmith.sources.formats.columns import Columns, date_of, parse_columns
from corpusmith.sources.formats.csv_rows import CsvRows
from corpusmith.sources.formats.day_order import DayOrder
from corpusmith.sources.formats.files import Origin
from corpusmith.sources.formats.lines import lines_of
from corpusmith.sources.formats.members import Damaged, refuse_a_bomb, unpacked
from corpusmith.sources.formats.rows import RowContent, content_of
from corpusmith.sources.places import Damage, FilePlace
from corpusmith.sources.streams import Blocks

_ROWS_A_READ = 64
_MOST_SHAPES = 100

NumberedRow = tuple[int, Mapping[str, Any] | str | None]
"""In place of a row stands what is wrong with it, or None if it is too long."""


class Dataset:
    """One file. Rows and lines are counted from 1."""

    def __init__(
        self, origin: Origin, start: FilePlace, largest: int, counts: Counter[str]
    ) -> None:
        self._origin = origin
        self._start = start
        self._largest = largest
        self._counts = counts
        self._named = parse_columns(start.columns)
        self._columns: dict[tuple[str, ...], Columns] = {}
        """By the names in a row, since the rows of one file may differ."""
        self._is_checked = start.within > 1

    def of_json_lines(self, blocks: Iterator[bytes]) -> Iterator[Capture | Damage]:
        # Escapes can make a line six times as long as its text.
        lines = enumerate(lines_of(unpacked(blocks), 6 * size_limit(self._largest)), 1)
        unread = islice(lines, max(self._start.within - 1, 0), None)
        rows = (
            (number, None if line is None else _parsed(line))
            for number, line in unread
            if line is None or line.strip()
        )
        return self._captures(rows, "line")

    def of_csv(self, blocks: Blocks, reopen: Callable[[], Blocks]) -> Iterator[Capture | Damage]:
        order = DayOrder(partial(self._csv_column, reopen))
        return self._captures(self._csv_rows(blocks, order), "line")

    def of_parquet(self, file: IO[bytes]) -> Iterator[Capture | Damage]:
        return self._captures(self._parquet_rows(file), "row")

    def _csv_table(self, blocks: Blocks) -> CsvRows:
        table = CsvRows(unpacked(blocks), size_limit(self._largest))
        table.find_header(self._has_a_text)
        return table

    def _csv_column(self, reopen: Callable[[], Blocks], column: str) -> Iterator[str]:
        with closing(reopen()) as blocks, suppress(Damaged):
            rows = self._csv_table(blocks).rows("")
            yield from (row[column] for _, row in rows if isinstance(row, dict))

    def _csv_rows(self, blocks: Blocks, order: DayOrder) -> Iterator[NumberedRow]:
        table = self._csv_table(blocks)
        blank = dict.fromkeys(table.header)
        if self._origin.name and not (self._named or self._has_a_text(table.header)):
            self._counts["CSV files without a text column"] += 1  # It only lay in a folder.
            return
        columns = self._columns_of(blank)
        for number, row in table.rows("".join(columns.text)):
            if number < self._start.within:
                continue
            if isinstance(row, dict):
                for column in (*columns.date, *columns.published):
                    row[column] = order.made_clear(row[column], column)
            yield number, row

    def _has_a_text(self, header: Sequence[str]) -> bool:
        blank = dict.fromkeys(header)
        return self._is_of_reddit(blank) or bool(Columns.of(blank, self._named).text)

    def _parquet_rows(self, file: IO[bytes]) -> Iterator[NumberedRow]:
        with needs_extra("parquet"):
            import pyarrow
            from pyarrow.parquet import ParquetFile
        try:
            table = ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)
            number = 0
            names = self._needed_among(_blank_row(table.schema_arrow))
            for group in range(table.num_row_groups):
                size = table.metadata.row_group(group).num_rows
                if number + size >= self._start.within:
                    rows = enumerate(_rows_of_group(table, group, names), number + 1)
                    yield from islice(rows, max(self._start.within - number - 1, 0), None)
                number += size
        except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as error:
            raise Damaged(describe(error).rstrip(".")) from None

    def _needed_among(self, blank: Mapping[str, Any]) -> list[str]:
        if self._is_of_reddit(blank):
            return [name for name in reddit.REDDIT_COLUMNS if name in blank]
        of_reddit = {name for name in blank if "subreddit" in name.lower() or name == "_meta"}
        return sorted({path[0] for path in self._columns_of(blank) if path} | of_reddit)

    def _captures(self, rows: Iterator[NumberedRow], unit: str) -> Iterator[Capture | Damage]:
        """Of a run of bad rows, only the first is reported."""
        number = max(self._start.within - 1, 0)
        in_damage = False
        try:
            for number, row in rows:
                if row is None:
                    yield self._capture(number, unit, None)
                elif not isinstance(row, str):
                    yield from self._of_row(number, unit, row)
                elif not in_damage:
                    yield Damage(self._place(number), row, unit)
                in_damage = isinstance(row, str)
        except Damaged as error:
            yield Damage(self._place(number + 1), str(error), unit)

    def _is_of_reddit(self, row: Mapping[str, Any]) -> bool:
        return not self._named and reddit.is_of_reddit(row)

    def _columns_of(self, row: Mapping[str, Any]) -> Columns:
        """The first row must have a text and the columns that the user has named."""
        shape = tuple(row) + tuple(
            name for value in row.values() if isinstance(value, dict) for name in value
        )
        columns = self._columns.get(shape)
        if columns is None:
            columns = Columns.of(row, self._named)
            if len(self._columns) < _MOST_SHAPES:
                self._columns[shape] = columns
        if not (self._is_checked or self._is_of_reddit(row)):
            columns.check(row, self._named)
        self._is_checked = True
        return columns

    def _of_row(self, number: int, unit: str, row: Mapping[str, Any]) -> Iterator[Capture]:
        is_from_reddit = reddit.was_written_there(row)
        if is_from_reddit and (why := reddit.why_left_out(row)):
            self._counts[why] += 1
            return
        content = reddit.reddit_content(row) if self._is_of_reddit(row) else None
        if content is None:
            content = content_of(row, self._columns_of(row), self._origin)
            content = reddit.as_on_reddit(content) if is_from_reddit else content
        text = content.text
        body = text.encode(errors="replace") if isinstance(text, str) else text
        if body.strip():
            yield self._with_facts(self._capture(number, unit, body, content.url), content)
        else:
            self._counts["rows without text"] += 1

    def _with_facts(self, capture: Capture, content: RowContent) -> Capture:
        capture.facts = content.facts
        if content.facts is None:
            capture.headers = [("Content-Type", "text/html; charset=utf-8")]
        if date := date_of(content.fetched):
            capture.date = date
            capture.is_dated = True
        if content.has_unclear_date:
            self._counts["unclear dates, such as 01/02/2010"] += 1
        elif content.fetched and not date:
            self._counts["unclear dates, replaced by the file's"] += 1
        return capture

    def _capture(
        self, number: int, unit: str, body: bytes | None, url: str | None = None
    ) -> Capture:
        digest = payload_digest(body or b"")
        url = url or self._origin.url_of(digest, f"{unit}={number}")
        capture = self._origin.capture(url, digest, self._place(number))
        capture.headers = [("Content-Type", UTF8_TEXT)]
        if body is None or len(body) >= size_limit(self._largest):
            capture.fault = too_large(self._largest)
        else:
            capture.body = body
        return capture

    def _place(self, number: int) -> FilePlace:
        return self._start._replace(within=number)


def _parsed(line: bytes) -> dict[str, Any] | str:
    """The row, or what is wrong with it."""
    try:
        row = json.loads(line.decode().removeprefix("\ufeff"), strict=False)
    except UnicodeDecodeError:
        return "it is not UTF-8"
    except (ValueError, RecursionError):
        row = None
    return row if isinstance(row, dict) else "it is not a JSON object on one line"


def _rows_of_group(table: Any, group: int, names: list[str]) -> Iterator[dict[str, Any]]:
    sizes = table.metadata.row_group(group)
    packed = sum(sizes.column(n).total_compressed_size for n in range(sizes.num_columns))
    refuse_a_bomb(packed, sizes.total_byte_size)
    size = 0
    for batch in table.iter_batches(_ROWS_A_READ, [group], names, use_threads=False):
        size += batch.nbytes
        refuse_a_bomb(packed, size)
        yield from batch.to_pylist()


def _blank_row(fields: Any) -> dict[str, Any]:
    """A row that has all the columns of an Arrow schema, the nested ones too."""
    return {
        field.name: _blank_row(field.type) if str(field.type).startswith("struct") else None
        for field in fields
    }
