"""CDX indexes: Common Crawl, the Wayback Machine and pywb."""

import json
import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, TypeVar
from urllib.parse import unquote_plus, urljoin, urlsplit

import httpx

from corpusmith.errors import CorpusError
from corpusmith.extraction.policies import PREFERENCES
from corpusmith.http.client import Client, Outage, checked, require_success
from corpusmith.http.content_codings import CutOff, decoded, size_limit, too_large
from corpusmith.http.headers import HTML_TYPES, may_be_text
from corpusmith.sources.capture import Capture, plain_digest
from corpusmith.sources.formats.warc import read_archive
from corpusmith.sources.places import FilePlace
from corpusmith.urls.parsing import redact, resolve
from corpusmith.values.dates import Span, parse_date

logger = logging.getLogger(__name__)

INDEXES = {
    "commoncrawl": "https://index.commoncrawl.org/collinfo.json",
    "wayback": "https://web.archive.org/cdx/search/cdx",
}
COMMON_CRAWL_DATA = "https://data.commoncrawl.org/"
_WAYBACK_PAGE = 5000
_NO_LIMIT = 10**9  # pywb cuts an answer at 100,000 lines unless told otherwise.
_MOST_REDIRECTS = 5
_INDEX_DELAYS = 2.5
"""The Wayback Machine's index allows 30 requests a minute, and Common Crawl's is as touchy."""
_OPT_OUT_HEADERS = ("x-robots-tag", "tdm-reservation", *PREFERENCES)

T = TypeVar("T")
Entry = dict[str, Any]


@dataclass(frozen=True)
class Listed:
    """A capture that an index knows, before its body is fetched."""

    capture: Capture
    location: str
    bytes_range: tuple[int, int] | None = None
    """Its offset and length, if `location` is an archive file and not a replay server."""


def listed_in_file(entry: Entry, data_url: str) -> Listed | None:
    """An entry with `filename`, `offset` and `length`, as Common Crawl and CmonCrawl write it."""
    capture = _capture(entry)
    offset = int(entry["offset"])
    length = int(entry["length"])
    location = f"{data_url.rstrip('/')}/{entry['filename'].lstrip('/')}"
    return Listed(capture, location, (offset, length)) if capture else None


def _capture(entry: Entry) -> Capture | None:
    url = resolve(entry.get("url") or entry.get("original") or "")
    digest = plain_digest(entry.get("digest"))
    try:
        date = parse_date(entry.get("timestamp") or "1970")
    except CorpusError:
        logger.warning("Left out a capture of %s, whose timestamp is no date.", url)
        return None
    return Capture(url, date, digest) if url else None


class CdxIndex:
    """Lists the captures whose URLs match a pattern."""

    def __init__(self, client: Client, url: str, data_url: str | None) -> None:
        self._client = client
        self._url = INDEXES.get(url.lower(), url)
        self._data_url = data_url

    def search(self, pattern: str, span: Span) -> Iterator[Listed | CorpusError]:
        """List the captures of pages. A crawl of Common Crawl that fails lets the others go on."""
        query = {"url": pattern, "output": "json"}
        if span.since:
            query["from"] = f"{span.since:%Y%m%d%H%M%S}"
        if span.before:
            query["to"] = f"{span.before - timedelta(seconds=1):%Y%m%d%H%M%S}"
        answered = False
        for api in self._apis(span):
            wayback = urlsplit(api).path.rstrip("/").endswith("/cdx/search/cdx")
            try:
                for entry in self._resumed(api, query) if wayback else self._paged(api, query):
                    if listed := self._listed(api, entry):
                        answered = True
                        yield listed
            except CorpusError as error:
                answered = True
                yield error
        if not answered:  # pywb gives the same empty answer for a collection that does not exist.
            logger.warning(
                "%s lists no page for %s. Check the index, pattern and dates.",
                redact(self._url),
                pattern,
            )

    def _apis(self, span: Span) -> list[str]:
        if not urlsplit(self._url).path.endswith("collinfo.json"):
            return [self._url]
        crawls = self._client.get(self._url, _json, follow_redirects=True)
        return [urljoin(self._url, crawl["cdx-api"]) for crawl in crawls if _overlaps(crawl, span)]

    def _paged(self, api: str, query: dict[str, str]) -> Iterator[Entry]:
        size = self._ask(api, query | {"showNumPages": "true", "limit": "1"})
        if size and "pages" in size[0]:
            for page in range(size[0]["pages"]):
                yield from self._ask(api, query | {"page": str(page), "limit": str(_NO_LIMIT)})
        else:  # Only a ZipNum index has pages.
            yield from self._ask(api, query | {"limit": str(_NO_LIMIT)})

    def _ask(self, api: str, query: dict[str, str]) -> list[Entry]:
        return self._get(api, _json_lines, query)

    def _get(self, api: str, read: Callable[[httpx.Response], T], query: dict[str, str]) -> T:
        return self._client.get(api, read, _INDEX_DELAYS, params=query, follow_redirects=True)

    def _resumed(self, api: str, query: dict[str, str]) -> Iterator[Entry]:
        query = query | {"limit": str(_WAYBACK_PAGE), "showResumeKey": "true"}
        while rows := self._get(api, _json, query):
            more = len(rows) > 2 and rows[-2] == []
            yield from (
                dict(zip(rows[0], row, strict=False)) for row in rows[1 : -2 if more else None]
            )
            if not more:
                return
            query["resumeKey"] = unquote_plus(rows[-1][0])  # It comes ready for use in a URL.

    def _listed(self, api: str, entry: Entry) -> Listed | None:
        if "timestamp" not in entry:
            raise CorpusError(f"{api} does not answer like a CDX index.")
        is_by_files = urlsplit(api).path.rstrip("/").endswith("-index")
        if is_by_files or (self._data_url and "filename" in entry):
            data_url = self._data_url or _data_beside(api)
            return listed_in_file(entry, data_url) if _is_a_page(entry) else None
        return _listed_for_playback(api, entry)


