"""Pass links through the URL filter, the length limit and the scope."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from scrapy.settings import BaseSettings

from corpusmith.config.parts import build_part
from corpusmith.frontier.plan import Plan
from corpusmith.frontier.url_filter import UrlFilter
from corpusmith.page import PLAIN_LINK, Outlink, Via
from corpusmith.stores.rows import PageRow
from corpusmith.urls.parsing import resolve, site_of


@dataclass(frozen=True)
class LinkGate:
    url_filter: UrlFilter
    longest: int

    @classmethod
    def from_settings(cls, settings: BaseSettings) -> Self:
        return cls(
            build_part(settings, "CORPUS_URL_FILTER", "filter"), settings.getint("URLLENGTH_LIMIT")
        )

    def fix(self, url: str) -> str | None:
        fixed = self.url_filter.filter(url)
        if fixed and fixed != url:
            fixed = resolve(fixed)
        return fixed if fixed and not 0 < self.longest < len(fixed) else None

    def admit(
        self, links: Mapping[str, Outlink], plan: Plan, parent: PageRow
    ) -> dict[str, Outlink]:
        admitted: dict[str, Outlink] = {}
        for url, link in links.items():
            # A seed's redirect is still that seed, and a gzipped sitemap is no media file.
            is_seed = parent.seed and link.via == Via.REDIRECT
            is_sitemap = (parent.via if link.via == Via.REDIRECT else link.via) == Via.SITEMAP
            # robots.txt may name a sitemap on another host, whose parts lie there too.
            is_beside = is_sitemap and (site_of(url) == parent.host or link.via == Via.REDIRECT)
            if not (is_seed or is_beside or plan.in_scope(site_of(url))):
                continue
            if link.via == Via.FEED and plan.sites.has_patterns(url):
                continue
            fixed = self.fix(url) or (url if is_seed or is_sitemap else None)
            known = admitted.get(fixed or "")
            if fixed and (known is None or known.rule or (known == PLAIN_LINK and not link.rule)):
                admitted[fixed] = link
        return admitted
