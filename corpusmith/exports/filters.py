"""The filters of an export, as a person gives them."""

from collections.abc import Iterable
from datetime import date, datetime
from typing import TypedDict

from corpusmith.dates import Span, parse_date
from corpusmith.documents import KINDS
from corpusmith.errors import CorpusError, suggest
from corpusmith.exports.selection import Selection
from corpusmith.language.codes import language_codes
from corpusmith.page import status_named
from corpusmith.urls.parsing import resolve, site_of

Names = str | Iterable[str] | None
Date = str | date | None


class Filters(TypedDict, total=False):
    """Each is the option of that name of `corpusmith export`."""

    language: Names
    host: Names
    since: Date
    before: Date
    published_since: Date
    published_before: Date
    author: Names
    kind: Names
    licence: Names
    min_probability: float
    new_since: Date
    status: str | None
    extractor: str | None
    boilerplate: bool
    near_duplicates: bool
    sample: int | None
    seed: int


def selection_of(filters: Filters) -> Selection:
    for name in filters.keys() - Filters.__annotations__.keys():
        raise TypeError(f"There is no filter {name!r}.{suggest(name, Filters.__annotations__)}")
    kinds = [name.lower().removesuffix("s") for name in _parted(filters.get("kind"))]
    if unknown := [name for name in kinds if name not in KINDS]:
        raise CorpusError(f"There is no kind {unknown[0]!r}. There are: {', '.join(KINDS)}.")
    urls = (name if "://" in name else f"http://{name}" for name in _parted(filters.get("host")))
    status = filters.get("status")
    return Selection(
        languages=language_codes(_parted(filters.get("language"))),
        hosts=[site_of(resolve(url) or "") for url in urls],
        span=Span(_date(filters.get("since")), _date(filters.get("before"))),
        min_probability=filters.get("min_probability", 0),
        new_since=_date(filters.get("new_since")),
        status=status and status_named(status),
        extractor=filters.get("extractor"),
        boilerplate=filters.get("boilerplate", True),
        near_duplicates=filters.get("near_duplicates", True),
        published=Span(
            _date(filters.get("published_since")), _date(filters.get("published_before"))
        ),
        authors=_listed(filters.get("author")),
        kinds=kinds,
        licences=_listed(filters.get("licence")),
        sample=filters.get("sample"),
        seed=filters.get("seed", 0),
    )


def _date(value: Date) -> datetime | None:
    return parse_date(value) if value else None


def _listed(names: Names) -> list[str]:
    return [names] if isinstance(names, str) else list(names or ())


def _parted(names: Names) -> list[str]:
    return [part.strip() for name in _listed(names) for part in name.split(",")]
