"""Rows as Arrow batches and Parquet files, with real types."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import date, datetime
from typing import IO, Any

from corpusmith.errors import needs_extra
from corpusmith.exports.shapes import Json, ListOf, Published, Shape
from corpusmith.values.dates import parse_date

Row = Mapping[str, Any]
Convert = Callable[[Any], Any]

_BATCH_BYTES = 15_000_000
_AS_STATED = "_as_stated"


class ArrowLayout:
    """A `published` date becomes the moment at which it begins, and keeps its text beside it."""

    def __init__(self, columns: Mapping[str, Shape]) -> None:
        with needs_extra("parquet"):
            import pyarrow
        self._arrow = pyarrow
        self._columns = [(name, name, *self._column(shape)) for name, shape in columns.items()]
        self._columns += [
            (name + _AS_STATED, name, *self._column(str))
            for name, shape in columns.items()
            if shape is Published
        ]
        self.schema = pyarrow.schema([(name, kind) for name, _, kind, _ in self._columns])

    def _column(self, shape: Shape) -> tuple[Any, Convert]:
        """Its Arrow type, and how a value that is not null becomes one."""
        arrow = self._arrow
        if isinstance(shape, ListOf):
            kind, convert = self._column(shape.item)
            return arrow.list_(kind), lambda items: [_unless_null(convert, item) for item in items]
        if isinstance(shape, Mapping) and shape:
            fields = {name: self._column(inner) for name, inner in shape.items()}
            return arrow.struct(
                [(name, kind) for name, (kind, _) in fields.items()]
            ), lambda data: {
                name: _unless_null(convert, data.get(name)) for name, (_, convert) in fields.items()
            }
        plain: dict[object, tuple[Any, Convert]] = {
            None: (arrow.string(), str),
            str: (arrow.string(), str),
            bool: (arrow.bool_(), bool),
            int: (arrow.int64(), int),
            float: (arrow.float64(), float),
            date: (arrow.date32(), date.fromisoformat),
            datetime: (arrow.timestamp("us", "UTC"), datetime.fromisoformat),
            Published: (arrow.timestamp("us", "UTC"), parse_date),
            Json: (arrow.string(), lambda value: json.dumps(value, ensure_ascii=False)),
        }
        return plain[Json if isinstance(shape, Mapping) else shape]  # Parquet has no empty struct.

    def batch(self, rows: list[Row]) -> Any:
        arrays = [
            self._arrow.array([_unless_null(convert, row[source]) for row in rows], kind)
            for _, source, kind, convert in self._columns
        ]
        return self._arrow.record_batch(arrays, schema=self.schema)

    def batches(self, rows: Iterable[Row]) -> Iterator[Any]:
        waiting = _Waiting()
        for row in rows:
            if waiting.add(row):
                yield self.batch(waiting.take())
        if waiting.rows:
            yield self.batch(waiting.take())

    def reader(self, batches: Iterator[Any]) -> Any:
        return self._arrow.RecordBatchReader.from_batches(self.schema, batches)


def _unless_null(convert: Convert, value: Any) -> Any:
    return None if value is None else convert(value)


class _Waiting:
    def __init__(self) -> None:
        self.rows: list[Row] = []
        self._size = 0

    def add(self, row: Row) -> bool:
        """Return whether the rows fill a batch."""
        self.rows.append(row)
        self._size += 500 + 2 * len(row.get("text") or str(row.get("data", "")))
        return self._size > _BATCH_BYTES

    def take(self) -> list[Row]:
        rows = self.rows
        self.rows = []
        self._size = 0
        return rows


class ParquetFile:
    """Writes row groups of bounded size."""

    def __init__(self, file: IO[bytes] | str, columns: Mapping[str, Shape]) -> None:
        self._layout = ArrowLayout(columns)
        self._waiting = _Waiting()
        from pyarrow.parquet import ParquetWriter

        self._writer = ParquetWriter(file, self._layout.schema, compression="zstd")

    def add(self, row: Row) -> None:
        if self._waiting.add(row):
            self._writer.write_batch(self._layout.batch(self._waiting.take()))

    def close(self) -> None:
        if self._waiting.rows:
            self._writer.write_batch(self._layout.batch(self._waiting.take()))
        self._writer.close()
