"""The config file: routes, site profiles, vocabulary mappings and resource filters."""

import json
import re
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import cssselect
import rapidjson
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)
from pydantic_core import ErrorDetails
from w3lib.encoding import resolve_encoding

from corpusmith.config.patterns import Pattern
from corpusmith.errors import CorpusError, suggest
from corpusmith.files.reading import read_text
from corpusmith.urls.parsing import redact, resolve, without_passwords
from corpusmith.values.dates import parse_date

EARLIEST = datetime.min.replace(tzinfo=UTC)
LATEST = datetime.max.replace(tzinfo=UTC)


def _date(value: Any) -> datetime | None:
    try:
        return None if value is None else parse_date(str(value))
    except CorpusError as error:
        raise ValueError(error) from None


def _regex(source: str) -> str:
    return Pattern(source).source


def _path_pattern(pattern: str) -> str:
    if re.match(r"\^?(https?\??:|[\w-]+/)", pattern):
        raise ValueError(f"{pattern!r} can never match: a pattern covers the path, from its '/'")
    return _regex(pattern)


def _url(value: str) -> str:
    if url := resolve(value):
        return url
    raise ValueError(f"{redact(value)!r} is not an http or https URL")


def _iri(value: str) -> str:
    if not re.fullmatch(r"[A-Za-z][\w+.-]*:[^\s<>\"{}|\\^`]*", value):
        raise ValueError(f"{value!r} is not an absolute IRI")
    return value


def _selector(css: str) -> str:
    try:
        selectors = cssselect.parse(css)
    except cssselect.SelectorError:
        raise ValueError(f"{css!r} is not a CSS selector") from None
    if any(selector.pseudo_element for selector in selectors):
        raise ValueError(f"{css!r} must select an element. Leave out the part from :: on")
    return css


def _charset(name: str) -> str:
    if encoding := resolve_encoding(name):
        return encoding
    raise ValueError(f"{name!r} is not a known character encoding")


Date = Annotated[datetime | None, BeforeValidator(_date)]
Regex = Annotated[str, AfterValidator(_regex)]
Selector = Annotated[str, AfterValidator(_selector)]
Number = Annotated[float, Field(ge=0, allow_inf_nan=False, strict=True)]
Renderer = Literal["splash", "playwright"]
Position = Literal["subject", "predicate", "object"]


class Section(BaseModel):
    """A part of the config file. An unknown key in it is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


class Period(Section):
    """An extractor, and the crawl dates that it is meant for."""

    name: str
    since: Date = None
    to: Date = None

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.since and self.to and self.since >= self.to:
            raise ValueError(f"since ({self.since:%F}) must come before to ({self.to:%F})")
        return self

    def covers(self, date: datetime) -> bool:
        return (self.since or EARLIEST) <= date < (self.to or LATEST)


class Route(Section):
    """Which extractors take the URLs that match some patterns."""

    regexes: list[Regex]
    extractors: list[Period]
    keep_text: bool = False
    """Whether the `text` extractor reads its pages too."""
    render: Renderer | None = None
    wait_for: Selector | None = None


class PathPattern(Section):
    """Some URLs of a site, with their share of its visits."""

    pattern: Annotated[str, AfterValidator(_path_pattern)]
    weight: Annotated[Number, Field(gt=0)] = 1
    revisit_days: Number = 30


class Entity(PathPattern):
    """The pages of a site that hold one kind of record."""

    revisit_days: Number = 365
    extractors: list[str] = []


class Site(Section):
    """A site's profile: how it is fetched, and which of its URLs matter."""

    base_url: Annotated[str, AfterValidator(_url)]
    name: str = ""
    charset: Annotated[str, AfterValidator(_charset)] | None = None
    delay_seconds: Number | None = None
    source_first: bool = False
    render: Renderer | None = None
    wait_for: Selector | None = None
    sources: list[PathPattern] = []
    entities: list[Entity] = []
    seed: str = Field("", validation_alias="base_url", exclude=True, repr=False)
    """`base_url` as it was written, with any password."""


class Rewrite(Section):
    """One mapping of a vocabulary's terms to another's."""

    source: Annotated[str, AfterValidator(_iri)] = Field(alias="from")
    to: Annotated[str, AfterValidator(_iri)]
    positions: list[Position] = Field(["subject", "predicate", "object"], min_length=1)


class FilterEntry(Section):
    """One resource filter, with its options."""

    path: str = Field(alias="class")
    name: str = ""
    parallel: bool = False
    options: dict[str, Any] = {}


class Config(Section):
    """The whole config file."""

    seeds: list[str] = []
    extractors_path: str | None = None
    routes: list[Route] = []
    fallback: str | None = "text"
    text_fields: list[str] = ["text"]
    sites: list[Site] = []
    mapping: list[Rewrite] = []
    ontologies: list[str] = []
    resource_filters: list[FilterEntry] = []

    @model_validator(mode="after")
    def _unambiguous(self) -> Self:
        mapped = [
            f"{place} {rule.source}" for rule in self.mapping for place in set(rule.positions)
        ]
        for key, values in (("sites", [site.base_url for site in self.sites]), ("mapping", mapped)):
            for value, times in Counter(values).most_common(1):
                if times > 1:
                    raise ValueError(f"{key} has more than one entry for {value}")
        return self


class _Decoder(rapidjson.Decoder):
    def start_object(self) -> list[tuple[str, Any]]:
        return []

    def end_object(self, pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        for key, times in Counter(key for key, _ in pairs).most_common(1):
            if times > 1:
                raise ValueError(f"the key {key!r} appears twice in one object")
        return dict(pairs)


def load_config(path: str | Path | None) -> Config:
    if path is None:
        return Config()
    text = read_text(path)
    try:
        decode = _Decoder(parse_mode=rapidjson.PM_COMMENTS | rapidjson.PM_TRAILING_COMMAS)
        return Config.model_validate(decode(text))
    except ValidationError as error:
        faults = (f"{path}, {_explain(details)}" for details in error.errors()[:10])
        raise CorpusError("\n".join(faults)) from None
    except ValueError as error:
        if match := re.match(r"Parse error at offset (\d+): (.*)", str(error)):
            line = text.encode().count(b"\n", 0, int(match[1])) + 1
            raise CorpusError(f"{path}, line {line}: not valid JSON. {match[2]}") from None
        raise CorpusError(f"{path}: {error}.") from None


def _explain(details: ErrorDetails) -> str:
    steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in details["loc"])
    place = "".join(steps).removeprefix(".") or "at the top"
    if details["type"] == "extra_forbidden":
        sections = (Config, Route, Period, Site, Entity, Rewrite, FilterEntry)
        keys = {
            field.alias or name
            for section in sections
            for name, field in section.model_fields.items()
            if not field.exclude
        }
        key = str(details["loc"][-1])
        return f"{place}: unknown key.{suggest(key.lower(), keys - {key})}"
    message = details["msg"].removeprefix("Value error, ").rstrip(".")
    if details["type"] not in ("value_error", "missing"):
        message += f", not {without_passwords(json.dumps(details['input']))[:60]}"
    return f"{place}: {message}."
