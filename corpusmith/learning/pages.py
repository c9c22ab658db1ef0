"""The store's pages of a site, as the responses that extractors get."""

import heapq
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import islice
from operator import attrgetter

from scrapy.http import HtmlResponse, TextResponse
from scrapy.settings import BaseSettings

from corpusmith.config.sites import Sites
from corpusmith.errors import CorpusError
from corpusmith.extraction.fetched import Fetched
from corpusmith.extraction.router import Routing
from corpusmith.http.client import Client
from corpusmith.sources.capture import Capture
from corpusmith.sources.reading import Lookup, Reader
from corpusmith.sources.stored import capture_of
from corpusmith.stores.base import Range, Store, chunks, first
from corpusmith.stores.rows import AttemptRow, BodyRow, PageRow
from corpusmith.urls.parsing import pattern_of, resolve, url_hash, url_key
from corpusmith.values.dates import DAY, moment_of, parse_date

_OTHER_PAGES = 16
_PAGES_OPENED = 40
_CHUNKS_SEARCHED = 40
_LEAST_SHARED_CLASSES = 0.35


class StoredPages:
    """Finds the pages to learn from, and others like them."""

    def __init__(self, store: Store, settings: BaseSettings, sites: Sites) -> None:
        self.store = store
        self._sites = sites
        self._lookup = Lookup(Reader(None, settings.getint("DOWNLOAD_MAXSIZE")))
        self._client = Client.for_archives(settings)

    def versions(self, url: str, date: str = "") -> list[PageRow]:
        """The URL's captures and its live page: the newest first, or those of the date."""
        rows = self._at(url)
        if onward := next(filter(None, (row.redirects_to for row in rows)), None):
            rows += self._at(resolve(onward) or url)
        rows = [row for row in rows if row.crawl_date is not None and not row.redirects_to]
        if not rows:
            raise CorpusError(f"The store has no page {url}. Crawl or replay it first.")
        if date:
            return _nearest_to(date, rows, url)
        return sorted(rows, key=attrgetter("crawl_date"), reverse=True)

    def _at(self, url: str) -> list[PageRow]:
        return self.store.find(PageRow, [{"key": url_key(url)}, {"capture_of": url_hash(url)}])

    def response(self, row: PageRow, may_fetch: bool = False) -> TextResponse | None:
        """None if its body is not at hand, or is not HTML.

        A live page that has lost its text keeps its old body. With `may_fetch`, it is asked anew.
        """
        capture = capture_of(row, first(self.store, BodyRow, {"id": row.id}), self._lookup)
        later = (
            {"page": row.id, "date": Range(above=capture.date.timestamp() + 1e-3)}
            if capture
            else {}
        )
        if later and row.capture_of is None and first(self.store, AttemptRow, later):
            capture = self._fetched(row) if may_fetch else None
        if capture is None or capture.status >= 300:
            return None
        site = self._sites.site(row.url)
        response = Fetched(
            row.url,
            capture.headers,
            capture.body,
            capture.date,
            Routing((), ""),
            charset=site.charset if site else None,
        ).response()
        return response if isinstance(response, HtmlResponse) else None

    def _fetched(self, row: PageRow) -> Capture:
        answer = self._client.get(row.url, lambda answer: answer)
        headers = [("Content-Type", answer.headers.get("Content-Type", ""))]
        date = moment_of(row.crawl_date or 0)
        return Capture(row.url, date, "", None, answer.status_code, headers, answer.content)

    def like(
        self,
        rows: Sequence[PageRow],
        examples: Sequence[TextResponse],
        takes: Callable[[PageRow], bool] = lambda _: True,
    ) -> list[TextResponse]:
        """Other pages of the same hosts that seem to have the layout of the examples."""
        patterns = {pattern_of(row.url) for row in rows}
        given_urls = {row.url for row in rows}
        date = rows[0].crawl_date or 0

        def distance(row: PageRow) -> tuple[bool, bool, float]:
            apart = abs((row.crawl_date or 0) - date) // DAY
            return row.url in given_urls, pattern_of(row.url) not in patterns, apart

        ids = {row.id for row in rows}
        candidates = (
            page for page in self.fetched_on({row.host for row in rows}) if page.id not in ids
        )
        nearest = heapq.nsmallest(_PAGES_OPENED, filter(takes, candidates), distance)
        classes = list(map(_classes_of, examples))
        responses = filter(None, map(self.response, nearest))
        alike = (response for response in responses if _is_like(_classes_of(response), classes))
        return list(islice(alike, _OTHER_PAGES))

    def fetched_on(self, hosts: Collection[str]) -> Iterator[PageRow]:
        for host in sorted(hosts):
            where = {"host": host, "crawl_date": Range(), "redirects_to": None, "opt_out": None}
            for rows in islice(chunks(self.store, PageRow, where), _CHUNKS_SEARCHED):
                yield from rows


def _classes_of(response: TextResponse) -> set[str]:
    return {name for names in response.xpath("//@class").getall() for name in names.split()}


def _is_like(ours: set[str], examples: Sequence[set[str]]) -> bool:
    return any(len(ours & example) >= _LEAST_SHARED_CLASSES * len(example) for example in examples)


def _nearest_to(date: str, rows: Sequence[PageRow], url: str) -> list[PageRow]:
    moment = parse_date(date).timestamp()
    near = [row for row in rows if abs((row.crawl_date or 0) - moment) < DAY]
    if not near:
        days = sorted({f"{moment_of(row.crawl_date or 0):%F}" for row in rows})
        raise CorpusError(f"The store has {url} of {', '.join(days[-5:])}, but not of {date}.")
    is_a_day = moment % DAY == 0  # Then a capture of the evening before is not meant.
    return sorted(near, key=lambda row: abs((row.crawl_date or 0) - moment - is_a_day * DAY / 2))
