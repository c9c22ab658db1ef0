"""Ask the decider before each request and before each commit."""

from typing import Self

from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest

from corpusmith import signals
from corpusmith.corpus.examine import candidate_of
from corpusmith.errors import CorpusError, describe
from corpusmith.frontier.decider import Decider, Verdict, Visit
from corpusmith.page import Purpose, Ticket
from corpusmith.parts import build_part


class DeciderMiddleware:
    """Works through signals: the frontier's requests pass no spider middleware on their way in,
    and what is new in a page is known only after the pipelines."""

    def __init__(self, decider: Decider) -> None:
        self.decider = decider

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        middleware = cls(build_part(crawler.settings, "CORPUS_DECIDER", "should_crawl", "judge"))
        crawler.signals.connect(middleware.url_leased, signals.url_leased)
        crawler.signals.connect(middleware.page_examined, signals.page_examined)
        return middleware

    def url_leased(self, ticket: Ticket) -> None:
        try:
            wanted = ticket.purpose is not Purpose.VISIT or self.decider.should_crawl(
                candidate_of(ticket.row)
            )
        except Exception as error:
            raise CorpusError(f"decider: {describe(error)}") from error
        if not wanted:
            raise IgnoreRequest("the decider declined it")

    def page_examined(self, visit: Visit) -> Verdict:
        verdict = self.decider.judge(visit)
        if not isinstance(verdict, Verdict):
            raise TypeError(f"judge() returned {verdict!r} and not a Verdict")
        return verdict
