"""Every filter, with its option, what it applies to, how it is read, and its test."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from datetime import date, datetime, time
from typing import Annotated, Any, TypedDict, get_type_hints

from corpusmith.errors import CorpusError
from corpusmith.urls.parsing import site_named, sites_of
from corpusmith.values.dates import moment_of, parse_date, period_of
from corpusmith.values.documents import KINDS, authors_of, licence_name
from corpusmith.values.page import status_named

Names = str | Iterable[str] | None
Date = str | date | None
Test = Callable[[Any, Any], bool]
"""Takes the filter's value, and what is to be tested."""

_TEXT = "sentences documents hits"
_ALL = f"{_TEXT} pages rejected labels records statements warc"


@dataclass(frozen=True)
class Filter:
    """One option of `export`: how it is read, and how it tests each kind of thing."""

    help: str
    applies_to: str
    read: Callable[[Any], Any] = lambda value: value
    default: Any = None
    typed_as: Any = str | None
    """On the command line."""
    option: Mapping[str, Any] | None = None
    """What else Typer is to know about it. "names" has its spellings."""
    source: Test | None = None
    """Of anything with a `url` and a `crawl_date`."""
    page: Test | None = None
    document: Test | None = None
    sentence: Test | None = None
    """Of a kept or a dropped one."""
    stored: Test | None = None
    """Of a distinct sentence of the corpus."""


def _listed(names: Names) -> list[str]:
    return [names] if isinstance(names, str) else list(names or ())


def _parted(names: Names) -> list[str]:
    return [part.strip() for name in _listed(names) for part in name.split(",")]


def _languages(names: Names) -> Any:
    # These take long to load, and `corpusmith --help` needs only this module.
    from corpusmith.language.codes import language_codes
    from corpusmith.language.wanted import Wanted

    codes = language_codes(_parted(names))
    return Wanted(codes) if codes else None


def _hosts(names: Names) -> list[str]:
    return list(dict.fromkeys(map(site_named, _parted(names))))


def _kinds(names: Names) -> list[str]:
    kinds = [name.lower().removesuffix("s") for name in _parted(names)]
    if unknown := [name for name in kinds if name not in KINDS]:
        raise CorpusError(f"There is no kind {unknown[0]!r}. There are: {', '.join(KINDS)}.")
    return kinds


def _period(published: str, limit: datetime) -> tuple[float, float]:
    """Against a day, a date counts as the page shows it, and against a moment with its zone."""
    return period_of(published[: len("2000-01-31")] if limit.time() == time() else published)


def _licence_parts(licence: str) -> tuple[str, str]:
    """Its name in letters alone, and its version."""
    name = licence_name(licence).casefold()
    version = re.search(r"\d\.\d", name)
    letters = re.sub(r"\d\.\d|https?:|[\W_]", "", name)
    return letters.removeprefix("cc") or letters, version[0] if version else ""


def _is_licence(stated: str, wanted: str) -> bool:
    """ "CC BY" is not "CC BY-NC", but it is any version of itself."""
    (name, version), (wanted_name, wanted_version) = map(_licence_parts, (stated, wanted))
    return wanted_name == "any" or (name == wanted_name and wanted_version in ("", version))


def _by_date(text: str, applies_to: str, **test: Any) -> Filter:
    return Filter(text, applies_to, parse_date, option={"metavar": "DATE"}, **test)


def _by_names(text: str, applies_to: str, read: Callable[[Names], Any], **rest: Any) -> Filter:
    return Filter(text, applies_to, read, typed_as=list[str] | None, **rest)


