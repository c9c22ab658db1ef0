"""Keep each host's cookies for the length of a run."""

from typing import Self

from cachetools import LRUCache
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response
from scrapy.http.cookies import CookieJar
from scrapy.settings import SETTINGS_PRIORITIES

from corpusmith.urls.parsing import site_of

_MOST_COOKIES = 50


class HostCookiesMiddleware:
    """No cookie leaves its host, so this needs no list of public suffixes, as Scrapy's own does."""

    def __init__(self) -> None:
        self._jars = LRUCache[str, CookieJar](2000)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if (crawler.settings.getpriority("COOKIES_ENABLED") or 0) > SETTINGS_PRIORITIES["addon"]:
            raise NotConfigured  # The user wants Scrapy's cookies, or none.
        return cls()

    def process_request(self, request: Request) -> None:
        jar = self._jars.get(site_of(request.url))
        if jar is not None:
            jar.add_cookie_header(request)

    def process_response(self, request: Request, response: Response) -> Response:
        if "Set-Cookie" in response.headers:
            host = site_of(request.url)
            if host not in self._jars or len(self._jars[host]) > _MOST_COOKIES:
                self._jars[host] = CookieJar()
            self._jars[host].extract_cookies(response, request)
        return response
