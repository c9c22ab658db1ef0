"""Read the sentences that the language models learn from. NOTICE credits the sources."""

import html
import json
import lzma
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

import wordfreq

from corpusmith.errors import CorpusError
from corpusmith.language.codes import label_of
from corpusmith.language.ngrams import words_of
from corpusmith.text.garbling import is_garbled

MEDIAWIKI = "MediaWiki"
NEWS = "news"
# Written Dari can hardly be told from the Persian of Iran, and `fas` is the code for both.
# NTREX's Northern Sotho is Southern Sotho.
RELABELLED = {("prs", NEWS): "fas", ("prs", "seed"): "fas", ("nso", NEWS): "sot"}
# These are largely in a neighbouring language, or spelt like it.
MISLABELLED = {("mey", NEWS), ("shi", NEWS)} | {
    (code, MEDIAWIKI) for code in ("acm", "gpe", "bos", "hrv", "srp")
}
# MediaWiki's codes for what has no ISO 639 code, or for the mix of several languages.
NOT_A_LANGUAGE = re.compile(r"qqq|sh\b.*|nds-nl|roa-tara|map-bms|crh-ro|ko-kp|nrm|mo|ase")
# The help for programmers is full of English names.
TECHNICAL = re.compile(r"/(api|installer|exif|vendor)/")
# A line of a small language says nothing of it if a big one uses all its words this often.
USUAL_IN_A_BIG_LANGUAGE = 2e-6
BIG_NEIGHBOURS = ("en", "de", "ar", "fa", "id", "hi", "ru", "fr", "it", "es", "tr")

_CHOICE = re.compile(r"\{\{(?:PLURAL|GENDER|GRAMMAR):[^{}]*\|(?:\d+=)?([^{}|]*)\}\}", re.I)
_LINK = re.compile(r"\[\[[^\]|]*\|([^\]]*)\]\]|\[(?:http|\$|/)\S* ([^\]]*)\]")
_MARKUP = re.compile(
    r"<(code|var|kbd|pre|nowiki)>.*?</\1>|<[^>]*>|\{\{[^{}]*\}\}|\[\[[^\]]*\]\]|http\S+|\$\w+|''+"
)


class Line(NamedTuple):
    language: str
    source: str
    text: str


def everyday(path: Path) -> Iterator[Line]:
    """A table of tag, source and sentence, which may be compressed."""
    opener = lzma.open if path.suffix == ".xz" else open
    with opener(path, "rt", encoding="utf-8", newline="\n") as file:
        for row in file:
            tag, source, text = row.rstrip("\n").split("\t")
            yield Line(label_of(tag), source, text)


def with_sources(path: Path) -> Iterator[Line]:
    """A table of code and sentence. Another beside it gives the source of each run of lines."""
    rows = path.read_text(encoding="utf-8").split("\n")
    for run in path.with_suffix(".sources.tsv").read_text(encoding="utf-8").splitlines():
        first, last, code, source = run.split("\t")
        source = NEWS if source.startswith(("ntrex", "wide")) else source
        for row in rows[int(first) - 1 : int(last)]:
            yield Line(label_of(code), source, row.partition("\t")[2])


def mediawiki(folder: Path) -> Iterator[Line]:
    """The translated messages of MediaWiki and its extensions, as plain text."""
    for path in sorted(folder.glob("**/i18n/**/*.json")):
        if NOT_A_LANGUAGE.fullmatch(path.stem) or TECHNICAL.search(path.as_posix()):
            continue
        try:
            language = label_of(path.stem.partition("-")[0])
        except CorpusError:
            continue
        for message in json.loads(path.read_text(encoding="utf-8")).values():
            if isinstance(message, str):
                yield from (Line(language, MEDIAWIKI, text) for text in _plain_lines(message))


def _plain_lines(message: str) -> Iterator[str]:
    for _ in range(2):  # Markup is nested.
        message = _LINK.sub(r"\1\2", _CHOICE.sub(r"\1", message))
    for line in html.unescape(_MARKUP.sub(" ", message)).split("\n"):
        text = unicodedata.normalize("NFC", " ".join(line.split()).lstrip("*#:; "))
        if len(text) > 5 and not set(text) & set("{}[]|="):
            yield text


def cleaned(lines: list[Line]) -> list[Line]:
    """Leave out repeats, garbled lines, and those that could be copied from a bigger language."""
    relabelled = (Line(RELABELLED.get(line[:2], line.language), *line[1:]) for line in lines)
    lines = [line for line in dict.fromkeys(relabelled) if line[:2] not in MISLABELLED]
    lines = [line for line in lines if not is_garbled(line.text)]
    big = set(map(label_of, wordfreq.available_languages().keys() - {"sh"}))
    sizes = Counter(line.language for line in lines)
    users = defaultdict(set)
    for line in lines:
        users[line.text].add(line.language)

    def is_its_own(line: Line) -> bool:
        owner = max(
            users[line.text], key=lambda code: (code == "eng", code in big, sizes[code], code)
        )
        if line.source == MEDIAWIKI and line.language != owner:
            return False
        return line.language in big or not _is_in_a_big_language(line.text)

    return list(filter(is_its_own, lines))


def _is_in_a_big_language(text: str) -> bool:
    words = set(words_of(text))
    return any(words <= _usual_words(tag) for tag in BIG_NEIGHBOURS)


@cache
def _usual_words(tag: str) -> set[str]:
    frequencies = wordfreq.get_frequency_dict(tag)
    return {word for word, share in frequencies.items() if share >= USUAL_IN_A_BIG_LANGUAGE}
