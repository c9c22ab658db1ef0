"""Tell whether a crawl failed as a whole: none of its seeds gave anything but an error."""

from collections.abc import Iterable, Sequence

from corpusmith.frontier.tickets import Ticket
from corpusmith.stores.rows import PageRow
from corpusmith.values.page import Page, Status, Via

_MOST_SHOWN = 5


class SeedWatch:
    """Notes what became of each seed of a run."""

    def __init__(self, had_pages: bool, has_seeds: bool) -> None:
        self._had_pages = had_pages
        self._succeeded = had_pages and not has_seeds
        self._done_before: set[int] = set()
        self._failures: dict[str, str] = {}

    def added(self, seeds: Iterable[PageRow]) -> None:
        for row in seeds:
            if row.status == Status.EXTRACTED:
                self._done_before.add(row.id)
            elif row.status == Status.BLACKLISTED:
                self._note(row.url, "it is blacklisted")

    def committed(self, pages: Sequence[Page], tickets: Sequence[Ticket]) -> None:
        for page, ticket in zip(pages, tickets, strict=True):
            if page.status not in (Status.FAILED, Status.BLOCKED):
                redirects = any(link.via == Via.REDIRECT for link in page.links.values())
                self._succeeded = self._succeeded or not redirects
                if redirects and not self._had_pages:  # Its target may be the start of a loop.
                    self._note(page.url, page.reason)
            elif ticket.row.seed:
                self._done_before.discard(ticket.row.id)
                self._note(page.url, page.reason)

    def _note(self, url: str, reason: str) -> None:
        if url in self._failures or len(self._failures) < _MOST_SHOWN:
            self._failures[url] = reason

    def complaint(self) -> str | None:
        if self._succeeded or self._done_before or not self._failures:
            return None
        lines = (f"{url}: {reason}" for url, reason in self._failures.items())
        return "\n  ".join(["Every seed failed.", *lines])
