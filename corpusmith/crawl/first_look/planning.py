"""Decide whether a replay may take a first look, and connect it to the workers if so."""

import asyncio
import logging
from dataclasses import dataclass
from pathlib import Path

from scrapy.crawler import Crawler
from scrapy.settings import BaseSettings

from corpusmith.config.defaults import DEFAULTS
from corpusmith.corpus.runs.first_look import Look
from corpusmith.corpus.runs.job import Job
from corpusmith.corpus.runs.remembered import REMEMBERED
from corpusmith.crawl.first_look.miner import Orders
from corpusmith.crawl.services import service
from corpusmith.crawl.shortcut import hook_of_the_user
from corpusmith.crawl.workers.processing import Processing
from corpusmith.encoding.hashing import digest
from corpusmith.extraction.router import Router
from corpusmith.language.bundled.array_cache import edition_of
from corpusmith.sources.mining import Miners, Part, Slice
from corpusmith.urls.logins import Logins

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Mining:
    """What a replay needs to take a first look."""

    look: Look
    miners: Miners
    orders: Orders


async def plan_mining(crawler: Crawler) -> Mining | None:
    """None unless the replay wants nothing but sentences in given languages."""
    settings = crawler.settings
    job = service(crawler, Job)
    processing = service(crawler, Processing)
    if not (job.languages and settings.getbool("CORPUS_FIRST_LOOK")):
        return None
    orders = Orders(job.config, service(crawler, Logins), processing.worker_count)
    why = _obstacle(crawler)
    if why or await processing.first_look(orders, []) is None:
        why = why or "the language detector or the text extractor"
        logger.info("Every capture goes the full way, because of %s.", why)
        return None
    loop = asyncio.get_running_loop()

    def mine(part: Part, worker: int) -> Slice:
        return asyncio.run_coroutine_threadsafe(
            processing.mine(orders, part, worker), loop
        ).result()

    look = Look(job.languages, _signature(settings, job, service(crawler, Router)))
    return Mining(look, Miners(mine, processing.worker_count), orders)


def _obstacle(crawler: Crawler) -> str:
    has_own_normalizer = crawler.settings["CORPUS_NORMALIZER"] != DEFAULTS["CORPUS_NORMALIZER"]
    return "CORPUS_NORMALIZER" if has_own_normalizer else hook_of_the_user(crawler)


def _signature(settings: BaseSettings, job: Job, router: Router) -> str:
    model = Path(str(settings["CORPUS_LANGUAGE_MODEL"] or "")).expanduser()
    values = [read(settings, name) for name, read in REMEMBERED.items()]
    trained = model.stat().st_mtime if model.is_file() else 0
    routing = [router.routes, job.config.sites, job.config.fallback]
    return digest(repr([job.languages, routing, values, trained, edition_of("lexicon")])).hex()[:8]
