"""Corpusmith's settings with their defaults, and the defaults that it changes in Scrapy."""

import math
import os
import pickle
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from scrapy.settings import BaseSettings, Settings, default_settings
from scrapy.utils.project import get_project_settings

from corpusmith.errors import CorpusError, describe, suggest
from corpusmith.page import FEED_FIELDS, OPT_OUT_KINDS
from corpusmith.version import __version__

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

_READERS: Mapping[type, tuple[Callable[[BaseSettings, str], Any], str]] = {
    bool: (BaseSettings.getbool, "True or False"),
    int: (BaseSettings.getint, "a whole number, 0 or more"),
    float: (BaseSettings.getfloat, "a number, 0 or more"),
    dict: (BaseSettings.getdict, "a JSON object"),
}
_KINDS = dict.fromkeys(
    ("CORPUS_IP_DELAY", "CORPUS_REVISIT_DAYS", "DOWNLOAD_TIMEOUT", "DNS_TIMEOUT"), float
)
_MAY_BE_NEGATIVE = ("PRIORITY", "PRIORITY_ADJUST", "INDENT")


def load_settings(pairs: list[str] | None = None, **options: Any) -> Settings:
    """Those of the surrounding Scrapy project or the ready one. `options` are CORPUS_ settings."""
    had_module = "SCRAPY_SETTINGS_MODULE" in os.environ
    try:
        settings = get_project_settings()
    except Exception as error:
        raise CorpusError(f"Cannot load the Scrapy project's settings. {describe(error)}") from None
    finally:
        if not had_module:  # Scrapy sets it, which would tie a notebook to this project for good.
            os.environ.pop("SCRAPY_SETTINGS_MODULE", None)
    for pair in pairs or ():
        name, equals, value = pair.partition("=")
        if not equals:
            raise CorpusError(f"Write -s {pair} as -s NAME=VALUE.")
        settings.set(name.strip(), value, "cmdline")
    for name, value in options.items():
        if value is not None:
            settings.set(f"CORPUS_{name.upper()}", value, "cmdline")
    complete(settings)
    return settings


def complete(settings: BaseSettings) -> None:
    """Add Corpusmith's defaults, then refuse settings that are misspelt or make no sense."""
    for name in settings:
        if str(name).startswith("CORPUS_") and name not in DEFAULTS:
            raise CorpusError(f"There is no setting {name}.{suggest(str(name), DEFAULTS)}")
    settings.setdict(dict(DEFAULTS), "default")
    for name, default in (vars(default_settings) | dict(SCRAPY_DEFAULTS) | dict(DEFAULTS)).items():
        kind = _KINDS.get(name, type(default))
        if name.isupper() and kind in _READERS and settings.getpriority(name):
            _check(settings, name, kind)
    if settings.getfloat("CORPUS_MIN_PROBABILITY") > 1:
        raise CorpusError("CORPUS_MIN_PROBABILITY must lie between 0 and 1.")
    opt_out_kinds(settings)


def opt_out_kinds(settings: BaseSettings) -> list[str]:
    """The kinds of opt-out that are honoured."""
    given = {str(kind).strip().lower() for kind in settings.getlist("CORPUS_OPT_OUTS")} - {""}
    if unknown := given - set(OPT_OUT_KINDS):
        raise CorpusError(
            f"CORPUS_OPT_OUTS: there is no kind {unknown.pop()!r}. "
            f"There are: {', '.join(OPT_OUT_KINDS)}. An empty value honours none."
        )
    return [kind for kind in OPT_OUT_KINDS if kind in given]


def _check(settings: BaseSettings, name: str, kind: type) -> None:
    if settings[name] is None or name == "TELNETCONSOLE_ENABLED":
        return
    read, wanted = _READERS[kind]
    try:
        value = read(settings, name)
        if kind not in (int, float) or name.endswith(_MAY_BE_NEGATIVE) or 0 <= value < math.inf:
            return
    except (TypeError, ValueError):
        pass
    raise CorpusError(f"The setting {name} must be {wanted}, not {settings[name]!r}.")


def ip_delay(settings: BaseSettings) -> float:
    """The seconds between two requests to one IP address."""
    if settings["CORPUS_IP_DELAY"] is None:
        return min(settings.getfloat("DOWNLOAD_DELAY"), 1) / 8
    return settings.getfloat("CORPUS_IP_DELAY")


def store_location(settings: BaseSettings) -> str:
    """An argument or -s comes first, then the environment, then the project's settings."""
    explicit = (settings.getpriority("CORPUS_STORE") or 0) >= 40
    location = (not explicit and os.environ.get("CORPUS_STORE")) or settings["CORPUS_STORE"]
    if not location and (project := os.environ.get("SCRAPY_PROJECT")):
        # scrapyd sets this, and runs the jobs of all projects in one working directory.
        return f"corpus-{project}.db"
    return str(location or "corpus.db")


def agent_of(settings: BaseSettings) -> str:
    """The name by which robots.txt and robots meta tags address this crawler."""
    agent = settings["ROBOTSTXT_USER_AGENT"] or settings["USER_AGENT"] or "corpusmith"
    return str(agent).split("/")[0].split(" ")[0].lower()


def plain_values(settings: BaseSettings) -> dict[str, Any]:
    """The changed settings that can be sent to a worker process."""
    values = {}
    for name, value in settings.copy_to_dict().items():
        if name != "CORPUS_STORE" and (name in DEFAULTS or settings.getpriority(name)):
            with suppress(pickle.PicklingError, TypeError, AttributeError):
                if b"__main__" not in pickle.dumps(value):
                    values[str(name)] = value
            if name in DEFAULTS and name not in values:
                raise CorpusError(
                    f"{name} must name a class that workers can import from a module."
                )
    return values
