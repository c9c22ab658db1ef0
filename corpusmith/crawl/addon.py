"""The Scrapy add-on."""

from collections.abc import Mapping
from typing import Self

from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings, Settings

from corpusmith.config.defaults import SCRAPY_DEFAULTS
from corpusmith.config.parts import load_class, load_enabled
from corpusmith.config.settings import complete
from corpusmith.crawl.scrapy_internals import is_only_a_trial, will_have_asyncio
from corpusmith.crawl.spider import CorpusSpider
from corpusmith.errors import CorpusError

Components = Mapping[str, Mapping[str, int | None]]

TEXT_PIPELINES = {
    "corpusmith.pipelines.normalize.NormalizePipeline": 1100,
    "corpusmith.pipelines.split.SplitPipeline": 1200,
    "corpusmith.pipelines.filter.FilterPipeline": 1300,
    "corpusmith.pipelines.language.LanguagePipeline": 1400,
}
_LAST_USUAL_ORDER = 1000
"""By Scrapy's custom, a project's pipelines have orders up to this."""
_FOR_EVERY_SPIDER: Components = {
    "EXTENSIONS": {"corpusmith.crawl.assembly.Assembly": 0},
    # They come last, so that they see a project's items as its own pipelines leave them.
    "ITEM_PIPELINES": {
        **TEXT_PIPELINES,
        "corpusmith.pipelines.mapping.MappingPipeline": 1500,
        "corpusmith.pipelines.save.SavePipeline": 1600,
    },
}
_SLOW_TO_IMPORT = {
    "COOKIES_ENABLED": (
        "DOWNLOADER_MIDDLEWARES_BASE",
        "scrapy.downloadermiddlewares.cookies.CookiesMiddleware",
    ),
    "REMOTE_CONTROL_ENABLED": ("EXTENSIONS_BASE", "scrapy.extensions.remote_control.RemoteControl"),
}
_FOR_OUR_SPIDERS: Components = {
    "DOWNLOADER_MIDDLEWARES": {
        "corpusmith.middlewares.router.ExtractorRouterMiddleware": 560,
        "corpusmith.middlewares.decompression.DecompressionMiddleware": 590,
        "scrapy.downloadermiddlewares.httpcompression.HttpCompressionMiddleware": None,
        "scrapy.downloadermiddlewares.offsite.OffsiteMiddleware": None,
        "scrapy.downloadermiddlewares.robotstxt.RobotsTxtMiddleware": None,
    },
    "SPIDER_MIDDLEWARES": {
        "corpusmith.middlewares.decider.DeciderMiddleware": 530,
        "corpusmith.middlewares.resource_filters.ResourceFilterMiddleware": 540,
        "corpusmith.middlewares.url_filter.UrlFilterMiddleware": 550,
        # These would cost time on every page and have nothing to do: our spiders put out no
        # requests, and take responses of every status.
        "scrapy.spidermiddlewares.httperror.HttpErrorMiddleware": None,
        "scrapy.spidermiddlewares.metacopy.MetaCopyDetectionMiddleware": None,
        "scrapy.spidermiddlewares.start.StartSpiderMiddleware": None,
        "scrapy.spidermiddlewares.depth.DepthMiddleware": None,
        "scrapy.spidermiddlewares.urllength.UrlLengthMiddleware": None,
    },
}
_FOR_LIVE: Components = {
    "DOWNLOADER_MIDDLEWARES": {
        "corpusmith.middlewares.robots.RobotsMiddleware": 100,
        "corpusmith.middlewares.policies.PolicyFilesMiddleware": 110,
        "corpusmith.middlewares.login.LoginMiddleware": 310,
        "corpusmith.middlewares.render.RenderMiddleware": 570,
        "corpusmith.middlewares.cookies.HostCookiesMiddleware": 700,
        "corpusmith.middlewares.guard.AddressGuardMiddleware": 800,
        "corpusmith.middlewares.address_pace.AddressPaceMiddleware": 950,
    },
    "DOWNLOAD_HANDLERS": dict.fromkeys(("data", "file", "ftp", "s3")),
}
_FOR_REPLAY: Components = {
    "DOWNLOADER_MIDDLEWARES": {
        "corpusmith.middlewares.capture.CaptureMiddleware": 1,
        "scrapy.downloadermiddlewares.redirect.MetaRefreshMiddleware": None,
        "scrapy.downloadermiddlewares.redirect.RedirectMiddleware": None,
        "scrapy.downloadermiddlewares.retry.RetryMiddleware": None,
    },
    "DOWNLOAD_HANDLERS": dict.fromkeys(("data", "file", "ftp", "http", "https", "s3")),
}


class Addon:
    """Adds the sentence pipelines to any spider, and all the rest to Corpusmith's own two."""

    def __init__(self, live: bool | None) -> None:
        self.live = live

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler.spider.live if isinstance(crawler.spider, CorpusSpider) else None)

    def update_settings(self, settings: Settings) -> None:
        complete(settings)
        if self.live is None and is_only_a_trial():
            raise NotConfigured
        if not will_have_asyncio(settings):
            raise CorpusError(
                "Corpusmith needs Scrapy's default asyncio reactor. Unset TWISTED_REACTOR."
            )
        load_enabled(settings, "EXTENSIONS")
        _add(settings, _FOR_EVERY_SPIDER)
        if self.live is not None:
            settings.setdict(dict(SCRAPY_DEFAULTS), "addon")
            _keep_item_pipelines_apart(settings["ITEM_PIPELINES"])
            _add(settings, _FOR_OUR_SPIDERS)
            _add(settings, _FOR_LIVE if self.live else _FOR_REPLAY)
            _leave_out_what_is_off(settings)


def _keep_item_pipelines_apart(pipelines: BaseSettings) -> None:
    """A project's pipelines are written for its own items, unless they show otherwise."""
    for path, order in list(pipelines.items()):
        is_of_the_project = (pipelines.getpriority(path) or 0) <= SETTINGS_PRIORITIES["project"]
        is_usual = is_of_the_project and order is not None and int(order) <= _LAST_USUAL_ORDER
        if is_usual and not getattr(load_class("ITEM_PIPELINES", path), "corpus_pages", False):
            del pipelines[path]


def _leave_out_what_is_off(settings: BaseSettings) -> None:
    """Scrapy would import these only to find them disabled, which slows each start."""
    for switch, (base, path) in _SLOW_TO_IMPORT.items():
        if not settings.getbool(switch):
            settings[base].pop(path, None)


def _add(settings: BaseSettings, components: Components) -> None:
    """Add components to Scrapy's base lists, so that the user's own lists override them."""
    for name, entries in components.items():
        base = f"{name}_BASE"
        settings.set(base, settings.getdict(base) | dict(entries), "default")
