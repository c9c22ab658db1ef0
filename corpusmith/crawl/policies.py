"""Keep track of the opt-outs that sites state in robots.txt and tdmrep.json."""

import asyncio
import time
from collections.abc import Awaitable, Callable

from cachetools import LRUCache, TTLCache
from scrapy import Request
from scrapy.exceptions import StopDownload
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK

from corpusmith.corpus.forget.opt_outs import Withdrawn, note_policy, stored_rules
from corpusmith.corpus.runs.keep_settings import KeepSettings
from corpusmith.errors import Interrupted, StoreError
from corpusmith.extraction.policies import (
    LARGEST_POLICY,
    ROBOTS_TXT,
    TDMREP_JSON,
    PolicyRule,
    opt_outs_for,
    read_rules,
)
from corpusmith.stores.thread import StoreThread
from corpusmith.urls.parsing import origin_of, site_of
from corpusmith.values.dates import DAY
from corpusmith.values.page import OptOut

READ_AT_MOST = "corpus_read_at_most"
"""A request's meta key: the size at which its body is cut, and not refused."""
_RECEIVED = "corpus_bytes_received"
_ORIGINS = 2000
_FILE_OF_KIND = {"noai": ROBOTS_TXT, "tdm": TDMREP_JSON}


class Policies:
    """The store has each origin's newest files, so that replays and rebuilds keep to them too."""

    def __init__(
        self,
        store: StoreThread,
        keep_settings: KeepSettings,
        agent: str,
        on_withdrawal: Callable[[Withdrawn], None],
    ) -> None:
        self._store = store
        self._keep_settings = keep_settings
        self._agent = agent
        self._on_withdrawal = on_withdrawal
        self._rules = LRUCache[str, list[PolicyRule]](_ORIGINS)
        self.files = [
            file for kind, file in _FILE_OF_KIND.items() if kind in keep_settings.opt_outs
        ]
        """Those that can state an opt-out that is honoured."""

    async def opt_outs(self, url: str) -> list[OptOut]:
        origin = origin_of(url)
        rules = self._rules.get(origin)
        if rules is None:
            rules = self._rules[origin] = await self._store.run(stored_rules, origin)
        return opt_outs_for(url, rules)

    def reserves(self, file: str, body: bytes) -> bool:
        return bool(read_rules(file, body, self._agent))

    async def note(self, origin: str, file: str, body: bytes, date: float) -> None:
        if file in self.files:
            rules = read_rules(file, body, self._agent)
            withdrawn = await self._store.run(
                note_policy, origin, file, date, rules, self._keep_settings
            )
            self._rules.pop(origin, None)
            self._on_withdrawal(withdrawn)


class PolicyFiles:
    """Downloads those files from live sites, each once a day."""

    def __init__(
        self, policies: Policies, download: Callable[[Request], Awaitable[Response]]
    ) -> None:
        self._policies = policies
        self._download = download
        self._read: TTLCache[str, asyncio.Future[None]] = TTLCache(2 * _ORIGINS, DAY)

    async def fetch(self, origin: str, file: str) -> Response:
        """Download a file now. Its body is cut at the last whole line within the limit."""
        meta = {
            "dont_obey_robotstxt": file == ROBOTS_TXT,
            "dont_retry": True,
            "redirect_ttl": 10,
            "download_slot": site_of(origin),
            "download_maxsize": 128 * LARGEST_POLICY,
            READ_AT_MOST: LARGEST_POLICY + 1,
        }
        request = Request(origin + file, NO_CALLBACK, meta=meta, dont_filter=True)
        response = await self._download(request)
        body = response.body if response.status < 300 else b""
        if len(body) > LARGEST_POLICY:
            body = body[:LARGEST_POLICY].rpartition(b"\n")[0]
        if response.status < 500 and response.status != 429:
            await self._policies.note(origin, file, body, time.time())
        if origin + file not in self._read:
            self._read[origin + file] = done = asyncio.get_running_loop().create_future()
            done.set_result(None)
        return response.replace(body=body)

    async def bring_up_to_date(self, url: str) -> bool:
        """Fetch the files of a URL's origin, unless that is done. Return whether it had to wait."""
        origin = origin_of(url)
        waited = False
        for file in self._policies.files:
            reading = self._read.get(origin + file)
            if reading is None:
                reading = self._read[origin + file] = asyncio.create_task(self._try(origin, file))
            waited = waited or not reading.done()
            await asyncio.shield(reading)
        return waited

    async def _try(self, origin: str, file: str) -> None:
        try:
            await self.fetch(origin, file)
        except (Interrupted, StoreError):
            raise
        except Exception:
            return  # The stored version holds. A later run withdraws what the file then covers.

    def stop_at_the_limit(self, data: bytes, request: Request) -> None:
        """For the signal `bytes_received`. Compressed data gets some room to spare."""
        if limit := request.meta.get(READ_AT_MOST):
            received = request.meta[_RECEIVED] = request.meta.get(_RECEIVED, 0) + len(data)
            if received > 2 * limit:
                raise StopDownload(fail=False)
