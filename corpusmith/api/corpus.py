"""Read a store."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from datetime import date
from functools import partial
from os import PathLike, fspath
from pathlib import Path
from typing import Any, Self, Unpack
from weakref import WeakSet

from scrapy.settings import BaseSettings

from corpusmith.api.extractors import Examples, Workshop
from corpusmith.api.rows import Rows
from corpusmith.config.project import store_location
from corpusmith.config.settings import load_settings
from corpusmith.corpus.opening import open_for_use
from corpusmith.errors import CorpusError
from corpusmith.exports import columns
from corpusmith.exports.export import Export, check_selection
from corpusmith.exports.filters import Filters
from corpusmith.exports.formats import choose_format
from corpusmith.exports.selection import Selection
from corpusmith.learning.learn import Learnt
from corpusmith.reports.audit import HostAudit, audit
from corpusmith.reports.drift import Drift, drift_of
from corpusmith.reports.status import status_of
from corpusmith.search.collocations import Collocation, collocations
from corpusmith.search.concordance import WINDOW, Counts, Hit, Search
from corpusmith.search.frequencies import Frequency, Keyword, frequencies, keywords
from corpusmith.search.index import open_index
from corpusmith.search.query import Query
from corpusmith.search.subcorpus import Subcorpus
from corpusmith.search.updating import update_index
from corpusmith.stores.base import Store
from corpusmith.values.dates import Span, parse_date


def open_corpus(location: str | PathLike[str] | None = None) -> "Corpus":
    """Open a SQLite file or a mongodb:// URI. The default is the command line's."""
    settings = load_settings(store=location and fspath(location))
    resolved = store_location(settings)
    if "://" not in resolved and not settings["CORPUS_STORE_CLASS"] and Path(resolved).exists():
        resolved = str(Path(resolved).absolute())  # A notebook may change its folder.
    connect = partial(open_for_use, resolved, store_class=settings["CORPUS_STORE_CLASS"])
    connect().close()
    return Corpus(connect, settings)


