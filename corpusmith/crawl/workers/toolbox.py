"""What a worker process holds, and the tasks that it does with it."""

import logging
import traceback
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from scrapy.settings import BaseSettings, Settings

from corpusmith.config.parts import load_class
from corpusmith.errors import CorpusError, StoreError, describe
from corpusmith.extraction.extract import extraction_of
from corpusmith.extraction.fetched import Fetched
from corpusmith.extraction.loader import load_extractors
from corpusmith.values.page import Draft, Page, Sentence

if TYPE_CHECKING:
    from corpusmith.crawl.first_look.miner import Miner, Orders
    from corpusmith.sources.capture import Capture
    from corpusmith.sources.mining import Part, Slice
    from corpusmith.stores.base import Store

logger = logging.getLogger(__name__)

STAGE_FAILED = "text stages"
"""The reason of such a page begins so."""
# These libraries warn about ordinary pages.
_TALKATIVE = ("extruct", "filelock", "rdflib")


class StageFailed(CorpusError):
    """A text pipeline raised an error. The message has its class and the line."""


class Stage(Protocol):
    """A text pipeline, as a worker uses it."""

    def setup(self, settings: BaseSettings) -> None: ...

    def prepare(self, drafts: Sequence[Draft]) -> None: ...

    def process_text(self, draft: Draft) -> None: ...


class Toolbox:
    """A worker's extractors, text stages and detector, each built once."""

    def __init__(
        self,
        values: dict[str, Any],
        folder: str | None,
        text_fields: Sequence[str],
        stages: Sequence[str],
        store_with_takedowns: str | None = None,
    ) -> None:
        """`stages` are the dotted paths of the text pipelines. Tasks name them by number."""
        self._settings = settings = Settings(values)
        self._location = store_with_takedowns
        self._miner: Miner | None = None
        self._places_of_failure: set[str] = set()
        extractors = load_extractors(folder, settings.getlist("CORPUS_EXTRACTOR_MODULES"))
        self.extraction = extraction_of(settings, extractors, text_fields, folder)
        self.stages: list[Stage] = [load_class("ITEM_PIPELINES", path)() for path in stages]
        for stage in self.stages:
            stage.setup(settings)

    def through_stages(self, drafts: Sequence[Draft], stages: range) -> list[Draft | StageFailed]:
        """Each stage gets all drafts in turn. One that it fails on goes no further."""
        results: list[Draft | StageFailed] = list(drafts)
        for stage in (self.stages[number] for number in stages):
            intact = {n: draft for n, draft in enumerate(results) if isinstance(draft, Draft)}
            stage.prepare(list(intact.values()))
            for number, draft in intact.items():
                try:
                    results[number] = _through(stage, draft)
                except Exception as error:
                    results[number] = self._failure_of(stage, error)
        return results

    def _failure_of(self, stage: Stage, error: Exception) -> StageFailed:
        """Each line of code that fails is logged once."""
        frames = traceback.extract_tb(error.__traceback__)
        frame = next(
            (frame for frame in reversed(frames) if "site-packages" not in frame.filename),
            frames[-1],
        )
        place = f"{type(stage).__name__} ({Path(frame.filename).name}, line {frame.lineno})"
        failure = StageFailed(f"{place}: {describe(error)}")
        if place not in self._places_of_failure:
            self._places_of_failure.add(place)
            logger.warning("The pages that a stage fails on give no text. %s", failure)
        return failure

    def look_for_the_forgotten(self, page: Page) -> None:
        """If this fails, the commit looks, and reports a store that cannot be read."""
        if self._location and (page.text or page.body):
            from corpusmith.corpus.forget.takedowns import look_ahead  # Most crawls never need it.

            with suppress(StoreError):
                look_ahead(self._store, page)

    @cached_property
    def _store(self) -> "Store":
        from corpusmith.stores.locations import open_store

        return open_store(str(self._location), store_class=self._settings["CORPUS_STORE_CLASS"])

    def miner(self, orders: "Orders") -> "Miner | None":
        """None if no first look can be taken."""
        if self._miner is None and self.extraction.extractors["text"].is_built_in:
            from corpusmith.crawl.first_look.miner import Miner  # Live crawls never need it.

            self._miner = Miner.of(self._settings, orders, self.extraction.extractors, self._gives)
        return self._miner

    def _gives(self, fetched: Fetched) -> bool:
        [page] = Extract([replace(fetched, wants_links=False)], range(len(self.stages))).run(self)
        return page.ahead is None or bool(page.ahead[1].sentences)


