"""What an export or a search is asked to hold."""

import heapq
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar, Unpack

from corpusmith.encoding.hashing import digest
from corpusmith.errors import CorpusError, suggest
from corpusmith.exports.filters import FILTERS, Filters
from corpusmith.language.wanted import Wanted
from corpusmith.stores.base import Range
from corpusmith.stores.rows import PageRow
from corpusmith.urls.parsing import without_port
from corpusmith.values.dates import Span

T = TypeVar("T")


class Provenance(NamedTuple):
    """Where and when something was crawled."""

    url: str
    crawl_date: float | None


class Selection:
    """The filters of one export. A `takes_` method tests its argument against those that apply."""

    def __init__(self, **filters: Unpack[Filters]) -> None:
        given = _unlike_the_defaults(filters)
        read = {name: FILTERS[name].read(value) for name, value in given.items()}
        self._values = {name: value for name, value in read.items() if value or value is False}
        self.given = {name: given[name] for name in self._values}
        """Those that filter anything, as the user wrote them."""
        self.hosts: Sequence[str] = list(dict.fromkeys(map(without_port, self["host"] or ())))
        self.wanted: Wanted = self["language"] or Wanted([])
        self.span = Span(self["since"], self["before"])
        Span(self["published_since"], self["published_before"])  # It refuses an empty one.
        self.takes_source, self.takes_document = self._test("source"), self._test("document")
        self.takes_sentence = self._test("sentence")
        self.takes_stored = self._test("sentence", "stored")
        self.takes_page: Callable[[PageRow], bool] = self._test("source", "page")

    def __getitem__(self, name: str) -> Any:
        return self._values.get(name, FILTERS[name].default)

    def _test(self, *subjects: str) -> Callable[[Any], bool]:
        pairs = (
            (getattr(FILTERS[name], subject), value)
            for name, value in self._values.items()
            for subject in subjects
        )
        tests = [(test, value) for test, value in pairs if test]
        if not tests:
            return lambda _: True
        return lambda subject: all(test(value, subject) for test, value in tests)

    def asks_about(self, *subjects: str) -> bool:
        return any(getattr(FILTERS[name], subject) for name in self._values for subject in subjects)

    def takes_occurrence(self, document: Any, first_seen: float) -> bool:
        """Whether a sentence is wanted as one of this document, in which it was first seen then."""
        return self.takes_document(document) and self.takes_source(
            Provenance(document.url, first_seen)
        )

    def check(self, kind: str, form: str = "") -> None:
        for name in self._values:
            if (form if form == "warc" else kind) not in FILTERS[name].applies_to.split():
                option = f"--{'no-' * (self[name] is False)}{name.replace('_', '-')}"
                raise CorpusError(f"{option} does not apply to {kind}{form and f' as {form}'}.")

    def draw(self, items: Iterable[T], identity: Callable[[T], str]) -> Iterable[T]:
        """The same seed draws the same sample, whatever order the store has its rows in."""
        if self["sample"] is None:
            return items
        seed = self["seed"]
        chosen = heapq.nsmallest(
            self["sample"], enumerate(items), lambda pair: digest(f"{seed} {identity(pair[1])}")
        )
        return [item for _, item in sorted(chosen, key=lambda pair: pair[0])]


def _unlike_the_defaults(filters: Mapping[str, Any]) -> dict[str, Any]:
    for name in filters.keys() - FILTERS.keys():
        raise TypeError(f"There is no filter {name!r}.{suggest(name, FILTERS)}")
    return {
        name: value
        for name, value in filters.items()
        if value not in (None, "", FILTERS[name].default)
    }


def index_range(span: Span) -> Range:
    """A range for the index. It is a little wide, and `takes_source` has the last word."""
    above = span.since.timestamp() - 1 if span.since else None
    return Range(above, span.before.timestamp() if span.before else None)
