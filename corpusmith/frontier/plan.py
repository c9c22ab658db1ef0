"""The settings of a run that decide which URLs are held and when the others are due."""

from collections.abc import Collection
from dataclasses import dataclass, field

from corpusmith.config.sites import Sites
from corpusmith.encoding.hashing import digest
from corpusmith.frontier.url_rules import UrlRules

_POLICY_VERSION = 5
"""Raise this when a change to the following policy must be applied to stored URLs."""


@dataclass
class Plan:
    """One run's rules for holds and due times."""

    started: float
    """The run fetches what is due by this time."""
    sites: Sites = field(default_factory=lambda: Sites([]))
    extractors: Collection[str] = ()
    scope: str = "site"
    depth_limit: int = 0
    revisit_days: float | None = None
    decider: str = ""
    follow_yield: bool = True
    max_redirects: int = 20
    url_rules: UrlRules = field(default_factory=UrlRules)
    hops_are_a_guess: bool = False
    """The user has chosen neither the decider nor its hops."""
    scope_sites: set[str] = field(default_factory=set)

    def fingerprint(self) -> str:
        """Changes whenever stored URLs need to be placed anew."""
        sites = [site.model_dump_json() for site in self.sites.all]
        parts = sites, sorted(self.extractors), self.scope, self.depth_limit, self.revisit_days
        return digest(repr((_POLICY_VERSION, parts, self.url_rules.fingerprint))).hex()

    def in_scope(self, host: str) -> bool:
        return self.scope == "web" or host in self.scope_sites
