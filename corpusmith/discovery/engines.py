"""Search engines: a query in, URLs out."""

import logging
import os
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from itertools import zip_longest
from typing import Any, Protocol, Self

import httpx
from scrapy.settings import BaseSettings

from corpusmith.config.parts import build_part
from corpusmith.discovery.locales import brave_locale
from corpusmith.errors import CorpusError
from corpusmith.http.client import Client, Outage, checked, require_success
from corpusmith.http.headers import retry_after

logger = logging.getLogger(__name__)

_MOST_PAGES = 10


class SearchEngine(Protocol):
    """What `CORPUS_SEARCH_ENGINE` names."""

    def search(self, query: str) -> Iterable[str]:
        """Yield result URLs, best first. The caller stops reading when it has enough."""


def _json(response: httpx.Response) -> dict[str, Any]:
    require_success(response)
    try:
        return dict(response.json())
    except (ValueError, TypeError):
        raise CorpusError(
            f"{response.url.host} did not answer with a search result in JSON."
        ) from None


class SearXNG:
    """Asks a SearXNG instance through its JSON API."""

    def __init__(self, url: str, client: Client) -> None:
        self._url = url.rstrip("/").removesuffix("/search") + "/search"
        self._client = client

    @classmethod
    def from_settings(cls, settings: BaseSettings) -> Self:
        url = settings["CORPUS_SEARXNG_URL"]
        if not url:
            raise CorpusError("SearXNG needs its URL: --searxng or CORPUS_SEARXNG_URL.")
        return cls(url, Client.from_settings(settings))

    def search(self, query: str) -> Iterator[str]:
        seen: set[str] = set()
        for page in range(1, _MOST_PAGES + 1):
            parameters = {"q": query, "format": "json", "pageno": page, "language": "all"}
            urls = self._client.persist(self._url, partial(self._ask, parameters))
            # Engines that cannot turn pages repeat their first one.
            new = [url for url in urls if url not in seen]
            if not new:
                return
            seen.update(new)
            yield from new

    def _ask(self, parameters: dict[str, Any]) -> list[str]:
        headers = {"Accept-Language": "*"}  # Its limiter takes a client without this for a bot.
        http = self._client.http
        response = http.get(self._url, params=parameters, headers=headers, follow_redirects=True)
        if response.status_code == 403:
            raise CorpusError(
                "SearXNG answered HTTP 403. Add json to search.formats in its settings.yml."
            )
        if response.status_code == 429 and "Retry-After" not in response.headers:
            raise CorpusError(
                "SearXNG's limiter refused the query: it allows four JSON requests an hour. Set "
                "server.limiter to false, or add your address to pass_ip in its limiter.toml."
            )
        answer = _json(checked(response))
        urls = [result["url"] for result in answer.get("results", []) if result.get("url")]
        # Engines stay suspended for days, so this is no outage that could be waited out.
        if (
            parameters["pageno"] == 1
            and not urls
            and (silent := answer.get("unresponsive_engines"))
        ):
            logger.warning("No results for %r. These did not answer: %s", parameters["q"], silent)
        return urls


class Brave:
    """The key comes from the environment variable BRAVE_API_KEY."""

    URL = "https://api.search.brave.com/res/v1/web/search"

    def __init__(self, key: str, client: Client, locale: Mapping[str, str] | None = None) -> None:
        self._locale = locale or {}
        self._headers = {
            "X-Subscription-Token": key,
            "Accept": "application/json",
            "Cache-Control": "no-cache",
        }
        self._client = client

    @classmethod
    def from_settings(cls, settings: BaseSettings) -> Self:
        key = os.environ.get("BRAVE_API_KEY", "").strip()
        if not (key.isascii() and key.isprintable() and key):
            raise CorpusError(
                "Brave's API needs its key in the environment variable BRAVE_API_KEY."
            )
        return cls(key, Client.from_settings(settings), brave_locale(settings))

    def search(self, query: str) -> Iterator[str]:
        for page in range(_MOST_PAGES):
            # Its offset counts pages. Its spell check would turn a dialect into the standard.
            parameters = {
                "q": query,
                "count": 20,
                "offset": page,
                "spellcheck": "false",
                "result_filter": "web",
                **self._locale,
            }
            answer = self._client.persist(self.URL, partial(self._ask, parameters))
            yield from (result["url"] for result in (answer.get("web") or {}).get("results", []))
            if not answer.get("query", {}).get("more_results_available"):
                return

    def _ask(self, parameters: dict[str, Any]) -> dict[str, Any]:
        response = self._client.http.get(self.URL, params=parameters, headers=self._headers)
        if response.status_code == 429:
            # Each header has a value for a second and one for a month. A limit of 0 is none.
            limits, remainders, resets = (
                response.headers.get(f"X-RateLimit-{name}", "").replace(" ", "").split(",")
                for name in ("Limit", "Remaining", "Reset")
            )
            windows = zip_longest(limits, remainders, resets)
            used_up = (reset for limit, left, reset in windows if left == "0" and limit != "0")
            wait = max(map(retry_after, used_up), default=1)
            raise Outage(f"its rate limit is used up for {wait:.0f} s", wait)
        if response.status_code in (401, 403) or "TOKEN_INVALID" in response.text[:500]:
            raise CorpusError("Brave refused the key in BRAVE_API_KEY.")
        return _json(checked(response))


def search_engine(settings: BaseSettings) -> SearchEngine:
    if settings["CORPUS_SEARCH_ENGINE"]:
        engine: SearchEngine = build_part(settings, "CORPUS_SEARCH_ENGINE", "search")
        return engine
    if settings["CORPUS_SEARXNG_URL"]:
        return SearXNG.from_settings(settings)
    if "BRAVE_API_KEY" in os.environ:
        return Brave.from_settings(settings)
    raise CorpusError(
        "Name a search engine: --searxng URL, or a key in the environment variable BRAVE_API_KEY."
    )
