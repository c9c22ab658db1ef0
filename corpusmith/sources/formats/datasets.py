"""Datasets with a text in each row: JSON Lines and Parquet."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import islice
from string import punctuation
from typing import IO, Any
from urllib.parse import quote

from corpusmith.errors import describe, needs_extra
from corpusmith.http.content_codings import size_limit, too_large
from corpusmith.http.headers import POST, ROW, UTF8_TEXT
from corpusmith.sources.capture import Capture, payload_digest
from corpusmith.sources.formats.columns import Columns, date_of, parse_columns, value_at
from corpusmith.sources.formats.files import Origin
from corpusmith.sources.formats.lines import lines_of
from corpusmith.sources.formats.members import Damaged, refuse_a_bomb, unpacked
from corpusmith.sources.formats.reddit import post_in
from corpusmith.sources.places import Damage, Place
from corpusmith.urls.parsing import resolve

_ROWS_A_READ = 64
_MOST_LAYOUTS = 100
_MADLAD_FILE = re.compile(r"_(?:clean|noisy)_\d+\.")
_ESCAPED_AFTER_A_STOP = re.compile(r"\w[.!?…。।؟] ?\\n")


class Dataset:
    """One file. Rows and lines are counted from 1."""

    def __init__(self, origin: Origin, start: Place, largest: int, counts: Counter[str]) -> None:
        self._origin, self._start, self._largest, self._counts = origin, start, largest, counts
        self._named = parse_columns(start.columns)
        self._layouts: dict[tuple[str, ...], Columns] = {}

    def of_json_lines(self, blocks: Iterator[bytes]) -> Iterator[Capture | Damage]:
        # Escapes can make a line six times as long as its text.
        lines = enumerate(lines_of(unpacked(blocks), 6 * size_limit(self._largest)), 1)
        number, is_checked, in_damage = 0, self._start.within > 1, False
        try:
            for number, line in islice(lines, max(self._start.within - 1, 0), None):
                if line is None:
                    yield self._capture(number, "line", None)
                elif line.strip():
                    if isinstance(row := _parsed(line), str):
                        if not in_damage:
                            yield Damage(self._place(number), row, "line")
                    else:
                        yield from self._of_row(number, "line", row, is_checked)
                        is_checked = True
                    in_damage = isinstance(row, str)
        except Damaged as error:
            yield Damage(self._place(number + 1), str(error), "line")

    def of_parquet(self, file: IO[bytes]) -> Iterator[Capture | Damage]:
        with needs_extra("parquet"):
            import pyarrow
            from pyarrow.parquet import ParquetFile
        number = 0
        try:
            table = ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)
            blank = _blank_row(table.schema_arrow)
            columns = Columns.of(blank, self._named)
            columns.check(blank, self._named)
            names = sorted({path[0] for path in columns if path})
            for group in range(table.num_row_groups):
                facts = table.metadata.row_group(group)
                if number + facts.num_rows < self._start.within:
                    number += facts.num_rows
                    continue
                packed = sum(
                    facts.column(n).total_compressed_size for n in range(facts.num_columns)
                )
                size = 0
                refuse_a_bomb(packed, facts.total_byte_size)
                for batch in table.iter_batches(_ROWS_A_READ, [group], names, use_threads=False):
                    refuse_a_bomb(packed, size := size + batch.nbytes)
                    for row in batch.to_pylist():
                        if (number := number + 1) >= self._start.within:
                            yield from self._captures(
                                number, "row", *(value_at(row, path) for path in columns)
                            )
        except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as error:
            yield Damage(self._place(number + 1), describe(error).rstrip("."), "row")

    def _of_row(
        self, number: int, unit: str, row: Mapping[str, Any], is_checked: bool
    ) -> Iterator[Capture]:
        """The rows of one file may differ in their fields."""
        if not self._named and (post := post_in(row)):
            return self._captures(number, unit, post.text, post.url, post.date, post.facts)
        layout = tuple(row) + tuple(n for v in row.values() if isinstance(v, dict) for n in v)
        if (columns := self._layouts.get(layout)) is None:
            columns = Columns.of(row, self._named)
            if len(self._layouts) < _MOST_LAYOUTS:
                self._layouts[layout] = columns
        if not is_checked:
            columns.check(row, self._named)
        return self._captures(number, unit, *(value_at(row, path) for path in columns))

    def _captures(
        self, number: int, unit: str, text: Any, link: Any, stated: Any, post: str = ""
    ) -> Iterator[Capture]:
        if isinstance(text, list) and all(isinstance(line, str) for line in text):
            text = "\n".join(text)
        elif isinstance(text, str) and not post and self._has_escaped_line_breaks(text):
            text = text.replace("\\n", "\n")
        body = text.encode(errors="replace") if isinstance(text, str) else text
        if not (isinstance(body, bytes) and body.strip()):
            self._counts["rows without text"] += 1
            return
        url = resolve(link) if isinstance(link, str) else None
        capture = self._capture(number, unit, body, url)
        if post:
            capture.headers.append((POST, post))
        elif url:
            capture.headers.append((ROW, quote(str(link).strip().partition("#")[2], punctuation)))
        if date := date_of(stated):
            capture.date, capture.is_dated = date, True
        elif stated:
            self._counts["unclear dates, replaced by the file's"] += 1
        yield capture

    def _has_escaped_line_breaks(self, text: str) -> bool:
        """MADLAD-400 writes a line break as a backslash and an n."""
        if "\\n" not in text or "\n" in text:
            return False
        return bool(_MADLAD_FILE.search(self._start.file) or _ESCAPED_AFTER_A_STOP.search(text))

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

    def _place(self, number: int) -> Place:
        return self._start._replace(within=number)


def _parsed(line: bytes) -> dict[str, Any] | str:
    """The row, or what is wrong with it."""
    try:
        row = json.loads(line.decode("utf-8-sig"), strict=False)
    except UnicodeDecodeError:
        return "it is not UTF-8"
    except (ValueError, RecursionError):
        row = None
    return row if isinstance(row, dict) else "it is not a JSON object on one line"


def _blank_row(fields: Any) -> dict[str, Any]:
    """A row that has all the columns of an Arrow schema, the nested ones too."""
    return {
        field.name: _blank_row(field.type) if str(field.type).startswith("struct") else None
        for field in fields
    }
