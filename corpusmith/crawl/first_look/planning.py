"""Decide whether a replay may take a first look, and connect it to the workers if so."""

import asyncio
import logging
from concurrent.futures import Future
from pathlib import Path

from scrapy.crawler import Crawler
from scrapy.settings import BaseSettings

from corpusmith.config.settings import DEFAULTS
from corpusmith.corpus.first_look import Look, was_passed_over
from corpusmith.corpus.job import Job
from corpusmith.corpus.remembered import REMEMBERED
from corpusmith.crawl.first_look.sifting import Sifter
from corpusmith.crawl.services import service
from corpusmith.crawl.workers.processing import Processing
from corpusmith.errors import CorpusError
from corpusmith.extraction.fetched import Fetched
from corpusmith.extraction.router import Router
from corpusmith.frontier.tickets import Purpose
from corpusmith.hashing import digest
from corpusmith.http.headers import HTML_TYPES, PLAIN_TEXT, media_type
from corpusmith.sources.capture import Task

logger = logging.getLogger(__name__)

# Whatever these name may want every page, or change its text.
_HOOKS = ("FEEDS", "ITEM_PIPELINES", "DOWNLOADER_MIDDLEWARES", "SPIDER_MIDDLEWARES")


async def first_look(crawler: Crawler) -> tuple[Look, Sifter] | None:
    """None unless the replay wants nothing but sentences in given languages."""
    settings, job = crawler.settings, service(crawler, Job)
    processing, router = service(crawler, Processing), service(crawler, Router)
    if not (job.languages and settings.getbool("CORPUS_FIRST_LOOK")):
        return None
    if why := _obstacle(settings, job) or await processing.why_no_first_look():
        logger.info("Every capture goes the full way, because of %s.", why)
        return None
    loop = asyncio.get_running_loop()

    def submit(views: list[Fetched]) -> Future[list[bool]]:
        return asyncio.run_coroutine_threadsafe(processing.first_look(views), loop)

    sifter = Sifter(lambda task: _view_of(task, router), submit, processing.worker_count + 1)
    return Look(job.languages, _signature(settings, job)), sifter


def _obstacle(settings: BaseSettings, job: Job) -> str:
    if job.config.resource_filters:
        return "the resource filters"
    if settings["CORPUS_NORMALIZER"] != DEFAULTS["CORPUS_NORMALIZER"]:
        return "CORPUS_NORMALIZER"
    return next((name for name in _HOOKS if settings.getdict(name)), "")


def _signature(settings: BaseSettings, job: Job) -> str:
    model = Path(str(settings["CORPUS_LANGUAGE_MODEL"] or "")).expanduser()
    values = [read(settings, name) for name, read in REMEMBERED.items()]
    trained = model.stat().st_mtime if model.is_file() else 0
    return digest(
        repr(
            [
                job.languages,
                job.config.routes,
                job.config.sites,
                job.config.fallback,
                values,
                trained,
            ]
        )
    ).hex()[:8]


def _view_of(task: Task, router: Router) -> Fetched | None:
    """Only a whole page that the `text` extractor alone would get is looked at."""
    capture, row = task.capture, task.row
    media = media_type(capture.headers)
    is_page = capture.status in (200, 203) and capture.body and not capture.policy_file
    is_stored = task.keep_body or (task.purpose is Purpose.REBUILD and not was_passed_over(row))
    if is_stored or not is_page or media not in (*HTML_TYPES, PLAIN_TEXT):
        return None
    try:
        routing = router.route(row.url, capture.date, row.wanted)
    except CorpusError:
        return None
    if routing.extractors != ("text",):
        return None
    charset = router.charset(row.url)
    return Fetched(row.url, capture.headers, capture.body, capture.date, routing, charset=charset)
