"""The rows that a corpus gives: an iterator of dicts that is also a stream for Arrow."""

from collections.abc import Generator, Iterator
from contextlib import closing
from typing import TYPE_CHECKING, Any, Generic, TypeVar, cast

from corpusmith.errors import CorpusError
from corpusmith.exports.arrow import ArrowLayout
from corpusmith.exports.export import Export

if TYPE_CHECKING:
    from pyarrow import RecordBatchReader, Table

R = TypeVar("R")


class Rows(Generic[R]):
    """They stream from one state of the store. Each way into Arrow begins again at the first."""

    def __init__(self, export: Export) -> None:
        self._export = export
        self._rows = self._read()
        self._is_closed = False

    def _read(self) -> Generator[R, None, None]:
        with self._export.reading() as store:
            yield from cast(Iterator[R], self._export.rows(store))

    def __iter__(self) -> Iterator[R]:
        return self

    def __next__(self) -> R:
        if self._is_closed:
            raise CorpusError("The corpus is closed. Read its rows inside the `with` block.")
        return next(self._rows)

    def close(self) -> None:
        self._is_closed = True
        self._rows.close()

    def to_reader(self) -> "RecordBatchReader":
        """Arrow batches of bounded size, for more rows than fit in memory."""

        def layout_and_batches() -> Iterator[Any]:
            with self._export.reading() as store:
                layout = ArrowLayout(self._export.columns(store))
                yield layout
                yield from layout.batches(self._export.rows(store))

        batches = layout_and_batches()
        layout: ArrowLayout = next(batches)
        return layout.reader(batches)

    def to_arrow(self) -> "Table":
        with closing(self.to_reader()) as reader:
            return reader.read_all()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """Polars, DuckDB and pyarrow take any object that has this."""
        return self.to_reader().__arrow_c_stream__(requested_schema)
