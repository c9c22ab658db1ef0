"""Deciders: whether to crawl a page, follow its links, blacklist it, and when to come back."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Protocol, Self

from corpusmith.values.page import Status

if TYPE_CHECKING:
    from scrapy.settings import BaseSettings

FIRST_INTERVAL = 14.0
SHORTEST_INTERVAL = 1.0
LONGEST_INTERVAL = 365.0


@dataclass(frozen=True, slots=True)
class Candidate:
    """A URL that is due."""

    url: str
    depth: int = 0
    distance: int = 0
    """Hops since the last page that yielded."""
    seed: bool = False
    first: bool = True
    """Whether it has never been visited."""
    fruitful: bool = False
    """Whether it, or a page that it led to, has yielded before."""
    interval: float | None = None
    """The days between its last visit and the next, as they stand."""


@dataclass(frozen=True, slots=True)
class Visit(Candidate):
    """A candidate after its fetch, with what it gave."""

    status: Status = Status.EXTRACTED
    sentences: int = 0
    new_sentences: int = 0
    new_records: int = 0
    """Records and statements, if they differ from those of the last visit."""
    new_links: int = 0
    """Also those to known pages that it shows to have changed."""
    promising_links: int = 0
    """If it did not yield: its links to known pages that did, or that are still queued."""
    vouched_for: bool = False
    """Whether it links to a page that yields, and is the first of its URL pattern to do so."""
    conclusive: bool = True
    """False if an outage, a renderer or an extractor may have hidden what the page holds."""
    new_documents: int = 0
    """In any language."""


@dataclass(frozen=True, slots=True)
class Verdict:
    """What a decider says about a page that was fetched."""

    follow: bool = True
    """Queue the page's links. Otherwise they are held."""
    distance: int = 0
    """The `distance` that its links get."""
    fruitful: bool = False
    """The page yielded, so its parent's held links are released."""
    blacklist: bool = False
    revisit_days: float | None = FIRST_INTERVAL
    """None for never."""
    reason: str = ""


class Decider(Protocol):
    """What `CORPUS_DECIDER` names."""

    def should_crawl(self, candidate: Candidate) -> bool: ...

    def judge(self, visit: Visit) -> Verdict: ...


class YieldDecider:
    """Follows links for a few hops past the last page that yielded."""

    def __init__(self, hops: int = 3) -> None:
        self.hops = hops

    @classmethod
    def from_settings(cls, settings: "BaseSettings") -> Self:
        return cls(settings.getint("CORPUS_HOPS"))

    def should_crawl(self, candidate: Candidate) -> bool:
        return True

    def judge(self, visit: Visit) -> Verdict:
        yielded = bool(visit.new_sentences or visit.new_records)
        days = _next_interval(visit, yielded or bool(visit.fruitful and visit.new_links))
        if yielded or visit.fruitful:
            reason = "it yielded" if yielded else "it or its links yielded before"
            return Verdict(fruitful=yielded, revisit_days=days, reason=reason)
        if visit.vouched_for and self.hops:
            return Verdict(distance=1, revisit_days=days, reason="it lists pages that yield")

        distance = visit.distance + 1
        verdict = Verdict(distance <= self.hops, distance, revisit_days=days)
        if _is_a_dead_end(visit):
            return replace(verdict, blacklist=True, reason="it gave nothing and led to nothing")
        return replace(verdict, reason=f"nothing new for {distance} of {self.hops} hops allowed")


def _is_a_dead_end(visit: Visit) -> bool:
    has_something = visit.sentences or visit.new_links or visit.promising_links
    is_a_first_reading = visit.first and visit.status == Status.EXTRACTED and visit.conclusive
    return is_a_first_reading and not (has_something or visit.seed)


def _next_interval(visit: Visit, changed: bool) -> float:
    days = (visit.interval or FIRST_INTERVAL) * (0.5 if changed else 2)
    return min(max(days, SHORTEST_INTERVAL), LONGEST_INTERVAL)


class OnlyNewUrls(YieldDecider):
    """Never fetches a page again. Seeds are the exception, since they lead to new URLs."""

    def should_crawl(self, candidate: Candidate) -> bool:
        return candidate.first or candidate.seed


class FollowNewSentences(YieldDecider):
    """Follows the links of seeds, and of pages that gave a new sentence."""

    def judge(self, visit: Visit) -> Verdict:
        verdict = replace(super().judge(visit), distance=0, fruitful=False)
        if visit.new_sentences or visit.seed:
            return replace(verdict, follow=True, reason="it is a seed or gave a new sentence")
        return replace(verdict, follow=False, reason="it gave no new sentence")