@dataclass(frozen=True, slots=True)
class TakeFirstLook:
    """The task of judging which of some captures may yield."""

    orders: "Orders"
    captures: Sequence["Capture"]

    def run(self, tool: Toolbox) -> list[bool] | None:
        """Whether each capture is promising, or None if that cannot be told."""
        miner = tool.miner(self.orders)
        return miner.are_promising(self.captures) if miner else None


@dataclass(frozen=True, slots=True)
class Mine:
    """The task of reading the next slice of a file."""

    orders: "Orders"
    part: "Part"
    looks: bool = True

    def run(self, tool: Toolbox) -> "Slice":
        miner = tool.miner(self.orders)
        assert miner
        return miner.mine(self.part, self.looks)


@dataclass(frozen=True, slots=True)
class ProcessText:
    """The task of running a page's text through some text pipelines."""

    stages: range
    draft: Draft

    def run(self, tool: Toolbox) -> Draft:
        [result] = tool.through_stages([self.draft], self.stages)
        if isinstance(result, StageFailed):
            raise result
        return result


def _through(stage: Stage, draft: Draft) -> Draft:
    if not (draft.sentences or draft.rejected):
        return _document_by_document(stage, draft)
    before = draft.owned()
    stage.process_text(draft)
    draft.follow(before)
    return draft


def _document_by_document(stage: Stage, draft: Draft) -> Draft:
    """Until there are sentences, a pipeline gets one document at a time.

    Whatever it does to the paragraphs, there is then no doubt about whose they are.
    """
    whole = Draft(draft.url, [], markup=draft.markup)
    for document, paragraphs in groupby(draft.owned(), attrgetter("document")):
        part = Draft(draft.url, [paragraph.text for paragraph in paragraphs])
        stage.process_text(part)
        above = len(whole.paragraphs)
        earlier = len(whole.sentences) + len(whole.rejected)
        for made, gathered in ((part.sentences, whole.sentences), (part.rejected, whole.rejected)):
            gathered += [
                Sentence(
                    text, above + paragraph, earlier + position, language, odds, rule, document
                )
                for text, paragraph, position, language, odds, rule, _ in made
            ]
        whole.paragraphs += part.paragraphs
        whole.owners += [document] * len(part.paragraphs)
    return whole


@dataclass(frozen=True, slots=True)
class Extract:
    """Make a page of each body."""

    batch: Sequence[Fetched]
    stages: range
    """The first text pipelines, which are run ahead to spare the pages a second trip."""

    def run(self, tool: Toolbox) -> list[Page]:
        pages = [tool.extraction.page_of(fetched) for fetched in self.batch]
        with_text = [page for page in pages if page.text and self.stages]
        drafts = [page.draft() for page in with_text]
        paragraphs = [draft.paragraphs for draft in drafts]
        results = tool.through_stages(drafts, self.stages)
        for page, before, result in zip(with_text, paragraphs, results, strict=True):
            if isinstance(result, StageFailed):
                page.fail(f"{STAGE_FAILED}: {result}")
            else:
                page.ahead = before, result
        for page in pages:
            tool.look_for_the_forgotten(page)
        return pages


def worker_toolbox(values: dict[str, Any], *arguments: Any) -> Toolbox:
    """A worker's log records go to the crawl's log."""
    logging.root.setLevel(Settings(values)["LOG_LEVEL"])
    logging.captureWarnings(True)
    for name in _TALKATIVE:
        logging.getLogger(name).setLevel(logging.CRITICAL)
    return Toolbox(values, *arguments)
