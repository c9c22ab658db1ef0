"""What a worker process holds, and the tasks that it does with it."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

from scrapy.settings import BaseSettings, Settings

from corpusmith.config.parts import load_class
from corpusmith.crawl.first_look.looking import FirstLook
from corpusmith.errors import describe
from corpusmith.extraction.extract import extraction_of
from corpusmith.extraction.fetched import Fetched
from corpusmith.extraction.loader import load_extractors
from corpusmith.page import Draft, Page

# These libraries warn about ordinary pages.
_TALKATIVE = ("extruct", "filelock", "rdflib")


class Stage(Protocol):
    def setup(self, settings: BaseSettings) -> None: ...

    def process_text(self, draft: Draft) -> None: ...


class Toolbox:
    def __init__(
        self,
        values: dict[str, Any],
        folder: str | None,
        text_fields: Sequence[str],
        stages: Sequence[str],
    ) -> None:
        """`stages` are the dotted paths of the text pipelines. Tasks name them by number."""
        self._settings = settings = Settings(values)
        extractors = load_extractors(folder, settings.getlist("CORPUS_EXTRACTOR_MODULES"))
        self.extraction = extraction_of(settings, extractors, text_fields)
        self.stages: list[Stage] = [load_class("ITEM_PIPELINES", path)() for path in stages]
        for stage in self.stages:
            stage.setup(settings)

    @cached_property
    def first_look(self) -> FirstLook | None:
        is_built_in = self.extraction.extractors["text"].is_built_in
        return FirstLook.from_settings(self._settings) if is_built_in else None


@dataclass(frozen=True, slots=True)
class TakeFirstLook:
    captures: Sequence[Fetched]

    def run(self, tool: Toolbox) -> list[bool] | None:
        """Whether each capture is promising, or None if that cannot be told."""
        return tool.first_look.promising(self.captures) if tool.first_look else None


@dataclass(frozen=True, slots=True)
class ProcessText:
    stages: range
    draft: Draft

    def run(self, tool: Toolbox) -> Draft:
        for number in self.stages:
            tool.stages[number].process_text(self.draft)
        return self.draft


@dataclass(frozen=True, slots=True)
class Extract:
    fetched: Fetched
    stages: range
    """The first text pipelines, which are run ahead to spare the page a second trip."""

    def run(self, tool: Toolbox) -> Page:
        page = tool.extraction.page_of(self.fetched)
        if page.text and self.stages:
            try:
                draft = ProcessText(self.stages, Draft(page.url, page.own_paragraphs())).run(tool)
                page.ahead = page.own_paragraphs(), draft
            except Exception as error:
                page.fail(f"text stages: {describe(error)}")
        return page


def worker_toolbox(values: dict[str, Any], *arguments: Any) -> Toolbox:
    """A worker's log records go to the crawl's log."""
    logging.root.setLevel(Settings(values)["LOG_LEVEL"])
    logging.captureWarnings(True)
    for name in _TALKATIVE:
        logging.getLogger(name).setLevel(logging.CRITICAL)
    return Toolbox(values, *arguments)
