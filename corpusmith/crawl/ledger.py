"""The pages that are under way."""

from itertools import count

from scrapy.signalmanager import SignalManager

from corpusmith import signals
from corpusmith.crawl.writer import Writer
from corpusmith.frontier.tickets import Purpose, Ticket
from corpusmith.stores.rows import PageRow
from corpusmith.values.page import Page


class Ledger:
    """Each ticket is settled once: its page is saved, or it is abandoned to the next run."""

    def __init__(self, writer: Writer, signal_manager: SignalManager) -> None:
        self._writer = writer
        self._signals = signal_manager
        self._numbers = count(1)
        self.open: dict[int, Ticket] = {}

    def issue(self, purpose: Purpose, row: PageRow) -> Ticket:
        ticket = Ticket(next(self._numbers), purpose, row)
        self.open[ticket.number] = ticket
        return ticket

    def save(self, page: Page) -> None:
        """Hand a page to the next commit."""
        if ticket := self.open.pop(page.ticket, None):
            self._writer.add(page, ticket)
            self._signals.send_catch_log(signals.page_saved, page=page, ticket=ticket)

    def abandon(self, number: int) -> bool:
        return self.open.pop(number, None) is not None

    async def room(self) -> None:
        """Wait while too many saved pages wait for their commit."""
        await self._writer.room()

    async def flush(self) -> None:
        """Wait until the store has been given all saved pages."""
        self._writer.hurry()
        await self._writer.room(0)

    def commit_soon(self) -> None:
        self._writer.hurry()