class Corpus:
    """What a store holds, as the rows of `corpusmith export`. It may be read during a crawl."""

    def __init__(self, connect: Callable[[], Store], settings: BaseSettings | None = None) -> None:
        self._settings = settings
        self._connect: Callable[[], Store] | None = connect
        self._unfinished = WeakSet[Rows[Any]]()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._connect = None
        for rows in self._unfinished:
            rows.close()

    def _open(self) -> Store:
        """Each reader has a connection of its own, and so its own view of the store."""
        if self._connect is None:
            raise CorpusError("The corpus is closed. Read its rows inside the `with` block.")
        return self._connect()

    def sentences(self, **filters: Unpack[Filters]) -> Rows[columns.SentenceColumns]:
        return self._rows("sentences", filters)

    def documents(self, **filters: Unpack[Filters]) -> Rows[columns.DocumentColumns]:
        return self._rows("documents", filters)

    def pages(self, **filters: Unpack[Filters]) -> Rows[columns.PageColumns]:
        return self._rows("pages", filters)

    def records(self, **filters: Unpack[Filters]) -> Rows[columns.RecordColumns]:
        return self._rows("records", filters)

    def statements(self, **filters: Unpack[Filters]) -> Rows[columns.StatementColumns]:
        return self._rows("statements", filters)

    def rejected(self, **filters: Unpack[Filters]) -> Rows[columns.RejectedColumns]:
        return self._rows("rejected", filters)

    def labels(self, **filters: Unpack[Filters]) -> Rows[columns.LabelColumns]:
        return self._rows("labels", filters)

    def concordance(
        self,
        query: str,
        sort: str | None = None,
        limit: int | None = None,
        regex: bool = False,
        near: str | None = None,
        **filters: Unpack[Filters],
    ) -> Iterator[Hit]:
        """Each hit of a word or a phrase, in which * is any letters. `sort` is left or right.

        With `near`, that word must stand within three words of the hit.
        """
        parsed = Query.parse(query, regex)
        opened = self._searched(filters)

        def hits() -> Iterator[Hit]:
            with opened as corpus:
                yield from Search(corpus, parsed, near).hits(sort, limit)

        return hits()

    def count(
        self, query: str, regex: bool = False, near: str | None = None, **filters: Unpack[Filters]
    ) -> Counts:
        """How often, by how many authors, where and when a query is found."""
        parsed = Query.parse(query, regex)
        with self._searched(filters) as corpus:
            return Search(corpus, parsed, near).counts()

    def collocations(
        self,
        query: str,
        limit: int | None = None,
        window: int = WINDOW,
        regex: bool = False,
        **filters: Unpack[Filters],
    ) -> list[Collocation]:
        """The words within `window` words of the hits, the most closely tied first."""
        parsed = Query.parse(query, regex)
        with self._searched(filters) as corpus:
            return collocations(Search(corpus, parsed), window, limit)

    def keywords(self, limit: int | None = None, **filters: Unpack[Filters]) -> list[Keyword]:
        """The words that are typical of what the filters select, against the rest."""
        with self._searched(filters) as corpus:
            return keywords(corpus, limit)

    def frequencies(self, limit: int | None = None, **filters: Unpack[Filters]) -> list[Frequency]:
        """The rows of `corpusmith words`, the commonest word first."""
        with self._searched(filters) as corpus:
            return frequencies(corpus, limit)

    def words(
        self, limit: int | None = None, **filters: Unpack[Filters]
    ) -> list[tuple[str, int, int]]:
        """Each word with just its frequency and the number of its sentences."""
        rows = self.frequencies(limit, **filters)
        return [(row["word"], row["frequency"], row["sentences"]) for row in rows]

    def _searched(self, filters: Filters) -> AbstractContextManager[Subcorpus]:
        """A mistake shows now, and not when it is entered."""
        selection = Selection(**filters)
        with closing(self._open()) as store:
            check_selection(store, "hits", selection)
            update_index(store)

        @contextmanager
        def opened() -> Iterator[Subcorpus]:
            with closing(self._open()) as store, open_index(store) as index:
                yield Subcorpus(store, index, selection)

        return opened()

    def _rows(self, kind: str, filters: Filters) -> Rows[Any]:
        export = Export(self._open, kind, Selection(**filters))
        with export.reading():  # A mistake shows now, and not at the first row.
            rows = Rows[Any](export)
            self._unfinished.add(rows)
        return rows

    def export(
        self,
        what: str,
        path: str | PathLike[str] | None,
        format: str | None = None,
        **filters: Unpack[Filters],
    ) -> None:
        """Write a file, whose name tells its format. None stands for standard output."""
        target = None if path is None else Path(path)
        form = choose_format(what, format, target)
        Export(self._open, what, Selection(**filters)).write(form, target)

    def learn(
        self,
        examples: Examples,
        path: str | PathLike[str],
        fixtures: str | PathLike[str] | None = None,
        overwrite: bool = False,
    ) -> Learnt:
        """Write an extractor module from example records: a file of them, or dicts with a `url`."""
        with closing(self._open()) as store:
            workshop = Workshop(store, self._settings or load_settings())
            return workshop.learn(
                examples, Path(path), Path(fixtures) if fixtures else None, overwrite
            )

    def repair(
        self, name: str, path: str | PathLike[str], fixtures: str | PathLike[str] | None = None
    ) -> Learnt:
        """Write a new module for the layout on which the extractor `name` broke."""
        with closing(self._open()) as store:
            workshop = Workshop(store, self._settings or load_settings())
            return workshop.repair(name, Path(path), Path(fixtures) if fixtures else None)

    def audit(self) -> list[HostAudit]:
        """What `corpusmith audit --json` prints."""
        with closing(self._open()) as store:
            return audit(store)

    def drift(self, since: str | date | None = None, waive: Iterable[str] = ()) -> list[Drift]:
        """How each extractor fares. One whose `broken` is not empty fails `drift --check`."""
        waived = [waive] if isinstance(waive, str) else [name.strip() for name in waive]
        with closing(self._open()) as store:
            return drift_of(store, Span(parse_date(since) if since else None), waived)

    def status(self) -> dict[str, Any]:
        """What `corpusmith status --json` prints."""
        with closing(self._open()) as store:
            return status_of(store)
