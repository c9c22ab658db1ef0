"""Ask the decider before each request and at each commit."""

from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest

from corpusmith.config.parts import build_part
from corpusmith.crawl.checkpoints import Checkpoints
from corpusmith.crawl.services import service
from corpusmith.errors import CorpusError, describe
from corpusmith.frontier.decider import Decider, Verdict, Visit
from corpusmith.frontier.tickets import Purpose, Ticket
from corpusmith.frontier.visiting import candidate_of


class DeciderMiddleware:
    """Connects the decider to the crawl."""

    def __init__(self, decider: Decider) -> None:
        self.decider = decider

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        middleware = cls(build_part(crawler.settings, "CORPUS_DECIDER", "should_crawl", "judge"))
        checkpoints = service(crawler, Checkpoints)
        checkpoints.gates.append(middleware)
        checkpoints.judge = middleware.judge
        return middleware

    async def approve(self, ticket: Ticket, request: Request) -> None:
        if ticket.purpose is not Purpose.VISIT:
            return
        try:
            is_wanted = self.decider.should_crawl(candidate_of(ticket.row))
        except Exception as error:
            raise CorpusError(f"decider: {describe(error)}") from error
        if not is_wanted:
            raise IgnoreRequest("the decider declined it")

    def judge(self, visit: Visit) -> Verdict:
        verdict = self.decider.judge(visit)
        if not isinstance(verdict, Verdict):
            raise TypeError(f"judge() returned {verdict!r} and not a Verdict")
        return verdict
