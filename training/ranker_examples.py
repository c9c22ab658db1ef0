"""Labelled sentences for the ranker: real ones, made-up ones, and lines in no language."""

import json
import lzma
import random
import re
import string
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from lexicon import Column
from sentences import MEDIAWIKI, Line
from word_lists import RELATIVES

from corpusmith.language.bundled.world import WorldEvidence, world_model
from corpusmith.language.codes import label_of
from corpusmith.text.normalizer import DefaultNormalizer
from corpusmith.text.rules import RuleFilter
from corpusmith.text.splitter import RuleSplitter
from corpusmith.values.page import UNKNOWN

DIALECTS = ("gsw", "bar", "nds")
FAMILY = (*DIALECTS, "deu", "ltz", "nld")
"""Swiss German and its neighbours get more examples than the rest."""
BIG_WEIGHT = 4
"""Most of the web is in the big languages, so a mistake about them costs more."""
LENDERS = {
    "Latn": ["eng", "spa", "fra", "por", "ind"],
    "Cyrl": ["rus"],
    "Deva": ["hin"],
    "Arab": ["ara", "fas"],
}
# How many strings of words stand in for informal writing, of which there are no sentences.
INFORMAL = {
    UNKNOWN: 2000,
    "gsw": 5000,
    "bar": 2500,
    "deu": 3000,
    "ara": 1500,
    "zho": 600,
    "heb": 300,
}
MOST_FROM_THE_WEB = 9000
chance = random.Random(0)


class Example(NamedTuple):
    text: str
    language: str
    weight: float = 1


