"""Clean a page's text."""

from scrapy.settings import BaseSettings

from corpusmith.config.parts import build_part
from corpusmith.crawl.text_pipeline import TextPipeline
from corpusmith.text.normalizer import Normalizer
from corpusmith.values.page import Draft


class NormalizePipeline(TextPipeline):
    """Runs the normalizer on each paragraph."""

    def setup(self, settings: BaseSettings) -> None:
        self.normalizer: Normalizer = build_part(settings, "CORPUS_NORMALIZER", "normalize")

    def process_text(self, draft: Draft) -> None:
        draft.paragraphs = list(map(self.normalizer.normalize, draft.paragraphs))
