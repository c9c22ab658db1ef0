"""Choose a page's extractors by its URL and crawl date."""

from collections.abc import Collection, Iterator, Mapping
from datetime import datetime
from typing import NamedTuple

from corpusmith.config.file import Config, Entity, Route, Site
from corpusmith.config.patterns import Pattern
from corpusmith.config.sites import Sites
from corpusmith.errors import CorpusError, suggest
from corpusmith.extraction.loader import Extractor


class Routing(NamedTuple):
    """The extractors that a page goes to, and why."""

    extractors: tuple[str, ...]
    why: str
    by_fallback: bool = False
    links_only: bool = False


class Router:
    """Holds the routes of the config and those that extractors claim with `URLS`."""

    def __init__(
        self, config: Config, extractors: Mapping[str, Extractor], origin: str = "config"
    ) -> None:
        _check_the_names(config, extractors, origin)
        self.sites = Sites(config.sites)
        self._fallback = config.fallback
        routes = [(f"routes[{n}]", route) for n, route in enumerate(config.routes)]
        routes += [
            (f"URLS of {extractor.file}", extractor.claim)
            for extractor in extractors.values()
            if extractor.claim
        ]
        self.routes = [route for _, route in routes]
        self._renders = any(route.render or route.wait_for for _, route in routes)
        self._patterns = [
            (Pattern(regex, place), place, route)
            for place, route in routes
            for regex in route.regexes
        ]

    def route(self, url: str, date: datetime, wanted: str | None = None) -> Routing:
        """It may raise `SlowPattern`."""
        if wanted:
            return Routing((wanted,), "its link named it")
        if pattern := self.sites.pattern(url):
            if not isinstance(pattern, Entity):
                return Routing((), f"it matches the source {pattern.pattern}", links_only=True)
            if pattern.extractors:
                names = tuple(dict.fromkeys(pattern.extractors))
                return Routing(names, f"it matches the entity {pattern.pattern}")
        passed = ""
        for place, regex, route in self._matches(url):
            for period in route.extractors:
                if period.covers(date):
                    names = tuple(dict.fromkeys([period.name, *["text"] * route.keep_text]))
                    return Routing(names, f"{place} matches with {regex}{passed}")
            passed += f"; {place} matches, but not on {date:%F}"
        if self._fallback:
            return Routing((self._fallback,), f"it is the fallback{passed}", by_fallback=True)
        return Routing((), f"no route takes it and there is no fallback{passed}", by_fallback=True)

    def rendering(self, url: str) -> tuple[str | None, str | None]:
        """The URL's renderer and the selector to wait for. A route's come before its site's."""
        routes = [route for _, _, route in self._matches(url)] if self._renders else []
        sections: list[Route | Site] = [*routes, *filter(None, [self.sites.site(url)])]
        renderer = next((section.render for section in sections if section.render), None)
        return renderer, next((section.wait_for for section in sections if section.wait_for), None)

    def charset(self, url: str) -> str | None:
        site = self.sites.site(url)
        return site.charset if site else None

    def _matches(self, url: str) -> Iterator[tuple[str, str, Route]]:
        for pattern, place, route in self._patterns:
            if pattern.matches_start(url):
                yield place, pattern.source, route


def _check_the_names(config: Config, extractors: Collection[str], origin: str) -> None:
    for place, name in _named_extractors(config):
        if name not in extractors:
            hint = suggest(name, extractors) or f" There are: {', '.join(sorted(extractors))}."
            raise CorpusError(f"{origin}, {place}: there is no extractor {name!r}.{hint}")


def _named_extractors(config: Config) -> Iterator[tuple[str, str]]:
    for route_number, route in enumerate(config.routes):
        for period_number, period in enumerate(route.extractors):
            yield f"routes[{route_number}].extractors[{period_number}].name", period.name
    for site_number, site in enumerate(config.sites):
        for period_number, entity in enumerate(site.entities):
            yield from (
                (f"sites[{site_number}].entities[{period_number}].extractors", name)
                for name in entity.extractors
            )
    if config.fallback is not None:
        yield "fallback", config.fallback
