"""What teaching works with: the labelled sentences on their pages, and the detector's guesses."""

import heapq
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from scrapy.settings import BaseSettings

from corpusmith.config.parts import load_class
from corpusmith.corpus.read.finding import FoundSentence, find_labelled
from corpusmith.corpus.read.pages import Content, contents_of, newest_contents
from corpusmith.corpus.runs.job import Job
from corpusmith.errors import CorpusError
from corpusmith.language.custom.background import Background
from corpusmith.language.custom.correction import Correction, LabelledGuess, share_of
from corpusmith.language.detector import DefaultDetector
from corpusmith.language.guess import Guess
from corpusmith.language.wanted import Wanted, is_within
from corpusmith.stores.base import Store
from corpusmith.stores.rows import LabelRow
from corpusmith.text.identity import sentence_key
from corpusmith.values.page import JUNK, UNKNOWN, Draft, Sentence

_PIPELINE = "corpusmith.pipelines.language.LanguagePipeline"
_MOST_LABELS = 3000
_MOST_LANGUAGES = 5
_FEWEST_A_LANGUAGE = 5
_AROUND = 30
"""So many sentences on each side of a labelled one serve as its context."""
_ANCHORS = 250
_ANCHOR_WEIGHT = 0.3


@dataclass(frozen=True)
class Labelled:
    """A labelled sentence, as teaching uses it."""

    row: LabelRow
    text: str
    page: int
    is_wanted: bool

    def says(self, language: str) -> bool | None:
        """Whether it is in this language. None if the label leaves that open."""
        label = self.row.label
        asked = self.row.asked
        if label == UNKNOWN and asked and not is_within(language, asked):
            return None
        is_wider = label == asked != language and is_within(language, asked)
        return None if is_wider else is_within(label, language)

    def allows(self, language: str) -> bool:
        return self.says(language) is not False


@dataclass(frozen=True)
class _Guessed:
    """A detector that has its answers ready."""

    languages: Collection[str]
    guesses: Mapping[str, Guess]
    correction: Correction | None

    def detect(self, sentences: Sequence[str]) -> list[Guess]:
        guesses = [self.guesses[sentence] for sentence in sentences]
        return self.correction.apply(sentences, guesses) if self.correction else guesses


