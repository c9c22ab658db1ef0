"""How a component's `from_crawler` gets the parts of the crawl that it needs, by their type."""

from typing import Any, TypeVar

from scrapy.crawler import Crawler

from corpusmith.errors import CorpusError

T = TypeVar("T")

_ATTRIBUTE = "corpusmith_services"


def provide(crawler: Crawler, part: T) -> T:
    vars(crawler).setdefault(_ATTRIBUTE, {})[type(part)] = part
    return part


def service(crawler: Crawler, kind: type[T]) -> T:
    parts: dict[type, Any] = getattr(crawler, _ATTRIBUTE, {})
    if kind not in parts:
        raise CorpusError('Corpusmith needs its add-on: ADDONS = {"corpusmith.Addon": 100}')
    part: T = parts[kind]
    return part
