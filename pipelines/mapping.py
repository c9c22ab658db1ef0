"""Rewrite terms from one vocabulary into another."""

from collections.abc import Sequence
from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from corpusmith.config.file import Config, Rewrite
from corpusmith.crawl.services import service
from corpusmith.values.page import Page, Triple


class MappingPipeline:
    """Each term is rewritten once, so one rule's result is not another's input."""

    def __init__(self, rewrites: Sequence[Rewrite]) -> None:
        self.subjects, self.predicates, self.objects = (
            {f"<{rule.source}>": f"<{rule.to}>" for rule in rewrites if position in rule.positions}
            for position in ("subject", "predicate", "object")
        )

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if rewrites := service(crawler, Config).mapping:
            return cls(rewrites)
        raise NotConfigured

    def process_item(self, item: Any) -> Any:
        if isinstance(item, Page):
            item.statements = [
                Triple(
                    name,
                    self.subjects.get(subject, subject),
                    self.predicates.get(predicate, predicate),
                    self.objects.get(value, value),
                )
                for name, subject, predicate, value in item.statements
            ]
        return item
