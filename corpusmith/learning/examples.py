"""Read the file of example records that `corpusmith learn` takes."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from corpusmith.errors import CorpusError
from corpusmith.files.reading import read_text
from corpusmith.files.tables import Form, read_table
from corpusmith.learning.rules import Value
from corpusmith.urls.parsing import redact, resolve

_URL = "url"
_DATE = "crawl_date"
# `export records` writes these beside the fields.
_OF_THE_EXPORT = ("last_seen", "extractor")
_FORM = Form({_URL: (_URL,)}, is_row=lambda cells: any(map(resolve, cells)))


@dataclass(frozen=True)
class ExampleRecord:
    """A record as the user gave it, with its page's URL."""

    url: str
    crawl_date: str
    values: dict[str, Value]
    """The fields that it leaves empty are missing."""


def read_examples(path: Path) -> list[ExampleRecord]:
    text = read_text(path).strip()
    rows = _json_rows(path, text) if text.startswith(("{", "[")) else _table_rows(path)
    return examples_of(rows, str(path))


def examples_of(rows: Iterable[Mapping[str, Any]], origin: str) -> list[ExampleRecord]:
    """`origin` names the rows in an error."""
    examples = [_example_of(row, origin) for row in rows]
    if not examples:
        raise CorpusError(f"{origin} has no example. Give a url, and a column for each field.")
    return examples


def _example_of(row: Mapping[str, Any], origin: str) -> ExampleRecord:
    by_lower_name = {name.strip().lower(): value for name, value in row.items()}
    given = str(by_lower_name.get(_URL) or "")
    url = resolve(given)
    if not url:
        problem = f"{redact(given)!r} is no http or https URL" if given else "one has no url"
        raise CorpusError(f"{origin}: each example needs the url of its page, and {problem}.")
    values = _values_of(_fields_of(row), origin)
    if not values:
        raise CorpusError(f"{origin}: the example of {url} has no field beside its url.")
    return ExampleRecord(url, str(by_lower_name.get(_DATE) or ""), values)


def _fields_of(row: Mapping[str, Any]) -> Mapping[str, Any]:
    """A row of `export records` has them under "data"."""
    data = row.get("data")
    if isinstance(data, dict):
        return data
    others = (_URL, _DATE, *_OF_THE_EXPORT)
    return {name: value for name, value in row.items() if name.strip().lower() not in others}


def _values_of(fields: Mapping[str, Any], origin: str) -> dict[str, Value]:
    values = {}
    for name, value in fields.items():
        if isinstance(value, dict):
            raise CorpusError(f"{origin}: {name} must be a text or a list of texts.")
        if plain := as_value(value):
            values[name] = plain
    return values


def as_value(value: Any) -> Value:
    if isinstance(value, list):
        return [text for item in value if item is not None and (text := str(item).strip())]
    return "" if value is None else str(value).strip()


def _json_rows(path: Path, text: str) -> Iterator[Mapping[str, Any]]:
    """One object after another, or a list of them. Numbers stay as they are written."""
    decoder = json.JSONDecoder(parse_float=str, parse_int=str, strict=False)
    at = 0
    while rest := text[at:].lstrip(", \t\n\ufeff"):
        try:
            value, at = decoder.raw_decode(text, len(text) - len(rest))
        except json.JSONDecodeError as error:
            raise CorpusError(f"{path}, line {error.lineno}: not JSON. {error.msg}.") from None
        for row in value if isinstance(value, list) else [value]:
            if not isinstance(row, dict):
                raise CorpusError(f"{path}: each example must be an object with a url.")
            yield row


def _table_rows(path: Path) -> Iterator[Mapping[str, Any]]:
    table = read_table(path, _FORM)
    if not table.places:
        raise CorpusError(f"{path} needs a header with the column url, and one for each field.")
    if len(set(table.names)) < len(table.names) or "" in table.names:
        raise CorpusError(f"{path}: each column needs a name of its own.")
    for row in table.rows:
        if len(row.cells) > len(table.names):
            problem = f"more cells than columns. Put quotes around a text with {table.separator!r}"
            raise table.error(row, problem)
        yield dict(zip(table.names, map(_cell, row.cells), strict=False))


def _cell(text: str) -> Any:
    """A table writes several values as a JSON list."""
    if text.strip().startswith('["'):
        with suppress(ValueError):
            return json.loads(text)
    return text
