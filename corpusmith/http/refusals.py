"""Why a downloader middleware did not let a request or its answer through."""

from scrapy.exceptions import IgnoreRequest


class Blocked(IgnoreRequest):
    """By robots.txt or the address guard."""


class Unavailable(IgnoreRequest):
    """The host is failing for now."""

    def __init__(self, reason: str, retry_after: float = 0) -> None:
        super().__init__(reason)
        self.retry_after = retry_after


class Postponed(IgnoreRequest):
    """The URL goes back to the frontier as it was."""


class Unreadable(IgnoreRequest):
    """The answer came, but its body cannot be used."""
