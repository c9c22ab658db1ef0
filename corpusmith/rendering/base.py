"""What a renderer is given, and what it may ask for."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Protocol

from scrapy import Request
from scrapy.http import Response

from corpusmith.errors import CorpusError


@dataclass(frozen=True)
class Asset:
    """Something that a page loads."""

    content_type: str
    body: bytes
    status: int = 200


Loader = Callable[[str], Awaitable[Asset | None]]
"""Fetches a URL under the crawl's rules. None means refused or failed."""

Download = Callable[[Request], Awaitable[Response]]
"""Sends a request to a rendering service, outside the crawl's rules."""


class RendererDown(CorpusError):
    pass


class Renderer(Protocol):
    async def render(self, url: str, html: str, load: Loader) -> str:
        """Return the page's HTML after its scripts have run."""

    async def close(self) -> None: ...
