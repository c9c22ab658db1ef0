"""Choose an export's format, and write it."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import chain, groupby
from operator import itemgetter
from pathlib import Path
from typing import IO

from corpusmith.corpus.tallies import one_state, sentence_counts
from corpusmith.errors import CorpusError, suggest
from corpusmith.exports.columns import ExportRow
from corpusmith.exports.document_rows import is_in_language, sentence_rows
from corpusmith.exports.formats import write_rows
from corpusmith.exports.rows import TABLES
from corpusmith.exports.selection import Selection
from corpusmith.exports.shapes import Shape, shape_of_records
from corpusmith.exports.target import format_suffix, is_terminal, opened
from corpusmith.stores.base import Range, Store, first
from corpusmith.stores.rows import ArchiveRow, AttemptRow

_FOR_ROWS = ("jsonl", "csv", "parquet")
FORMATS: Mapping[str, tuple[str, ...]] = {
    "sentences": (*_FOR_ROWS, "txt", "conllu", "vertical"),
    "documents": (*_FOR_ROWS, "txt", "conllu", "vertical", "tei"),
    "pages": (*_FOR_ROWS, "warc"),
    "records": _FOR_ROWS,
    "labels": _FOR_ROWS,
    "rejected": (*_FOR_ROWS, "txt"),
    "statements": ("nquads", "turtle", "trig", "jsonld", *_FOR_ROWS),
}
_ALIASES = {
    "jl": "jsonl", "ndjson": "jsonl", "jsonlines": "jsonl", "text": "txt", "vert": "vertical",
    "vrt": "vertical", "nq": "nquads", "ttl": "turtle", "xml": "tei",
}  # fmt: skip


def choose_format(kind: str, form: str | None, path: Path | None) -> str:
    if kind not in FORMATS:
        raise CorpusError(
            f"Cannot export {kind!r}.{suggest(kind, FORMATS)} There are: {', '.join(FORMATS)}."
        )
    name = (
        (form or (path and format_suffix(path)) or FORMATS[kind][0])
        .lower()
        .lstrip(".")
        .replace("-", "")
    )
    if (name := _ALIASES.get(name, name)) not in FORMATS[kind]:
        raise CorpusError(
            f"Cannot write {kind} as {name!r}. Give --format: {', '.join(FORMATS[kind])}."
        )
    return name


@dataclass(frozen=True)
class Export:
    connect: Callable[[], Store]
    kind: str
    selection: Selection

    @contextmanager
    def reading(self, form: str = "") -> Iterator[Store]:
        """One state of the store, for a selection that makes sense there."""
        with closing(self.connect()) as store, one_state(store):
            check_selection(store, self.kind, self.selection, form)
            yield store

    def rows(self, store: Store) -> Iterable[ExportRow]:
        rows = TABLES[self.kind].rows(store, self.selection)
        return self._named(store, self.selection.draw(rows, lambda row: row.get("id") or repr(row)))

    def _named(self, store: Store, rows: Iterable[ExportRow]) -> Iterable[ExportRow]:
        if not self.selection["pseudonyms"]:
            return rows
        # These are slow to load, and most exports do without.
        from corpusmith.exports.masking import masked
        from corpusmith.exports.pseudonyms import Pseudonyms, distinct

        rows = map(Pseudonyms(store).row, map(masked, rows) if self.selection["mask"] else rows)
        return distinct(rows) if self.kind == "sentences" else rows

    def columns(self, store: Store, must_be_shared: bool = True) -> Mapping[str, Shape]:
        """The shape of records takes a pass over them."""
        columns = TABLES[self.kind].columns
        if self.kind != "records":
            return columns
        shape, is_shared = shape_of_records((r["extractor"], r["data"]) for r in self.rows(store))
        return {**columns, "data": shape} if is_shared or not must_be_shared else columns

    def write(self, form: str, path: Path | None) -> None:
        if form in ("parquet", "warc") and is_terminal(path):
            raise CorpusError(f"A terminal cannot show {form}. Name a file with -o.")
        by_record = form == "warc" and path is not None and path.suffix.lower() == ".gz"
        with self.reading(form) as store:
            refuse_to_overwrite(store, path)
            with opened(path, compress=not by_record) as file:
                self.write_to(file, store, form, by_record)

    def write_to(self, file: IO[bytes], store: Store, form: str, by_record: bool = False) -> None:
        if self.kind == "statements" and form not in _FOR_ROWS:
            from corpusmith.exports.statements import write_statements

            write_statements(store, self.selection, form, file)
        elif form == "warc":
            from corpusmith.exports.warc import write_warc

            if not write_warc(store, self.selection, file, gzip=by_record):
                raise CorpusError(
                    f"{store.name} holds no such bodies. A replay leaves them in their archives."
                )
        elif form in ("conllu", "vertical"):
            write_rows(
                self._named(store, _running_text(store, self.kind, self.selection)), {}, form, file
            )
        else:
            has_columns = form in ("csv", "parquet")
            columns = self.columns(store, must_be_shared=form == "parquet") if has_columns else {}
            write_rows(self.rows(store), columns, form, file)


def check_selection(store: Store, kind: str, selection: Selection, form: str = "") -> None:
    selection.check(kind, form)
    if (name := selection["extractor"]) and not first(store, AttemptRow, {"extractor": name}):
        names = [each for each, _ in store.totals(AttemptRow, ["extractor"], [], {})]
        raise CorpusError(f"No page was given to {name!r}.{suggest(name, names)}")
    for tag in selection.wanted.tags:
        if tag.variety and tag.label not in sentence_counts(store):
            raise CorpusError(
                f"No sentence is labelled {tag.label}. A variety is told apart only if the crawl "
                f"asked for it. Export {tag.language}, or run: corpusmith rebuild --language {tag}"
            )


def refuse_to_overwrite(store: Store, output: Path | None) -> None:
    if output and (path := output.resolve()).exists():
        if path == Path(store.name).resolve():
            raise CorpusError(f"{output} is the store itself. Choose another file.")
        if first(store, ArchiveRow, {"name": Range(above=f"{path} ", at_most=f"{path}!")}):
            raise CorpusError(
                f"{output} is an archive that the store refers to. Choose another file."
            )


def _running_text(store: Store, kind: str, selection: Selection) -> Iterable[ExportRow]:
    """The sentences, document by document. `kind` says which of the two a sample counts."""
    rows = sentence_rows(store, selection, with_documents=True)
    if kind == "documents":
        rows = (r for r in rows if is_in_language(selection, r["of"]["language"], r["text"]))
    if kind == "sentences" or selection["sample"] is None:
        return selection.draw(rows, itemgetter("id"))
    documents = (list(group) for _, group in groupby(rows, itemgetter("document")))
    return chain.from_iterable(selection.draw(documents, lambda own: own[0]["document"]))
