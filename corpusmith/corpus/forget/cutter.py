"""Cut passages out of a text or out of HTML, however they are wrapped, escaped or marked up."""

import html
import re
import unicodedata
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate

from corpusmith.corpus.forget.traces import RUN, sentences_in
from corpusmith.text.words import WORD
from corpusmith.values.documents import REMOVED

_INLINE = "a|abbr|b|code|em|font|i|mark|nobr|small|span|strong|sub|sup|u|wbr"
_MARKUP = re.compile(
    r"(<!--.*?(?:-->|\Z)|<(?:script|style)\b(?:[^<]++|<(?!/script|/style))*+|<[^<>]*>)", re.I | re.S
)
_INLINE_TAG = re.compile(rf"</?(?:{_INLINE})\b", re.I)
_TAG = re.compile(r"<[^<>]*>")
_STRING = re.compile(r'(class=|\bid=)?"((?:[^"\\]++|\\.)*+)"', re.S)
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|[nrt]|(.))")
_CLOSING = re.compile(r"[^\w\s]*")
_MARK = REMOVED.encode("ascii", "xmlcharrefreplace").decode()
_FEWEST_WORDS = 3
"""A shorter passage is cut only where it fills its line."""

Words = tuple[str, ...]


class PassageCutter:
    """Cuts some passages and names out of any text."""

    def __init__(
        self, passages: Iterable[str], names: Iterable[str], spared: Iterable[str]
    ) -> None:
        """The sentences of the `spared` texts stay wherever they stand whole."""
        self._runs = {run for text in passages for run in _runs_of(text)}
        self._names = set(filter(None, map(_words, names)))
        self._lengths = {len(run) for run in self._runs | self._names}
        self._spared = {_words(sentence) for text in spared for sentence in sentences_in(text)}
        self._spared_lengths = defaultdict[Words, set[int]](set)
        for words in self._spared:
            self._spared_lengths[words[:1]].add(len(words))

    def spans(self, text: str) -> list[tuple[int, int]]:
        """What to cut, in order."""
        places = list(WORD.finditer(text.replace("\xad", "_")))
        words = tuple(_plain(text[place.start() : place.end()]) for place in places)

        def counts(at: int, length: int) -> bool:
            return length >= _FEWEST_WORDS or _fills_its_line(text, places, at, length)

        is_cut = self._words_to_cut(words, counts)
        if any(is_cut):
            self._spare(words, counts, is_cut)
        return _spans_of(text, places, is_cut)

    def _words_to_cut(self, words: Words, counts: Callable[[int, int], bool]) -> list[bool]:
        """`counts` says whether the run at a place and of a length is long or alone enough."""
        is_cut = [False] * len(words)
        for length in self._lengths:
            for at in range(len(words) - length + 1):
                run = words[at : at + length]
                if run in self._names or (run in self._runs and counts(at, length)):
                    is_cut[at : at + length] = [True] * length
        return is_cut

    def _spare(self, words: Words, counts: Callable[[int, int], bool], is_cut: list[bool]) -> None:
        for at in range(len(words)):
            for length in self._spared_lengths.get(words[at : at + 1], ()):
                if words[at : at + length] not in self._spared:
                    continue
                if counts(at, length) or not _is_within_a_cut(is_cut, at, length):
                    is_cut[at : at + length] = [False] * length

    def cut_text(self, text: str) -> str:
        spans = self.spans(text)
        if not spans:
            return text
        return without_spans(text, spans)

    def cut_markup(self, markup: str) -> str:
        """All tags stay, and a mark stands for what was cut, so that the page keeps its shape."""
        parts = _MARKUP.split(markup)
        shown = _shown(parts)
        starts = [0, *accumulate(map(len, shown))]
        text = "".join(shown)
        cuts = defaultdict[int, list[tuple[int, int]]](list)
        for start, end in self.spans(text):
            for place in range(bisect_right(starts, start) - 1, bisect_right(starts, end - 1)):
                if place % 2 == 0:
                    cuts[place].append((max(start - starts[place], 0), end - starts[place]))
        for place, spans in cuts.items():
            # Line breaks count in <pre>, so the text is taken as it is written.
            pieces = _between(html.unescape(parts[place]), spans)
            parts[place] = _MARK.join(html.escape(piece, quote=False) for piece in pieces)
        parts[1::2] = (_STRING.sub(self._cut_string, part) for part in parts[1::2])
        return "".join(parts)

    def _cut_string(self, match: re.Match[str]) -> str:
        """A member may be called "content", and the page's classes must outlast that."""
        return f'"{_MARK}"' if not match[1] and self.spans(_meant(match[2])) else match[0]


