"""Read the word frequencies that the lexicon is made from. NOTICE credits the sources."""

import lzma
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

import justext
import numpy as np
import regex
import wordfreq
from sentences import MEDIAWIKI, Line

from corpusmith.errors import CorpusError
from corpusmith.language.codes import label_of
from corpusmith.language.ngrams import words_of
from corpusmith.language.scripts import is_written_in

# Unilex's tags for lists that are better known by another code.
RENAMED = {"bik": "bcl", "zlm": "msa"}
# Griko is written in Latin letters, and is nothing like the Greek that its tag names.
LEFT_OUT = ("el-Latn-u-sd-it75",)
# Only py3langid knows it. With its relative's words, it gets no worse a start than that does.
RELATIVES = {"hbo": "heb"}
STOP_LISTS = {
    "Low_Saxon": "nds",
    "Norwegian_Nynorsk": "nno",
    "West_Frisian": "fry",
    "Kyrgyz": "kir",
    "Malay": "msa",
    "Nepali": "nep",
    "Occitan": "oci",
    "Swahili": "swa",
}
# wordfreq and jusText do not say how much text they counted. Both counted more than this.
MANY_TOKENS = 10_000_000
WORDFREQ_WORDS = 60_000
# Unilex does not say what it counted. A language with less text than this mostly has just a Bible.
BIBLE_TOKENS = 1_500_000
# So much text makes a source of sentences as weighty as a Bible.
AMPLE_TOKENS = 10_000
# The messages of a program have few topics.
MESSAGES_WEIGHT = 0.4
SCRIPTS = (
    "Latn", "Cyrl", "Arab", "Deva", "Beng", "Guru", "Gujr", "Orya", "Taml", "Telu", "Knda", "Mlym",
    "Sinh", "Thai", "Laoo", "Tibt", "Mymr", "Khmr", "Geor", "Armn", "Grek", "Hebr", "Ethi", "Cher",
    "Cans", "Thaa", "Tfng", "Lisu", "Cakm", "Olck", "Osge", "Avst", "Limb", "Kali", "Jpan", "Kore",
    "Nkoo", "Mtei", "Syrc", "Copt", "Goth", "Mong", "Tale", "Sylo", "Lana",
)  # fmt: skip
# The letters of a usual word, in the scripts without spaces.
UNSPACED = {"Hani": 2, "Jpan": 2, "Thai": 4, "Laoo": 4, "Khmr": 5, "Mymr": 5}


@dataclass
class WordList:
    source: str
    frequencies: dict[str, float]
    tokens: int
    weight: float = 1
    """Its share among the lists of its language."""
    is_modern: bool = True


Lists = dict[str, list[WordList]]


def unilex(path: Path) -> Lists:
    counts = defaultdict(Counter[str])
    with lzma.open(path, "rt", encoding="utf-8") as file:
        for line in file:
            tag, word, count = line.rstrip("\n").split("\t")
            counts[tag][word] += int(count)
    lists: Lists = defaultdict(list)
    for tag, words in counts.items():
        if tag not in LEFT_OUT:
            found = _counted("Unilex", words if tag == "pcm" else _without_english(words))
            found.is_modern = found.tokens > BIBLE_TOKENS
            share = _share_listed(words)
            found.frequencies = {word: f * share for word, f in found.frequencies.items()}
            code = label_of(tag.partition("-")[0])
            lists[RENAMED.get(code, code)].append(found)
            if code == "roh":
                lists[f"roh-{tag.partition('-')[2]}"].append(found)
    return lists


def _without_english(words: Counter[str]) -> Counter[str]:
    """Some crawls took in English pages. Its function words show how many."""
    english = wordfreq.get_frequency_dict("en")
    signs = ("the", "and", "that", "with", "which", "this", "from", "have")
    tokens = np.median([words[word] / english[word] for word in signs])
    left = {word: n - int(2 * tokens * english.get(word.lower(), 0)) for word, n in words.items()}
    return +Counter(left)


