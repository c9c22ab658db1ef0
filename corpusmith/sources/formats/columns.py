"""Which columns of a dataset hold its text, its URL, its author and so on."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import date, datetime
from typing import Any, NamedTuple, Self

from corpusmith.errors import CorpusError, suggest
from corpusmith.sources.places import Unusable
from corpusmith.values.dates import moment_of, parse_date

# The names in FineWeb, C4, CulturaX, OSCAR, HPLT, Dolma, RedPajama, news-please and the exports of
# Mastodon, the best first. They may be nested.
_USUAL = {
    "text": "full_text text content raw_content maintext body message comment selftext",
    "url": "url u uri warc-target-uri",
    "date": "date timestamp ts warc-date date_download crawl_date created",
    "title": "title headline subject",
    "author": "author authors author_name acct username user_name screen_name display_name",
    "published": "published published_at date_published date_publish publish_date created_at "
    "created_utc creation_date",
    "id": "id post_id comment_id message_id",
    "thread": "thread thread_id topic_id conversation_id",
    "reply_to": "reply_to parent_id in_reply_to_id in_reply_to_status_id in_reply_to",
}
_OF_ANOTHER_THING = ("title", "published", "id", "thread", "reply_to")
"""Nested, these mostly describe the row's author or an attachment."""
_OTHER_POSTS = frozenset(["retweeted_status", "quoted_status", "reblog", "card"])
_PEOPLE = frozenset(["user", "account", "author", "owner"])
"""The URL and the date within such a column are those of a profile."""
_METADATA = ("meta", "metadata")
_WRITTEN_OR_FETCHED = ("date", "timestamp", "ts", "created")
"""Beside an author or a thread, these say when the text was written."""
_DEEPEST = 3
_SLASHED_DAY = re.compile(r"^(\d{4})/(\d\d)/(\d\d)")
_NUMBER = re.compile(r"\d{1,15}|\d{9,13}\.\d+")
_BETWEEN_WORDS = re.compile(r"(?<=\S)[\s_-]+|^\s+")
_SECONDS = range(10**8, 10**10)

ColumnPath = tuple[str, ...]
"""A column's name, after those of the columns that it is nested in. Empty for no column."""


def parse_columns(option: str) -> dict[str, str]:
    """Read "text=body,url=meta.link". A name alone is the text's column."""
    named = {}
    for pair in filter(str.strip, option.split(",")):
        role, _, column = (pair if "=" in pair else f"text={pair}").partition("=")
        role = role.strip().lower()
        column = column.strip()
        if role not in _USUAL or not column:
            raise CorpusError(
                f"Write --columns as text=NAME,author=NAME and so on, not {pair!r}. "
                f"It takes: {', '.join(_USUAL)}."
            )
        named[role] = column
    return named


class Columns(NamedTuple):
    """Where a row has each thing."""

    text: ColumnPath
    url: ColumnPath
    date: ColumnPath
    """When it was fetched."""
    title: ColumnPath
    author: ColumnPath
    published: ColumnPath
    id: ColumnPath
    thread: ColumnPath
    reply_to: ColumnPath

    @classmethod
    def of(cls, row: Mapping[str, Any], named: Mapping[str, str]) -> Self:
        """Columns that the user `named` come first, then the usual names."""
        paths = sorted(_paths(row), key=len)
        roles = {role: _find([name], paths) for role, name in named.items()}
        _add_by_usual_names(roles, [path for path in paths if path not in roles.values()])
        columns = cls(**roles)
        # The id of a web page's row is another in each snapshot.
        return columns if columns.has_posts or "id" in named else columns._replace(id=())

    @property
    def has_posts(self) -> bool:
        return bool(self.thread or self.reply_to)

    def check(self, row: Mapping[str, Any], named: Mapping[str, str]) -> None:
        """Raise `Unusable` if the text's column or a `named` one is missing."""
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


def _find(names: list[str], paths: list[ColumnPath]) -> ColumnPath:
    """The column with the first of these names, which may be given with or without its parents."""
    by_name: dict[str, ColumnPath] = {}
    for path in paths:
        by_name.setdefault(_key_of(".".join(path)), path)
        by_name.setdefault(_key_of(path[-1]), path)
    return next(filter(None, map(by_name.get, map(_key_of, names))), ())


def _key_of(name: str) -> str:
    """So parent_id is also found as "Parent ID" and as ParentId."""
    return _BETWEEN_WORDS.sub("", name.lower())


def _paths(row: Mapping[str, Any], parents: ColumnPath = ()) -> Iterator[ColumnPath]:
    for name, value in row.items():
        if isinstance(value, Mapping) and len(parents) + 1 < _DEEPEST:
            yield from _paths(value, (*parents, name))
        else:
            yield (*parents, name)


def value_at(row: Any, path: ColumnPath) -> Any:
    for name in path:
        row = row.get(name) if isinstance(row, dict) else None
    return row if path else None


def date_of(value: object) -> datetime | None:
    """None if it is no clear date. Numbers are years, or seconds or milliseconds since 1970."""
    if isinstance(value, str) and _NUMBER.fullmatch(value.strip()):
        value = float(value)
    if isinstance(value, int | float) and 0 < value < 1e20:
        seconds = [value / unit for unit in (1, 1000) if int(value / unit) in _SECONDS]
        value = moment_of(seconds[0]) if seconds else str(int(value))
    if isinstance(value, str):
        value = _SLASHED_DAY.sub(r"\1-\2-\3", value.strip()).removesuffix(" UTC")
    with suppress(CorpusError):
        return parse_date(value) if isinstance(value, str | date) else None
    return None


def _add_by_usual_names(roles: dict[str, tuple[str, ...]], paths: list[tuple[str, ...]]) -> None:
    missing = _USUAL.keys() - roles.keys()
    own = [path for path in paths if _OTHER_POSTS.isdisjoint(path[:-1])]
    of_the_text = [path for path in own if _PEOPLE.isdisjoint(path[:-1])]
    of_the_row = [path for path in own if len(path) == 1 or path[0] in _METADATA]
    places = dict.fromkeys(_OF_ANOTHER_THING, of_the_row) | {"author": own}
    for role in missing:
        roles[role] = _find(_USUAL[role].split(), places.get(role, of_the_text))
    is_written = roles["author"] or roles["thread"] or roles["reply_to"]
    if is_written and "published" in missing and not roles["published"]:
        roles["published"] = _find(list(_WRITTEN_OR_FETCHED), of_the_row)
