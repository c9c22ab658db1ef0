"""Drop malformed sentences."""

from scrapy.settings import BaseSettings

from corpusmith.config.parts import build_part
from corpusmith.crawl.text_pipeline import TextPipeline
from corpusmith.page import Draft
from corpusmith.text.rules import SentenceFilter


class FilterPipeline(TextPipeline):
    def setup(self, settings: BaseSettings) -> None:
        self.filter: SentenceFilter = build_part(settings, "CORPUS_SENTENCE_FILTER", "fault")

    def process_text(self, draft: Draft) -> None:
        kept = []
        for sentence in draft.sentences:
            if rule := self.filter.fault(sentence.text):
                draft.rejected.append(sentence._replace(rule=rule))
            else:
                kept.append(sentence)
        draft.sentences = kept
