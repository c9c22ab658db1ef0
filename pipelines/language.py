"""Label each sentence with its language, and keep those in the wanted ones."""

from scrapy.settings import BaseSettings

from corpusmith.crawl.text_pipeline import TextPipeline
from corpusmith.errors import CorpusError
from corpusmith.language.context import in_context
from corpusmith.language.guess import LanguageDetector
from corpusmith.page import Draft, Sentence
from corpusmith.parts import build_part


class LanguagePipeline(TextPipeline):
    def setup(self, settings: BaseSettings) -> None:
        self.languages = settings.getlist("CORPUS_LANGUAGE")
        self.min_probability = settings.getfloat("CORPUS_MIN_PROBABILITY")
        self.detector: LanguageDetector = build_part(
            settings, "CORPUS_LANGUAGE_DETECTOR", "detect", "languages"
        )
        self.detector.detect(["A broken model fails here, and not on every page."])
        for language in self.languages:
            if language not in self.detector.languages:
                raise CorpusError(
                    f"The language detector does not know {language!r}. Teach it from 200 "
                    "sentences with `corpusmith train`, then set CORPUS_LANGUAGE_MODEL."
                )

    def process_text(self, draft: Draft) -> None:
        sentences, draft.sentences = draft.sentences, []
        texts = [sentence.text for sentence in sentences]
        labels = in_context(texts, self.detector.detect(texts), [s.paragraph for s in sentences])
        for (text, paragraph, position, *_), (language, p) in zip(sentences, labels, strict=True):
            rule = self._fault(language, p)
            sentence = Sentence(text, paragraph, position, language, round(p, 4), rule)
            (draft.rejected if rule else draft.sentences).append(sentence)

    def _fault(self, language: str, probability: float) -> str:
        if self.languages and language not in self.languages:
            return "language"
        return "probability" if probability < self.min_probability else ""
