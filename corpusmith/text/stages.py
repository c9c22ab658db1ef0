"""The text stages. The pipelines and the text commands all run these very functions."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property

from scrapy.settings import BaseSettings

from corpusmith.errors import CorpusError
from corpusmith.language.context import in_context
from corpusmith.language.guess import LanguageDetector
from corpusmith.page import Draft, Sentence
from corpusmith.parts import build_part
from corpusmith.text.normalizer import Normalizer
from corpusmith.text.rules import SentenceFilter
from corpusmith.text.splitter import Splitter


def draft_of(text: str) -> Draft:
    # str.splitlines would also cut at U+0085, which mojibake is full of.
    return Draft([line for line in text.replace("\r", "\n").split("\n") if line.strip()], [], [])


class TextStages:
    """Builds each part that the settings name when it is first needed."""

    def __init__(self, settings: BaseSettings) -> None:
        self._settings = settings
        self._languages = settings.getlist("CORPUS_LANGUAGE")
        self._min_probability = settings.getfloat("CORPUS_MIN_PROBABILITY")
        self._stages: Mapping[str, Callable[[Draft], Draft]] = {
            "normalize": self._normalize,
            "split": self._split,
            "filter": self._filter,
            "detect": self._detect,
        }

    @cached_property
    def normalizer(self) -> Normalizer:
        part: Normalizer = build_part(self._settings, "CORPUS_NORMALIZER", "normalize")
        return part

    @cached_property
    def splitter(self) -> Splitter:
        part: Splitter = build_part(self._settings, "CORPUS_SPLITTER", "split")
        return part

    @cached_property
    def sentence_filter(self) -> SentenceFilter:
        part: SentenceFilter = build_part(self._settings, "CORPUS_SENTENCE_FILTER", "fault")
        return part

    @cached_property
    def detector(self) -> LanguageDetector:
        part: LanguageDetector = build_part(
            self._settings, "CORPUS_LANGUAGE_DETECTOR", "detect", "languages"
        )
        return part

    def check(self) -> None:
        """Build every part, and refuse a language that the detector does not know."""
        self.run(list(self._stages), draft_of("This line tries out each of the parts."))
        for language in self._languages:
            if language not in self.detector.languages:
                raise CorpusError(
                    f"The language detector does not know {language!r}. "
                    "Teach it from 200 sentences "
                    "with `corpusmith train`, then set CORPUS_LANGUAGE_MODEL to the model's file."
                )

    def run(self, stages: Sequence[str], draft: Draft) -> Draft:
        for stage in stages:
            draft = self._stages[stage](draft)
        return draft

    def _normalize(self, draft: Draft) -> Draft:
        return draft._replace(paragraphs=list(map(self.normalizer.normalize, draft.paragraphs)))

    def _split(self, draft: Draft) -> Draft:
        split, sentences = self.splitter.split, list[Sentence]()
        for number, paragraph in enumerate(draft.paragraphs):
            for text in split(paragraph):
                sentences.append(Sentence(text, number, len(sentences)))
        return draft._replace(sentences=sentences)

    def _filter(self, draft: Draft) -> Draft:
        fault, kept, rejected = self.sentence_filter.fault, [], list(draft.rejected)
        for sentence in draft.sentences:
            if rule := fault(sentence.text):
                rejected.append(Sentence(*sentence[:-1], rule))
            else:
                kept.append(sentence)
        return Draft(draft.paragraphs, kept, rejected)

    def _detect(self, draft: Draft) -> Draft:
        texts = [sentence.text for sentence in draft.sentences]
        guesses = self.detector.detect(texts)
        answers = in_context(texts, guesses, [sentence.paragraph for sentence in draft.sentences])
        kept, rejected = list[Sentence](), list(draft.rejected)
        for (text, paragraph, position, *_), (language, p) in zip(
            draft.sentences, answers, strict=True
        ):
            if self._languages and language not in self._languages:
                rule = "language"
            else:
                rule = "probability" if p < self._min_probability else ""
            sentence = Sentence(text, paragraph, position, language, round(p, 4), rule)
            (rejected if rule else kept).append(sentence)
        return Draft(draft.paragraphs, kept, rejected)