class Loans:
    """Names, and English titles and phrases, which turn up in every language."""

    def __init__(self, rows: list[tuple[str, str]]) -> None:
        latin = (s for code, s in rows if code in ("eng", "deu", "fra", "ita", "nld", "ces"))
        self.names = sorted({name for s in latin for name in re.findall(r"(?<= )[A-ZÄÖÜ]\w+", s)})
        self._english = [s.split() for code, s in rows if code == "eng" and s.count(" ") > 6]

    def mixed_into(self, words: list[str]) -> list[str]:
        if len(words) >= 3 and chance.random() < 0.16:
            is_title = chance.random() < 0.7
            longest = min(7, len(words)) if is_title else min(3, len(words) // 2)
            phrase = chance.choice(self._english)[chance.randint(0, 3) :][
                : chance.randint(1, longest)
            ]
            titled = (word if len(word) < 4 else word.capitalize() for word in phrase)
            loans = [" ".join(titled if is_title else phrase)]
        else:
            loans = chance.choices(self.names, k=chance.choice((0, 0, 0, 1, 2)))
        words = words.copy()
        for loan in loans:
            words.insert(chance.randint(1, len(words)), loan)
        return words


def web_sentences(folder: Path) -> list[tuple[str, str]]:
    """From the main text of real pages, with the page's language unless py3langid is sure."""
    found = defaultdict(dict)
    split = RuleSplitter().split
    fault = RuleFilter().fault
    normalize = DefaultNormalizer().normalize
    for path in sorted(folder.glob("part-*.jsonl.xz")):
        with lzma.open(path) as file:
            for page in map(json.loads, file):
                lines = map(normalize, page.get("text", "").split("\n") + page.get("with", []))
                sentences = [s for line in lines for s in split(line) if not fault(s)]
                sentences = [s for s in sentences if sum(map(str.islower, s.split())) >= 2]
                if page["language"]:
                    most = 20 if page["language"] == "en" else 80
                    found[label_of(page["language"])] |= dict.fromkeys(_some(sentences, most))
    rows = []
    languages = world_model().languages
    for code, all_sentences in found.items():
        sentences = _some(list(all_sentences), MOST_FROM_THE_WEB)
        if sentences:
            odds = WorldEvidence.gather(sentences).leanings.log_odds
            behind = odds.max(axis=1) - odds[:, languages.index(code)]
            rows += [(code, s) for s, gap in zip(sentences, behind, strict=True) if gap < 6]
    return rows


def _some(items: list[str], count: int) -> list[str]:
    return chance.sample(items, min(count, len(items)))


def from_real(lines: list[Line], loans: Loans, most: int, big: set[str]) -> Iterator[Example]:
    """Up to `most` lines of each language and source, and more of those that are met most often."""
    texts = defaultdict(list)
    well_known = set(world_model().languages)
    for language, source, text in lines:
        if text.count(" ") >= 3 or len(text.encode()) > 24:
            texts[language, source].append(text)
    for (code, source), own in texts.items():
        count = most * (8 if code in FAMILY else 2 if code in well_known else 1)
        for sentence in _some(own, count // 3 if source == MEDIAWIKI else count):
            is_respelt = chance.random() < (0.5 if code in DIALECTS else 0.06)
            text = _varied(_respelt(sentence) if is_respelt else sentence, loans)
            yield Example(
                text, code, BIG_WEIGHT if code in big else 1.5 if code in well_known else 1
            )


def _respelt(sentence: str) -> str:
    """As by a careless writer, or one whose dialect has no fixed spelling."""
    vowels = sorted(set(sentence) & set("aeiouäöüy"))

    def changed(vowel: re.Match[str]) -> str:
        others = [vowel[0] * 2, chance.choice(vowels), chance.choice(vowels), ""]
        return chance.choice(others) if chance.random() < 0.17 else vowel[0]

    return re.sub("[aeiouäöüy]", changed, sentence)


def _varied(sentence: str, loans: Loans) -> str:
    words = sentence.split()
    if chance.random() < 0.5:
        length = chance.randint(4, 10)
        words = words[chance.randint(0, max(len(words) - length, 0)) :][:length]
    text = " ".join(loans.mixed_into(words))
    luck = chance.random()
    if luck < 0.05 and max(text) < "\u0370":  # As typed on a keyboard without accents.
        return unicodedata.normalize("NFD", text).encode("ascii", "ignore").decode()
    return text.lower() if luck > 0.93 else text.title() if luck > 0.91 else text


class Speaker:
    """Draws words from a language's lists."""

    def __init__(self, column: Column) -> None:
        self.words = column.words
        self._sums = list(accumulate(column.frequencies))
        self.script = column.entry.scripts[0]

    def usual(self) -> str:
        return chance.choices(self.words, cum_weights=self._sums)[0]

    def rare(self) -> str:
        return chance.choice(self.words)

    def new(self) -> str:
        """Join two words at a letter that both have."""
        first = self.rare()
        second = self.rare()
        joints = [(i, j) for i, a in enumerate(first) for j, b in enumerate(second) if a == b]
        i, j = chance.choice([joint for joint in joints if min(joint)] or [(len(first), 0)])
        return first[:i] + second[j:].lower()


def made_up(
    columns: dict[str, Column], loans: Loans, real: set[str], share: float
) -> Iterator[Example]:
    """Strings of a language's words. Real text is of another genre, so many words are changed."""
    speakers = {tag: Speaker(column) for tag, column in columns.items() if "-" not in tag}
    for code, speaker in speakers.items():
        if code in RELATIVES or (code in real and code not in INFORMAL):
            continue
        longest = 12 if code in INFORMAL else 30
        for _ in range(round(INFORMAL.get(code, 36) * share)):
            lender = speakers[chance.choice(LENDERS.get(speaker.script, [code]))]
            shift = chance.uniform(0.1, 0.55)
            borrowed = chance.choice((0, 0, 0.05, 0.15))
            if code == UNKNOWN:
                lender = speakers["eng"]
                shift = 0.15
                borrowed = chance.uniform(0, 0.55)
            words = [
                _word(speaker, lender, shift, borrowed) for _ in range(chance.randint(4, longest))
            ]
            yield Example(_varied(" ".join(words).capitalize(), loans), code, 0.7)


def _word(speaker: Speaker, lender: Speaker, shift: float, borrowed: float) -> str:
    if chance.random() < borrowed:
        while len(word := lender.usual()) < 4 and chance.random() < 0.9:
            pass
        return word
    if chance.random() < shift:
        return speaker.new() if chance.random() < 0.75 else speaker.rare().lower()
    return speaker.usual()


def in_no_language(
    rows: list[tuple[str, str]], loans: Loans, columns: dict[str, Column]
) -> Iterator[Example]:
    """Text as paywalls scramble it, and lines of names and codes."""
    spaced = [sentence for _, sentence in rows if sentence.count(" ") > 5]
    for sentence in _some(spaced, 6000):
        scramble = chance.choice((_anagrams, _anagrams, _anagrams, _shifted, _backwards, _noise))
        yield Example(scramble(_varied(sentence, loans)), UNKNOWN)
    for _ in range(3000):
        yield Example(names_and_codes(loans.names), UNKNOWN)
    # A word list has its country's names too, and they must not make a line that language.
    for code, column in columns.items():
        if "-" not in code and len(names := names_in(column)) > 100:
            speaker = Speaker(column)
            for _ in range(2):
                joining = [speaker.usual()] * chance.randint(0, 1)
                yield Example(names_and_codes(names, *joining), UNKNOWN)


def names_in(column: Column) -> list[str]:
    words = set(column.words)
    return sorted(word for word in words if word.istitle() and word.lower() not in words)


def names_and_codes(names: list[str], *words: str) -> str:
    has_codes = chance.random() < 0.6
    parts = [
        _name_or_code(chance.choice(names)) if has_codes else " ".join(chance.sample(names, 2))
        for _ in range(chance.randint(3, 9) if has_codes else chance.randint(2, 5))
    ]
    for word in words:
        parts.insert(chance.randrange(len(parts)), word)
    return chance.choice((" ", ", ")).join(parts)


def _anagrams(text: str) -> str:
    return " ".join("".join(chance.sample(word, len(word))) for word in text.split())


def _shifted(text: str) -> str:
    letters = sorted(set(filter(str.isalpha, text)))
    return text.translate(dict(zip(map(ord, letters), _some(letters, 999), strict=True)))


def _backwards(text: str) -> str:
    return text[::-1]


def _noise(text: str) -> str:
    letters = chance.choice((string.ascii_lowercase, text.replace(" ", "")))
    return " ".join("".join(chance.choices(letters, k=len(word))) for word in text.split())


def _name_or_code(name: str) -> str:
    number = str(chance.randrange(10 ** chance.randint(1, 4)))
    letters = "".join(chance.choices(string.ascii_lowercase, k=chance.randint(2, 5)))
    codes = [number, letters.upper(), f"{name.lower()}_{number}", f"{letters}-{number}", letters]
    return chance.choice([name] * 6 + codes + [f"{letters}-{name.lower()}"])
