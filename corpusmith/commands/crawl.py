"""`scrapy crawl`, with a message for a user's mistake and a truthful exit code."""

import argparse
import asyncio
import logging

from scrapy.commands import crawl
from twisted.internet.defer import Deferred
from twisted.python.failure import Failure

from corpusmith.crawl.run import ERROR_STAT
from corpusmith.errors import CorpusError

logger = logging.getLogger(__name__)


class Command(crawl.Command):
    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        if len(args) != 1:
            super().run(args, opts)
        assert self.crawler_process
        crawler = self._create_crawler(args[0])
        crawling = self.crawler_process.crawl(crawler, **opts.spargs)
        if isinstance(crawling, Deferred):
            crawling.addErrback(self._failed)
        elif isinstance(crawling, asyncio.Task):
            crawling.add_done_callback(
                lambda task: self._failed(None if task.cancelled() else task.exception())
            )
        self.crawler_process.start()
        if self.crawler_process.bootstrap_failed or crawler.stats.get_value(ERROR_STAT):
            self.exitcode = 1

    def _failed(self, problem: BaseException | Failure | None) -> None:
        if error := problem.value if isinstance(problem, Failure) else problem:
            logger.error("%s", error, exc_info=None if isinstance(error, CorpusError) else error)
