"""Corpusmith's settings with their defaults, and the defaults that it changes in Scrapy."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from corpusmith.errors import CorpusError
from corpusmith.values.page import FEED_FIELDS, OPT_OUT_KINDS
from corpusmith.version import __version__

if TYPE_CHECKING:
    from scrapy.settings import BaseSettings

DEFAULTS: Mapping[str, Any] = {
    "CORPUS_BOILERPLATE_PAGES": 10,
    "CORPUS_COMMON_CRAWL_DATA": None,
    "CORPUS_CONFIG": None,
    "CORPUS_DECIDER": "corpusmith.frontier.decider.YieldDecider",
    "CORPUS_EXCLUDE": None,
    "CORPUS_EXTRACTOR_MODULES": [],
    "CORPUS_EXTRACT_TIMEOUT": 20.0,
    "CORPUS_FIRST_LOOK": True,
    "CORPUS_FOLLOW_YIELD": True,
    "CORPUS_HOPS": 3,
    "CORPUS_INCLUDE": None,
    "CORPUS_IP_DELAY": None,
    "CORPUS_KEEP_BODIES": True,
    "CORPUS_LANGUAGE": None,
    "CORPUS_LANGUAGE_DETECTOR": "corpusmith.language.detector.DefaultDetector",
    "CORPUS_LANGUAGE_MODEL": None,
    "CORPUS_LAYOUTS": True,
    "CORPUS_MAX_WAIT": 120.0,
    "CORPUS_MIN_PROBABILITY": 0.5,
    "CORPUS_NORMALIZER": "corpusmith.text.normalizer.DefaultNormalizer",
    "CORPUS_OPT_OUTS": list(OPT_OUT_KINDS),
    "CORPUS_REMOVE_EMOJI": False,
    "CORPUS_RENDER_WAIT": 0.5,
    "CORPUS_REVISIT_DAYS": None,
    "CORPUS_SCOPE": None,
    "CORPUS_SEARCH_COUNTRY": None,
    "CORPUS_SEARCH_ENGINE": None,
    "CORPUS_SEARCH_LANGUAGE": None,
    "CORPUS_SEARCH_RESULTS": 20,
    "CORPUS_SEARXNG_URL": None,
    "CORPUS_SEED_CREATOR": "corpusmith.discovery.queries.DistinctiveWords",
    "CORPUS_SENTENCE_FILTER": "corpusmith.text.rules.RuleFilter",
    "CORPUS_SENTENCE_RULES": {},
    "CORPUS_SPLITTER": "corpusmith.text.splitter.RuleSplitter",
    "CORPUS_STORE": None,
    "CORPUS_STORE_CLASS": None,
    "CORPUS_STRAIGHTEN_QUOTES": False,
    "CORPUS_URL_FILTER": "corpusmith.frontier.url_filter.DefaultUrlFilter",
    "CORPUS_URL_RULES": {},
    "CORPUS_WORKERS": 0,
    "CORPUS_WORKER_MEMORY": 500,
}

SCRAPY_DEFAULTS: Mapping[str, Any] = {
    "CONCURRENT_ITEMS": 1,
    "CONCURRENT_REQUESTS": 100,
    "CONCURRENT_REQUESTS_PER_DOMAIN": 2,
    "COOKIES_ENABLED": False,
    # Scrapy asks for English, which makes multilingual sites hide their other languages.
    "DEFAULT_REQUEST_HEADERS": {"Accept-Language": None},
    "DOWNLOADER": "corpusmith.crawl.scrapy_internals.InterruptibleDownloader",
    "DOWNLOAD_DELAY": 1.0,
    "DOWNLOAD_DELAY_JITTER": 0.0,
    "DOWNLOAD_MAXSIZE": 10 * 1024 * 1024,
    "DOWNLOAD_TIMEOUT": 60,
    "DOWNLOAD_VERIFY_CERTIFICATES": True,
    "FEED_EXPORT_ENCODING": "utf-8",
    "FEED_EXPORT_FIELDS": FEED_FIELDS,
    "METAREFRESH_ENABLED": False,
    "REACTOR_THREADPOOL_MAXSIZE": 30,
    "REMOTE_CONTROL_ENABLED": False,
    "RESPONSE_MAX_ACTIVE_SIZE": 50_000_000,
    "ROBOTSTXT_OBEY": True,
    "SCHEDULER_MEMORY_QUEUE": "scrapy.squeues.FifoMemoryQueue",
    "SCHEDULER_PRIORITY_QUEUE": "scrapy.pqueues.ScrapyPriorityQueue",
    "TELNETCONSOLE_ENABLED": False,
    "USER_AGENT": f"Corpusmith/{__version__} (text corpus crawler)",
    "WARN_ON_GENERATOR_RETURN_VALUE": False,
}


def opt_out_kinds(settings: "BaseSettings") -> list[str]:
    """The kinds of opt-out that are honoured."""
    given = {str(kind).strip().lower() for kind in settings.getlist("CORPUS_OPT_OUTS")} - {""}
    if unknown := given - set(OPT_OUT_KINDS):
        raise CorpusError(
            f"CORPUS_OPT_OUTS: there is no kind {unknown.pop()!r}. "
            f"There are: {', '.join(OPT_OUT_KINDS)}. An empty value honours none."
        )
    return [kind for kind in OPT_OUT_KINDS if kind in given]
