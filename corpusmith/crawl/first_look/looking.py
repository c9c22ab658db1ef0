"""A worker's first look at archived captures: could any sentence of one be kept?

Telltale words pick a few sentences, and the real filter and detector judge those.
"""

import heapq
import html
import json
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import NamedTuple, Self

from scrapy.settings import BaseSettings

from corpusmith.config.parts import build_part
from corpusmith.config.settings import agent_of
from corpusmith.crawl.first_look.glance import Glance, glance
from corpusmith.extraction.fetched import Fetched
from corpusmith.extraction.files.reading import documents_in
from corpusmith.extraction.files.wrapped import is_finished
from corpusmith.extraction.opt_outs import OptOuts
from corpusmith.http.headers import CONVERTED, values_of
from corpusmith.language.bundled.telltales import Telltales
from corpusmith.language.context import trust_in
from corpusmith.language.detector import DefaultDetector
from corpusmith.language.wanted import Wanted
from corpusmith.text.normalizer import DefaultNormalizer
from corpusmith.text.rules import SentenceFilter
from corpusmith.text.splitter import Splitter
from corpusmith.values.lines import paragraphs_of

_normalize = DefaultNormalizer().normalize
_SHORT = 200
"""In characters, for a whole text."""
_LONG = 250
_ENDS = 30
"""An article that begins and ends as the visible text does is taken to be visible."""
_MOST_ARTICLES = 3
_WITH_CONTEXT = 1000
_FIRST_TRY = 6
"""So many sentences are enough to recognise a page that is all in the language."""
_WORTH_COUNTING = 0.2
_LEAST_TRUST = 0.2
_DOUBTFUL_TOGETHER = 1.3
"""Doubtful sentences that add up to so many sure ones may settle each other."""
BEYOND_DOUBT = 0.99
_UNLIKE_ASCII = re.compile("utf[-_](?:16|32)|iso[-_]?2022", re.I)
_OPT_OUT = re.compile(rb"noindex|noai|none|tdm-reservation")
_REFERENCE = re.compile(r"(&#?\w+;?)")
_unescaped = lru_cache(1000)(html.unescape)
_WITHIN_WORDS = "\xad\u200b\u2060\ufeff"
_ARTICLE_BODY = re.compile(r'"articleBody"\s*:\s*("(?:[^"\\]++|\\.)*+")')
# How UTF-8 looks as Windows-1252, in Latin, Greek, Cyrillic, Hebrew, Arabic, Indic and Thai.
_SIGNS_OF_MOJIBAKE = ("Ã", "Ä±", "Å¡", "Î", "Ð", "×™", "Ø§", "à¤", "à¦", "à¸")


class Suspects(NamedTuple):
    """A page's sentences that are worth the detector's time."""

    sentences: Sequence[str] = ()
    has_context: bool = False
    are_all: bool = False
    """The text has no other sentences, which could outweigh these."""


