"""One export: its rows, its columns, and the writing of its file."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from itertools import chain, groupby
from operator import itemgetter
from pathlib import Path
from pkgutil import resolve_name
from typing import IO

from corpusmith.corpus.edit.tallies import one_state, sentence_counts
from corpusmith.errors import CorpusError, suggest
from corpusmith.exports.columns import ExportRow
from corpusmith.exports.document_rows import is_in_language, sentence_rows
from corpusmith.exports.formats import FORMATS
from corpusmith.exports.rows import TABLES
from corpusmith.exports.selection import Selection
from corpusmith.exports.shapes import Shape, shape_of_records
from corpusmith.exports.target import is_terminal, opened
from corpusmith.stores.base import Range, Store, first
from corpusmith.stores.rows import ArchiveRow, AttemptRow


@dataclass(frozen=True)
class Export:
    """One kind of rows from a store, as far as a selection takes them."""

    connect: Callable[[], Store]
    kind: str
    selection: Selection
    gzips_records: bool = False
    """A WARC file is compressed record by record."""

    @contextmanager
    def reading(self, form: str = "") -> Iterator[Store]:
        """One state of the store, for a selection that makes sense there."""
        with closing(self.connect()) as store, one_state(store):
            check_selection(store, self.kind, self.selection, form)
            yield store

    def rows(self, store: Store) -> Iterable[ExportRow]:
        rows = TABLES[self.kind].rows(store, self.selection)
        return self._named(store, self.selection.draw(rows, lambda row: row.get("id") or repr(row)))

    def running_text(self, store: Store) -> Iterable[ExportRow]:
        """The sentences in reading order, each with its document's facts under "of"."""
        return self._named(store, _running_text(store, self.kind, self.selection))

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
        shape, is_shared = shape_of_records(
            (row["extractor"], row["data"]) for row in self.rows(store)
        )
        return {**columns, "data": shape} if is_shared or not must_be_shared else columns

    def write(self, form: str, path: Path | None) -> None:
        """To a file, or else to standard output."""
        if FORMATS[form].is_binary and is_terminal(path):
            raise CorpusError(f"A terminal cannot show {form}. Name a file with -o.")
        by_record = form == "warc" and path is not None and path.suffix.lower() == ".gz"
        with self.reading(form) as store:
            refuse_to_overwrite(store, path)
            with opened(path, compress=not by_record) as file:
                replace(self, gzips_records=by_record).write_to(file, store, form)

    def write_to(self, file: IO[bytes], store: Store, form: str) -> None:
        resolve_name(f"{__package__}.{FORMATS[form].writer}")(self, store, file)


def check_selection(store: Store, kind: str, selection: Selection, form: str = "") -> None:
    selection.check(kind, form)
    name = selection["extractor"]
    if name and not first(store, AttemptRow, {"extractor": name}):
        names = [known for known, _ in store.totals(AttemptRow, ["extractor"], [], {})]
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
        rows = (
            row for row in rows if is_in_language(selection, row["of"]["language"], row["text"])
        )
    if kind == "sentences" or selection["sample"] is None:
        return selection.draw(rows, itemgetter("id"))
    documents = (list(group) for _, group in groupby(rows, itemgetter("document")))
    return chain.from_iterable(
        selection.draw(documents, lambda sentences: sentences[0]["document"])
    )
