"""Pass links through the URL filter, the length limit and the scope."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from scrapy.settings import BaseSettings

from corpusmith.config.parts import build_part
from corpusmith.frontier.plan import Plan
from corpusmith.frontier.url_filter import UrlFilter
from corpusmith.stores.rows import PageRow
from corpusmith.urls.parsing import resolve, site_of
from corpusmith.values.page import PLAIN_LINK, Outlink, Via


@dataclass(frozen=True)
class LinkGate:
    """Decides which of a page's links enter the frontier."""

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
        """The links that may enter the frontier, by their fixed URLs."""
        admitted: dict[str, Outlink] = {}
        for url, link in links.items():
            fixed = self._admitted_as(url, link, plan, parent)
            if fixed is None:
                continue
            known = admitted.get(fixed)
            if known is None or known.rule or (known == PLAIN_LINK and not link.rule):
                admitted[fixed] = link
        return admitted

    def _admitted_as(self, url: str, link: Outlink, plan: Plan, parent: PageRow) -> str | None:
        if _is_part_of_its_parent(url, link, parent):
            return self.fix(url) or url
        if not plan.in_scope(site_of(url)) or (
            link.via == Via.FEED and plan.sites.has_patterns(url)
        ):
            return None
        # A gzipped sitemap is no media file, whatever the URL filter says.
        return self.fix(url) or (url if link.via == Via.SITEMAP else None)


def _is_part_of_its_parent(url: str, link: Outlink, parent: PageRow) -> bool:
    """A seed's redirect is still that seed. A sitemap on another host has its parts there too."""
    if link.via == Via.REDIRECT:
        return parent.seed or parent.via == Via.SITEMAP
    return link.via == Via.SITEMAP and site_of(url) == parent.host
