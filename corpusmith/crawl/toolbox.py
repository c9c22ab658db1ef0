"""What a worker process holds, and the jobs that it does with it."""

from collections.abc import Sequence
from typing import Any

from scrapy.settings import Settings

from corpusmith.errors import describe
from corpusmith.extraction.extract import Extraction
from corpusmith.extraction.fetched import Fetched
from corpusmith.extraction.loader import load_extractors
from corpusmith.page import Draft, Page
from corpusmith.settings import agent_of
from corpusmith.text.stages import TextStages, draft_of


class Toolbox:
    def __init__(self, values: dict[str, Any], folder: str | None, text_fields: list[str]) -> None:
        settings = Settings(values)
        extractors = load_extractors(folder, settings.getlist("CORPUS_EXTRACTOR_MODULES"))
        largest = settings.getint("DOWNLOAD_MAXSIZE")
        self._extraction = Extraction(extractors, text_fields, agent_of(settings), largest)
        self._stages = TextStages(settings)
        self._stages.check()

    def extract(self, fetched: Fetched, stages: Sequence[str]) -> Page:
        """Extract, and spare the pipelines a second trip by running their first stages too."""
        page = self._extraction.page_of(fetched)
        if page.text and stages:
            try:
                page.ahead = page.text, self.process(stages, draft_of(page.text))
            except Exception as error:
                page.fail(f"text stages: {describe(error)}")
        return page

    def process(self, stages: Sequence[str], draft: Draft) -> Draft:
        return self._stages.run(stages, draft)
