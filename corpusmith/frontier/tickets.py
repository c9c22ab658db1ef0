"""Every page that a crawl takes on gets a ticket, which must end in a status."""

from dataclasses import dataclass
from datetime import UTC, datetime
from enum import Enum, auto

from corpusmith.stores.rows import PageRow
from corpusmith.values.dates import moment_of
from corpusmith.values.page import Page, Status


class Purpose(Enum):
    """Why a page is under way: it is fetched, read from an archive, or read again."""

    VISIT = auto()
    CAPTURE = auto()
    REBUILD = auto()


@dataclass(slots=True)
class Ticket:
    """A page that the crawl has taken on, and that has no status yet."""

    number: int
    purpose: Purpose
    row: PageRow
    """As it was when the ticket was issued."""
    rest_until: float = 0
    """When its host may be asked again."""
    is_second_reading: bool = False
    """A rebuild with what the site has taught. It changes the page's text, and not its status."""

    def bare_page(self, status: Status, reason: str) -> Page:
        """A page that has only a status to show."""
        is_now = self.purpose is Purpose.VISIT or self.row.crawl_date is None
        date = datetime.now(UTC) if is_now else moment_of(self.row.crawl_date or 0)
        return Page(self.row.url, date, status, reason, ticket=self.number)
