"""Which columns of a dataset hold its text, URL and date."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import date, datetime
from typing import Any, NamedTuple

from corpusmith.dates import moment_of, parse_date
from corpusmith.errors import CorpusError, suggest
from corpusmith.sources.places import Unusable

# The names in FineWeb, C4, CulturaX, OSCAR, HPLT, Dolma and RedPajama. They may be nested.
_USUAL = {
    "text": ("text", "content", "raw_content"),
    "url": ("url", "u", "uri", "warc-target-uri"),
    "date": ("date", "timestamp", "ts", "warc-date", "date_download", "crawl_date", "created"),
}
_DEEPEST = 3
_SLASHED_DAY = re.compile(r"^(\d{4})/(\d\d)/(\d\d)")
_SECONDS = range(10**8, 10**10)

Path = tuple[str, ...]


def parse_columns(option: str) -> dict[str, str]:
    """Read "text=body,url=meta.link". A name alone is the text's column."""
    named = {}
    for pair in filter(str.strip, option.split(",")):
        role, _, column = (
            part.strip() for part in (pair if "=" in pair else f"text={pair}").partition("=")
        )
        if role.lower() not in _USUAL or not column:
            raise CorpusError(f"Write --columns as text=NAME,url=NAME,date=NAME, not {pair!r}.")
        named[role.lower()] = column
    return named


class Columns(NamedTuple):
    text: Path
    url: Path
    date: Path
    """A path is empty if there is no such column."""

    @classmethod
    def of(cls, row: Mapping[str, Any], named: Mapping[str, str]) -> "Columns":
        """Columns that the user `named` come first, then the usual names."""
        paths = sorted(_paths(row), key=len)
        by_name: dict[str, Path] = {}
        for path in paths:
            by_name.setdefault(".".join(path).strip().lower(), path)
            by_name.setdefault(path[-1].strip().lower(), path)
        found = []
        for role, usual in _USUAL.items():
            names = [named[role].lower()] if role in named else usual
            found.append(next((by_name[name] for name in names if name in by_name), ()))
        return cls(*found)

    def check(self, row: Mapping[str, Any], named: Mapping[str, str]) -> None:
        names = [".".join(path) for path in _paths(row)]
        listed = ", ".join(names[:20]) or "none"
        for role, column in named.items():
            if not getattr(self, role):
                hint = suggest(column, names) or f" Its columns are: {listed}."
                raise Unusable(f"it has no column {column!r}.{hint}".removesuffix("."))
        if not self.text:
            raise Unusable(
                f"it has no text column. Name one with --columns text=NAME, from: {listed}"
            )


def _paths(row: Mapping[str, Any], parents: Path = ()) -> Iterator[Path]:
    for name, value in row.items():
        if isinstance(value, Mapping) and len(parents) + 1 < _DEEPEST:
            yield from _paths(value, (*parents, name))
        else:
            yield (*parents, name)


def value_at(row: Any, path: Path) -> Any:
    for name in path:
        row = row.get(name) if isinstance(row, Mapping) else None
    return row if path else None


def date_of(value: object) -> datetime | None:
    """None if it is no clear date. Numbers are years, or seconds or milliseconds since 1970."""
    if isinstance(value, str) and value.strip().isdecimal() and len(value) < 20:
        value = int(value)
    if isinstance(value, int | float) and 0 < value < 1e20:
        seconds = [value / unit for unit in (1, 1000) if int(value / unit) in _SECONDS]
        value = moment_of(seconds[0]) if seconds else str(int(value))
    if isinstance(value, str):
        value = _SLASHED_DAY.sub(r"\1-\2-\3", value.strip()).removesuffix(" UTC")
    with suppress(CorpusError):
        return parse_date(value) if isinstance(value, str | date) else None
    return None
