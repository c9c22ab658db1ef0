"""Where the spider middlewares have their say outside Scrapy's own chain.

The frontier's requests pass no spider middleware on their way in, and what is new in a page is
known only at its commit. So a middleware signs up here, and is called at those points.
"""

from collections.abc import Callable, Sequence
from typing import Protocol

from scrapy import Request

from corpusmith.frontier.decider import Verdict, Visit
from corpusmith.frontier.tickets import Ticket
from corpusmith.values.page import Page


class Gate(Protocol):
    """A middleware that may refuse a page before it is requested."""

    async def approve(self, ticket: Ticket, request: Request) -> None:
        """Raise `IgnoreRequest` to decline the page. Any other error fails it."""


class Checkpoints:
    """The middlewares to ask before each request, and at each commit."""

    def __init__(self) -> None:
        self.gates: list[Gate] = []
        self.judge: Callable[[Visit], Verdict] = lambda visit: Verdict()
        self.filter_links: Callable[[Page], object] = lambda page: None
        """For a page that has not come through the engine."""

    async def approve(self, ticket: Ticket, request: Request) -> None:
        for gate in self.gates:
            await gate.approve(ticket, request)

    def judge_all(self, visits: Sequence[Visit]) -> list[Verdict | Exception]:
        verdicts: list[Verdict | Exception] = []
        for visit in visits:
            try:
                verdicts.append(self.judge(visit))
            except Exception as error:
                verdicts.append(error)
        return verdicts
