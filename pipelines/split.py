"""Cut paragraphs into sentences."""

from scrapy.settings import BaseSettings

from corpusmith.config.parts import build_part
from corpusmith.crawl.text_pipeline import TextPipeline
from corpusmith.text.splitter import Splitter
from corpusmith.values.page import Draft, Sentence


class SplitPipeline(TextPipeline):
    """Runs the splitter on each paragraph."""

    def setup(self, settings: BaseSettings) -> None:
        self.splitter: Splitter = build_part(settings, "CORPUS_SPLITTER", "split")

    def process_text(self, draft: Draft) -> None:
        sentences = draft.sentences = list[Sentence]()
        for number, paragraph in enumerate(draft.paragraphs):
            for text in self.splitter.split(paragraph):
                sentences.append(Sentence(text, number, len(sentences)))
