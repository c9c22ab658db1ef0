"""The bundled languages, as `corpusmith languages` lists them."""

from contextlib import suppress

from iso639 import Lang

from corpusmith.errors import CorpusError
from corpusmith.language.bundled.identifier import NO_LANGUAGE
from corpusmith.language.bundled.lexicon import Entry, lexicon
from corpusmith.language.bundled.measured import WORKS, Measure, measures
from corpusmith.language.codes import macrolanguage_of, name_of
from corpusmith.language.names import plain
from corpusmith.language.wanted import Wanted

HEADER = ("Code", "Name", "Part of", "Scripts", "Everyday text", "Measured on", "Learnt from")


def catalogue(query: str = "") -> list[tuple[str, ...]]:
    """A code or a name finds what `--language` would take. Other text is sought in the names."""
    entries = [entry for entry in lexicon().entries if entry.tag not in NO_LANGUAGE]
    by_code: set[str] = set()
    with suppress(CorpusError):
        by_code = set(filter(Wanted([query]).takes, lexicon().tags))
    if not by_code or len(query) > 3:
        by_code |= {
            entry.tag for entry in entries if plain(query) in plain(" ".join(_names(entry.tag)))
        }
    return sorted(_row(entry) for entry in entries if entry.tag in by_code)


def _names(tag: str) -> list[str]:
    return [name_of(tag), *Lang(tag.partition("-")[0]).other_names()]


def _row(entry: Entry) -> tuple[str, ...]:
    part_of = macrolanguage_of(entry.tag.partition("-")[0])
    measure = measures().get(entry.tag)
    return (
        entry.tag,
        name_of(entry.tag),
        "" if part_of == entry.tag else part_of,
        " ".join(entry.scripts),
        _verdict(measure),
        ", ".join(measure.kinds) if measure else "",
        ", ".join(entry.sources),
    )


def _verdict(measure: Measure | None) -> str:
    if not measure:
        return "not measured"
    return f"{'works' if measure.f1 >= WORKS else 'weak'}, F1 {measure.f1:.2f}"
