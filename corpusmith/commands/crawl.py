"""`scrapy crawl`, with a message for a user's mistake and a truthful exit code."""

import argparse
import asyncio
import logging

from scrapy.commands import crawl
from twisted.internet.defer import Deferred
from twisted.python.failure import Failure

from corpusmith.crawl.scrapy_internals import could_not_start, crawler_for
from corpusmith.crawl.shutdown import ERROR_STAT
from corpusmith.errors import CorpusError

logger = logging.getLogger(__name__)


class Command(crawl.Command):
    """Takes the place of Scrapy's own `crawl` command."""

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        if len(args) != 1:
            super().run(args, opts)
        assert self.crawler_process
        crawler = crawler_for(self, args[0])
        crawling = self.crawler_process.crawl(crawler, **opts.spargs)
        if isinstance(crawling, Deferred):
            crawling.addErrback(self._failed)
        elif isinstance(crawling, asyncio.Task):
            crawling.add_done_callback(
                lambda task: self._failed(None if task.cancelled() else task.exception())
            )
        self.crawler_process.start()
        if could_not_start(self) or crawler.stats.get_value(ERROR_STAT):
            self.exitcode = 1

    def _failed(self, problem: BaseException | Failure | None) -> None:
        if error := problem.value if isinstance(problem, Failure) else problem:
            logger.error("%s", error, exc_info=None if isinstance(error, CorpusError) else error)
