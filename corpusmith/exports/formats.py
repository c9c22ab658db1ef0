"""The table of export formats. A new format is one row here, and a function that writes it."""

from pathlib import Path
from typing import NamedTuple

from corpusmith.errors import CorpusError, suggest
from corpusmith.exports.target import format_suffix

KINDS = ("sentences", "documents", "pages", "records", "statements", "rejected", "labels")
"""What can be exported."""
_TEXT = ("sentences", "documents")
_RDF = ("statements",)


class Format(NamedTuple):
    """One way to write an export."""

    writer: str
    """A function in this package, which takes the `Export`, the store and a binary file.

    It is named and not imported, so that an export loads only the libraries that it needs.
    """
    kinds: tuple[str, ...]
    endings: tuple[str, ...]
    """Of its files, the usual one first."""
    is_binary: bool = False


FORMATS = {
    "nquads": Format("statements:write_nquads", _RDF, ("nq",)),
    "turtle": Format("statements:write_turtle", _RDF, ("ttl",)),
    "trig": Format("statements:write_trig", _RDF, ("trig",)),
    "jsonld": Format("statements:write_jsonld", _RDF, ("jsonld",)),
    "jsonl": Format("writers:write_jsonl", KINDS, ("jsonl", "jl", "ndjson", "jsonlines")),
    "csv": Format("writers:write_csv", KINDS, ("csv",)),
    "parquet": Format("writers:write_parquet", KINDS, ("parquet",), is_binary=True),
    "txt": Format("writers:write_text", (*_TEXT, "rejected"), ("txt", "text")),
    "conllu": Format("writers:write_conllu", _TEXT, ("conllu",)),
    "vertical": Format("writers:write_vertical", _TEXT, ("vert", "vrt")),
    "tei": Format("tei:write_tei", ("documents",), ("xml",)),
    "warc": Format("warc:write_warc", ("pages",), ("warc",), is_binary=True),
}
"""The first that can write a kind is its default."""


def choose_format(kind: str, name: str | None, path: Path | None) -> str:
    """The format with this name, or else that of the file's ending, or else the default."""
    if kind not in KINDS:
        hint = suggest(kind, KINDS)
        raise CorpusError(f"Cannot export {kind!r}.{hint} There are: {', '.join(KINDS)}.")
    possible = [name for name, form in FORMATS.items() if kind in form.kinds]
    wanted = name or (path and format_suffix(path)) or possible[0]
    wanted = wanted.lower().lstrip(".").replace("-", "")
    for name in possible:
        if wanted in (name, *FORMATS[name].endings):
            return name
    raise CorpusError(f"Cannot write {kind} as {wanted!r}. Give --format: {', '.join(possible)}.")
