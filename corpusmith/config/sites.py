"""Find the site profile and the pattern that a URL belongs to."""

from collections import defaultdict
from collections.abc import Sequence
from urllib.parse import unquote

from corpusmith.config.file import Entity, PathPattern, Site
from corpusmith.config.patterns import Pattern
from corpusmith.urls.parsing import host_of, origin_of, site_of, target_of


def lane_of(pattern: PathPattern) -> str:
    return f"{'entity' if isinstance(pattern, Entity) else 'source'} {pattern.pattern}"


def _port(url: str) -> str:
    return origin_of(url).rpartition(host_of(url))[2]


class Sites:
    """The site profiles of a config."""

    def __init__(self, sites: Sequence[Site]) -> None:
        self.all = sites
        self._by_host = defaultdict[str, list[Site]](list)
        for site in sorted(sites, key=lambda site: -len(target_of(site.base_url))):
            self._by_host[site_of(site.base_url)].append(site)
        patterns = (entry.pattern for site in sites for entry in (*site.entities, *site.sources))
        self._compiled = {pattern: Pattern(pattern, "a site profile") for pattern in patterns}

    def on_host(self, host: str) -> Sequence[Site]:
        return self._by_host.get(host, ())

    def site(self, url: str) -> Site | None:
        """The profile on the URL's host and port whose `base_url` is its longest prefix."""
        if not self.all:
            return None
        sites = [site for site in self.on_host(site_of(url)) if _port(site.base_url) == _port(url)]
        within = (site for site in sites if target_of(url).startswith(target_of(site.base_url)))
        return next(within, sites[-1] if sites else None)

    def has_patterns(self, url: str) -> bool:
        site = self.site(url)
        return bool(site and (site.sources or site.entities))

    def pattern(self, url: str) -> PathPattern | None:
        """The first entity that matches, or else the first source. It may raise `SlowPattern`."""
        if site := self.site(url):
            target = target_of(url)
            for entry in (*site.entities, *site.sources):
                matches = self._compiled[entry.pattern].matches_all
                if matches(target) or ("%" in target and matches(unquote(target))):
                    return entry
        return None
