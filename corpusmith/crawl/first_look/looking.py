"""A worker's first look at archived captures: could any sentence of one be kept?

Telltale words pick a few sentences, and the real filter and detector judge those.
"""

import html
import json
import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Self

from scrapy.settings import BaseSettings

from corpusmith.config.parts import build_part
from corpusmith.config.settings import agent_of
from corpusmith.crawl.first_look.glance import glance
from corpusmith.extraction.fetched import Fetched
from corpusmith.extraction.files.plain_text import unwrapped
from corpusmith.extraction.files.wrapped import is_finished
from corpusmith.extraction.opt_outs import OptOuts
from corpusmith.http.headers import CONVERTED, values_of
from corpusmith.language.bundled.telltales import Telltales
from corpusmith.language.context import trust_in
from corpusmith.language.detector import DefaultDetector
from corpusmith.language.guess import Guess
from corpusmith.language.wanted import Wanted
from corpusmith.text.normalizer import DefaultNormalizer
from corpusmith.text.rules import SentenceFilter
from corpusmith.text.splitter import Splitter

_normalize = DefaultNormalizer().normalize
_LONG = 250
_FIRST_TRY = 6
"""So many sentences are enough to recognise a page that is all in the language."""
_WORTH_COUNTING = 0.2
_LEAST_TRUST = 0.2
_DOUBTFUL_TOGETHER = 1.3
"""Doubtful sentences that add up to so many sure ones may settle each other."""
_OPT_OUT = re.compile(rb"noindex|noai|none|tdm-reservation")
_ARTICLE_BODY = re.compile(r'"articleBody"\s*:\s*("(?:[^"\\]++|\\.)*+")')
# How UTF-8 looks as Windows-1252, in Latin, Greek, Cyrillic, Hebrew, Arabic, Indic and Thai.
_SIGNS_OF_MOJIBAKE = ("Ã", "Ä±", "Å¡", "Î", "Ð", "×™", "Ø§", "à¤", "à¦", "à¸")


@dataclass(frozen=True)
class FirstLook:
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

    def promising(self, captures: Sequence[Fetched]) -> list[bool]:
        """Whether each capture is to go the full way."""
        texts = list(map(self._text_of, captures))
        verdicts = [text is None for text in texts]
        suspects = {n: self._suspects(text) for n, text in enumerate(texts) if text}
        sums = [0.0] * len(texts)
        for most in (_FIRST_TRY, None):
            pairs = [
                (number, sentence)
                for number, sentences in suspects.items()
                if not verdicts[number]
                for sentence in islice(sentences, most)
            ]
            guesses = self.detector.detect([sentence for _, sentence in pairs])
            for (number, sentence), guess in zip(pairs, guesses, strict=True):
                if not verdicts[number] and (share := self._wanted_share(sentence, guess)):
                    sums[number] += share
                    evidence = max(share, sums[number] / _DOUBTFUL_TOGETHER)
                    verdicts[number] = evidence >= self.least_probability
        return verdicts

    def _text_of(self, capture: Fetched) -> str | None:
        """None for one that needs the full way whatever its text, as an opt-out does."""
        if OptOuts.of(capture.headers, None, self.agent, ()).found:
            return None
        if capture.is_plain_text:
            is_whole_page = values_of(capture.headers, CONVERTED.lower())
            return capture.decoded() if is_whole_page else unwrapped(capture.decoded())
        encoding = capture.encoding()
        if (
            encoding.lower()
            .replace("_", "-")
            .startswith(("utf-16", "utf-32", "iso2022", "iso-2022"))
        ):
            return None
        seen = glance(capture.body)
        if self._may_opt_out(seen.meta_tags.lower()):
            return None
        text = seen.text.decode(encoding, "replace")
        for script in seen.linked_data:
            for body in _ARTICLE_BODY.findall(script.decode(encoding, "replace")):
                with suppress(ValueError):
                    text += "\n" + re.sub("<[^<>]*>", " ", json.loads(body, strict=False))
        return html.unescape(text)

    def _may_opt_out(self, meta_tags: bytes) -> bool:
        if not any(word in meta_tags for word in (b"noindex", b"none", b"noai", b"tdm-")):
            return False
        readers = (b"robots", self.agent.encode(), b"tdm-reservation")
        tags = (tag for tag in meta_tags.split(b">") if any(name in tag for name in readers))
        return any(map(_OPT_OUT.search, tags))

    def _suspects(self, text: str) -> Iterator[str]:
        text = unicodedata.normalize("NFC", text.replace("\xad", ""))
        if any(sign[0] in text and sign in text for sign in _SIGNS_OF_MOJIBAKE):
            lines = text.split("\n")
            text = "\n".join(line if line.isascii() else _normalize(line) for line in lines)
        for suspect in self.telltales.suspects(text):
            # Other scripts have other stops, which only the splitter knows.
            yield from self.splitter.split(suspect) if len(suspect) > _LONG else [suspect]

    def _wanted_share(self, suspect: str, guess: Guess) -> float:
        share = sum(p for label, p in guess.items() if self.wanted.takes(label))
        if share < min(_WORTH_COUNTING, self.least_probability):
            return 0
        if all(map(self.filter.fault, self.splitter.split(_normalize(suspect)))):
            return 0
        if is_finished(suspect):
            return share
        # Its page would outweigh a byline or another line that is mostly names and numbers.
        weighed = share * max(trust_in(suspect), _LEAST_TRUST)
        return weighed / (weighed + max(1 - share, 0))
