"""Label each sentence with its language, and keep those in the wanted ones."""

from collections.abc import Sequence

from scrapy.settings import BaseSettings

from corpusmith.config.parts import build_part
from corpusmith.crawl.text_pipeline import TextPipeline
from corpusmith.language.context import in_context
from corpusmith.language.detector import DefaultDetector
from corpusmith.language.guess import Guess, LanguageDetector, best, pooled
from corpusmith.language.wanted import Wanted
from corpusmith.values.page import UNKNOWN, Draft, Sentence

_MOST_REMEMBERED = 10_000


class LanguagePipeline(TextPipeline):
    """Runs the detector, and weighs each guess against its context."""

    def setup(self, settings: BaseSettings) -> None:
        self.wanted = Wanted(settings.getlist("CORPUS_LANGUAGE"))
        self.min_probability = settings.getfloat("CORPUS_MIN_PROBABILITY")
        self.detector: LanguageDetector = build_part(
            settings, "CORPUS_LANGUAGE_DETECTOR", "detect", "languages"
        )
        self.detector.detect(["Broken models fail here."])
        self.wanted.check(self.detector)
        self.pools = self.wanted.pools(self.detector.languages)
        self._guesses: dict[str, Guess] = {}
        """Of the latest sentences, since a site's pages repeat many."""

    def prepare(self, drafts: Sequence[Draft]) -> None:
        """One call for many sentences is much quicker. Another detector may expect one page."""
        if type(self.detector) is DefaultDetector:
            if len(self._guesses) > _MOST_REMEMBERED:
                self._guesses.clear()
            texts = dict.fromkeys(sentence.text for draft in drafts for sentence in draft.sentences)
            new = [text for text in texts if text not in self._guesses]
            self._guesses.update(zip(new, self.detector.detect(new), strict=True))

    def _guesses_for(self, texts: list[str]) -> Sequence[Guess]:
        try:
            return [self._guesses[text] for text in texts]
        except KeyError:
            return self.detector.detect(texts)

    def _as_a_pool(self, guess: Guess) -> tuple[str, float] | None:
        """The wanted languages may be sure enough together."""
        language, probability = pooled(guess, self.pools)
        is_enough = probability and not self._fault(language, probability)
        return (language, probability) if is_enough else None

    def process_text(self, draft: Draft) -> None:
        sentences = draft.sentences
        draft.sentences = []
        texts = [sentence.text for sentence in sentences]
        paragraphs = [sentence.paragraph for sentence in sentences]
        guesses = in_context(texts, self._guesses_for(texts), paragraphs, self.wanted.takes)
        page = " ".join(texts) if self.wanted.needs_script else ""
        for (text, paragraph, position, *_, document), guess in zip(
            sentences, guesses, strict=True
        ):
            language, probability = best(guess)
            if probability < 1 and self._fault(language, probability):
                language, probability = self._as_a_pool(guess) or (language, probability)
            rule = self._fault(language, probability)
            if page and not (rule or self.wanted.takes_text(language, text, page)):
                rule = "script"
            probability = round(probability, 4)
            sentence = Sentence(text, paragraph, position, language, probability, rule, document)
            (draft.rejected if rule else draft.sentences).append(sentence)

    def _fault(self, language: str, probability: float) -> str:
        # A corpus of every language has no use for text in none, unless it takes any doubt.
        is_no_language = language == UNKNOWN and not self.wanted.tags and self.min_probability > 0
        if is_no_language or not self.wanted.takes(language):
            return "language"
        return "probability" if probability < self.min_probability else ""