def _share_listed(words: Counter[str]) -> float:
    """The lists are cut off. By Zipf's law, they cover about this much of the text."""
    return 1 / (1 + min(words.values()) * min(len(words), 4000) * 1.5 / words.total())


def _counted(source: str, words: Counter[str]) -> WordList:
    total = words.total()
    # A word that was seen once is rarer than it looks.
    frequencies = {word: (count - 0.6) / total for word, count in words.items()}
    return WordList(source, frequencies, total, min(1, (total / 100_000) ** 0.5))


def from_wordfreq() -> Lists:
    lists = {}
    # "sh" mixes Serbian, Croatian and Bosnian.
    for tag in sorted(wordfreq.available_languages().keys() - {"sh"}):
        words = Counter(wordfreq.get_frequency_dict(tag)).most_common(WORDFREQ_WORDS)
        lists[label_of(tag)] = [WordList("wordfreq", dict(words), MANY_TOKENS, 5)]
    return lists


def from_justext() -> Lists:
    """Each stop list has the words that make up half of a Wikipedia, the commonest first."""
    lists = {}
    for path in sorted((Path(justext.__file__).parent / "stoplists").glob("*.txt")):
        words = path.read_text(encoding="utf-8").split()
        try:
            code = STOP_LISTS.get(path.stem) or label_of(path.stem.replace("_", " "))
        except CorpusError:
            continue
        if len(words) >= 150:  # A shorter list shows a Wikipedia that programs wrote.
            lists[code] = [WordList("jusText", _zipf(words, 0.5), len(words) * 20, 0.5)]
    return lists


def model_written() -> Lists:
    lists = {}
    for path in sorted((Path(__file__).parent / "words").glob("*.txt")):
        words = list(dict.fromkeys(path.read_text(encoding="utf-8").split()))
        lists[path.stem] = [WordList("model-written", _zipf(words, 0.7, 20), len(words) * 10, 0.7)]
    return lists


def _zipf(words: list[str], total: float, flatness: float = 1.5) -> dict[str, float]:
    shares = 1 / (np.arange(len(words)) + flatness)
    return dict(zip(words, (shares * total / shares.sum()).tolist(), strict=True))


def from_sentences(lines: list[Line]) -> Lists:
    """A list for each language, source and script."""
    counts = defaultdict(Counter[str])
    for language, source, text in lines:
        counts[language, source, script_of(text)].update(words_of(text))
    sizes = Counter[tuple[str, str]]()
    for (language, _, script), words in counts.items():
        sizes[language, script] += _tokens(words, script)
    lists: Lists = defaultdict(list)
    for (language, source, script), words in counts.items():
        # A few lines in another script are quotations or mistakes.
        if script and sizes[language, script] >= _enough_for(script, language, sizes):
            found = _counted(source, words)
            found.tokens = _tokens(words, script)
            found.weight = min(1.5, (found.tokens / AMPLE_TOKENS) ** 0.5)
            found.weight *= MESSAGES_WEIGHT if source == MEDIAWIKI else 1
            lists[language].append(found)
    return lists


def _enough_for(script: str, language: str, sizes: Counter[tuple[str, str]]) -> float:
    most = max(sizes[language, other] for other in SCRIPTS)
    return min(most, max(most / 10, 1000))


def _tokens(words: Counter[str], script: str) -> int:
    """Without spaces, a "word" is a whole clause."""
    if script in UNSPACED:
        return sum(len(word) * count for word, count in words.items()) // UNSPACED[script]
    return words.total()


def script_of(text: str) -> str:
    """Empty for a text in none of the scripts, or in several alike."""
    script = next((script for script in SCRIPTS if is_written_in(script, text)), "")
    return "Hani" if script == "Jpan" and not regex.search(r"\p{Hiragana}", text) else script


def joined(*sources: Lists) -> Lists:
    lists: Lists = defaultdict(list)
    for source in sources:
        for tag, found in source.items():
            lists[tag] += found
    for code, relative in RELATIVES.items():
        lists[code] = [replace(found, source="a relative's words") for found in lists[relative]]
    return dict(lists)
