"""Write rows as JSON Lines, CSV, Parquet, plain text, CoNLL-U or Sketch Engine vertical."""

import codecs
import csv
import html
import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from io import StringIO
from itertools import chain, groupby, islice
from typing import IO, Any, cast

import regex

from corpusmith.encoding.controls import escaped, printable
from corpusmith.exports.arrow import ParquetFile
from corpusmith.exports.export import Export
from corpusmith.exports.shapes import Shape
from corpusmith.stores.base import Store
from corpusmith.text.words import EMOTICON

Rows = Iterable[Mapping[str, Any]]
Columns = Mapping[str, Shape]

_TOKEN = regex.compile(
    rf"{EMOTICON}|"
    r"\d+(?:[.,:'’]\d+)+|[\p{Han}\p{Hiragana}]\p{M}*"
    r"|[\w--\p{Han}--\p{Hiragana}]+(?:['’-][\w--\p{Han}--\p{Hiragana}]+)*|\.{2,}|(?=\S)\X",
    regex.V1,
)
_to_json = json.JSONEncoder(ensure_ascii=False).encode


def spreadsheet_text(value: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    is_formula = isinstance(value, str) and (
        value.lstrip().startswith(tuple("=+-@＝＋－＠")) or value.startswith(("\t", "\r"))
    )
    return f"'{value}" if is_formula else value


def csv_lines(header: Iterable[str], rows: Iterable[Iterable[Any]]) -> Iterator[str]:
    line = StringIO()
    writer = csv.writer(line)
    for cells in chain([header], rows):
        writer.writerow(
            spreadsheet_text(escaped(_to_json(cell)) if isinstance(cell, dict | list) else cell)
            for cell in cells
        )
        yield printable(line.getvalue())
        line.seek(0)
        line.truncate()


def _csv(rows: Rows, columns: Columns) -> Iterator[str]:
    """Each field of a record's data has a column. One whose name is taken gets a prefix."""
    fields = columns.get("data")
    if not isinstance(fields, Mapping):
        return csv_lines(columns, (row.values() for row in rows))
    fixed = [name for name in columns if name != "data"]
    header = fixed + [f"data.{name}" if name in fixed else name for name in fields]
    cells = ([*map(row.get, fixed), *map(row["data"].get, fields)] for row in rows)
    return csv_lines(header, cells)


def json_lines(rows: Rows) -> Iterator[str]:
    return (escaped(_to_json(row)) + "\n" for row in rows)


def _one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def _tokens(text: str) -> Iterator[tuple[str, bool]]:
    """Yield each token, and whether the next one follows without a space."""
    for match in _TOKEN.finditer(text):
        yield match[0].strip(), text[match.end() : match.end() + 1] not in ("", " ")


def _by_document(rows: Rows) -> Iterator[tuple[dict[str, str], Rows]]:
    """Yield each document's stated facts, and its sentences."""
    for facts, sentences in groupby(rows, lambda row: row["of"]):
        stated = {name: _one_line(str(value)) for name, value in facts.items() if value}
        yield stated, sentences


def _conllu(rows: Rows) -> Iterator[str]:
    for facts, sentences in _by_document(rows):
        yield f"# newdoc id = {facts.pop('id')}\n"
        yield from (f"# meta::{name} = {value}\n" for name, value in facts.items())
        for row in sentences:
            text = _one_line(row["text"])
            notes = {
                "sent_id": row["id"],
                "lang": row["language"],
                "url": row["url"],
                "crawl_date": row["crawl_date"],
                "author": _one_line(row["author"] or ""),
                "published": row["published"],
                "text": text,
            }
            yield from (f"# {name} = {value}\n" for name, value in notes.items() if value)
            for number, (token, glued) in enumerate(_tokens(text), 1):
                rest = "SpaceAfter=No" if glued else "_"
                yield f"{number}\t{token}\t_\t_\t_\t_\t_\t_\t_\t{rest}\n"
            yield "\n"


def _in_quotes(value: str) -> str:
    return html.escape(value, quote=False).replace('"', "&quot;")


def _vertical(rows: Rows) -> Iterator[str]:
    for facts, sentences in _by_document(rows):
        facts = {"url": facts["url"], "crawl_date": facts["crawl_date"]} | facts
        attributes = " ".join(f'{name}="{_in_quotes(value)}"' for name, value in facts.items())
        yield f"<doc {attributes}>\n"
        for row in sentences:
            yield f'<s id="{row["id"]}" lang="{row["language"]}">\n'
            for token, glued in _tokens(_one_line(row["text"])):
                yield html.escape(token, quote=False) + ("\n<g/>\n" if glued else "\n")
            yield "</s>\n"
        yield "</doc>\n"


class _EscapingWriter:
    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._decoder = codecs.getincrementaldecoder("utf-8")()

    def write(self, data: bytes) -> int:
        self._file.write(escaped(self._decoder.decode(data)).encode())
        return len(data)

    def flush(self) -> None:
        self._file.flush()


def escaping(file: IO[bytes]) -> IO[bytes]:
    """Escape the control characters in the JSON or RDF that a library writes to a file."""
    return cast(IO[bytes], _EscapingWriter(file))


def write_lines(lines: Iterator[str], file: IO[bytes]) -> None:
    while batch := list(islice(lines, 100)):
        file.write("".join(batch).encode(errors="replace"))


def write_jsonl(export: Export, store: Store, file: IO[bytes]) -> None:
    write_lines(json_lines(export.rows(store)), file)


def write_csv(export: Export, store: Store, file: IO[bytes]) -> None:
    write_lines(_csv(export.rows(store), export.columns(store, must_be_shared=False)), file)


def write_parquet(export: Export, store: Store, file: IO[bytes]) -> None:
    with closing(ParquetFile(file, export.columns(store))) as parquet:
        for row in export.rows(store):
            parquet.add(row)


def write_text(export: Export, store: Store, file: IO[bytes]) -> None:
    write_lines((_one_line(row["text"]) + "\n" for row in export.rows(store)), file)


def write_conllu(export: Export, store: Store, file: IO[bytes]) -> None:
    write_lines(_conllu(export.running_text(store)), file)


def write_vertical(export: Export, store: Store, file: IO[bytes]) -> None:
    write_lines(_vertical(export.running_text(store)), file)