def fetch(client: Client, listed: Listed, largest: int) -> Capture:
    """Get a listed capture from the archive. Its own host is never asked."""
    if listed.bytes_range is None:
        return client.persist(listed.location, lambda: _replayed(client, listed, largest))
    offset, length = listed.bytes_range

    def read_range() -> Capture:
        wanted = {"Range": f"bytes={offset}-{offset + length - 1}", "Accept-Encoding": "identity"}
        with client.http.stream("GET", listed.location, headers=wanted) as response:
            if response.status_code == 403:
                raise Outage("HTTP 403, which is how Common Crawl throttles")
            require_success(checked(response))
            if response.status_code != 206:
                raise CorpusError(f"{listed.location} does not answer range requests.")
            data = b"".join(response.iter_raw())
        if len(data) < length:
            raise Outage("the answer is cut off")
        place = FilePlace(listed.location, offset)
        item = next(
            read_archive(
                place, lambda start: (block for block in [data[start - offset :]]), largest
            ),
            None,
        )
        if not isinstance(item, Capture):
            raise CorpusError(str(item or f"{listed.location} has no capture at offset {offset}."))
        item.digest = listed.capture.digest or item.digest
        return item

    return client.persist(listed.location, read_range)


def _replayed(client: Client, listed: Listed, largest: int) -> Capture:
    capture = listed.capture
    url = listed.location
    for _ in range(_MOST_REDIRECTS):
        with client.http.stream("GET", url) as response:
            # With this header, an error is what the site answered then, and no outage.
            is_capture = "Memento-Datetime" in response.headers
            target = urljoin(
                url, (response if is_capture else checked(response)).headers.get("Location", "")
            )
            # The archive may send us to the same capture under another spelling, and nowhere else.
            if response.is_redirect and target.startswith(listed.location.partition("id_/")[0]):
                url = target
                continue
            if not (response.is_redirect or is_capture):
                require_success(response)
            capture.status = response.status_code
            _read_body(capture, response, largest)
            capture.headers = [
                (name.removeprefix("x-archive-orig-"), value)
                for name, value in response.headers.multi_items()
                if name == "content-type"
                or name.removeprefix("x-archive-orig-") in _OPT_OUT_HEADERS
            ]
            return capture
    raise CorpusError(f"{listed.location} redirects in a loop.")


def _read_body(capture: Capture, response: httpx.Response, largest: int) -> None:
    """The archive may repeat a Content-Encoding that does not fit the body."""
    body = bytearray()
    limit = size_limit(largest)
    for block in response.iter_raw():
        body += block
        if len(body) >= limit:
            break
    try:
        capture.body = decoded(bytes(body), response.headers.get("Content-Encoding", ""), limit)
    except CutOff:
        capture.fault = "its compressed body is cut off or corrupt"
    if max(len(body), len(capture.body)) >= limit:
        capture.body = b""
        capture.fault = too_large(largest)


def _overlaps(crawl: Entry, span: Span) -> bool:
    """A crawl that does not give its dates is asked."""
    ends_early = span.since and "to" in crawl and parse_date(crawl["to"]) < span.since
    starts_late = span.before and "from" in crawl and parse_date(crawl["from"]) >= span.before
    return not (ends_early or starts_late)


def _json(response: httpx.Response) -> Any:
    require_success(response)
    try:
        return response.json() if response.text.strip() else []
    except ValueError:
        raise Outage("the answer is cut off or is not JSON") from None


def _json_lines(response: httpx.Response) -> list[Entry]:
    if response.status_code == 404 and "no captures found" in response.text.lower():
        return []
    require_success(response)
    try:
        lines = [json.loads(line) for line in response.text.split("\n") if line.strip()]
    except ValueError:
        raise Outage("the answer is cut off or is not JSON") from None
    return [line if isinstance(line, dict) else {"pages": line} for line in lines]


def _media_of(entry: Entry) -> str:
    return str(entry.get("mime") or entry.get("mimetype") or "").lower().partition(";")[0]


def _is_a_page(entry: Entry) -> bool:
    status = entry.get("status") or entry.get("statuscode")
    media = _media_of(entry)
    is_text = may_be_text(media) or media == "unk" or entry.get("mime-detected") in HTML_TYPES
    return status in ("200", None) and is_text


def _data_beside(api: str) -> str:
    is_common_crawl = urlsplit(api).hostname == "index.commoncrawl.org"
    return COMMON_CRAWL_DATA if is_common_crawl else urljoin(api, "/")


def _listed_for_playback(api: str, entry: Entry) -> Listed | None:
    """As the Wayback Machine and pywb serve a capture."""
    is_wanted = _is_a_page(entry) or _media_of(entry) == "warc/revisit"
    if not (is_wanted and (capture := _capture(entry))):
        return None
    base = (
        api.rstrip("/").replace("/cdx/search/cdx", "/web").removesuffix("/cdx").removesuffix("-cdx")
    )
    return Listed(
        capture, f"{base}/{entry['timestamp']}id_/{entry.get('url') or entry['original']}"
    )
