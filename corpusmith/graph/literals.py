"""Give schema.org's dates, numbers and durations the datatypes that pages leave out."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from email.utils import parsedate_to_datetime

from corpusmith.errors import CorpusError
from corpusmith.values.dates import parse_date
from corpusmith.values.outputs import Literal

SCHEMA = "https://schema.org/"
XSD = "http://www.w3.org/2001/XMLSchema#"

Typed = tuple[str, str] | None
"""A value as XML Schema spells it, and the name of its type."""

_MOMENT = re.compile(
    r"(\d{4}-\d\d-\d\d)[T ](\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?) ?(Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)?",
    re.I,
)
_MAIL_DATE = re.compile(r"(?:\w{3}, )?\d\d? \w{3} \d{4} \d\d:\d\d(?::\d\d)? (?:GMT|UTC|[+-]\d{4})")
_DURATION = re.compile(
    r"P(?=.*\d)(?:\d+Y)?(?:\d+M)?(?:\d+D)?(?:T(?=\d)(?:\d+H)?(?:\d+M)?(?:\d+(?:\.\d+)?S)?)?", re.A
)


def _date(text: str) -> Typed:
    if re.fullmatch(r"[0-9]{4}", text):
        return text, "gYear"
    if re.fullmatch(r"[0-9]{4}-(?:0[1-9]|1[0-2])", text):
        return text, "gYearMonth"
    if re.fullmatch(r"(?:[01][0-9]|2[0-3]):[0-5][0-9](?::[0-5][0-9])?", text):
        return f"{text}:00"[:8], "time"
    with suppress(ValueError, CorpusError):
        if match := _MOMENT.fullmatch(text):
            day, time, zone = match.groups("")
            hour, rest = time.split(":", 1)
            offset = "Z" if zone.isalpha() else zone
            return datetime.fromisoformat(
                f"{day}T{hour:0>2}:{rest}{offset}"
            ).isoformat(), "dateTime"
        if _MAIL_DATE.fullmatch(text):
            return parsedate_to_datetime(text).isoformat(), "dateTime"
        if "GMT" in text:  # As JavaScript prints a date.
            moment = datetime.strptime(text.partition(" (")[0], "%a %b %d %Y %H:%M:%S GMT%z")
            return moment.isoformat(), "dateTime"
        if ":" not in text and not (text.isdecimal() and len(text) != 8):
            return parse_date(text).date().isoformat(), "date"
    return None


def _number(text: str) -> Typed:
    """A comma may part thousands or decimals, so it counts only where it cannot be both."""
    if re.fullmatch(r"[+-]?[0-9]+", text):
        return text, "integer"
    if re.fullmatch(r"[+-]?(?:[0-9]*\.[0-9]+|[0-9]+,(?:[0-9]{1,2}|[0-9]{4,}))", text):
        return text.replace(",", "."), "decimal"
    return None


def _count(text: str) -> Typed:
    is_whole = re.fullmatch(r"[0-9]+|[0-9]{1,3}(?:[,.'’ ][0-9]{3})+", text)
    return (re.sub(r"\D", "", text), "integer") if is_whole else None


def _duration(text: str) -> Typed:
    return (text, "duration") if _DURATION.fullmatch(text) else None


def _boolean(text: str) -> Typed:
    word = text.rpartition("schema.org/")[2].lower()
    return (word, "boolean") if word in ("true", "false") else None


# By the property's name, since a postal code or an ISBN looks like a number and is none.
_READERS: list[tuple[str, Callable[[str], Typed]]] = [
    (r"\w*(?:[dD]uration|Time)|timeRequired", _duration),
    (
        r"date(?!line)\w+|\w+(?:Date|DatePublished|DatePosted|Time|Until|Through)|expires|opens"
        r"|closes|validFrom|lastReviewed|availability(?:Starts|Ends)|temporal(?:Coverage)?",
        _date,
    ),
    (r"\w+Count|numberOf\w+|\w+Capacity|position|copyrightYear|(?:episode|season)Number", _count),
    (
        r"price|\w+Price|\w+Rating|ratingValue|latitude|longitude|elevation|width|height|depth"
        r"|(?:min|max)Value|amount|baseSalary|\w+Age",
        _number,
    ),
    (r"is[A-Z]\w+|representativeOfPage|requiresSubscription|\w+Allowed", _boolean),
]
_RULES = [(re.compile(names), read) for names, read in _READERS]
_VAGUE_TYPES = (None, f"{XSD}string", *(SCHEMA + n for n in ("Date", "DateTime", "Number", "Text")))


def typed(predicate: str, literal: Literal) -> Literal:
    """A value that does not clearly fit its property stays as it is."""
    if predicate.startswith(SCHEMA) and (literal.language or literal.datatype in _VAGUE_TYPES):
        name = predicate.removeprefix(SCHEMA)
        text = literal.value.strip()
        for names, read in _RULES:
            if len(text) < 60 and names.fullmatch(name) and (result := read(text)):
                return Literal(result[0], datatype=XSD + result[1])
    return literal
