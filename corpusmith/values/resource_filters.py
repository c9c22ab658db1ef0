"""Resource filters: the user's own work before the fetch and after the extraction of each URL."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from corpusmith.values.page import Record


@dataclass
class Resource:
    """One URL, as resource filters see it."""

    url: str
    records: list[Record] = field(default_factory=list)
    links: list[str] = field(default_factory=list)
    """The links that the store does not know yet."""
    extra: dict[str, Any] = field(default_factory=dict)
    """Shared by the filters of this URL. "original" holds the records and links as extracted."""


class ResourceFilter:
    """Override the methods that you need. They run outside the reactor's thread, and may block."""

    def __init__(self, options: Mapping[str, Any]) -> None:
        """Runs once a process."""
        self.options = options

    def setup(self) -> None:
        """Runs before each crawl."""

    def apply(self, resource: Resource) -> Any:
        """Runs before the fetch. The extractor finds the result in `response.meta["filters"]`."""

    def callback(self, resource: Resource) -> None:
        """Runs after extraction and before saving. It may change the records and the links."""

    def finish(self) -> None:
        """Runs after each crawl."""

    def shutdown(self) -> None:
        """Runs when the process ends."""