@dataclass(frozen=True)
class FirstLook:
    """Picks a page's likely sentences, and weighs them with the detector."""

    telltales: Telltales
    splitter: Splitter
    filter: SentenceFilter
    detector: DefaultDetector
    wanted: Wanted
    least_probability: float
    agent: str

    @classmethod
    def from_settings(cls, settings: BaseSettings) -> Self | None:
        """None if the detector cannot say which words to look for."""
        detector = build_part(settings, "CORPUS_LANGUAGE_DETECTOR", "detect", "languages")
        if type(detector) is not DefaultDetector or (words := detector.vocabularies()) is None:
            return None
        return cls(
            Telltales(words),
            build_part(settings, "CORPUS_SPLITTER", "split"),
            build_part(settings, "CORPUS_SENTENCE_FILTER", "fault"),
            detector,
            Wanted(settings.getlist("CORPUS_LANGUAGE")),
            min(settings.getfloat("CORPUS_MIN_PROBABILITY"), 0.5),
            agent_of(settings),
        )

    def suspects_in(self, captures: Sequence[Fetched]) -> list[Suspects | None]:
        """None for a page that must go the full way."""
        texts = self._texts_of(captures)
        suspects = self.telltales.suspects([_mended(text or "") for text in texts])
        return [
            None if text is None else self._suspects_of(text, picked)
            for text, picked in zip(texts, suspects, strict=True)
        ]

    def _suspects_of(self, text: str, with_telltales: Sequence[str]) -> Suspects:
        """A sentence or two may lack every telltale word, and cost the detector little."""
        if len(text) <= _SHORT:
            lines = map(_normalize, paragraphs_of(text))
            sentences = [sentence for line in lines for sentence in self.splitter.split(line)]
            return Suspects(sentences, are_all=True)
        return Suspects(self._cut(with_telltales), len(text) > _WITH_CONTEXT)

    def _wanted_share(self, guess: Mapping[str, float]) -> float:
        return sum(odds for label, odds in guess.items() if self.wanted.takes(label))

    def weigh(self, pages: Sequence[Suspects]) -> list[float]:
        """For each page, about how many sentences are in a wanted language. 0 is too few."""
        counted = [list[tuple[str, float]]() for _ in pages]
        weights = [0.0] * len(pages)
        sentences = [filter(self._may_be_kept, page.sentences) for page in pages]
        for most in (_FIRST_TRY, None):
            pairs = [
                (number, sentence)
                for number, weight in enumerate(weights)
                if weight < BEYOND_DOUBT
                for sentence in islice(sentences[number], most)
            ]
            guesses = self.detector.detect([sentence for _, sentence in pairs])
            for (number, sentence), guess in zip(pairs, guesses, strict=True):
                share = self._wanted_share(guess)
                if share >= min(_WORTH_COUNTING, self.least_probability):
                    counted[number].append((sentence, share))
            weights = list(map(_weight, counted, pages))
        return [weight * (weight >= self.least_probability) for weight in weights]

    def _texts_of(self, captures: Sequence[Fetched]) -> list[str | None]:
        """None for one that needs the full way whatever its text, as an opt-out does."""
        texts: list[str | None] = [None] * len(captures)
        encodings: dict[int, str] = {}
        for number, capture in enumerate(captures):
            if OptOuts.of(capture.headers, None, self.agent, ()).found:
                continue
            if values_of(capture.headers, CONVERTED.lower()):
                texts[number] = capture.decoded()
            elif capture.is_plain_text:
                with suppress(Exception):  # The full way will say what is wrong with it.
                    texts[number] = "\n".join(document.text for document in documents_in(capture))
            elif not _UNLIKE_ASCII.match(encoding := capture.encoding()):
                encodings[number] = encoding
        glances = [glance(captures[number].body) for number in encodings]
        for (number, encoding), seen in zip(encodings.items(), glances, strict=True):
            if not self._may_opt_out(seen.meta_tags.lower()):
                texts[number] = _text_in(seen, encoding)
        return texts

    def _may_opt_out(self, meta_tags: bytes) -> bool:
        for reader in (b"robots", self.agent.encode(), b"tdm-reservation"):
            end = 0
            while (at := meta_tags.find(reader, end)) >= 0:
                end = meta_tags.find(b">", at)
                if _OPT_OUT.search(meta_tags, meta_tags.rfind(b">", 0, at) + 1, end):
                    return True
        return False

    def _cut(self, suspects: Sequence[str]) -> list[str]:
        """Other scripts have other stops, which only the splitter knows."""
        return [
            piece
            for suspect in suspects
            for piece in (self.splitter.split(suspect) if len(suspect) > _LONG else [suspect])
        ]

    def _may_be_kept(self, suspect: str) -> bool:
        if not self.filter.fault(suspect):
            return True
        pieces = self.splitter.split(_normalize(suspect))
        return pieces != [suspect] and not all(map(self.filter.fault, pieces))


def _text_in(seen: Glance, encoding: str) -> str:
    text = seen.text.decode(encoding, "replace")
    for article in _articles_in(b"".join(seen.linked_data).decode(encoding, "replace")):
        if not (article[:_ENDS] in text and article[-_ENDS:] in text):
            text += "\n" + re.sub("<[^<>]*>", " ", article)
    parts = _REFERENCE.split(text)
    parts[1::2] = map(_unescaped, parts[1::2])
    return "".join(parts)


def _articles_in(linked_data: str) -> Iterator[str]:
    """Scripts may fill the page with one. Of a live blog's many, only a long one could count."""
    bodies = _ARTICLE_BODY.findall(linked_data)
    for body in dict.fromkeys([*bodies[:1], *heapq.nlargest(_MOST_ARTICLES, bodies, len)]):
        with suppress(ValueError):
            yield json.loads(body, strict=False)


def _mended(text: str) -> str:
    """As the normalizer would, so that the words can be looked up."""
    for mark in _WITHIN_WORDS:
        if mark in text:
            text = text.replace(mark, "")
    text = unicodedata.normalize("NFC", text)
    if any(sign[0] in text and sign in text for sign in _SIGNS_OF_MOJIBAKE):
        return "\n".join(line if line.isascii() else _normalize(line) for line in text.split("\n"))
    return text


def _weight(hits: Sequence[tuple[str, float]], page: Suspects) -> float:
    """A line that is mostly names and numbers is outweighed by its page, as in the full way."""
    is_alone = len(hits) == 1 and page.has_context
    shares = []
    for sentence, share in hits:
        trust = trust_in(sentence)
        if not is_alone:
            trust = 1 if page.are_all or is_finished(sentence) else max(trust, _LEAST_TRUST)
        shares.append(share * trust / (share * trust + max(1 - share, 0)))
    return max([*shares, sum(shares) / _DOUBTFUL_TOGETHER])
