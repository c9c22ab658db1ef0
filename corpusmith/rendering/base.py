"""What a renderer is given, and what it may ask for."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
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


@dataclass(frozen=True)
class Need:
    """A request that a page makes."""

    url: str
    method: str = "GET"
    headers: Mapping[str, str] = field(default_factory=dict)


Loader = Callable[[Need], Awaitable[Asset | None]]
"""Fetches under the crawl's rules. None means refused or failed."""

NO_STYLE = Asset("text/css", b"")
"""Bundlers give up on a route whose style sheet fails, so each is answered with this."""
PATIENCE = 10
"""The seconds for which a quiet page is watched for its `wait_for` selector."""


@dataclass(frozen=True)
class Rendered:
    """A page's HTML after its scripts have run."""

    html: str
    is_ready: bool = True
    """False if nothing came to match the selector."""


Download = Callable[[Request], Awaitable[Response]]
"""Sends a request to a rendering service, outside the crawl's rules."""


class RendererDown(CorpusError):
    """The renderer cannot be reached or started, so no page can be rendered."""


class Renderer(Protocol):
    """Runs a page's scripts, and asks the crawl for all that they load."""

    async def render(self, url: str, html: str, load: Loader, wait_for: str | None) -> Rendered:
        """Run the page's scripts."""

    async def close(self) -> None: ...
