"""The bundled languages, as `corpusmith languages` lists them."""

import unicodedata
from contextlib import suppress
from itertools import filterfalse

from iso639 import Lang

from corpusmith.errors import CorpusError
from corpusmith.language.bundled.identifier import NO_LANGUAGE
from corpusmith.language.bundled.lexicon import Entry, lexicon
from corpusmith.language.codes import macrolanguage_of, name_of
from corpusmith.language.wanted import Wanted

HEADER = ("Code", "Name", "Part of", "Scripts", "Evidence", "Words", "Sources")
_MUCH_TEXT = 1_000_000
_SOME_TEXT = 50_000


def catalogue(query: str = "") -> list[tuple[str, ...]]:
    """A code finds what `--language` would take. Other text is sought in the names."""
    entries = [entry for entry in lexicon().entries if entry.tag not in NO_LANGUAGE]
    by_code: set[str] = set()
    with suppress(CorpusError):
        by_code = set(filter(Wanted([query]).takes, lexicon().tags))
    if not by_code or len(query) > 3:
        by_code |= {e.tag for e in entries if _plain(query) in _plain(" ".join(_names(e.tag)))}
    return sorted(_row(entry) for entry in entries if entry.tag in by_code)


def _plain(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text.strip().casefold())
    return "".join(filterfalse(unicodedata.combining, letters))


def _names(tag: str) -> list[str]:
    return [name_of(tag), *Lang(tag.partition("-")[0]).other_names()]


def _row(entry: Entry) -> tuple[str, ...]:
    part_of = macrolanguage_of(entry.tag.partition("-")[0])
    return (
        entry.tag,
        name_of(entry.tag),
        "" if part_of == entry.tag else part_of,
        " ".join(entry.scripts),
        _evidence(entry),
        f"{entry.words:,}",
        ", ".join(entry.sources),
    )


def _evidence(entry: Entry) -> str:
    """One point for some counted text, two for much, and one for py3langid."""
    points = (entry.tokens >= _SOME_TEXT) + (entry.tokens >= _MUCH_TEXT)
    points *= "a relative's words" not in entry.sources
    points += "py3langid" in entry.sources
    return ("scant", "fair", "good", "strong")[points]