class Material:
    """A store's labels, ready to train on and to measure with."""

    def __init__(
        self, store: Store, settings: BaseSettings, progress: Callable[[float], None]
    ) -> None:
        settings = settings.copy()
        job = Job.resolve(settings, store)
        job.apply(settings, with_pipelines=False)
        self._pipeline: Any = load_class("ITEM_PIPELINES", _PIPELINE)()
        self._pipeline.setup(settings)
        detector = self._pipeline.detector
        if type(detector) is not DefaultDetector:
            raise CorpusError(
                "Only the default detector can be taught, and this store has another."
            )
        self.added = detector.added
        self.correction = detector.correction
        self._detector = DefaultDetector(self.added, job.languages)
        self.labelled: list[Labelled] = []
        self._pages: dict[int, list[Sentence]] = {}
        self._read_labels(store, Wanted(job.languages))
        self._guesses: dict[str, Guess] = {}
        for number, sentences in enumerate(self._pages.values()):
            self._guess([sentence.text for sentence in sentences])
            progress(number / len(self._pages))
        self._unlabelled = self._guess(list(_unlabelled(store, self._guesses, self.labelled)))

    def _read_labels(self, store: Store, wanted: Wanted) -> None:
        """The newest ones. The detector never sees what the sentence filter has dropped."""
        rows = store.find(LabelRow, {}, "-date", _MOST_LABELS)
        rows = [row for row in rows if row.rule in ("", "language", "probability", "script")]
        by_key = find_labelled(store, rows)
        by_page: dict[int, list[FoundSentence]] = {}
        for row in rows:
            if located := by_key.get(row.key):
                is_wanted = row.label not in (JUNK, UNKNOWN) and wanted.takes(row.label)
                self.labelled.append(Labelled(row, located.sentence.text, located.page, is_wanted))
                by_page.setdefault(located.page, []).append(located)
        for page, sentences in by_page.items():
            content = contents_of(store, [page]).get(page, Content())
            self._pages[page] = _with_context(
                {sentence.sentence.text for sentence in sentences}, content
            )

    def _guess(self, texts: list[str]) -> list[str]:
        self._guesses.update(zip(texts, self._detector.detect(texts), strict=True))
        return texts

    def fit(self, labels: Sequence[Labelled]) -> Correction | None:
        """For the languages that have the most labels, if any has enough."""
        counts = Counter(label.row.label for label in labels if label.is_wanted)
        examples = {
            language: self._with_anchors(list(self._examples(labels, language)), language)
            for language, count in counts.most_common(_MOST_LANGUAGES)
            if count >= _FEWEST_A_LANGUAGE and language in self._detector.languages
        }
        return (
            Correction.fit(examples, max(label.row.date for label in labels)) if examples else None
        )

    def _examples(self, labels: Sequence[Labelled], language: str) -> Iterator[LabelledGuess]:
        for label in labels:
            truth = label.says(language)
            if truth is not None:
                yield LabelledGuess(label.text, self._guesses[label.text], truth)

    def _with_anchors(self, examples: list[LabelledGuess], language: str) -> list[LabelledGuess]:
        """Unlabelled sentences, as the detector has them, keep the rest of the corpus in place.

        Those that the labels alone would overturn are left out, or they would defend the error.
        """
        sides: dict[bool, list[LabelledGuess]] = {True: [], False: []}
        for text in self._unlabelled:
            truth = share_of(self._guesses[text], language) >= 0.5
            sides[truth].append(LabelledGuess(text, self._guesses[text], truth, _ANCHOR_WEIGHT))
        anchors = sides[True][:_ANCHORS] + sides[False][: 2 * _ANCHORS]
        alone = Correction.fit({language: examples}, 0)
        guesses = alone.apply(
            [anchor.text for anchor in anchors], [anchor.guess for anchor in anchors]
        )
        return examples + [
            anchor
            for anchor, guess in zip(anchors, guesses, strict=True)
            if (share_of(guess, language) >= 0.5) == anchor.is_language
        ]

    def judged_anew(self, sentences: Sequence[Sentence], correction: Correction) -> list[Sentence]:
        """The sentences of any page that a rebuild with this correction would keep."""
        texts = [sentence.text for sentence in sentences]
        guesses = dict(zip(texts, self._detector.detect(texts), strict=True))
        self._pipeline.detector = _Guessed(self._detector.languages, guesses, correction)
        draft = Draft("", [], list(sentences))
        self._pipeline.process_text(draft)
        return draft.sentences

    def verdicts(self, page: int, correction: Correction | None) -> dict[str, Sentence]:
        """What a crawl would make of a page's sentences, by their text."""
        self._pipeline.detector = _Guessed(self._detector.languages, self._guesses, correction)
        draft = Draft("", [], list(self._pages[page]))
        self._pipeline.process_text(draft)
        return {sentence.text: sentence for sentence in draft.sentences + draft.rejected}


def _with_context(texts: set[str], content: Content) -> list[Sentence]:
    """A sentence that has left its page, or is spelt otherwise there, stands alone at the end."""
    seen = [
        sentence
        for sentence in content.in_order
        if sentence.is_identified or sentence.text in texts
    ]
    places = [place for place, sentence in enumerate(seen) if sentence.text in texts]
    near = {place + step for place in places for step in range(-_AROUND, _AROUND + 1)}
    alone = texts.difference(sentence.text for sentence in seen)
    return [sentence for place, sentence in enumerate(seen) if place in near] + [
        Sentence(text, -1) for text in alone
    ]


def _unlabelled(
    store: Store, guessed: Collection[str], labelled: Sequence[Labelled]
) -> Iterator[str]:
    """In a random order: from the labels' pages, from the newest ones, and in other languages."""
    newest = newest_contents(store, 100).values()
    texts = {
        *guessed,
        *(
            sentence.text
            for content in newest
            for sentence in content.in_order
            if sentence.is_identified
        ),
    }
    background = Background(without=[example.row.label for example in labelled])
    yield from (text for code in background.languages for text in background.draw(code, 1))
    yield from heapq.nsmallest(
        20 * _ANCHORS, texts - {example.text for example in labelled}, sentence_key
    )