_LANGUAGE = Filter(
    "ISO 639 codes, such as gsw or de,fr.",
    f"{_TEXT} pages rejected labels",
    _languages,
    option={"names": ["--language", "-l"]},
    sentence=lambda wanted, sentence: wanted.takes_text(sentence.language, sentence.text),
)
_HOST = _by_names(
    "Only this host, or HOST:PORT. Repeat it for several.",
    _ALL,
    _hosts,
    source=lambda hosts, source: any(site in hosts for site in sites_of(source.url)),
)
_SINCE = _by_date(
    "Only from this crawl date on.",
    _ALL,
    source=lambda since, it: it.crawl_date is not None and moment_of(it.crawl_date) >= since,
)
_BEFORE = _by_date(
    "Only before this crawl date.",
    _ALL,
    source=lambda before, it: it.crawl_date is not None and moment_of(it.crawl_date) < before,
)
# "2019" lies within the limits only if the whole year does.
_PUBLISHED_SINCE = _by_date(
    "Only what was published from this date on.",
    _TEXT,
    document=lambda since, it: (
        it.published and _period(it.published, since)[0] >= since.timestamp()
    ),
)
_PUBLISHED_BEFORE = _by_date(
    "Only what was published before this date.",
    _TEXT,
    document=lambda end, it: it.published and _period(it.published, end)[1] < end.timestamp(),
)
_AUTHOR = _by_names(
    "Only by this author. Repeat it for several.",
    _TEXT,
    lambda names: set(authors_of(";".join(_listed(names)))),
    document=lambda names, document: not names.isdisjoint(authors_of(document.author)),
)
_KIND = _by_names(
    "Only these: article, post or comment.",
    _TEXT,
    _kinds,
    document=lambda kinds, document: document.kind in kinds,
)
_LICENCE = _by_names(
    'Only under this licence, such as "CC BY-SA", or "any".',
    "sentences documents",
    _listed,
    option={"names": ["--licence", "--license"]},
    document=lambda names, it: it.licence and any(_is_licence(it.licence, n) for n in names),
)
_MIN_PROBABILITY = Filter(
    "Only sentences at least this certain.",
    f"{_TEXT} pages rejected",
    default=0,
    typed_as=float,
    option={"min": 0, "max": 1},
    sentence=lambda least, sentence: sentence.probability >= least,
)
_NEW_SINCE = _by_date(
    "Only sentences added to the store since then.",
    "sentences documents",
    stored=lambda since, sentence: sentence.added > since.timestamp(),
)
_STATUS = Filter(
    "Only pages with this status.",
    "pages rejected warc",
    status_named,
    page=lambda status, page: page.status == status,
)
_EXTRACTOR = Filter(
    "Only what this extractor made.",
    "pages rejected records statements warc",
    page=lambda name, page: name in page.extractor.split(","),
)
_BOILERPLATE = Filter(
    "Include sentences that recur in many documents of a site.",
    _TEXT,
    default=True,
    typed_as=bool,
    stored=lambda _, sentence: not sentence.boilerplate,
)
_REPEATS = Filter("--no-repeats gives each text once.", "rejected", default=True, typed_as=bool)
_NEAR_DUPLICATES = Filter(
    "Include documents or pages that nearly repeat an earlier one.",
    "sentences documents pages records statements",
    default=True,
    typed_as=bool,
)
_HISTORY = Filter(
    "Every version of each record, the oldest first.",
    "records",
    default=False,
    typed_as=bool,
    option={"names": ["--history"]},
)
_NOT_HITS = _ALL.replace(" hits", "")
_PSEUDONYMS = Filter(
    "Replace the names of authors, also in the text, as publish does.",
    _NOT_HITS.removesuffix(" warc"),
    default=False,
    typed_as=bool,
    option={"names": ["--pseudonyms"]},
)
_MASK = Filter(
    "With --pseudonyms, mask email addresses and phone numbers in running text.",
    _PSEUDONYMS.applies_to,
    default=True,
    typed_as=bool,
)
_SAMPLE = Filter(
    "Draw a random sample of this size.",
    _NOT_HITS,
    typed_as=int | None,
    option={"min": 1, "metavar": "N"},
)
_SEED = Filter("The sample's seed.", _NOT_HITS, default=0, typed_as=int)


class Filters(TypedDict, total=False):
    """Each is the option of that name of `corpusmith export`."""

    language: Annotated[Names, _LANGUAGE]
    host: Annotated[Names, _HOST]
    since: Annotated[Date, _SINCE]
    before: Annotated[Date, _BEFORE]
    published_since: Annotated[Date, _PUBLISHED_SINCE]
    published_before: Annotated[Date, _PUBLISHED_BEFORE]
    author: Annotated[Names, _AUTHOR]
    kind: Annotated[Names, _KIND]
    licence: Annotated[Names, _LICENCE]
    min_probability: Annotated[float, _MIN_PROBABILITY]
    new_since: Annotated[Date, _NEW_SINCE]
    status: Annotated[str | None, _STATUS]
    extractor: Annotated[str | None, _EXTRACTOR]
    boilerplate: Annotated[bool, _BOILERPLATE]
    near_duplicates: Annotated[bool, _NEAR_DUPLICATES]
    repeats: Annotated[bool, _REPEATS]
    history: Annotated[bool, _HISTORY]
    pseudonyms: Annotated[bool, _PSEUDONYMS]
    mask: Annotated[bool, _MASK]
    sample: Annotated[int | None, _SAMPLE]
    seed: Annotated[int, _SEED]


FILTERS: Mapping[str, Filter] = {
    name: hint.__metadata__[0]
    for name, hint in get_type_hints(Filters, include_extras=True).items()
}