def _spans_of(
    text: str, words: Sequence[re.Match[str]], is_cut: Sequence[bool]
) -> list[tuple[int, int]]:
    """Each run of cut words in a line, with the marks that close it."""
    spans: list[tuple[int, int]] = []
    for at, word in enumerate(words):
        if is_cut[at]:
            goes_on = at and is_cut[at - 1] and "\n" not in text[spans[-1][1] : word.start()]
            closing = _CLOSING.match(text, word.end())
            spans.append((spans.pop()[0] if goes_on else word.start(), (closing or word).end()))
    return spans


def without_spans(text: str, spans: Sequence[tuple[int, int]]) -> str:
    lines = (" ".join(line.split()) for line in "".join(_between(text, spans)).split("\n"))
    return "\n".join(filter(None, lines))


def texts_in(markup: str) -> Iterator[str]:
    """Sidebars, descriptions and JSON-LD included."""
    parts = _MARKUP.split(markup.replace("\n", " "))
    tags = set(parts[1::2])
    inline = {tag for tag in tags if _INLINE_TAG.match(tag)}
    parts[1::2] = ("" if tag in inline else "\n" for tag in parts[1::2])
    yield from (" ".join(line.split()) for line in set(html.unescape("".join(parts)).split("\n")))
    yield from _strings_in(tags)


def _strings_in(tags: Iterable[str]) -> Iterator[str]:
    """The values of attributes and the strings of scripts, if they have several words."""
    for tag in tags:
        if tag.count(" ") >= RUN:
            yield from (_meant(string) for _, string in _STRING.findall(tag) if " " in string)


def _shown(parts: Sequence[str]) -> list[str]:
    """For each text and each tag, in turn, what a reader sees of it."""
    shown = list(parts)
    shown[::2] = (html.unescape(text).replace("\n", " ") for text in parts[::2])
    shown[1::2] = ("" if _INLINE_TAG.match(tag) else "\n" for tag in parts[1::2])
    return shown


def _meant(string: str) -> str:
    """Of an attribute's value, or of a string in a script. Either may hold HTML."""
    plain = _ESCAPE.sub(
        lambda match: chr(int(match[1], 16)) if match[1] else match[2] or "\n", string
    )
    return _TAG.sub("\n", html.unescape(plain))


def _between(text: str, spans: Sequence[tuple[int, int]]) -> Iterator[str]:
    end = 0
    for start, stop in spans:
        yield text[end:start]
        end = max(end, stop)
    yield text[end:]


def _plain(word: str) -> str:
    return (
        word if word.isascii() else unicodedata.normalize("NFKC", word).replace("\xad", "")
    ).lower()


def _words(text: str) -> Words:
    return tuple(map(_plain, WORD.findall(text.replace("\xad", ""))))


def _runs_of(text: str) -> Iterator[Words]:
    for words in filter(None, map(_words, text.split("\n"))):
        yield from (words[at : at + RUN] for at in range(max(len(words) - RUN, 0) + 1))


def _fills_its_line(text: str, words: Sequence[re.Match[str]], at: int, length: int) -> bool:
    first = words[at]
    last = words[at + length - 1]
    before = text[words[at - 1].end() : first.start()] if at else "\n"
    after = text[last.end() : words[at + length].start()] if at + length < len(words) else "\n"
    return "\n" in before and "\n" in after


def _is_within_a_cut(is_cut: Sequence[bool], at: int, length: int) -> bool:
    """Someone's "Yes." does not spare the word yes in a forgotten sentence."""
    return any(is_cut[max(at - 1, 0) : at]) or any(is_cut[at + length : at + length + 1])
