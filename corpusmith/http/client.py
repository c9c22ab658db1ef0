"""HTTP for archives, indexes and search engines, with retries and back-off."""

import logging
import time
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, Self, TypeVar

import httpx
from cachetools import LRUCache
from scrapy.settings import BaseSettings
from tenacity import RetryCallState, Retrying, retry_if_exception_type, wait_exponential

from corpusmith.config.defaults import SCRAPY_DEFAULTS
from corpusmith.errors import CorpusError, describe
from corpusmith.http.headers import retry_after
from corpusmith.urls.logins import Logins
from corpusmith.urls.parsing import redact

logger = logging.getLogger(__name__)
T = TypeVar("T")

PASSING_CODES = (408, 429, 500, 502, 503, 504)
_LONGEST_WAIT = 600
_ARCHIVE_WAITS = (2, 20, 60, 180, 420)
"""In delays. Archives block clients that keep on asking while they are overloaded."""


class Outage(CorpusError):
    """A service did not give a whole answer."""

    def __init__(self, message: str, wait: float = 0) -> None:
        super().__init__(message)
        self.wait = wait


_OUTAGES = (httpx.TransportError, httpx.DecodingError, Outage)
_BACK_OFF = wait_exponential(multiplier=0.5)


def _error(state: RetryCallState) -> BaseException:
    error = state.outcome.exception() if state.outcome else None
    assert error
    return error


class Client:
    """Makes the requests that do not go through Scrapy."""

    def __init__(
        self, user_agent: str = SCRAPY_DEFAULTS["USER_AGENT"], retries: int = 5, delay: float = 0
    ) -> None:
        # httpx logs every URL at the level that Scrapy shows by default.
        for name in ("httpx", "httpcore"):
            logging.getLogger(name).setLevel(logging.WARNING)
        self.logins = Logins()
        self.ends_of_files = LRUCache[str, tuple[int, bytes]](16)
        """The size and the last bytes of the remote files that it has lately read."""
        self._user_agent = user_agent
        self._retries = retries
        self._delay = delay
        self._last = 0.0
        self._waits: Sequence[float] = (0,)

    @cached_property
    def http(self) -> httpx.Client:
        """Made on first use, since loading the certificates is slow and local files need none."""
        headers = {"User-Agent": self._user_agent}
        return httpx.Client(headers=headers, timeout=120, auth=self._log_in)

    @classmethod
    def from_settings(cls, settings: BaseSettings) -> Self:
        """Settings count if they are changed: these services need more patience than a site."""
        changed = {
            name: settings[name]
            for name in ("USER_AGENT", "RETRY_TIMES", "DOWNLOAD_DELAY")
            if settings.getpriority(name)
        }
        agent = changed.get("USER_AGENT", SCRAPY_DEFAULTS["USER_AGENT"])
        return cls(
            agent, int(changed.get("RETRY_TIMES", 5)), float(changed.get("DOWNLOAD_DELAY", 1))
        )

    @classmethod
    def for_archives(cls, settings: BaseSettings, among: int = 1) -> Self:
        """`among` so many clients, which together keep the delay."""
        client = cls.from_settings(settings)
        client._delay *= among
        client._waits = _ARCHIVE_WAITS
        return client

    def _wait(self, state: RetryCallState) -> float:
        backoff = self._waits[min(state.attempt_number, len(self._waits)) - 1] * min(self._delay, 1)
        return max(getattr(_error(state), "wait", 0), _BACK_OFF(state), backoff)

    def _log_in(self, request: httpx.Request) -> httpx.Request:
        if header := self.logins.authorization(str(request.url)):
            request.headers["Authorization"] = header
        elif request.url.userinfo:
            return next(
                httpx.BasicAuth(request.url.username, request.url.password).auth_flow(request)
            )
        return request

    def persist(self, url: str, attempt: Callable[[], T], delays: float = 1) -> T:
        """Repeat an attempt for as long as it ends in an outage, waiting longer each time.

        `delays` is how many of the usual delays must have passed since the last request.
        """

        def warn(state: RetryCallState) -> None:
            problem = describe(_error(state))
            seconds = state.upcoming_sleep
            logger.warning("%s: %s. Trying again in %.0f s.", redact(url), problem, seconds)

        retrying = Retrying(
            retry=retry_if_exception_type(_OUTAGES),
            wait=self._wait,
            stop=lambda state: (
                state.attempt_number > self._retries or state.upcoming_sleep > _LONGEST_WAIT
            ),
            before=lambda _: self._keep_the_delay(delays),
            before_sleep=warn,
            reraise=True,
        )
        try:
            return retrying(attempt)
        except _OUTAGES as error:
            raise Outage(
                f"{redact(url)} is unavailable: {describe(error)}. Try again later."
            ) from None
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise CorpusError(f"Cannot get {redact(url)}: {describe(error)}") from None

    def _keep_the_delay(self, delays: float) -> None:
        time.sleep(max(self._last + delays * self._delay - time.monotonic(), 0))
        self._last = time.monotonic()

    def get(
        self, url: str, read: Callable[[httpx.Response], T], delays: float = 1, **options: Any
    ) -> T:
        """Request a URL and pass the answer to `read`, which may raise an `Outage` itself."""
        return self.persist(url, lambda: read(checked(self.http.get(url, **options))), delays)


def checked(response: httpx.Response) -> httpx.Response:
    if response.status_code in PASSING_CODES:
        response.close()
        raise Outage(
            f"HTTP {response.status_code}", retry_after(response.headers.get("Retry-After"))
        )
    return response


def require_success(response: httpx.Response) -> None:
    if not response.is_success:
        raise CorpusError(f"{redact(str(response.url))} answered HTTP {response.status_code}.")
